package trail

import (
	"cmp"
	"context"
	"fmt"
	"io"
)

// Reader walks a trail in either direction, across its files.
//
// Next and Prev return io.EOF at the ends, and a *Damage for each stretch that
// holds no record. Neither error is final: the next call goes on after the
// damage, and sees what has been written in the meantime.
type Reader struct {
	trail  *Trail
	cursor Cursor
	watch  watcher
	record Record

	file  *File
	place int  // of file in the trail
	ready bool // file holds the cursor, which lies between records that the index has reached
	// reported counts the faults at the end of the file that have been returned.
	reported   int
	unfinished *Damage
	oneFile    bool // stop at the end of the file, for EachFile

	spans *spanFinder
}

// Reader returns a reader at c. It must be closed.
func (t *Trail) Reader(ctx context.Context, c Cursor) *Reader {
	r := &Reader{trail: t, cursor: c, watch: watcher{ctx: ctx}}
	r.record.reader = r
	return r
}

// Trail returns the trail being read.
func (r *Reader) Trail() *Trail { return r.trail }

// SetContext gives a long-lived reader the context of its next job.
func (r *Reader) SetContext(ctx context.Context) { r.watch.ctx = ctx }

// Close releases the mapping, and with it every record.
func (r *Reader) Close() {
	if r.spans != nil {
		r.spans.reader.Close()
		r.spans = nil
	}
	r.closeFile()
}

func (r *Reader) closeFile() {
	if r.file != nil {
		r.file.close()
	}
	r.file, r.ready = nil, false
}

// Cursor returns where the reader is: on the last record returned, if any.
func (r *Reader) Cursor() Cursor { return r.cursor }

// Seek moves the reader. What lies there is found out at the next step.
func (r *Reader) Seek(c Cursor) {
	r.ready = c.aligned && r.file != nil && r.file.Seqno == c.Seqno &&
		c.After().RBA <= min(r.file.index.scanned, r.file.Size())
	r.cursor, r.reported = c, 0
}

// Unfinished describes, after io.EOF, the record that the writer of the newest
// file has only begun. That is no damage, and is otherwise nil.
func (r *Reader) Unfinished() *Damage { return r.unfinished }

// File returns the file that holds the cursor. It fails if the cursor lies outside the trail.
func (r *Reader) File() (*File, error) {
	if r.file == nil || r.file.Seqno != r.cursor.Seqno {
		place, err := r.trail.find(r.cursor.Seqno)
		if err != nil {
			return nil, err
		}
		r.closeFile()
		m, memory := r.trail.files[place], r.trail.memory
		r.file = &File{Path: m.path, Seqno: m.seqno, index: memory.index(m.path), names: &memory.names}
		r.file.unreadable, r.place = r.file.open(), place
	}
	f := r.file
	if _, err := r.refresh(); err != nil {
		return nil, err
	}
	if r.cursor.After().RBA > f.Size() {
		if f.unreadable != nil {
			return nil, fmt.Errorf("%s: %w", f.Path, f.unreadable)
		}
		return nil, fmt.Errorf("RBA %d is beyond the end of %s, which has %d bytes", r.cursor.RBA, f.Path, f.Size())
	}
	return f, nil
}

func (r *Reader) refresh() (grew bool, err error) {
	grew, err = r.file.refresh(&r.watch)
	if err != nil {
		r.closeFile()
	} else if grew {
		r.ready, r.reported = r.ready && r.cursor.After().RBA <= r.file.index.scanned, 0
	}
	return grew, err
}

// Next returns the record after the cursor.
func (r *Reader) Next() (*Record, error) {
	for {
		at := r.cursor.RBA + r.cursor.length
		if r.ready && r.file.read(at, &r.record) {
			r.cursor.RBA, r.cursor.length = at, int64(len(r.record.raw))
			return &r.record, r.watch.advance(r.cursor.length)
		}
		if err := r.overcome(at); err != nil {
			return nil, err
		}
	}
}

// overcome deals with whatever keeps Next from reading a record at rba.
func (r *Reader) overcome(rba int64) error {
	switch {
	case !r.ready:
		return r.align(false)
	case rba < r.file.Size():
		return r.crossDamage(rba)
	}
	return r.leaveFile()
}

// Prev returns the record before the cursor.
func (r *Reader) Prev() (*Record, error) {
	for {
		var err error
		switch at := r.cursor.RBA; {
		case !r.ready:
			err = r.align(true)
		case at == 0:
			err = r.enterPreviousFile()
		default:
			// Past what the index has reached lies only a tail that holds no record.
			if start := r.file.recordBefore(at); start != NoRBA && at <= r.file.index.scanned && r.file.read(start, &r.record) {
				r.cursor.RBA, r.cursor.length = start, at-start
				return &r.record, r.watch.advance(r.cursor.length)
			}
			err = r.crossDamageBackwards(at)
		}
		if err != nil {
			return nil, err
		}
	}
}

// Step is Prev when reverse is set, and otherwise Next.
func (r *Reader) Step(reverse bool) (*Record, error) {
	if reverse {
		return r.Prev()
	}
	return r.Next()
}

