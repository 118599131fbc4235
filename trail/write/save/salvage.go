package save

import (
	"cmp"
	"context"
	"fmt"

	"logdump/trail"
	"logdump/trail/query/transactions"
	"logdump/trail/query/verify"
	"logdump/trail/row"
	"logdump/trail/txn"
)

// SalvageOptions says what to salvage, and whom to tell.
type SalvageOptions struct {
	Trail *trail.Trail
	// Unaltered is the user's word that the damage has swallowed no new definition of a table.
	Unaltered bool
	// Anyway accepts a file whose loss cannot be located.
	Anyway bool
	// Kept and Lost are called in the order of the source.
	Kept func(Kept)
	Lost func(Loss)
}

// Salvaged is what a salvage did.
type Salvaged struct {
	// Transactions lie whole in the new file, and have that many Changes.
	Transactions, Changes int64
	// Shared ones are whole only together with a neighbouring file. SharedChanges are those in the new one.
	Shared, SharedChanges int64
	// These were left out: transactions that lack a part, complete ones that
	// lack a definition or have another faulty record, and unreadable places.
	Partial, Undefined, Faulty, Faults int64
	// Abandoned ones were left out too, but are no loss: the writer sends them again.
	Abandoned int64
	// Backward counts the kept transactions that come again or whose CSN goes back.
	Backward      int64
	FirstBackward trail.Position
	// Short is the files that have lost whole records, and of which transactions were kept.
	Short []ShortFile
	// Doubtful is as in Outcome.
	Doubtful  int64
	HasHeader bool
	// Stranded is where the neighbouring files hold parts of what was left out.
	Stranded []trail.Position
}

type salvage struct {
	SalvageOptions
	Salvaged
	writer  *trail.Writer
	checker *verify.Checker
	later   laterDefinitions
	// again rereads a transaction that has proved whole, and is larger than a chunk.
	again   *trail.Reader
	stretch Kept
	keptTo  trail.Position
	order   txn.Order // of what is kept
	// csns and lastTime are of all transactions so far, kept or not.
	csns     txn.Span
	lastTime trail.Timestamp

	// A record between changes shares the fate of the transaction that is open.
	open        bool
	first, last trail.Cursor // that transaction's records, as far as they lie in the trail
	changes     int64        // among them
	flaw        error
	// earlier is a transaction of the file before that has no end, until it costs this file a record.
	earlier *Loss
}

// Salvage copies every whole transaction of a trail. It fails for a loss that cannot be located, unless told Anyway.
func Salvage(ctx context.Context, target Target, o SalvageOptions) (*Salvaged, error) {
	series, err := o.Trail.Whole()
	if err != nil {
		return nil, err
	}
	writer, err := target.newWriter()
	if err != nil {
		return nil, err
	}
	s := &salvage{SalvageOptions: o, writer: writer, checker: newChecker(), later: laterDefinitions{ctx: ctx, trail: o.Trail}}
	for _, path := range append(o.Trail.Paths(), series.Paths()...) {
		if s.writer.SpareHeader = trail.ReadHeader(path); s.writer.SpareHeader != nil {
			break
		}
	}
	s.again = o.Trail.Reader(trail.WithoutProgress(ctx), o.Trail.Start())
	defer s.again.Close()
	if err := trail.Run(ctx, trail.Scan{Trail: o.Trail, From: o.Trail.Start(), Need: trail.NeedChanges}, newFlawFinder, s.merge); err != nil {
		return nil, err
	}
	s.endStretch()
	s.checkNextFile(ctx, series)
	if len(s.Stranded) == 2 && s.Transactions+s.Shared == 0 {
		return nil, fmt.Errorf("nothing was written: in the old file's place, the result would join the part of a transaction at %s to the part at %s; "+
			"OPEN the prefix and salvage the whole series", s.Stranded[0], s.Stranded[1])
	}
	err = cmp.Or(ctx.Err(), s.writer.Close())
	s.Doubtful, s.HasHeader = s.writer.Doubtful(), s.writer.HasHeader()
	return &s.Salvaged, err
}

// newChecker goes by the trail alone: a wrong SOURCEDEFS file must not cost sound transactions.
func newChecker() *verify.Checker { return verify.NewChecker(row.Settings{}) }

// faultyRecord is the flaw of a transaction that may have all its records.
type faultyRecord struct {
	at   trail.Position
	kind verify.Kind
	err  error
}

func (f *faultyRecord) Error() string {
	return fmt.Sprintf("the record at %s is faulty: %v", f.at, f.err)
}

// newFlawFinder returns the work that gives each part's first faulty change, or nil.
func newFlawFinder() trail.Work[[]error] {
	checker := newChecker()
	flawOf := func(part *trail.Part) error {
		for i := range part.Records {
			if rec := &part.Records[i]; rec.IsChange() {
				if kind, err := checker.Check(rec); err != nil {
					return &faultyRecord{rec.Position, kind, err}
				}
			}
		}
		return nil
	}
	return func(c *trail.Chunk, flaws *[]error) error {
		*flaws = (*flaws)[:0]
		for i := range c.Parts {
			*flaws = append(*flaws, flawOf(&c.Parts[i]))
		}
		return nil
	}
}

