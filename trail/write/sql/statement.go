package sql

import (
	"bytes"
	"errors"

	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/text"
)

// statement is an UPDATE or a DELETE in parts, which a dialect puts together with its check.
type statement struct {
	at    trail.Position
	table string
	// action is all before WHERE. If it is empty, the row is only checked.
	action []byte
	// where and order are those clauses, without their keywords.
	where, order []byte
	// amongTwins says that no key tells the row from others, so the WHERE compares every column that it can.
	amongTwins bool
	// anyTwin says that the WHERE has every comparable column. If it finds several rows,
	// one is taken: the first by order or, in Oracle, any.
	anyTwin bool
	// mayBeMissing says that to find no row is not an error, as in an upsert.
	mayBeMissing bool
}

func (s *statement) appendWhere(b []byte) []byte {
	return append(append(b, " WHERE "...), s.where...)
}

// appendFirstTwin ends a statement that takes only one of the rows that it finds.
func (s *statement) appendFirstTwin(b []byte) []byte {
	if len(s.order) > 0 {
		b = append(append(b, " ORDER BY "...), s.order...)
	}
	return append(b, " LIMIT 1"...)
}

// moment says as of when a row's values are meant.
type moment bool

const (
	beforeChange moment = false
	afterChange  moment = true
)

// valueAt returns what is known of a column. One that the after image lacks has kept its old value.
// So has a key column that the before image lacks, unless the change is an update of the key.
func (w *Writer) valueAt(when moment, index int) *row.Value {
	c := &w.change
	first, second := c.Before, c.After
	if when == afterChange {
		first, second = second, first
	}
	v := first.Find(index)
	if v.Kind != row.Absent {
		return v
	}
	if when == afterChange || c.Schema.Columns[index].Key && !c.Type.IsKeyUpdate() {
		return second.Find(index)
	}
	return v
}

func (w *Writer) appendRowChange(b []byte) []byte {
	c := &w.change
	switch {
	case c.Op == row.Update && w.Undo:
		return w.appendUndoOfUpdate(b)
	case c.Op == row.Update:
		return w.appendUpdate(b)
	case c.Type == trail.Upsert:
		return w.appendUpsert(b)
	case c.Op == row.Insert && w.Undo:
		return w.appendDelete(b, afterChange, c.After)
	case c.Op == row.Insert:
		return append(w.appendInsert(b, c.After, "VALUES ("), ");\n"...)
	case w.Undo:
		return w.appendUndoOfDelete(b)
	}
	return w.appendDelete(b, beforeChange, nil)
}

// appendInsert appends an insert up to its last value.
func (w *Writer) appendInsert(b []byte, values row.Row, beforeValues string) []byte {
	if len(values) == 0 {
		w.fail(errors.New("it has no columns"))
		return b
	}
	start := len(b)
	b = append(w.appendInto(b, values), beforeValues...)
	return w.values.trim(w.appendList(b, start, &w.values, values))
}

// maxIntoBytes bounds the memory for table.into. Tables that come after the limit are a little slower.
const maxIntoBytes = 1 << 20

// appendInto appends INSERT INTO and the list of columns. For whole rows that is spelt once and kept.
func (w *Writer) appendInto(b []byte, values row.Row) []byte {
	t, start := w.table, len(b)
	isWhole := len(values) == len(t.uses)
	if isWhole && t.into != nil {
		return append(b, t.into...)
	}
	b = appendAll(b, "INSERT INTO ", t.name, " (")
	lineEnd := start + longLine
	for i := range values {
		b, lineEnd = wrap(b, lineEnd)
		b = append(w.appendColumn(b, values[i].Index), ", "...)
	}
	b = appendAll(b[:len(b)-len(", ")], ") ", w.Dialect.overriding)
	if isWhole && w.intoBytes < maxIntoBytes {
		t.into = bytes.Clone(b[start:])
		w.intoBytes += len(t.into)
	}
	return b
}

func (w *Writer) appendUndoOfDelete(b []byte) []byte {
	c := &w.change
	for i := 0; len(c.Before) < len(c.Schema.Columns) && w.err == nil; i++ {
		if c.Before.Find(i).Kind == row.Absent {
			w.fail(OldValueError{"delete", c.Schema.Name(i)})
		}
	}
	if c.Schema.MayHaveTwins(c.Before) {
		w.noteTwins()
	}
	return append(w.appendInsert(b, c.Before, "VALUES ("), ");\n"...)
}

func (w *Writer) appendDelete(b []byte, when moment, written row.Row) []byte {
	s := &w.statement
	s.action = append(s.action[:0], w.table.remove...)
	w.find(when, written)
	return w.Dialect.appendChecked(b, s)
}

func (w *Writer) appendUpdate(b []byte) []byte {
	c, set := &w.change, w.set[:0]
	// Keys are set only where they change. So are integers in PostgreSQL: any of them may be
	// an identity column, which an UPDATE cannot set even to the value that it has.
	hasIdentities := w.Dialect.overriding != ""
	for i := range c.After {
		cell := &c.After[i]
		mayBeIdentity := hasIdentities && cell.Kind == row.Number && bytes.IndexByte(cell.Bytes, '.') < 0
		isAlwaysSet := !c.Schema.Columns[cell.Index].Key && !mayBeIdentity
		if isAlwaysSet || !w.valueAt(beforeChange, cell.Index).Equal(cell.Value) {
			set = append(set, *cell)
		}
	}
	w.set = set
	if len(set) == 0 && !hasIdentities {
		set = c.After // it changes nothing but its own key, to the same value
	}
	w.assign(set)
	w.find(beforeChange, nil)
	return w.Dialect.appendChecked(b, &w.statement)
}

