package trail

import (
	"context"
	"io"
)

// Visitor receives a trail's transactions in one pass. All fields are needed.
//
// So that the first and last transaction are seen whole, the walk may begin
// before the cursor and enter neighbouring files. There, inside is false.
type Visitor struct {
	// Record is called for every record, change or not.
	Record func(rec *Record, inside bool) error
	// End is called after a transaction's changes. It must Clone what it keeps.
	End func(*Transaction) error
	// Damage is called after the End of the transaction that it cuts.
	Damage func(d *Damage, inside bool) error
}

// Transactions walks from the cursor to the end of the trail. It returns the
// unfinished record at the end of the newest file, if it meets one. A cursor
// inside a record is an error.
func (t *Trail) Transactions(ctx context.Context, from Cursor, v Visitor) (unfinished *Damage, err error) {
	whole, err := t.Whole()
	if err == nil {
		err = t.refresh()
	}
	if err != nil {
		return nil, err
	}
	from = from.Before()
	r := whole.Reader(ctx, from)
	defer r.Close()
	if err := r.seekWholeTransaction(); err != nil {
		return nil, err
	}
	w := transactionWalk{Visitor: v, reader: r, from: from.Position}
	w.bounded = whole != t
	if w.bounded {
		w.lastSeqno = t.files[len(t.files)-1].seqno
	}
	return w.run()
}

// seekWholeTransaction rewinds, unless the next change begins a transaction.
func (r *Reader) seekWholeTransaction() error {
	from := r.cursor
	for {
		rec, err := r.Next()
		d, damaged := err.(*Damage)
		if damaged && d.Kind == InsideRecord || err != nil && !damaged && err != io.EOF {
			return err
		}
		if err != nil || rec.Type.IsChange() || rec.Type == RestartAbend {
			r.Seek(from)
			if err == nil && rec.Begins() {
				return nil
			}
			return r.rewind()
		}
	}
}

type transactionWalk struct {
	Visitor
	grouper
	reader    *Reader
	from      Position
	bounded   bool
	lastSeqno int
}

// place says whether p lies before (-1), inside (0) or after (1) the stretch asked for.
func (w *transactionWalk) place(p Position) int {
	t := w.reader.trail
	switch {
	case t.Compare(p, w.from) < 0:
		return -1
	case w.bounded && t.Compare(Position{Seqno: p.Seqno}, Position{Seqno: w.lastSeqno}) > 0:
		return 1
	}
	return 0
}

func (w *transactionWalk) run() (*Damage, error) {
	place, seqno := -1, 0
	for {
		rec, err := w.reader.Next()
		d, damaged := err.(*Damage)
		switch {
		case damaged:
			place = w.place(Position{d.Seqno, d.RBA + d.Length})
			if err = w.ended(w.end(Hidden)); err == nil {
				err = w.Damage(d, place == 0)
			}
		case err == io.EOF:
			return w.reader.Unfinished(), w.ended(w.end(Unfinished))
		case err == nil:
			if place < 0 || rec.Seqno != seqno {
				place, seqno = w.place(rec.Position), rec.Seqno
			}
			err = w.visit(rec, place)
		}
		if err != nil || place > 0 && !w.open {
			return nil, err
		}
	}
}

func (w *transactionWalk) visit(rec *Record, place int) error {
	if err := w.ended(w.interruptedBy(rec)); err != nil || place > 0 && !w.open {
		return err
	}
	committed := w.add(rec)
	if err := w.Record(rec, place == 0); err != nil {
		return err
	}
	return w.ended(committed)
}

func (w *transactionWalk) ended(did bool) error {
	if !did {
		return nil
	}
	return w.End(&w.tx)
}
