package row

import (
	"fmt"
	"math"
	"sync"

	"logdump/trail/charset"
	"logdump/trail/format"
)

// Column is a column with what it takes to decode its values.
type Column struct {
	Name string
	*ColumnType
}

// ColumnType is all of a column but its name. Equal ones are shared between
// tables, so that a schema takes 24 bytes a column.
type ColumnType struct {
	// Kind is that of its values, NULL and bad text aside.
	Kind Kind
	Key  bool
	// Padded says that blanks at the end of a value are filler.
	Padded bool

	storage storage
	signed  bool
	charset *charset.Charset
	// prefix is the size of what a stored value starts with: the null indicator, and any length of its own.
	prefix uint
	// ownLengthMask is all ones if a value starts with a length of its own, and else 0.
	ownLengthMask int
	// A stored value that is not NULL has from shortest to shortest+slack bytes, and as many more as its own length says.
	shortest, slack uint

	// These are as in the definition.
	Type, SubType, NativeType, Scale, InternalLength int
}

// storage is how a column's values are stored.
type storage uint8

const (
	asOther storage = iota // bytes, floats, and text in a set that does not extend ASCII
	asText
	asInteger
	asDigits
	asTime
	asNull = storages - 1 // of any column. It is all ones, so that a mask turns any of the others into it

	storages = 8
)

// GoldenGate's data types, as the bounds of their ranges.
const (
	firstChar, lastChar         = 0, 2
	firstVarchar, lastVarchar   = 64, 66
	firstInteger, lastInteger   = 130, 135 // of 2, 4 and 8 bytes, each signed and then unsigned
	firstFloat, lastFloat       = 142, 143 // of 4 and 8 bytes
	firstTime, lastTime         = 191, 192 // with a length of its own, and without
	firstInterval, lastInterval = 195, 212
)

// GoldenGate's sub-types of character data.
const (
	subTypeDefault = 0
	subTypeUTF16   = 1
	subTypeBinary  = 4
	subTypePadded  = 5
	subTypeASCII   = 6
	subTypeUTF8    = 7
	subTypeGUID    = 8
	subTypeXML     = 10
	subTypeHTML    = 12
)

const mysqlVarchar = 253 // a native type

// newColumnType reads GoldenGate's codes for data types and sub-types.
func newColumnType(def *format.Column, set *charset.Charset) ColumnType {
	c := ColumnType{
		Kind: Opaque, Key: def.Key, prefix: format.NullIndicatorSize, slack: math.MaxUint16,
		Type: def.Type, SubType: def.SubType, NativeType: def.NativeType, Scale: def.Scale, InternalLength: def.InternalLength,
	}
	width := 0 // in bytes, for the types of a fixed size
	switch t := def.Type; {
	case firstChar <= t && t <= lastChar:
		c.Padded = true
		c.readSubType(def, set)
		if c.Kind == Text {
			longest := max(def.InternalLength, def.ExternalLength, def.BinaryLength, 0)
			c.slack = uint(min(longest, math.MaxUint16))
		}
	case firstVarchar <= t && t <= lastVarchar:
		c.Padded = def.SubType == subTypePadded
		c.readSubType(def, set)
	case firstInteger <= t && t <= lastInteger:
		if -maxScale <= def.Scale && def.Scale <= maxScale {
			c.Kind, c.storage = Number, asInteger
			c.signed = t%2 == 0
			width = 2 << ((t - firstInteger) / 2)
		}
	case firstFloat <= t && t <= lastFloat:
		c.Kind = Float
		width = 4 << (t - firstFloat)
	case firstTime <= t && t <= lastTime:
		c.Kind, c.storage = Time, asTime
	case c.IsInterval():
		c.Kind, c.storage = Text, asText
		c.Padded = true
		c.charset = charset.UTF8
	}
	if c.storage == asText && !c.charset.ExtendsASCII() {
		c.storage = asOther
	}
	if def.HasOwnLength() {
		c.prefix += 2
		c.ownLengthMask = -1
	}
	c.shortest = c.prefix + uint(width)
	if width > 0 || def.HasOwnLength() {
		c.slack = 0
	}
	return c
}

