package mask

import (
	"bytes"
	"math"
	"slices"
	"strconv"

	"logdump/trail/format"
	"logdump/trail/row"
)

// A number keeps its sign, and how many digits it has on each side of the
// point. It is then replaced in the same way however it is stored, and still
// fits its column.

// integerLimits are where the integer types end. Masking never moves a whole number across one.
var integerLimits = [...]uint64{math.MaxInt16, math.MaxUint16, math.MaxInt32, math.MaxUint32, math.MaxInt64}

// number is the digits of a decimal number, as text that is masked in place.
type number struct {
	whole, fraction []byte
	negative        bool
}

// significant leaves out the zeros at either end, but for that of the number 0.
func (n number) significant() number {
	whole, fraction := bytes.TrimLeft(n.whole, "0"), bytes.TrimRight(n.fraction, "0")
	if len(whole)+len(fraction) == 0 {
		whole = n.whole[max(len(n.whole)-1, 0):]
	}
	return number{whole, fraction, n.negative && (len(fraction) > 0 || string(whole) != "0")}
}

// integerType returns how many of the integer types are too small for a whole number.
func (n number) integerType() int {
	if len(n.fraction) > 0 || len(n.whole) < len("32767") || len(n.whole) > len("18446744073709551615") {
		return 0
	}
	value, err := strconv.ParseUint(string(n.whole), 10, 64)
	if err != nil {
		return len(integerLimits) + 1
	}
	if n.negative {
		value-- // a signed type reaches one further below zero
	}
	tooSmall, _ := slices.BinarySearch(integerLimits[:], value)
	return tooSmall
}

// maskNumber permutes the digits in place. The first and the last significant digit stay other than 0, so the number keeps its length.
func (m *Masker) maskNumber(n number) {
	n = n.significant()
	m.digits = m.digits[:0]
	for _, side := range [...][]byte{n.whole, n.fraction} {
		for _, c := range side {
			m.digits = append(m.digits, digit{uint32(c - '0'), 10})
		}
	}
	// A digit that must not become 0 has nine values, and 9 takes the place of 0.
	nonZero := func(d *digit) { *d = digit{d.value % 9, 9} }
	mayBeZero := len(n.whole) == 1 && !n.negative && len(n.fraction) == 0
	if len(n.whole) > 0 && !mayBeZero {
		nonZero(&m.digits[0])
	}
	if len(n.fraction) > 0 {
		nonZero(&m.digits[len(m.digits)-1])
	}
	integerType := n.integerType()
	for {
		m.scrambler.permute(m.digits, ofNumber+domain(len(n.fraction)))
		rest := m.digits
		for _, side := range [...][]byte{n.whole, n.fraction} {
			for i := range side {
				side[i] = '0' + byte(rest[i].value)
				if rest[i] == (digit{0, 9}) {
					side[i] = '9'
				}
			}
			rest = rest[len(side):]
		}
		if n.integerType() == integerType {
			return
		}
	}
}

// maskDecimal masks a number that is stored as text.
func (m *Masker) maskDecimal(value []byte) bool {
	var isNumber bool
	m.text, isNumber = row.AppendNumber(m.text[:0], value)
	if !isNumber {
		return false
	}
	m.keep(value) // for the sign, the point and the exponent
	mantissa, negative := bytes.CutPrefix(bytes.Trim(m.at(value), " +"), []byte("-"))
	if exponent := slices.IndexFunc(mantissa, func(c byte) bool { return c > '9' }); exponent >= 0 {
		mantissa = mantissa[:exponent]
	}
	whole, fraction, _ := bytes.Cut(mantissa, []byte("."))
	m.maskNumber(number{whole, fraction, negative})
	return true
}

// maskInteger masks big-endian bytes, which stand for that integer divided by 10^scale.
func (m *Masker) maskInteger(value []byte, signed bool, scale int) {
	var magnitude uint64
	for _, b := range value {
		magnitude = magnitude<<8 | uint64(b)
	}
	largest := uint64(math.MaxUint64) >> (64 - 8*len(value))
	negative := signed && value[0] >= 0x80
	switch {
	case negative:
		magnitude = -magnitude & largest
		largest = largest/2 + 1
	case signed:
		largest /= 2
	}
	m.text = strconv.AppendUint(m.text[:0], largest, 10)
	if maxDigits := len(m.text); scale < 0 || scale >= maxDigits {
		scale = 0 // of the numbers with so many decimals, hardly any would fit the type
	}
	m.text = m.text[:0]
	for range scale {
		m.text = append(m.text, '0')
	}
	m.text = strconv.AppendUint(m.text, magnitude, 10)
	point := len(m.text) - scale
	for {
		m.maskNumber(number{m.text[:point], m.text[point:], negative})
		if masked, err := strconv.ParseUint(string(m.text), 10, 64); err == nil && masked <= largest {
			magnitude = masked
			break
		}
	}
	if negative {
		magnitude = -magnitude
	}
	format.BigEndian.Put(m.at(value), magnitude)
}
