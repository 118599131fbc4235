package row

import (
	"cmp"
	"encoding/binary"
	"slices"

	"logdump/trail/format"
)

// An image is decoded in steps, each a loop with no branch that depends on the
// data: the types and NULLs of a row follow no pattern that a processor can
// learn, and a wrong guess costs more than a column. The steps only say whether
// all went well. misfit finds the cause.

const (
	shortestField = format.FieldPrefix + format.NullIndicatorSize
)

// field is four 16-bit numbers: a column's index, its length, its null indicator and where that lies in the list.
type field uint64

func (f field) index() int     { return int(uint16(f)) }
func (f field) length() uint64 { return uint64(uint32(f) >> 16) }
func (f field) null() uint64   { return uint64(int16(f >> 32)) } // all ones or all zeros, in a sound list
func (f field) at() uint64     { return uint64(f >> 48) }

// maxFields is a power of two, and more than a record can hold.
const maxFields = 1 << 14

// scratch is the memory that the steps share.
type scratch struct {
	fields [maxFields]field
	// These chain the cells that are stored alike. A link is a cell's place plus one, or 0 at the end.
	first [storages]uint16
	next  [maxFields]uint16
}

// locate checks a column list, and its lengths against the columns. It returns
// how many fields it has put into s, or -1 for a fault.
func (s *scratch) locate(list []byte, order format.ByteOrder, columns []Column) int {
	const headSize = 8 // index, length, null indicator and any length of the value's own
	if len(list) == 0 {
		return 0
	}
	size := len(list) + headSize - shortestField // a record goes on after its data
	list = list[:size:size]
	at, n := uint64(0), uint(0)
	for ; at+headSize <= uint64(len(list)); n++ {
		head := field(binary.LittleEndian.Uint64(list[at : at+headSize]))
		if order == format.BigEndian {
			head = head&0x00ff00ff00ff00ff<<8 | head>>8&0x00ff00ff00ff00ff
		}
		s.fields[n%maxFields] = head<<16>>16 | field(at+format.FieldPrefix)<<48
		at += format.FieldPrefix + head.length()
		if head.index() >= len(columns) || head.null()+1 > 1 || head.length() < format.NullIndicatorSize {
			return -1
		}
		t := columns[head.index()].ColumnType
		if (head.length()-uint64(head>>48)&t.ownLength-t.shortest)&^head.null() > t.slack {
			return -1
		}
	}
	if at+headSize-shortestField != uint64(len(list)) {
		return -1
	}
	return int(n)
}

// columnSet says which columns of an image to decode.
type columnSet struct {
	all     bool
	indexes []int // ascending
}

// of returns the wanted ones of some fields, in their place.
func (s columnSet) of(fields []field) []field {
	if s.all {
		return fields
	}
	n := 0
	if len(s.indexes) > 0 {
		lowest, spread := s.indexes[0], uint(s.indexes[len(s.indexes)-1]-s.indexes[0])
		for _, f := range fields {
			if uint(f.index()-lowest) <= spread && (spread < uint(len(s.indexes)) || slices.Contains(s.indexes, f.index())) {
				fields[n] = f
				n++
			}
		}
	}
	return fields[:n]
}

// decodeImage appends the wanted columns of a list to c.cells, and returns them.
func (d *Decoder) decodeImage(list []byte, order format.ByteOrder, wanted columnSet, c *Change) (Row, bool) {
	n := d.scratch.locate(list, order, c.Schema.Columns)
	if n < 0 {
		return nil, false
	}
	fields, start := wanted.of(d.scratch.fields[:n]), len(c.cells)
	c.cells = slices.Grow(c.cells, len(fields))[:start+len(fields)]
	cells := c.cells[start:]
	d.scratch.fill(cells, list, c.Schema.Columns)
	if !d.spell(cells, c) {
		return nil, false
	}
	for i := 1; i < len(fields); i++ {
		if fields[i].index() <= fields[i-1].index() {
			return c.sorted(cells)
		}
	}
	return cells, true
}

// fill gives the cells the kinds and stored bytes of the first fields, and chains them.
func (s *scratch) fill(cells Row, list []byte, columns []Column) {
	s.first = [storages]uint16{}
	for i := range cells {
		f := s.fields[uint(i)%maxFields]
		t, cell, end := columns[f.index()].ColumnType, &cells[i], f.at()+f.length()
		from, kind, stored := f.at()+t.prefix, t.Kind, t.storage
		cell.Index, cell.Kind = f.index(), kind&^Kind(f.null())|Null&Kind(f.null())
		cell.Bytes = list[from&^f.null() : end&^f.null()]
		first := &s.first[stored&^storage(f.null())%storages]
		s.next[uint(i)%maxFields], *first = *first, uint16(i+1)
	}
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
func (c *Change) opaqueImage(image format.Image) (Row, bool) {
	start := len(c.cells)
	for field := range image.Fields() {
		c.cells = append(c.cells, Cell{Index: field.Index, Value: Value{Kind: Opaque, Bytes: field.Value}})
	}
	return c.sorted(c.cells[start:])
}
