package sql

import (
	"fmt"

	"logdump/trail/row"
)

// appendColumn appends a column's name in quotes, in the quickest way that the table allows.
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

// appendValue appends a cell's value as a literal, or says why the database cannot take it.
func (w *Writer) appendValue(b []byte, cell *row.Cell) (_ []byte, err error) {
	column := &w.change.Schema.Columns[cell.Index]
	switch {
	case cell.Kind == row.Number:
		return append(b, cell.Bytes...), nil
	case cell.Kind == row.Null, cell.Kind == row.Absent:
		return append(b, "NULL"...), nil
	case cell.Kind == row.Text && cell.Bare && len(cell.Bytes) <= pieceLength: // the same in every dialect
		return appendBare(b, cell.Bytes), nil
	case cell.Kind == row.BadText, cell.Kind == row.Opaque:
		err = column.WhyUndecoded(cell.Value)
	case cell.Kind == row.Text:
		err = w.Dialect.checkText(cell.Bytes)
	}
	skipSpelling := w.isChecking && cell.Kind == row.Text // text is slow to spell, and checkText has found any fault
	if err == nil && !skipSpelling {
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

// appendRequiredCondition is appendCondition for the WHERE clause. It fails for a value that is absent or cannot be compared.
func (w *Writer) appendRequiredCondition(b []byte, cell *row.Cell) ([]byte, error) {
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

// appendCondition appends a test that the column holds the cell's value.
//
// A plain = on text follows the column's collation, which may ignore letter case and blanks at the end.
// A cast makes the test exact, but keeps the database from using an index. So a real key gets the
// plain test, a column outside the key gets the exact one, and a key column among twins gets both.
func (w *Writer) appendCondition(b []byte, cell *row.Cell) ([]byte, error) {
	if cell.Kind == row.Null || len(cell.Bytes) == 0 && w.Dialect == Oracle { // Oracle stores an empty value as NULL
		return append(w.appendColumn(b, cell.Index), " IS NULL"...), nil
	}
	if cell.Kind != row.Text || w.Dialect.exactText == nil {
		return w.appendEquals(b, cell)
	}
	column, compared := &w.change.Schema.Columns[cell.Index], &w.compared
	*compared = *cell
	var exact cast
	compared.Bytes, exact = w.Dialect.exactText(cell.Bytes, column)
	isRealKey := column.Key && !w.statement.amongTwins
	if exact.suffix == "" || isRealKey {
		return w.appendEquals(b, compared)
	}
	if column.Key {
		b, _ = w.appendEquals(b, compared) // the value is spelt again below, with any fault
		b = append(b, " AND "...)
	}
	b = w.appendColumn(append(b, exact.prefix...), cell.Index)
	return w.appendValue(appendAll(b, exact.suffix, " = "), compared)
}

// The most bytes in one of Oracle's VARCHAR2 and RAW values. Neither may be less than row.MaxOrdinary.
const (
	longestText   = 4000
	longestBinary = 2000
)

// isLong reports whether a value exceeds Oracle's limit for its kind.
func isLong(v *row.Value) bool {
	return len(v.Bytes) > longestBinary && (v.Kind == row.Binary || len(v.Bytes) > longestText)
}
