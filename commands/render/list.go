package render

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/text"
)

// List writes records a line each.
//
// It cannot wait for the end as a Grid does, so its columns widen as it meets longer values. Laying out the
// lines is most of the work of a long list, so other goroutines do that, each with a [List.Fork]. A fork starts
// from the latest ListWidths that it knows. If the list has widened since, the fork's lines must be made again.
type List struct {
	ListWidths
	// WholeChanges gives one line for an update of two records, whichever of them is added.
	WholeChanges bool
	// NoDecoder says why a key was shown in hex, if one was.
	NoDecoder string

	p             *Printer
	terminalWidth int // 0 where lines are never cut
	wroteHeading  bool

	decoder *row.Decoder
	change  row.Change
	key     row.Row
	names   trail.TableCache[*label]
	// operations caches labels: first by 1 for a before image and 0 for any other record, then by type.
	operations [2][trail.FileHeader + 1]*label
}

// ListWidths is how wide a list's columns have become.
type ListWidths struct{ positionWidth, nameWidth int }

var firstWidths = ListWidths{positionWidth: 8, nameWidth: 17}

const operationWidth = 8

// label is an operation or a table's name, laid out for its column.
type label struct {
	columnWidth int    // at the time that it was laid out
	width       int    // of text on the screen
	text        []byte // painted and padded, with a blank after it
}

// NewList starts a list.
func (p *Printer) NewList(decoder *row.Decoder) *List {
	l := &List{p: p, decoder: decoder, change: row.Change{KeysOnly: true}, ListWidths: firstWidths}
	if p.IsTerminal() {
		l.terminalWidth = p.Width()
	}
	return l
}

// Fork returns a list of the same look, with which another goroutine can Append.
func (l *List) Fork(decoder *row.Decoder) *List {
	fork := l.p.To(nil).NewList(decoder)
	fork.WholeChanges = l.WholeChanges
	fork.terminalWidth = l.terminalWidth
	fork.wroteHeading = true
	return fork
}

// Add writes one record's line.
func (l *List) Add(rec *trail.Record) {
	l.put(rec)
	l.p.Flush()
}

// Append adds one record's line to those in lines.
func (l *List) Append(lines []byte, rec *trail.Record) []byte {
	l.p.buffer = lines
	l.put(rec)
	return l.p.buffer
}

// AddLines writes what a fork has appended, and goes on from its state.
func (l *List) AddLines(lines []byte, widths ListWidths, noDecoder string) {
	l.ListWidths = widths
	l.NoDecoder = cmp.Or(l.NoDecoder, noDecoder)
	l.p.write(lines)
}

func (l *List) put(rec *trail.Record) {
	first, length := rec, rec.Len()
	if l.WholeChanges {
		if change := rec.Change(); change.Second != nil {
			first, rec = change.Record, change.Second
			length = first.Len() + rec.Len()
		}
	}
	if rec.IsChange() {
		l.decoder.Decode(trail.Change{Record: rec}, &l.change)
		if l.NoDecoder == "" {
			l.NoDecoder = l.change.NoDecoder
		}
	}
	operation, name := l.operation(rec), l.name(rec)
	if l.terminalWidth > 0 && !l.wroteHeading {
		l.putHeading(rec.Time())
	}

	start := len(l.p.buffer)
	b := text.AppendPosition(l.p.buffer, first.Position)
	l.positionWidth = max(l.positionWidth, len(b)-start)
	for len(b) <= start+l.positionWidth {
		b = append(b, ' ')
	}
	b = l.p.Clock.AppendSeconds(b, rec.Time())
	b = append(b, ' ', placeLetter(first, rec), ' ')
	b = append(b, operation.text...)
	b = append(b, name.text...)
	for digit := 1000; digit > max(length, 1); digit /= 10 { // pads as %4d does
		b = append(b, ' ')
	}
	l.p.buffer = append(text.AppendInt(b, int64(length)), ' ')
	l.putKey(rec, l.positionWidth+len(" 2006/01/02 15:04:05 T ")+operation.width+name.width+len(" Len "))
	l.p.EndLine()
}

func (l *List) putHeading(at trail.Timestamp) {
	heading := fmt.Sprintf("%-*s %-19s T %-*s %-*s %4s Key",
		l.positionWidth, "Position", l.p.TimeHeading(at), operationWidth, "Op", l.nameWidth, "Table", "Len")
	l.p.Put(l.p.Colors.Faint.Paint(heading), "\n")
	l.wroteHeading = true
}

