package save

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/txn"
)

// SalvageOptions says what to salvage, and whom to tell.
type SalvageOptions struct {
	Trail *trail.Trail
	// Unaltered is the user's word that the damage has swallowed no new definition of a table.
	Unaltered bool
	// Anyway accepts a file whose loss cannot be located, and keeps a transaction that goes on from a file that was never closed.
	Anyway bool
	// Kept and Lost are called in the order of the source.
	Kept func(Kept)
	Lost func(Loss)
}

// Kept is a stretch that a salvage copied unbroken.
type Kept struct {
	Old            trail.Position
	NewRBA, Length int64
}

// Loss is something that a salvage left out.
type Loss struct {
	// Transaction is nil for bytes that belong to none.
	Transaction *trail.Transaction
	Changes     int64
	trail.Position
	Why error

	fate txn.Fate
}

// Salvaged is what a salvage did.
type Salvaged struct {
	// Transactions lie whole in the new file, and have that many Changes. Shared ones are whole only with a neighbouring file.
	Transactions, Changes, Shared int64
	// LeftOut counts the transactions that the new file lacks, and Faults the unreadable places.
	LeftOut, Faults int64
	// Recovered has the CSNs of transactions that damage cuts off, and of which a whole copy follows and was kept.
	Recovered []string
	// Backward counts the kept transactions that come again or whose CSN goes back.
	Backward int64
	// Spliced is as in [trail.Coverage].
	Spliced *trail.Position
	// Short numbers the files that have lost whole records, and of which transactions were kept.
	Short []int
	// Doubtful is as in Outcome.
	Doubtful  int64
	HasHeader bool
	// Stranded is where the neighbouring files hold parts of what was left out.
	Stranded []trail.Position
}

// ErrUnlocated is in the refusal of a short file, which [SalvageOptions.Anyway] overrules.
var ErrUnlocated = errors.New("the loss cannot be located, so no transaction of that file is known to be whole, and nothing was written")

// salvage copies a transaction only when its last part has shown it to be whole.
// One that is larger than a chunk is then read again, so that none is held in memory.
type salvage struct {
	SalvageOptions
	Salvaged
	writer  *trail.Writer
	account *txn.Account
	checker *row.Checker
	later   laterDefinitions
	again   *trail.Reader // see copyAgain
	// startsLate says that the file before the trail's first is not on disk.
	startsLate bool

	open      pendingTransaction
	stretch   Kept           // so far unbroken, and not yet reported
	keptTo    trail.Position // the end of the last transaction that was kept
	lastFault trail.Position
	// afterDamage says that no transaction of the file's own has come since damage.
	afterDamage bool
	cut         txn.Identity // of the last transaction whose end damage hides
	// highestCSN and lastTime are of all transactions so far, kept or not.
	highestCSN format.ParsedCSN
	lastTime   trail.Timestamp
}

// pendingTransaction is the transaction whose end is awaited.
type pendingTransaction struct {
	// holdsBack says that records are not copied as they come. Even one that is no change shares the transaction's fate.
	holdsBack bool
	// first and last are its records that lie in the trail.
	first, last trail.Cursor
	changes     int64
	flaw        error
	// untold is its loss, if all its changes lie in the file before. That is reported only once a record of this file is held back.
	untold *Loss
}

