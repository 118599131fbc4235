package trail

import (
	"time"

	"logdump/trail/format"
	"logdump/trail/internal/frame"
	"logdump/trail/internal/source"
)

// File is what one file of a trail held when a walk last looked. It never
// changes: a file that has grown is another File.
type File struct {
	Path  string
	Seqno int
	// Header is nil before release 10, and where it is damaged.
	Header *format.Header
	// ModTime is when it was last written.
	ModTime time.Time

	source *source.Source
	data   []byte
	encoding
	// fault is why the file could not be opened, or not unpacked to its end. A walk reports it and goes on.
	fault error
}

// encoding is what a file's first records show of all the others.
type encoding struct {
	order     format.ByteOrder
	hasOrder  bool // a good record has shown the order, so the file has at least one
	encrypted bool
	// columnOrder is that of the lengths in the data of changes.
	columnOrder format.ByteOrder
}

// Size returns the number of bytes.
func (f *File) Size() int64 { return int64(len(f.data)) }

// Bytes returns up to n raw bytes from rba on, valid as long as the file's records.
func (f *File) Bytes(rba, n int64) []byte {
	rest := f.data[min(rba, f.Size()):]
	return rest[:min(n, int64(len(rest)))]
}

// detectOrder sets the byte order to that of the file's first good record.
func (f *File) detectOrder(p *progress) error {
	start := f.Header.Size()
	if f.hasOrder || f.Header == nil && packaging(f.data) != "" {
		return nil
	}
	f.order, f.hasOrder = frame.OrderOf(f.data[start:])
	if f.hasOrder {
		return nil
	}
	first := f.Size() // the file starts with damage, so search in both orders
	for _, order := range format.ByteOrders {
		at, err := frame.AfterDamage(f.data, start, order, p.advance)
		if err != nil {
			return err
		}
		if at < first {
			first, f.order = at, order
		}
	}
	f.hasOrder = first < f.Size()
	return nil
}

// read makes rec the record at rba, but for its table, and reports whether there is one.
func (f *File) read(rba int64, rec *Record) bool {
	shape := rec.frame.Decode(f.data[rba:], f.order)
	switch {
	case shape != frame.Bad:
		rec.readFields((*recordStart)(f.data[rba:]), shape, f.order)
	case rba == 0 && f.Header != nil:
		size := uint16(f.Header.Size()) // all between the header's markers counts as its data
		created, _ := f.Header.Field(format.KeyCreationTime).Number()
		*rec = Record{
			Type:  FileHeader,
			time:  Timestamp(created),
			order: f.Header.Order(),
			frame: frame.Frame{Length: size, NameEnd: size, DataAt: format.MarkerSize, DataEnd: size - format.MarkerSize},
		}
	default:
		return false
	}
	rec.Position, rec.file = Position{f.Seqno, rba}, f
	return true
}

// recordBefore returns the start of the good record that ends at end, or NoRBA.
func (f *File) recordBefore(end int64) int64 {
	if end > 0 && end == f.Header.Size() {
		return 0
	}
	length := frame.TrailerLength(f.data[:end], f.order)
	start := end - int64(length)
	if length == 0 || start < f.Header.Size() || frame.Length(f.data[start:end], f.order) != length {
		return NoRBA
	}
	return start
}

// SeemsEncrypted reports whether none of the file's first column lists can be
// read. Encryption leaves frames, headers and tokens as they are.
func (f *File) SeemsEncrypted() bool { return f.encrypted }

// ColumnOrder returns the byte order of the file's column lists, which need not be that of its records.
func (f *File) ColumnOrder() format.ByteOrder { return f.columnOrder }

// shortfall returns how many bytes fewer the file has than its header says.
func (f *File) shortfall() int64 {
	if size, ok := f.Header.FileSize(); ok {
		return size - f.Size()
	}
	return 0
}

// afterDamage returns the start of the first good record after rba, or else the file's size.
func (f *File) afterDamage(rba int64, p *progress) (int64, error) {
	if !f.hasOrder { // it has no record at all
		return f.Size(), nil
	}
	return frame.AfterDamage(f.data, rba, f.order, p.advance)
}
