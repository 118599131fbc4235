package trail

import (
	"cmp"
	"io"
)

// align finds out what lies at the cursor. From inside a record it reports
// that, and moves to where the next step finds the nearest record.
func (r *Reader) align(reverse bool) error {
	f, err := r.File()
	if err != nil {
		return err
	}
	at := r.cursor.After().RBA
	if at == 0 || r.cursor.aligned && at <= r.index.scanned {
		r.ready, r.cursor.aligned = true, true
		return nil
	}
	s, err := r.locate(at - 1)
	if err != nil {
		return err
	}
	r.ready, r.cursor.aligned = true, true
	if s.damaged && r.AwaitsCopy {
		if tail, err := r.unfinishedTail(f.damage(s.start, s.end)); tail != nil || err != nil {
			r.moveTo(s.start)
			return err
		}
	}
	if s.end == at {
		return nil
	}
	d := f.damage(s.start, s.end)
	if !s.damaged {
		d.Kind, d.RBA, d.Length, d.Previous = InsideRecord, at, s.end-at, s.start
		d.Cause = "the position is inside a record, not at its start, which does not mean damage"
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
	end, err := r.skipDamage(rba)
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
	if r.moveTo(end); d.Next == NoRBA && f.fault != nil {
		r.reported++ // d names the file's fault
	}
	return d
}

func (r *Reader) crossDamageBackwards(rba int64) error {
	if _, err := r.refresh(); err != nil || !r.ready {
		return err
	}
	s, err := r.locate(rba - 1)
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
	if _, closed := r.file.Header.FileSize(); closed && !r.AwaitsCopy || d.Kind != CutShort || r.file.fault != nil {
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
	t := &r.trail.series
	r.unfinished = nil
	if r.place == len(t.Files)-1 && r.file.Seqno != r.lastSeqno {
		if err := t.Refresh(); err != nil {
			return err
		}
	}
	// After the look for a later file, so that the last records of this one are not missed.
	if grew, err := r.refresh(); grew || err != nil {
		return err
	}
	last := r.place == len(t.Files)-1
	if r.reported == 0 {
		d := r.endFault(last)
		if d != nil && d.Kind == WrongSize && last && r.AwaitsCopy {
			return io.EOF
		}
		if r.reported++; d != nil {
			return d
		}
	}
	if last || r.file.Seqno == r.lastSeqno {
		return io.EOF
	}
	next := t.Files[r.place+1]
	if r.reported == 1 {
		r.reported++
		if d := gap(t.Files[r.place], next); d != nil {
			return d
		}
	}
	r.Seek(Between(Position{Seqno: next.Seqno}))
	return r.progress.check()
}

func (r *Reader) enterPreviousFile() error {
	if r.reported == 0 && r.file.Size() == 0 {
		r.reported++
		if d := r.endFault(r.place == len(r.trail.series.Files)-1); d != nil {
			return d
		}
	}
	if r.place == 0 {
		return io.EOF
	}
	previous, current := r.trail.series.Files[r.place-1], r.trail.series.Files[r.place]
	r.Seek(Between(Position{Seqno: previous.Seqno}))
	f, err := r.File()
	if err != nil {
		return err
	}
	r.Seek(At(Position{f.Seqno, f.Size()}))
	if d := gap(previous, current); d != nil {
		return d
	}
	return cmp.Or(r.progress.check(), r.hiddenLoss())
}
