package row

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"logdump/trail"
	"logdump/trail/text"
)

// fieldPrefix is the size of a column's index and length.
const fieldPrefix = 4

// columnSet says which columns of an image to decode.
type columnSet struct {
	all     bool
	indexes []int // ascending
}

// decodeImage appends the wanted columns of a list to c.cells, and returns
// them. In the same pass it checks the list, and all lengths against the
// schema. It is the hot loop of every job that looks at values, and so only
// says whether all went well: misfit finds the cause.
func (d *Decoder) decodeImage(image trail.Image, wanted columnSet, c *Change) (cells Row, ok bool) {
	data, columns, big := image.Bytes, c.Schema.Columns, image.Order == trail.BigEndian
	start, last, ordered := len(c.cells), -1, true
	next, ahead := 0, wanted.indexes // no column below next is wanted
	for len(data) > 0 {
		// The first eight bytes hold index, length, null indicator and any length of the value's own.
		var head uint64
		if cap(data) >= 8 {
			head = binary.LittleEndian.Uint64(data[:8])
		} else {
			var padded [8]byte
			copy(padded[:], data)
			head = binary.LittleEndian.Uint64(padded[:])
		}
		if big {
			head = head&0x00ff00ff00ff00ff<<8 | head>>8&0x00ff00ff00ff00ff
		}
		index, length, null, own := int(uint16(head)), uint32(head)>>16, int32(int16(head>>32)), uint32(head>>48)
		end := fieldPrefix + int(length)
		if index >= len(columns) || end > len(data) || length < nullIndicatorSize || uint32(null+1) > 1 {
			return nil, false
		}
		// Without branches, since the types and NULLs of a row follow no pattern that a processor can learn.
		t := columns[index].ColumnType
		outside := uint32((uint64(t.slack) - uint64(length-t.shortest)) >> 32)
		if (outside|(own^(length-t.prefix))&t.ownLength)&^uint32(null) != 0 {
			return nil, false
		}
		stored := data[fieldPrefix:end]
		data = data[end:]

		if index <= last {
			ordered, next, ahead = false, 0, wanted.indexes
		}
		if last = index; index < next {
			continue
		}
		if !wanted.all {
			for len(ahead) > 0 && ahead[0] < index {
				ahead = ahead[1:]
			}
			if next = len(columns); len(ahead) > 0 {
				next = ahead[0]
			}
			if index != next {
				continue
			}
		}
		n := len(c.cells)
		c.cells = slices.Grow(c.cells, 1)[:n+1]
		cell := &c.cells[n] // filled in place, which is much faster than appending
		cell.Index, cell.Kind = index, t.Kind
		if null != 0 {
			cell.Kind, cell.Bytes = Null, nil
			continue
		}
		b := stored[t.prefix:]
		if t.storage == asText && t.charset.ExtendsASCII() && text.IsASCII(b) {
			cell.Bytes = b
		} else if !d.spell(t, b, &cell.Value, c) {
			c.misspelt = index
			return nil, false
		}
	}
	if cells = c.cells[start:]; !ordered {
		return c.sorted(cells)
	}
	return cells, true
}

// sorted puts cells in column order. It fails if a column has two values.
func (c *Change) sorted(cells Row) (Row, bool) {
	slices.SortStableFunc(cells, func(a, b Cell) int { return cmp.Compare(a.Index, b.Index) })
	cells = slices.CompactFunc(cells, func(a, b Cell) bool { return a.Index == b.Index && a.Equal(b.Value) })
	for i := 1; i < len(cells); i++ {
		if cells[i].Index == cells[i-1].Index {
			c.doubled = cells[i].Index
			return nil, false
		}
	}
	return cells, true
}

// opaqueImage is decodeImage with no schema, for a list that has been checked.
func (c *Change) opaqueImage(image trail.Image) (Row, bool) {
	start := len(c.cells)
	for field := range image.Fields() {
		c.cells = append(c.cells, Cell{Index: field.Index, Value: Value{Kind: Opaque, Bytes: field.Value}})
	}
	return c.sorted(c.cells[start:])
}

// errEncrypted is the fault of a record in a file none of whose column lists can be read.
var errEncrypted = errors.New("the data seems to be encrypted")

// Images is Record.Images, with encryption told from a broken list.
func Images(rec *trail.Record) (before, after trail.Image, err error) {
	if before, after, err = rec.Images(); err != nil && rec.HasColumns() && rec.File().SeemsEncrypted() {
		err = errEncrypted
	}
	return before, after, err
}

// ErrMisfit is in the fault of a sound column list that its table's definition does not describe.
var ErrMisfit = errors.New("the definition does not fit")

// misfit says why an image, which is a sound list, could not be decoded.
func (c *Change) misfit(image trail.Image) error {
	if c.doubled >= 0 {
		return fmt.Errorf("column %s has two values in one image", c.Schema.Name(c.doubled))
	}
	for field := range image.Fields() {
		if field.Index >= len(c.Schema.Columns) {
			return fmt.Errorf("%w: it has %d columns, and the record has column #%d", ErrMisfit, len(c.Schema.Columns), field.Index)
		}
		column := &c.Schema.Columns[field.Index]
		if why := column.misfit(field.Value, image.Order, field.Index == c.misspelt); why != "" {
			return fmt.Errorf("%w the value of %s: %s", ErrMisfit, column.Name, why)
		}
	}
	return ErrMisfit
}

func (c *ColumnType) misfit(stored []byte, order trail.ByteOrder, misspelt bool) string {
	size, width := len(stored)-int(c.prefix), int(c.shortest-c.prefix)
	switch {
	case stored[0] != 0:
	case c.ownLength != 0 && (size < 0 || int(order.Uint16(stored[nullIndicatorSize:])) != size):
		return "its own length does not match the column's"
	case size < width || size > width+int(c.slack):
		return fmt.Sprintf("it has %d bytes, not %d", size, cmp.Or(width, c.InternalLength))
	case misspelt && c.Kind == Time:
		return "it is no date or time"
	case misspelt:
		return "it is no number"
	}
	return ""
}
