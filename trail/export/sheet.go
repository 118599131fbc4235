package export

import (
	"bytes"
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"

	"logdump/trail"
	"logdump/trail/sheet"
)

// Format is a form of report that programs read.
type Format string

// The formats of a Sheet.
const (
	AsJSON Format = "JSON"
	AsCSV  Format = "CSV"
)

// Cell is one value of a report, spelt for both formats.
type Cell struct{ json, csv string }

// Null returns a cell with no value.
func Null() Cell { return Cell{json: "null"} }

// Text returns a cell that no spreadsheet or terminal will act on.
func Text(s string) Cell {
	return Cell{string(sheet.AppendJSON(nil, s)), string(sheet.AppendInert(nil, s))}
}

// OptionalText is Text, or Null for "".
func OptionalText(s string) Cell {
	if s == "" {
		return Null()
	}
	return Text(s)
}

// Int returns a whole number.
func Int[N int | int64](n N) Cell { return literal(strconv.FormatInt(int64(n), 10)) }

// Percent returns part as a percentage of whole, with two decimals.
func Percent(part, whole int64) Cell {
	return literal(strconv.FormatFloat(100*float64(part)/float64(max(whole, 1)), 'f', 2, 64))
}

// Bool returns true or false.
func Bool(b bool) Cell { return literal(strconv.FormatBool(b)) }

// Time returns a time in UTC.
func Time(t trail.Timestamp) Cell { return Text(t.Time().Format(time.DateTime + ".000000")) }

func literal(s string) Cell { return Cell{s, s} }

// List returns an array, which CSV gives with blanks between the items.
func List(items ...Cell) Cell {
	var json, csv []string
	for _, item := range items {
		json, csv = append(json, item.json), append(csv, item.csv)
	}
	return Cell{"[" + strings.Join(json, ",") + "]", strings.Join(csv, " ")}
}

// Texts returns a List of Text.
func Texts(texts []string) Cell {
	items := make([]Cell, len(texts))
	for i, s := range texts {
		items[i] = Text(s)
	}
	return List(items...)
}

// Object returns named values, which CSV gives as JSON. Names past the last cell are left out.
func Object(names []string, cells ...Cell) Cell {
	b := []byte{'{'}
	for i, cell := range cells {
		if i > 0 {
			b = append(b, ',')
		}
		b = append(append(sheet.AppendJSON(b, names[i]), ':'), cell.json...)
	}
	return literal(string(append(b, '}')))
}

// Sheet writes the rows of a report: an object a line, or CSV with a header row.
type Sheet struct {
	out     io.Writer
	columns []string
	csv     *csv.Writer
	line    bytes.Buffer
	fields  []string
	err     error
}

// NewSheet starts a report with those columns.
func NewSheet(out io.Writer, format Format, columns ...string) *Sheet {
	s := &Sheet{out: out, columns: columns}
	if format == AsCSV {
		s.csv = csv.NewWriter(&s.line)
		header := make([]Cell, len(columns))
		for i, name := range columns {
			header[i] = Text(name)
		}
		s.Row(header...)
	}
	return s
}

// Row writes a cell for each column. After an error it does nothing.
func (s *Sheet) Row(cells ...Cell) {
	if s.err != nil {
		return
	}
	if s.csv == nil {
		_, s.err = io.WriteString(s.out, Object(s.columns, cells...).json+"\n")
		return
	}
	s.fields = s.fields[:0]
	for _, cell := range cells {
		s.fields = append(s.fields, cell.csv)
	}
	s.line.Reset()
	s.err = s.csv.WriteAll([][]string{s.fields})
	if s.err == nil {
		// RFC 4180 ends rows with CR LF. UseCRLF would also rewrite the line ends inside values.
		s.line.Truncate(s.line.Len() - 1)
		s.line.WriteString("\r\n")
		_, s.err = s.line.WriteTo(s.out)
	}
}

// Err returns the first error in writing.
func (s *Sheet) Err() error { return s.err }
