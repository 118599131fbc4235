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

// Values adds a list of values. CSV gives one as it is, and several as JSON,
// since a value may be empty or hold blanks.
func (s *Sheet) Values(values []row.Value) *Sheet {
	if s.in.format == CSV && len(values) == 1 {
		return s.Value(values[0])
	}
	return s.array(func() {
		for _, v := range values {
			s.Value(v)
		}
	})
}
