package format

import (
	"encoding/binary"
	"math/bits"
)

// ByteOrder is the order of a file's lengths and header fields. It is a
// concrete type, unlike binary.ByteOrder, so that its methods are inlined.
type ByteOrder uint8

// The two orders in which trails are written.
const (
	BigEndian ByteOrder = iota
	LittleEndian
)

// ByteOrders lists both, for code that tries each.
var ByteOrders = [...]ByteOrder{BigEndian, LittleEndian}

func (o ByteOrder) String() string {
	if o == LittleEndian {
		return "LittleEndian"
	}
	return "BigEndian"
}

// Other returns the opposite order.
func (o ByteOrder) Other() ByteOrder { return o ^ 1 }

// Uint16 reads the first two bytes of b.
func (o ByteOrder) Uint16(b []byte) uint16 {
	v := binary.LittleEndian.Uint16(b)
	if o == BigEndian {
		v = bits.ReverseBytes16(v)
	}
	return v
}

// Swapper reads 16-bit numbers in one order with no branch, for the hottest loops.
// It is the number of bits by which a little-endian reading is rotated.
type Swapper int

// Swapper returns the one for this order.
func (o ByteOrder) Swapper() Swapper { return 8 * Swapper(o.Other()) }

// Int reads the first two bytes of b.
func (s Swapper) Int(b []byte) int {
	return int(bits.RotateLeft16(binary.LittleEndian.Uint16(b), int(s)))
}

// Uint32 reads the first four bytes of b.
func (o ByteOrder) Uint32(b []byte) uint32 {
	v := binary.LittleEndian.Uint32(b)
	if o == BigEndian {
		v = bits.ReverseBytes32(v)
	}
	return v
}

// Uint64 reads the first eight bytes of b.
func (o ByteOrder) Uint64(b []byte) uint64 {
	v := binary.LittleEndian.Uint64(b)
	if o == BigEndian {
		v = bits.ReverseBytes64(v)
	}
	return v
}

// Put fills b with the low bytes of v.
func (o ByteOrder) Put(b []byte, v uint64) {
	for i := range b {
		at := i
		if o == BigEndian {
			at = len(b) - 1 - i
		}
		b[at] = byte(v >> (8 * i))
	}
}
