package sql

import (
	"bytes"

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
	where, order []byte
	anyTwin      bool
	// mayBeMissing says that no row is as good as one.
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

// Append appends the statement that Plan has just decided on.
func (w *Writer) Append(b []byte) []byte {
	switch w.verb {
	case verbatim:
		return append(b, w.text...)
	case comment:
		b = text.AppendPosition(append(b, "-- The update at "...), w.change.Position)
		return append(b, " changed nothing.\n"...)
	case insert:
		return append(w.appendInsert(b, "VALUES ("), ");\n"...)
	case update, remove:
		return w.Dialect.appendChecked(b, w.spellParts())
	}
	// An upsert updates the row if it exists, and inserts it if not. Unlike each
	// database's own form, that needs no unique index, and heeds no other.
	s := w.spellParts()
	if len(w.set) > 0 {
		b = w.Dialect.appendChecked(b, s)
	}
	b = w.appendInsert(b, "SELECT ")
	b = appendAll(b, w.Dialect.fromNothing(), "\n  WHERE NOT EXISTS (SELECT 1 FROM ", s.table)
	return append(s.appendWhere(b), ");\n"...)
}

// appendInsert appends an insert up to its last value.
func (w *Writer) appendInsert(b []byte, beforeValues string) []byte {
	start := len(b)
	b = append(w.appendInto(b), beforeValues...)
	for i := range w.values {
		cell := &w.values[i]
		b = w.appendValue(separate(b, start, i, ", "), cell.Index, &cell.Value)
	}
	return b
}

// maxKept bounds what a writer keeps of inserts. The tables that come later are a little slower.
const maxKept = 1 << 20

func (w *Writer) appendInto(b []byte) []byte {
	t, start := w.table, len(b)
	isWhole := len(w.values) == len(t.uses)
	if isWhole && t.into != nil {
		return append(b, t.into...)
	}
	b = appendAll(b, "INSERT INTO ", t.name, " (")
	for i, cell := range w.values {
		b = t.appendColumn(separate(b, start, i, ", "), cell.Index)
	}
	b = appendAll(b, ") ", w.Dialect.overriding())
	if isWhole && w.kept < maxKept {
		t.into = bytes.Clone(b[start:])
		w.kept += len(t.into)
	}
	return b
}

func (w *Writer) spellParts() *statement {
	s := &w.statement
	s.at, s.table = w.change.Position, w.table.name
	s.anyTwin, s.mayBeMissing = w.anyTwin, w.verb == upsert
	s.action = w.appendAction(s.action[:0])
	where, order := s.where[:0], s.order[:0]
	for i, c := range w.where {
		where = w.appendCondition(separate(where, 0, i, " AND "), c)
	}
	for i, c := range w.order {
		order = append(separate(order, 0, i, ", "), "CASE WHEN "...)
		order = append(w.appendCondition(order, c), " THEN 0 ELSE 1 END"...)
	}
	s.where, s.order = where, order
	return s
}

func (w *Writer) appendAction(b []byte) []byte {
	if w.verb == remove {
		return appendAll(b, "DELETE FROM ", w.table.name)
	}
	if len(w.set) == 0 {
		return b
	}
	b = appendAll(b, "UPDATE ", w.table.name, " SET ")
	for i := range w.set {
		cell := &w.set[i]
		b = w.appendEquals(separate(b, 0, i, ", "), cell.Index, &cell.Value)
	}
	return b
}

func (w *Writer) appendCondition(b []byte, c condition) []byte {
	if w.isNull(c.value) {
		return append(w.table.appendColumn(b, c.index), " IS NULL"...)
	}
	if c.value.Kind != row.Text {
		return w.appendEquals(b, c.index, c.value)
	}
	compared := row.Value{Kind: row.Text, Bare: c.value.Bare}
	var before, after string
	compared.Bytes, before, after = w.Dialect.exactText(c.value.Bytes, &w.change.Schema.Columns[c.index])
	if after == "" || c.how == byIndex {
		return w.appendEquals(b, c.index, &compared)
	}
	if c.how&byIndex != 0 {
		b = append(w.appendEquals(b, c.index, &compared), " AND "...)
	}
	b = w.table.appendColumn(append(b, before...), c.index)
	return w.appendValue(appendAll(b, after, " = "), c.index, &compared)
}

func (w *Writer) appendEquals(b []byte, index int, v *row.Value) []byte {
	return w.appendValue(append(w.table.appendColumn(b, index), " = "...), index, v)
}

func (w *Writer) appendValue(b []byte, index int, v *row.Value) []byte {
	switch {
	case v.Kind == row.Number:
		return append(b, v.Bytes...)
	case v.Kind <= row.Null:
		return append(b, "NULL"...)
	case v.Kind == row.Text && v.Bare && len(v.Bytes) <= pieceLength: // the same in every dialect
		return appendBare(b, v.Bytes)
	}
	return w.Dialect.appendValue(b, *v, &w.change.Schema.Columns[index], w.table.zone)
}

// longLine is where a statement goes on in the next line. SQL*Plus drops
// lines of more than 2499 characters.
const longLine = 800

// separate comes before item i of a list, in a statement that begins at b[start].
func separate(b []byte, start, i int, separator string) []byte {
	if i > 0 {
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
