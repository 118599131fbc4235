package save

import (
	"cmp"
	"fmt"
	"io"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/txn"
)

// transaction is what a save has done so far with the transaction that it is reading.
//
// Where the filter leaves out the first or last change, the saved change next to it gets its TransInd, CSN and
// id, so that the rest is still one transaction. A cut by the cursor or the limit is not mended, as people join
// such pieces later. Nor is a cut by the end of a file, if the filter selects changes in the other file too.
type transaction struct {
	open  bool
	start trail.Position
	// rest is what follows the last change that was saved, if it commits in a neighbouring file.
	rest     *stretch
	began    bool // its first change was read
	saved    bool // some change was saved
	filtered bool // some change was left out
	rowTaken bool // the last change that is not a piece was selected
	dropped  bool // it is abandoned, and none of it is to be saved
}

type stretch struct{ from, until trail.Position }

// goesWithItsRow reports whether a record is a piece of a large value on which the filter could not be tested.
func goesWithItsRow(rec *trail.Record) bool { return rec.Untested() && rec.IsPiece() }

// takes reports whether the next change is one of those asked for.
func (s *saver) takes(rec *trail.Record) bool {
	followsTakenRow := s.tx.rowTaken && !rec.Begins()
	return rec.Selected() || goesWithItsRow(rec) && followsTakenRow
}

func (s *saver) takeChange(rec *trail.Record, m masked) (err error) {
	if rec.Begins() || !s.tx.open {
		s.endTransaction(trail.CutOff)
		s.tx = transaction{open: true, began: rec.Begins()}
	}
	taken := s.takes(rec)
	if !rec.IsPiece() {
		s.tx.rowTaken = taken
	}
	if taken && !s.tx.saved && !s.tx.dropped {
		s.noteFate(rec.Transaction().Start)
		if s.tx.dropped, err = s.mustDrop(rec.Transaction()); err != nil {
			return err
		}
	}
	switch {
	case !taken:
		s.tx.filtered = true
		if rec.Ends() && s.tx.saved {
			err = s.writer.Commit()
		}
	case !s.tx.dropped:
		err = s.saveChange(rec, m)
	case rec.EndsChange():
		s.dropped++
	}
	if rec.Ends() {
		s.endTransaction(trail.Commit)
	}
	return err
}

func (s *saver) saveChange(rec *trail.Record, m masked) error {
	tx := rec.Transaction()
	if s.Filter != nil && tx.Ending == trail.Commit && !s.Trail.HasFile(tx.End.Seqno) {
		s.tx.rest = &stretch{rec.End(), tx.End}
	}
	if s.tx.saved {
		return s.write(rec, m, false)
	}
	beginsElsewhere := !s.tx.began && tx.HasStart && !s.Trail.HasFile(tx.Start.Seqno)
	if beginsElsewhere && s.filtersOut(stretch{tx.Start, rec.Position}) {
		s.tx.began, s.tx.filtered = true, true // as if the filter had left out the start in this file
	}
	if !s.tx.began && s.unended != nil && s.TransInd == nil {
		return fmt.Errorf("nothing was saved: the transaction at %s has no end, and the new file would join it to the changes at %s, which have no start",
			s.unended, rec.Position)
	}
	if !s.tx.began && s.joinsAnother(rec) {
		return fmt.Errorf("nothing was saved: the file ends inside a transaction, and would join it to the changes at %s, which have no start and another time or CSN", rec.Position)
	}
	if s.tx.began && s.extended != nil {
		s.Overlaps = !follows(tx, s.extended)
	}
	s.extended = nil
	s.tx.saved = true
	s.tx.start = tx.Start
	return s.write(rec, m, s.tx.began && !rec.Begins())
}

// follows is false where the CSNs and ids show that a transaction is another one again, or comes before it.
func follows(tx, other *trail.Transaction) bool {
	order, ok := format.ParseCSN(tx.CSN()).Compare(format.ParseCSN(other.CSN()))
	if ok && order == 0 {
		return tx.ID() != other.ID()
	}
	return !ok || order > 0
}

