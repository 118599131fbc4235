package row

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/bits"
	"strconv"
)

// maxScale bounds scales and exponents, which become that many zeros.
const maxScale = 400

// appendScaled appends digits / 10^scale, keeping every decimal place.
func appendScaled(dst, digits []byte, negative bool, scale int) []byte {
	for len(digits) > 0 && digits[0] == '0' {
		digits = digits[1:]
	}
	if negative && len(digits) > 0 {
		dst = append(dst, '-')
	}
	whole := max(len(digits)-max(scale, 0), 0)
	dst = append(dst, digits[:whole]...)
	if whole == 0 {
		dst = append(dst, '0')
	} else {
		dst = appendZeros(dst, -scale)
	}
	if scale > 0 {
		dst = append(dst, '.')
		dst = appendZeros(dst, scale-len(digits))
		dst = append(dst, digits[whole:]...)
	}
	return dst
}

// isPlainNumber reports whether a number is short, positive and needs nothing of AppendNumber, as
// most are: digits with no leading zero, and at most one point, which has digits on both sides.
func isPlainNumber(b []byte) bool {
	if len(b) == 0 || len(b) > 16 || cap(b) < 16 {
		return false
	}
	notDigits := nonDigits(b[:8])
	if len(b) > 8 {
		notDigits |= nonDigits(b[8:16]) << 8
	}
	end := uint64(1) << (len(b) & 31) // with the mask, the compiler adds no test for too large a shift
	notDigits &= end - 1
	whole := bits.TrailingZeros64(notDigits | end) // the digits before the point

	if notDigits&(notDigits-1) != 0 { // there are several
		return false
	}
	if whole == 0 || whole == len(b)-1 {
		return false
	}
	if b[0] == '0' && whole > 1 {
		return false
	}
	// c must be the point or, if there is none, the last digit. In ASCII only '/' lies between '.' and the digits.
	c := b[min(whole, len(b)-1)]
	return c-'.' <= '9'-'.' && c != '/'
}

// nonDigits looks at eight bytes at once, and returns a bit for each that is not a digit.
func nonDigits(b []byte) uint64 {
	const gather = 0x0102040810204080 // a product with it has the low bit of each byte in its top byte

	x := binary.LittleEndian.Uint64(b) ^ '0'*ones // a digit becomes 0 to 9
	over := (x | (x&^tops + 0x76*ones)) & tops    // adding 0x76 to more than 9 sets the byte's top bit
	return (over >> 7) * gather >> 56
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func appendZeros(dst []byte, n int) []byte {
	for range n {
		dst = append(dst, '0')
	}
	return dst
}

// AppendNumber appends a decimal number in plain notation, as JSON and SQL
// both take it: ".5" becomes "0.5" and "1.2E+3" becomes "1200".
func AppendNumber(dst, number []byte) ([]byte, bool) {
	number = bytes.Trim(number, " ")
	negative := isNegative(number)
	if negative || len(number) > 0 && number[0] == '+' {
		number = number[1:]
	}
	var buffer [64]byte
	digits := buffer[:0]
	scale, point := 0, false
	for i, c := range number {
		if isDigit(c) {
			digits = append(digits, c)
			if point {
				scale++
			}
			continue
		}
		if c == '.' && !point {
			point = true
			continue
		}
		if c != 'e' && c != 'E' {
			return dst, false
		}
		exponent, err := strconv.Atoi(string(number[i+1:]))
		if err != nil || exponent < -maxScale || exponent > maxScale {
			return dst, false
		}
		scale -= exponent
		break
	}
	if len(digits) == 0 {
		return dst, false
	}
	return appendScaled(dst, digits, negative, scale), true
}

// CompareNumbers orders two numbers in the notation of AppendNumber.
func CompareNumbers(a, b []byte) int {
	sign := 1
	negativeA, negativeB := isNegative(a), isNegative(b)
	switch {
	case negativeA && negativeB:
		sign = -1
	case negativeA:
		return -1
	case negativeB:
		return 1
	}
	// Up to the first point or end, the longer one is greater. Failing that, the first digit that differs decides.
	order, i := 0, 0
	for ; isWholeAt(a, i) && isWholeAt(b, i); i++ {
		if order == 0 {
			order = cmp.Compare(a[i], b[i])
		}
	}
	switch {
	case isWholeAt(a, i):
		return sign
	case isWholeAt(b, i):
		return -sign
	case order == 0:
		order = bytes.Compare(fraction(a, i), fraction(b, i))
	}
	return sign * order
}

func isNegative(number []byte) bool { return len(number) > 0 && number[0] == '-' }

// isWholeAt reports whether the digits before a number's point go on at i.
func isWholeAt(number []byte, i int) bool { return i < len(number) && number[i] != '.' }

// fraction returns the digits after a number's point, without the zeros at their end.
func fraction(number []byte, point int) []byte {
	return trimEnd(number[min(point+1, len(number)):], '0')
}
