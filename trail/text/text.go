// Package text formats what a trail holds so that it stays text, and fast
// enough to do it for every record.
package text

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// IsControl reports whether a terminal would act on r instead of showing it.
// That includes the marks that reorder the text around them.
func IsControl(r rune) bool {
	return r < ' ' || r >= 0x7f && (r < 0xa0 || (r == 0x61c || r>>7 == 0x2000>>7) && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp))
}

// IsPlain reports whether s is printable ASCII.
func IsPlain[S string | []byte](s S) bool { return PlainLength(s, ' '-1, ' '-1) == len(s) }

// IsASCII reports whether no byte of b has its top bit set.
func IsASCII(b []byte) bool {
	const block = len(topBits) / 2
	var found uint64
	// Reading past the end and masking spares most values a loop, whose end the processor cannot foresee.
	for ; cap(b) >= block; b = b[block:] {
		mask, le := topBits[block-min(len(b), block):][:block], binary.LittleEndian
		found |= le.Uint64(b[:8])&le.Uint64(mask) | le.Uint64(b[8:16])&le.Uint64(mask[8:]) |
			le.Uint64(b[16:24])&le.Uint64(mask[16:]) | le.Uint64(b[24:32])&le.Uint64(mask[24:])
		if len(b) <= block {
			return found == 0
		}
	}
	for _, c := range b {
		found |= uint64(c & 0x80)
	}
	return found == 0
}

var topBits = [64]byte(append(bytes.Repeat([]byte{0x80}, 32), make([]byte, 32)...))

// PlainLength returns how much of s is printable ASCII other than a and b.
func PlainLength[S string | []byte](s S, a, b byte) int {
	n := 0
	for ; n+8 <= len(s); n += 8 {
		w := s[n : n+8]
		x := uint64(w[0]) | uint64(w[1])<<8 | uint64(w[2])<<16 | uint64(w[3])<<24 |
			uint64(w[4])<<32 | uint64(w[5])<<40 | uint64(w[6])<<48 | uint64(w[7])<<56
		if notPlain(x, a, b) != 0 {
			break
		}
	}
	for n < len(s) && s[n]-' ' <= '~'-' ' && s[n] != a && s[n] != b {
		n++
	}
	return n
}

// notPlain tests eight bytes at once. The lowest bit that it sets is in the
// first byte that is too low, too high, a or b.
func notPlain(x uint64, a, b byte) uint64 {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	return (x | (x - ' '*ones) | (x + ones) | ((x ^ ones*uint64(a)) - ones) | ((x ^ ones*uint64(b)) - ones)) & tops
}

// AppendPlain moves from s to dst what PlainLength counts, and returns the rest of s.
func AppendPlain(dst, s []byte, a, b byte) (more, rest []byte) {
	if cap(s)-len(s) < 8 || cap(dst)-len(dst) < len(s)+8 {
		n := PlainLength(s, a, b)
		return append(dst, s[:n]...), s[n:]
	}
	// With room at both ends it copies whole words as it tests them, and has no loop for the last bytes.
	from, to := s[:len(s)+8], dst[len(dst):len(dst)+len(s)+8]
	for n := 0; ; n += 8 {
		x := binary.LittleEndian.Uint64(from[n:])
		binary.LittleEndian.PutUint64(to[n:], x)
		if marks := notPlain(x, a, b); marks != 0 || n+8 >= len(s) {
			n = min(n+bits.TrailingZeros64(marks)/8, len(s))
			return dst[:len(dst)+n], s[n:]
		}
	}
}

// AppendSafe appends s with control characters, and bytes that are not UTF-8, as escapes.
func AppendSafe[S string | []byte](dst []byte, s S) []byte {
	if IsPlain(s) {
		return append(dst, s...)
	}
	for rest := string(s); rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case r == utf8.RuneError && size == 1:
			dst = hex.AppendEncode(append(dst, `\x`...), []byte(rest[:1]))
		case IsControl(r):
			quoted := strconv.QuoteRuneToASCII(r)
			dst = append(dst, quoted[1:len(quoted)-1]...)
		default:
			dst = append(dst, rest[:size]...)
		}
		rest = rest[size:]
	}
	return dst
}

// Safe is AppendSafe for a string.
func Safe(s string) string {
	if IsPlain(s) {
		return s
	}
	return string(AppendSafe(nil, s))
}

// Ungroup drops the commas of a number such as 483,188,832. Other text stays as it is.
func Ungroup(s string) string {
	groups := strings.Split(strings.TrimPrefix(s, "-"), ",")
	last := len(groups) - 1
	groups[last], _, _ = strings.Cut(groups[last], ".")
	for i, group := range groups {
		if group == "" || len(group) > 3 || i > 0 && len(group) < 3 || strings.Trim(group, "0123456789") != "" {
			return s
		}
	}
	return strings.ReplaceAll(s, ",", "")
}

// FirstFew lists the first n names and counts the rest, as in "A, B and 3 more".
func FirstFew(names []string, n int) string {
	if len(names) > n {
		return strings.Join(names[:n], ", ") + " and " + strconv.Itoa(len(names)-n) + " more"
	}
	return strings.Join(names, ", ")
}

// Count returns a number with its noun, as in "1 change" and "2 changes".
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.FormatInt(int64(n), 10) + " " + noun
}
