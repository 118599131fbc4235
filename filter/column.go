package filter

import (
	"fmt"
	"strings"

	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/text"
)

// columnTest is what a COLUMN criterion asks.
type columnTest struct {
	name      ColumnName
	predicate Predicate
	literal   *literal // nil for IS NULL
}

// ColumnIsNull holds when the column is NULL in either image, or with null false, when it is not.
func ColumnIsNull(name ColumnName, null bool) Criterion {
	if null {
		return ofColumn(columnTest{name: name, predicate: IsNull(true)}, Equal, " IS NULL")
	}
	return ofColumn(columnTest{name: name, predicate: IsNull(false)}, NotEqual, " IS NOT NULL")
}

// ColumnValue compares the column, by its type, in either image. It is Compared,
// with wildcards, commas in numbers, and a date that stands for its whole day.
func ColumnValue(name ColumnName, comparison Comparison, typed string) Criterion {
	l := newLiteral(typed)
	grouped := newLiteral(text.Ungroup(typed))
	l.as[row.Number], l.as[row.Float] = grouped.as[row.Number], grouped.as[row.Float]
	// "After" a day is after its start: of the two readings, that one hides fewer rows.
	if first := l.as[row.Time]; first.Kind == row.Time && comparison == LessEqual {
		l.as[row.Time] = first.LastInstant()
	} else if first.Kind == row.Time && !comparison.Orders() {
		l.lastInstant = new(first.LastInstant())
	}
	t := columnTest{name: name, literal: l, predicate: l.compared(comparison)}
	if !comparison.Orders() && strings.ContainsAny(typed, "*?") {
		t.predicate = matching(text.NewGlob(typed), comparison == Equal, true)
	}
	c := ofColumn(t, comparison, fmt.Sprintf(" %s %q", comparison, typed))
	c.bound = typed
	return c
}

func ofColumn(t columnTest, comparison Comparison, text string) Criterion {
	return Criterion{
		Kind: Column, Text: t.name.Text + text, name: strings.ToUpper(t.name.Text), column: &t,
		comparison: comparison, alternative: byDefault.ifEqual(comparison), condition: inEitherImage(t.name, t.predicate),
	}
}

// inOneImage joins the criteria on one column: one of the equalities, and all
// the others. An update from 1 to 20 is thus not between 5 and 10.
func inOneImage(criteria []Criterion) Condition {
	predicates := func(criteria []Criterion) (all []Predicate) {
		for _, c := range criteria {
			all = append(all, c.column.predicate)
		}
		return all
	}
	equalities, others := partition(criteria, func(c Criterion) bool { return c.comparison == Equal })
	terms := predicates(others)
	if equalities != nil {
		terms = append(terms, joinPredicates(yes, predicates(equalities)...))
	}
	all := joinPredicates(no, terms...)
	return inEitherImage(criteria[0].column.name, Predicate{bind: all.bind, accepts: func(kind row.Kind) error {
		if err := all.Accepts(kind); err != nil {
			return err
		}
		return eachRange(others, func(lower, upper Criterion) error {
			order, err := row.Compare(lower.column.literal.as[kind], upper.column.literal.as[kind], false)
			if err != nil || kind == row.Opaque {
				return nil
			}
			return refuseEmpty(lower, upper, order)
		})
	}})
}

func inEitherImage(name ColumnName, p Predicate) Condition {
	return Operand{column: &name}.condition(p.accepts, func(m *matcher) test {
		c, judge := m.column(name), p.bind(m)
		v := new(Value)
		return func(rec *trail.Record) verdict {
			if result := c.load(rec); result != yes {
				return result
			}
			result, present := no, false
			for side := Before; side <= After && result != yes; side++ {
				c.read(side, v)
				if v.Kind != row.Absent {
					result, present = max(result, judge(v)), true
				}
			}
			if !present {
				return m.doubts(leftOut)
			}
			return result
		}
	})
}
