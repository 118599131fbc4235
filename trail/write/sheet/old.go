package sheet

import (
	"io"
	"strconv"

	"logdump/trail"
	"logdump/trail/text"
)

// Sheet builds a row from one call for each column, and writes it at End:
//
//	err := s.Text(name).Int(bytes).End()
type Sheet struct {
	out     io.Writer
	err     error
	columns level
	in      level // the row, list or object that is being filled
	line    []byte
	clock   *text.Clock
}

// level is a run of cells.
type level struct {
	format    Format
	separator byte
	labels    []string // in a JSON object, each cell's `"name":`
	cells     int
	quotes    bool // the cells are CSV fields, not parts of one
}

func objectOf(names []string) level {
	l := level{format: JSON, separator: ','}
	for _, name := range names {
		l.labels = append(l.labels, string(AppendJSON(nil, name))+":")
	}
	return l
}

// New starts a report with those columns. For CSV it writes the header row.
func New(out io.Writer, format Format, columns ...string) *Sheet {
	if format == JSON {
		return (&Sheet{columns: objectOf(columns)}).To(out)
	}
	s := (&Sheet{columns: level{format: CSV, separator: ',', quotes: true}}).To(out)
	for _, name := range columns {
		s.Text(name)
	}
	s.err = s.End()
	return s
}

// To returns a sheet for more rows of the same report, which go to out. It may
// be called from any goroutine, so that workers can each format their part.
func (s *Sheet) To(out io.Writer) *Sheet {
	more := &Sheet{out: out, columns: s.columns, clock: text.DataClock()}
	more.startRow()
	return more
}

func (s *Sheet) startRow() {
	s.in, s.line = s.columns, s.line[:0]
	if s.in.format == JSON {
		s.line = append(s.line, '{')
	}
}

// End writes the row. After an error it writes nothing, and returns that error.
func (s *Sheet) End() error {
	if s.in.format == JSON {
		s.line = append(s.line, "}\n"...)
	} else {
		s.line = append(s.line, "\r\n"...)
	}
	if s.err == nil {
		_, s.err = s.out.Write(s.line)
	}
	s.startRow()
	return s.err
}

// Err returns the first error in writing.
func (s *Sheet) Err() error { return s.err }

// next returns the line, ready for the next cell.
func (s *Sheet) next() []byte {
	b, in := s.line, &s.in
	if in.cells > 0 {
		b = append(b, in.separator)
	}
	if in.labels != nil {
		b = append(b, in.labels[in.cells]...)
	}
	in.cells++
	return b
}

// Null adds a cell with no value.
func (s *Sheet) Null() *Sheet {
	if s.line = s.next(); s.in.format == JSON {
		s.line = append(s.line, "null"...)
	}
	return s
}

// Text adds text that no spreadsheet or terminal will act on.
func (s *Sheet) Text(value string) *Sheet {
	switch b := s.next(); {
	case s.in.format == JSON:
		s.line = AppendJSON(b, value)
	case s.in.quotes:
		s.line = AppendCSV(b, value)
	default:
		s.line = AppendInert(b, value)
	}
	return s
}

// OptionalText is Text, or Null for "".
func (s *Sheet) OptionalText(value string) *Sheet {
	if value == "" {
		return s.Null()
	}
	return s.Text(value)
}

// Int adds a whole number.
func (s *Sheet) Int(n int64) *Sheet {
	s.line = text.AppendInt(s.next(), n)
	return s
}

// Position adds two cells: the sequence number and the RBA.
func (s *Sheet) Position(p trail.Position) *Sheet { return s.Int(int64(p.Seqno)).Int(p.RBA) }

// PositionCell adds a position as one cell: an object in JSON, and as it is typed in CSV.
func (s *Sheet) PositionCell(p trail.Position) *Sheet {
	if s.columns.format == CSV {
		return s.Text(p.String())
	}
	return s.Object([]string{"seqno", "rba"}, func() { s.Position(p) })
}

// Percent adds part as a percentage of whole, with two decimals.
func (s *Sheet) Percent(part, whole int64) *Sheet {
	s.line = strconv.AppendFloat(s.next(), 100*float64(part)/float64(max(whole, 1)), 'f', 2, 64)
	return s
}

// Bool adds true or false.
func (s *Sheet) Bool(b bool) *Sheet {
	s.line = strconv.AppendBool(s.next(), b)
	return s
}

// Time adds a time in UTC.
func (s *Sheet) Time(t trail.Timestamp) *Sheet {
	if s.in.format == JSON {
		s.line = append(s.clock.Append(append(s.next(), '"'), t), '"')
	} else {
		s.line = s.clock.Append(s.next(), t)
	}
	return s
}

// Texts adds a List of Text.
func (s *Sheet) Texts(values []string) *Sheet {
	return s.List(func() {
		for _, value := range values {
			s.Text(value)
		}
	})
}

// List adds an array of the cells that fill adds. CSV gives them with blanks between.
func (s *Sheet) List(fill func()) *Sheet {
	if s.in.format == JSON {
		return s.array(fill)
	}
	return s.nest(level{format: CSV, separator: ' '}, "", "", fill)
}

func (s *Sheet) array(fill func()) *Sheet {
	return s.nest(level{format: JSON, separator: ','}, "[", "]", fill)
}

// Object adds the cells that fill adds, under those names, which CSV gives as
// JSON. Names past the last cell are left out.
func (s *Sheet) Object(names []string, fill func()) *Sheet {
	return s.nest(objectOf(names), "{", "}", fill)
}

func (s *Sheet) nest(inner level, opening, closing string, fill func()) *Sheet {
	s.line = s.next()
	outer, start := s.in, len(s.line)
	s.in, s.line = inner, append(s.line, opening...)
	fill()
	s.in, s.line = outer, append(s.line, closing...)
	if outer.quotes {
		s.line = QuoteCSV(s.line, start)
	}
	return s
}
