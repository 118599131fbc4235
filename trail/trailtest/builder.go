// Package trailtest makes trails for tests, samples and benchmarks: record by
// record with a [Builder], or as a whole seeded workload with [Generate].
//
// It encodes the format on its own, sharing no code with the reader. It also has the
// other helpers of tests, such as real databases.
package trailtest

import (
	"encoding/binary"
	"fmt"
	"time"

	"logdump/trail"
	"logdump/trail/format"
)

// Form is the way in which one release writes trails, and what it says of the database.
type Form struct {
	Release       string
	Compatibility int
	Order         format.ByteOrder
	Metadata      bool
	Digits        int

	// MixedOrder writes the column lists in the other byte order than the rest.
	MixedOrder bool
	// Charset is the database's. Values are written as they are given.
	Charset format.Charset
	// TimeZone is the database's: GMT if empty.
	TimeZone string
}

// The forms that can be written.
var (
	Release11 = Form{Release: "11.2", Compatibility: 3, Digits: 6}
	Release12 = Form{Release: "12.2", Compatibility: 5, Digits: 9, Metadata: true}
	Release19 = Form{Release: "19", Compatibility: 7, Digits: 9, Metadata: true, Order: format.LittleEndian}
)

// Forms lists every form.
func Forms() []Form { return []Form{Release11, Release12, Release19} }

// Epoch is when generated trails begin.
var Epoch = time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC)

// Record is what a Builder makes a record from.
type Record struct {
	Type     trail.IOType
	TransInd trail.TransInd
	Table    *Table
	// Before and After become the data, unless Data is given. A single image
	// of an update is marked as a before image when After is nil.
	Before, After Row
	Data          []byte
	Time          time.Time // Epoch if zero
	CSN, ID       string
	RowID         string
	EmptyTag      bool     // an ORATAG token with no value
	UserTokens    []string // name, value, name, value
	AuditRBA      uint32
	Continued     bool
}

// DDL returns the data of a DDL record on a table.
func DDL(schema, table, operation, statement string) []byte {
	return fmt.Appendf(nil, ",B3='%s',,B4='%s',,B5='TABLE',,B6='%s',,C1='%s',", schema, table, operation, statement)
}

// Builder assembles one file in memory.
type Builder struct {
	Form  Form
	Seqno int
	// Bytes is the file so far.
	Bytes []byte
	// Written, if set, is told of every record, metadata included.
	Written func(Entry)

	order    binary.AppendByteOrder
	columns  binary.AppendByteOrder // the order of column lists
	indexes  map[*Table]int
	defined  int // the highest table index so far
	patches  headerPatches
	lastCSN  string
	lastTime time.Time // of the last change
}

// Entry says where a record was written.
type Entry struct {
	trail.Position
	Length, DataLength int
	Record
}

// NewBuilder starts a file with its header.
func NewBuilder(form Form, seqno int) *Builder {
	b := &Builder{Form: form, Seqno: seqno, order: binary.BigEndian, columns: binary.BigEndian, indexes: map[*Table]int{}}
	if form.Order == format.LittleEndian {
		b.order = binary.LittleEndian
	}
	if (form.Order == format.LittleEndian) != form.MixedOrder {
		b.columns = binary.LittleEndian
	}
	b.writeFileHeader(Epoch)
	return b
}

// Add writes a record, after its table's definition if the file lacks that,
// and returns its RBA.
func (b *Builder) Add(rec Record) int64 {
	if rec.Time.IsZero() {
		rec.Time = Epoch
	}
	if rec.Data == nil && rec.Table != nil {
		rec.Data = b.images(rec)
	}
	const columnList, tableIndex = 0x04, 0x08 // flags in the Partition field
	h := recordHeader{Record: rec, origNode: 255, name: []byte{0}}
	switch {
	case rec.Table == nil:
	case b.Form.Metadata:
		if b.indexes[rec.Table] == 0 {
			b.Define(rec.Table, rec.Time)
		}
		h.partition, h.name = columnList|tableIndex, b.order.AppendUint16(nil, uint16(b.indexes[rec.Table]))
	default:
		h.partition, h.name = columnList, append([]byte(rec.Table.Name), 0)
	}
	if rec.Type.IsChange() {
		b.noteChange(rec)
	}
	return b.frame(h)
}

func (b *Builder) images(rec Record) []byte {
	before, after := rec.Table.encode(rec.Before, b.columns), rec.Table.encode(rec.After, b.columns)
	var data []byte
	switch rec.Type {
	case trail.PKUpdate:
		data = b.columns.AppendUint16(data, uint16(len(before)))
	case trail.PKUpdate32, trail.UnifiedUpdate, trail.UnifiedPKUpdate:
		data = b.columns.AppendUint32(data, uint32(len(before)))
	}
	return append(append(data, before...), after...)
}

// recordHeader is a record with what its H part needs besides.
type recordHeader struct {
	Record
	partition, origNode byte
	name                []byte
	indexes             []byte // in place of AuditRBA
}

func (b *Builder) frame(h recordHeader) int64 {
	image := byte('A')
	if h.Before != nil && h.After == nil {
		image = 'B'
	}
	recCount := byte(bit(h.Type != trail.RestartAbend && h.Type != trail.RestartOK))
	markerInfo := byte(bit(b.Form.Metadata))
	if h.indexes == nil {
		h.indexes = b.order.AppendUint32(nil, h.AuditRBA)
	}
	fields := append(make([]byte, 0, 80), 'E', h.partition, 0, image)
	fields = append(b.order.AppendUint16(fields, uint16(len(h.Data))), byte(h.Type), h.origNode)
	fields = b.order.AppendUint64(fields, julian(h.Time))
	fields = b.order.AppendUint64(fields, uint64(len(b.Bytes))*16) // AuditPos
	fields = append(append(fields, h.indexes...), byte(h.TransInd), 'R', 0, 0, byte(bit(h.Continued)), recCount)

	start := len(b.Bytes)
	out := b.token(append(b.Bytes, 'G', markerInfo, 0, 0), 'H', append(fields, h.name...))
	out = b.optionalToken(out, 'D', h.Data)
	tokens := b.optionalToken(nil, 'R', []byte(h.RowID))
	if h.EmptyTag {
		tokens = append(tokens, 't', 1, 0, 0)
	}
	tokens = b.optionalToken(b.optionalToken(tokens, 'L', []byte(h.CSN)), '6', []byte(h.ID))
	out = b.optionalToken(out, 'T', tokens)
	var user []byte
	for _, text := range h.UserTokens {
		user = append(append(user, text...), 0)
	}
	out = b.optionalToken(out, 'U', user)
	total := len(out) + 4 - start
	b.order.AppendUint16(out[:start+2], uint16(total)) // overwrites G's length in place
	b.Bytes = b.order.AppendUint16(append(out, 'Z', markerInfo), uint16(total))
	if b.Written != nil {
		b.Written(Entry{trail.Position{Seqno: b.Seqno, RBA: int64(start)}, total, len(h.Data), h.Record})
	}
	return int64(start)
}

func (b *Builder) token(out []byte, id byte, value []byte) []byte {
	return append(b.order.AppendUint16(append(out, id, 0), uint16(len(value))), value...)
}

func (b *Builder) optionalToken(out []byte, id byte, value []byte) []byte {
	if len(value) == 0 {
		return out
	}
	return b.token(out, id, value)
}

func julian(t time.Time) uint64 { return uint64(t.UnixMicro() + 210866760000000000) }

func withLength(order binary.AppendByteOrder, s string) []byte {
	return append(order.AppendUint16(nil, uint16(len(s))), s...)
}
