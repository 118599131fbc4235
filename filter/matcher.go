package filter

import (
	"slices"

	"logdump/trail"
	"logdump/trail/row"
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

type test func(*trail.Record) verdict

// Doubt is a reason why records could not be tested.
type Doubt string

// Matcher applies a filter. It belongs to one goroutine.
type Matcher struct {
	// Untested counts the records whose outcome hung on a test that could not be made.
	Untested map[Doubt]int64

	// NamesTried and NameMatched say whether FILENAME criteria have met any table, and one that they name.
	NamesTried, NameMatched bool

	include, exclude test
	decoder          *row.Decoder
	doubt            Doubt
	failure          error // in place of a doubt that must end the search
	failedAt         trail.Position
}

// Matcher compiles the filter as it is now.
func (f *Filter) Matcher(settings row.Settings) *Matcher {
	m := &Matcher{Untested: map[Doubt]int64{}, decoder: row.NewDecoder(settings)}
	if !f.Disabled {
		m.include, m.exclude = f.Include.compile(m), f.Exclude.compile(m)
	}
	return m
}

// Selector returns the filter as a function, or nil if it passes everything.
func (m *Matcher) Selector() trail.Selector {
	if m.include == nil && m.exclude == nil {
		return nil
	}
	return m.passes
}

// passes neither includes nor excludes a record on a test that cannot be made.
func (m *Matcher) passes(rec *trail.Record) (bool, error) {
	included, excluded := yes, no
	if m.include != nil {
		included = m.include(rec)
		if included == no {
			return false, nil
		}
	}
	if m.exclude != nil {
		excluded = m.exclude(rec)
		if excluded == yes {
			return false, nil
		}
	}
	if included == cannotTell || excluded == cannotTell {
		if m.failedAt == rec.Position && m.failure != nil {
			return false, m.failure
		}
		m.Untested[m.doubt]++
	}
	return included == yes, nil
}

func (m *Matcher) doubts(why Doubt) verdict {
	m.doubt = why
	return cannotTell
}

func (m *Matcher) fails(rec *trail.Record, err error) verdict {
	m.failure, m.failedAt = err, rec.Position
	return cannotTell
}

func (l *List) compile(m *Matcher) test {
	var tests, names, types []test
	criteria := slices.Clone(l.Criteria)
	for len(criteria) > 0 {
		c := criteria[0]
		criteria = criteria[1:]
		t := c.compile(m)
		if i := partner(c, criteria); i >= 0 {
			t = allOf([]test{t, criteria[i].compile(m)})
			criteria = slices.Delete(criteria, i, i+1)
		}
		switch c.Kind {
		case FileName:
			names = append(names, t)
		case RecType:
			types = append(types, t)
		default:
			tests = append(tests, t)
		}
	}
	// Names and types go first: they are cheap, and alternatives among themselves in either mode.
	tests = slices.DeleteFunc(append([]test{anyOf(names), anyOf(types)}, tests...), func(t test) bool { return t == nil })
	if l.all {
		return allOf(tests)
	}
	return anyOf(tests)
}

// partner returns the place of the bound that closes c's range, or -1. Only
// the next bound on the same subject can, so that ranges pair up as typed.
func partner(c Criterion, later []Criterion) int {
	i := slices.IndexFunc(later, func(other Criterion) bool {
		return c.bound != nil && other.bound != nil && other.bound.subject == c.bound.subject
	})
	if i < 0 || !c.bound.encloses(later[i].bound) {
		return -1
	}
	return i
}

func allOf(tests []test) test { return combine(tests, no, yes) }

func anyOf(tests []test) test { return combine(tests, yes, no) }

// combine gives decisive if any test does, and otherwise only if all give that.
func combine(tests []test, decisive, otherwise verdict) test {
	switch len(tests) {
	case 0:
		return nil
	case 1:
		return tests[0]
	}
	return func(rec *trail.Record) verdict {
		result := otherwise
		for _, t := range tests {
			if v := t(rec); v == decisive {
				return v
			} else if v == cannotTell {
				result = v
			}
		}
		return result
	}
}
