package row

import (
	"encoding/hex"

	"logdump/trail/text"
)

// AppendKey appends bytes that are the same for keys that a database takes for equal. Each column adds at least three.
func (s *Schema) AppendKey(b []byte, key Row) []byte {
	for _, cell := range key {
		start := len(b)
		if cell.Kind == Null {
			b = append(b, 0xff, 0xff, 0xff)
			continue
		}
		b = AppendKey(b, cell.Value, s.Columns[cell.Index].Padded)
		if cell.Kind == Time {
			b = withZone(b, start, cell.Bytes)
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
		return append(text.AppendSafe(append(b, '\''), v.Bytes), '\'')
	}
	return append(b, v.Bytes...)
}