func (s *salvage) merge(c *trail.Chunk, flaws *[]error) error {
	rest := c.Records
	for i := range c.Parts {
		part, before := &c.Parts[i], 0
		for before < len(rest) && s.Trail.Compare(rest[before].Position, part.Records[0].Position) < 0 {
			before++
		}
		if err := s.between(rest[:before]); err != nil {
			return err
		}
		inside, err := s.part(part, (*flaws)[i])
		if rest = rest[before+inside:]; err != nil {
			return err
		}
	}
	if err := s.between(rest); err != nil {
		return err
	}
	switch d := c.Damage; {
	case d == nil:
	case d.Kind == trail.Unreadable:
		return d
	default:
		if err := s.checkShort(d); err != nil {
			return err
		}
		s.open = false
		s.fault(d.Position, d.Cause)
	}
	if d := c.Unfinished; d != nil && s.holds(d.Position) {
		s.fault(d.Position, d.Cause)
	}
	return nil
}

// between takes records that lie in no part.
func (s *salvage) between(records []trail.Record) error {
	for i := range records {
		rec := &records[i]
		s.open = s.open && rec.Type != trail.RestartAbend
		if err := s.take(rec); err != nil {
			return err
		}
	}
	return nil
}

// take copies a record at once, unless it has to wait for the end of the open transaction.
func (s *salvage) take(rec *trail.Record) error {
	if !s.open || rec.Type == trail.FileHeader {
		return s.copy(rec)
	}
	if s.earlier != nil {
		s.lose(*s.earlier)
	}
	s.first, s.last = cmp.Or(s.first, rec.Cursor()), rec.Cursor()
	if rec.IsChange() {
		s.changes++
	}
	return nil
}

// part returns how many of the part's records lie in the trail.
func (s *salvage) part(part *trail.Part, flaw error) (inside int, err error) {
	if part.Opens {
		s.open, s.first, s.changes, s.flaw, s.earlier = true, trail.Cursor{}, 0, nil, nil
	}
	s.flaw = cmp.Or(s.flaw, flaw)
	for i := range part.Records {
		if rec := &part.Records[i]; !rec.Outside() {
			if err := s.take(rec); err != nil {
				return 0, err
			}
			inside++
		}
	}
	if part.Closes {
		s.open, err = part.Ending != trail.Commit, s.end(part)
	}
	return inside, err
}

// end copies a transaction that is whole, and reports any other as lost.
func (s *salvage) end(part *trail.Part) error {
	tx := part.Transaction
	id := txn.IdentityOf(tx)
	s.csns.Include(id.CSN)
	s.lastTime = tx.LastTime
	flaw := cmp.Or(transactions.Incomplete(tx), s.flaw)
	if flaw != nil && tx.Ending != trail.Abandon && s.Stranded == nil && !s.holds(tx.Start) {
		s.Stranded = append(s.Stranded, tx.Start)
	}
	switch {
	case flaw != nil && s.first.OnRecord():
		s.lose(Loss{tx, tx.Start, flaw})
		return nil
	case flaw != nil:
		s.earlier = &Loss{tx.Clone(), tx.Start, flaw}
		return nil
	case !s.first.OnRecord():
		return nil
	}
	if s.holds(tx.Start) && s.holds(tx.End) {
		s.Transactions, s.Changes = s.Transactions+1, s.Changes+s.changes
	} else {
		s.Shared, s.SharedChanges = s.Shared+1, s.SharedChanges+s.changes
	}
	if s.order.GoesBack(&id) {
		if s.Backward++; s.Backward == 1 {
			s.FirstBackward = tx.Start
		}
	}
	if s.keptTo = tx.End; !part.Opens {
		return s.copyAgain()
	}
	for i := range part.Records {
		if rec := &part.Records[i]; !rec.Outside() {
			if err := s.copy(rec); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *salvage) copyAgain() error {
	for s.again.Seek(s.first.Before()); s.again.Cursor() != s.last; {
		rec, err := s.again.Next()
		if err == nil {
			err = s.copy(rec)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkNextFile looks for the rest of a transaction that was left out.
func (s *salvage) checkNextFile(ctx context.Context, series *trail.Trail) {
	paths := s.Trail.Paths()
	next, numbered := trail.NextPath(paths[len(paths)-1])
	if seqno, _ := trail.SeqnoOf(next); numbered {
		start := trail.Position{Seqno: seqno}
		tx, err := transactions.Inspect(ctx, series, trail.At(start)) // fails where there is no such file, or no change in it
		if err == nil && tx.Ending != trail.Abandon && tx.End != s.keptTo && (!tx.HasStart || series.Compare(tx.Start, start) < 0) {
			s.Stranded = append(s.Stranded, start)
		}
	}
}

// holds is false for a position in a neighbouring file.
func (s *salvage) holds(p trail.Position) bool { return s.Trail.HasFile(p.Seqno) }
