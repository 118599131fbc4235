package trail

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"logdump/trail/internal/frame"
)

const (
	writeBufferSize   = 1 << 20
	firstWithMetadata = 5 // the Compatibility of release 12.2
)

// Writer copies records into a new trail file that opens on its own. It adds
// the file header and the definitions that the records need, and numbers the
// definitions from 1. Apart from those numbers, records keep every byte.
type Writer struct {
	// Seqno, if set, replaces that of the source's header.
	Seqno *int
	// TransInd and Time, if set, overwrite that field in every change.
	TransInd *TransInd
	Time     *Timestamp
	// SpareHeader is used when the first record's file has none.
	SpareHeader *Header

	out     io.WriterAt
	buffer  []byte
	flushed int64

	started, ordered, hasChange bool
	hasColumns                  bool
	columnOrder                 ByteOrder
	doubtful                    int64
	header                      *Header
	order                       ByteOrder
	tables                      TableCache[int]
	lastTable                   int
	databases                   map[string]int // by their whole description
	lastDatabase                int
}

// NewWriter returns a writer to the start of out, which it must be able to
// go back in to complete the header.
func NewWriter(out io.WriterAt) *Writer {
	return &Writer{out: out, buffer: make([]byte, 0, writeBufferSize+frame.MaxRecord), databases: map[string]int{}}
}

// Size returns the number of bytes written, which is the RBA of what comes next.
func (w *Writer) Size() int64 { return w.flushed + int64(len(w.buffer)) }

// HasHeader reports whether the new file starts with a header.
func (w *Writer) HasHeader() bool { return w.header != nil }

// Doubtful returns how many of the changes copied had their DefinitionInDoubt.
// The new file no longer shows that.
func (w *Writer) Doubtful() int64 { return w.doubtful }

// Copy writes rec, after whatever it needs. A file has one header, so those
// of later files are dropped.
func (w *Writer) Copy(rec *Record) error {
	if !w.started {
		w.start(rec.file.Header)
	}
	if rec.Type == FileHeader {
		return nil
	}
	if w.ordered && rec.order != w.order {
		return fmt.Errorf("the record at %s is %s, and those before it in the new file are %s", rec.Position, rec.order, w.order)
	}
	w.order, w.ordered = rec.order, true
	if rec.HasColumns() && rec.Len() > 0 {
		order := rec.file.columnOrder
		if w.hasColumns && order != w.columnOrder {
			return fmt.Errorf("the columns of the record at %s are %s, and those before it in the new file are %s", rec.Position, order, w.columnOrder)
		}
		w.columnOrder, w.hasColumns = order, true
	}
	var err error
	if rec.Type == Metadata && rec.definition != nil {
		_, err = w.define(rec.file, rec.definition)
	} else {
		err = w.copyRecord(rec)
	}
	if err != nil {
		return fmt.Errorf("cannot copy the record at %s: %w", rec.Position, err)
	}
	if len(w.buffer) >= writeBufferSize {
		return w.flush()
	}
	return nil
}

func (w *Writer) start(source *Header) {
	w.started = true
	if source == nil {
		source = w.SpareHeader
	}
	if source == nil {
		return
	}
	w.header = &Header{raw: bytes.Clone(source.raw), order: source.order}
	for _, key := range []HeaderKey{KeyFileSize, KeyFirstCSN, KeyLastCSN, KeyFirstIOTime, KeyLastIOTime} {
		w.header.reset(key, infoUnset)
	}
	if w.Seqno != nil {
		source.order.Put(w.header.reset(KeySeqno, 0), uint64(*w.Seqno))
	}
	w.buffer = append(w.buffer, w.header.raw...)
}

// reset zeroes a token in place, and returns its value for filling in.
func (h *Header) reset(key HeaderKey, info byte) []byte {
	value := h.Field(key).Value
	if value != nil {
		clear(value)
		// Both slices end where the array does, so their capacities give the offset.
		h.raw[cap(h.raw)-cap(value)-markerSize+1] = info
	}
	return value
}

