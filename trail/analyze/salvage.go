package analyze

import (
	"cmp"
	"context"
	"fmt"

	"logdump/trail"
)

// Kept is a stretch that a salvage copied unbroken.
type Kept struct {
	Old            trail.Position
	NewRBA, Length int64
}

// Loss is something that a salvage left out.
type Loss struct {
	// Transaction is nil for bytes that belong to none.
	Transaction *trail.Transaction
	trail.Position
	Why string
}

// Salvage copies every whole transaction of a trail.
type Salvage struct {
	Writer *trail.Writer
	// Kept and Lost are called in the order of the source.
	Kept func(Kept)
	Lost func(Loss)

	// The totals of a Run.
	Transactions, Records, LostTransactions, Faults int64
	// Stranded is where the neighbouring files hold parts of what was left out.
	Stranded []trail.Position

	trail   *trail.Trail
	copier  *trail.Reader // follows behind, once a transaction has proved whole
	stretch Kept
	keptTo  trail.Position

	open        bool
	first, last trail.Cursor // the open transaction's records that lie in the trail
	inside      int64        // and the number of changes among them
	flaw        error
}

// Run salvages t. It fails for a loss that cannot be located.
func (s *Salvage) Run(ctx context.Context, t *trail.Trail) error {
	whole, err := t.Whole()
	if err != nil {
		return err
	}
	for _, path := range append(t.Paths(), whole.Paths()...) {
		s.Writer.SpareHeader = trail.ReadHeader(path)
		if s.Writer.SpareHeader != nil {
			break
		}
	}
	s.trail, s.copier = t, t.Reader(trail.WithoutProgress(ctx), t.Start())
	defer s.copier.Close()
	unfinished, err := t.Transactions(ctx, t.Start(), trail.Visitor{Record: s.record, End: s.end, Damage: s.damage})
	if err != nil {
		return err
	}
	if unfinished != nil && s.holds(unfinished.Position) {
		s.Faults++
		s.lose(Loss{Position: unfinished.Position, Why: unfinished.Cause})
	}
	s.endStretch()
	s.checkNextFile(ctx, whole)
	if len(s.Stranded) == 2 && s.Transactions == 0 {
		return fmt.Errorf("nothing was written: in the old file's place, the result would join the part of a transaction at %s to the part at %s; "+
			"OPEN the prefix and salvage the whole series", s.Stranded[0], s.Stranded[1])
	}
	return cmp.Or(ctx.Err(), s.Writer.Close())
}

// checkNextFile looks for the rest of a transaction that was left out.
func (s *Salvage) checkNextFile(ctx context.Context, whole *trail.Trail) {
	paths := s.trail.Paths()
	next, numbered := trail.NextPath(paths[len(paths)-1])
	if seqno, _ := trail.SeqnoOf(next); numbered {
		start := trail.Position{Seqno: seqno}
		tx, err := Inspect(ctx, whole, trail.At(start)) // fails where there is no such file, or no change in it
		if err == nil && tx.Ending != trail.Abandon && tx.End != s.keptTo && (!tx.HasStart || whole.Compare(tx.Start, start) < 0) {
			s.Stranded = append(s.Stranded, start)
		}
	}
}

func (s *Salvage) holds(p trail.Position) bool {
	_, err := s.trail.Path(p.Seqno)
	return err == nil
}

func (s *Salvage) record(rec *trail.Record, inside bool) error {
	if !rec.Type.IsChange() && (!s.open || rec.Type == trail.FileHeader) {
		if !inside {
			return nil
		}
		return s.copy(rec)
	}
	if rec.Type.IsChange() {
		s.open = true
		if _, err := checkRecord(rec); err != nil {
			s.flaw = cmp.Or(s.flaw, fmt.Errorf("the record at %s is faulty: %w", rec.Position, err))
		} else if inside {
			s.inside++
		}
	}
	if inside {
		s.first, s.last = cmp.Or(s.first, rec.Cursor()), rec.Cursor()
	}
	return nil
}

func (s *Salvage) end(tx *trail.Transaction) error {
	first, last, inside, flaw := s.first, s.last, s.inside, cmp.Or(incomplete(tx), s.flaw)
	s.open, s.first, s.inside, s.flaw = false, trail.Cursor{}, 0, nil
	if flaw != nil && tx.Ending != trail.Abandon && s.Stranded == nil && !s.holds(tx.Start) {
		s.Stranded = append(s.Stranded, tx.Start)
	}
	switch {
	case !first.OnRecord():
		return nil
	case flaw != nil:
		s.LostTransactions++
		s.lose(Loss{tx, tx.Start, flaw.Error()})
		return nil
	}
	s.Transactions++
	s.Records, s.keptTo = s.Records+inside, tx.End
	for s.copier.Seek(first.Before()); s.copier.Cursor() != last; {
		rec, err := s.copier.Next()
		if err == nil {
			err = s.copy(rec)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Salvage) copy(rec *trail.Record) error {
	if rec.Type == trail.FileHeader && s.Writer.Size() > 0 {
		return nil
	}
	// A faulty change has already cost its transaction. A header's faults do not reach the new one.
	if !rec.Type.IsChange() && rec.Type != trail.FileHeader {
		if _, err := checkRecord(rec); err != nil {
			s.Faults++
			s.lose(Loss{Position: rec.Position, Why: err.Error()})
			return nil
		}
	}
	if err := s.Writer.Copy(rec); err != nil {
		return err
	}
	k, length := &s.stretch, int64(len(rec.Bytes()))
	at := s.Writer.Size() - length
	if k.Old.Seqno != rec.Seqno || k.Old.RBA+k.Length != rec.RBA || k.NewRBA+k.Length != at {
		s.endStretch()
	}
	if k.Length == 0 {
		k.Old, k.NewRBA = rec.Position, at
	}
	k.Length += length
	return nil
}

func (s *Salvage) damage(d *trail.Damage, inside bool) error {
	switch {
	case !inside:
	case d.Kind == trail.WrongSize:
		return fmt.Errorf("%w; the loss cannot be located, so no transaction of that file is known to be whole", d)
	case d.Kind == trail.Unreadable:
		return d
	default:
		s.Faults++
		s.lose(Loss{Position: d.Position, Why: d.Cause})
	}
	return nil
}

func (s *Salvage) lose(l Loss) {
	s.endStretch()
	s.Lost(l)
}

func (s *Salvage) endStretch() {
	if s.stretch.Length > 0 {
		s.Kept(s.stretch)
	}
	s.stretch = Kept{}
}