// Salvage copies every whole transaction of a trail. It fails for a loss that cannot be located, unless told Anyway.
func Salvage(ctx context.Context, target Target, o SalvageOptions) (*Salvaged, error) {
	if o.Anyway {
		o.Trail = o.Trail.TrustingEnds()
	}
	series, err := o.Trail.Whole()
	if err != nil {
		return nil, err
	}
	writer, err := target.newWriter()
	if err != nil {
		return nil, err
	}
	// The new file takes the old one's place, so it must still show that the trail goes on.
	paths := o.Trail.Paths()
	_, wasClosed := trail.ReadHeader(paths[len(paths)-1]).FileSize()
	writer.Closed = wasClosed || o.Trail.HasLaterFile()
	for _, path := range slices.Concat(paths, series.Paths()) {
		writer.SpareHeader = trail.ReadHeader(path)
		if writer.SpareHeader != nil {
			break
		}
	}
	s := &salvage{
		SalvageOptions: o,
		writer:         writer,
		account:        txn.NewAccount(ctx, o.Trail),
		checker:        newChecker(),
		later:          laterDefinitions{ctx: ctx, trail: o.Trail},
		again:          o.Trail.Reader(trail.WithoutProgress(ctx), o.Trail.Start()),
		startsLate:     o.Trail.Start().Seqno > 0 && !series.HasFile(o.Trail.Start().Seqno-1),
	}
	defer s.again.Close()
	coverage, err := trail.Read(ctx, trail.All(o.Trail).Scan(trail.NeedChanges), newFlawFinder, s.merge)
	if err != nil {
		return nil, err
	}
	s.Spliced = coverage.Spliced
	if !o.Anyway {
		s.checkEarlyCopy(series)
	}
	s.endStretch()
	s.checkNextFile(ctx, series)
	isStrandedOnBothSides := len(s.Stranded) == 2
	if isStrandedOnBothSides && s.Transactions+s.Shared == 0 {
		return nil, fmt.Errorf("nothing was written: in the old file's place, the result would join the part of a transaction at %s to the part at %s; "+
			"take the whole series", s.Stranded[0], s.Stranded[1])
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	err = writer.Close()
	s.Doubtful, s.HasHeader = writer.Doubtful(), writer.HasHeader()
	return &s.Salvaged, err
}

// newChecker goes by the trail alone: a wrong file of definitions must not cost sound transactions.
func newChecker() *row.Checker { return row.NewChecker(row.Settings{}) }

// checkedParts has, for each part of a chunk, its entry and its first faulty change or nil.
type checkedParts struct {
	entries txn.Entries
	flaws   []error
}

func newFlawFinder() trail.Work[checkedParts] {
	checker := newChecker()
	return func(c *trail.Chunk, checked *checkedParts) error {
		checked.entries.Fill(c)
		checked.flaws = checked.flaws[:0]
		for i := range c.Parts {
			checked.flaws = append(checked.flaws, firstFlaw(checker, &c.Parts[i]))
		}
		return nil
	}
}

func firstFlaw(checker *row.Checker, part *trail.Part) error {
	for i := range part.Records {
		if rec := &part.Records[i]; rec.IsChange() {
			if _, err := checker.Check(rec); err != nil {
				return fmt.Errorf("the record at %s is faulty: %w", rec.Position, err)
			}
		}
	}
	return nil
}

func (s *salvage) merge(c *trail.Chunk, checked *checkedParts) error {
	if err := s.account.Judge(c, checked.entries); err != nil {
		return err
	}
	rest := c.Records
	for i := range c.Parts {
		part := &c.Parts[i]
		before := 0
		for before < len(rest) && s.Trail.Compare(rest[before].Position, part.Records[0].Position) < 0 {
			before++
		}
		if err := s.takeBetween(rest[:before]); err != nil {
			return err
		}
		inside, err := s.takePart(part, checked.flaws[i])
		if err == nil && part.Closes {
			err = s.end(part, &checked.entries[i])
		}
		if err != nil {
			return err
		}
		rest = rest[before+inside:]
	}
	if err := s.takeBetween(rest); err != nil {
		return err
	}
	if c.Damage != nil {
		if c.Damage.Kind == trail.Unreadable {
			return c.Damage
		}
		if err := s.checkShort(c.Damage); err != nil {
			return err
		}
		s.open.holdsBack = false
		s.afterDamage = !c.Damage.OfWholeFile()
		s.fault(c.Damage.Position, c.Damage.Cause)
	}
	if d := c.Unfinished; d != nil && s.holds(d.Position) {
		s.fault(d.Position, d.Cause)
	}
	return nil
}

// takeBetween takes records that lie in no part.
func (s *salvage) takeBetween(records []trail.Record) error {
	for i := range records {
		rec := &records[i]
		if rec.Type == trail.RestartAbend {
			s.open.holdsBack = false
		}
		if err := s.take(rec); err != nil {
			return err
		}
	}
	return nil
}

// takePart adds a part to the open transaction. It returns how many of its records lie in the trail, and not in a neighbouring file.
func (s *salvage) takePart(part *trail.Part, flaw error) (inside int, err error) {
	if part.Opens {
		s.open = pendingTransaction{holdsBack: true}
	}
	s.open.changes += txn.ChangesIn(part)
	if s.open.flaw == nil {
		s.open.flaw = flaw
	}
	for i := range part.Records {
		if rec := &part.Records[i]; !rec.Outside() {
			if err := s.take(rec); err != nil {
				return 0, err
			}
			inside++
		}
	}
	return inside, nil
}

// take copies a record at once, unless it has to wait for the end of the open transaction.
func (s *salvage) take(rec *trail.Record) error {
	open := &s.open
	if !open.holdsBack || rec.Type == trail.FileHeader {
		return s.copy(rec)
	}
	if open.untold != nil {
		s.lose(*open.untold)
		open.untold = nil
	}
	if !open.first.OnRecord() {
		open.first = rec.Cursor()
	}
	open.last = rec.Cursor()
	return nil
}

// end copies a transaction that is whole, and reports any other as lost.
func (s *salvage) end(part *trail.Part, e *txn.Entry) error {
	tx := part.Transaction
	s.open.holdsBack = tx.Ending != trail.Commit
	s.lastTime = tx.LastTime
	if order, ok := e.CSN.Compare(s.highestCSN); e.CSN.Valid() && (!ok || order > 0) {
		s.highestCSN = e.CSN
	}
	flaw := e.Incomplete(tx)
	if flaw == nil {
		flaw = s.open.flaw
	}
	if tx.Ending == trail.Hidden && tx.ID() != "" { // a CSN alone may be that of several
		s.cut = e.Identity
	}
	if s.lacksNeighbour(tx) {
		flaw = errNoNeighbour
	}
	if s.afterDamage && flaw == nil && part.Records[0].Seqno == tx.Start.Seqno {
		s.afterDamage = isOfAnotherFile(e.CSN, part.Records[0].File().Header)
		if s.afterDamage {
			flaw = errOfAnotherFile
		}
	}
	if flaw != nil {
		s.leaveOut(Loss{Transaction: tx.Clone(), fate: e.Fate, Changes: s.open.changes, Position: tx.Start, Why: flaw})
		return nil
	}
	if !s.open.first.OnRecord() { // all of it lies in a neighbouring file
		return nil
	}
	s.countKept(tx, e)
	if !part.Opens {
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

// A disk block that was written to the wrong place has sound records, but their indexes mean other tables here.
var errOfAnotherFile = errors.New("it follows damage, and its CSN lies outside those of the header, so it may be in a block of another file")

func isOfAnotherFile(csn format.ParsedCSN, header *format.Header) bool {
	first, _ := header.Field(format.KeyFirstCSN).Text()
	last, _ := header.Field(format.KeyLastCSN).Text()
	fromFirst, hasFirst := csn.Compare(format.ParseCSN(first))
	fromLast, hasLast := csn.Compare(format.ParseCSN(last))
	isBefore, isAfter := hasFirst && fromFirst < 0, hasLast && fromLast > 0
	return isBefore || isAfter
}

// leaveOut reports the loss of the open transaction, and notes a part of it that is stranded in the file before.
func (s *salvage) leaveOut(l Loss) {
	if !l.fate.IsAbandoned() && s.Stranded == nil && !s.holds(l.Position) {
		s.Stranded = append(s.Stranded, l.Position)
	}
	if s.open.first.OnRecord() {
		s.lose(l)
	} else {
		s.open.untold = &l
	}
}

func (s *salvage) countKept(tx *trail.Transaction, e *txn.Entry) {
	s.keptTo = tx.End
	if s.holds(tx.Start) && s.holds(tx.End) {
		s.Transactions++
		s.Changes += s.open.changes
	} else {
		s.Shared++
	}
	if e.Fate.GoesBack() {
		s.Backward++
	}
	if s.cut.CSN.Valid() && e.Identity == s.cut {
		s.cut = txn.Identity{}
		s.Recovered = append(s.Recovered, string(tx.CSN()))
	}
}

// copy writes a record, and adds it to the stretch that is kept.
func (s *salvage) copy(rec *trail.Record) error {
	if rec.Type == trail.FileHeader && s.writer.Size() > 0 {
		return nil
	}
	// A faulty change has already cost its transaction.
	if !rec.IsChange() {
		if _, err := s.checker.Check(rec); err != nil {
			s.fault(rec.Position, err.Error())
			return nil
		}
	}
	if err := s.writer.Copy(rec, trail.Edit{Certain: s.Unaltered || s.later.confirm(rec)}); err != nil {
		return err
	}
	k := &s.stretch
	length := int64(len(rec.Bytes()))
	at := s.writer.Size() - length
	goesOn := k.Old.Seqno == rec.Seqno && k.Old.RBA+k.Length == rec.RBA && k.NewRBA+k.Length == at
	if !goesOn {
		s.endStretch()
	}
	if k.Length == 0 {
		k.Old, k.NewRBA = rec.Position, at
	}
	k.Length += length
	return nil
}

// copyAgain copies the open transaction, whose first parts have gone by.
func (s *salvage) copyAgain() error {
	s.again.Seek(s.open.first.Before())
	for s.again.Cursor() != s.open.last {
		rec, err := s.again.Next()
		if err != nil {
			return err
		}
		if err := s.copy(rec); err != nil {
			return err
		}
	}
	return nil
}

// checkEarlyCopy reports what the last file may lack, as the new one is closed and will not show it.
// The scan has seen that only if a transaction led it on into the next file.
func (s *salvage) checkEarlyCopy(series *trail.Trail) {
	for _, d := range series.HiddenGaps() {
		isOfLast := d.Kind == trail.EarlyCopy && d.Seqno == s.Trail.NewestSeqno()
		if isOfLast && d.Position != s.lastFault {
			s.fault(d.Position, d.Cause)
		}
	}
}

// checkNextFile looks for the rest of a transaction that was left out.
func (s *salvage) checkNextFile(ctx context.Context, series *trail.Trail) {
	paths := s.Trail.Paths()
	next, numbered := trail.NextPath(paths[len(paths)-1])
	if !numbered {
		return
	}
	seqno, _ := trail.SeqnoOf(next)
	start := trail.Position{Seqno: seqno}
	r := series.Reader(trail.WithoutProgress(ctx), trail.At(start))
	defer r.Close()
	r.Need = trail.NeedOutcomes
	rec, err := r.StepTo((*trail.Record).IsChange, false)
	if err != nil {
		return // there is no such file, or no change in it
	}
	tx := rec.Transaction()
	goesOnThere := !tx.HasStart || series.Compare(tx.Start, start) < 0
	if goesOnThere && tx.Ending != trail.Abandon && tx.End != s.keptTo {
		s.Stranded = append(s.Stranded, start)
	}
}

// holds is false for a position in a neighbouring file.
func (s *salvage) holds(p trail.Position) bool { return s.Trail.HasFile(p.Seqno) }
