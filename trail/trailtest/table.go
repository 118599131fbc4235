package trailtest

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"logdump/trail/format"
)

// Table is a table to write records for.
type Table struct {
	Name    string
	Columns []format.Column
	// Like is a table with the same columns, to which a reference may refer.
	Like *Table
}

// Value is a column's value as text: digits with their scale, a date with a
// blank before the hour, or raw bytes. The zero Value is absent.
type Value struct {
	Text          string
	Present, Null bool
}

// Null is the NULL value.
var Null = Value{Present: true, Null: true}

// V returns a value that is present and not NULL.
func V(text string) Value { return Value{Text: text, Present: true} }

// Row has a value for each column of its table.
type Row []Value

// Values returns a row in which every column is present.
func Values(texts ...string) Row {
	row := make(Row, len(texts))
	for i, text := range texts {
		row[i] = V(text)
	}
	return row
}

// GoldenGate's numbers for data types, and for their subtypes.
const (
	typeChar     = 0
	typeVarchar  = 64
	typeInt64    = 134
	typeFloat    = 142
	typeDouble   = 143
	typeDatetime = 192

	subDefault      = 0
	subUTF16        = 1
	subNumberAsText = 2
	subNumber       = 3
	subBinary       = 4
)

func column(name string, dataType, subType, length int) format.Column {
	return format.Column{
		Name: name, Type: dataType, SubType: subType, Charset: format.DatabaseCharset,
		InternalLength: length, ExternalLength: length, BinaryLength: length,
	}
}

// Char returns a column of fixed-width text.
func Char(name string, length int) format.Column { return column(name, typeChar, subDefault, length) }

// Varchar returns a column of text.
func Varchar(name string, length int) format.Column {
	return column(name, typeVarchar, subDefault, length)
}

// NVarchar returns a column of UTF-16 text.
func NVarchar(name string, length int) format.Column {
	return column(name, typeVarchar, subUTF16, length)
}

// Raw returns a column of binary data.
func Raw(name string, length int) format.Column { return column(name, typeVarchar, subBinary, length) }

// Number returns a column that holds a number as text.
func Number(name string) format.Column { return column(name, typeVarchar, subNumberAsText, 50) }

// Date returns a column of dates and times.
func Date(name string) format.Column { return column(name, typeDatetime, subDefault, 19) }

// Integer returns a column of 8-byte integers with that many decimal places.
func Integer(name string, scale int) format.Column {
	c := column(name, typeInt64, subNumber, 8)
	c.Scale = scale
	return c
}

// Key marks a column as part of the key.
func Key(c format.Column) format.Column {
	c.Key = true
	return c
}

func (t *Table) withOffsets() []format.Column {
	columns, offset := slices.Clone(t.Columns), 0
	for i := range columns {
		columns[i].FetchOffset = offset
		offset += (columns[i].InternalLength + 7) &^ 1
	}
	return columns
}

// KeyOf returns the row with its key columns alone, or whole if the table has no key.
func (t *Table) KeyOf(row Row) Row {
	key, found := make(Row, len(row)), false
	for i, c := range t.Columns {
		if c.Key {
			key[i], found = row[i], true
		}
	}
	if !found {
		return row
	}
	return key
}

func (t *Table) encode(row Row, order binary.AppendByteOrder) []byte {
	out := make([]byte, 0, 32*len(row))
	for i, v := range row {
		if !v.Present {
			continue
		}
		start := len(out)
		out = append(order.AppendUint16(out, uint16(i)), 0, 0, 0, 0) // the index, then room for the length and the null indicator
		if v.Null {
			out[start+4], out[start+5] = 0xff, 0xff
		}
		out = appendValue(out, t.Columns[i], v.Text, order)
		order.AppendUint16(out[:start+2], uint16(len(out)-start-4)) // overwrites the length in place
	}
	return out
}

func appendValue(out []byte, c format.Column, text string, order binary.AppendByteOrder) []byte {
	switch c.Type {
	case typeInt64:
		n, _ := strconv.ParseInt(strings.Replace(text, ".", "", 1), 10, 64) // a NULL's filler is 0
		return binary.BigEndian.AppendUint64(out, uint64(n))
	case typeFloat, typeDouble:
		f, _ := strconv.ParseFloat(text, 64)
		if c.Type == typeFloat {
			return binary.BigEndian.AppendUint32(out, math.Float32bits(float32(f)))
		}
		return binary.BigEndian.AppendUint64(out, math.Float64bits(f))
	case typeVarchar:
		if c.SubType == subUTF16 {
			var wide []byte
			for _, unit := range utf16.Encode([]rune(text)) {
				wide = binary.BigEndian.AppendUint16(wide, unit)
			}
			text = string(wide)
		}
		return append(order.AppendUint16(out, uint16(len(text))), text...)
	case typeDatetime:
		text = strings.Replace(text, " ", ":", 1)
	}
	return append(append(out, text...), strings.Repeat(" ", max(c.InternalLength-len(text), 0))...)
}
