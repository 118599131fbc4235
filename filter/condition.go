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
	// bind makes a test with its own caches, for one matcher.
	bind func(*matcher) test

	// The rest is what can be told of the test without a record.
	need    trail.Need
	ofPairs bool // it needs trail.NeedChanges, unless each record is judged alone
	named   bool // it holds only for a table that it names
	columns []columnUse
	tables  []tableUse
	asked   asked
	// mayHold, if set, is false for the bounds of a file in which the condition holds for no change.
	mayHold func(trail.Bounds) bool
	// about is nil unless the condition is that of some tables over some stretch.
	about *tablesAndStretch
}

// tablesAndStretch describes a condition that is a test of the table's name AND one of the time or the CSN.
type tablesAndStretch struct {
	tables, stretch bool // which of the two it has
	takesTable      func(p *Program, name string) bool
}

var aboutStretch = &tablesAndStretch{stretch: true, takesTable: func(*Program, string) bool { return true }}

// stateless returns a condition whose test can be shared.
func stateless(t test) Condition { return Condition{bind: func(*matcher) test { return t }} }

// All holds when each of the conditions does.
func All(conditions ...Condition) Condition { return join(conditions, no) }

// Any holds when one of the conditions does.
func Any(conditions ...Condition) Condition { return join(conditions, yes) }

// join makes one condition of several, of which the first to give the decisive verdict decides.
func join(conditions []Condition, decisive verdict) (joined Condition) {
	isAny := decisive == yes
	for _, c := range conditions {
		joined.need = max(joined.need, c.need)
		joined.ofPairs = joined.ofPairs || c.ofPairs
		joined.columns = append(joined.columns, c.columns...)
		joined.tables = append(joined.tables, c.tables...)
		joined.asked.csns = append(joined.asked.csns, c.asked.csns...)
		joined.asked.times = append(joined.asked.times, c.asked.times...)
	}
	joined.named = len(conditions) > 0 && holdsFor(conditions, !isAny, func(c Condition) bool { return c.named })
	joined.mayHold = func(b trail.Bounds) bool {
		return holdsFor(conditions, isAny, func(c Condition) bool { return c.mayHold == nil || c.mayHold(b) })
	}
	joined.about = joinAbout(conditions, isAny)

	// Tables are tested first, as that is cheapest.
	ordered := slices.Clone(conditions)
	slices.SortStableFunc(ordered, func(a, b Condition) int { return int(verdictOf(b.named)) - int(verdictOf(a.named)) })
	joined.bind = func(m *matcher) test {
		tests := make([]test, len(ordered))
		for i, c := range ordered {
			tests[i] = c.bind(m)
		}
		return combine(m, tests, decisive)
	}
	return joined
}

// holdsFor reports whether something is true of any of the conditions or, with isAny false, of all.
func holdsFor(conditions []Condition, isAny bool, is func(Condition) bool) bool {
	for _, c := range conditions {
		if is(c) == isAny {
			return isAny
		}
	}
	return !isAny
}

func joinAbout(conditions []Condition, isAny bool) *tablesAndStretch {
	joined := &tablesAndStretch{takesTable: func(p *Program, name string) bool {
		return holdsFor(conditions, isAny, func(c Condition) bool { return c.about.takesTable(p, name) })
	}}
	for _, c := range conditions {
		if c.about == nil {
			return nil
		}
		joined.tables = joined.tables || c.about.tables
		joined.stretch = joined.stretch || c.about.stretch
	}
	// With OR, a table would be taken in some stretches and not in others.
	if isAny && len(conditions) > 1 && joined.tables == joined.stretch {
		return nil
	}
	return joined
}

// combine gives the decisive verdict if any test does, and its opposite only if all do.
func combine[T any](m *matcher, tests []func(T) verdict, decisive verdict) func(T) verdict {
	if len(tests) == 1 {
		return tests[0]
	}
	return func(subject T) verdict {
		var first doubt
		result := yes - decisive
		for _, t := range tests {
			v := t(subject)
			if v == decisive {
				return v
			}
			if v == cannotTell && (result != cannotTell || m.doubt.outweighs(first)) {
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
	switch about := c.about; {
	case about == nil || !about.tables:
	case about.stretch:
		c.about = nil
	default:
		c.about = &tablesAndStretch{tables: true, takesTable: func(p *Program, name string) bool { return !about.takesTable(p, name) }}
	}
	return c.wrapped(func(_ *matcher, t test) test {
		return func(rec *trail.Record) verdict { return yes - t(rec) }
	})
}

func (c Condition) wrapped(wrap func(*matcher, test) test) Condition {
	bind := c.bind
	c.bind = func(m *matcher) test { return wrap(m, bind(m)) }
	return c
}

// onHalves applies a condition on one record to both records of an update.
func (c Condition) onHalves(decisive verdict) Condition {
	c.ofPairs = true
	return c.wrapped(func(m *matcher, t test) test {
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
	return c.wrapped(func(_ *matcher, t test) test {
		return func(rec *trail.Record) verdict {
			if !rec.IsChange() {
				return no
			}
			return t(rec)
		}
	})
}
