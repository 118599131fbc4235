package format

import (
	"bytes"
	"errors"
	"fmt"
)

// Token ids inside metadata.
const (
	metaRoot       = 0x30
	metaVersion    = 0x01
	metaProperties = 0x02
	metaBody       = 0x03 // a database's name, or a table's columns

	metaCharset         = 0x01
	metaNationalCharset = 0x02
	metaLocale          = 0x03
	metaTimeZone        = 0x04
	metaCaseRules       = 0x05
)

// Charset is GoldenGate's code for a character set.
type Charset int32

// DatabaseCharset on a column stands for that of its database.
const DatabaseCharset Charset = -1

// Database is what a trail says of a source database.
type Database struct {
	Name                     string
	Version                  int
	Charset, NationalCharset Charset
	Locale, TimeZone         string
	CaseRules                []byte
}

// Definition lists a table's columns.
type Definition struct {
	Version int
	Columns []Column
}

// Column describes one column, in the terms of DEFGEN.
type Column struct {
	Name                                                      string
	Type, SubType, NativeType, Scale                          int
	InternalLength, ExternalLength, BinaryLength, TableLength int
	CharLength, FetchOffset                                   int
	MostSignificant, LeastSignificant                         int
	Charset                                                   Charset
	Key, Nullable, Elementary                                 bool
}

// ParseDatabase decodes the data of a database's metadata record.
func ParseDatabase(data []byte, order ByteOrder) (*Database, error) {
	root := MetadataTokens(data, order).inside(metaRoot)
	properties := root.inside(metaProperties)
	in := fieldReader{order: root.order}
	db := &Database{
		Version:         in.over(root, metaVersion).uint16(),
		Name:            in.over(root, metaBody).text(),
		Charset:         Charset(in.over(properties, metaCharset).int32()),
		NationalCharset: Charset(in.over(properties, metaNationalCharset).int32()),
		Locale:          in.over(properties, metaLocale).text(),
		TimeZone:        in.over(properties, metaTimeZone).text(),
	}
	rulesLength := in.over(properties, metaCaseRules).int32()
	db.CaseRules = bytes.Clone(in.take(rulesLength))
	if in.overrun {
		return nil, errors.New("the database definition lacks a token, or one overruns it")
	}
	return db, nil
}

// MetadataTokens returns the tokens of a metadata record, whose lengths may be wide.
//
// Nothing published says that they are in the order of the record's frame. So they
// are read in the order in which the version token has its length of 2, and the frame's is tried first.
func MetadataTokens(data []byte, frameOrder ByteOrder) Tokens {
	for _, order := range [...]ByteOrder{frameOrder, frameOrder.Other()} {
		tokens := Tokens{Bytes: data, order: order, metadata: true}
		if len(tokens.inside(metaRoot).inside(metaVersion).Bytes) == 2 {
			return tokens
		}
	}
	return Tokens{Bytes: data, order: frameOrder, metadata: true}
}

// ParseDefinition decodes the data of a table's metadata record.
func ParseDefinition(data []byte, order ByteOrder) (*Definition, error) {
	root := MetadataTokens(data, order).inside(metaRoot)
	in := fieldReader{order: root.order}
	def := &Definition{Version: in.over(root, metaVersion).uint16()}
	count := in.over(root, metaBody).uint16()
	if in.overrun || count > len(in.rest) {
		return nil, errors.New("the table definition lacks its version or its columns")
	}
	def.Columns = make([]Column, count)
	for i := range def.Columns {
		entry := in.part()
		part := entry.part() // further parts of the entry are skipped
		def.Columns[i] = part.column()
		if in.overrun || entry.overrun || part.overrun {
			return nil, fmt.Errorf("column %d overruns the table definition", i)
		}
	}
	if len(in.rest) > 0 {
		return nil, fmt.Errorf("the table definition holds more than its %d columns", count)
	}
	return def, nil
}

// column reads the fields in their stored order, which is that of the lines here.
func (in *fieldReader) column() Column {
	const key, nullable, elementary = 0x01, 0x02, 0x20
	c := Column{
		Name:             in.text(),
		Type:             in.uint16(),
		InternalLength:   in.int32(),
		ExternalLength:   in.int32(),
		BinaryLength:     in.int32(),
		TableLength:      in.int32(),
		CharLength:       in.int32(),
		FetchOffset:      in.int32(),
		Charset:          Charset(in.int32()),
		NativeType:       in.int16(),
		SubType:          in.int16(),
		MostSignificant:  in.int16(),
		LeastSignificant: in.int16(),
		Scale:            in.int16(),
	}
	flags := in.int32()
	c.Key = flags&key != 0
	c.Nullable = flags&nullable != 0
	c.Elementary = flags&elementary != 0
	return c
}

// HasOwnLength reports whether the column's values start with a 2-byte length: those of VARCHAR and of DATETIME_V.
func (c Column) HasOwnLength() bool {
	const firstVarchar, lastVarchar, datetimeV = 64, 66, 191
	return firstVarchar <= c.Type && c.Type <= lastVarchar || c.Type == datetimeV
}

// fieldReader reads fields in turn. Past the end it gives zeros and remembers the
// overrun, so that a caller checks once.
type fieldReader struct {
	rest    []byte
	order   ByteOrder
	overrun bool
}

// over moves the fieldReader to the value of a token.
func (in *fieldReader) over(tokens Tokens, id byte) *fieldReader {
	in.rest = tokens.inside(id).Bytes
	return in
}

func (in *fieldReader) take(n int) []byte {
	if n < 0 || n > len(in.rest) {
		in.overrun, in.rest = true, nil
		return nil
	}
	b := in.rest[:n]
	in.rest = in.rest[n:]
	return b
}

func (in *fieldReader) uint16() int {
	if b := in.take(2); b != nil {
		return int(in.order.Uint16(b))
	}
	return 0
}

func (in *fieldReader) int16() int { return int(int16(in.uint16())) }

func (in *fieldReader) int32() int {
	if b := in.take(4); b != nil {
		return int(int32(in.order.Uint32(b)))
	}
	return 0
}

func (in *fieldReader) text() string { return string(in.take(in.uint16())) }

// part returns a fieldReader over the next length-prefixed stretch.
func (in *fieldReader) part() fieldReader {
	return fieldReader{rest: in.take(in.uint16()), order: in.order}
}
