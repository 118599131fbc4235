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
		dst = append(appendZeros(append(dst, '.'), scale-len(digits)), digits[whole:]...)
	}
	return dst
}

// isPlainNumber reports whether a number is short, positive and needs nothing of AppendNumber, as most are.
func isPlainNumber(b []byte) bool {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	if len(b) == 0 || len(b) > 16 || cap(b) < 16 {
		return false
	}
	// A bit for each byte that is not a digit.
	others := func(word []byte) uint64 {
		x := binary.LittleEndian.Uint64(word) ^ '0'*ones
		return (x | (x&^tops + 0x76*ones)) & tops >> 7 * 0x0102040810204080 >> 56
	}
	points := others(b[:8])
	if len(b) > 8 {
		points |= others(b[8:16]) << 8
	}
	points &= 1<<(len(b)&31) - 1
	whole := bits.TrailingZeros64(points | 1<<(len(b)&31))
	if points&(points-1) != 0 || whole == 0 || whole == len(b)-1 || b[0] == '0' && whole > 1 {
		return false
	}
	last := b[min(whole, len(b)-1)] // the point, or failing that a digit
	return last-'.' <= '9'-'.' && last != '/'
}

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
	negative := len(number) > 0 && number[0] == '-'
	if negative || len(number) > 0 && number[0] == '+' {
		number = number[1:]
	}
	var buffer [64]byte
	digits, scale, point := buffer[:0], 0, false
	for i, c := range number {
		if '0' <= c && c <= '9' {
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
		exponent, err := strconv.Atoi(string(number[i+1:]))
		if c|0x20 != 'e' || err != nil || exponent < -maxScale || exponent > maxScale {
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
	switch negativeA, negativeB := len(a) > 0 && a[0] == '-', len(b) > 0 && b[0] == '-'; {
	case negativeA && negativeB:
		sign = -1
	case negativeA:
		return -1
	case negativeB:
		return 1
	}
	// Up to the first point or end, the longer one is greater. Failing that, the first digit that differs decides.
	order, i := 0, 0
	for ; i < len(a) && a[i] != '.' && i < len(b) && b[i] != '.'; i++ {
		if order == 0 {
			order = cmp.Compare(a[i], b[i])
		}
	}
	switch {
	case i < len(a) && a[i] != '.':
		return sign
	case i < len(b) && b[i] != '.':
		return -sign
	case order == 0:
		order = bytes.Compare(trimEnd(a[min(i+1, len(a)):], '0'), trimEnd(b[min(i+1, len(b)):], '0'))
	}
	return sign * order
}
