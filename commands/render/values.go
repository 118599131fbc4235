package render

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"logdump/trail"
	"logdump/trail/charset"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/text"
)

// ValueText returns a value as the screen shows it.
func ValueText(v row.Value) string { return string(row.AppendText(nil, v)) }

// CharsetHint is what to type where text is hex for want of a decoder.
const CharsetHint = "name it, or one like it, with CHARSET"

// WithDecodingHint adds what to type to an error of package row, where that helps.
func WithDecodingHint(err error) error {
	if _, ok := errors.AsType[row.UndefinedError](err); ok {
		return fmt.Errorf("%w; load one with SOURCEDEFS", err)
	}
	if _, ok := errors.AsType[charset.NoDecoderError](err); ok {
		return fmt.Errorf("%w; %s", err, CharsetHint)
	}
	return err
}

func (v recordView) values(c *row.Change) {
	switch c.Op {
	case row.Raw:
		v.cannot("decode", c.Fault)
		v.dump(c.Data, v.EBCDICDump)
	case row.DDL:
		v.ddl(c.DDL)
	case row.Truncate:
	default:
		if c.Fault != nil {
			v.cannot("decode", WithDecodingHint(c.Fault))
		} else if c.Doubtful {
			v.cannot("be sure of the columns", row.ErrDoubtful)
		}
		v.rowTable(c)
		if c.HasPieces {
			v.cannot("show all of it", row.ErrHasPieces)
		}
	}
}

func (v recordView) ddl(tags format.DDLTags) {
	labels := map[string]string{
		format.TagSchema: "Schema", format.TagObject: "Object", format.TagObjectType: "Type", format.TagOperation: "Operation",
	}
	for _, tag := range tags {
		if tag.Name != format.TagStatement && len(tag.Value) > 0 {
			v.Putf("  %-10s %s\n", cmp.Or(labels[tag.Name], tag.Name), text.AppendSafe(nil, tag.Value))
		}
	}
	label := "Statement"
	for line := range bytes.Lines(tags.Get(format.TagStatement)) {
		line = bytes.ReplaceAll(bytes.TrimRight(line, "\r\n"), []byte("\t"), []byte("    "))
		v.Putf("  %-10s %s\n", label, text.AppendSafe(nil, line))
		label = ""
	}
}

const widestName = 30

// valueTable is a row under DETAIL VALUES. It does what a Grid does, but a printer
// keeps one and its cells are bytes, so that a record costs no allocation.
type valueTable struct {
	lines []valueLine
	text  []byte // of all the cells
}

// valueLine is one column of a row.
type valueLine struct {
	key, changed bool
	cells        [3]valueCell // the name, then the value in each image
	remark       string
}

type valueCell struct {
	text  []byte
	width int
	look  Style
}

// fill takes t.text with a cell's text appended to it, and gives the cell that new part.
func (t *valueTable) fill(cell *valueCell, extended []byte) {
	cell.text = extended[len(t.text):]
	t.text = extended
	cell.width = width(cell.text)
}

func (t *valueTable) newLine() *valueLine {
	t.lines = append(t.lines, valueLine{})
	return &t.lines[len(t.lines)-1]
}

func (v recordView) rowTable(c *row.Change) {
	t := &v.valueTable
	headings := []string{"Column", "Before", "After"}
	if c.Before == nil {
		headings = []string{"Column", "After"}
	} else if c.After == nil {
		headings = headings[:2]
	}
	t.lines, t.text = t.lines[:0], t.text[:0]
	first := t.newLine()
	for i, heading := range headings {
		t.fill(&first.cells[i], append(t.text, heading...))
		first.cells[i].look = v.Colors.Faint
	}
	leftOut := 0
	add := func(index int) {
		before, after := c.Before.Get(index), c.After.Get(index)
		if v.Detail == Changes && !isKeyOrChanged(c, index, before, after) {
			leftOut++
		} else {
			v.addValueLine(c, index, before, after)
		}
	}
	if c.Schema != nil {
		for index := range c.Schema.Columns {
			add(index)
		}
	} else {
		for _, cell := range c.After.Over(c.Before, nil) {
			add(cell.Index)
		}
	}
	var widths [3]int
	v.fitColumns(widths[:len(headings)])
	for i := range t.lines {
		v.putValueLine(&t.lines[i], widths[:len(headings)])
	}
	if leftOut > 0 {
		v.Put(v.Colors.Faint.Paint("   ("+text.Count(leftOut, "other column")+")"), "\n")
	}
}

