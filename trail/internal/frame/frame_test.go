package frame_test

import (
	"encoding/binary"
	"slices"
	"testing"

	"logdump/trail/format"
	"logdump/trail/internal/frame"
)

func token(order binary.AppendByteOrder, id byte, length int) []byte {
	return order.AppendUint16([]byte{id, 0}, uint16(length))
}

// record lays out parts, each an id and that many bytes. H says that D has four.
func record(order binary.AppendByteOrder, parts string, lengths []int) []byte {
	inner := append(order.AppendUint16(append(token(order, 'H', 36), 'E', 0, 0, 'A'), 4), make([]byte, 30)...)
	for i, id := range []byte(parts) {
		inner = append(append(inner, token(order, id, lengths[i])...), make([]byte, lengths[i])...)
	}
	return slices.Concat(token(order, 'G', len(inner)+8), inner, token(order, 'Z', len(inner)+8))
}

func TestShapes(t *testing.T) {
	for order, encoding := range map[format.ByteOrder]binary.AppendByteOrder{format.BigEndian: binary.BigEndian, format.LittleEndian: binary.LittleEndian} {
		for _, c := range []struct {
			parts   string
			lengths []int
			want    frame.Shape
			dataAt  uint16
		}{
			{"D", []int{4}, frame.Usual, 48},
			{"DT", []int{4, 0}, frame.Usual, 48},
			{"DT", []int{4, 300}, frame.Usual, 48},
			{"DU", []int{4, 3}, frame.Other, 48},
			{"DTU", []int{4, 3, 0}, frame.Other, 48},
			{"TD", []int{3, 4}, frame.Other, 55},
			{"DD", []int{4, 4}, frame.Other, 56},
			{"", nil, frame.Bad, 0},
			{"T", []int{4}, frame.Bad, 0},
			{"DT", []int{5, 3}, frame.Bad, 0},
			{"D\x00", []int{4, 0}, frame.Bad, 0},
		} {
			var f frame.Frame
			b := record(encoding, c.parts, c.lengths)
			if got := f.Decode(b, order); got != c.want || f.DataAt != c.dataAt || got != frame.Bad && int(f.Length) != len(b) {
				t.Errorf("%s %q: got shape %d and %+v", order, c.parts, got, f)
			}
			for cut := range b {
				if f.Decode(b[:cut], order) != frame.Bad {
					t.Errorf("%s %q is good with only %d bytes", order, c.parts, cut)
				}
			}
		}
	}
}
