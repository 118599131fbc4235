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
	bound     *literal // of a comparison that orders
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
	first, grouped := newLiteral(typed), newLiteral(text.Ungroup(typed))
	first[row.Number], first[row.Float] = grouped[row.Number], grouped[row.Float]
	last := *first
	if first[row.Time].Kind == row.Time {
		last[row.Time] = first[row.Time].LastInstant()
	}
	// "After" a day is after its start: of the two readings, that one hides fewer rows.
	t := columnTest{name: name, bound: first}
	if comparison == LessEqual {
		t.bound = &last
	}
	t.predicate = t.bound.compared(comparison, typed)
	switch {
	case comparison.Orders():
	case strings.ContainsAny(typed, "*?"):
		t.predicate = matching(text.NewGlob(typed), comparison == Equal, true)
	case first[row.Time].Kind != row.Time:
	case comparison == Equal:
		t.predicate = t.predicate.forKind(row.Time, joinPredicates(no, first.compared(GreaterEqual, typed), last.compared(LessEqual, typed)))
	default:
		t.predicate = t.predicate.forKind(row.Time, joinPredicates(yes, first.compared(Less, typed), last.compared(Greater, typed)))
	}
	c := ofColumn(t, comparison, fmt.Sprintf(" %s %q", comparison, typed))
	c.limit = comparison.limit(typed, compareTyped)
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
	equalities, others := splitAlternatives(criteria, byDefault)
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
			order, err := row.Compare(lower.column.bound[kind], upper.column.bound[kind], false)
			if err == nil && kind != row.Opaque && isEmpty(lower, upper, order) {
				return emptyRange(lower, upper, outsideRange)
			}
			return nil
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
