package tabular

import (
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"slices"
	"unicode/utf8"

	"logdump/trail/row"
	"logdump/trail/text"
)

// AppendJSON appends a string. It escapes more than JSON demands, so that the line is safe on a terminal.
func AppendJSON[S string | []byte](b []byte, s S) []byte {
	if text.PlainLength(s, '"', '\\') == len(s) {
		return append(append(append(b, '"'), s...), '"')
	}
	return AppendValidJSON(b, []byte(string([]rune(string(s))))) // which has U+FFFD for each bad byte
}

// AppendJSONValue appends a value of a table's column.
func AppendJSONValue(b []byte, v *row.Value) []byte {
	switch {
	case v.Kind == row.Null:
		return append(b, "null"...)
	case v.IsBytes():
		return append(hex.AppendEncode(append(b, `{"hex":"`...), v.Bytes), `"}`...)
	case v.IsFinite():
		return append(b, v.Bytes...)
	case v.Bare:
		return append(append(append(b, '"'), v.Bytes...), '"')
	}
	return AppendValidJSON(b, v.Bytes)
}

// AppendValidJSON is AppendJSON for text that is known to be UTF-8.
func AppendValidJSON(b, s []byte) []byte {
	const word = 8
	if cap(s)-len(s) < word {
		s = slices.Grow(slices.Clip(s), word)
	}
	b = append(b, '"')
	for len(s) > 0 {
		// Both s and b have a word's capacity to spare, so whole words are copied as they are tested.
		b = slices.Grow(b, len(s)+word)
		from := s[:len(s)+word]
		to := b[len(b) : len(b)+len(s)+word]
		n := 0
		for ; n < len(s); n += word {
			x := binary.LittleEndian.Uint64(from[n : n+word])
			binary.LittleEndian.PutUint64(to[n:n+word], x)
			if marks := mayNeedEscape(x); marks != 0 {
				n += bits.TrailingZeros64(marks) / 8
				break
			}
		}
		if n >= len(s) {
			return append(b[:len(b)+len(s)], '"')
		}
		b, s = appendFirstRune(b[:len(b)+n], s[n:])
	}
	return append(b, '"')
}

// mayNeedEscape sets the top bit of each such byte of a word. Only the lowest mark is reliable, as a borrow may set those above it.
// Beyond ASCII, every control character starts with C2, D8 or E2. See text.PlainLength for the method.
func mayNeedEscape(x uint64) uint64 {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	ascii := (x - ' '*ones) | (x ^ '"'*ones - ones) | (x ^ '\\'*ones - ones) | (x ^ 0x7f*ones - ones)
	others := (x ^ 0xd8*ones - ones) | ((x | 0x20*ones) ^ 0xe2*ones - ones) // the OR turns C2 into E2
	return (ascii&^x | others&x) & tops
}

func appendFirstRune(b, s []byte) (more, rest []byte) {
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
