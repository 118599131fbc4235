package row

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"logdump/trail/text"
)

// A time is stored as text, and stays text: it may lack a date or a clock, and have any fraction and zone.

// TimeShape is a whole date and time. A value may be the start or the end of it.
const (
	TimeShape = "0000-00-00:00:00:00"
	hourAt    = len("0000-00-00:")
)

// wholeTime is the usual value: a date and a time to the second, with no fraction or zone.
type wholeTime [len(TimeShape)]byte

// appendWholeTime is a quick appendTime, for a value that has passed isWholeTime.
func appendWholeTime(dst []byte, b *wholeTime) []byte {
	dst = binary.LittleEndian.AppendUint64(dst, binary.LittleEndian.Uint64(b[:]))
	dst = append(dst, b[8], b[9], ' ')
	return binary.LittleEndian.AppendUint64(dst, binary.LittleEndian.Uint64(b[hourAt:]))
}

// appendWholeDigits is a quick AppendKey for a whole time.
func appendWholeDigits(dst []byte, b *wholeTime) []byte {
	start := len(dst)
	dst = append(dst, b[0], b[1], b[2], b[3], b[5], b[6], b[8], b[9], b[11], b[12], b[14], b[15], b[17], b[18])
	return dst[:start+len(trimEnd(dst[start:], '0'))]
}

// appendTime checks a stored time, and appends it with a blank before the hour.
func appendTime(dst, b []byte) ([]byte, bool) {
	for len(b) > 0 && (b[len(b)-1] == ' ' || b[len(b)-1] == 0) {
		b = b[:len(b)-1]
	}
	hasDate := len(b) >= len(TimeShape) && isWholeTime((*wholeTime)(b)) || fitsShape(b, TimeShape)
	isTime := hasDate || fitsShape(b, TimeShape[hourAt:])
	if !isTime || len(b) < len("0000") || !text.IsPlain(b) {
		return dst, false
	}
	dst = append(dst, b...)
	if hasDate && len(b) > hourAt {
		dst[len(dst)-len(b)+hourAt-1] = ' '
	}
	return dst, true
}

// isWholeTime is a quick fitsShape for the usual value, eight bytes at a time.
func isWholeTime(b *wholeTime) bool {
	// XOR with the shape leaves 0 to 9 of a digit, and 0 of a separator. The
	// sum with room, 0x76 for a digit and 0x7f for a separator, then sets the top bit of each byte that is more.
	wrong := func(at int, shape, room uint64) uint64 {
		x := binary.BigEndian.Uint64(b[at:]) ^ shape
		return x | (x + room)
	}
	return (wrong(0, 0x303030302d30302d, 0x767676767f76767f)| // 0000-00-
		wrong(8, 0x30303a30303a3030, 0x76767f76767f7676)| // 00:00:00
		wrong(11, 0x30303a30303a3030, 0x76767f76767f7676))&0x8080808080808080 == 0
}

func fitsShape(b []byte, shape string) bool {
	return ShapedLength(b, shape) == min(len(b), len(shape))
}

// ShapedLength returns how many bytes at the start of b have that shape, in which 0 is any digit and a colon may be a blank.
func ShapedLength(b []byte, shape string) int {
	for i, c := range b[:min(len(b), len(shape))] {
		if isDigit(c) {
			c = '0'
		}
		if c != shape[i] && (c != ' ' || shape[i] != ':') {
			return i
		}
	}
	return min(len(b), len(shape))
}

// The layouts of a moment's digits. A fraction follows.
const (
	dateDigits  = "20060102"
	clockDigits = "150405"
)

// moment is a value of kind Time as its digits alone, which order as it does.
type moment struct {
	digits  [len(dateDigits+clockDigits) + 12]byte // zeros where it has none
	hasDate bool
	zone    []byte
}

func readMoment(value []byte) (m moment) {
	copy(m.digits[:], "00000000000000000000000000")
	m.hasDate = len(value) == 4 || len(value) > 4 && value[4] == '-'
	n, clockAt := 0, len("0000-00-00 ")
	if !m.hasDate {
		n, clockAt = len(dateDigits), 0
	}
	for i, c := range value {
		switch {
		case isDigit(c):
			if n < len(m.digits) {
				m.digits[n] = c
				n++
			}
		case i >= clockAt && c != ':' && c != '.':
			m.zone = bytes.TrimLeft(value[i:], " ")
			return m
		}
	}
	return m
}

