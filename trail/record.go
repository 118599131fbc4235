package trail

import (
	"logdump/trail/format"
	"logdump/trail/internal/frame"
)

// Offsets in a record's H part.
const (
	atIndicator = iota
	atPartition
	atUndoFlag
	atBeforeAfter
	atRecLength
	atIOType     = 6
	atOrigNode   = 7
	atTime       = 8
	atAuditPos   = 16
	atAuditRBA   = 24
	atTransInd   = 28
	atFormatType = 29
	atSyskeyLen  = 30
	atIncomplete = 31
	atContinued  = 32
	atRecCount   = 33
	atName       = frame.NameAt - frame.FieldsAt
)

// Flags in the Partition field.
const (
	flagColumnList = 0x04
	flagTableIndex = 0x08
)

// FileHeaderName is the name under which a file header counts as a record.
const FileHeaderName = "*FileHeader*"

// TransInd is a change's place in its transaction.
type TransInd uint8

// The places in a transaction.
const (
	First TransInd = iota
	Middle
	Last
	Only
)

// Record is a view of one record, or of the file header. It and every slice
// that it returns are valid until the reader's next step, or as long as its chunk.
type Record struct {
	Position
	// Table is nil where the record names none, or its definition is lost.
	Table *Table

	file       *File
	definition *definition // where Table, or a database, is defined in this file
	tx         *Transaction
	other      *Record // the other half, of an update in two records

	time     Timestamp
	frame    frame.Frame
	Type     IOType
	index    uint16 // of the table, if isIndexed
	order    format.ByteOrder
	transInd TransInd
	flags    recordFlags
}

// recordFlags spare most jobs a second look at the file.
type recordFlags uint16

const (
	isChange recordFlags = 1 << iota
	isBefore
	hasColumns // the same bit as flagColumnList, so that it is copied with no test
	isIndexed  // and as flagTableIndex
	isFirst
	isLast
	isUsual        // its frame has the shape frame.Usual
	isInDoubt      // see DefinitionInDoubt
	mayHaveColumns // in place of hasColumns, where Continued is set
	isOutside
	isLeftOut // by the selection
	isUntested
)

// indexSize is that of a table's index, which stands in place of its name.
const indexSize = 2

// recordStart is a record's bytes up to the end of its table's index. As an array it needs no bounds checks.
type recordStart [frame.NameAt + indexSize]byte

// readFields sets the type, time and flags of a record whose frame has been decoded from b.
// It runs for every record, so it takes flags from tables, to spare branches.
func (r *Record) readFields(b *recordStart, shape frame.Shape, order format.ByteOrder) {
	fields := b[frame.FieldsAt:]
	flags := isChange | placeFlags[fields[atTransInd]] | recordFlags(fields[atPartition]&(flagColumnList|flagTableIndex))
	flags &= typeFlags[fields[atIOType]]
	if fields[atBeforeAfter] == 'B' {
		flags |= isBefore
	}
	if shape == frame.Usual {
		flags |= isUsual
	}
	if fields[atContinued] != 0 && flags&hasColumns != 0 {
		flags ^= hasColumns | mayHaveColumns // clears the first, and sets the second
	}
	if r.frame.NameEnd < frame.NameAt+indexSize {
		flags &^= isIndexed
	}
	r.Type = IOType(fields[atIOType])
	r.time = Timestamp(order.Uint64(fields[atTime:]))
	r.transInd = TransInd(fields[atTransInd])
	r.index = order.Uint16(fields[atName:])
	r.order = order
	r.flags = flags
}

// placeFlags is the flags that each TransInd sets.
var placeFlags = [256]recordFlags{First: isFirst, Last: isLast, Only: isFirst | isLast}

// typeFlags is the flags that a record of each type can have.
var typeFlags = func() (flags [256]recordFlags) {
	for t := range FileHeader {
		if t != Metadata {
			flags[t] = isIndexed
		}
		if t.IsChange() {
			flags[t] |= isChange | isFirst | isLast
		}
		if t.holdsColumns() {
			flags[t] |= hasColumns
		}
	}
	return flags
}()

// fields returns the fixed part of H. The file header has none.
func (r *Record) fields() *[atName]byte { return (*[atName]byte)(r.file.data[r.RBA+frame.FieldsAt:]) }

func (r *Record) nameField() []byte { return r.Bytes()[frame.NameAt:r.frame.NameEnd] }

// File returns the file that holds the record.
func (r *Record) File() *File { return r.file }

// Order returns the byte order of the record's lengths.
func (r *Record) Order() format.ByteOrder { return r.order }

// Bytes returns the whole record, markers included.
func (r *Record) Bytes() []byte { return r.file.data[r.RBA : r.RBA+int64(r.frame.Length)] }

// End returns the position of the byte after the record.
func (r *Record) End() Position { return Position{r.Seqno, r.RBA + int64(r.frame.Length)} }

// Cursor returns a cursor that stands on the record.
func (r *Record) Cursor() Cursor {
	return Cursor{Position: r.Position, length: int64(r.frame.Length), aligned: true}
}

// Data returns the D part.
func (r *Record) Data() []byte {
	return r.file.data[r.RBA+int64(r.frame.DataAt) : r.RBA+int64(r.frame.DataEnd)]
}

// Len returns the number of data bytes.
func (r *Record) Len() int { return int(r.frame.DataEnd - r.frame.DataAt) }

