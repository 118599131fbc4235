package mask

import (
	"bytes"
	"fmt"
	"strconv"
	"time"

	"logdump/trail/row"
	"logdump/trail/text"
)

const dateSize = len("0000-00-00")

// field is a run of decimal digits that counts up to radix.
type field struct {
	text  []byte
	radix uint32
}

func (f field) value() (value uint32) {
	for _, c := range f.text {
		value = value*10 + uint32(c-'0')
	}
	return value
}

func (f field) set(value uint32) {
	for at := len(f.text) - 1; at >= 0; at-- {
		f.text[at] = '0' + byte(value%10)
		value /= 10
	}
}

// maskFields permutes the fields in place until done. Each must be below its radix.
func (m *Masker) maskFields(fields []field, d domain, done func() bool) {
	m.digits = m.digits[:0]
	for _, f := range fields {
		m.digits = append(m.digits, digit{f.value(), f.radix})
	}
	for {
		m.scrambler.permute(m.digits, d)
		for i, f := range fields {
			f.set(m.digits[i].value)
		}
		if done() {
			return
		}
	}
}

// splitFields appends the numbers in b. A two-digit number that is below radixAt
// its place is one field of that radix. Of any other number, each digit is a field.
func splitFields(fields []field, b []byte, radixAt func(at int) uint32) []field {
	for at := 0; at < len(b); at++ {
		length := countDigits(b[at:])
		f := field{b[at : at+length], radixAt(at)}
		if length == 2 && f.value() < f.radix {
			fields = append(fields, f)
		} else {
			for i := range length {
				fields = append(fields, field{b[at+i:][:1], 10})
			}
		}
		at += length
	}
	return fields
}

func countDigits(b []byte) (n int) {
	for n < len(b) && b[n]-'0' <= 9 {
		n++
	}
	return n
}

// timeRadixes has the radix of the month, day, hour, minute and second, at their places in row.TimeShape.
var timeRadixes = [len(row.TimeShape) + 1]uint32{5: 13, 8: 32, 11: 24, 14: 60, 17: 60}

// maskTime masks a date, a time or both. Zeros at the end, such as the midnight
// of a plain date, stay, so that a time is replaced alike at any precision.
func (m *Masker) maskTime(value []byte) bool {
	start := 0                              // of the value in row.TimeShape
	if len(value) > 2 && value[2]-'0' > 9 { // the third byte is no digit, so it starts with the hour
		start = dateSize + 1
	}
	size := row.ShapedLength(value, row.TimeShape[start:])
	if size < len("0000") {
		return false
	}
	if start+size == len(row.TimeShape) && size < len(value) && value[size] == '.' {
		size += 1 + countDigits(value[size+1:])
	}
	m.keep(value[:size]) // for the separators
	out := m.at(value[:size])
	length, wasReal := significantLength(out, start), isRealDate(out, start)
	var room [32]field
	fields := splitFields(room[:0], out[:length], func(at int) uint32 {
		return timeRadixes[min(start+at, len(row.TimeShape))]
	})
	m.maskFields(fields, ofTime, func() bool { return significantLength(out, start) == length && isRealDate(out, start) == wasReal })
	m.maskZone(value[size:])
	return true
}

// significantLength returns where the date, the time or the fraction ends, whichever is the last that is not zero.
func significantLength(b []byte, start int) int {
	length := len(bytes.TrimRight(b, "0.: "))
	switch {
	case start+length > len(row.TimeShape):
		return length
	case start+length > dateSize || start > 0:
		return min(len(b), len(row.TimeShape)-start)
	}
	return min(len(b), dateSize)
}

// isRealDate reports whether the calendar has as much of the date as b gives.
func isRealDate(b []byte, start int) bool {
	if start > 0 {
		return true
	}
	date := [dateSize]byte([]byte("0001-01-01"))
	copy(date[:], bytes.TrimRight(b[:min(len(b), dateSize)], "-"))
	year := int(field{text: date[:4]}.value())
	month := time.Month(field{text: date[5:7]}.value())
	day := int(field{text: date[8:]}.value())
	if year == 0 || month < time.January || month > time.December {
		return false
	}
	if day <= 28 {
		return day > 0
	}
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Day() == day
}

var zoneOffset = text.LazyRegexp(`^( ?)([+-]\d\d)(?:(:?)(00|15|30|45))?$`)

// maskZone masks what follows a time. An offset becomes another, and a name UTC.
func (m *Masker) maskZone(rest []byte) {
	const westmost, eastmost = -12, 13
	zone := bytes.TrimRight(rest, " \x00")
	m.keep(rest[len(zone):]) // padding
	if len(zone) == 0 {
		return
	}
	out := m.at(zone)
	for i := range out {
		out[i] = ' '
	}
	parts := zoneOffset().FindSubmatch(zone)
	if parts == nil {
		if len(out) >= len(" UTC") {
			copy(out, " UTC")
		}
		return
	}
	hours, _ := strconv.Atoi(string(parts[2]))
	hours = min(max(hours, westmost), eastmost)
	m.digits = append(m.digits[:0], digit{uint32(hours - westmost), eastmost - westmost + 1})
	if len(parts[4]) > 0 {
		m.digits = append(m.digits, digit{field{text: parts[4]}.value() / 15, 4})
	}
	m.scrambler.permute(m.digits, ofZone)
	quarters := m.digits[len(m.digits)-1].value // cut off below, if the offset has no minutes
	copy(out, fmt.Sprintf("%s%+03d%s%02d", parts[1], int(m.digits[0].value)+westmost, parts[3], 15*quarters))
}

// radixAfter has the radix of an interval's months, hours, minutes and seconds, by the separator before them.
var radixAfter = map[byte]uint32{'-': 12, ' ': 24, ':': 60}

// maskInterval masks text such as +02 10:30:00.5 or -01-06, and fails for any other.
func (m *Masker) maskInterval(value []byte) bool {
	if len(bytes.Trim(value, "0123456789+-:. ")) > 0 {
		return false
	}
	m.keep(value) // for the sign and the separators
	out := m.at(value)
	first := bytes.IndexAny(out, "0123456789")
	fields := splitFields(nil, out, func(at int) uint32 {
		if at <= first || first < 0 {
			return 0
		}
		return radixAfter[out[at-1]]
	})
	m.maskFields(fields, ofInterval, func() bool { return true })
	return true
}
