package sheet

import (
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"slices"
	"unicode/utf8"

	"logdump/trail/text"
)

// AppendJSON appends a string. It escapes more than JSON demands, so that the line is safe on a terminal.
func AppendJSON[S string | []byte](b []byte, s S) []byte {
	if text.PlainLength(s, '"', '\\') == len(s) {
		return append(append(append(b, '"'), s...), '"')
	}
	return AppendValidJSON(b, []byte(string([]rune(string(s))))) // which has U+FFFD for each bad byte
}

// AppendValidJSON is AppendJSON for text that is known to be UTF-8. It is the
// hot loop of an export, and copies eight bytes at a time as it tests them.
func AppendValidJSON(b, s []byte) []byte {
	b = append(b, '"')
	for len(s) > 0 {
		var word uint64
		if cap(s) >= 8 {
			word = binary.LittleEndian.Uint64(s[:8])
		} else {
			var padded [8]byte
			copy(padded[:], s)
			word = binary.LittleEndian.Uint64(padded[:])
		}
		marks := suspects(word)
		n := min(bits.TrailingZeros64(marks)/8, len(s))
		b = slices.Grow(b, 8)
		binary.LittleEndian.PutUint64(b[len(b):len(b)+8], word)
		if b, s = b[:len(b)+n], s[n:]; len(s) > 0 && marks != 0 {
			b, s = appendRune(b, s)
		}
	}
	return append(b, '"')
}

// suspects marks the bytes that may need an escape, the first of them exactly.
// Beyond ASCII, every control character starts with C2, D8 or E2.
func suspects(x uint64) uint64 {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	ascii := (x - ' '*ones) | (x ^ '"'*ones - ones) | (x ^ '\\'*ones - ones) | (x ^ 0x7f*ones - ones)
	others := (x ^ 0xd8*ones - ones) | ((x | 0x20*ones) ^ 0xe2*ones - ones)
	return (ascii&^x | others&x) & tops
}

func appendRune(b, s []byte) (more, rest []byte) {
	r, size := utf8.DecodeRune(s)
	switch {
	case r == '"' || r == '\\':
		b = append(b, '\\', byte(r))
	case r == '\n':
		b = append(b, `\n`...)
	case text.IsControl(r):
		b = hex.AppendEncode(append(b, `\u`...), []byte{byte(r >> 8), byte(r)})
	default:
		b = utf8.AppendRune(b, r)
	}
	return b, s[size:]
}
