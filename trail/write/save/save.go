// Package save writes new trails from old ones: a selection of records, or all
// that is whole of a damaged trail.
package save

import (
	"context"
	"fmt"

	"logdump/trail"
	"logdump/trail/txn"
	"logdump/trail/write/mask"
)

// Unit is what a Limit counts.
type Unit uint8

// The units. An update that is written as two records is one change.
const (
	Records Unit = iota
	Changes
	Bytes
)

// Limit ends a save with the record that reaches it. The zero value is none.
type Limit struct {
	N    int64
	Unit Unit
}

// Options says what to save, and how.
type Options struct {
	trail.Selection
	Limit Limit
	// OnlyChanges leaves out all other records, but for the definitions that the changes need.
	OnlyChanges bool
	// Whole takes every change of each transaction that has a match, even past the Limit.
	Whole bool
	// Extend starts with what the target's name holds now.
	Extend bool
	// TransInd and Time, if set, overwrite that field in every change.
	TransInd *trail.TransInd
	Time     *trail.Timestamp
	// Mask, if set, replaces all that is not to be shared.
	Mask *mask.Mask
}

// Outcome is what a save did.
type Outcome struct {
	// Records does not count the header and the definitions that were added.
	Records, Changes, Bytes int64
	// Partial counts the transactions of which some changes were saved, but not all.
	Partial int64
	// Abandoned counts those that were saved with the restart that abandons them.
	Abandoned int64
	// Doubtful changes have a definition that damage may have replaced. The new file shows that too.
	Doubtful int64
	Masked   mask.Tally
	// Lost and SecondCopy are the first selected transaction of that fate, or nil. Only a save of OnlyChanges looks for them.
	Lost, SecondCopy *trail.Position
	// Overlaps says that what was added to a file does not come after all that it held.
	Overlaps bool
	// Coverage counts as abandoned only the changes that were left out because the new file would lack their restart.
	Coverage trail.Coverage
}

// saver is a running save. The scan's workers mask the records, and it writes them.
type saver struct {
	Options
	Outcome
	ctx    context.Context
	writer *trail.Writer
	later  laterDefinitions

	tx transaction
	// unended is the start of the transaction that the new file leaves open, or nil.
	unended *trail.Position
	// extended is the last transaction of a file that is extended, until a change is added.
	extended *trail.Transaction
	// account is nil without OnlyChanges. unsound has the transactions of the current chunk that are lost or second copies.
	account *txn.Account
	entries txn.Entries
	unsound map[trail.Position]txn.Fate

	dropped int64 // abandoned changes
	full    bool  // the limit is reached
}

// Save copies the selected records to a trail that opens on its own. It fails at damage.
func Save(ctx context.Context, target Target, o Options) (_ *Outcome, err error) {
	s := &saver{Options: o, ctx: ctx, later: laterDefinitions{ctx: ctx, trail: o.Trail}}
	if o.Whole {
		if s.Selection, err = o.WholeTransactions(ctx); err != nil {
			return nil, err
		}
	}
	if err := s.startFile(target); err != nil {
		return nil, err
	}
	if o.OnlyChanges {
		s.account, s.unsound = txn.NewAccount(ctx, o.Trail), map[trail.Position]txn.Fate{}
	}
	need := trail.NeedChanges
	if s.mayDropAbandoned() {
		need = trail.NeedOutcomes
	}
	if s.Coverage, err = trail.Read(ctx, s.Scan(need), s.newWorker, s.merge); err != nil {
		return nil, err
	}
	if err := s.Coverage.CheckNames(); err != nil && o.OnlyChanges {
		return nil, err
	}
	if err := s.endLastTransaction(); err != nil {
		return nil, err
	}
	s.Coverage.Abandoned = s.dropped
	s.Doubtful = s.writer.Doubtful()
	if s.Mask != nil && s.Changes > 0 {
		if err := s.Mask.CheckKept(&s.Masked); err != nil {
			return nil, err
		}
	}
	return &s.Outcome, s.writer.Close()
}

func (s *saver) startFile(target Target) (err error) {
	if s.Extend {
		if err := target.checkExtendable(s.Trail); err != nil {
			return err
		}
	}
	if s.writer, err = target.newWriter(); err != nil {
		return err
	}
	if s.Mask != nil {
		s.writer.Rewriter = s.Mask.NewMasker()
	}
	if s.Extend {
		if s.extended, err = target.copyExisting(s.ctx, s.writer); err != nil {
			return fmt.Errorf("cannot extend the file: %w", err)
		}
	}
	// Only now, so that what the file held stays as it was.
	s.writer.TransInd, s.writer.Time = s.TransInd, s.Time

	r := s.Trail.Reader(trail.WithoutProgress(s.ctx), s.From)
	defer r.Close()
	first, err := r.File()
	if err != nil {
		return err
	}
	s.writer.SpareHeader = first.Header
	return nil
}

