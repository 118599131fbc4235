package trailtest

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"time"

	"logdump/trail"
)

const databaseName = "SHOP"

// The kinds of metadata record, as OrigNode holds them.
const databaseKind, tableKind, referenceKind = 1, 2, 3

// Define writes a table's definition under the next index, as a reference if
// it is Like a table that the file has.
func (b *Builder) Define(t *Table, at time.Time) {
	if b.defined == 0 {
		b.metadata("", databaseKind, 0, at, b.database(databaseName))
	}
	b.defined++
	b.indexes[t] = b.defined
	if base := b.indexes[t.Like]; base > 0 {
		b.metadata(t.Name, referenceKind, base, at, nil)
	} else {
		b.metadata(t.Name, tableKind, b.defined, at, b.definition(t))
	}
}

// Redefine writes a definition under the index of the table that it replaces.
func (b *Builder) Redefine(old, altered *Table) {
	b.indexes[altered] = b.indexes[old]
	b.metadata(altered.Name, tableKind, b.indexes[old], Epoch, b.definition(altered))
}

func (b *Builder) metadata(name string, kind byte, index int, at time.Time, data []byte) {
	rec := Record{Type: trail.Metadata, TransInd: trail.Only, Time: at, Data: data}
	if name != "" {
		rec.Table = &Table{Name: name}
	}
	indexes := b.order.AppendUint16(b.order.AppendUint16(nil, 1), uint16(index))
	b.frame(recordHeader{Record: rec, origNode: kind, name: append([]byte(name), 0), indexes: indexes})
}

// database and definition return the data of metadata records. Package format names the ids of their tokens.
func (b *Builder) database(name string) []byte {
	properties := b.token(nil, 1, b.order.AppendUint32(nil, uint32(b.Form.Charset)))
	properties = b.token(properties, 2, b.order.AppendUint32(nil, 1))
	properties = b.token(properties, 3, withLength(b.order, ""))
	properties = b.token(properties, 4, withLength(b.order, cmp.Or(b.Form.TimeZone, "GMT")))
	properties = b.token(properties, 5, append(b.order.AppendUint32(nil, 16), bytes.Repeat([]byte{0x14}, 16)...))
	root := b.token(b.token(nil, 1, b.order.AppendUint16(nil, 1)), 2, properties)
	return b.token(nil, 0x30, b.token(root, 3, withLength(b.order, name)))
}

func (b *Builder) definition(t *Table) []byte {
	columns, keys := b.order.AppendUint16(nil, uint16(len(t.Columns))), 0
	for _, c := range t.withOffsets() {
		entry := b.order.AppendUint16(withLength(b.order, c.Name), uint16(c.Type))
		for _, n := range []int{c.InternalLength, c.ExternalLength, c.BinaryLength, c.TableLength, c.CharLength, c.FetchOffset, int(c.Charset)} {
			entry = b.order.AppendUint32(entry, uint32(n))
		}
		for _, n := range []int{c.NativeType, c.SubType, c.MostSignificant, c.LeastSignificant, c.Scale} {
			entry = b.order.AppendUint16(entry, uint16(n))
		}
		const nullable, elementary = 0x02, 0x20
		entry = b.order.AppendUint32(entry, uint32(nullable|elementary|bit(c.Key)))
		columns = append(columns, withLength(b.order, string(withLength(b.order, string(entry))))...)
		keys += bit(c.Key)
	}
	version := uint16(1)
	if b.Form.Compatibility >= 7 {
		version = 11
	}
	root := b.token(nil, 1, b.order.AppendUint16(nil, version))
	root = b.token(root, 2, b.token(nil, 1, b.token(nil, 1, b.order.AppendUint16(nil, uint16(keys)))))
	return b.wideToken(nil, 0x30, b.wideToken(root, 3, columns))
}

func (b *Builder) wideToken(out []byte, id byte, value []byte) []byte {
	return append(b.order.AppendUint32(append(out, id, 0x40), uint32(len(value))), value...)
}

// Defgen returns the DEFGEN file that describes the tables.
func Defgen(tables ...*Table) string { return defgen(Form{}, tables) }

func defgen(form Form, tables []*Table) string {
	var out strings.Builder
	out.WriteString("*+- Defgen version 2.0, Encoding UTF-8\n*\nDatabase type: ORACLE\nCharacter set ID: " + languages[form.Charset].charset + "\n" +
		"National character set ID: UTF-16\nLocale: neutral\n")
	for _, t := range tables {
		columns := t.withOffsets()
		last := columns[len(columns)-1]
		fmt.Fprintf(&out, "*\nDefinition for table %s\nRecord length: %d\nSyskey: 0\nColumns: %d\n",
			t.Name, last.FetchOffset+last.InternalLength+4, len(columns))
		for _, c := range columns {
			fmt.Fprintf(&out, "%-14s %3d %6d %8d %2d  0 1 0 %6d %6d %6d %d %d 0 0 1    0 %d %3d\n", c.Name, c.Type,
				c.ExternalLength, c.FetchOffset, c.Scale, c.InternalLength, c.BinaryLength, c.TableLength,
				c.MostSignificant, c.LeastSignificant, bit(c.Key), c.SubType)
		}
		out.WriteString("End of definition\n")
	}
	return out.String()
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}
