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

// appendShort is appendScaled for up to eight digits and seven decimal places.
func appendShort(dst []byte, n uint32, scale uint) []byte {
	// Halve the digits three times, in all lanes of one word at once. The first digit ends up in the lowest byte.
	x := uint64(n/10000) | uint64(n%10000)<<32
	hundreds := x * 10486 >> 20 & 0x0000007f0000007f
	x = hundreds | (x-100*hundreds)<<16
	tens := x * 103 >> 10 & 0x000f000f000f000f
	x = tens | (x-10*tens)<<8

	zeros := min(uint(bits.TrailingZeros64(x))/8, 7-scale)
	x |= 0x3030303030303030
	point := len(dst) + int(8-zeros-scale)
	dst = binary.LittleEndian.AppendUint64(dst, x>>(8*zeros&63))[:point]
	if scale == 0 {
		return dst
	}
	return binary.LittleEndian.AppendUint64(append(dst, '.'), x>>(8*(8-scale)&63))[:point+1+int(scale)]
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
	points := (others(b[:8]) | others(b[8:16])<<8) & (1<<len(b) - 1)
	whole := bits.TrailingZeros64(points | 1<<len(b))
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
	a, negativeA := bytes.CutPrefix(a, []byte("-"))
	b, negativeB := bytes.CutPrefix(b, []byte("-"))
	switch {
	case negativeA && !negativeB:
		return -1
	case negativeB && !negativeA:
		return 1
	case negativeA:
		a, b = b, a
	}
	wholeA, fractionA, _ := bytes.Cut(a, []byte("."))
	wholeB, fractionB, _ := bytes.Cut(b, []byte("."))
	return cmp.Or(cmp.Compare(len(wholeA), len(wholeB)), bytes.Compare(wholeA, wholeB),
		bytes.Compare(bytes.TrimRight(fractionA, "0"), bytes.TrimRight(fractionB, "0")))
}
