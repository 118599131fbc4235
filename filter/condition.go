package filter

import (
	"slices"

	"logdump/trail"
	"logdump/trail/format"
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
	// predict, if set, judges all the changes that fit an assumption, with no record at hand.
	predict func(assumption) verdict

	need    trail.Need
	ofPairs bool // it needs trail.NeedChanges, unless each record is judged alone

	// What it names, and compares with.
	columns []columnUse
	tables  []tableUse
	tokens  []string
	csns    []format.ParsedCSN
	times   []trail.Timestamp

	// A simple condition is no more than a test of the table AND one of the stretch, which is the time or the CSN.
	simple, ofTables, ofStretch bool
}

// assumption is what is known of some changes. A field is nil where that is not known.
type assumption struct {
	bounds *trail.Bounds       // of their file
	table  func(tableUse) bool // whether a name stands for their table
}

// given returns the verdict that all changes get which fit the assumption, or cannotTell.
func (c Condition) given(a assumption) verdict {
	if c.predict == nil {
		return cannotTell
	}
	return c.predict(a)
}

// onStretch marks a test of the time or the CSN. MayHold says whether a file with those bounds can have a change that passes.
func (c Condition) onStretch(comparison Comparison, mayHold func(trail.Bounds) bool) Condition {
	c.simple, c.ofStretch = true, true
	c.predict = func(a assumption) verdict {
		if a.bounds == nil || comparison == NotEqual {
			return cannotTell
		}
		if *a.bounds == (trail.Bounds{}) || !mayHold(*a.bounds) {
			return no
		}
		return cannotTell
	}
	return c
}

// stateless returns a condition whose test can be shared.
func stateless(t test) Condition { return Condition{bind: func(*matcher) test { return t }} }

// All holds when each of the conditions does.
func All(conditions ...Condition) Condition { return join(conditions, no) }

// Any holds when one of the conditions does.
func Any(conditions ...Condition) Condition { return join(conditions, yes) }

// join makes one condition of several, of which the first to give the decisive verdict decides.
func join(conditions []Condition, decisive verdict) Condition {
	joined := Condition{simple: true}
	for _, c := range conditions {
		joined.need = max(joined.need, c.need)
		joined.ofPairs = joined.ofPairs || c.ofPairs
		joined.columns = append(joined.columns, c.columns...)
		joined.tables = append(joined.tables, c.tables...)
		joined.tokens = append(joined.tokens, c.tokens...)
		joined.csns = append(joined.csns, c.csns...)
		joined.times = append(joined.times, c.times...)
		joined.simple = joined.simple && c.simple
		joined.ofTables = joined.ofTables || c.ofTables
		joined.ofStretch = joined.ofStretch || c.ofStretch
	}
	if decisive == yes && len(conditions) > 1 {
		joined.simple = joined.simple && joined.ofTables != joined.ofStretch // or a table is taken only in some stretches
	}
	joined.predict = func(a assumption) verdict {
		result := yes - decisive
		for _, c := range conditions {
			if v := c.given(a); v == decisive {
				return v
			} else if v == cannotTell {
				result = v
			}
		}
		return result
	}

	cheapestFirst := slices.SortedStableFunc(slices.Values(conditions), func(a, b Condition) int { return a.cost() - b.cost() })
	joined.bind = func(m *matcher) test {
		tests := make([]test, len(cheapestFirst))
		for i, c := range cheapestFirst {
			tests[i] = c.bind(m)
		}
		return combine(m, tests, decisive)
	}
	return joined
}

// cost puts tests of the table first, as they often settle the matter, and then those of a record alone.
func (c Condition) cost() int {
	if c.ofTables {
		return -1
	}
	return int(c.need)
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
	given := c.given
	c.predict = func(a assumption) verdict { return yes - given(a) }
	c.simple = c.simple && c.ofTables != c.ofStretch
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
