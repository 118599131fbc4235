package text

import (
	"encoding/binary"
)

// The tests here look at eight bytes at once, as the lanes of one word. Taking c*ones from a word sets the
// top bit of a lane that is below c, so x^(c*ones) - ones sets it in a lane that equals c. A borrow can also mark
// the lanes after that one, so only the first mark is exact.
const ones, tops = 0x0101010101010101, 0x8080808080808080

// IsPlain reports whether s is printable ASCII.
func IsPlain[S string | []byte](s S) bool {
	const none = 0 // not printable, so it rules out nothing more
	return PlainLength(s, none, none) == len(s)
}

// IsASCII reports whether no byte of b has its top bit set.
func IsASCII(b []byte) bool {
	var found uint64
	for ; len(b) >= 8; b = b[8:] {
		found |= binary.LittleEndian.Uint64(b)
	}
	for _, c := range b {
		found |= uint64(c)
	}
	return found&tops == 0
}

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
	for ; n < len(s); n++ {
		if c := s[n]; c-' ' > '~'-' ' || c == a || c == b { // below ' ', the difference wraps round
			break
		}
	}
	return n
}

// notPlain tests eight bytes at once. The lowest bit that it sets is in the
// first byte that is too low, too high, a or b.
func notPlain(x uint64, a, b byte) uint64 {
	return (x | (x - ' '*ones) | (x + ones) | ((x ^ ones*uint64(a)) - ones) | ((x ^ ones*uint64(b)) - ones)) & tops
}

// AppendPlain moves from s to dst what PlainLength counts, and returns the rest of s.
func AppendPlain(dst, s []byte, a, b byte) (more, rest []byte) {
	n := PlainLength(s, a, b)
	return append(dst, s[:n]...), s[n:]
}
