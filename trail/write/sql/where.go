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

// find gives s the condition for the row that has the known values. Left is
// those of them that the change to be undone left there.
func (w *Writer) find(s *statement, known, left row.Row) {
	schema := w.change.Schema
	unique := !w.mayHaveTwins(known)
	if unique {
		for _, index := range schema.Keys {
			w.require(s, index, known.Find(index), byIndex)
		}
	} else {
		w.findAmongTwins(s, known)
	}
	if !w.Overwrite && w.err == nil {
		w.guard(s, left, unique)
	}
}

func (w *Writer) mayHaveTwins(known row.Row) bool {
	may := w.change.Schema.MayHaveTwins(known)
	if may && w.OnlyCheck {
		w.Twins[w.change.Table.Name] = true
	}
	return may
}

// findAmongTwins compares all that can be compared. The rest, where it is
// known, decides between rows that are otherwise alike.
func (w *Writer) findAmongTwins(s *statement, known row.Row) {
	s.anyTwin = true
	for i := range w.change.Schema.Columns {
		switch v := known.Find(i); {
		case w.change.Schema.Columns[i].Key:
			w.require(s, i, v, byIndex|exactly)
		case w.table.identifies(i), w.table.compares(i) && v.Kind != row.Absent:
			w.require(s, i, v, exactly)
		case w.table.compares(i):
			s.anyTwin = false
		case v.Kind != row.Absent && w.err == nil && !w.OnlyCheck:
			w.prefer(s, i, v)
		}
	}
	if !s.hasCondition {
		w.fail("the table has no key, and no column that can be compared")
	}
}

// prefer sorts the twins that have a value before those that do not.
func (w *Writer) prefer(s *statement, index int, v *row.Value) {
	order := separate(s.order, 0, len(s.order) > 0, ", ")
	order = w.appendCondition(append(order, "CASE WHEN "...), index, v, exactly)
	if w.err == nil {
		s.order = append(order, " THEN 0 ELSE 1 END"...)
	}
	w.err = nil // a value that the database cannot hold is in none of the rows
}

// guard makes the statement miss a row that was changed again later.
func (w *Writer) guard(s *statement, left row.Row, onlyKeyIsCompared bool) {
	skipped := false
	for i := range left {
		cell := &left[i]
		canCompare := w.table.compares(cell.Index)
		switch {
		case w.table.identifies(cell.Index), canCompare && !onlyKeyIsCompared: // find has compared it
		case !canCompare || isLong(&cell.Value):
			skipped = true
		default:
			w.require(s, cell.Index, &cell.Value, exactly)
		}
	}
	if skipped {
		w.Uncompared++
	}
	if w.err != nil {
		w.err = ComparedError{w.err}
	}
}

func (w *Writer) require(s *statement, index int, v *row.Value, how comparison) {
	hadCondition := s.hasCondition
	s.hasCondition = true
	switch {
	case !v.Bare || len(v.Bytes) > pieceLength:
		w.checkCompared(index, v)
	case w.OnlyCheck:
		return
	}
	if !w.OnlyCheck || w.mayFail(v) {
		s.where = w.appendCondition(separate(s.where, 0, hadCondition, " AND "), index, v, how)
	}
}

func (w *Writer) checkCompared(index int, v *row.Value) {
	switch schema := w.change.Schema; {
	case v.Kind == row.Absent && len(schema.Keys) > 0:
		w.fail("the change does not hold the key column %s", schema.Name(index))
	case v.Kind == row.Absent:
		w.fail("the table has no key, and the change does not hold %s", schema.Name(index))
	case isLong(v) && w.Dialect == Oracle:
		w.fail("its row is found by %s, whose value is too long for Oracle to compare", schema.Name(index))
	}
}

func (w *Writer) appendCondition(b []byte, index int, v *row.Value, how comparison) []byte {
	if v.Kind == row.Null || len(v.Bytes) == 0 && w.Dialect == Oracle {
		return append(w.table.appendColumn(b, index), " IS NULL"...)
	}
	if v.Kind == row.Number {
		return append(append(w.table.appendColumn(b, index), " = "...), v.Bytes...)
	}
	var before, after string
	if v.Kind == row.Text {
		w.compared.Kind, w.compared.Bare = row.Text, v.Bare
		w.compared.Bytes, before, after = w.Dialect.exactText(v.Bytes, &w.change.Schema.Columns[index])
		v = &w.compared
	}
	if after == "" || how&byIndex != 0 {
		b = w.appendValue(append(w.table.appendColumn(b, index), " = "...), index, v)
		if after == "" || how&exactly == 0 {
			return b
		}
		b = append(b, " AND "...)
	}
	b = append(w.table.appendColumn(append(b, before...), index), after...)
	return w.appendValue(append(b, " = "...), index, v)
}
