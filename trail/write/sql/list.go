package sql

import (
	"bytes"
	"fmt"

	"logdump/trail/row"
	"logdump/trail/write/tabular"
)

// list is a way to spell cells: as values, as assignments or as conditions.
type list struct {
	separator string
	// appendCell spells any cell, and style is a quick way to the same text for most.
	appendCell func(b []byte, cell *row.Cell) ([]byte, error)
	style      tabular.Style
}

func (w *Writer) setLists() {
	w.values = w.newList(", ", "", w.appendValue)
	w.values.style.Unnamed = true
	w.assignments = w.newList(", ", " = ", w.appendEquals)
	w.conditions = w.newList(" AND ", " = ", w.appendRequired)
	w.conditions.style.Set(row.Null, 0, " IS NULL", " AND ")
	w.conditions.style.Set(row.Text, 1, " = '", "' AND ") // to Oracle, empty text is NULL
	if w.Dialect == MySQL {
		w.conditions.style.Unset(row.Text)
	}
}

func (w *Writer) newList(separator, equals string, appendCell func([]byte, *row.Cell) ([]byte, error)) list {
	l := list{separator: separator, appendCell: appendCell}
	l.style.Set(row.Null, 0, equals+"NULL", separator)
	l.style.Set(row.Number, 0, equals, separator)
	l.style.Set(row.Text, 0, equals+"'", "'"+separator)
	l.style.Set(row.Time, 0, equals+"'", "'"+separator)
	if w.Dialect == Oracle {
		l.style.Set(row.Time, 0, equals+"TO_DATE('", "'"+dateFormat+separator)
	}
	return l
}

// appendList appends cells, each with the separator after it, to a part of a statement that begins at b[start].
func (w *Writer) appendList(b []byte, start int, l *list, cells row.Row) []byte {
	names := w.table.names
	if l == &w.conditions && w.statement.amongTwins && w.table.compared < len(w.table.uses) {
		names = nil // the style does not know how large values are compared
	}
	lineEnd := start + longLine
	for {
		b, cells = l.style.Append(b, names, cells, lineEnd)
		if len(cells) == 0 {
			return b
		}
		b, lineEnd = wrap(b, lineEnd)
		var err error
		b, err = l.appendCell(b, &cells[0])
		w.fail(err)
		b, cells = append(b, l.separator...), cells[1:]
	}
}

// trim takes back the last separator.
func (l *list) trim(b []byte) []byte { return b[:max(len(b)-len(l.separator), 0)] }

// longLine is where a statement goes on in the next line. SQL*Plus drops
// lines of more than 2499 characters.
const longLine = 800

// wrap starts a new line if the last is too long. LineEnd, which it moves on, is a length up to which that cannot be so.
func wrap(b []byte, lineEnd int) ([]byte, int) {
	if len(b) <= lineEnd {
		return b, lineEnd
	}
	last := b[len(b)-longLine:]
	if bytes.IndexByte(last, '\n') < 0 { // which is much quicker than LastIndexByte
		return append(b, "\n  "...), len(b) + longLine
	}
	return b, len(b) + bytes.LastIndexByte(last, '\n')
}

func (w *Writer) appendColumn(b []byte, index int) []byte {
	if names := w.table.names; names != nil && !names[index].IsEmpty() {
		return names[index].AppendTo(b)
	}
	name := w.change.Schema.Columns[index].Name
	if w.table.quotesInNames {
		return w.Dialect.appendName(b, name)
	}
	quote := w.Dialect.quote[0]
	return append(append(append(b, quote), name...), quote)
}

func (w *Writer) appendValue(b []byte, cell *row.Cell) (_ []byte, err error) {
	column := &w.change.Schema.Columns[cell.Index]
	switch {
	case cell.Kind == row.Number:
		return append(b, cell.Bytes...), nil
	case cell.Kind <= row.Null:
		return append(b, "NULL"...), nil
	case cell.Kind == row.Text && cell.Bare && len(cell.Bytes) <= pieceLength: // the same in every dialect
		return appendBare(b, cell.Bytes), nil
	case cell.Kind > row.Binary:
		err = column.WhyUndecoded(cell.Value)
	case cell.Kind == row.Text:
		err = w.Dialect.checkText(cell.Bytes)
	}
	isSpared := w.isChecking && cell.Kind == row.Text // to spell it takes long, and meets no other fault
	if err == nil && !isSpared {
		b, err = w.Dialect.appendValue(b, &cell.Value, column, w.table.zone)
	}
	if err != nil {
		err = fmt.Errorf("the value of %s: %w", column.Name, err)
	}
	return b, err
}

func (w *Writer) appendEquals(b []byte, cell *row.Cell) ([]byte, error) {
	return w.appendValue(append(w.appendColumn(b, cell.Index), " = "...), cell)
}

// appendRequired appends a condition without which the row cannot be found.
func (w *Writer) appendRequired(b []byte, cell *row.Cell) ([]byte, error) {
	switch schema := w.change.Schema; {
	case cell.Kind == row.Absent && len(schema.Keys) > 0:
		return b, fmt.Errorf("the change does not hold the key column %s", schema.Name(cell.Index))
	case cell.Kind == row.Absent:
		return b, fmt.Errorf("the table has no key, and the change does not hold %s", schema.Name(cell.Index))
	case isLong(&cell.Value) && w.Dialect == Oracle:
		return b, fmt.Errorf("its row is found by %s, whose value is too long for Oracle to compare", schema.Name(cell.Index))
	}
	return w.appendCondition(b, cell)
}

// appendCondition compares the text of a key as the column's collation does, so that an index serves. Any other
// text, and among twins a key's too, is compared exactly: letter case and blanks at the end count.
func (w *Writer) appendCondition(b []byte, cell *row.Cell) ([]byte, error) {
	if cell.Kind == row.Null || len(cell.Bytes) == 0 && w.Dialect == Oracle { // Oracle has no empty values
		return append(w.appendColumn(b, cell.Index), " IS NULL"...), nil
	}
	if cell.Kind != row.Text || w.Dialect.exactText == nil {
		return w.appendEquals(b, cell)
	}
	column, compared := &w.change.Schema.Columns[cell.Index], &w.compared
	*compared = *cell
	var before, after string
	compared.Bytes, before, after = w.Dialect.exactText(cell.Bytes, column)
	if after == "" || column.Key && !w.statement.amongTwins {
		return w.appendEquals(b, compared)
	}
	if column.Key {
		b, _ = w.appendEquals(b, compared) // the value is spelt again below, with any fault
		b = append(b, " AND "...)
	}
	b = w.appendColumn(append(b, before...), cell.Index)
	return w.appendValue(appendAll(b, after, " = "), compared)
}

// The most bytes in one of Oracle's VARCHAR2 and RAW values. Neither may be less than row.MaxOrdinary.
const (
	longestText   = 4000
	longestBinary = 2000
)

func isLong(v *row.Value) bool {
	return len(v.Bytes) > longestBinary && (v.Kind == row.Binary || len(v.Bytes) > longestText)
}
