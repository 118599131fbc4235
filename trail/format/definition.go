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
	root := metadataRoot(data, order)
	properties := root.inside(metaProperties)
	in := fieldReader{order: root.order}
	db := &Database{
		Version:         in.over(root, metaVersion).uint16(),
		Name:            in.over(root, metaBody).text(),
		Charset:         Charset(in.over(properties, metaCharset).int32()),
		NationalCharset: Charset(in.over(properties, metaNationalCharset).int32()),
		Locale:          in.over(properties, metaLocale).text(),
		TimeZone:        in.over(properties, metaTimeZone).text(),
		CaseRules:       bytes.Clone(in.take(in.over(properties, metaCaseRules).int32())),
	}
	if in.overrun {
		return nil, errors.New("the database definition lacks a token, or one overruns it")
	}
	return db, nil
}

// MetadataTokens returns the tokens of a metadata record, whose lengths may be wide.
//
// Nothing published says that they are in the order of the record's frame. So they
// are read in the other one if only that gives the version its two bytes.
func MetadataTokens(data []byte, frameOrder ByteOrder) Tokens {
	for _, order := range [...]ByteOrder{frameOrder, frameOrder.Other()} {
		tokens := Tokens{Bytes: data, order: order, metadata: true}
		if len(tokens.inside(metaRoot).inside(metaVersion).Bytes) == 2 {
			return tokens
		}
	}
	return Tokens{Bytes: data, order: frameOrder, metadata: true}
}

func metadataRoot(data []byte, order ByteOrder) Tokens {
	return MetadataTokens(data, order).inside(metaRoot)
}

// ParseDefinition decodes the data of a table's metadata record.
func ParseDefinition(data []byte, order ByteOrder) (*Definition, error) {
	root := metadataRoot(data, order)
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

func (s *fieldReader) column() Column {
	c := Column{
		Name: s.text(), Type: s.uint16(),
		InternalLength: s.int32(), ExternalLength: s.int32(), BinaryLength: s.int32(), TableLength: s.int32(),
		CharLength: s.int32(), FetchOffset: s.int32(), Charset: Charset(s.int32()),
		NativeType: s.int16(), SubType: s.int16(), MostSignificant: s.int16(), LeastSignificant: s.int16(),
		Scale: s.int16(),
	}
	flags := s.int32()
	c.Key, c.Nullable, c.Elementary = flags&1 != 0, flags&2 != 0, flags&0x20 != 0
	return c
}

// HasOwnLength reports whether the column's values start with a 2-byte length.
func (c Column) HasOwnLength() bool { return 64 <= c.Type && c.Type <= 66 || c.Type == 191 }
