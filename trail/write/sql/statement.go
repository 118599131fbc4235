package sql

import (
	"bytes"
	"slices"

	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/text"
)

// statement is an UPDATE or a DELETE in parts, which a dialect puts together with its check.
type statement struct {
	at    trail.Position
	table string
	// action is all before WHERE. If it is empty, the row is only checked.
	action       []byte
	where        []byte
	hasCondition bool
	// anyTwin says that the rows that where finds are alike, and one is taken:
	// the first by order, if that is not empty.
	anyTwin bool
	order   []byte
	// mayBeMissing says that no row is as good as one.
	mayBeMissing bool
}

// start returns the statement, empty.
func (w *Writer) start() *statement {
	s := &w.statement
	s.at, s.table = w.change.Position, w.table.name
	s.action = s.action[:0]
	s.where, s.hasCondition = s.where[:0], false
	s.order, s.anyTwin = s.order[:0], false
	s.mayBeMissing = false
	return s
}

func (s *statement) appendWhere(b []byte) []byte {
	return append(append(b, " WHERE "...), s.where...)
}

func (w *Writer) appendChecked(b []byte, s *statement) []byte {
	if w.OnlyCheck {
		return b
	}
	return w.Dialect.appendChecked(b, s)
}

func (w *Writer) insert(b []byte, values row.Row) []byte {
	start := len(b)
	b = append(w.appendInto(b, values), "VALUES ("...)
	b = w.appendValues(b, start, values)
	return append(b, ");\n"...)
}

// maxKept bounds what a writer keeps of inserts. The tables that come later are a little slower.
const maxKept = 1 << 20

func (w *Writer) appendInto(b []byte, values row.Row) []byte {
	if len(values) == 0 {
		w.fail("it has no columns")
	}
	if w.OnlyCheck {
		return b
	}
	t, start := w.table, len(b)
	isWhole := len(values) == len(t.uses)
	if isWhole && t.into != nil {
		return append(b, t.into...)
	}
	b = appendAll(b, "INSERT INTO ", t.name, " (")
	for i, cell := range values {
		b = w.table.appendColumn(separate(b, start, i > 0, ", "), cell.Index)
	}
	b = appendAll(b, ") ", w.Dialect.overriding())
	if isWhole && w.kept < maxKept {
		t.into = bytes.Clone(b[start:])
		w.kept += len(t.into)
	}
	return b
}

func (w *Writer) appendValues(b []byte, start int, values row.Row) []byte {
	if w.OnlyCheck {
		return w.checkValues(b, values)
	}
	for i := range values {
		b = w.appendValue(separate(b, start, i > 0, ", "), values[i].Index, &values[i].Value)
	}
	return b
}

// longLine is where a statement goes on in the next line. SQL*Plus drops
// lines of more than 2499 characters.
const longLine = 800

// separate comes before each item of a list, in a statement that begins at b[start].
func separate(b []byte, start int, more bool, separator string) []byte {
	if more {
		b = append(b, separator...)
	}
	if len(b)-start > longLine {
		return wrap(b)
	}
	return b
}

func wrap(b []byte) []byte {
	if bytes.IndexByte(b[len(b)-longLine:], '\n') < 0 {
		b = append(b, "\n  "...)
	}
	return b
}

func (w *Writer) lacksOldValue(operation string, index int) {
	w.fail("%w", OldValueError{operation, w.change.Schema.Name(index)})
}

func (w *Writer) undoDelete(b []byte) []byte {
	c := w.change
	for i := range c.Schema.Columns {
		if c.Before.Find(i).Kind == row.Absent {
			w.lacksOldValue("delete", i)
		}
	}
	w.mayHaveTwins(c.Before) // only to note it: an insert finds no row
	return w.insert(b, c.Before)
}

func (w *Writer) delete(b []byte, known, left row.Row) []byte {
	s := w.start()
	s.action = append(append(s.action, "DELETE FROM "...), s.table...)
	w.find(s, known, left)
	return w.appendChecked(b, s)
}

// oldValues returns what is known of an update's row before it. An ordinary
// update may carry its key in the after image alone.
func (w *Writer) oldValues() row.Row {
	w.key = slices.DeleteFunc(w.change.Key(w.key[:0]), func(cell row.Cell) bool { return cell.Kind == row.Absent })
	w.old = w.key.Over(w.change.Before, w.old[:0])
	return w.old
}

