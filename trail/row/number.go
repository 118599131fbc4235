package row

import (
	"bytes"
	"cmp"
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
