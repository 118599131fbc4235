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
	// A stored value that is not NULL starts with a prefix. Its length, less
	// any that the prefix gives, is from shortest to shortest+slack.
	prefix, shortest, slack uint
	ownLength               int // all ones where the prefix ends with the length of the rest
	charset                 *charset.Charset

	// These are as in the definition.
	Type, SubType, NativeType, Scale, InternalLength int
}

// storage is how a column's values are stored.
type storage uint8

const (
	asBytes storage = iota // which need no spelling
	asText                 // in a set that extends ASCII
	asOtherText
	asInteger
	asDigits
	asFloat
	asTime
	asNull // of any column; it has all the bits of the others

	storages = 8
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
	width := 0
	switch t := def.Type; {
	case 0 <= t && t <= 2, 64 <= t && t <= 66:
		c.Padded = t < 64 || def.SubType == subTypePadded
		c.readSubType(def, set)
		if t < 64 && c.Kind == Text {
			c.slack = uint(min(max(def.InternalLength, def.ExternalLength, def.BinaryLength, 0), math.MaxUint16))
		}
	case 130 <= t && t <= 135 && -maxScale <= def.Scale && def.Scale <= maxScale:
		c.Kind, c.storage, c.signed, width = Number, asInteger, t%2 == 0, 2<<((t-130)/2)
	case t == 142, t == 143:
		c.Kind, c.storage, width = Float, asFloat, 4<<(t-142)
	case t == 191, t == 192:
		c.Kind, c.storage = Time, asTime
	case c.IsInterval():
		c.Kind, c.storage, c.Padded, c.charset = Text, asText, true, charset.UTF8
	}
	if c.storage == asText && !c.charset.ExtendsASCII() {
		c.storage = asOtherText
	}
	if def.HasOwnLength() {
		c.prefix, c.ownLength = format.NullIndicatorSize+2, -1
	}
	if c.shortest = c.prefix + uint(width); width > 0 || def.HasOwnLength() {
		c.slack = 0
	}
	return c
}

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
		if def.NativeType != mysqlVarchar || charset.ByCode(def.Charset) == nil {
			c.Kind = Binary
			return
		}
	case 2, 3, 27, 37:
		c.Kind, c.storage = Number, asDigits
		return
	default:
		return
	}
	c.Kind, c.storage, c.charset = Text, asText, set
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

// KindOf returns the kind of a column's values.
func KindOf(def format.Column) Kind { return newColumnType(&def, nil).Kind }

// IsSingle reports whether the column holds 4-byte floats.
func (c *ColumnType) IsSingle() bool { return c.Kind == Float && c.shortest-c.prefix == 4 }

// IsInteger reports whether the column holds binary integers, and whether those have a sign.
func (c *ColumnType) IsInteger() (is, signed bool) { return c.storage == asInteger, c.signed }

// IsInterval reports whether the column holds intervals, which are text.
func (c *ColumnType) IsInterval() bool { return 195 <= c.Type && c.Type <= 212 }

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

// WhyBytes says why a value of this column is shown in hex, unless it is simply binary.
func (c *ColumnType) WhyBytes(v Value) string {
	switch v.Kind {
	case Opaque:
		return fmt.Sprintf("data type %d, sub-type %d, is not known", c.Type, c.SubType)
	case BadText:
		return c.charset.Problem()
	}
	return ""
}
