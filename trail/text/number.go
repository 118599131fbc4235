package text

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"

	"logdump/trail"
)

// zeroDigits turns the result of eightDigits into ASCII.
const zeroDigits = '0' * ones

// eightDigits returns the digits of n, which is below 1e8, as 0 to 9 in a byte each. The first is in the lowest.
func eightDigits(n uint32) uint64 {
	// Halve the digits three times, in all lanes of one word at once: 8 to 4 and 4, then to pairs, then
	// to single digits. At these sizes x*10486>>20 is x/100, and x*103>>10 is x/10.
	x := uint64(n/10000) | uint64(n%10000)<<32
	hundreds := x * 10486 >> 20 & 0x0000007f0000007f
	x = hundreds | (x-100*hundreds)<<16
	tens := x * 103 >> 10 & 0x000f000f000f000f
	return tens | (x-10*tens)<<8
}

// AppendDecimal appends n / 10^scale, for up to eight digits and seven decimal places.
func AppendDecimal(dst []byte, n uint32, scale uint) []byte {
	// It writes all eight bytes, shifted to drop the leading zeros, and then cuts the slice to length.
	// The &63 changes nothing, but spares the compiler's check for a shift that is too wide.
	x := eightDigits(n)
	zeros := min(uint(bits.TrailingZeros64(x))/8, 7-scale) // one digit stays before the point
	x |= zeroDigits
	point := len(dst) + int(8-zeros-scale)
	dst = binary.LittleEndian.AppendUint64(dst, x>>(8*zeros&63))[:point]
	if scale == 0 {
		return dst
	}
	return binary.LittleEndian.AppendUint64(append(dst, '.'), x>>(8*(8-scale)&63))[:point+1+int(scale)]
}

// AppendInt is strconv.AppendInt in base 10, and faster for the numbers of a position.
func AppendInt(dst []byte, n int64) []byte {
	switch u := uint64(n); {
	case u < 10:
		return append(dst, '0'+byte(n))
	case u < 1e8:
		return AppendDecimal(dst, uint32(n), 0)
	case u < 1e9:
		dst = append(dst, '0'+byte(u/1e8))
	case u < 1e10:
		dst = append(dst, '0'+byte(u/1e9), '0'+byte(u/1e8%10))
	default:
		return strconv.AppendInt(dst, n, 10)
	}
	return binary.LittleEndian.AppendUint64(dst, eightDigits(uint32(uint64(n)%1e8))|zeroDigits)
}

// AppendPosition appends a position as it is typed: seqno:rba.
func AppendPosition(dst []byte, p trail.Position) []byte {
	return AppendInt(append(AppendInt(dst, int64(p.Seqno)), ':'), p.RBA)
}

// Ungroup drops the commas of a number such as 483,188,832. Other text stays as it is.
func Ungroup(s string) string {
	groups := strings.Split(strings.TrimPrefix(s, "-"), ",")
	last := len(groups) - 1
	groups[last], _, _ = strings.Cut(groups[last], ".")
	for i, group := range groups {
		isNumber := group != "" && strings.Trim(group, "0123456789") == ""
		rightLength := len(group) == 3 || i == 0 && len(group) < 3
		if !isNumber || !rightLength {
			return s
		}
	}
	return strings.ReplaceAll(s, ",", "")
}
