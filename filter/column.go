package filter

import (
	"fmt"
	"strings"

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
	withoutCommas := newLiteral(text.Ungroup(typed))
	l.as[row.Number], l.as[row.Float] = withoutCommas.as[row.Number], withoutCommas.as[row.Float]
	// For <=, = and <>, a date is its whole day. For > it is the day's start, which hides fewer rows than its end would.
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
	if len(criteria) == 1 {
		return criteria[0].condition
	}
	equalities, others := partition(criteria, func(c Criterion) bool { return c.comparison == Equal })
	judge := func(m *matcher, v *value) verdict {
		result := verdictOf(equalities == nil)
		for i := range equalities {
			result = max(result, equalities[i].column.predicate.judge(m, v))
		}
		for i := 0; i < len(others) && result != no; i++ {
			result = min(result, others[i].column.predicate.judge(m, v))
		}
		return result
	}
	accepts := func(kind row.Kind) error {
		for _, c := range criteria {
			if err := c.column.predicate.Accepts(kind); err != nil {
				return err
			}
		}
		return checkRanges(others, func(lower, upper Criterion) (int, bool) {
			order, err := row.Compare(lower.column.literal.as[kind], upper.column.literal.as[kind], false)
			return order, err == nil && kind != row.Opaque
		})
	}
	return inEitherImage(criteria[0].column.name, Predicate{accepts, judge})
}

func inEitherImage(name ColumnName, p Predicate) Condition {
	return onColumn(columnUse{name: name, predicate: p}, func(c *pickedColumn, change *row.Change) verdict {
		result, hasAfter := no, c.readFrom(change.After)
		if hasAfter {
			result = p.judge(c.matcher, &c.value)
		}
		switch {
		case result != yes && c.readFrom(change.Before):
			return max(result, p.judge(c.matcher, &c.value))
		case !hasAfter:
			return c.doubts(leftOut)
		}
		return result
	})
}
