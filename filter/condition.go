package filter

import (
	"slices"

	"logdump/trail"
	"logdump/trail/format"
)

type verdict uint8

// The order makes min the AND of verdicts, and max their OR.
const (
	no verdict = iota
	cannotTell
	yes
)

// not swaps yes and no.
func (v verdict) not() verdict { return yes - v }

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
	// predict judges all the changes that fit an assumption, with no record at hand.
	predict func(assumption) verdict
	need    trail.Need
	about   topics

	// The names that it uses, and the CSNs and times that it asks for.
	columns []columnUse
	tables  []tableUse
	tokens  []string
	csns    []format.ParsedCSN
	times   []trail.Timestamp
}

// topics is a set of what a condition looks at.
type topics uint8

const (
	aboutTables  topics = 1 << iota
	aboutStretch        // the time or the CSN
	aboutMore           // anything else, or a table that is taken only in some stretches
)

// assumption is what is known of some changes. A field is nil where that is not known.
type assumption struct {
	bounds *trail.Bounds       // of their file
	table  func(tableUse) bool // whether a name stands for their table
}

// newCondition returns a condition that predicts nothing: only a record can settle it.
func newCondition(need trail.Need, bind func(*matcher) test) Condition {
	return Condition{bind: bind, need: need, about: aboutMore, predict: func(assumption) verdict { return cannotTell }}
}

// stateless returns a condition on one record, whose test can be shared.
func stateless(t test) Condition {
	return newCondition(trail.NeedRecords, func(*matcher) test { return t })
}

// onStretch marks a test of the time or the CSN. MayHold says whether a file with those bounds can have a change that passes.
func (c Condition) onStretch(comparison Comparison, mayHold func(trail.Bounds) bool) Condition {
	c.about = aboutStretch
	if comparison == NotEqual {
		c.csns, c.times = nil, nil // <> asks for no certain CSN or time
		return c
	}
	c.predict = func(a assumption) verdict {
		// The zero Bounds hold no change: see trail.Filter.
		if a.bounds == nil || *a.bounds != (trail.Bounds{}) && mayHold(*a.bounds) {
			return cannotTell
		}
		return no
	}
	return c
}

// All holds when each of the conditions does.
func All(conditions ...Condition) Condition { return join(conditions, no) }

// Any holds when one of the conditions does.
func Any(conditions ...Condition) Condition { return join(conditions, yes) }

// join makes one condition of several, of which the first to give the decisive verdict decides.
func join(conditions []Condition, decisive verdict) Condition {
	if len(conditions) == 1 {
		return conditions[0]
	}
	var joined Condition
	var predictions []func(assumption) verdict
	for _, c := range conditions {
		joined.need = max(joined.need, c.need)
		joined.about |= c.about
		joined.columns = append(joined.columns, c.columns...)
		joined.tables = append(joined.tables, c.tables...)
		joined.tokens = append(joined.tokens, c.tokens...)
		joined.csns = append(joined.csns, c.csns...)
		joined.times = append(joined.times, c.times...)
		predictions = append(predictions, c.predict)
	}
	if decisive == yes && joined.about == aboutTables|aboutStretch {
		joined.about |= aboutMore // under OR, which tables are taken depends on the stretch
	}
	joined.predict = combine(predictions, decisive)

	cheapestFirst := slices.SortedStableFunc(slices.Values(conditions), func(a, b Condition) int { return a.cost() - b.cost() })
	joined.bind = func(m *matcher) test {
		var tests []test
		for _, c := range cheapestFirst {
			tests = append(tests, c.bind(m))
		}
		return combine(tests, decisive)
	}
	return joined
}

// cost puts tests of the table first, as they often settle the matter, and then those of a record alone.
func (c Condition) cost() int {
	if c.about&aboutTables != 0 {
		return -1
	}
	return int(c.need)
}

// combine gives the decisive verdict if any test does, and its opposite only if all do.
func combine[T any](tests []func(T) verdict, decisive verdict) func(T) verdict {
	return func(subject T) verdict {
		result := decisive.not()
		for _, t := range tests {
			switch t(subject) {
			case decisive:
				return decisive
			case cannotTell:
				result = cannotTell
			}
		}
		return result
	}
}

// Not holds where c does not. It is not for comparisons that may meet a NULL, whose "no" must stay one.
func Not(c Condition) Condition {
	opposite := c
	opposite.predict = func(a assumption) verdict { return c.predict(a).not() }
	opposite.bind = func(m *matcher) test {
		t := c.bind(m)
		return func(rec *trail.Record) verdict { return t(rec).not() }
	}
	if c.about == aboutTables|aboutStretch {
		opposite.about |= aboutMore // the opposite of an AND is an OR: see join
	}
	return opposite
}