func compareMoments(stored, other []byte) (int, error) {
	a, b := readMoment(stored), readMoment(other)
	if a.hasDate != b.hasDate {
		return 0, ErrNoDate
	}
	if len(b.zone) > 0 && !bytes.Equal(a.zone, b.zone) {
		if moved := a.moveTo(b.zone); !moved {
			return 0, ErrOtherZone
		}
	}
	return bytes.Compare(a.digits[:], b.digits[:]), nil
}

// moveTo sets the clock to that of another zone, if both zones are offsets.
func (m *moment) moveTo(zone []byte) bool {
	const layout = dateDigits + clockDigits
	from, knownFrom := zoneOffset(m.zone)
	to, knownTo := zoneOffset(zone)
	clock, err := time.Parse(layout, string(m.digits[:len(layout)]))
	if !knownFrom || !knownTo || err != nil {
		return false
	}
	clock.Add(to-from).AppendFormat(m.digits[:0], layout)
	return true
}

// addZoneToKey completes b[start:], the key of a time. A time with an offset is moved to UTC, so that
// equal instants get equal keys. Any other zone is appended by its name.
func addZoneToKey(b []byte, start int, value []byte) []byte {
	m := readMoment(value)
	if len(m.zone) > 0 && m.moveTo([]byte("Z")) {
		return append(append(b[:start], trimEnd(m.digits[:], '0')...), 'Z')
	}
	return append(b, m.zone...)
}

func zoneOffset(zone []byte) (time.Duration, bool) {
	if name := string(zone); name == "Z" || name == "UTC" || name == "GMT" {
		return 0, true
	}
	if len(zone) != len("+09:00") || zone[0] != '+' && zone[0] != '-' {
		return 0, false
	}
	offset, err := time.ParseDuration(string(zone[:3]) + "h" + string(zone[4:]) + "m")
	return offset, err == nil
}

var typedMoment = text.LazyRegexp(`^(?:(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[ T:]+|$))?` +
	`(?:(\d\d?)(?::(\d\d)(?::(\d\d)(?:\.(\d{1,12}))?)?)?( [-+A-Z]\S*|[-+]\d\d:\d\d|Z)?)?$`)

// typedParts describes the groups of typedMoment, from the year to the fraction.
var typedParts = [...]struct {
	after   string // what separates it from the part before
	highest int    // of a part that has two digits, or 0
}{{}, {"-", 12}, {"-", 31}, {" ", 23}, {":", 59}, {":", 60}, {after: "."}}

// parseMoment puts a typed date or time in the form of a stored one.
func parseMoment(typed string) ([]byte, bool) {
	const year, minute, zoneName = 1, 5, 8 // groups of typedMoment
	parts := typedMoment().FindStringSubmatch(typed)
	if parts == nil || parts[year] == "" && parts[minute] == "" {
		return nil, false
	}
	var b []byte
	for i, form := range typedParts {
		part := parts[year+i]
		if part == "" {
			continue
		}
		if len(b) > 0 {
			b = append(b, form.after...)
		}
		if form.highest == 0 {
			b = append(b, part...)
			continue
		}
		n, _ := strconv.Atoi(part) // it is digits
		if n > form.highest {
			return nil, false
		}
		b = fmt.Appendf(b, "%02d", n)
	}
	if zone := strings.TrimSpace(parts[zoneName]); zone != "" {
		b = append(append(b, ' '), zone...)
	}
	return b, true
}

// HasZone reports whether the value is a time that names its zone.
func (v Value) HasZone() bool { return v.Kind == Time && len(readMoment(v.Bytes).zone) > 0 }

// LastInstant returns the upper bound of the day, minute or second that a time from Parse
// names. It fills the missing digits with nines, so the result is only good for comparing.
func (v Value) LastInstant() Value {
	m := readMoment(v.Bytes)
	nines := "9999-99-99 99:99:99.999999999999"
	if !m.hasDate {
		nines = nines[len("9999-99-99 "):]
	}
	clock := bytes.TrimRight(v.Bytes[:len(v.Bytes)-len(m.zone)], " ")
	return Value{Kind: Time, Bytes: slices.Concat(clock, []byte(nines[len(clock):]), v.Bytes[len(clock):])}
}