// SeekEnd moves to the end of the trail, or to before its unfinished record.
func (r *Reader) SeekEnd() error {
	if err := r.trail.refresh(); err != nil {
		return err
	}
	r.Seek(boundary(Position{Seqno: r.trail.files[len(r.trail.files)-1].seqno}))
	f, err := r.File()
	if err != nil || f.Size() == 0 {
		return err
	}
	last, err := f.locate(f.Size()-1, &r.watch)
	if err != nil {
		return err
	}
	r.ready, r.unfinished = true, nil
	r.moveTo(last.end)
	if last.damaged {
		if r.unfinished, err = r.unfinishedTail(f.damage(last.start, last.end)); r.unfinished != nil {
			r.moveTo(last.start)
		}
	}
	return err
}

func (r *Reader) moveTo(rba int64) {
	r.cursor, r.reported = boundary(Position{r.file.Seqno, rba}), 0
}

// align finds out what lies at the cursor. From inside a record it reports
// that, and moves to where the next step finds the nearest record.
func (r *Reader) align(reverse bool) error {
	f, err := r.File()
	if err != nil {
		return err
	}
	at := r.cursor.After().RBA
	if at == 0 || r.cursor.aligned && at <= f.index.scanned {
		r.ready, r.cursor.aligned = true, true
		return nil
	}
	s, err := f.locate(at-1, &r.watch)
	if err != nil {
		return err
	}
	r.ready, r.cursor.aligned = true, true
	if s.end == at {
		return nil
	}
	d := f.damage(s.start, s.end)
	if !s.damaged {
		d.Kind, d.RBA, d.Length, d.Previous = InsideRecord, at, s.end-at, s.start
		d.Cause = "the position lies inside a record, which is not damaged"
	}
	r.moveTo(s.end)
	if reverse && s.damaged {
		r.moveTo(s.start)
	}
	return d
}

// crossDamage is called where no record starts at rba. It returns nil to have
// the step tried again.
func (r *Reader) crossDamage(rba int64) error {
	f := r.file
	end, err := f.skipDamage(rba, &r.watch)
	if err != nil {
		return err
	}
	d := f.damage(rba, end)
	if r.unfinished, err = r.unfinishedTail(d); err != nil {
		return err
	}
	// Last, so that a writer who completes the record and moves on is not taken for damage.
	if grew, err := r.refresh(); err != nil || grew && d.Next == NoRBA {
		r.unfinished = nil
		return err
	}
	if r.unfinished != nil {
		return io.EOF
	}
	r.moveTo(end)
	return d
}

func (r *Reader) crossDamageBackwards(rba int64) error {
	if _, err := r.refresh(); err != nil || !r.ready {
		return err
	}
	s, err := r.file.locate(rba-1, &r.watch)
	if err != nil {
		return err
	}
	d := r.file.damage(s.start, s.end)
	if r.unfinished, err = r.unfinishedTail(d); err != nil {
		return err
	}
	r.moveTo(s.start)
	if r.unfinished != nil {
		return nil
	}
	return d
}

// unfinishedTail returns d if it is a cut record whose writer may still complete it.
func (r *Reader) unfinishedTail(d *Damage) (*Damage, error) {
	if _, closed := r.file.Header.FileSize(); closed || d.Kind != CutShort {
		return nil, nil
	}
	if later, err := r.trail.hasFileAfter(r.file.Seqno); later || err != nil {
		return nil, err
	}
	return d, nil
}

// leaveFile is called at the end of a file. It returns each fault that shows
// only there, one a call, and nil once it has moved on or the file has grown.
func (r *Reader) leaveFile() error {
	t := r.trail
	r.unfinished = nil
	if r.place == len(t.files)-1 && !r.oneFile {
		if err := t.refresh(); err != nil {
			return err
		}
	}
	// After the look for a later file, so that the last records of this one are not missed.
	if grew, err := r.refresh(); grew || err != nil {
		return err
	}
	last := r.place == len(t.files)-1
	if r.reported == 0 {
		r.reported++
		if d := r.file.endFault(last); d != nil {
			return d
		}
	}
	if last {
		return io.EOF
	}
	next := t.files[r.place+1]
	if r.reported == 1 {
		r.reported++
		if d := t.files[r.place].gap(next); d != nil {
			return d
		}
	}
	if r.oneFile {
		return io.EOF
	}
	r.Seek(boundary(Position{Seqno: next.seqno}))
	return r.watch.check()
}

func (r *Reader) enterPreviousFile() error {
	if r.reported == 0 && r.file.Size() == 0 {
		r.reported++
		if d := r.file.endFault(r.place == len(r.trail.files)-1); d != nil {
			return d
		}
	}
	if r.place == 0 {
		return io.EOF
	}
	previous, current := r.trail.files[r.place-1], r.trail.files[r.place]
	r.Seek(boundary(Position{Seqno: previous.seqno}))
	f, err := r.File()
	if err != nil {
		return err
	}
	r.Seek(At(Position{f.Seqno, f.Size()}))
	if d := previous.gap(current); d != nil {
		return d
	}
	return cmp.Or(r.watch.check(), r.lossIn(f))
}

// Walk calls visit for each record from the cursor to the end, and damaged
// for each *Damage. An error from either ends the walk.
func (r *Reader) Walk(visit func(*Record) error, damaged func(*Damage) error) error {
	for {
		rec, err := r.Next()
		if err == nil {
			err = visit(rec)
		} else if d, ok := err.(*Damage); ok {
			err = damaged(d)
		} else if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
	}
}
