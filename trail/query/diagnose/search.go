package diagnose

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/ogg/report"
)

// needsSearch reports whether the error says what to look for, but not where.
func needsSearch(a *report.Abend) bool {
	seenInRecord := []report.Cause{report.ColumnLength, report.NullColumn, report.ColumnIndex, report.DDL}
	return a.Precision <= report.Near && slices.Contains(seenInRecord, a.Cause)
}

// finds holds the first change of a stretch that fits, and those that fit exactly.
type finds struct {
	first *Candidate
	exact []*Candidate
	// columnErr says why a change of the table could not be looked at.
	columnErr error
}

func (j *job) search(ctx context.Context, cursor trail.Cursor) error {
	from, err := j.startSearch(ctx, cursor)
	if err != nil {
		return err
	}
	if err := j.searchFrom(ctx, from); err != nil {
		return err
	}
	if j.Count > 0 || j.LastRead == nil || from.RBA == 0 {
		return nil
	}
	// The last record read may lie past the one that failed.
	j.SearchedFrom.RBA = 0
	return j.searchFrom(ctx, trail.At(*j.SearchedFrom))
}

// startSearch chooses where a search starts, and notes that in the Diagnosis.
func (j *job) startSearch(ctx context.Context, cursor trail.Cursor) (trail.Cursor, error) {
	from := trail.At(j.At)
	switch {
	case j.Precision == report.Nowhere:
		from = cursor.Before()
	case j.trail.Compare(j.At, j.trail.Start().Position) < 0: // the text's last position may be days old
		from = j.trail.Start()
	default:
		first, err := j.changeAt(ctx, j.At)
		if err != nil && !errors.Is(err, errPastEnd) && trail.AsDamage(err) == nil {
			return from, err
		}
		if err == nil && j.trail.Compare(first.Transaction.Start, j.At) < 0 {
			from = trail.Between(first.Transaction.Start)
		}
	}
	j.SearchedFrom = new(from.Position)
	return from, nil
}

// searchFrom takes every change that fits, not only the first: the process may have been moved past that one,
// or the target altered since.
func (j *job) searchFrom(ctx context.Context, from trail.Cursor) error {
	var all finds
	deadline := j.newJudge().deadline
	scan := trail.Scan{Trail: j.trail, From: from, Need: trail.NeedOutcomes}
	_, err := trail.Read(ctx, scan, j.newSearcher, func(c *trail.Chunk, found *finds) error {
		all.first = cmp.Or(all.first, found.first)
		all.columnErr = cmp.Or(all.columnErr, found.columnErr)
		for _, exact := range found.exact {
			// A change from after the failure does not take the place of one from before it.
			isLate := exact.Transaction.Time > deadline
			if !isLate || all.first.Transaction.Time > deadline {
				all.exact = append(all.exact, exact)
			}
			if isLate || len(all.exact) == maxCandidates {
				return trail.ErrStop
			}
		}
		if c.Damage != nil && j.doubt == nil && all.exact == nil {
			j.doubt = fmt.Errorf("damage may hide it: %w", c.Damage)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if all.first == nil && all.columnErr != nil {
		return fmt.Errorf("cannot look at the values of %s: %w", j.Column, all.columnErr)
	}
	if all.first == nil {
		return nil
	}
	j.Candidates, j.Fitting = all.exact, true
	if all.exact == nil {
		j.Candidates = []*Candidate{all.first}
	}
	best := j.Candidates[0]
	switch {
	case best.Transaction.Time > deadline:
		j.doubt = committedLater(best)
	case all.exact == nil && j.Cause == report.DDL:
		j.doubt = errors.New("no DDL is on an object that the error names")
	}
	if all.exact == nil || best.Position != all.first.Position {
		j.Inexact = &all.first.Position
	}
	j.Count = len(j.Candidates)
	for i, c := range j.Candidates {
		if i == 0 || c.Transaction.Start != j.Candidates[i-1].Transaction.Start {
			j.Transactions++
		}
	}
	return nil
}

func (j *job) newSearcher() trail.Work[finds] {
	judge := j.newJudge()
	namesTable := j.Cause != report.DDL && j.Table+j.Target != ""
	return func(c *trail.Chunk, found *finds) error {
		*found = finds{}
		for change := range c.Changes() {
			table := judge.table(change.Record)
			if namesTable && !table.has(sameTable) || change.Transaction().Ending == trail.Abandon {
				continue
			}
			if namesTable && j.Column != "" && found.columnErr == nil {
				found.columnErr = table.columnErr
			}
			if !judge.givesError(change) {
				continue
			}
			if found.first == nil {
				found.first = judge.candidate(change)
			}
			if judge.fitsExactly(change) {
				found.exact = append(found.exact, judge.candidate(change))
			}
		}
		return nil
	}
}

// fitsExactly tells apart the changes that give the error.
func (j *judge) fitsExactly(change trail.Change) bool {
	switch j.Cause {
	case report.ColumnLength:
		return !j.IsOfDefinition() || j.isReported(j.excessLength(change))
	case report.DDL:
		tags, _ := change.DDL() // with no tags there is no object
		return j.mentions(string(tags.Get(format.TagObject)))
	}
	return j.hasVerb(change)
}
