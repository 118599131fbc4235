package trail

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"logdump/trail/format"
	"logdump/trail/internal/frame"
)

const writeBufferSize = 1 << 20

// Writer copies records into a new trail file that opens on its own. It adds
// the file header and the definitions that the records need, and numbers the
// definitions from 1. Unless told otherwise, records keep every other byte.
type Writer struct {
	// Seqno, if set, replaces that of the source's header.
	Seqno *int
	// TransInd and Time, if set, overwrite that field in every change.
	TransInd *TransInd
	Time     *Timestamp
	// SpareHeader is used when the first record's file has none.
	SpareHeader *format.Header
	// Rewriter, if set, gives the bytes of all that is written, unless an Edit does.
	Rewriter Rewriter
	// Closed gives the header its FileSize, which says that a next file exists.
	Closed bool

	out     io.WriterAt
	buffer  []byte
	flushed int64

	// A file has one byte order for its records, and one for its column lists. The first of each sets it.
	order, columnOrder       format.ByteOrder
	hasOrder, hasColumnOrder bool

	started bool
	header  *format.Header
	// source is what header was made from, and agreed the last header that was found to agree with it.
	source, agreed *format.Header
	written        writtenDefinitions
	doubtful       int64
	// lastChangeAt is where the H fields of the last change lie, or 0.
	lastChangeAt     int64
	lastChangeBegins bool
}

// Rewriter gives other bytes of the same layout, which are valid until its next call.
type Rewriter interface {
	Header(*format.Header) []byte
	Record(*Record) []byte
}

// Edit is how the copy of one record is to differ.
type Edit struct {
	// Bytes, if set, is the record as a Rewriter has given it.
	Bytes []byte
	// Begin makes a change the first of its transaction, with the CSN and the id. It takes [NeedChanges].
	Begin bool
	// Certain clears a change's DefinitionInDoubt, which the new file would otherwise show too.
	Certain bool
}

// NewWriter returns a writer to the start of out. It goes back to patch what it has written.
func NewWriter(out io.WriterAt) *Writer {
	return &Writer{out: out, buffer: make([]byte, 0, writeBufferSize+frame.MaxRecord)}
}

// Size returns the number of bytes written, which is the RBA of what comes next.
func (w *Writer) Size() int64 { return w.flushed + int64(len(w.buffer)) }

// HasHeader reports whether the new file starts with a header.
func (w *Writer) HasHeader() bool { return w.header != nil }

// Doubtful returns how many changes were copied with their DefinitionInDoubt.
func (w *Writer) Doubtful() int64 { return w.doubtful }

// Copy writes rec, after whatever it needs. A file has one header, so those
// of later files are dropped.
func (w *Writer) Copy(rec *Record, edit Edit) error {
	if !w.started {
		w.start(rec.file.Header)
	}
	if rec.Type == FileHeader {
		return nil
	}
	if err := w.checkOrder(rec); err != nil {
		return err
	}
	if err := w.checkHeader(rec); err != nil {
		return err
	}
	var err error
	if rec.Type == Metadata && rec.definition != nil {
		_, err = w.define(rec.file, rec.definition)
	} else {
		err = w.copyRecord(rec, edit)
	}
	if err != nil {
		return fmt.Errorf("cannot copy the record at %s: %w", rec.Position, err)
	}
	if len(w.buffer) >= writeBufferSize {
		return w.flush()
	}
	return nil
}

func (w *Writer) checkOrder(rec *Record) error {
	if w.hasOrder && rec.order != w.order {
		return fmt.Errorf("the record at %s is %s, and those before it in the new file are %s", rec.Position, rec.order, w.order)
	}
	w.order, w.hasOrder = rec.order, true
	order := rec.file.columnOrder
	switch {
	case w.hasColumnOrder && order == w.columnOrder: // first, as HasColumns may walk the list
	case !rec.HasColumns() || rec.Len() == 0:
	case w.hasColumnOrder:
		return fmt.Errorf("the columns of the record at %s are %s, and those before it in the new file are %s", rec.Position, order, w.columnOrder)
	default:
		w.columnOrder, w.hasColumnOrder = order, true
	}
	return nil
}

