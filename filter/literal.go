package filter

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"math"
	"regexp"
	"strconv"
	"strings"

	"logdump/trail/row"
	"logdump/trail/text"
)

// literal is a typed value as read for every type that a column may turn out to have.
type literal struct {
	comparison Comparison
	accepted   orderVerdicts
	text       []byte
	pattern    *regexp.Regexp // if the text holds wildcards
	number     []byte
	binary     []byte
	moment     *moment
}

func newLiteral(comparison Comparison, typed string) *literal {
	l := &literal{comparison: comparison, accepted: comparison.accepted(), text: []byte(typed), moment: typedMoment(typed)}
	if strings.ContainsAny(typed, "*?") && (comparison == Equal || comparison == NotEqual) {
		l.pattern = anchored(wildcards(typed))
	}
	if number, ok := row.AppendNumber(nil, []byte(text.Ungroup(typed))); ok {
		l.number = number
	}
	if binary, err := hex.DecodeString(strings.TrimPrefix(strings.ToLower(typed), "0x")); err == nil {
		l.binary = binary
	}
	return l
}

func (l *literal) fits(kind row.Kind) bool {
	switch kind {
	case row.Number, row.Float:
		return l.number != nil || l.pattern != nil
	case row.Time:
		return l.moment != nil || l.pattern != nil
	case row.Binary:
		return l.binary != nil
	}
	return true
}

// compareLiterals orders two typed values as the first type that both can be.
func compareLiterals(typedA, typedB string) (int, bool) {
	switch a, b := newLiteral(Less, typedA), newLiteral(Less, typedB); {
	case a.number != nil && b.number != nil:
		return row.CompareNumbers(a.number, b.number), true
	case a.moment != nil && b.moment != nil:
		n := min(len(a.moment.digits), len(b.moment.digits))
		return bytes.Compare(a.moment.digits[:n], b.moment.digits[:n]), true
	}
	return strings.Compare(typedA, typedB), true
}

func (l *literal) judge(m *Matcher, column *row.Column, v row.Value) verdict {
	value, wanted := v.Bytes, l.text
	if v.Kind == row.Text && column.Padded {
		value, wanted = bytes.TrimRight(value, " "), bytes.TrimRight(wanted, " ")
	}
	switch {
	case v.Kind == row.Null:
		return no
	case l.pattern != nil && !v.IsBytes():
		return verdictOf(l.pattern.Match(value) == (l.comparison == Equal))
	case v.Kind == row.Text:
		return l.accepted.of(bytes.Compare(value, wanted))
	case v.Kind == row.Number && l.number != nil:
		return l.accepted.of(row.CompareNumbers(value, l.number))
	case v.Kind == row.Float && l.number != nil:
		stored, _ := strconv.ParseFloat(string(value), 64)
		typed, _ := strconv.ParseFloat(string(l.number), 64)
		if math.IsNaN(stored) {
			return verdictOf(l.comparison == NotEqual)
		}
		return l.accepted.of(cmp.Compare(stored, typed))
	case v.Kind == row.Time && l.moment != nil && !bytes.HasSuffix(value, []byte(l.moment.zone)):
		return m.doubts("the value is in another time zone")
	case v.Kind == row.Time && l.moment != nil && l.moment.hasDate == hasDate(value):
		return l.accepted.of(l.moment.order(value, l.comparison))
	case v.Kind == row.Binary && l.binary != nil:
		return l.accepted.of(bytes.Compare(value, l.binary))
	case v.Kind == row.BadText || v.Kind == row.Opaque:
		return m.doubts(Doubt(column.WhyBytes(v)))
	}
	return m.doubts("the value typed is not of the column's type")
}

// moment is a date or a time as its digits alone, which order as it does.
type moment struct {
	digits  []byte
	hasDate bool
	zone    string
}

func typedMoment(typed string) *moment {
	shape := regexp.MustCompile(`^(?:(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[ T:]+|$))?(?:(\d\d?)(?::(\d\d)(?::(\d\d)(?:\.(\d+))?)?)?)?( [-+A-Z]\S*)?$`)
	parts := shape.FindStringSubmatch(typed)
	if parts == nil || parts[1] == "" && parts[5] == "" {
		return nil
	}
	m := &moment{hasDate: parts[1] != "", zone: parts[8]}
	for i, part := range parts[1:8] {
		if len(part) == 1 && i < 6 {
			part = "0" + part
		}
		m.digits = append(m.digits, part...)
	}
	return m
}

func hasDate(value []byte) bool { return len(value) > 4 && value[4] == '-' }

// order compares a stored value, zone aside, with the moment. A moment stands
// for its whole day or second, except that "after" is after its start: of the
// two readings, that one hides fewer rows.
func (m *moment) order(value []byte, comparison Comparison) int {
	var buffer [32]byte
	digits := buffer[:0]
	for i, c := range value {
		if '0' <= c && c <= '9' {
			digits = append(digits, c)
		} else if c != ':' && c != '.' && i > len("0000-00-00") {
			break
		}
	}
	for len(digits) < len(m.digits) {
		digits = append(digits, '0')
	}
	order := bytes.Compare(digits[:len(m.digits)], m.digits)
	if order == 0 && comparison == Greater && len(bytes.TrimRight(digits[len(m.digits):], "0")) > 0 {
		return 1
	}
	return order
}
