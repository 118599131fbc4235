package sql

import (
	"bytes"

	"logdump/trail/row"
	"logdump/trail/write/tabular"
)

// list is a way to spell a row's cells one after another. A Writer has these:
//
//	values       5, 'a', NULL
//	assignments  "ID" = 5, "CODE" = 'a', "NOTE" = NULL
//	conditions   "ID" = 5 AND "CODE" = 'a' AND "NOTE" IS NULL
//
// There are two ways to the same text. appendCell, one of the methods in cell.go, spells any cell and finds
// its faults. style is much quicker, but only puts a fixed prefix and suffix around a short value that needs
// no escape. So a style must be set only for the kinds of value that appendCell would spell just so.
type list struct {
	separator  string
	appendCell func(b []byte, cell *row.Cell) ([]byte, error)
	style      tabular.Style
}

func (w *Writer) setLists() {
	const comma, and = ", ", " AND "
	w.values = list{comma, w.appendValue, w.newStyle("", comma)}
	w.values.style.Unnamed = true
	w.assignments = list{comma, w.appendEquals, w.newStyle(" = ", comma)}

	w.conditions = list{and, w.appendRequiredCondition, w.newStyle(" = ", and)}
	w.conditions.style.Set(row.Null, " IS NULL", and)
	w.conditions.style.UnsetEmptyText() // to Oracle it is NULL
	if w.Dialect == MySQL {
		w.conditions.style.Unset(row.Text) // the column may need a cast: see mysqlExactText
	}
	w.unstyledConditions = list{separator: and, appendCell: w.appendRequiredCondition}
}

// newStyle returns a style with that operator between each name and its value.
func (w *Writer) newStyle(operator, separator string) (s tabular.Style) {
	s.Set(row.Null, operator+"NULL", separator)
	s.Set(row.Number, operator, separator)
	s.Set(row.Text, operator+"'", "'"+separator)
	s.Set(row.Time, operator+"'", "'"+separator)
	if w.Dialect == Oracle {
		s.Set(row.Time, operator+"TO_DATE('", "'"+toDateEnd+separator)
	}
	return s
}

// appendConditions appends to the statement's WHERE clause, which is all of b.
func (w *Writer) appendConditions(b []byte, cells row.Row) []byte {
	// Among twins a large column may be compared, with a cast that a style cannot give it: see postgresExactText.
	if w.statement.amongTwins && !w.table.comparesAll() {
		return w.appendList(b, 0, &w.unstyledConditions, cells)
	}
	return w.appendList(b, 0, &w.conditions, cells)
}

// appendList appends cells, each with the separator after it, to a part of a statement that begins at b[start].
// It notes the first fault in w.err.
func (w *Writer) appendList(b []byte, start int, l *list, cells row.Row) []byte {
	lineEnd := start + longLine
	for {
		b, cells = l.style.Append(b, w.table.names, cells, lineEnd)
		if len(cells) == 0 {
			return b
		}
		// The style has stopped at a cell that it cannot spell, or at lineEnd.
		b, lineEnd = wrap(b, lineEnd)
		var err error
		b, err = l.appendCell(b, &cells[0])
		w.fail(err)
		b, cells = append(b, l.separator...), cells[1:]
	}
}

// trim takes back the last separator.
func (l *list) trim(b []byte) []byte { return b[:max(len(b)-len(l.separator), 0)] }

// longLine is the length after which a list goes on in the next line. It leaves room for
// one more cell: SQL*Plus drops lines of more than 2499 characters.
const longLine = 800

// wrap starts a new line if the last line of b has reached longLine. No line can be too long until len(b) exceeds
// lineEnd, so most calls search nothing. It returns the lineEnd for the next call.
func wrap(b []byte, lineEnd int) ([]byte, int) {
	if len(b) <= lineEnd {
		return b, lineEnd
	}
	tailStart := len(b) - longLine
	if bytes.IndexByte(b[tailStart:], '\n') < 0 { // the usual case, and much quicker than LastIndexByte
		return append(b, "\n  "...), len(b) + longLine
	}
	lastBreak := tailStart + bytes.LastIndexByte(b[tailStart:], '\n') // such as one between the pieces of a long value
	return b, lastBreak + longLine
}