// Time returns the IO time: for a change that of its commit, and for any other record when it was written.
func (r *Record) Time() Timestamp { return r.time }

// IsBefore reports whether the record is marked as a before image.
func (r *Record) IsBefore() bool { return r.flags&isBefore != 0 }

// IsChange reports whether the record belongs to a transaction.
func (r *Record) IsChange() bool { return r.flags&isChange != 0 }

// TransInd returns the stored field, which means something only on a change.
func (r *Record) TransInd() TransInd { return r.transInd }

// Begins reports whether the record is the first change of a transaction.
func (r *Record) Begins() bool { return r.flags&isFirst != 0 }

// Ends reports whether the record is the last change of a transaction.
func (r *Record) Ends() bool { return r.flags&isLast != 0 }

// Outside reports whether a scan has read the record only to complete a
// transaction: it lies before the cursor, or in a neighbouring file.
func (r *Record) Outside() bool { return r.flags&isOutside != 0 }

// Name returns the name of the record's table, or "".
func (r *Record) Name() string {
	switch {
	case r.Table != nil:
		return r.Table.Name
	case r.Type == FileHeader:
		return FileHeaderName
	}
	return ""
}

// TableIndex returns the number by which the record names its table, if it does.
func (r *Record) TableIndex() (index int, ok bool) {
	if r.flags&isIndexed == 0 {
		return 0, false
	}
	return int(r.index), true
}

// LostName reports whether the record names a table whose definition is missing.
func (r *Record) LostName() bool { return r.Table == nil && r.flags&isIndexed != 0 && r.index != 0 }

// DefinitionInDoubt reports whether damage lies between a change and its
// table's definition that could have held a newer one.
func (r *Record) DefinitionInDoubt() bool { return r.flags&isInDoubt != 0 }

// Parts returns what lies between the markers: H, D, T, U and any others.
func (r *Record) Parts() format.Tokens {
	return format.NewTokens(r.Bytes()[format.MarkerSize:r.frame.Length-format.MarkerSize], r.order)
}

// Tokens returns the GoldenGate tokens.
func (r *Record) Tokens() format.Tokens {
	if r.flags&isUsual == 0 {
		return format.NewTokens(r.part(format.PartTokens), r.order)
	}
	// In the usual shape, all that lies between D and the closing marker is T.
	start := r.RBA + int64(r.frame.DataEnd) + format.MarkerSize
	end := r.RBA + int64(r.frame.Length) - format.MarkerSize
	return format.NewTokens(r.file.data[min(start, end):end], r.order)
}

// UserTokens returns the tokens that a TOKENS clause added.
func (r *Record) UserTokens() format.UserTokens {
	if r.flags&isUsual != 0 {
		return nil
	}
	return r.part(format.PartUserTokens)
}

func (r *Record) part(id byte) []byte {
	if r.Type == FileHeader {
		return nil
	}
	token, _ := r.Parts().Find(id)
	return token.Value
}

// CSN returns the commit sequence number on a transaction's first change, or "".
func (r *Record) CSN() format.CSN { return format.CSN(r.Tokens().Text(format.TokenCSN)) }

// RecordHeader holds the fields of H that Record has no method for.
type RecordHeader struct {
	Indicator, Partition, UndoFlag, BeforeAfter, OrigNode  byte
	FormatType, SyskeyLen, Incomplete, Continued, RecCount byte
	AuditPos                                               int64
	AuditRBA                                               uint32
}

// Header decodes the rest of H. It is zero for the file header.
func (r *Record) Header() RecordHeader {
	if r.Type == FileHeader {
		return RecordHeader{}
	}
	f := r.fields()
	return RecordHeader{
		Indicator: f[atIndicator], Partition: f[atPartition], UndoFlag: f[atUndoFlag],
		BeforeAfter: f[atBeforeAfter], OrigNode: f[atOrigNode], FormatType: f[atFormatType],
		SyskeyLen: f[atSyskeyLen], Incomplete: f[atIncomplete], Continued: f[atContinued], RecCount: f[atRecCount],
		AuditPos: int64(r.order.Uint64(f[atAuditPos:])), AuditRBA: r.order.Uint32(f[atAuditRBA:]),
	}
}

// MetadataKind says what a metadata record defines.
type MetadataKind uint8

// The kinds of metadata. Others are records like any other.
const (
	NoMetadata MetadataKind = iota
	DatabaseMetadata
	TableMetadata
	ReferenceMetadata // gives a table the columns of an earlier definition
)

// MetadataKind returns what the record defines.
func (r *Record) MetadataKind() MetadataKind {
	if r.Type != Metadata {
		return NoMetadata
	}
	return MetadataKind(r.fields()[atOrigNode])
}

// MetadataIndexes returns the numbers in a metadata record's header. In a
// reference, table is the number of the definition that it refers to.
func (r *Record) MetadataIndexes() (database, table int) {
	indexes := r.fields()[atAuditRBA:]
	return int(r.order.Uint16(indexes)), int(r.order.Uint16(indexes[2:]))
}

// DefinedIndex returns the index that a metadata record gives its table or
// database, or 0 where that cannot be told.
func (r *Record) DefinedIndex() int {
	if r.definition == nil {
		return 0
	}
	return r.definition.number
}

// DDL splits the data of a DDL record into its tags.
func (r *Record) DDL() (format.DDLTags, error) { return format.ParseDDL(r.Data()) }