// checkHeader refuses a row that the new file's header would give another meaning.
// The header matters only to a table that has no database record.
func (w *Writer) checkHeader(rec *Record) error {
	own := rec.file.Header
	goesByHeader := rec.Table != nil && rec.Table.Database == nil
	if own == w.agreed || !goesByHeader || !rec.HasColumns() {
		return nil
	}
	charset, hasCharset := w.source.Field(format.KeyDatabaseCharset).Number()
	ownCharset, hasOwnCharset := own.Field(format.KeyDatabaseCharset).Number()
	zone, _ := w.source.Field(format.KeyDatabaseZone).Text()
	ownZone, _ := own.Field(format.KeyDatabaseZone).Text()
	otherCharset := hasCharset && hasOwnCharset && charset != ownCharset
	otherZone := zone != "" && ownZone != "" && zone != ownZone
	if otherCharset || otherZone {
		return fmt.Errorf("the header of %s names another character set or time zone than that of the new file; save it to a file of its own", rec.file.Path)
	}
	w.agreed = own
	return nil
}

// start writes a copy of the source's header, with the size, CSNs and times unset.
func (w *Writer) start(source *format.Header) {
	w.started = true
	if source == nil {
		source = w.SpareHeader
	}
	if source == nil {
		return
	}
	w.source = source
	raw := source.Bytes()
	if w.Rewriter != nil {
		raw = w.Rewriter.Header(source)
	}
	w.header = source.WithBytes(raw)
	for _, key := range []format.HeaderKey{format.KeyFileSize, format.KeyFirstCSN, format.KeyLastCSN, format.KeyFirstIOTime, format.KeyLastIOTime} {
		w.header.Unset(key)
	}
	if w.Seqno != nil {
		source.Order().Put(w.header.Set(format.KeySeqno), uint64(*w.Seqno))
	}
	w.buffer = append(w.buffer, w.header.Bytes()...)
}

func (w *Writer) copyRecord(rec *Record, edit Edit) (err error) {
	if rec.LostName() {
		return errors.New("its table's definition is missing, so it would have no name or a wrong one")
	}
	number := 0
	if rec.definition != nil {
		if number, err = w.defineOnce(rec.file, rec.definition); err != nil {
			return err
		}
	}
	start := w.Size()
	fields := w.add(rec, edit.Bytes)
	if number > 0 {
		w.order.Put(fields[atName:atName+indexSize], uint64(number))
	}
	if !rec.IsChange() {
		return nil
	}
	findCSN := rec.CSN // called only for the file's first change
	if edit.Begin {
		if fields, err = w.begin(rec); err != nil {
			return err
		}
		findCSN = rec.tx.CSN
	}
	if w.TransInd != nil {
		fields[atTransInd] = byte(*w.TransInd)
	}
	if w.Time != nil {
		w.order.Put(fields[atTime:atAuditPos], uint64(*w.Time))
	}
	if w.lastChangeAt == 0 && w.header != nil {
		w.noteFirstChange(findCSN(), w.order.Uint64(fields[atTime:]))
	}
	w.lastChangeAt = start + frame.FieldsAt
	w.lastChangeBegins = edit.Begin || rec.Begins()
	if rec.DefinitionInDoubt() && !edit.Certain {
		w.doubtful++
		return w.markDoubt(rec.Table, start)
	}
	return nil
}