// hasData reports whether a value is neither NULL nor left out of its image.
func hasData(v row.Value) bool { return v.Kind != row.Absent && v.Kind != row.Null }

// isKeyOrChanged picks the columns for DETAIL CHANGES. It counts a value as changed where the old one is unknown.
func isKeyOrChanged(c *row.Change, index int, before, after row.Value) bool {
	switch {
	case c.Schema != nil && c.Schema.Columns[index].Key:
		return true
	case c.Op == row.Insert && c.Type != trail.Upsert:
		return hasData(after)
	case c.After == nil:
		return hasData(before)
	}
	return after.Kind != row.Absent && !before.Equal(after)
}

func (p *Printer) addValueLine(c *row.Change, index int, before, after row.Value) {
	t := &p.valueTable
	line := t.newLine()
	t.fill(&line.cells[0], text.AppendSafe(t.text, c.Schema.Name(index)))
	line.key = c.Schema != nil && c.Schema.Columns[index].Key
	if line.key {
		line.cells[0].look = p.Colors.Key
	}
	values := []row.Value{before, after}
	if c.Before == nil {
		values = values[1:]
	} else if c.After == nil {
		values = values[:1]
	}
	for i, value := range values {
		t.fill(&line.cells[i+1], row.AppendText(t.text, value))
		if !hasData(value) {
			line.cells[i+1].look = p.Colors.Faint
		} else if value.IsBytes() && c.Schema != nil {
			if why := c.Schema.Columns[index].WhyUndecoded(value); why != nil {
				line.remark = cmp.Or(line.remark, WithDecodingHint(why).Error())
			}
		}
	}
	line.changed = before.Kind != row.Absent && after.Kind != row.Absent && !before.Equal(after)
	if line.changed {
		line.cells[1].look, line.cells[2].look = p.Colors.Before, p.Colors.After
	}
}

// fitColumns gives each column what it needs, or else a fair part of the line.
func (p *Printer) fitColumns(widths []int) {
	for n := range p.valueTable.lines {
		for i := range widths {
			widths[i] = max(widths[i], p.valueTable.lines[n].cells[i].width)
		}
	}
	screen := p.Width()
	widths[0] = min(widths[0], widestName, screen/3+4)
	room := screen - 1 - len(">* ") - widths[0] - gridGap*(len(widths)-1)
	if len(widths) == 3 {
		widths[1] = min(widths[1], max(room/2, room-widths[2]))
		room -= widths[1]
	}
	widths[len(widths)-1] = room
}

// putValueLine writes one column of a row. A long value goes on in further lines, and is never cut.
func (p *Printer) putValueLine(line *valueLine, widths []int) {
	marks := [...]byte{' ', ' ', ' '}
	if line.changed {
		marks[0] = '>'
	}
	if line.key {
		marks[1] = '*'
	}
	for more := true; more; {
		more = false
		p.PutBytes(marks[:])
		marks[0], marks[1] = ' ', ' '
		blanks := 0 // written late, as most lines would end in many
		for i, room := range widths {
			cell := &line.cells[i]
			head, used := cell.take(room)
			if len(head) > 0 || cell.look.on != "" {
				p.PutBlanks(blanks)
				p.putStyled(cell.look, head)
				blanks = 0
			}
			blanks += room + gridGap - used
			more = more || len(cell.text) > 0
		}
		p.EndLine()
	}
	if line.remark != "" {
		p.Put(p.Colors.Hint.Paint("     shown as bytes: "+text.Safe(line.remark)), "\n")
	}
}

// take removes from the cell as much as fits in that many columns.
func (c *valueCell) take(columns int) (head []byte, used int) {
	head, used = c.text, c.width
	if used > columns {
		head, _ = Cut(head, columns)
		used = width(head)
	}
	c.text = c.text[len(head):]
	c.width -= used
	return head, used
}

func (p *Printer) putStyled(look Style, safe []byte) {
	if look.on == "" {
		p.PutBytes(safe)
	} else {
		p.Put(look.Paint(string(safe)))
	}
}