func (w *Writer) update(b []byte) []byte {
	c, old := w.change, w.oldValues()
	// A column that takes OVERRIDING in an insert cannot be set at all, and any integer may be one.
	hasIdentities := w.Dialect.overriding() != ""
	w.set = w.set[:0]
	for i := range c.After {
		cell := &c.After[i]
		isIdentity := hasIdentities && cell.Kind == row.Number && bytes.IndexByte(cell.Bytes, '.') < 0
		if !c.Schema.Columns[cell.Index].Key && !isIdentity || !old.Find(cell.Index).Equal(cell.Value) {
			w.set = append(w.set, *cell)
		}
	}
	if len(w.set) == 0 && !hasIdentities {
		w.set = append(w.set, c.After...) // it changes nothing but its own key, to the same value
	}
	s := w.startUpdate(w.set)
	w.find(s, old, nil)
	return w.appendChecked(b, s)
}

func (w *Writer) undoUpdate(b []byte) []byte {
	c, old := w.change, w.oldValues()
	w.set, w.left = w.set[:0], w.left[:0]
	for i := range c.After {
		cell := &c.After[i]
		was := old.Find(cell.Index)
		if was.Kind == row.Absent {
			w.lacksOldValue("update", cell.Index)
		} else if !was.Equal(cell.Value) {
			w.set = append(w.set, row.Cell{Index: cell.Index, Value: *was})
			w.left = append(w.left, *cell)
		}
	}
	if len(w.set) == 0 {
		b = text.AppendPosition(append(b, "-- The update at "...), c.Position)
		return append(b, " changed nothing.\n"...)
	}
	s := w.startUpdate(w.set)
	w.now = c.After.Over(old, w.now[:0])
	w.find(s, w.now, w.left)
	return w.appendChecked(b, s)
}

func (w *Writer) startUpdate(set row.Row) *statement {
	s := w.start()
	if len(set) == 0 {
		return s
	}
	if w.OnlyCheck {
		s.action = w.checkValues(s.action, set)
		return s
	}
	b := append(s.action, "UPDATE "...)
	b = append(b, s.table...)
	b = append(b, " SET "...)
	for i := range set {
		b = separate(b, 0, i > 0, ", ")
		b = w.table.appendColumn(b, set[i].Index)
		b = w.appendValue(append(b, " = "...), set[i].Index, &set[i].Value)
	}
	s.action = b
	return s
}

// upsert updates the row if it exists, and inserts it if not. Unlike each
// database's own form, that needs no unique index, and heeds no other.
func (w *Writer) upsert(b []byte) []byte {
	values := w.change.After
	w.set = slices.DeleteFunc(append(w.set[:0], values...), func(cell row.Cell) bool { return w.table.identifies(cell.Index) })
	s := w.startUpdate(w.set)
	s.mayBeMissing = true
	w.find(s, values, nil)
	if len(w.set) > 0 {
		b = w.appendChecked(b, s)
	}
	start := len(b)
	b = append(w.appendInto(b, values), "SELECT "...)
	b = w.appendValues(b, start, values)
	b = appendAll(b, w.Dialect.fromNothing(), "\n  WHERE NOT EXISTS (SELECT 1 FROM ", s.table)
	return append(s.appendWhere(b), ");\n"...)
}

// checkValues spells only the values for which that might fail.
func (w *Writer) checkValues(b []byte, cells row.Row) []byte {
	for i := range cells {
		if w.mayFail(&cells[i].Value) {
			b = w.appendValue(b, cells[i].Index, &cells[i].Value)
		}
	}
	return b
}

func (w *Writer) mayFail(v *row.Value) bool {
	return !v.Bare && v.Kind > row.Null && w.mayRefuse(v)
}

func (w *Writer) mayRefuse(v *row.Value) bool { return v.Kind > row.Binary || w.Dialect.mayRefuse(*v) }

func (w *Writer) appendValue(b []byte, index int, v *row.Value) []byte {
	switch {
	case v.Kind == row.Number:
		return append(b, v.Bytes...)
	case v.Kind <= row.Null:
		return append(b, "NULL"...)
	case v.Kind == row.Text && v.Bare && len(v.Bytes) <= pieceLength: // the same in every dialect
		return appendBare(b, v.Bytes)
	}
	column := &w.change.Schema.Columns[index]
	if v.Kind > row.Binary {
		w.fail("the value of %s: %s", column.Name, column.WhyBytes(*v))
		return b
	}
	b, err := w.Dialect.appendValue(b, *v, column, w.table.zone)
	if err != nil {
		w.fail("the value of %s: %w", column.Name, err)
	}
	return b
}
