// Package tabular writes the rows of a report for programs to read: a JSON
// object a line, or CSV with a header row. A report lists its columns once,
// and the list gives both forms:
//
//	var tableColumns = tabular.Columns[Table]{
//		tabular.Text("table", func(t Table) string { return t.Name }),
//		tabular.Int("inserts", Table.Inserts),
//	}
//
//	err := tableColumns.Write(out, tabular.CSV, tables...)
//
// It also has what exports share with reports: text as JSON and CSV spell it, and a quick way to write cells.
package tabular

import (
	"io"

	"logdump/trail/text"
)

// Format is a form of report that programs read.
type Format string

// The formats.
const (
	JSON Format = "JSON"
	CSV  Format = "CSV"
)

// Columns is the columns of a report, or the fields of an object in it, for rows of type T.
type Columns[T any] []Column[T]

// Write writes a whole report.
func (columns Columns[T]) Write(out io.Writer, format Format, rows ...T) error {
	w := columns.NewWriter(out, format)
	for _, row := range rows {
		if err := w.Write(row); err != nil {
			return err
		}
	}
	return w.Err()
}

// Writer writes a report a row at a time. After an error it writes no more.
type Writer[T any] struct {
	columns Columns[T]
	out     io.Writer
	line    line
	err     error
}

// NewWriter starts a report. For CSV it writes the header row.
func (columns Columns[T]) NewWriter(out io.Writer, format Format) *Writer[T] {
	w := &Writer[T]{columns: columns, out: out, line: line{json: format == JSON, clock: text.DataClock()}}
	if format == CSV {
		for _, name := range columns.names() {
			w.line.b = append(AppendCSV(w.line.b, name), ',')
		}
		w.line.end(0, "\r\n")
		_, w.err = out.Write(w.line.b)
	}
	return w
}

// To returns a writer for more rows of the same report, which go to out. It may
// be called from any goroutine, so that workers can each format their part.
func (w *Writer[T]) To(out io.Writer) *Writer[T] {
	return &Writer[T]{columns: w.columns, out: out, line: line{json: w.line.json, clock: text.DataClock()}}
}

// Write writes one row.
func (w *Writer[T]) Write(row T) error {
	if w.err != nil {
		return w.err
	}
	l := &w.line
	l.b = l.b[:0]
	if l.json {
		w.columns.putObject(l, row)
		l.b = append(l.b, '\n')
	} else {
		w.columns.put(l, row)
		l.end(0, "\r\n")
	}
	_, w.err = w.out.Write(l.b)
	return w.err
}

// Err returns the first error in writing.
func (w *Writer[T]) Err() error { return w.err }

// line is a row that is being formatted. Every cell or item is followed by a
// separator, and whatever ends the row, list or object takes the last one back.
type line struct {
	b []byte
	// json is also set in a CSV report while a field is filled with JSON.
	json  bool
	clock *text.Clock
}

// label is a column's name as JSON writes it.
type label []byte

func labelOf(name string) label { return append(AppendJSON(nil, name), ':') }

func (l *line) label(label label) {
	if l.json {
		l.b = append(l.b, label...)
	}
}

// end closes the run of cells or items that starts at b[start].
func (l *line) end(start int, closing string) {
	if len(l.b) > start {
		l.b = l.b[:len(l.b)-1]
	}
	l.b = append(l.b, closing...)
}

func (columns Columns[T]) names() (names []string) {
	for _, c := range columns {
		names = append(names, c.names...)
	}
	return names
}

func (columns Columns[T]) put(l *line, row T) {
	for i := range columns {
		c := &columns[i]
		if c.label == nil {
			c.put(l, row)
			continue
		}
		l.label(c.label)
		c.put(l, row)
		l.b = append(l.b, ',')
	}
}

func (columns Columns[T]) putObject(l *line, row T) {
	l.object(func() { columns.put(l, row) })
}

// object adds JSON's braces around the cells that fill adds, in either format.
func (l *line) object(fill func()) {
	wasJSON := l.json
	l.json = true
	l.b = append(l.b, '{')
	start := len(l.b)
	fill()
	l.end(start, "}")
	l.json = wasJSON
}

// list adds n items: as an array in JSON, and with blanks between them in CSV.
func (l *line) list(n int, putItem func(i int)) {
	separator, closing := byte(' '), ""
	if l.json {
		l.b = append(l.b, '[')
		separator, closing = ',', "]"
	}
	start := len(l.b)
	for i := range n {
		putItem(i)
		l.b = append(l.b, separator)
	}
	l.end(start, closing)
}
