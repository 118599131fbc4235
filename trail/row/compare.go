package row

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"math"
	"strconv"
	"strings"

	"logdump/trail/text"
)

// Why two values have no order.
var (
	ErrOtherType = errors.New("the values are of different types")
	ErrNoDate    = errors.New("a time with no date cannot be compared with one that has a date; write times as 2026-03-02 09:30:00")
	ErrOtherZone = errors.New("the value is in another time zone")
)

// Parse reads what a person typed as a value of that kind: numbers in digits,
// times as 2026-03-02 09:30:00 or a part of that, and binary data in hex.
func Parse(kind Kind, typed string) (Value, bool) {
	switch kind {
	case Text:
		return Value{Kind: Text, Bytes: []byte(typed)}, true
	case Number, Float:
		number, ok := AppendNumber(nil, []byte(typed))
		return Value{Kind: kind, Bytes: number}, ok
	case Time:
		moment, ok := parseMoment(typed)
		return Value{Kind: Time, Bytes: moment}, ok
	case Binary:
		binary, err := hex.DecodeString(strings.TrimPrefix(strings.ToLower(typed), "0x"))
		return Value{Kind: Binary, Bytes: binary}, err == nil
	}
	return Value{}, false
}

// Compare orders a stored value against another as SQL does: text by its bytes
// in UTF-8, and NaN above all numbers. With padded, blanks at the end of text do
// not count. A time is taken as the clock showed it, unless other names a zone.
func Compare(stored, other Value, padded bool) (int, error) {
	a, b := stored.Bytes, other.Bytes
	switch {
	case stored.Kind == Number && other.Kind == Number:
		return CompareNumbers(a, b), nil
	case stored.isNumeric() && other.isNumeric():
		return cmp.Compare(-parseFloat(b), -parseFloat(a)), nil // negated and swapped, as cmp puts NaN lowest
	case stored.Kind != other.Kind || stored.Kind == BadText || stored.Kind == Opaque:
		return 0, ErrOtherType
	case stored.Kind == Time:
		return compareMoments(a, b)
	case stored.Kind == Text && padded:
		return bytes.Compare(trimEnd(a, ' '), trimEnd(b, ' ')), nil
	}
	return bytes.Compare(a, b), nil
}

func (v Value) isNumeric() bool { return v.Kind == Number || v.Kind == Float }

// AppendKey appends bytes that are the same for values of one kind that are
// equal, for use in a set. The zone of a time is left out.
func AppendKey(dst []byte, v Value, padded bool) []byte {
	switch v.Kind {
	case Float:
		return strconv.AppendUint(dst, math.Float64bits(parseFloat(v.Bytes)+0), 16) // the sum makes -0 into 0
	case Time:
		m := readMoment(v.Bytes)
		return append(dst, trimEnd(m.digits[:], '0')...)
	}
	return append(dst, v.Trimmed(padded).Bytes...)
}

// Trimmed returns the value without what makes no difference to it: the zeros
// at the end of a fraction and, with padded, the blanks at the end of text.
func (v Value) Trimmed(padded bool) Value {
	switch {
	case v.Kind == Text && padded:
		v.Bytes = trimEnd(v.Bytes, ' ')
	case v.Kind == Number && v.Bytes[len(v.Bytes)-1] == '0' && bytes.IndexByte(v.Bytes, '.') >= 0:
		v.Bytes = trimEnd(trimEnd(v.Bytes, '0'), '.')
	}
	return v
}

func trimEnd(b []byte, filler byte) []byte {
	for len(b) > 0 && b[len(b)-1] == filler {
		b = b[:len(b)-1]
	}
	return b
}

func parseFloat(b []byte) float64 {
	f, _ := strconv.ParseFloat(string(b), 64) // too large a number is infinite
	return f
}

// AppendKey appends bytes that are the same for keys that a database takes for equal.
// Each value is followed by its length in three bytes, so that no two keys run together. NULL is an impossible length.
func (s *Schema) AppendKey(b []byte, key Row) []byte {
	for i := range key {
		cell, start := &key[i], len(b)
		switch {
		case cell.Kind == Null:
			b = append(b, 0xff, 0xff, 0xff)
			continue
		case cell.Kind == Time && cell.Bare:
			b = appendWholeDigits(b, (*wholeTime)(cell.Bytes))
		case cell.Kind == Time:
			b = addZoneToKey(AppendKey(b, cell.Value, false), start, cell.Bytes)
		default:
			b = AppendKey(b, cell.Value, s.Columns[cell.Index].Padded)
		}
		n := len(b) - start
		b = append(b, byte(n), byte(n>>8), byte(n>>16))
	}
	return b
}

// AppendKeyText appends a key as people read it: ID = 5, CODE = 'a'.
func (s *Schema) AppendKeyText(b []byte, key Row) []byte {
	for i, cell := range key {
		if i > 0 {
			b = append(b, ", "...)
		}
		b = text.AppendSafe(b, s.Name(cell.Index))
		b = AppendText(append(b, " = "...), cell.Value)
	}
	return b
}

// AppendText spells a value so that no two look alike: text is in quotes,
// which also shows its padding, and NULL and absent are not.
func AppendText(b []byte, v Value) []byte {
	switch {
	case v.Kind == Absent:
		return append(b, "(absent)"...)
	case v.Kind == Null:
		return append(b, "NULL"...)
	case v.IsBytes():
		return hex.AppendEncode(append(b, "0x"...), v.Bytes)
	case v.Kind == Text:
		inner := v.Bytes
		if bytes.IndexByte(inner, '\'') >= 0 { // doubled, so that it can be typed in a condition
			inner = bytes.ReplaceAll(inner, []byte("'"), []byte("''"))
		}
		return append(text.AppendSafe(append(b, '\''), inner), '\'')
	}
	return append(b, v.Bytes...)
}
