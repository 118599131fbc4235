package render

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/text"
)

// List writes records a line each. Its columns widen as it meets longer values.
type List struct {
	p       *Printer
	decoder *row.Decoder
	change  row.Change
	key     row.Row
	names   trail.TableCache[*label]
	// operations is by whether the record is a before image, and by its type.
	operations [2][trail.FileHeader + 1]*label

	ListWidths
	// WholeChanges gives one line for an update of two records, whichever of them is added.
	WholeChanges bool
	// NoDecoder says why a key was shown in hex, if one was.
	NoDecoder string

	terminalWidth int // 0 where lines are never cut
	wroteHeading  bool
}

var firstWidths = ListWidths{positionWidth: 8, nameWidth: 17}

// ListWidths is how wide a list's columns have become.
type ListWidths struct{ positionWidth, nameWidth int }

// label is an operation or a name, laid out in at least so many columns.
type label struct {
	least, width int
	text         []byte
}

// NewList starts a list.
func (p *Printer) NewList(decoder *row.Decoder) *List {
	l := &List{p: p, decoder: decoder, change: row.Change{KeysOnly: true}, ListWidths: firstWidths}
	if p.medium.Width != nil {
		l.terminalWidth = p.Width()
	}
	return l
}

// Fork returns a list of the same look, with which another goroutine can Append.
func (l *List) Fork(decoder *row.Decoder) *List {
	return &List{p: l.p.To(nil), decoder: decoder, change: row.Change{KeysOnly: true}, terminalWidth: l.terminalWidth, wroteHeading: true, WholeChanges: l.WholeChanges}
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
	l.ListWidths, l.NoDecoder = widths, cmp.Or(l.NoDecoder, noDecoder)
	l.p.write(lines)
}

func (l *List) put(rec *trail.Record) {
	p := l.p
	first, length := rec, rec.Len()
	if change := rec.Change(); l.WholeChanges && change.Second != nil {
		first, rec = change.Record, change.Second
		length = first.Len() + rec.Len()
	}
	if rec.IsChange() {
		l.decoder.Decode(trail.Change{Record: rec}, &l.change)
		if l.NoDecoder == "" {
			l.NoDecoder = l.change.NoDecoder
		}
	}
	operation, name := l.operation(rec), l.name(rec)
	if l.terminalWidth > 0 && !l.wroteHeading {
		p.Putf("%s%-*s %-19s T %-8s %-*s %4s Key%s\n", p.Colors.Faint.on, l.positionWidth, "Position", p.TimeHeading(rec.Time()), "Op", l.nameWidth, "Table", "Len", p.Colors.Faint.off)
		l.wroteHeading = true
	}
	b := text.AppendPosition(p.buffer, first.Position)
	l.positionWidth = max(l.positionWidth, len(b)-len(p.buffer))
	for len(b) <= len(p.buffer)+l.positionWidth {
		b = append(b, ' ')
	}
	letter := byte('-')
	if rec.IsChange() {
		letter = transIndLetter(rec)[0]
	}
	if first != rec && first.Begins() {
		letter = map[bool]byte{false: 'b', true: 's'}[rec.Ends()]
	}
	b = append(append(append(p.Clock.AppendSeconds(b, rec.Time()), ' ', letter, ' '), operation.text...), name.text...)
	for digit := 1000; digit > max(length, 1); digit /= 10 {
		b = append(b, ' ')
	}
	p.buffer = append(text.AppendInt(b, int64(length)), ' ')
	l.putKey(rec, l.positionWidth+len(" 2006/01/02 15:04:05 T ")+operation.width+name.width+len(" Len "))
	p.EndLine()
}

func (l *List) operation(rec *trail.Record) *label {
	const operationWidth = 8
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
		if !ok || known.least != l.nameWidth {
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
	const restOfLine = 56 // with a short key
	name, widest := text.Safe(name), 40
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

func newLabel(s Style, safe string, least int) *label {
	var line Printer
	line.PutCell(s, safe, least)
	return &label{least, max(width(safe), least) + 1, append(line.buffer, ' ')}
}

func shortOperation(rec *trail.Record) string {
	switch t := rec.Type; {
	case t.IsKeyUpdate():
		return "PKUpdate"
	case t.IsUpdate() && rec.IsBefore():
		return "Before"
	case t.IsUpdate():
		return "Update"
	case t == trail.Upsert:
		return "Upsert"
	case t == trail.Truncate:
		return "Truncate"
	case t == trail.DDL:
		return "DDL"
	case t == trail.RestartAbend:
		return "Abend"
	case t == trail.RestartOK:
		return "Restart"
	case t == trail.FileHeader:
		return "Header"
	}
	return rec.Type.String()
}

// putKey writes the key's values. On a terminal it cuts them to fit the line.
func (l *List) putKey(rec *trail.Record, used int) {
	if !rec.IsChange() {
		return
	}
	c, b := &l.change, l.p.buffer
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
		case !v.Bare:
			b = row.AppendText(b, *v)
		case v.Kind == row.Text:
			b = append(append(append(b, '\''), v.Bytes...), '\'')
		default:
			b = append(b, v.Bytes...)
		}
	}
	if room := max(l.terminalWidth-1-used, 8); l.terminalWidth > 0 && width(b[start:]) > room {
		head, _ := Cut(b[start:], room-2)
		b = append(b[:start+len(head)], ".."...)
	}
	l.p.buffer = b
}

// TimeHeading is the heading of a column of times, which names the zone.
func (p *Printer) TimeHeading(t trail.Timestamp) string {
	return "Time (" + p.ZoneName(t) + ")"
}

// ZoneName names the zone in which a time is shown, with its offset.
func (p *Printer) ZoneName(t trail.Timestamp) string {
	at := t.Time().In(p.Clock.Zone())
	zone, offset := at.Zone()
	if offset != 0 && !strings.ContainsAny(zone, "+-") {
		zone += at.Format(" -07:00") // CST is both China's and Chicago's
	}
	return text.Safe(zone)
}
