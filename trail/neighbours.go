package trail

import "io"

// neighbours finds what lies around a reader's change: its transaction, also in other files of the
// series, and its other half. It has a second reader for that, which goes back to the transaction's
// start and on to its end. It remembers the last transaction, so that a walk stays linear in either direction.
type neighbours struct {
	reader *Reader
	follower
	known  bool   // follower.tx has been followed to its end, or as far as it is written
	resume Cursor // where the next transaction starts, or an open one goes on
	pairer pairer
	half   Record // the memory for Record.other
}

// lookAround gives a change its transaction and its other half.
func (r *Reader) lookAround(rec *Record) error {
	n, err := r.readyNeighbours()
	if err != nil {
		return err
	}
	if err := n.findTransaction(rec); err != nil {
		return err
	}
	rec.tx = n.tx
	switch {
	case rec.mayBeSecondHalf() && rec.Position != n.tx.Start:
		return n.findHalf(rec, true)
	case rec.mayBeFirstHalf() && rec.End() != n.tx.End:
		return n.findHalf(rec, false)
	}
	return nil
}

// readyNeighbours makes the second reader if there is none yet, and gives it r's current settings.
func (r *Reader) readyNeighbours() (*neighbours, error) {
	if r.neighbours == nil {
		whole, err := r.trail.Whole()
		if err != nil {
			return nil, err
		}
		r.neighbours = &neighbours{reader: whole.Reader(r.progress.ctx, r.cursor), pairer: pairer{registry: r.trail.tables}}
		r.neighbours.reader.progress.silent = true
	}
	second := r.neighbours.reader
	second.AwaitsCopy = r.AwaitsCopy
	second.progress.ctx = r.progress.ctx
	return r.neighbours, nil
}

func (n *neighbours) findTransaction(rec *Record) error {
	if !n.mayHold(rec) {
		n.known = false
		n.follower = follower{tx: new(Transaction)}
		n.reader.Seek(Between(rec.Position))
		if !rec.Begins() {
			if err := n.reader.rewind(); err != nil {
				return err
			}
		}
		n.resume = n.reader.cursor
	}
	// Damage that shows only to a forward walk can lie between the start found and the change.
	for !n.known || n.endsBefore(rec) {
		if err := n.finish(); err != nil {
			return err
		}
		if !n.known || n.open && n.endsBefore(rec) {
			return ErrChanged // the trail ends before a change that was just read
		}
	}
	return nil
}

// mayHold reports whether the change lies in the remembered transaction or, if that is still open, after its start.
func (n *neighbours) mayHold(rec *Record) bool {
	if !n.known || n.reader.trail.Compare(rec.Position, n.tx.Start) < 0 {
		return false
	}
	return n.open || !n.endsBefore(rec)
}

func (n *neighbours) endsBefore(rec *Record) bool {
	return n.reader.trail.Compare(rec.Position, n.tx.End) >= 0
}

// findHalf pairs rec with the next change, or with reverse the previous one, if they are one update.
// That change must belong to rec's transaction.
func (n *neighbours) findHalf(rec *Record, reverse bool) error {
	n.reader.Seek(rec.Cursor())
	for range maxApart + 1 {
		other, err := n.reader.Step(reverse)
		if err != nil {
			return err
		}
		if !other.IsChange() {
			continue
		}
		n.half = *other
		n.half.tx = rec.tx
		if reverse {
			n.pairer.pair(&n.half, rec)
		} else {
			n.pairer.pair(rec, &n.half)
		}
		break
	}
	return nil
}

// Recheck takes in what has since been written of a transaction that was
// Unfinished. Until it is called, all changes of that transaction show the same outcome.
func (r *Reader) Recheck() error {
	if n := r.neighbours; n == nil || !n.known || !n.open {
		return nil
	}
	n, err := r.readyNeighbours()
	if err != nil {
		return err
	}
	return n.finish()
}

// outcome returns all of a transaction, given the part of it that lies before the reader.
func (r *Reader) outcome(head *Transaction) (*Transaction, error) {
	n, err := r.readyNeighbours()
	if err != nil {
		return nil, err
	}
	n.follower = follower{tx: head.Clone(), open: true}
	n.resume = Between(head.End)
	if err := n.finish(); err != nil {
		return nil, err
	}
	return n.tx, nil
}

// finish walks on to the end of the open transaction, or of the next one.
func (n *neighbours) finish() error {
	n.reader.Seek(n.resume)
	n.known = false
	for !n.known {
		rec, err := n.reader.Next()
		if err == io.EOF {
			n.known = n.open
			break
		}
		switch {
		case AsDamage(err) != nil:
			n.known = n.end(Hidden)
		case err != nil:
			return err
		case n.interruptedBy(rec):
			n.known = true
			n.reader.Seek(rec.Cursor().Before()) // so that resume is in front of it
		case rec.IsChange():
			opens := !n.open
			n.known = n.add(rec)
			if opens {
				n.tx = n.tx.Clone() // its first file may be closed before it ends
			}
		}
	}
	n.resume = n.reader.cursor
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
		d := AsDamage(err)
		switch {
		case err == io.EOF, d != nil && d.Kind != InsideRecord: // no change follows, but one may be open
		case err != nil:
			return err
		case rec.Begins():
			r.Seek(from)
			return nil
		case !rec.IsChange() && rec.Type != RestartAbend:
			continue
		}
		r.Seek(from)
		return r.rewind()
	}
}
