package sql

import (
	"logdump/trail/row"
)

// comparison is the way in which text is compared.
type comparison uint8

const (
	byIndex comparison = 1 << iota // as the column's collation does, so that an index serves
	exactly                        // letter case and blanks at the end count
)

// identifies reports whether a column is one by which rows are found.
func (w *Writer) identifies(index int) bool {
	schema := w.change.Schema
	return schema.Columns[index].Key || len(schema.Keys) == 0 && !isLarge(&schema.Columns[index])
}

// find gives s the condition for the row that has the known values. Left is
// those of them that the change to be undone left there.
func (w *Writer) find(s *statement, known, left row.Row) {
	schema := w.change.Schema
	unique := w.table.realKey
	for _, index := range schema.Keys {
		unique = unique && known.Get(index).Kind != row.Null // any number of rows may have NULL
	}
	if unique {
		for _, index := range schema.Keys {
			w.require(s, row.Cell{Index: index, Value: known.Get(index)}, byIndex)
		}
	} else {
		w.findAmongTwins(s, known)
	}
	if !w.Overwrite && w.err == nil {
		w.guard(s, left, unique)
	}
}

// findAmongTwins compares all that can be compared. The rest, where it is
// known, decides between rows that are otherwise alike.
func (w *Writer) findAmongTwins(s *statement, known row.Row) {
	s.anyTwin = true
	for i := range w.change.Schema.Columns {
		column, cell := &w.change.Schema.Columns[i], row.Cell{Index: i, Value: known.Get(i)}
		switch {
		case column.Key:
			w.require(s, cell, byIndex|exactly)
		case w.identifies(i), isComparable(column) && cell.Kind != row.Absent:
			w.require(s, cell, exactly)
		case isComparable(column):
			s.anyTwin = false
		case cell.Kind != row.Absent && w.err == nil && !w.OnlyCheck:
			order := append(separate(s.order, 0, len(s.order) > 0, ", "), "CASE WHEN "...)
			if order = append(w.appendCondition(order, &cell, exactly), " THEN 0 ELSE 1 END"...); w.err == nil {
				s.order = order
			}
			w.err = nil // a value that the database cannot hold is in none of the rows
		}
	}
	if len(s.where) == 0 {
		w.fail("the table has no key, and no column that can be compared")
	}
}

// guard makes the statement miss a row that was changed again later.
func (w *Writer) guard(s *statement, left row.Row, onlyKeyIsCompared bool) {
	skipped := false
	for _, cell := range left {
		switch canCompare := isComparable(&w.change.Schema.Columns[cell.Index]); {
		case w.identifies(cell.Index), canCompare && !onlyKeyIsCompared:
		case !canCompare || isLong(cell.Value):
			skipped = true
		default:
			w.require(s, cell, exactly)
		}
	}
	if skipped {
		w.Uncompared++
	}
	if err := w.err; err != nil {
		w.err = nil
		w.fail("%w; with OVERWRITE it is not compared", err)
	}
}

func (w *Writer) require(s *statement, cell row.Cell, how comparison) {
	switch schema := w.change.Schema; {
	case cell.Kind == row.Absent && len(schema.Keys) > 0:
		w.fail("the change does not hold the key column %s", schema.Name(cell.Index))
	case cell.Kind == row.Absent:
		w.fail("the table has no key, and the change does not hold %s", schema.Name(cell.Index))
	case isLong(cell.Value) && w.Dialect == Oracle:
		w.fail("its row is found by %s, whose value is too long for Oracle to compare", schema.Name(cell.Index))
	}
	if w.OnlyCheck && len(s.where) > 0 && !w.mayFail(&cell.Value) {
		return
	}
	s.where = w.appendCondition(separate(s.where, 0, len(s.where) > 0, " AND "), &cell, how)
}

func (w *Writer) appendCondition(b []byte, cell *row.Cell, how comparison) []byte {
	if cell.Kind == row.Null || len(cell.Bytes) == 0 && w.Dialect == Oracle {
		return append(w.table.appendColumn(b, cell.Index), " IS NULL"...)
	}
	var before, after string
	if cell.Kind == row.Text {
		cell.Bytes, before, after = w.Dialect.exactText(cell.Bytes, &w.change.Schema.Columns[cell.Index])
	}
	if after == "" || how&byIndex != 0 {
		b = w.appendValue(append(w.table.appendColumn(b, cell.Index), " = "...), cell)
		if after == "" || how&exactly == 0 {
			return b
		}
		b = append(b, " AND "...)
	}
	b = append(w.table.appendColumn(append(b, before...), cell.Index), after...)
	return w.appendValue(append(b, " = "...), cell)
}
