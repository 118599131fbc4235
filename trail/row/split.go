package row

import (
	"encoding/binary"

	"logdump/trail/format"
)

// splitter holds what split has found in the last column list.
type splitter struct {
	// wanted says, by index, which columns to take where only some are asked for.
	wanted [1 << 16]bool
	marked []int // the indexes that are set in it

	// fields is the columns taken, in the list's order. Those that are stored
	// alike are linked into a chain, and chains has the first link of each.
	fields [maxFields]field
	chains [storages]link
	// unordered says that the indexes of the fields do not ascend.
	unordered bool
}

// maxFields is more than a record can hold. It is a power of two, so that a remainder spares a bounds check.
const maxFields = 1 << 14

// field is four 16-bit numbers in one word: a column's index, where its value starts and ends, and the next link of its chain.
type field uint64

func newField(index int, start, end uint, next link) field {
	return field(index) | field(start)<<16 | field(end)<<32 | field(next)<<48
}

func (f field) index() int               { return int(uint16(f)) }
func (f field) start() uint              { return uint(uint16(f >> 16)) }
func (f field) value(list []byte) []byte { return list[uint16(f>>16):uint16(f>>32)] }
func (f field) next() link               { return link(f >> 48) }

// link is a field's place plus one, or 0 at the end of a chain.
type link uint16

func (l link) place() int { return int((l - 1) % maxFields) }

func (s *splitter) field(at link) field { return s.fields[at.place()] }

// extent says which columns of a list to take. The lengths of all are checked.
type extent int

const (
	noColumns extent = iota
	wantedColumns
	allColumns
)

// constant carries a number in a type, as the length of an array. The compiler makes a copy of split for
// each pair of them, without the tests of the byte order and the extent, which would take a third of its loop.
type constant interface{ [0]byte | [1]byte | [2]byte }

type (
	big    = [format.BigEndian]byte
	little = [format.LittleEndian]byte
)

// splitFor has the copy of split for each byte order and extent.
var splitFor = [...][allColumns + 1]func(*splitter, []byte, []Column) int{
	{split[big, [noColumns]byte], split[big, [wantedColumns]byte], split[big, [allColumns]byte]},
	{split[little, [noColumns]byte], split[little, [wantedColumns]byte], split[little, [allColumns]byte]},
}

// split checks a column list that is not empty, and its lengths against the
// columns. It returns how many fields it has taken, or -1 for a fault.
//
// It reads each column's head as eight bytes:
//
//	| index | length | null indicator | the value's own length, if it has one |
//
// The last column may be shorter than that, and the head then reaches into the record's
// closing marker, which is always there. Whether a value is NULL, and whether it has a
// length of its own, are masks of all ones or all zeros, so that neither takes a branch.
func split[Order, Extent constant](s *splitter, list []byte, columns []Column) (n int) {
	const headSize = 8
	const overhang = headSize - format.FieldPrefix - format.NullIndicatorSize
	order := format.ByteOrder(len(*new(Order)))
	take := extent(len(*new(Extent)))

	s.chains, s.unordered = [storages]link{}, false
	size := len(list) + overhang
	list = list[:size:size]
	at, lastIndex := uint(0), -1
	for at+headSize <= uint(len(list)) {
		head := (*[headSize]byte)(list[at : at+headSize])
		index, length := int(order.Uint16(head[:])), int(order.Uint16(head[2:]))
		nullMask := int(int16(binary.LittleEndian.Uint16(head[4:]))) // it must be 0, or -1 for NULL
		if index >= len(columns) || uint(nullMask+1) > 1 || length < format.NullIndicatorSize {
			return -1
		}
		t := columns[index].ColumnType
		start := at + format.FieldPrefix
		at = start + uint(length)

		// A value that is too short has a negative excess, which is huge as a uint. A NULL may have any length.
		ownLength := int(order.Uint16(head[6:])) & t.ownLengthMask
		excess := length - ownLength - int(t.shortest)
		if uint(excess&^nullMask) > t.slack {
			return -1
		}

		if take == allColumns || take == wantedColumns && s.wanted[index] {
			if index <= lastIndex {
				s.unordered = true
			}
			lastIndex = index
			chain := &s.chains[(t.storage|storage(nullMask))%storages] // the mask makes it asNull
			s.fields[uint(n)%maxFields] = newField(index, start+t.prefix, at, *chain)
			n++
			*chain = link(n)
		}
	}
	if at+overhang != uint(len(list)) {
		return -1
	}
	return n
}

// want makes split take those columns and no others. The earlier marks are cleared here, and
// not after their use, as the memory fault of a file that is cut can end a decoding at any point.
func (s *splitter) want(indexes []int) {
	for _, index := range s.marked {
		s.wanted[uint16(index)] = false
	}
	s.marked = s.marked[:0]
	for _, index := range indexes {
		s.alsoWant(index)
	}
}

func (s *splitter) alsoWant(index int) {
	s.wanted[uint16(index)] = true
	s.marked = append(s.marked, index)
}
