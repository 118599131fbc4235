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

const leftOut trail.Doubt = "the change leaves the column out"

// ColumnName names a column, or gives its index as in "#3".
type ColumnName struct {
	Text string
	// Exact keeps the case, for a name that was quoted.
	Exact bool
	// In is the text of the WHERE condition in which the name stands, or "". At is the name's offset there.
	In string
	At int
}

// find returns the index of the column among n, or -1. A name in the very case that was typed wins.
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
// loads a change decodes all those columns, and the others read from that.
// Where they lie in a table is looked up once for each definition.
type picker struct {
	names  []ColumnName
	tables trail.CharsetCache[*places]
	change row.Change
}

// places is the indexes at which one table has the picker's columns.
type places struct {
	bySlot  []int // one for each of picker.names, or -1 where the table lacks the column
	present []int // the same without -1 and without repeats
}

// pickedColumn is one test's handle on one of the picker's columns.
type pickedColumn struct {
	*matcher
	slot  int // in picker.names
	index int // in the change last loaded
	value value
}

func (m *matcher) column(name ColumnName) *pickedColumn {
	m.picker.names = append(m.picker.names, name)
	return &pickedColumn{matcher: m, slot: len(m.picker.names) - 1}
}

// load gets ready to read the column. It answers no for a record that cannot have it.
func (c *pickedColumn) load(rec *trail.Record) verdict {
	if c.current.places == nil {
		if result := c.findPlaces(rec); result != yes {
			return result
		}
	}
	c.index = c.current.places.bySlot[c.slot]
	if c.index < 0 {
		return no
	}
	change := &c.picker.change
	if !c.current.decoded {
		c.decoder.Pick(rec.Change(), c.current.places.present, change)
		c.current.decoded = true
	}
	if change.Fault != nil {
		return c.undecodable(rec, change.Fault)
	}
	c.value.column = &change.Schema.Columns[c.index]
	return yes
}

func (c *pickedColumn) findPlaces(rec *trail.Record) verdict {
	hasRow := rec.IsChange() && rec.Type != trail.DDL && rec.Len() > 0
	if !hasRow && row.MayRemoveRows(rec.Change()) {
		return c.doubts("it may remove any row, as a TRUNCATE does")
	}
	if !hasRow || rec.Table == nil && !rec.LostName() {
		return no
	}
	if rec.Table != nil {
		if at, known := c.picker.tables.Get(rec); known {
			c.current.places = at
			return yes
		}
	}
	schema, err := c.decoder.Schema(rec)
	if err != nil {
		return c.undecodable(rec, err)
	}
	at := new(places)
	for _, name := range c.picker.names {
		index := name.find(len(schema.Columns), schema.Name)
		at.bySlot = append(at.bySlot, index)
		if index >= 0 && !slices.Contains(at.present, index) {
			at.present = append(at.present, index)
		}
	}
	c.picker.tables.Put(rec, at)
	c.current.places = at
	return yes
}

func (c *pickedColumn) undecodable(rec *trail.Record, err error) verdict {
	switch {
	case errors.Is(err, row.ErrPiece):
		return c.doubts("the record is a piece of a large value")
	case errors.Is(err, row.ErrNoDefinition) && !rec.HasColumns():
		return c.doubts("the record holds no column list")
	}
	return c.fails(fmt.Errorf("cannot test column %s of the record at %s: %w", c.picker.names[c.slot].Text, rec.Position, err))
}

// readFrom sets c.value from an image of the loaded change, and reports whether the image has the column.
func (c *pickedColumn) readFrom(image row.Row) bool {
	for i := range image {
		if cell := &image[i]; cell.Index == c.index {
			c.value.Kind, c.value.Bytes = cell.Kind, cell.Bytes
			return true
		}
	}
	return false
}

// ColumnOperand is a column's value on one side of a change.
func ColumnOperand(name ColumnName, side Side) Operand {
	return Operand{columns: []columnUse{{name: name}}, bind: func(m *matcher) reader { return m.column(name).reader(side) }}
}

func (c *pickedColumn) reader(side Side) reader {
	change := &c.picker.change
	return func(rec *trail.Record) (*value, verdict) {
		if result := c.load(rec); result != yes {
			return nil, result
		}
		switch {
		case side != Before && c.readFrom(change.After), side != After && c.readFrom(change.Before):
			return &c.value, yes
		case side == Before && change.Op == row.Insert, side == After && change.Op == row.Delete:
			return nil, no // there was no row, or there is none
		}
		return nil, c.doubts(leftOut)
	}
}

// Length is the number of bytes in which the trail stores a column's value.
func Length(name ColumnName, side Side) Operand {
	return Operand{Kind: row.Number, columns: []columnUse{{name: name}}, bind: func(m *matcher) reader {
		c := m.column(name)
		read, length := c.reader(side), &value{Value: row.Value{Kind: row.Number}}
		return func(rec *trail.Record) (*value, verdict) {
			v, result := read(rec)
			if result != yes || v.Kind == row.Null {
				return v, result
			}
			length.Bytes = strconv.AppendInt(length.Bytes[:0], int64(c.storedLength(rec.Change(), side)), 10)
			return length, yes
		}
	}}
}

// storedLength returns the bytes in the trail of a value that is present.
func (c *pickedColumn) storedLength(change trail.Change, side Side) int {
	oldKey, after, _ := change.Last().UncheckedImages() // load has checked them
	before, _, _ := change.UncheckedImages()
	images := []format.Image{after, before, oldKey}
	if side == Before {
		images = images[1:]
	}
	for _, image := range images {
		for field := range image.Fields() {
			if field.Index == c.index {
				return c.value.column.StoredLength(field)
			}
		}
	}
	return 0
}

// Changed holds for an update that sets the column to another value or, with changed false, for other changes of its table.
func Changed(name ColumnName, changed bool) Condition {
	return onColumn(columnUse{name: name}, func(c *pickedColumn, change *row.Change) verdict {
		before, after := change.Before.Get(c.index), change.After.Get(c.index)
		switch {
		case change.Op != row.Update:
			return verdictOf(!changed)
		case before.Kind != row.Absent && after.Kind != row.Absent:
			order, err := row.Compare(before, after, c.value.padded())
			same := before.Equal(after) || err == nil && order == 0
			return verdictOf(same != changed)
		case before.Kind != row.Absent, c.value.column.Key && !change.Type.IsKeyUpdate():
			// An after image has each column that was set, and only a key update sets a key.
			return verdictOf(!changed)
		}
		return c.doubts(leftOut)
	})
}

// onColumn returns a condition that judges each change whose table has the column.
func onColumn(use columnUse, judge func(*pickedColumn, *row.Change) verdict) Condition {
	condition := newCondition(trail.NeedChanges, func(m *matcher) test {
		c := m.column(use.name)
		return func(rec *trail.Record) verdict {
			if result := c.load(rec); result != yes {
				return result
			}
			return judge(c, &m.picker.change)
		}
	})
	condition.columns = []columnUse{use}
	return condition
}
