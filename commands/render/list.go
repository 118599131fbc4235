package render

import (
	"bytes"
	"strconv"

	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/text"
)

// List writes records a line each. Its columns widen as it meets longer values.
type List struct {
	p             *Printer
	decoder       *row.Decoder
	change        row.Change
	key           row.Row
	scratch       []byte
	names         trail.TableCache[listedName]
	positionWidth int
	nameWidth     int
	terminalWidth int // 0 where lines are never cut
	wroteHeading  bool
}

type listedName struct {
	safe  string
	width int
}

// NewList starts a list.
func (p *Printer) NewList(decoder *row.Decoder) *List {
	l := &List{p: p, decoder: decoder, change: row.Change{KeysOnly: true}, positionWidth: 8, nameWidth: 17}
	if p.medium.Width != nil {
		l.terminalWidth = p.width()
	}
	return l
}

// Add writes one record's line.
func (l *List) Add(rec *trail.Record) {
	p := l.p
	l.scratch = strconv.AppendInt(append(strconv.AppendInt(l.scratch[:0], int64(rec.Seqno), 10), ':'), rec.RBA, 10)
	name := l.name(rec)
	l.positionWidth, l.nameWidth = max(l.positionWidth, len(l.scratch)), max(l.nameWidth, min(name.width, 40))
	if l.terminalWidth > 0 && !l.wroteHeading {
		p.putf("%s%-*s %-19s T %-8s %-*s %4s Key%s\n", p.colors.faint.on, l.positionWidth, "Position", "Time", "Op", l.nameWidth, "Table", "Len", p.colors.faint.off)
		l.wroteHeading = true
	}
	p.buffer = append(p.buffer, l.scratch...)
	p.putBlanks(l.positionWidth + 1 - len(l.scratch))
	p.buffer = p.Clock.AppendSeconds(p.buffer, rec.Time())
	if rec.Type.IsChange() {
		p.put(" ", place(rec), " ")
	} else {
		p.put(" - ")
	}
	operation, style := shortOperation(rec), p.colors.operation(rec.Type)
	p.put(style.on, operation, style.off)
	p.putBlanks(max(9-len(operation), 1))
	p.put(p.colors.table.on, name.safe, p.colors.table.off)
	p.putBlanks(max(l.nameWidth-name.width, 0) + 1)
	p.putInt(int64(rec.Len()), 4)
	p.put(" ")
	l.putKey(rec, l.positionWidth+23+max(9, len(operation)+1)+max(l.nameWidth, name.width)+6)
	p.endLine()
	p.flush()
}

func (l *List) name(rec *trail.Record) listedName {
	if rec.Type.IsChange() {
		l.decoder.Decode(rec, &l.change)
	}
	if rec.Table == nil {
		name := "-"
		if rec.Type == trail.DDL && l.change.Name != "" {
			name = text.Safe(l.change.Name)
		} else if rec.LostName() {
			name = "(no definition)"
		}
		return listedName{name, width(name)}
	}
	name, ok := l.names.Get(rec.Table)
	if !ok {
		name.safe = text.Safe(rec.Table.Name)
		name.width = width(name.safe)
		l.names.Put(rec.Table, name)
	}
	return name
}

func shortOperation(rec *trail.Record) string {
	switch t := rec.Type; {
	case t.IsKeyUpdate():
		return "PKUpdate"
	case t.IsUpdate() && rec.IsBefore():
		return "Before"
	case t.IsUpdate():
		return "Update"
	case t == trail.Truncate:
		return "Truncate"
	case t == trail.DDL:
		return "DDL"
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
	c, b := &l.change, l.scratch[:0]
	switch c.Op {
	case row.DDL:
		b = text.AppendSafe(b, bytes.Join(bytes.Fields(c.DDL.Get(trail.TagStatement)), []byte(" ")))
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
	l.scratch = b
	if room := max(l.terminalWidth-1-used, 8); l.terminalWidth > 0 && width(string(b)) > room {
		head, _ := cut(string(b), room-2)
		l.p.put(head, "..")
		return
	}
	l.p.buffer = append(l.p.buffer, b...)
}
