package filter

import (
	"slices"

	"logdump/trail"
)

type verdict uint8

// In this order, "all" is the least of its verdicts and "any" the greatest.
const (
	no verdict = iota
	cannotTell
	yes
)

func verdictOf(holds bool) verdict {
	if holds {
		return yes
	}
	return no
}

// test judges a record. With cannotTell, it has left the reason in its matcher.
type test = func(*trail.Record) verdict

// Condition is a piece of a program: what criteria and WHERE both compile to.
// It is immutable. SQL's NULL needs no verdict of its own, as NOT is applied to
// the comparisons themselves, and a comparison with NULL gives "no" either way.
type Condition struct {
	need    trail.Need
	ofPairs bool // it needs trail.NeedChanges, unless each record is judged alone
	named   bool // it holds only for a table that it names
	columns []columnUse
	tables  []TablePattern
	asked   asked
	// mayHold, if set, is false for the bounds of a file in which the condition holds for no change.
	mayHold func(trail.Bounds) bool
	// bind makes a test with its own caches, for one matcher.
	bind func(*Matcher) test
}

// stateless returns a condition whose test can be shared.
func stateless(t test) Condition { return Condition{bind: func(*Matcher) test { return t }} }

// All holds when each of the conditions does.
func All(conditions ...Condition) Condition { return join(conditions, no) }

// Any holds when one of the conditions does.
func Any(conditions ...Condition) Condition { return join(conditions, yes) }

func join(conditions []Condition, decisive verdict) (joined Condition) {
	for _, c := range conditions {
		joined.need, joined.ofPairs = max(joined.need, c.need), joined.ofPairs || c.ofPairs
		joined.columns, joined.tables = append(joined.columns, c.columns...), append(joined.tables, c.tables...)
		joined.asked = asked{append(joined.asked.csns, c.asked.csns...), append(joined.asked.times, c.asked.times...)}
	}
	joined.named = slices.ContainsFunc(conditions, func(c Condition) bool { return c.named })
	if decisive == yes && slices.ContainsFunc(conditions, func(c Condition) bool { return !c.named }) {
		joined.named = false
	}
	joined.mayHold = func(b trail.Bounds) bool {
		for _, c := range conditions {
			if may := c.mayHold == nil || c.mayHold(b); may == (decisive == yes) {
				return may
			}
		}
		return decisive == no
	}
	// Tables are tested first: that is cheapest, and only so does the note that none matched hold for all that was read.
	conditions = slices.Clone(conditions)
	slices.SortStableFunc(conditions, func(a, b Condition) int { return int(verdictOf(b.named)) - int(verdictOf(a.named)) })
	joined.bind = func(m *Matcher) test {
		tests := make([]test, len(conditions))
		for i, c := range conditions {
			tests[i] = c.bind(m)
		}
		return combine(m, tests, decisive)
	}
	return joined
}

// combine gives the decisive verdict if any test does, and its opposite only if all do.
func combine[T any](m *Matcher, tests []func(T) verdict, decisive verdict) func(T) verdict {
	if len(tests) == 1 {
		return tests[0]
	}
	return func(subject T) verdict {
		var first doubt
		result := yes - decisive
		for _, t := range tests {
			if v := t(subject); v == decisive {
				return v
			} else if v == cannotTell && (result != cannotTell || m.doubt.outweighs(first)) {
				result, first = v, m.doubt
			}
		}
		if result == cannotTell {
			m.doubt = first
		}
		return result
	}
}

// Not holds where c does not. It is only for conditions that know no NULL.
func Not(c Condition) Condition {
	c.named, c.mayHold = false, nil
	return c.wrapped(func(_ *Matcher, t test) test {
		return func(rec *trail.Record) verdict { return yes - t(rec) }
	})
}

func (c Condition) wrapped(wrap func(*Matcher, test) test) Condition {
	bind := c.bind
	c.bind = func(m *Matcher) test { return wrap(m, bind(m)) }
	return c
}

// onHalves applies a condition on one record to both records of an update.
func (c Condition) onHalves(decisive verdict) Condition {
	c.ofPairs = true
	return c.wrapped(func(m *Matcher, t test) test {
		if m.program.options.EachRecord {
			return t
		}
		both := combine(m, []func(trail.Change) verdict{
			func(change trail.Change) verdict { return t(change.Record) },
			func(change trail.Change) verdict { return t(change.Second) },
		}, decisive)
		return func(rec *trail.Record) verdict {
			if change := rec.Change(); change.Second != nil {
				return both(change)
			}
			return t(rec)
		}
	})
}

// onChanges makes a condition false for the records that are not changes.
func (c Condition) onChanges() Condition {
	return c.wrapped(func(_ *Matcher, t test) test {
		return func(rec *trail.Record) verdict {
			if !rec.IsChange() {
				return no
			}
			return t(rec)
		}
	})
}
