package trail

import (
	"context"
	"fmt"
	"io"

	"logdump/trail/internal/frame"
)

// Reader walks a trail in either direction, across its files.
//
// Next and Prev return io.EOF at the ends, and a *Damage for each stretch that
// holds no record. Neither error is final: the next call goes on after the
// damage, and sees what has been written in the meantime.
type Reader struct {
	// Need may be changed between steps. Above NeedRecords, a second reader looks around each change.
	Need Need
	// AwaitsCopy takes a newest file that is shorter than its header says for a copy under way, not for damage.
	AwaitsCopy bool

	trail    *Trail
	cursor   Cursor
	progress progress
	record   Record
	names    nameCache
	ahead    frame.Prefetcher

	file       *File
	index      *index
	place      int  // of file, in the series' Files
	ready      bool // file holds the cursor, which lies between records that the index has reached
	reported   faultsReported
	unfinished *Damage
	lastSeqno  int // the file at whose end a scan stops, or noLastFile

	neighbours *neighbours // made on demand
}

// noLastFile, as a lastSeqno, lets a walk go on to the end of the series.
const noLastFile = -1

// Reader returns a reader at c. It must be closed.
func (t *Trail) Reader(ctx context.Context, c Cursor) *Reader {
	return &Reader{trail: t, cursor: c, progress: progress{ctx: ctx}, names: nameCache{registry: t.tables}, lastSeqno: noLastFile}
}

// SetContext gives a long-lived reader the context of its next job.
func (r *Reader) SetContext(ctx context.Context) { r.progress.ctx = ctx }

// Close releases the file, and with it every record.
func (r *Reader) Close() {
	if r.neighbours != nil {
		r.neighbours.reader.Close()
		r.neighbours = nil
	}
	r.closeFile()
}

// Cursor returns where the reader is: on the last record returned, if any.
func (r *Reader) Cursor() Cursor { return r.cursor }

// Seek moves the reader. What lies there is found out at the next step.
func (r *Reader) Seek(c Cursor) {
	inFile := r.file != nil && r.file.Seqno == c.Seqno
	r.ready = inFile && c.aligned && c.After().RBA <= min(r.index.scanned, r.file.Size())
	r.cursor = c
	r.reported = noFaults
	r.ahead.Jump(c.RBA)
}

// Unfinished describes, after io.EOF, the record that the writer of the newest
// file has only begun. That is not damage, and is otherwise nil.
func (r *Reader) Unfinished() *Damage { return r.unfinished }

// File returns the file that holds the cursor. It fails if the cursor lies outside the trail.
func (r *Reader) File() (*File, error) {
	if err := r.enterFile(); err != nil {
		return nil, err
	}
	f := r.file
	if r.cursor.After().RBA > f.Size() {
		if f.fault != nil {
			return nil, fmt.Errorf("%s: %w", f.Path, f.fault)
		}
		return nil, fmt.Errorf("RBA %d is beyond the end of %s, which has %d bytes", r.cursor.RBA, f.Path, f.Size())
	}
	return f, nil
}

// enterFile opens the cursor's file or, if that is open, takes in what it has gained.
func (r *Reader) enterFile() (err error) {
	if r.file != nil && r.file.Seqno == r.cursor.Seqno {
		_, err = r.refresh()
		return err
	}
	if r.place, err = r.trail.series.Place(r.cursor.Seqno); err != nil {
		r.closeFile()
		return err
	}
	return r.openFile(r.trail.series.Files[r.place])
}

// Next returns the record after the cursor.
func (r *Reader) Next() (*Record, error) {
	for {
		at := r.cursor.RBA + r.cursor.length
		if r.ready && r.read(at, &r.record) {
			r.cursor.RBA, r.cursor.length = at, int64(r.record.frame.Length)
			return r.deliver()
		}
		var err error
		switch {
		case !r.ready:
			err = r.align(false)
		case at < r.file.Size():
			err = r.crossDamage(at)
		default:
			err = r.leaveFile()
		}
		if err != nil {
			return nil, err
		}
	}
}

func (r *Reader) deliver() (*Record, error) {
	err := r.progress.advance(r.cursor.length)
	if err == nil && r.Need != NeedRecords && r.record.IsChange() {
		err = r.lookAround(&r.record)
	}
	return &r.record, err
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
			r.ahead.KeepBehind(r.file.data, at)
			// Past what the index has reached lies only a tail that holds no record.
			start := r.file.recordBefore(at)
			if start != NoRBA && at <= r.index.scanned && r.read(start, &r.record) {
				r.cursor.RBA, r.cursor.length = start, at-start
				return r.deliver()
			}
			err = r.crossDamageBackwards(at)
		}
		if err != nil {
			return nil, err
		}
	}
}

// StepTo steps to the first record that matches, and passes over damage on the way.
func (r *Reader) StepTo(matches func(*Record) bool, reverse bool) (*Record, error) {
	for {
		rec, err := r.Step(reverse)
		if AsDamage(err) != nil {
			continue
		}
		if err != nil || matches(rec) {
			return rec, err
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
	if err := r.trail.series.Refresh(); err != nil {
		return err
	}
	r.Seek(Between(Position{Seqno: r.trail.series.Newest().Seqno}))
	f, err := r.File()
	if err == nil && f.isOpaque() {
		return fmt.Errorf("cannot tell where the trail ends: %w", f.wholeFault())
	}
	if err != nil || f.Size() == 0 {
		return err
	}
	last, err := r.spanAt(f.Size() - 1)
	if err != nil {
		return err
	}
	r.ready, r.unfinished = true, nil
	r.moveTo(last.end)
	if last.damaged {
		r.unfinished, err = r.unfinishedTail(f.damage(last.start, last.end))
	}
	if r.unfinished != nil {
		r.moveTo(last.start)
	}
	return err
}

func (r *Reader) moveTo(rba int64) {
	r.cursor = Between(Position{r.file.Seqno, rba})
	r.reported = noFaults
}

// CheckBoundary fails unless a record starts or ends at a position. Damage from there on is left for a scan to report.
func (t *Trail) CheckBoundary(ctx context.Context, at Position) error {
	r := t.Reader(WithoutProgress(ctx), At(at))
	defer r.Close()
	err := Guard(func() error {
		_, err := r.Next()
		return err
	})
	d := AsDamage(err)
	isDamage := d != nil && d.Kind != InsideRecord
	liesAhead := isDamage && (d.OfWholeFile() || t.Compare(d.Position, at) >= 0)
	if err == io.EOF || liesAhead {
		return nil
	}
	return err
}
