package trail

import (
	"cmp"
	"strings"
)

// CSN is a commit sequence number: one or more decimal or hexadecimal parts,
// in the notation of the source database.
type CSN string

// Compare orders two CSNs as numbers, part by part. It reports false when
// they are not of the same shape, and so have no order.
func (c CSN) Compare(other CSN) (order int, ok bool) {
	for {
		a, restA, moreA := c.cut()
		b, restB, moreB := other.cut()
		if a == "" || b == "" || moreA != moreB {
			return 0, false
		}
		// With leading zeros gone, this order is the same in either base.
		a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
		order = cmp.Or(order, cmp.Compare(len(a), len(b)), cmp.Compare(strings.ToLower(a), strings.ToLower(b)))
		if !moreA {
			return order, true
		}
		c, other = restA, restB
	}
}

// Valid reports whether c has the shape of a CSN.
func (c CSN) Valid() bool {
	_, ok := c.Compare(c)
	return ok
}

// cut splits off the first part, which is empty if it is no number.
func (c CSN) cut() (part string, rest CSN, more bool) {
	text := strings.TrimPrefix(string(c), "0x")
	for i := range len(text) {
		switch b := text[i]; {
		case '0' <= b && b <= '9', 'a' <= b|0x20 && b|0x20 <= 'f':
		case strings.IndexByte(":/.,-", b) >= 0:
			return text[:i], CSN(text[i+1:]), true
		default:
			return "", "", false
		}
	}
	return text, "", false
}
