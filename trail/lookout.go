package trail

import "io"

// lookout is a second reader, which finds what lies around a change: its
// transaction, also in neighbouring files, and its other half. It remembers the
// last transaction, so that a walk stays linear in either direction.
type lookout struct {
	reader *Reader
	follower
	resume Cursor // where an open transaction goes on
	known  bool
	pairer pairer
	half   Record
}

func (r *Reader) startLookout() (*lookout, error) {
	if r.lookout == nil {
		whole, err := r.trail.Whole()
		if err != nil {
			return nil, err
		}
		r.lookout = &lookout{reader: whole.Reader(r.progress.ctx, r.cursor), pairer: pairer{registry: r.trail.tables}}
	}
	r.lookout.reader.AwaitsCopy = r.AwaitsCopy
	r.lookout.reader.progress = progress{ctx: r.progress.ctx, covered: r.lookout.reader.progress.covered, silent: true}
	return r.lookout, nil
}

// lookAround gives a change its transaction and its other half.
func (r *Reader) lookAround(rec *Record) error {
	l, err := r.startLookout()
	if err == nil {
		err = l.findTransaction(rec)
	}
	if err != nil {
		return err
	}
	rec.tx = l.tx
	if reverse := rec.mayBeSecondHalf(); reverse && rec.Position != l.tx.Start || rec.mayBeFirstHalf() && rec.End() != l.tx.End {
		return l.findHalf(rec, reverse)
	}
	return nil
}

func (l *lookout) findTransaction(rec *Record) error {
	t := l.reader.trail
	if !l.known || t.Compare(rec.Position, l.tx.Start) < 0 || !l.open && t.Compare(rec.Position, l.tx.End) >= 0 {
		l.known, l.follower = false, follower{tx: new(Transaction)}
		l.reader.Seek(Between(rec.Position))
		if !rec.Begins() {
			if err := l.reader.rewind(); err != nil {
				return err
			}
		}
		l.resume = l.reader.cursor
	}
	// Damage that shows only to a forward walk can lie between the start found and the change.
	for !l.known || t.Compare(rec.Position, l.tx.End) >= 0 {
		if err := l.finish(); err != nil {
			return err
		}
		if !l.known || l.open && t.Compare(rec.Position, l.tx.End) >= 0 {
			return ErrChanged
		}
	}
	return nil
}

// findHalf is called for a change that has a neighbour on that side in its transaction.
func (l *lookout) findHalf(rec *Record, reverse bool) error {
	l.reader.Seek(rec.Cursor())
	for range maxApart + 1 {
		other, err := l.reader.Step(reverse)
		if err != nil {
			return err
		}
		if !other.IsChange() {
			continue
		}
		l.half, l.half.tx = *other, rec.tx
		if reverse {
			l.pairer.pair(&l.half, rec)
		} else {
			l.pairer.pair(rec, &l.half)
		}
		break
	}
	return nil
}

// Recheck takes in what has since been written of a transaction that was
// Unfinished. Without it the answer stays the same for all its changes.
func (r *Reader) Recheck() error {
	if l := r.lookout; l == nil || !l.known || !l.open {
		return nil
	}
	l, err := r.startLookout()
	if err != nil {
		return err
	}
	return l.finish()
}

// outcome returns all of a transaction, given what lies before the reader of it.
func (r *Reader) outcome(head *Transaction) (*Transaction, error) {
	l, err := r.startLookout()
	if err != nil {
		return nil, err
	}
	l.follower, l.resume = follower{head.Clone(), true}, Between(head.End)
	return l.tx, l.finish()
}

// finish walks on to the end of the open transaction, or of the next one.
func (l *lookout) finish() error {
	l.reader.Seek(l.resume)
	for l.known = false; !l.known; {
		rec, err := l.reader.Next()
		switch {
		case err == io.EOF:
			l.known, l.resume = l.open, l.reader.cursor
			return nil
		case AsDamage(err) != nil:
			l.known = l.end(Hidden)
		case err != nil:
			return err
		case l.interruptedBy(rec):
			l.known = true
			l.reader.Seek(rec.Cursor().Before())
		case rec.IsChange():
			opens := !l.open
			l.known = l.add(rec)
			if opens {
				l.tx = l.tx.Clone() // its first file may be closed before it ends
			}
		}
	}
	l.resume = l.reader.cursor
	return nil
}

// rewind moves back to the earliest change of the transaction that is open at
// the cursor. It stays where it is if none is.
func (r *Reader) rewind() error {
	start := r.cursor.Before()
	defer func() { r.Seek(start) }()
	for {
		rec, err := r.Prev()
		if err == io.EOF || AsDamage(err) != nil {
			return nil
		}
		if err != nil || closesAll(rec) {
			return err
		}
		if rec.IsChange() {
			start = r.cursor.Before()
			if rec.Begins() {
				return nil
			}
		}
	}
}

// seekWholeTransaction rewinds, unless the next change begins a transaction.
func (r *Reader) seekWholeTransaction() error {
	from := r.cursor
	for {
		rec, err := r.Next()
		if d := AsDamage(err); err != nil && err != io.EOF && (d == nil || d.Kind == InsideRecord) {
			return err
		}
		if err != nil || rec.IsChange() || rec.Type == RestartAbend {
			r.Seek(from)
			if err == nil && rec.Begins() {
				return nil
			}
			return r.rewind()
		}
	}
}
