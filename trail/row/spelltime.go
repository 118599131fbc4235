package row

import (
	"encoding/binary"

	"logdump/trail/text"
)

// TimeShape is a whole date and time. A value may be the start or the end of it.
const (
	TimeShape = "0000-00-00:00:00:00"
	hourAt    = len("0000-00-00:")
)

type wholeTime [len(TimeShape)]byte

func appendWholeTime(dst []byte, b *wholeTime) []byte {
	dst = binary.LittleEndian.AppendUint64(dst, binary.LittleEndian.Uint64(b[:]))
	dst = append(dst, b[8], b[9], ' ')
	return binary.LittleEndian.AppendUint64(dst, binary.LittleEndian.Uint64(b[hourAt:]))
}

func appendTime(dst, b []byte) ([]byte, bool) {
	for len(b) > 0 && b[len(b)-1]&^' ' == 0 { // blanks and NULs
		b = b[:len(b)-1]
	}
	hasDate := len(b) >= len(TimeShape) && isWholeTime((*wholeTime)(b)) || fitsShape(b, TimeShape)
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
func isWholeTime(b *wholeTime) bool {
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
