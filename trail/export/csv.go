package export

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"logdump/trail"
	"logdump/trail/row"
)

// CSV writes one table's changes, a row each. A first pass finds the columns,
// which are those of all the table's definitions.
func CSV(ctx context.Context, out io.Writer, s Selection) (Outcome, error) {
	survey := s.newPass(ctx)
	defer survey.records.Close()
	layout := csvLayout{tables: map[string]bool{}, places: map[string]int{}}
	if err := survey.run(survey.changes.Next, layout.learn); err != nil {
		return Outcome{}, err
	}
	if len(layout.tables) > 1 {
		return Outcome{}, fmt.Errorf("CSV holds one table, and the selection has %d: %s; choose one with FILTER INCLUDE FILENAME",
			len(layout.tables), strings.Join(slices.Sorted(maps.Keys(layout.tables)), ", "))
	}
	sheet := NewSheet(out, AsCSV, slices.Concat(layout.own("op_type", "op_ts", "seqno", "rba", "csn", "xid"),
		layout.columns, layout.own("null_columns", "absent_columns", "before", "data"))...)
	s.Limit = survey.Changes
	if s.Limit == 0 {
		return survey.Outcome, sheet.Err()
	}
	p := s.newPass(ctx)
	defer p.records.Close()
	return survey.Outcome, p.run(p.changes.Next, func(c *row.Change) error {
		sheet.Row(layout.cells(c)...)
		return sheet.Err()
	})
}

type csvLayout struct {
	tables  map[string]bool
	columns []string
	places  map[string]int
	learnt  *row.Schema
}

func (l *csvLayout) learn(c *row.Change) error {
	l.tables[cmp.Or(c.Name, "(no name)")] = true
	switch {
	case len(l.tables) > 1:
	case c.Schema == nil:
		for _, cell := range c.After.Over(c.Before, nil) {
			l.add(c.Schema.Name(cell.Index))
		}
	case c.Schema != l.learnt:
		for _, column := range c.Schema.Columns {
			l.add(column.Name)
		}
		l.learnt = c.Schema
	}
	return nil
}

func (l *csvLayout) add(name string) {
	if _, known := l.places[name]; !known {
		l.places[name], l.columns = len(l.columns), append(l.columns, name)
	}
}

// own returns the names of our own columns, changed where the table has one of the same name.
func (l *csvLayout) own(names ...string) []string {
	for i := range names {
		for slices.ContainsFunc(l.columns, func(column string) bool { return strings.EqualFold(column, names[i]) }) {
			names[i] = "_" + names[i]
		}
	}
	return names
}

func (l *csvLayout) cells(c *row.Change) []Cell {
	image, before, data := c.After, Null(), Null()
	switch c.Op {
	case row.Delete:
		image = c.Before
	case row.Update:
		before = beforeCell(c)
	case row.DDL:
		data = Text(string(c.DDL.Get(trail.TagStatement)))
	case row.Raw:
		data = hexCell(c.Data)
	}
	values := make([]row.Value, len(l.columns))
	for _, cell := range image {
		values[l.places[c.Schema.Name(cell.Index)]] = cell.Value
	}
	cells := []Cell{
		literal(string(c.Op)), Time(c.Time), Int(c.Seqno), Int(c.RBA),
		Text(string(c.Transaction.CSN())), Text(c.Transaction.ID()),
	}
	var nulls, absent []Cell
	for i, v := range values {
		cells = append(cells, valueCell(v))
		switch v.Kind {
		case row.Null:
			nulls = append(nulls, Text(l.columns[i]))
		case row.Absent:
			absent = append(absent, Text(l.columns[i]))
		}
	}
	return append(cells, List(nulls...), List(absent...), before, data)
}

func beforeCell(c *row.Change) Cell {
	if c.Before == nil {
		return Null()
	}
	var names []string
	var cells []Cell
	for _, cell := range c.Before {
		names, cells = append(names, c.Schema.Name(cell.Index)), append(cells, Cell{json: string(appendValue(nil, cell.Value))})
	}
	return Object(names, cells...)
}

func valueCell(v row.Value) Cell {
	switch {
	case v.IsBytes():
		return hexCell(v.Bytes)
	case v.IsFinite():
		return Cell{csv: string(v.Bytes)}
	}
	return Cell{csv: inert(string(v.Bytes))}
}

func hexCell(b []byte) Cell { return Cell{csv: "0x" + hex.EncodeToString(b)} }
