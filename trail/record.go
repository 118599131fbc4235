package trail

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
	atName       = 34

	headerStart = 2 * markerSize // of H's value in the record
	nameStart   = headerStart + atName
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
// that it returns are valid until the reader's next step.
type Record struct {
	Position
	Type IOType
	// Table is nil where the record names none, or its definition is lost.
	Table *Table

	raw                      []byte
	fields                   *[atName]byte
	nameEnd, dataAt, dataEnd int
	order                    ByteOrder
	file                     *File
	reader                   *Reader
	definition               *definition // where Table, or a database, is defined in this file
}

// Selector decides whether a job takes a record. A nil Selector takes all.
type Selector func(*Record) (bool, error)

// Takes applies the selector.
func (s Selector) Takes(rec *Record) (bool, error) {
	if s == nil {
		return true, nil
	}
	return s(rec)
}

// File returns the file that holds the record.
func (r *Record) File() *File { return r.file }

// Order returns the byte order of the record's lengths.
func (r *Record) Order() ByteOrder { return r.order }

// Bytes returns the whole record, markers included.
func (r *Record) Bytes() []byte { return r.raw }

// End returns the position of the byte after the record.
func (r *Record) End() Position { return Position{r.Seqno, r.RBA + int64(len(r.raw))} }

// Cursor returns a cursor that stands on the record.
func (r *Record) Cursor() Cursor {
	return Cursor{Position: r.Position, length: int64(len(r.raw)), aligned: true}
}

// Data returns the D part.
func (r *Record) Data() []byte { return r.raw[r.dataAt:r.dataEnd] }

// Len returns the number of data bytes.
func (r *Record) Len() int { return r.dataEnd - r.dataAt }

// Time returns the IO time: of the commit on a change, of writing on the rest.
func (r *Record) Time() Timestamp { return Timestamp(r.order.Uint64(r.fields[atTime:])) }

// IsBefore reports whether the record is marked as a before image.
func (r *Record) IsBefore() bool { return r.fields[atBeforeAfter] == 'B' }

// TransInd returns the stored field, which means something only on a change.
func (r *Record) TransInd() TransInd { return TransInd(r.fields[atTransInd]) }

// Begins reports whether the record is the first change of a transaction.
func (r *Record) Begins() bool {
	return (r.TransInd() == First || r.TransInd() == Only) && r.Type.IsChange()
}

// Ends reports whether the record is the last change of a transaction.
func (r *Record) Ends() bool {
	return (r.TransInd() == Last || r.TransInd() == Only) && r.Type.IsChange()
}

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
	if !r.isIndexed() {
		return 0, false
	}
	return r.index(), true
}

func (r *Record) isIndexed() bool {
	return r.fields[atPartition]&flagTableIndex != 0 && r.Type != Metadata && r.nameEnd >= nameStart+2
}

func (r *Record) index() int { return int(r.order.Uint16(r.raw[nameStart : nameStart+2])) }

// LostName reports whether the record names a table whose definition is missing.
func (r *Record) LostName() bool {
	if r.Table != nil {
		return false
	}
	index, indexed := r.TableIndex()
	return indexed && index != 0
}

// DefinitionInDoubt reports whether damage lies between a change and its
// table's definition that could have held a newer one.
func (r *Record) DefinitionInDoubt() bool {
	return r.definition != nil && r.definition.doubtFrom != 0 && r.definition.doubtFrom < r.RBA
}

// Parts returns what lies between the markers: H, D, T, U and any others.
func (r *Record) Parts() Tokens {
	return Tokens{Bytes: r.raw[markerSize : len(r.raw)-markerSize], order: r.order}
}

// Markers returns the opening and the closing marker, which have no value.
func (r *Record) Markers() (start, end Token) {
	tail := r.raw[len(r.raw)-markerSize:]
	return Token{ID: r.raw[0], Info: r.raw[1]}, Token{ID: tail[0], Info: tail[1]}
}

// Tokens returns the GoldenGate tokens.
func (r *Record) Tokens() Tokens {
	return Tokens{Bytes: r.part(PartTokens), order: r.order}
}

// UserTokens returns the tokens that a TOKENS clause added.
func (r *Record) UserTokens() UserTokens { return r.part(PartUserTokens) }

// part is Parts().Find for the jobs that ask on every record.
func (r *Record) part(id byte) []byte {
	for at := r.nameEnd; at < len(r.raw)-markerSize; {
		next := at + markerSize + int(r.order.Uint16(r.raw[at+2:]))
		if r.raw[at] == id && next < len(r.raw) {
			return r.raw[at+markerSize : next]
		}
		at = next
	}
	return nil
}

// RecordHeader holds the fields of H that Record has no method for.
type RecordHeader struct {
	Indicator, Partition, UndoFlag, BeforeAfter, OrigNode  byte
	FormatType, SyskeyLen, Incomplete, Continued, RecCount byte
	AuditPos                                               int64
	AuditRBA                                               uint32
}

// Header decodes the rest of H. It is zero for the file header.
func (r *Record) Header() RecordHeader {
	f := r.fields
	return RecordHeader{
		Indicator: f[atIndicator], Partition: f[atPartition], UndoFlag: f[atUndoFlag],
		BeforeAfter: f[atBeforeAfter], OrigNode: f[atOrigNode], FormatType: f[atFormatType],
		SyskeyLen: f[atSyskeyLen], Incomplete: f[atIncomplete], Continued: f[atContinued], RecCount: f[atRecCount],
		AuditPos: int64(r.order.Uint64(f[atAuditPos:])), AuditRBA: r.order.Uint32(f[atAuditRBA:]),
	}
}
