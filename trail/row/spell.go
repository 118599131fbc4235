package row

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"logdump/trail/charset"
	"logdump/trail/text"
)

// spell turns the stored bytes of cells into the values that they stand for, a
// kind at a time. New text goes into the change's arena. It fails if some bytes
// are not numbers or times.
func (d *Decoder) spell(cells Row, c *Change) bool {
	columns, first, next := c.Schema.Columns, &d.scratch.first, &d.scratch.next
	for i := first[asText]; i != 0; i = next[i-1] {
		cell := &cells[i-1]
		if set := columns[cell.Index].charset; !set.ExtendsASCII() || !text.IsASCII(cell.Bytes) {
			d.spellText(&cell.Value, set, c)
		}
	}
	arena := c.arena
	for i := first[asInteger]; i != 0; i = next[i-1] {
		cell, start := &cells[i-1], len(arena)
		arena = columns[cell.Index].appendInteger(arena, cell.Bytes)
		cell.Bytes = arena[start:]
	}
	for i := first[asFloat]; i != 0; i = next[i-1] {
		cell, start := &cells[i-1], len(arena)
		arena = appendFloat(arena, cell.Bytes)
		cell.Bytes = arena[start:]
	}
	var ok bool
	for i := first[asDigits]; i != 0; i = next[i-1] {
		if cell, start := &cells[i-1], len(arena); !isPlainNumber(cell.Bytes) {
			if arena, ok = AppendNumber(arena, cell.Bytes); !ok {
				return false
			}
			cell.Bytes = arena[start:]
		}
	}
	for i := first[asTime]; i != 0; i = next[i-1] {
		cell, start := &cells[i-1], len(arena)
		if arena, ok = appendTime(arena, cell.Bytes); !ok {
			return false
		}
		cell.Bytes = arena[start:]
	}
	c.arena = arena
	return true
}

func (d *Decoder) spellText(v *Value, set *charset.Charset, c *Change) {
	if decoded, ok := d.text.Decode(set, v.Bytes, &c.arena); ok {
		v.Bytes = decoded
		return
	}
	v.Kind = BadText
	if !set.HasDecoder() {
		c.NoDecoder = set.Problem()
	}
}

func appendFloat(dst, b []byte) []byte {
	if len(b) == 4 {
		return strconv.AppendFloat(dst, float64(math.Float32frombits(binary.BigEndian.Uint32(b))), 'g', -1, 32)
	}
	return strconv.AppendFloat(dst, math.Float64frombits(binary.BigEndian.Uint64(b)), 'g', -1, 64)
}

// appendInteger reads big-endian bytes, which they are in either kind of trail.
func (c *ColumnType) appendInteger(dst, b []byte) []byte {
	var n uint64
	switch len(b) {
	case 8:
		n = binary.BigEndian.Uint64(b)
	case 4:
		n = uint64(binary.BigEndian.Uint32(b))
	default:
		n = uint64(binary.BigEndian.Uint16(b))
	}
	negative := c.signed && b[0] >= 0x80
	if negative {
		n = -(n | math.MaxUint64<<(8*len(b)))
	}
	if n < 1e8 && uint(c.Scale) < 8 && !negative {
		return appendShort(dst, uint32(n), uint(c.Scale))
	}
	var digits [20]byte
	return appendScaled(dst, strconv.AppendUint(digits[:0], n, 10), negative, c.Scale)
}

// TimeShape is a whole date and time. A value may be the start or the end of it.
const (
	TimeShape = "0000-00-00:00:00:00"
	hourAt    = len("0000-00-00:")
)

func appendTime(dst, b []byte) ([]byte, bool) {
	if len(b) == len(TimeShape) && isWholeTime(b) {
		dst = slices.Grow(dst, len(TimeShape))[:len(dst)+len(TimeShape)]
		spelt := (*[len(TimeShape)]byte)(dst[len(dst)-len(TimeShape):])
		*spelt = [len(TimeShape)]byte(b)
		spelt[hourAt-1] = ' '
		return dst, true
	}
	for len(b) > 0 && b[len(b)-1]&^' ' == 0 { // blanks and NULs
		b = b[:len(b)-1]
	}
	hasDate := len(b) >= len(TimeShape) && isWholeTime(b) || fitsShape(b, TimeShape)
	if len(b) < 4 || !text.IsPlain(b) || !hasDate && !fitsShape(b, TimeShape[hourAt:]) {
		return dst, false
	}
	dst = append(dst, b...)
	if hasDate && len(b) > hourAt {
		dst[len(dst)-len(b)+hourAt-1] = ' '
	}
	return dst, true
}

// isWholeTime is a quick fitsShape for the usual value, eight bytes at a time.
func isWholeTime(b []byte) bool {
	// XOR with the shape leaves 0 to 9 of a digit, and 0 of a separator. The
	// sum then sets the top bit of each byte that is more.
	wrong := func(at int, shape, room uint64) uint64 {
		x := binary.BigEndian.Uint64(b[at:]) ^ shape
		return x | (x + room)
	}
	return (wrong(0, 0x303030302d30302d, 0x767676767f76767f)| // 0000-00-
		wrong(8, 0x30303a30303a3030, 0x76767f76767f7676)| // 00:00:00
		wrong(11, 0x30303a30303a3030, 0x76767f76767f7676))&0x8080808080808080 == 0
}

func fitsShape(b []byte, shape string) bool {
	return ShapedLength(b, shape) == min(len(b), len(shape))
}

// ShapedLength returns how many bytes at the start of b have that shape, in which 0 is any digit and a colon may be a blank.
func ShapedLength(b []byte, shape string) int {
	for i, c := range b[:min(len(b), len(shape))] {
		if c-'0' <= 9 {
			c = '0'
		}
		if c != shape[i] && (c != ' ' || shape[i] != ':') {
			return i
		}
	}
	return min(len(b), len(shape))
}
