package sheet

import (
	"encoding/hex"

	"logdump/trail/row"
)

// Value adds a column's value, as EXPORT writes it.
func (s *Sheet) Value(v row.Value) *Sheet {
	switch {
	case v.Kind == row.Null:
		return s.Null()
	case v.IsFinite():
		s.line = append(s.next(), v.Bytes...)
		return s
	case !v.IsBytes():
		return s.Text(string(v.Bytes))
	case s.in.format == JSON:
		return s.Object([]string{"hex"}, func() { s.Text(hex.EncodeToString(v.Bytes)) })
	}
	return s.Text("0x" + hex.EncodeToString(v.Bytes))
}
