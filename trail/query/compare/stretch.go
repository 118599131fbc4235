package compare

import (
	"time"
)

// This file says, once the join has ended, what it has compared and how far the second trail is behind.

func (j *join) measureLag() error {
	if j.Later[first] == 0 {
		return nil
	}
	since := j.arrivedTime
	if j.sides[second].passesOver || !j.hasArrived {
		survey, err := j.surveyOf(second)
		if err != nil {
			return err
		}
		since = survey.latest
	}
	j.Lag = time.Duration(max(j.endTime-since, 0)) * time.Microsecond
	if j.MaxLag == nil || j.Lag <= *j.MaxLag {
		return nil
	}
	d, _, err := j.describe(Behind, first, j.unsent)
	if err != nil {
		return err
	}
	return j.report(d)
}

// checkQuiet tells a time in which nothing happened from one that the files at hand do not reach.
func (j *join) checkQuiet() error {
	from, until := j.First.Earliest, j.First.Latest
	if from == 0 && until == 0 {
		return nil
	}
	for i := range j.sides {
		if _, err := j.surveyOf(i); err != nil {
			return err
		}
	}
	order, ok := j.sides[first].survey.highest.Compare(j.sides[second].survey.highest)
	caughtUp := ok && order == 0
	for _, s := range j.sides {
		series, err := s.trail.Whole()
		if err != nil {
			return err
		}
		isWhole := len(s.trail.Paths()) >= len(series.Paths())
		hasStart := s.hasFileZero() || s.survey.firstTime < from
		goesPast := until != 0 && s.survey.latest > until
		hasEnd := goesPast || isWhole && caughtUp
		if !hasStart || !hasEnd {
			return nil
		}
	}
	j.Quiet = true
	return nil
}

func (j *join) describeStretch() (err error) {
	for i, s := range j.sides {
		if j.From[i], err = s.changes.start(j.from[i]); err != nil {
			return err
		}
		if j.To[i], err = s.changes.start(j.to[i]); err != nil {
			return err
		}
	}
	return nil
}
