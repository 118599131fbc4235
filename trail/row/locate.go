package row

import (
	"encoding/binary"

	"logdump/trail/format"
)

// An image is decoded in two steps: locate finds its columns and chains those
// that are stored alike, and spell reads them a chain at a time. The types and
// NULLs of a row follow no pattern that a processor can learn, and a wrong guess
// costs more than a column. The steps only say whether all went well; misfit finds the cause.

// locator is what locate has found in the last column list.
type locator struct {
	// wanted says, by index, which columns to take where only some are asked for.
	wanted [1 << 16]bool
	marked []uint16 // the indexes that are set in it

	fields [maxFields]field
	first  [storages]link
	// unordered says that the indexes of the fields do not ascend.
	unordered bool
}

// maxFields is a power of two, and more than a record can hold.
const maxFields = 1 << 14

// field is four 16-bit numbers: a column's index, where its stored value starts and ends, and the next of its chain.
type field uint64

func (f field) index() int               { return int(uint16(f)) }
func (f field) value(list []byte) []byte { return list[uint16(f>>16):uint16(f>>32)] }
func (f field) next() link               { return link(f >> 48) }

// link is a field's place plus one, or 0 at the end of a chain.
type link uint16

func (l link) place() int { return int((l - 1) % maxFields) }

func (l *locator) field(at link) field { return l.fields[at.place()] }

// extent says which columns of a list to take.
type extent int

const (
	noColumns extent = iota
	wantedColumns
	allColumns
)

// locators is locate for each byte order and extent.
var locators = [...][allColumns + 1]func(*locator, []byte, []Column) int{
	{locate[big, [noColumns]byte], locate[big, [wantedColumns]byte], locate[big, [allColumns]byte]},
	{locate[little, [noColumns]byte], locate[little, [wantedColumns]byte], locate[little, [allColumns]byte]},
}

type (
	big    = [format.BigEndian]byte
	little = [format.LittleEndian]byte
)

// constant is a number as the length of an array. The compiler makes a copy of a function
// for each, which drops the tests of it: a third of the hottest loop that decoding has.
type constant interface{ [0]byte | [1]byte | [2]byte }

// locate checks a column list that is not empty, and its lengths against the
// columns. It returns how many fields it has taken, or -1 for a fault.
func locate[Order, Extent constant](l *locator, list []byte, columns []Column) (n int) {
	const headSize, shortest = 8, format.FieldPrefix + format.NullIndicatorSize // the head ends with any length of the value's own
	order, take := format.ByteOrder(len(*new(Order))), extent(len(*new(Extent)))
	l.first, l.unordered = [storages]link{}, false
	size := len(list) + headSize - shortest // a record goes on after its data
	list = list[:size:size]
	at, last := uint(0), -1
	for at+headSize <= uint(len(list)) {
		head := (*[headSize]byte)(list[at : at+headSize])
		index, length := int(order.Uint16(head[:])), int(order.Uint16(head[2:]))
		null := int(int16(binary.LittleEndian.Uint16(head[4:]))) // all ones or all zeros, in a sound list
		if index >= len(columns) || uint(null+1) > 1 || length < format.NullIndicatorSize {
			return -1
		}
		t, start := columns[index].ColumnType, at+format.FieldPrefix
		if at = start + uint(length); uint((length-int(order.Uint16(head[6:]))&t.ownLength-int(t.shortest))&^null) > t.slack {
			return -1
		}
		if take == allColumns || take == wantedColumns && l.wanted[index] {
			if index <= last {
				l.unordered = true
			}
			first := &l.first[(t.storage|storage(null))%storages]
			l.fields[uint(n)%maxFields] = field(index) | field(start+t.prefix)<<16 | field(at)<<32 | field(*first)<<48
			n++
			*first, last = link(n), index
		}
	}
	if at+headSize-shortest != uint(len(list)) {
		return -1
	}
	return n
}

// want makes locate take those columns and no others. It clears the last ones
// only now, as a file that is cut can end a decoding at any point.
func (l *locator) want(indexes []int) {
	for _, index := range l.marked {
		l.wanted[index] = false
	}
	l.marked = l.marked[:0]
	for _, index := range indexes {
		l.wanted[uint16(index)], l.marked = true, append(l.marked, uint16(index))
	}
}
