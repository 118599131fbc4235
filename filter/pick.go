package filter

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
)

// ColumnName names a column, or gives its index as in "#3".
type ColumnName struct {
	Text string
	// Exact keeps the case, for a name that was quoted.
	Exact bool
	// In is the text of the WHERE condition that has the name, if one has, and At the name's offset there.
	In string
	At int
}

// find returns the index of the column among n, or -1. One in the case typed comes first.
func (c ColumnName) find(n int, name func(int) string) int {
	if digits, ok := strings.CutPrefix(c.Text, "#"); ok && !c.Exact {
		if index, err := strconv.ParseUint(digits, 10, 16); err == nil && int(index) < n {
			return int(index)
		}
	}
	found := -1
	for i := n - 1; i >= 0; i-- {
		if name(i) == c.Text {
			return i
		}
		if !c.Exact && strings.EqualFold(name(i), c.Text) {
			found = i
		}
	}
	return found
}

// Side says which image of a change a column is read from.
type Side uint8

// The sides.
const (
	Latest Side = iota // after the change, or before it where the after image lacks the column
	Before
	After
)

// picker decodes the columns that a program names, and no others, once for each change.
//
// Each test registers its column when it is bound, before any record is judged. The first test that
// loads a change decodes all those columns, and the others read from that, until the matcher
// clears loaded for the next record. Where they lie in a table is looked up once for each definition.
type picker struct {
	names  []ColumnName
	tables trail.CharsetCache[*places]

	loaded bool // change is that of the record being judged
	change row.Change
}

// places is where a table has the columns.
type places struct {
	byName  []int // -1 for a column that it lacks
	present []int // the same without those
}

// pickedColumn is one of those columns.
type pickedColumn struct {
	*matcher
	slot  int // in picker.names
	index int // in the change last loaded
}

func (m *matcher) column(name ColumnName) *pickedColumn {
	name.In, name.At = "", 0
	slot := slices.Index(m.picker.names, name)
	if slot < 0 {
		slot = len(m.picker.names)
		m.picker.names = append(m.picker.names, name)
	}
	return &pickedColumn{matcher: m, slot: slot}
}

// load gets ready to read the column. It answers no for a record that cannot have it.
func (c *pickedColumn) load(rec *trail.Record) verdict {
	hasRow := rec.IsChange() && rec.Type != trail.DDL && rec.Len() > 0
	if !hasRow || rec.Table == nil && !rec.LostName() {
		return no
	}
	p := &c.picker
	var at *places
	var known bool
	if rec.Table != nil {
		at, known = p.tables.Get(rec)
	}
	if !known {
		schema, err := c.decoder.Schema(rec)
		if err != nil {
			return c.undecodable(rec, err)
		}
		at = p.placesIn(schema)
		p.tables.Put(rec, at)
	}
	c.index = at.byName[c.slot]
	if c.index < 0 {
		return no
	}
	if !p.loaded {
		c.decoder.Pick(rec.Change(), at.present, &p.change)
		p.loaded = true
	}
	if p.change.Fault != nil {
		return c.undecodable(rec, p.change.Fault)
	}
	return yes
}

func (p *picker) placesIn(schema *row.Schema) *places {
	at := &places{}
	for _, name := range p.names {
		at.byName = append(at.byName, name.find(len(schema.Columns), schema.Name))
	}
	at.present = slices.DeleteFunc(slices.Clone(at.byName), func(index int) bool { return index < 0 })
	return at
}

func (c *pickedColumn) undecodable(rec *trail.Record, err error) verdict {
	switch {
	case errors.Is(err, row.ErrPiece):
		return c.doubts(largeValue)
	case errors.Is(err, row.ErrNoDefinition) && !rec.HasColumns():
		return c.doubts("the record holds no column list")
	}
	return c.fails(fmt.Errorf("cannot test column %s of the record at %s: %w", c.picker.names[c.slot].Text, rec.Position, err))
}

// read reads the column after load. The value is Absent where the change leaves it out.
func (c *pickedColumn) read(side Side, v *Value) {
	change := &c.picker.change
	v.Column, v.Kind = &change.Schema.Columns[c.index], row.Absent
	if side != Before {
		find(change.After, c.index, &v.Value)
	}
	if side != After && v.Kind == row.Absent {
		find(change.Before, c.index, &v.Value)
	}
}

// find is Row.Get for a row of a few cells.
func find(cells row.Row, index int, v *row.Value) {
	for i := range cells {
		if cells[i].Index == index {
			v.Kind, v.Bytes = cells[i].Kind, cells[i].Bytes
		}
	}
}

// present loads a change and reads the column, which the change must have on that side.
func (c *pickedColumn) present(rec *trail.Record, side Side, v *Value) verdict {
	if result := c.load(rec); result != yes {
		return result
	}
	c.read(side, v)
	switch op := c.picker.change.Op; {
	case v.Kind != row.Absent:
		return yes
	case side == Before && op == row.Insert, side == After && op == row.Delete:
		return no // there was no row, or there is none
	}
	return c.doubts(leftOut)
}

// storedLength returns the bytes in the trail of a value that is present.
func (c *pickedColumn) storedLength(change trail.Change, side Side, v *Value) int {
	oldKey, after, _ := change.Last().UncheckedImages() // load has checked them
	before, _, _ := change.UncheckedImages()
	images := []format.Image{after, before, oldKey}
	if side == Before {
		images = images[1:]
	}
	for _, image := range images {
		for field := range image.Fields() {
			if field.Index == c.index {
				return v.Column.StoredLength(field)
			}
		}
	}
	return 0
}
