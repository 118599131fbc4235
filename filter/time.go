package filter

import (
	"cmp"
	"slices"
	"strconv"

	"logdump/trail"
)

const second trail.Timestamp = 1_000_000

// Time is a time that was typed.
type Time struct {
	At trail.Timestamp
	// These say how much of it was typed.
	HasClock, HasFraction bool
	// Format shows a time as the user reads it.
	Format func(trail.Timestamp) string
}

// From holds for records at or after a time.
func From(t Time) Criterion { return timed(StartTime, GreaterEqual, t, t.At) }

// Until holds for records at or before the End of a time.
func Until(t Time) Criterion { return timed(EndTime, LessEqual, t, t.End()) }

// End returns the last instant of the second that was typed, or with a fraction the time itself. The zero Time has none.
func (t Time) End() trail.Timestamp {
	if t.HasFraction || t.At == 0 {
		return t.At
	}
	return t.At + second - 1
}

func timed(kind Kind, comparison Comparison, t Time, at trail.Timestamp) Criterion {
	accepted := comparison.accepted()
	c := stateless(func(rec *trail.Record) verdict { return accepted.of(cmp.Compare(rec.Time(), at)) })
	return Criterion{
		Kind: kind, Text: t.Format(at), ofRecord: true, comparison: comparison, condition: c.onTimes(comparison, at),
		bound: strconv.FormatInt(int64(at), 10), time: t,
	}
}

// onTimes marks a condition that compares with those times.
func (c Condition) onTimes(comparison Comparison, times ...trail.Timestamp) Condition {
	c.times = times
	return c.onStretch(comparison, func(b trail.Bounds) bool {
		return slices.ContainsFunc(times, func(t trail.Timestamp) bool {
			return comparison.mayHoldBetween(cmp.Compare(b.Earliest, t), cmp.Compare(b.Latest, t))
		})
	})
}

// TimeIs compares a change's time with one, or with several as Field does.
func TimeIs(comparison Comparison, typed ...Time) Condition {
	var times, seconds []trail.Timestamp
	for _, t := range typed {
		times = append(times, t.At)
		// As in SQL, a time is its first instant. But LIST shows no fractions, so people who copy a
		// time from it mean the whole second, and a change later in that second counts as a doubt.
		isWholeSecond := t.HasClock && !t.HasFraction
		if isWholeSecond && (comparison == Equal || comparison == LessEqual) {
			seconds = append(seconds, t.At)
		}
	}
	holds, inSecond := amongOrdered(comparison, times), amongOrdered(Equal, seconds)
	return newCondition(trail.NeedChanges, func(m *matcher) test {
		return func(rec *trail.Record) verdict {
			at := rec.Change().Time()
			v := holds(at)
			if v == no && seconds != nil && inSecond(at-at%second) == yes {
				return m.doubts("@TIME lies later in the very second that was typed; to take in all of it, end the range with .999999")
			}
			return v
		}
	}).onTimes(comparison, times...)
}
