package trail

import (
	"io"
)

// What a Reader does where no record starts at its cursor: after a jump, at damage, and at the ends of a
// file. Each function returns what the step is to return, or nil to have the step tried again.

// faultsReported says which of the faults at the end of a file have been returned, as a step returns only one.
type faultsReported uint8

const (
	noFaults faultsReported = iota
	fileFault
	fileFaultAndGap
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
	s, err := r.spanAt(at - 1)
	if err != nil {
		return err
	}
	r.ready, r.cursor.aligned = true, true
	if s.damaged && r.AwaitsCopy {
		tail, err := r.unfinishedTail(f.damage(s.start, s.end))
		if tail != nil || err != nil {
			r.moveTo(s.start)
			return err
		}
	}
	// What is cut from a file's end lay after the cursor, though the damage that shows it lies before.
	isAtCut := s.damaged && at == f.Size() && !reverse
	if s.end == at && !isAtCut { // the cursor lies between two spans
		return nil
	}
	d := f.damage(s.start, s.end)
	if !s.damaged {
		d.Kind = InsideRecord
		d.RBA, d.Length = at, s.end-at
		d.Previous = s.start
		d.Cause = "the position is inside a record, not at its start, which does not mean damage"
	}
	r.moveTo(s.end)
	if reverse && s.damaged {
		r.moveTo(s.start)
	}
	return d
}

// crossDamage is called where no record starts at rba.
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
	// Refresh only now: a writer may complete the record and start the next file just before
	// unfinishedTail looks for one, and the record would then be taken for damage.
	grew, err := r.refresh()
	if err != nil || grew && d.Next == NoRBA {
		r.unfinished = nil
		return err
	}
	if r.unfinished != nil {
		return io.EOF
	}
	r.moveTo(end)
	if d.Next == NoRBA && f.fault != nil {
		r.reported = fileFault // d names it
	}
	return d
}

func (r *Reader) crossDamageBackwards(rba int64) error {
	if _, err := r.refresh(); err != nil || !r.ready {
		return err
	}
	s, err := r.spanAt(rba - 1)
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
	_, closed := r.file.Header.FileSize()
	mayGrow := r.file.fault == nil && (!closed || r.AwaitsCopy)
	if d.Kind != CutShort || !mayGrow {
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
	series := &r.trail.series
	r.unfinished = nil
	if r.place == len(series.Files)-1 && r.file.Seqno != r.lastSeqno {
		if err := series.Refresh(); err != nil {
			return err
		}
	}
	// Refresh the file after the series: once a later file exists, this one has all its records.
	if grew, err := r.refresh(); grew || err != nil {
		return err
	}
	last := r.place == len(series.Files)-1
	if r.reported == noFaults {
		d := r.endFault(last)
		mayBeCopied := last && r.AwaitsCopy
		if d != nil && d.Kind == WrongSize && mayBeCopied {
			return io.EOF
		}
		r.reported = fileFault
		if d != nil {
			return d
		}
	}
	if last || r.file.Seqno == r.lastSeqno {
		return io.EOF
	}
	if r.reported == fileFault {
		r.reported = fileFaultAndGap
		if d := r.gapAfter(); d != nil {
			return d
		}
	}
	r.Seek(Between(Position{Seqno: series.Files[r.place+1].Seqno}))
	return r.progress.check()
}

func (r *Reader) enterPreviousFile() error {
	if r.reported == noFaults && r.file.Size() == 0 {
		r.reported = fileFault
		if d := r.endFault(r.place == len(r.trail.series.Files)-1); d != nil {
			return d
		}
	}
	if r.place == 0 {
		return io.EOF
	}
	previous := r.trail.series.Files[r.place-1]
	r.Seek(Between(Position{Seqno: previous.Seqno}))
	f, err := r.File()
	if err != nil {
		return err
	}
	r.Seek(At(Position{f.Seqno, f.Size()}))
	if d := r.gapAfter(); d != nil {
		return d
	}
	if err := r.progress.check(); err != nil {
		return err
	}
	return r.hiddenLoss()
}