// joinsAnother reports whether a change would continue the transaction that an extended file leaves open, and is not part of it.
// Where damage hides a CSN, the times must tell. A user who overwrites the time or TransInd joins them on purpose.
func (s *saver) joinsAnother(rec *trail.Record) bool {
	isLeftOpen := s.extended != nil && s.extended.Ending == trail.Unfinished
	if !isLeftOpen || s.TransInd != nil || s.Time != nil {
		return false
	}
	if order, ok := rec.Transaction().CSN().Compare(s.extended.CSN()); ok {
		return order != 0
	}
	return rec.Time() != s.extended.LastTime && !s.extended.HasTwoTimes()
}

// judge fills s.unsound. The new file will lack the restarts and first copies that show these transactions to be unsound.
func (s *saver) judge(c *trail.Chunk) error {
	if s.account == nil {
		return nil
	}
	s.entries.Fill(c)
	if err := s.account.Judge(c, s.entries); err != nil {
		return err
	}
	clear(s.unsound)
	for i, e := range s.entries {
		if e.Fate == txn.Lost || e.Fate == txn.SecondCopy {
			s.unsound[c.Parts[i].Start] = e.Fate
		}
	}
	return nil
}

func (s *saver) noteFate(start trail.Position) {
	switch s.unsound[start] {
	case txn.Lost:
		s.Lost = cmp.Or(s.Lost, new(start))
	case txn.SecondCopy:
		s.SecondCopy = cmp.Or(s.SecondCopy, new(start))
	}
}

// filtersOut reports whether the filter surely takes no change of a stretch that reaches into a neighbouring file.
func (s *saver) filtersOut(part stretch) bool {
	series, err := s.Trail.Whole()
	if err != nil || s.Filter == nil || s.Whole {
		return false
	}
	r := series.Reader(trail.WithoutProgress(s.ctx), trail.At(part.from))
	defer r.Close()
	r.Need = trail.NeedOutcomes
	test := s.Filter.NewTest()
	for at := part.from; at != part.until; {
		rec, err := r.Next()
		if err != nil {
			return false
		}
		if rec.Position == part.until {
			break
		}
		taken, doubt, err := test(rec)
		mayBeTaken := taken || doubt != "" || err != nil
		if mayBeTaken && rec.IsChange() {
			return false
		}
		at = rec.End()
	}
	return true
}

// endLastTransaction ends the transaction that is open after the scan. It commits it if the filter leaves out all the rest.
func (s *saver) endLastTransaction() error {
	if s.tx.rest == nil || !s.filtersOut(*s.tx.rest) {
		s.endTransaction(trail.Unfinished)
		return nil
	}
	s.tx.filtered = true
	s.endTransaction(trail.Commit)
	return s.writer.Commit()
}

// endTransaction counts the transaction by how it ends in the new file.
func (s *saver) endTransaction(how trail.Ending) {
	tx := s.tx
	s.tx = transaction{}
	switch {
	case how == trail.Abandon:
		s.unended = nil
		if tx.saved {
			s.Abandoned++
		}
	case !tx.saved:
	case how == trail.Commit:
		s.unended = nil
		if tx.filtered || !tx.began {
			s.Partial++
		}
	default:
		s.unended = new(tx.start)
		s.Partial++
	}
}

// losesRestarts reports whether the new file cannot show a transaction as abandoned: it has no restarts, or TransInd is overwritten.
func (s *saver) losesRestarts() bool { return s.TransInd != nil || s.OnlyChanges }

func (s *saver) mayDropAbandoned() bool { return s.losesRestarts() || s.Narrows() }

// mustDrop reports whether a transaction is abandoned, and the new file would not say
// so, as it would lack the restart. Its changes could then be applied twice.
func (s *saver) mustDrop(tx *trail.Transaction) (bool, error) {
	if tx.Ending != trail.Abandon || !s.mayDropAbandoned() {
		return false, nil
	}
	if s.losesRestarts() || !s.Trail.HasFile(tx.End.Seqno) {
		return true, nil
	}
	// The scan has not come to the restart yet.
	r := s.Trail.Reader(trail.WithoutProgress(s.ctx), trail.At(tx.End))
	defer r.Close()
	restart, err := r.StepTo(func(rec *trail.Record) bool { return rec.Type == trail.RestartAbend }, false)
	if err == io.EOF {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	taken, _, err := s.NewTest()(restart)
	return !taken, err
}
