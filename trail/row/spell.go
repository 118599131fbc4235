package row

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"logdump/trail/text"
)

// spell makes v the value that stored bytes of the right length stand for. New
// text goes into the change's arena. It fails if they are no number or time.
func (d *Decoder) spell(t *ColumnType, b []byte, v *Value, c *Change) (ok bool) {
	start := len(c.arena)
	switch t.storage {
	case asInteger:
		c.arena, ok = t.appendInteger(c.arena, b), true
	case asTime:
		c.arena, ok = appendTime(c.arena, b)
	case asDigits:
		if isPlainNumber(b) {
			v.Bytes = b
			return true
		}
		c.arena, ok = AppendNumber(c.arena, b)
	case asFloat:
		c.arena, ok = appendFloat(c.arena, b), true
	case asText:
		if v.Bytes, ok = d.text.Decode(t.charset, b, &c.arena); !ok {
			v.Kind, v.Bytes = BadText, b
			if !t.charset.HasDecoder() {
				c.NoDecoder = t.charset.Problem()
			}
		}
		return true
	default:
		v.Bytes = b
		return true
	}
	v.Bytes = c.arena[start:]
	return ok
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

// timeShape is a whole date and time. A value may be the start or the end of it.
const (
	timeShape = "0000-00-00:00:00:00"
	hourAt    = len("0000-00-00:")
)

func appendTime(dst, b []byte) ([]byte, bool) {
	if len(b) == len(timeShape) && isWholeTime(b) {
		dst = slices.Grow(dst, len(timeShape))[:len(dst)+len(timeShape)]
		spelt := (*[len(timeShape)]byte)(dst[len(dst)-len(timeShape):])
		*spelt = [len(timeShape)]byte(b)
		spelt[hourAt-1] = ' '
		return dst, true
	}
	for len(b) > 0 && b[len(b)-1]&^' ' == 0 { // blanks and NULs
		b = b[:len(b)-1]
	}
	hasDate := len(b) >= len(timeShape) && isWholeTime(b) || fitsShape(b, timeShape)
	if len(b) < 4 || !text.IsPlain(b) || !hasDate && !fitsShape(b, timeShape[hourAt:]) {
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
	for i, c := range b[:min(len(b), len(shape))] {
		if c-'0' <= 9 {
			c = '0'
		}
		if c != shape[i] && (c != ' ' || shape[i] != ':') {
			return false
		}
	}
	return true
}
