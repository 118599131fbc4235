package trail

import (
	"bytes"
	"fmt"
	"os"

	"logdump/trail/format"
	"logdump/trail/internal/source"
)

// settledSize is the size up to which the column lists of a file that grows are sampled again.
const settledSize = 1 << 20

// lastLook is what a file was like when it was last read, to notice one that is no longer the same.
type lastLook struct {
	info   os.FileInfo
	size   int64
	tail   []byte // its last bytes
	tailAt int64
	encoding
}

// openFile makes m the reader's file. One that cannot be opened is not an error, but damage.
func (r *Reader) openFile(m source.Member) error {
	r.closeFile()
	r.file = &File{Path: m.Path, Seqno: m.Seqno}
	r.index = r.trail.indexes.of(m.Path)
	opened, err := source.Shared.Open(r.progress.ctx, m.Path)
	switch {
	case err == nil:
		return r.takeSource(opened)
	case r.progress.ctx.Err() != nil:
		r.closeFile()
		return r.progress.ctx.Err()
	case source.IsRefusal(err): // the file is sound, so nothing may pass over it
		r.closeFile()
		return fmt.Errorf("%s: %w", m.Path, err)
	}
	r.file.fault = err
	return nil
}

// refresh takes in what has been written since the last look.
func (r *Reader) refresh() (grew bool, err error) {
	old := r.file
	if old.source == nil {
		return false, nil
	}
	latest, err := old.source.Latest(r.progress.ctx)
	if err != nil {
		r.closeFile()
		return false, fmt.Errorf("%s: %w", old.Path, err)
	}
	if err := r.takeSource(latest); err != nil {
		return false, err
	}
	if r.file.Size() == old.Size() {
		return false, nil
	}
	r.reported = noFaults
	if r.cursor.After().RBA > r.index.scanned { // what was a cut record may be whole now
		r.ready = false
	}
	return true, nil
}

// takeSource goes on in newer bytes of the reader's file. It closes the file if they do not continue the old ones.
func (r *Reader) takeSource(latest *source.Source) (err error) {
	old, look := r.file, &r.index.lastLook
	defer old.source.Release()
	if latest != old.source {
		r.file = &File{Path: old.Path, Seqno: old.Seqno, source: latest, data: latest.Data, fault: latest.Fault, encoding: look.encoding}
		r.file.Header, r.file.ModTime = format.ParseHeader(latest.Data), latest.Info.ModTime()
	}
	f := r.file
	err = look.check(f, old)
	if err == nil && f != old {
		err = f.detectOrder(&r.progress)
	}
	if err != nil {
		r.closeFile()
		return err
	}
	if f != old && look.size < settledSize {
		f.sampleLists()
	}
	look.take(f)
	return nil
}

// check fails unless the file has only grown since the last look. A longer
// copy may have been renamed over it, as rsync does.
func (l *lastLook) check(f, old *File) error {
	if l.info == nil {
		return nil
	}
	continues := f.Size() >= l.size && bytes.Equal(l.tail, f.Bytes(l.tailAt, int64(len(l.tail))))
	switch {
	case f.fault != nil && f.Size() < l.size:
		return fmt.Errorf("%s: %w: %w", f.Path, f.fault, ErrChanged)
	case !continues || !os.SameFile(l.info, f.source.Info) && !f.startsWith(old):
		return fmt.Errorf("%s shrank, or was overwritten or replaced: %w", f.Path, ErrChanged)
	}
	return nil
}

// startsWith reports whether f begins with all of old, but for the header, which a writer completes later.
func (f *File) startsWith(old *File) bool {
	start := min(f.Header.Size(), old.Size())
	return bytes.HasPrefix(f.data[start:], old.data[start:])
}

func (l *lastLook) take(f *File) {
	const tailSize = 256
	*l = lastLook{info: f.source.Info, size: f.Size(), encoding: f.encoding}
	if f.Header != nil || f.hasOrder {
		// Zeros at the end are not remembered: a network file can show them until its data arrives.
		l.tailAt = max(f.Size()-tailSize, f.Header.Size())
		l.tail = bytes.Clone(bytes.TrimRight(f.Bytes(l.tailAt, tailSize), "\x00"))
	}
}

func (r *Reader) closeFile() {
	if r.file != nil {
		r.file.source.Release()
	}
	r.file, r.ready = nil, false
}
