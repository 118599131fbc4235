package format_test

import (
	"encoding/binary"
	"slices"
	"testing"

	"logdump/trail/format"
)

// Every field has a value of its own, and each entry has a further part to pass over, as Extract writes them.
func TestEachFieldOfADefinition(t *testing.T) {
	for order, by := range map[format.ByteOrder]binary.AppendByteOrder{format.BigEndian: binary.BigEndian, format.LittleEndian: binary.LittleEndian} {
		u16 := func(n int) []byte { return by.AppendUint16(nil, uint16(n)) }
		u32 := func(n int) []byte { return by.AppendUint32(nil, uint32(n)) }
		sized := func(parts ...[]byte) []byte {
			return append(u16(len(slices.Concat(parts...))), slices.Concat(parts...)...)
		}
		token := func(id byte, parts ...[]byte) []byte { return append([]byte{id, 0}, sized(parts...)...) }

		body, want := u16(4), []format.Column(nil)
		for _, c := range []struct {
			flags                     int
			key, nullable, elementary bool
		}{{0x21, true, false, true}, {0x22, false, true, true}, {0x20, false, false, true}, {0x03, true, true, false}} {
			fields := sized(sized([]byte("AMOUNT")), u16(134), u32(8), u32(11), u32(12), u32(13), u32(14), u32(70_000), u32(-1),
				u16(-9), u16(3), u16(4), u16(5), u16(-2), u32(c.flags))
			body = append(body, sized(fields, sized([]byte{1, 2, 3}))...)
			want = append(want, format.Column{
				Name: "AMOUNT", Type: 134, InternalLength: 8, ExternalLength: 11, BinaryLength: 12, TableLength: 13, CharLength: 14,
				FetchOffset: 70_000, Charset: format.DatabaseCharset, NativeType: -9, SubType: 3, MostSignificant: 4, LeastSignificant: 5,
				Scale: -2, Key: c.key, Nullable: c.nullable, Elementary: c.elementary,
			})
		}
		properties := token(2, token(1, token(1, u16(2))), token(7, []byte("unknown")))
		data := token(0x30, token(1, u16(11)), properties, token(3, body))
		if def, err := format.ParseDefinition(data, order); err != nil || def.Version != 11 || !slices.Equal(def.Columns, want) {
			t.Errorf("%s: got %+v, %v\nwant %+v", order, def, err, want)
		}
		for name, broken := range map[string][]byte{"cut": body[:len(body)-1], "too long": append(slices.Clone(body), 0)} {
			if _, err := format.ParseDefinition(token(0x30, token(1, u16(11)), token(3, broken)), order); err == nil {
				t.Errorf("%s: a list of columns that is %s was read", order, name)
			}
		}
	}
}