// masked is a record as the mask gives it. The zero value stands for one that is copied as it is.
type masked struct {
	bytes   []byte
	outcome mask.Outcome
}

// maskedChunk has an entry for each record of a chunk, or none where there is no mask.
type maskedChunk struct {
	records []masked
	buffer  []byte
}

func (s *saver) newWorker() trail.Work[maskedChunk] {
	if s.Mask == nil {
		return func(*trail.Chunk, *maskedChunk) error { return nil }
	}
	masker := s.Mask.NewMasker()
	return func(c *trail.Chunk, result *maskedChunk) error {
		result.records, result.buffer = result.records[:0], result.buffer[:0]
		for i := range c.Records {
			rec := &c.Records[i]
			var m masked
			if rec.Selected() && rec.Type != trail.FileHeader || goesWithItsRow(rec) {
				start := len(result.buffer)
				result.buffer, m.outcome = masker.Append(result.buffer, rec)
				m.bytes = result.buffer[start:]
			}
			result.records = append(result.records, m)
		}
		return nil
	}
}

func (s *saver) merge(c *trail.Chunk, result *maskedChunk) error {
	if err := s.judge(c); err != nil {
		return err
	}
	for i := range c.Records {
		rec := &c.Records[i]
		var m masked
		if s.Mask != nil {
			m = result.records[i]
		}
		if s.endsBefore(rec) {
			return c.StopAfter(rec)
		}
		if err := s.take(rec, m); err != nil {
			return err
		}
		if s.full && !s.awaitsEnd() {
			return c.StopAfter(rec)
		}
	}
	switch {
	case s.full && c.Damage != nil && !s.Whole:
		c.Damage = nil // it lies past the limit
		return trail.ErrStop
	case c.Damage != nil:
		return fmt.Errorf("%w; nothing was saved", c.Damage)
	case s.full:
		c.Unfinished = nil
	}
	return nil
}

// awaitsEnd reports whether a save that has reached its limit must read on in the last transaction:
// to complete it, or to see whether the filter leaves out all the rest, which would end it.
func (s *saver) awaitsEnd() bool { return s.tx.saved && (s.Whole || s.Narrows()) }

// endsBefore reports whether the record lies past the limit or the stretch. Unlike a cut by the filter, such a cut leaves its transaction open.
func (s *saver) endsBefore(rec *trail.Record) bool {
	if !s.full && s.Until == nil || !rec.IsChange() {
		return false
	}
	taken := s.takes(rec)
	needsRoom := taken && !s.Whole
	if s.full && (rec.Begins() || needsRoom) {
		return true
	}
	return !taken && s.Until != nil && s.Trail.Compare(rec.Change().Last().Position, *s.Until) >= 0
}

// take is called with every record, selected or not.
func (s *saver) take(rec *trail.Record, m masked) error {
	if rec.IsChange() {
		return s.takeChange(rec, m)
	}
	// A file has one header, so that of a later file is neither saved nor counted.
	isLaterHeader := rec.Type == trail.FileHeader && s.writer.Size() > 0
	isWanted := rec.Selected() && !s.OnlyChanges && !isLaterHeader
	saved := isWanted && !s.full
	switch {
	case rec.Type == trail.RestartAbend && saved:
		s.endTransaction(trail.Abandon)
	case rec.Type == trail.RestartAbend:
		s.endTransaction(trail.Unfinished)
	}
	if !saved {
		return nil
	}
	return s.write(rec, m, false)
}

// write copies a record and counts it. With begin, it becomes the first change of its transaction.
func (s *saver) write(rec *trail.Record, m masked, begin bool) error {
	s.Records++
	s.Bytes += int64(rec.Len())
	if rec.EndsChange() {
		s.Changes++
	}
	if s.Limit.N > 0 {
		counts := [...]int64{Records: s.Records, Changes: s.Changes, Bytes: s.Bytes}
		s.full = counts[s.Limit.Unit] >= s.Limit.N
	}
	if s.Mask != nil {
		s.Masked.Add(m.outcome)
	}
	return s.writer.Copy(rec, trail.Edit{Bytes: m.bytes, Begin: begin, Certain: s.later.confirm(rec)})
}
