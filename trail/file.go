package trail

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
)

// File is one mapped file of a trail. Each Reader has its own.
type File struct {
	Path  string
	Seqno int
	// Header is nil before release 10, and where it is damaged.
	Header *Header

	handle *os.File
	data   []byte
	index  *index
	names  *registry
	sink   byte // takes what read touches, so that the compiler keeps the loads
	// unreadable is why the file could not be opened. A walk reports it and goes on.
	unreadable error
}

// Size returns the number of bytes when the reader last looked.
func (f *File) Size() int64 { return int64(len(f.data)) }

// ModTime returns when the file was last written, as the reader last saw it.
func (f *File) ModTime() time.Time {
	if f.index.info == nil {
		return time.Time{}
	}
	return f.index.info.ModTime()
}

// Order returns the byte order of the file's records.
func (f *File) Order() ByteOrder { return f.index.order }

// Bytes returns up to n raw bytes from rba on, valid until the reader's next step.
func (f *File) Bytes(rba, n int64) []byte {
	rest := f.data[min(rba, f.Size()):]
	return rest[:min(n, int64(len(rest)))]
}

func (f *File) open() error {
	// Opening a named pipe would block, so look first.
	info, err := os.Stat(f.Path)
	switch {
	case err != nil:
		return withoutPath(err)
	case info.IsDir():
		return errors.New("not a trail but a directory")
	case !info.Mode().IsRegular():
		return errors.New("not a regular file; copy it into one first")
	}
	f.handle, err = os.Open(f.Path)
	return withoutPath(err)
}

func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// refresh maps what has been written since the last look.
func (f *File) refresh(watch *watcher) (grew bool, err error) {
	if f.handle == nil {
		return false, nil
	}
	info, err := f.handle.Stat()
	if err != nil {
		return false, err
	}
	switch known := f.index.info; {
	case known == nil:
	case !os.SameFile(known, info):
		return false, fmt.Errorf("%s was replaced by another file: %w", f.Path, ErrChanged)
	case info.Size() < known.Size():
		return false, fmt.Errorf("%s shrank from %d to %d bytes: %w", f.Path, known.Size(), info.Size(), ErrChanged)
	}
	grew = info.Size() != f.Size()
	if grew {
		data, err := mapFile(f.handle, info.Size())
		if err != nil {
			return false, fmt.Errorf("cannot map %s: %w", f.Path, err)
		}
		f.release()
		f.data, f.Header = data, parseHeader(data)
	}
	if !f.index.stillDescribes(f, info) {
		return false, fmt.Errorf("%s was overwritten: %w", f.Path, ErrChanged)
	}
	if !grew {
		return false, nil
	}
	return true, f.detectOrder(watch)
}

// detectOrder takes the order in which the file's first good record is one.
func (f *File) detectOrder(watch *watcher) error {
	x, start := f.index, f.Header.size()
	if x.ordered || f.Header == nil && compressor(f.data) != "" {
		return nil
	}
	for _, order := range byteOrders {
		if recordLength(f.data[start:], order) > 0 {
			x.order, x.ordered = order, true
			return nil
		}
	}
	first := f.Size()
	for _, order := range byteOrders {
		at, err := f.findRecord(start, order, watch)
		if err != nil {
			return err
		}
		if at < first {
			first, x.order = at, order
		}
	}
	x.ordered = first < f.Size()
	return nil
}

func (f *File) release() {
	if f.data != nil {
		_ = unmap(f.data) // fails only for an address that is not mapped
		f.data = nil
	}
}

func (f *File) close() {
	f.release()
	if f.handle != nil {
		_ = f.handle.Close() // nothing was written
		f.handle = nil
	}
}

// A record's place is known only from the one before it, so the processor
// cannot fetch ahead on its own. Touching later bytes makes it do so.
const (
	lookAhead = 4 << 10
	cacheLine = 64
)

// read makes rec the record at rba, which is the start of a record or of
// damage, and reports whether there is one.
func (f *File) read(rba int64, rec *Record) bool {
	x, rest := f.index, f.data[rba:]
	if len(rest) > lookAhead+3*cacheLine {
		f.sink ^= rest[lookAhead] ^ rest[lookAhead+cacheLine] ^ rest[lookAhead+2*cacheLine]
	}
	if !rec.decode(rest, x.order) && (rba != 0 || !f.readHeader(rec)) {
		return false
	}
	rec.Position, rec.file = Position{f.Seqno, rba}, f
	if rba == x.scanned {
		if rec.Type == Metadata {
			x.define(rec, f.names)
		}
		x.pass(rba + int64(len(rec.raw)))
	}
	if !rec.isIndexed() {
		f.nameInline(rec)
	} else if number := rec.index(); number < len(x.latest) && x.latest[number].rba < rba {
		rec.definition, rec.Table = x.latest[number].definition, x.latest[number].table
	} else {
		rec.setDefinition(x.table(number, rba))
	}
	return true
}

func (f *File) nameInline(rec *Record) {
	switch rec.Type {
	case Metadata:
		rec.setDefinition(f.index.metadata[rec.RBA])
	case FileHeader:
		rec.setDefinition(nil)
	default:
		rec.definition, rec.Table = nil, f.names.named(rec.raw[nameStart:rec.nameEnd])
	}
}

func (r *Record) setDefinition(def *definition) {
	r.definition, r.Table = def, nil
	if def != nil {
		r.Table = def.table
	}
}

// readHeader presents the file header as a record, with its creation as its time.
func (f *File) readHeader(rec *Record) bool {
	h := f.Header
	if h == nil {
		return false
	}
	rec.Type, rec.raw, rec.fields, rec.order = FileHeader, h.raw, new([atName]byte), h.order
	rec.nameEnd, rec.dataAt, rec.dataEnd = len(h.raw), markerSize, len(h.raw)-markerSize // it has no parts
	created, _ := h.Field(KeyCreationTime).Number()
	h.order.put(rec.fields[atTime:atAuditPos], uint64(created))
	return true
}

// skipDamage returns the end of the damage that begins at rba.
func (f *File) skipDamage(rba int64, watch *watcher) (int64, error) {
	x, end := f.index, f.Size()
	if x.ordered {
		var err error
		if end, err = f.findRecord(rba, x.order, watch); err != nil {
			return 0, err
		}
	}
	switch b := f.data[rba:end]; {
	case rba != x.scanned:
	case end == f.Size(): // not learnt: it may be a record yet
		x.lostAtEnd = f.mayHaveLost(b)
	default:
		x.holed, x.lost = true, x.lost+f.mayHaveLost(b)
		if f.mayHoldDefinition(b) {
			x.doubtDefinitions(rba)
		}
		x.nextLandmark -= landmarkSpacing / 8 // a search costs far more than a step, so landmarks draw closer
		x.pass(end)
	}
	return end, nil
}

// stretch is a record, or the damage between two records.
type stretch struct {
	start, end int64
	damaged    bool
}

// locate returns the stretch that holds the byte at rba, as a walk from the
// start of the file would find it.
func (f *File) locate(rba int64, watch *watcher) (stretch, error) {
	var rec Record
	for at := f.index.landmark(rba); ; {
		s := stretch{start: at, damaged: !f.read(at, &rec)}
		var err error
		if s.damaged {
			s.end, err = f.skipDamage(at, watch)
		} else {
			s.end = at + int64(len(rec.raw))
			err = watch.advance(s.end - at)
		}
		if err != nil || rba < s.end {
			return s, err
		}
		at = s.end
	}
}
