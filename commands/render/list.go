package render

import (
	"bytes"
	"cmp"
	"strconv"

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
	labels  trail.TableCache[*label]

	ListWidths
	// NoDecoder says why a key was shown in hex, if one was.
	NoDecoder string

	terminalWidth int // 0 where lines are never cut
	wroteHeading  bool
}

// ListWidths is how wide a list's columns have become.
type ListWidths struct{ positionWidth, nameWidth int }

// label is the operation and the name of a line, laid out. A table's next line mostly has the same.
type label struct {
	ioType           trail.IOType
	before           bool
	nameWidth, width int
	text             []byte
}

// NewList starts a list.
func (p *Printer) NewList(decoder *row.Decoder) *List {
	l := &List{p: p, decoder: decoder, change: row.Change{KeysOnly: true}, ListWidths: ListWidths{8, 17}}
	if p.medium.Width != nil {
		l.terminalWidth = p.width()
	}
	return l
}

// Fork returns a list of the same look, with which another goroutine can Append.
func (l *List) Fork(decoder *row.Decoder) *List {
	return &List{p: l.p.To(nil), decoder: decoder, change: row.Change{KeysOnly: true}, terminalWidth: l.terminalWidth, wroteHeading: true}
}

// Add writes one record's line.
func (l *List) Add(rec *trail.Record) {
	l.put(rec)
	l.p.flush()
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
	if rec.Type.IsChange() {
		l.decoder.Decode(trail.Change{Record: rec}, &l.change)
		if l.NoDecoder == "" {
			l.NoDecoder = l.change.NoDecoder
		}
	}
	label := l.label(rec)
	if l.terminalWidth > 0 && !l.wroteHeading {
		p.putf("%s%-*s %-19s T %-8s %-*s %4s Key%s\n", p.colors.faint.on, l.positionWidth, "Position", p.timeHeading(rec.Time()), "Op", l.nameWidth, "Table", "Len", p.colors.faint.off)
		l.wroteHeading = true
	}
	start := len(p.buffer)
	p.buffer = strconv.AppendInt(append(strconv.AppendInt(p.buffer, int64(rec.Seqno), 10), ':'), rec.RBA, 10)
	l.positionWidth = max(l.positionWidth, len(p.buffer)-start)
	p.putBlanks(start + l.positionWidth + 1 - len(p.buffer))
	letter := byte('-')
	if rec.Type.IsChange() {
		letter = place(rec)[0]
	}
	p.buffer = append(append(p.Clock.AppendSeconds(p.buffer, rec.Time()), ' ', letter, ' '), label.text...)
	p.putInt(int64(rec.Len()), 4)
	p.buffer = append(p.buffer, ' ')
	l.putKey(rec, l.positionWidth+len(" 2006/01/02 15:04:05 T ")+label.width+len(" Len "))
	p.endLine()
}

func (l *List) label(rec *trail.Record) *label {
	if rec.Table == nil {
		name := "-"
		if rec.Type == trail.DDL && l.change.Name != "" {
			name = l.change.Name
		} else if rec.LostName() {
			name = "(no definition)"
		}
		return l.layOut(&label{}, rec, name)
	}
	last, ok := l.labels.Get(rec.Table)
	if !ok {
		last = &label{}
		l.labels.Put(rec.Table, last)
	}
	if last.ioType == rec.Type && last.before == rec.IsBefore() && last.nameWidth == l.nameWidth {
		return last
	}
	return l.layOut(last, rec, rec.Table.Name)
}

func (l *List) layOut(into *label, rec *trail.Record, name string) *label {
	const operationWidth, widestName = 8, 40
	operation, name := shortOperation(rec), text.Safe(name)
	l.nameWidth = max(l.nameWidth, min(width(name), widestName))
	line := Printer{buffer: into.text[:0]}
	line.putCell(l.p.colors.operation(rec.Type), operation, operationWidth)
	line.put(" ")
	line.putCell(l.p.colors.table, name, l.nameWidth)
	line.put(" ")
	*into = label{rec.Type, rec.IsBefore(), l.nameWidth, max(len(operation), operationWidth) + max(width(name), l.nameWidth) + 2, line.buffer}
	return into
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
	if !rec.Type.IsChange() {
		return
	}
	c, b := &l.change, l.p.buffer
	start := len(b)
	switch c.Op {
	case row.DDL:
		b = text.AppendSafe(b, bytes.Join(bytes.Fields(c.DDL.Get(format.TagStatement)), []byte(" ")))
	case row.Raw:
		b = append(b, "(not decoded)"...)
	}
	l.key = c.Key(l.key[:0])
	for i, cell := range l.key {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendValue(b, cell.Value)
	}
	if room := max(l.terminalWidth-1-used, 8); l.terminalWidth > 0 && width(string(b[start:])) > room {
		head, _ := cut(string(b[start:]), room-2)
		b = append(b[:start+len(head)], ".."...)
	}
	l.p.buffer = b
}

// timeHeading names the zone in which a time is shown.
func (p *Printer) timeHeading(t trail.Timestamp) string {
	zone, _ := t.Time().In(p.Clock.Zone()).Zone()
	return "Time (" + text.Safe(zone) + ")"
}
