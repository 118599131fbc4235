package render

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"strings"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/text"
)

const widestName = 30

// appendValue spells a value so that no two look alike: text is in quotes,
// which also shows its padding, and NULL and absent are not.
func appendValue(b []byte, v row.Value) []byte {
	switch {
	case v.Kind == row.Absent:
		return append(b, "(absent)"...)
	case v.Kind == row.Null:
		return append(b, "NULL"...)
	case v.IsBytes():
		return hex.AppendEncode(append(b, "0x"...), v.Bytes)
	case v.Kind == row.Text:
		return append(text.AppendSafe(append(b, '\''), v.Bytes), '\'')
	}
	return append(b, v.Bytes...)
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
			v.cannot("decode", c.Fault)
		} else if c.Doubtful {
			v.cannot("be sure of the columns", row.ErrDoubtful)
		}
		v.rowTable(c)
	}
}

func (v recordView) ddl(tags format.DDLTags) {
	labels := map[string]string{
		format.TagSchema: "Schema", format.TagObject: "Object", format.TagObjectType: "Type", format.TagOperation: "Operation",
	}
	for _, tag := range tags {
		if tag.Name != format.TagStatement && len(tag.Value) > 0 {
			v.putf("  %-10s %s\n", cmp.Or(labels[tag.Name], tag.Name), text.AppendSafe(nil, tag.Value))
		}
	}
	label := "Statement"
	for line := range bytes.Lines(tags.Get(format.TagStatement)) {
		line = bytes.ReplaceAll(bytes.TrimRight(line, "\r\n"), []byte("\t"), []byte("    "))
		v.putf("  %-10s %s\n", label, text.AppendSafe(nil, line))
		label = ""
	}
}

// valueLine is one column of a row: its name, then a text for each image.
type valueLine struct {
	marks  string
	texts  []string
	styles []style
	remark string
}

func (v recordView) rowTable(c *row.Change) {
	images := []row.Row{c.Before, c.After}
	lines := []valueLine{{marks: "   ", texts: []string{"Column", "Before", "After"}}}
	switch {
	case c.Before == nil:
		images, lines[0].texts = images[1:], []string{"Column", "After"}
	case c.After == nil:
		images, lines[0].texts = images[:1], []string{"Column", "Before"}
	}
	lines[0].styles = []style{v.colors.faint, v.colors.faint, v.colors.faint}
	leftOut := 0
	add := func(index int) {
		if v.Detail == Changes && !isKeyOrChanged(c, index) {
			leftOut++
		} else {
			lines = append(lines, v.valueLine(c, index, images))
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
	widths := v.fitColumns(lines)
	for _, line := range lines {
		v.putWrapped(line, widths)
	}
	if leftOut > 0 {
		v.put(v.colors.faint.on, "   (", text.Count(leftOut, "other column"), ")", v.colors.faint.off, "\n")
	}
}

// isKeyOrChanged counts a value as changed where the old one is unknown.
func isKeyOrChanged(c *row.Change, index int) bool {
	before, after := c.Before.Get(index), c.After.Get(index)
	switch {
	case c.Schema != nil && c.Schema.Columns[index].Key:
		return true
	case c.Op == row.Insert && c.Type != trail.Upsert:
		return after.Kind > row.Null
	case c.After == nil:
		return before.Kind > row.Null
	}
	return after.Kind != row.Absent && !before.Equal(after)
}

func (v recordView) valueLine(c *row.Change, index int, images []row.Row) valueLine {
	line := valueLine{marks: "   ", texts: []string{text.Safe(c.Schema.Name(index))}, styles: make([]style, 3)}
	if c.Schema != nil && c.Schema.Columns[index].Key {
		line.marks, line.styles[0] = " * ", v.colors.key
	}
	for i, image := range images {
		value := image.Get(index)
		line.texts = append(line.texts, string(appendValue(nil, value)))
		if value.Kind <= row.Null {
			line.styles[i+1] = v.colors.faint
		}
		if c.Schema != nil {
			line.remark = cmp.Or(line.remark, c.Schema.Columns[index].WhyBytes(value))
		}
	}
	if before, after := c.Before.Get(index), c.After.Get(index); before.Kind != row.Absent && after.Kind != row.Absent && !before.Equal(after) {
		line.marks, line.styles[1], line.styles[2] = ">"+line.marks[1:], v.colors.before, v.colors.after
	}
	return line
}

// fitColumns gives each column what it needs, or else a fair part of the line.
func (v recordView) fitColumns(lines []valueLine) []int {
	widths := make([]int, len(lines[0].texts))
	for _, line := range lines {
		for i, cell := range line.texts {
			widths[i] = max(widths[i], width(cell))
		}
	}
	widths[0] = min(widths[0], widestName, v.width()/3+4)
	room := v.width() - 1 - len(lines[0].marks) - widths[0] - 2*(len(widths)-1)
	if len(widths) == 3 {
		widths[1] = min(widths[1], max(room/2, room-widths[2]))
		room -= widths[1]
	}
	widths[len(widths)-1] = room
	return widths
}

// putWrapped goes on in further lines, so that no value is ever cut.
func (v recordView) putWrapped(line valueLine, widths []int) {
	for marks := line.marks; strings.Join(line.texts, "") != ""; marks = "   " {
		v.put(marks)
		for i := range line.texts {
			var head string
			head, line.texts[i] = cut(line.texts[i], widths[i])
			v.putCell(line.styles[i], head, widths[i]+2)
		}
		v.endLine()
	}
	if line.remark != "" {
		v.put(v.colors.hint.on, "     shown as bytes: ", text.Safe(line.remark), v.colors.hint.off, "\n")
	}
}
