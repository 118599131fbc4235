package save

import (
	"fmt"
	"io"

	"logdump/trail"
)

// transaction is what a save has done so far with the one that it is reading.
// Where the filter takes away its first or last change, those that stay get
// its TransInd, CSN and id. A cut by the cursor or the limit stays, as people join such pieces.
type transaction struct {
	open  bool
	start trail.Position
	// began says that its first change was read, and saved that any was saved.
	began, saved bool
	filtered     bool // the filter has left out some change
	rowTaken     bool // the last change that is not a piece was picked
	dropped      bool // it is abandoned, and none is to be saved
}

func (j *job) takeChange(rec *trail.Record, p pick) (err error) {
	if rec.Begins() || !j.tx.open {
		if j.full {
			return trail.ErrStop
		}
		j.endTransaction(false)
		j.tx = transaction{open: true, began: rec.Begins()}
	}
	if !rec.IsPiece() {
		j.tx.rowTaken = p.taken
	} else if p.taken && !j.tx.rowTaken && !j.Whole {
		if p.taken, err = j.side.Takes(rec); err != nil {
			return err
		}
	}
	if p.taken && !j.tx.saved && !j.tx.dropped {
		if j.tx.dropped, err = j.mustDrop(rec.Transaction()); err != nil {
			return err
		}
	}
	switch {
	case !p.taken:
		if j.tx.filtered = true; rec.Ends() && j.tx.saved {
			err = j.writer.Commit()
		}
	case j.tx.dropped:
		j.Abandoned++
	case j.full && !j.Whole:
		return trail.ErrStop
	default:
		err = j.saveChange(rec, p)
	}
	if rec.Ends() {
		j.endTransaction(true)
	}
	return err
}

func (j *job) saveChange(rec *trail.Record, p pick) error {
	isFirst := !j.tx.saved
	if isFirst && !j.tx.began && j.unended != nil && j.TransInd == nil {
		return fmt.Errorf("nothing was saved: the transaction at %s has no end, and the new file would join it to the changes at %s, which have no start",
			j.unended, rec.Position)
	}
	if j.tx.saved = true; isFirst {
		j.tx.start = rec.Transaction().Start
	}
	return j.write(rec, p, isFirst && j.tx.began && !rec.Begins())
}

func (j *job) endTransaction(committed bool) {
	if tx := &j.tx; tx.saved {
		if tx.filtered || !tx.began || !committed {
			j.Partial++
		}
		if j.unended = nil; !committed {
			j.unended = new(tx.start)
		}
	}
	j.tx = transaction{}
}

func (j *job) mayDropAbandoned() bool { return j.TransInd != nil || j.side != nil }

// mustDrop reports whether a transaction is abandoned, and the new file would
// not say so. Its changes would then count twice, as the trail holds them again.
func (j *job) mustDrop(tx *trail.Transaction) (bool, error) {
	if tx.Ending != trail.Abandon || !j.mayDropAbandoned() {
		return false, nil
	}
	if j.TransInd != nil || !j.Trail.HasFile(tx.End.Seqno) {
		return true, nil
	}
	r := j.Trail.Reader(trail.WithoutProgress(j.ctx), trail.At(tx.End))
	defer r.Close()
	for r.Need = j.Need; ; {
		rec, err := r.Next()
		if err == io.EOF {
			return true, nil
		} else if err != nil {
			return false, err
		}
		if rec.Type == trail.RestartAbend {
			taken, err := j.side.Takes(rec)
			return !taken, err
		}
	}
}