func (w *Writer) appendUndoOfUpdate(b []byte) []byte {
	c := &w.change
	w.set, w.written = w.set[:0], w.written[:0]
	for i := range c.After {
		cell := &c.After[i]
		was := w.valueAt(beforeChange, cell.Index)
		if was.Kind == row.Absent {
			w.fail(OldValueError{"update", c.Schema.Name(cell.Index)})
		} else if !was.Equal(cell.Value) {
			w.set = w.set.With(cell.Index, was)
			w.written = append(w.written, *cell)
		}
	}
	if len(w.set) == 0 {
		b = text.AppendPosition(append(b, "-- The update at "...), c.Position)
		return append(b, " changed nothing.\n"...)
	}
	w.assign(w.set)
	w.find(afterChange, w.written)
	return w.Dialect.appendChecked(b, &w.statement)
}

// appendUpsert updates the row if it exists, and inserts it if not. Unlike each database's
// own upsert, that needs no unique index on the key, and cannot hit a row through another unique index.
func (w *Writer) appendUpsert(b []byte) []byte {
	s, values := &w.statement, w.change.After
	w.set = w.set[:0]
	for _, cell := range values {
		if !w.table.uses[cell.Index].identifies {
			w.set = append(w.set, cell)
		}
	}
	w.assign(w.set)
	w.find(afterChange, nil)
	s.mayBeMissing = true
	if len(w.set) > 0 {
		b = w.Dialect.appendChecked(b, s)
	}
	b = w.appendInsert(b, values, "SELECT ")
	b = appendAll(b, w.Dialect.fromNothing, "\n  WHERE NOT EXISTS (SELECT 1 FROM ", s.table)
	return append(s.appendWhere(b), ");\n"...)
}

// assign makes the statement's action an UPDATE of those cells, or none if there are none.
func (w *Writer) assign(set row.Row) {
	s := &w.statement
	s.action = s.action[:0]
	if len(set) > 0 {
		s.action = append(s.action, w.table.update...)
		s.action = w.assignments.trim(w.appendList(s.action, 0, &w.assignments, set))
	}
}

// find fills in the statement but for its action. The WHERE finds the row as it is before or after the change.
// For an undo, written is the values that the change wrote, which the row must still hold.
func (w *Writer) find(when moment, written row.Row) {
	s, schema := &w.statement, w.change.Schema
	s.at, s.table = w.change.Position, w.table.name
	s.order = s.order[:0]
	s.amongTwins, s.anyTwin = !schema.HasRealKey, false
	s.mayBeMissing = false
	w.where = w.where[:0]
	for _, index := range schema.Keys {
		v := w.valueAt(when, index)
		w.where = w.where.With(index, v)
		if v.Kind == row.Null { // any number of rows may have NULL
			s.amongTwins = true
		}
	}
	if s.amongTwins {
		w.findAmongTwins(when)
	}
	s.where = w.appendConditions(s.where[:0], w.where)
	if len(written) > 0 && !w.Overwrite && w.err == nil {
		w.guard(written)
	}
	s.where = w.conditions.trim(s.where)
}

func (w *Writer) noteTwins() {
	if !w.table.hasTwins {
		w.table.hasTwins = true
		w.Twins[w.change.Table.Name] = true
	}
}

// findAmongTwins puts into w.where every column that can be compared. Other values, such as
// floats, go into the statement's order, and so only choose between rows that are otherwise alike.
func (w *Writer) findAmongTwins(when moment) {
	w.noteTwins()
	s := &w.statement
	s.anyTwin = true
	w.where = w.where[:0]
	for i, use := range w.table.uses {
		switch v := w.valueAt(when, i); {
		case use.identifies, use.compares && v.Kind != row.Absent:
			w.where = w.where.With(i, v)
		case use.compares: // its value is not known, so the rows that are found may differ in it
			s.anyTwin = false
		case v.Kind != row.Absent:
			w.prefer(&row.Cell{Index: i, Value: *v})
		}
	}
	if len(w.where) == 0 {
		w.fail(errors.New("the table has no key, and no column that can be compared"))
	}
}

// prefer sorts first the rows that hold a value. It ignores a value that the database cannot store, as no row holds that.
func (w *Writer) prefer(cell *row.Cell) {
	s := &w.statement
	b := s.order
	if len(b) > 0 {
		b = append(b, ", "...)
	}
	b, _ = wrap(b, longLine)
	b, err := w.appendCondition(append(b, "CASE WHEN "...), cell)
	if err == nil {
		s.order = append(b, " THEN 0 ELSE 1 END"...)
	}
}

// guard adds the written values to the WHERE, so that the undo misses a row that was changed again later, and fails.
func (w *Writer) guard(written row.Row) {
	s, skipped := &w.statement, false
	guarded := w.where[:0]
	for i := range written {
		cell := &written[i]
		switch use := w.table.uses[cell.Index]; {
		case use.identifies, use.compares && s.amongTwins: // find has compared it
		case !use.compares || isLong(&cell.Value):
			skipped = true
		default:
			guarded = append(guarded, *cell)
		}
	}
	if skipped {
		w.Uncompared++
	}
	w.where = guarded
	s.where = w.appendConditions(s.where, guarded)
	if w.err != nil {
		w.err = ComparedError{w.err}
	}
}