func (w *Writer) copyRecord(rec *Record) error {
	if rec.LostName() {
		return errors.New("its table's definition is missing, so it would have no name or a wrong one")
	}
	number := 0
	if rec.definition != nil {
		var err error
		if number, err = w.need(rec.file, rec.definition); err != nil {
			return err
		}
	}
	fields := w.add(rec.Bytes())
	if number > 0 {
		w.order.Put(fields[atName:atName+2], uint64(number))
	}
	if !rec.Type.IsChange() {
		return nil
	}
	if rec.DefinitionInDoubt() {
		w.doubtful++
	}
	if w.TransInd != nil {
		fields[atTransInd] = byte(*w.TransInd)
	}
	if w.Time != nil {
		w.order.Put(fields[atTime:atAuditPos], uint64(*w.Time))
	}
	if !w.hasChange && w.header != nil {
		w.noteFirstChange(rec.CSN(), w.order.Uint64(fields[atTime:]))
	}
	w.hasChange = true
	return nil
}

func (w *Writer) noteFirstChange(csn CSN, time uint64) {
	h := w.header
	h.order.Put(h.reset(KeyFirstIOTime, 0), time)
	if csn != "" && len(csn) < min(len(h.Field(KeyFirstCSN).Value), math.MaxUint8) {
		value := h.reset(KeyFirstCSN, 0)
		value[0] = byte(copy(value[1:], csn))
	}
}

// add appends a record, and returns it from its H fields on, for patching.
func (w *Writer) add(raw []byte) []byte {
	start := len(w.buffer)
	w.buffer = append(w.buffer, raw...)
	return w.buffer[start+frame.FieldsAt:]
}

// need returns a definition's number in the new file, writing it if it is not there yet.
func (w *Writer) need(f *File, def *definition) (int, error) {
	if number := w.numberOf(def); number > 0 {
		return number, nil
	}
	return w.define(f, def)
}

func (w *Writer) numberOf(def *definition) int {
	if def.table == nil {
		return w.databases[fmt.Sprint(def.database)]
	}
	number, _ := w.tables.Get(def.table)
	return number
}

// define writes a metadata record, and returns its number in the new file.
func (w *Writer) define(f *File, def *definition) (number int, err error) {
	if level := w.header.Compatibility(); level > 0 && level < firstWithMetadata {
		return 0, errors.New("it needs metadata, and the new file's header is of a format before 12.2")
	}
	var rec Record
	if !f.read(def.rba, &rec) {
		return 0, ErrChanged
	}
	database, table := rec.MetadataIndexes()
	if def.parent != nil {
		if database, err = w.need(f, def.parent); err != nil {
			return 0, err
		}
	}
	number = w.numberOf(def)
	switch rec.MetadataKind() {
	case DatabaseMetadata:
		if number == 0 {
			w.lastDatabase++
			number = w.lastDatabase
		}
		w.databases[fmt.Sprint(def.database)], database = number, number
	case ReferenceMetadata:
		if def.base == nil {
			return 0, errors.New("the definition that it refers to is missing")
		}
		if table, err = w.need(f, def.base); err != nil {
			return 0, err
		}
		number = w.numberTable(def, 0) // a reference always takes the next number
	default:
		number = w.numberTable(def, number)
		table = number
	}
	if number > math.MaxUint16 {
		return 0, fmt.Errorf("a file holds at most %d definitions", math.MaxUint16)
	}
	fields := w.add(rec.Bytes())
	w.order.Put(fields[atAuditRBA:atAuditRBA+2], uint64(database))
	w.order.Put(fields[atAuditRBA+2:atTransInd], uint64(table))
	return number, nil
}

func (w *Writer) numberTable(def *definition, number int) int {
	if number == 0 {
		w.lastTable++
		number = w.lastTable
	}
	w.tables.Put(def.table, number)
	return number
}

func (w *Writer) flush() error {
	_, err := w.out.WriteAt(w.buffer, w.flushed)
	w.flushed, w.buffer = w.Size(), w.buffer[:0]
	return err
}

// Close writes what is buffered and completes the header. FileSize and the
// last CSN and time stay unset, since set they say that a next file exists.
func (w *Writer) Close() error {
	if !w.started {
		w.start(nil)
	}
	if err := w.flush(); err != nil || w.header == nil {
		return err
	}
	_, err := w.out.WriteAt(w.header.raw, 0)
	return err
}