// placeLetter gives the place in its transaction of a change that runs from one record to another, which may be the same.
func placeLetter(first, last *trail.Record) byte {
	switch {
	case !last.IsChange():
		return '-'
	case first == last || !first.Begins():
		return transIndLetter(last)[0]
	case last.Ends():
		return 's'
	}
	return 'b'
}

func (l *List) operation(rec *trail.Record) *label {
	side := 0
	if rec.IsBefore() {
		side = 1
	}
	known := &l.operations[side][rec.Type]
	if *known == nil {
		*known = newLabel(l.p.Colors.Operation(rec.Type), shortOperation(rec), operationWidth)
	}
	return *known
}

func (l *List) name(rec *trail.Record) *label {
	switch {
	case rec.Table != nil:
		known, ok := l.names.Get(rec.Table)
		if !ok || known.columnWidth != l.nameWidth {
			known = l.layOutName(rec.Table.Name)
			l.names.Put(rec.Table, known)
		}
		return known
	case rec.Type == trail.DDL && l.change.Name != "":
		return l.layOutName(l.change.Name)
	case rec.LostName():
		return l.layOutName("(no definition)")
	}
	return l.layOutName("-")
}

// layOutName widens the column for a name. On a terminal it keeps only the end of one that would not fit the line.
func (l *List) layOutName(name string) *label {
	const restOfLine = 56 // the other columns, with a short key
	name = text.Safe(name)
	widest := 40 // without a terminal, a longer name overflows the column and does not widen it
	if l.terminalWidth > 0 {
		widest = max(l.terminalWidth-restOfLine, firstWidths.nameWidth)
		if excess := width(name) - widest; excess > 0 {
			_, end := Cut(name, excess+len("..")+1) // one more, as a character may take two columns
			name = ".." + end
		}
	}
	l.nameWidth = max(l.nameWidth, min(width(name), widest))
	return newLabel(l.p.Colors.Table, name, l.nameWidth)
}

func newLabel(s Style, safe string, columnWidth int) *label {
	var line Printer
	line.PutCell(s, safe, columnWidth)
	return &label{columnWidth, max(width(safe), columnWidth) + 1, append(line.buffer, ' ')}
}

var shortOperations = map[trail.IOType]string{
	trail.Upsert: "Upsert", trail.Truncate: "Truncate", trail.DDL: "DDL",
	trail.RestartAbend: "Abend", trail.RestartOK: "Restart", trail.FileHeader: "Header",
}

func shortOperation(rec *trail.Record) string {
	switch t := rec.Type; {
	case t.IsKeyUpdate():
		return "PKUpdate"
	case t.IsUpdate() && rec.IsBefore():
		return "Before"
	case t.IsUpdate():
		return "Update"
	}
	return cmp.Or(shortOperations[rec.Type], rec.Type.String())
}

// putKey writes the key's values. On a terminal it cuts them to fit the line.
func (l *List) putKey(rec *trail.Record, used int) {
	if !rec.IsChange() {
		return
	}
	c := &l.change
	b := l.p.buffer
	start := len(b)
	switch c.Op {
	case row.DDL:
		b = text.AppendSafe(b, bytes.Join(bytes.Fields(c.DDL.Get(format.TagStatement)), []byte(" ")))
	case row.Raw:
		if piece, ok := errors.AsType[row.PieceError](c.Fault); ok {
			b = fmt.Appendf(b, "(piece %d of %d)", piece.Number, piece.Total)
		} else {
			b = append(b, "(not decoded)"...)
		}
	}
	key := c.WholeKey()
	if key == nil {
		l.key = c.Key(l.key[:0])
		key = l.key
	}
	for i := range key {
		if i > 0 {
			b = append(b, ',')
		}
		switch v := &key[i].Value; {
		case !v.Bare: // a Bare value needs no escaping, so the other cases are a quick path
			b = row.AppendText(b, *v)
		case v.Kind == row.Text:
			b = append(append(append(b, '\''), v.Bytes...), '\'')
		default:
			b = append(b, v.Bytes...)
		}
	}
	const leastRoom = 8
	if room := max(l.terminalWidth-1-used, leastRoom); l.terminalWidth > 0 && width(b[start:]) > room {
		head, _ := Cut(b[start:], room-len(".."))
		b = append(b[:start+len(head)], ".."...)
	}
	l.p.buffer = b
}
