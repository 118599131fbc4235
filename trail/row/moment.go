package row

import (
	"bytes"
	"strconv"
	"strings"
	"time"

	"logdump/trail/text"
)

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
		case c-'0' <= 9 && n < len(m.digits):
			m.digits[n] = c
			n++
		case c-'0' > 9 && c != ':' && c != '.' && i >= clockAt:
			m.zone = bytes.TrimLeft(value[i:], " ")
			return m
		}
	}
	return m
}

func compareMoments(stored, other []byte) (int, error) {
	a, b := readMoment(stored), readMoment(other)
	switch {
	case a.hasDate != b.hasDate:
		return 0, ErrOtherType
	case len(b.zone) > 0 && !bytes.Equal(a.zone, b.zone) && !a.moveTo(b.zone):
		return 0, ErrOtherZone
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

// withZone makes the key of a time, from start on in b, that of its instant. A zone that is not an offset counts by its name.
func withZone(b []byte, start int, value []byte) []byte {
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

// parseMoment puts a typed date or time in the form of a stored one.
func parseMoment(typed string) ([]byte, bool) {
	parts := typedMoment().FindStringSubmatch(typed)
	if parts == nil || parts[1] == "" && parts[5] == "" {
		return nil, false
	}
	var b []byte
	for i, part := range parts[1:8] {
		if n, _ := strconv.Atoi(part); i > 0 && i < 6 && n > [...]int{1: 12, 31, 23, 59, 60}[i] {
			return nil, false
		}
		if len(b) > 0 && part != "" {
			b = append(b, " -- ::."[i])
		}
		if len(part) == 1 && i < 6 {
			b = append(b, '0')
		}
		b = append(b, part...)
	}
	if zone := strings.TrimSpace(parts[8]); zone != "" {
		b = append(append(b, ' '), zone...)
	}
	return b, true
}

// HasZone reports whether the value is a time that names its zone.
func (v Value) HasZone() bool { return v.Kind == Time && len(readMoment(v.Bytes).zone) > 0 }

// LastInstant returns a bound for a time from Parse: no instant of the day,
// minute or second that it names is later, and no other lies between.
func (v Value) LastInstant() Value {
	m, nines := readMoment(v.Bytes), "9999-99-99 99:99:99.999999999999"
	if !m.hasDate {
		nines = nines[len("9999-99-99 "):]
	}
	clock := bytes.TrimRight(v.Bytes[:len(v.Bytes)-len(m.zone)], " ")
	return Value{Kind: Time, Bytes: bytes.Join([][]byte{clock, []byte(nines[len(clock):]), v.Bytes[len(clock):]}, nil)}
}