// readSubType sets the kind, storage and character set of a CHAR or VARCHAR. The kind stays Opaque for an unknown sub-type.
func (c *ColumnType) readSubType(def *format.Column, set *charset.Charset) {
	switch def.SubType {
	case subTypeDefault, subTypePadded, subTypeXML, subTypeHTML:
	case subTypeUTF16:
		if set != charset.UTF16LE || def.Charset == format.DatabaseCharset {
			set = charset.UTF16BE
		}
	case subTypeUTF8:
		set = charset.UTF8
	case subTypeASCII, subTypeGUID:
		if !set.ExtendsASCII() {
			set = nil
		}
	case subTypeBinary:
		isText := def.NativeType == mysqlVarchar && charset.ByCode(def.Charset) != nil
		if !isText {
			c.Kind = Binary
			return
		}
	case 2, 3, 27, 37: // a number as text
		c.Kind, c.storage = Number, asDigits
		return
	default:
		return
	}
	c.Kind, c.storage = Text, asText
	c.charset = set
}

// columnTypes holds one copy of each type. Even thousands of tables have few.
var columnTypes = struct {
	sync.Mutex
	known map[ColumnType]*ColumnType
}{known: map[ColumnType]*ColumnType{}}

func (c ColumnType) shared() *ColumnType {
	columnTypes.Lock()
	defer columnTypes.Unlock()
	known := columnTypes.known[c]
	if known == nil {
		known = new(c)
		columnTypes.known[c] = known
	}
	return known
}

// TypeOf returns a column's type, but for the character set.
func TypeOf(def format.Column) *ColumnType { return new(newColumnType(&def, nil)) }

// IsSingle reports whether the column holds 4-byte floats.
func (c *ColumnType) IsSingle() bool { return c.Kind == Float && c.shortest-c.prefix == 4 }

// IsInteger reports whether the column holds binary integers, and whether those have a sign.
func (c *ColumnType) IsInteger() (is, signed bool) { return c.storage == asInteger, c.signed }

// IsInterval reports whether the column holds intervals, which are text.
func (c *ColumnType) IsInterval() bool { return firstInterval <= c.Type && c.Type <= lastInterval }

// IsGUID reports whether the column holds GUIDs as text.
func (c *ColumnType) IsGUID() bool { return c.Kind == Text && c.SubType == subTypeGUID }

// IsNational reports whether the column holds text in the national character set, as NVARCHAR2 does.
func (c *ColumnType) IsNational() bool { return c.Kind == Text && c.SubType == subTypeUTF16 }

// IsXML reports whether the column holds XML, which databases cannot compare.
func (c *ColumnType) IsXML() bool { return c.Kind == Text && c.SubType == subTypeXML }

// StoredLength returns the bytes that a value of this column takes in the trail, without its prefix.
func (c *ColumnType) StoredLength(field format.Field) int { return len(field.Value) - int(c.prefix) }

// Charset returns the character set of a column of text, or nil if it is not known.
func (c *ColumnType) Charset() *charset.Charset { return c.charset }

// WhyUndecoded says why a value of this column is shown in hex, unless it is simply binary.
func (c *ColumnType) WhyUndecoded(v Value) error {
	switch v.Kind {
	case Opaque:
		return fmt.Errorf("data type %d, sub-type %d, is not known", c.Type, c.SubType)
	case BadText:
		return c.charset.Problem()
	}
	return nil
}

// Compares reports whether = works on a column.
func (c *Column) Compares() bool { return c.Kind != Float && !c.IsLarge() }

// IsLarge reports whether a column holds large objects or XML, on which = may not work.
func (c *Column) IsLarge() bool {
	switch c.NativeType {
	case 8, 24, 108, 109, 112, 113, 114, // Oracle: LONG, LONG RAW, objects, CLOB, BLOB, BFILE
		245, 249, 250, 251, 252, // MySQL: JSON, and TEXT and BLOB in four sizes
		-1, -4, -10: // ODBC: long text, binary and national text
		return c.Kind == Text || c.Kind == Binary
	}
	return c.IsXML()
}
