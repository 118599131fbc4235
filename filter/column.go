package filter

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"logdump/trail"
	"logdump/trail/row"
)

// LargeValue is the doubt about a record that holds only a piece of one.
const LargeValue Doubt = "the record is a piece of a large value"

// ColumnName names a column, or gives its index as in "#3".
type ColumnName struct {
	Text string
	// Exact keeps the case, for a name that was quoted.
	Exact bool

	value *literal // that the column is compared with, if any
}

// index returns the index that the name gives, if it is one.
func (n ColumnName) index() (int, bool) {
	digits, ok := strings.CutPrefix(n.Text, "#")
	index, err := strconv.ParseUint(digits, 10, 16)
	return int(index), ok && !n.Exact && err == nil
}

// matches reports whether the name stands for the column at that index.
func (n ColumnName) matches(index int, c trail.Column) bool {
	if wanted, ok := n.index(); ok {
		return wanted == index
	}
	return c.Name == n.Text || !n.Exact && strings.EqualFold(c.Name, n.Text)
}

func (n ColumnName) in(schema *row.Schema) (indexes []int) {
	for i, c := range schema.Columns {
		if n.matches(i, trail.Column{Name: c.Name}) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// ColumnIsNull holds when the column is NULL in either image, or with null false, when it is not.
func ColumnIsNull(name ColumnName, null bool) Criterion {
	text := " IS NOT NULL"
	if null {
		text = " IS NULL"
	}
	return ofColumn(name, text, func(_ *Matcher, _ *row.Column, v row.Value) verdict {
		return verdictOf(v.Kind == row.Null == null)
	})
}

// ColumnValue compares the column, by its type, in either image.
func ColumnValue(name ColumnName, comparison Comparison, value string) Criterion {
	typed := newLiteral(comparison, value)
	c := ofColumn(name, fmt.Sprintf(" %s %q", comparison, value), typed.judge)
	c.Column.value, c.bound = typed, comparison.bound(string(Column)+strings.ToUpper(name.Text), value, compareLiterals)
	return c
}

func ofColumn(name ColumnName, text string, judge func(*Matcher, *row.Column, row.Value) verdict) Criterion {
	return Criterion{Kind: Column, Text: name.Text + text, Column: &name, compile: func(m *Matcher) test {
		t := &columnTest{Matcher: m, name: name, judge: judge}
		return t.test
	}}
}

type columnTest struct {
	*Matcher
	name    ColumnName
	judge   func(*Matcher, *row.Column, row.Value) verdict
	indexes trail.TableCache[[]int]
	change  row.Change
}

func (t *columnTest) test(rec *trail.Record) verdict {
	if !rec.Type.IsChange() || rec.Table == nil && !rec.LostName() || rec.Len() == 0 || rec.Type == trail.DDL {
		return no
	}
	schema, err := t.decoder.Schema(rec)
	if err != nil && rec.HasColumns() {
		return t.undecodable(rec, err)
	} else if err != nil {
		return t.doubts("the record holds no column list")
	}
	indexes, ok := t.indexes.Get(rec.Table)
	if !ok {
		indexes = t.name.in(schema)
		t.indexes.Put(rec.Table, indexes)
	}
	if len(indexes) == 0 {
		return t.trusted(rec, no)
	}
	c := &t.change
	t.decoder.Decode(trail.Change{Record: rec}, c)
	switch {
	case errors.Is(c.Fault, row.ErrPiece):
		return t.doubts(LargeValue)
	case c.Fault != nil:
		return t.undecodable(rec, c.Fault)
	}
	result, present := no, false
	for _, index := range indexes {
		for _, v := range [...]row.Value{c.Before.Get(index), c.After.Get(index)} {
			if v.Kind != row.Absent {
				result, present = max(result, t.judge(t.Matcher, &schema.Columns[index], v)), true
			}
		}
	}
	if !present {
		return t.doubts("the change leaves the column out")
	}
	return t.trusted(rec, result)
}

// trusted turns a no into doubt where the definition may have been replaced.
func (t *columnTest) trusted(rec *trail.Record, v verdict) verdict {
	if v == no && rec.DefinitionInDoubt() {
		return t.doubts(Doubt(row.ErrDoubtful.Error()))
	}
	return v
}

func (t *columnTest) undecodable(rec *trail.Record, err error) verdict {
	return t.fails(rec, fmt.Errorf("cannot test column %s of the record at %s: %w", t.name.Text, rec.Position, err))
}

// Among reports whether one of the columns goes by that name, and whether one
// that does has a type that the criterion's value can be read as.
func (n ColumnName) Among(columns []trail.Column) (named, fits bool) {
	for i, c := range columns {
		if n.matches(i, c) {
			named, fits = true, fits || n.value == nil || n.value.fits(row.KindOf(c))
		}
	}
	return named, fits
}

// Value returns what the column is compared with.
func (n ColumnName) Value() string {
	if n.value == nil {
		return ""
	}
	return string(n.value.text)
}
