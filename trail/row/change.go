package row

import (
	"logdump/trail"
	"logdump/trail/format"
)

// Operation is what a change does, by the letter that GoldenGate's JSON gives it.
type Operation string

// The operations.
const (
	Insert   Operation = "I" // also of a trail.Upsert, whose row may exist already
	Update   Operation = "U"
	Delete   Operation = "D"
	Truncate Operation = "T"
	DDL      Operation = "DDL"
	Raw      Operation = "RAW" // cannot be decoded
)

// OperationOf returns the operation of a type of record, provided that its data can be decoded.
func OperationOf(t trail.IOType) Operation {
	switch {
	case t.IsInsert() || t == trail.Upsert:
		return Insert
	case t == trail.Delete:
		return Delete
	case t.IsUpdate():
		return Update
	case t == trail.Truncate:
		return Truncate
	case t == trail.DDL:
		return DDL
	}
	return Raw
}

// Change is a decoded change. It is valid as long as its record, and reuses
// its memory when it is decoded into again.
type Change struct {
	Op Operation
	trail.Position
	Type  trail.IOType
	Time  trail.Timestamp
	Table *trail.Table
	// Name is that of the table, or of the object of DDL. It may be empty.
	Name string
	// Schema is nil without a definition. The cells are then Opaque, null indicator included.
	Schema *Schema
	// Before and After are nil where the change has no such image.
	Before, After Row
	DDL           format.DDLTags
	Data          []byte
	UserTokens    format.UserTokens
	// Fault says why Op is Raw, or why Schema is nil.
	Fault error
	// Doubtful says that damage may have swallowed a newer definition than Schema.
	Doubtful bool
	// HasPieces says that the images lack large values, which follow in records of their own.
	HasPieces bool
	// NoDecoder is a note for the user, where text is BadText because its character set has no decoder.
	NoDecoder string
	// Apart says that this is an update of two records, and is Raw because one of them
	// cannot be decoded. To show what each holds, use Decoder.Each.
	Apart bool
	// Transaction is that of the record, which may be nil.
	Transaction *trail.Transaction

	// KeysOnly, set by the caller, leaves the other columns out once their lengths are checked.
	KeysOnly bool

	second        *Change // the after image, if that is a record of its own
	cells, merged Row
	arena         []byte // the bytes of converted values; the others point into the file
	duplicate     int    // a column with two values in one image, or -1
}

// WholeKey is Key with no copy, for a change with KeysOnly. It is nil unless one image has all of the key.
func (c *Change) WholeKey() Row {
	image := c.Before
	if image == nil && !c.Type.IsKeyUpdate() {
		image = c.After
	}
	if !c.KeysOnly || c.Schema == nil || len(image) != len(c.Schema.Keys) {
		return nil
	}
	return image
}

// Key appends to dst the key under which the change finds its row.
func (c *Change) Key(dst Row) Row {
	if c.Schema == nil {
		return dst
	}
	if key := c.WholeKey(); key != nil {
		return append(dst, key...)
	}
	for _, index := range c.Schema.Keys {
		v := c.Before.Find(index)
		if v.Kind == Absent && !c.Type.IsKeyUpdate() {
			v = c.After.Find(index)
		}
		dst = dst.With(index, v)
	}
	return dst
}
