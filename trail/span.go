package trail

import (
	"errors"
	"io"
)

// spanFinder finds the transaction of a change by a second walk, which may
// enter neighbouring files. It remembers the last one, so that asking for
// every change of a walk stays linear in either direction.
type spanFinder struct {
	reader *Reader
	grouper
	known bool
}

// Transaction returns the transaction of a change. The result is valid until
// that of another change is asked for.
func (r *Record) Transaction() (*Transaction, error) {
	if !r.Type.IsChange() {
		return nil, errors.New("the record is no change")
	}
	return r.reader.transaction(r)
}

func (r *Reader) transaction(rec *Record) (*Transaction, error) {
	if r.spans == nil {
		whole, err := r.trail.Whole()
		if err != nil {
			return nil, err
		}
		r.spans = &spanFinder{reader: whole.Reader(r.watch.ctx, r.cursor)}
	}
	s := r.spans
	if t := s.reader.trail; s.known && t.Compare(s.tx.Start, rec.Position) <= 0 && t.Compare(rec.Position, s.tx.End) < 0 {
		return &s.tx, nil
	}
	s.known, s.open = false, false
	s.reader.watch.ctx = WithoutProgress(r.watch.ctx)
	s.reader.Seek(boundary(rec.Position))
	if !rec.Begins() {
		if err := s.reader.rewind(); err != nil {
			return nil, err
		}
	}
	for {
		// Damage that shows only to a forward walk can lie between the start found and the change.
		if err := s.finish(); err != nil {
			return nil, err
		}
		if s.known && s.reader.trail.Compare(rec.Position, s.tx.End) < 0 {
			return &s.tx, nil
		}
		if !s.known || s.open {
			return nil, ErrChanged
		}
	}
}

// Recheck takes in what has since been written of a transaction that was
// Unfinished. Without it the answer stays the same for all its changes.
func (r *Reader) Recheck() error {
	s := r.spans
	if s == nil || !s.known || !s.open {
		return nil
	}
	s.reader.watch.ctx = WithoutProgress(r.watch.ctx)
	return s.finish()
}

// finish walks on to the end of the open transaction, or of the next one.
func (s *spanFinder) finish() error {
	s.known = false
	for !s.known {
		rec, err := s.reader.Next()
		switch _, damaged := err.(*Damage); {
		case damaged:
			s.known = s.end(Hidden)
		case err == io.EOF:
			s.known = s.open
			return nil
		case err != nil:
			return err
		default:
			s.known = s.interruptedBy(rec) || s.add(rec)
		}
	}
	return nil
}

// rewind moves back to the earliest change of the transaction that is open at
// the cursor. It stays where it is if none is.
func (r *Reader) rewind() error {
	start := r.cursor.Before()
	defer func() { r.Seek(start) }()
	for {
		rec, err := r.Prev()
		if _, damaged := err.(*Damage); damaged || err == io.EOF {
			return nil
		}
		if err != nil || rec.Ends() || rec.Type == RestartAbend {
			return err
		}
		if rec.Type.IsChange() {
			start = r.cursor.Before()
			if rec.Begins() {
				return nil
			}
		}
	}
}