// begin makes the change that was just added the first of its transaction, by inserting the tokens
// for the CSN and the id that it lacks. It returns the record as add does.
func (w *Writer) begin(rec *Record) ([]byte, error) {
	start := len(w.buffer) - int(rec.frame.Length)
	var tokens []byte
	for _, id := range [...]byte{format.TokenCSN, format.TokenTransactionID} {
		token, found := rec.tx.tokens().Find(id)
		_, hasOwn := rec.Tokens().Find(id)
		if found && !hasOwn {
			tokens = append(w.appendMarker(tokens, id, token.Info, len(token.Value)), token.Value...)
		}
	}
	// They go at the end of the record's T, or into a new T after D.
	at := start + int(max(rec.frame.NameEnd, rec.frame.DataEnd))
	if own := rec.part(format.PartTokens); own != nil {
		at = start + cap(rec.Bytes()) - cap(own) // both capacities end where the file does, so this is own's offset
		w.setLength(w.buffer[at-format.MarkerSize:], len(own)+len(tokens))
		at += len(own)
	} else if tokens != nil {
		tokens = append(w.appendMarker(nil, format.PartTokens, 0, len(tokens)), tokens...)
	}
	w.buffer = slices.Insert(w.buffer, at, tokens...)
	raw := w.buffer[start:]
	w.setLength(raw, len(raw))
	w.setLength(raw[len(raw)-format.MarkerSize:], len(raw))
	if frame.Length(raw, w.order) != len(raw) {
		return nil, errors.New("it has no room for the CSN and the id of its transaction, whose first change is left out")
	}
	raw[frame.FieldsAt+atTransInd] = byte(placeOf(true, rec.Ends()))
	return raw[frame.FieldsAt:], nil
}

func (w *Writer) appendMarker(b []byte, id, info byte, length int) []byte {
	b = append(b, id, info, 0, 0)
	w.setLength(b[len(b)-format.MarkerSize:], length)
	return b
}

func (w *Writer) setLength(marker []byte, length int) {
	w.order.Put(marker[2:format.MarkerSize], uint64(length))
}

// Commit makes the last change that was copied the last of its transaction.
func (w *Writer) Commit() error {
	if w.TransInd != nil {
		return nil
	}
	return w.patch(w.lastChangeAt+atTransInd, []byte{byte(placeOf(w.lastChangeBegins, true))})
}

func placeOf(begins, ends bool) TransInd {
	switch {
	case begins && ends:
		return Only
	case begins:
		return First
	}
	return Last
}

func (w *Writer) noteFirstChange(csn format.CSN, time uint64) {
	h := w.header
	h.Order().Put(h.Set(format.KeyFirstIOTime), time)
	if csn != "" && len(csn) < min(len(h.Field(format.KeyFirstCSN).Value), math.MaxUint8) {
		value := h.Set(format.KeyFirstCSN)
		value[0] = byte(copy(value[1:], csn)) // a length byte, then the text
	}
}

// add appends a record, as raw if that is set, and returns it from its H fields on, for patching.
func (w *Writer) add(rec *Record, raw []byte) []byte {
	switch {
	case raw != nil:
	case w.Rewriter != nil:
		raw = w.Rewriter.Record(rec)
	default:
		raw = rec.Bytes()
	}
	start := len(w.buffer)
	w.buffer = append(w.buffer, raw...)
	return w.buffer[start+frame.FieldsAt:]
}

// patch overwrites part of a record that was added earlier.
func (w *Writer) patch(at int64, b []byte) (err error) {
	if at >= w.flushed {
		copy(w.buffer[at-w.flushed:], b)
	} else {
		_, err = w.out.WriteAt(b, at)
	}
	return err
}

func (w *Writer) flush() error {
	_, err := w.out.WriteAt(w.buffer, w.flushed)
	w.flushed = w.Size()
	w.buffer = w.buffer[:0]
	return err
}

// Close writes what is buffered and completes the header. The last CSN and time stay unset, so no question passes over the file.
func (w *Writer) Close() error {
	if !w.started {
		w.start(nil)
	}
	if err := w.flush(); err != nil {
		return err
	}
	if w.header == nil {
		return nil
	}
	if w.Closed {
		w.header.Order().Put(w.header.Set(format.KeyFileSize), uint64(w.Size()))
	}
	_, err := w.out.WriteAt(w.header.Bytes(), 0)
	return err
}
