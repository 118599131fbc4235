package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/txn"
	"logdump/trail/write/sql"
)

// This file is a script's first pass. It goes through the same code as the second,
// with a writer that leaves the text out, and must meet every fault that the second could.

// ChangeError says why a change has no statement.
type ChangeError struct {
	trail.Position
	Type  trail.IOType
	Table string
	// Start and End enclose its transaction.
	Start, End trail.Position
	Err        error
}

func newChangeError(change trail.Change, err error) *ChangeError {
	tx := change.Transaction()
	return &ChangeError{Position: change.Position, Type: change.Last().Type, Table: change.Name(), Start: tx.Start, End: tx.End, Err: err}
}

func (e *ChangeError) Error() string {
	return fmt.Sprintf("no SQL for the %s at %s (RBA %d): %v", e.Type, e.Position, e.RBA, e.Err)
}

func (e *ChangeError) Unwrap() error { return e.Err }

// The faults that a ChangeError can have, besides those of packages row and sql.
var (
	ErrNoStart      = errors.New("the start of its transaction is missing")
	ErrStartNotOpen = errors.New("its transaction starts in a file that is not open")
	ErrHiddenEnd    = errors.New("damage hides the end of its transaction")
	ErrCut          = errors.New("the stretch cuts its transaction")
	ErrRenamedDDL   = errors.New("the names inside DDL cannot be changed")
)

// CatalogsError is the catalogs of a selection that has several.
type CatalogsError []string

func (e CatalogsError) Error() string {
	return fmt.Sprintf("a script runs in one database, and the selection has tables of %q and %q", e[0], e[1])
}

// RenameError is a pattern that seems mistyped, because of which a script might run on the source's own tables.
type RenameError string

func (e RenameError) Error() string {
	return string(e) + " matches no table that was read, and some would keep their names"
}

// OrderError refuses a script that would apply changes twice or out of order, or would lack some.
type OrderError struct{ *Disorder }

func (e OrderError) Error() string {
	switch e.Fate {
	case txn.SecondCopy:
		return fmt.Sprintf("the transaction at %s is a second copy of the one at %s, so a script might apply changes twice", e.First, e.Other)
	case txn.Late:
		return fmt.Sprintf("the transaction at %s comes after one with a higher CSN, at %s, so a script might apply changes out of order", e.First, e.Other)
	}
	return fmt.Sprintf("a restart cut off the transaction at %s and it never came again, so a script would lack its changes", e.First)
}

// checker is one worker of the first pass. What it counts is added up when the pass has ended.
type checker struct {
	*worker
	writer  *sql.Writer
	unended int64
	// counts has DDL and truncates. Changes of rows are too many for a map, and are counted in tables.
	counts  map[Action]int64
	tables  []*tableCount
	byTable trail.TableCache[*tableCount]
}

type tableCount struct {
	name                      string
	inserts, updates, deletes int64
}

func (s *Script) newChecker(w *worker) *checker {
	c := &checker{worker: w, writer: sql.NewWriter(s.options.Options), counts: map[Action]int64{}}
	c.writer.OnlyCheck = true
	w.change.RawIntegers = true
	w.takes = func(change trail.Change) bool {
		if !isWanted(change) {
			return false
		}
		if s.isUnended(change.Transaction()) {
			c.unended++
			return false
		}
		return true
	}
	return c
}

func (c *checker) check(changes []trail.Change, b *batch[struct{}]) error {
	for i, change := range changes {
		var err error
		if i == 0 || change.Transaction() != changes[i-1].Transaction() {
			err = c.checkWhole(change.Transaction())
		}
		if err == nil {
			b.text, err = c.appendStatement(b.text[:0], c.writer, change)
		}
		if err != nil {
			return newChangeError(change, err)
		}
		c.count(change)
	}
	return nil
}

// checkWhole says why a script cannot have all of a transaction.
func (c *checker) checkWhole(tx *trail.Transaction) error {
	switch {
	case !tx.HasStart:
		return ErrNoStart
	case c.Trail.Compare(tx.Start, c.Trail.Start().Position) < 0:
		return ErrStartNotOpen
	case tx.Ending == trail.Hidden:
		return ErrHiddenEnd
	case c.Cuts(tx):
		return ErrCut
	}
	return nil
}

// count adds the change that has just been decoded.
func (c *checker) count(change trail.Change) {
	decoded := &c.change
	if decoded.Schema == nil {
		c.counts[Action{cmp.Or(change.Name(), decoded.Name), decoded.Op}]++
		return
	}
	table, known := c.byTable.Get(change.Table)
	if !known {
		table = &tableCount{name: change.Name()}
		c.byTable.Put(change.Table, table)
		c.tables = append(c.tables, table)
	}
	switch decoded.Op {
	case row.Insert:
		table.inserts++
	case row.Update:
		table.updates++
	default:
		table.deletes++
	}
}

// check makes the first pass.
func (s *Script) check(ctx context.Context) error {
	var checkers []*checker
	newFormatter := func(w *worker) formatter[struct{}] {
		checkers = append(checkers, s.newChecker(w))
		return checkers[len(checkers)-1].check
	}
	var (
		lacking int64             // records of the last transaction that the script does not have
		latest  trail.Transaction // the last that was read, selected or not
	)
	p := s.pass
	p.passesDamage = func(d *trail.Damage) bool {
		if s.isPastUntil(d.Position) {
			return true
		}
		if s.DamageAfter == nil && s.endsBefore(d, &latest) {
			s.DamageAfter = d
		}
		return s.DamageAfter != nil
	}
	var err error
	s.Outcome, err = run(ctx, p, newFormatter, func(c *trail.Chunk, b *batch[struct{}]) error {
		if n := len(c.Parts); n > 0 {
			c.Parts[n-1].CopyTo(&latest)
		}
		if len(b.parts) == 0 {
			return s.stopPastUntil(c)
		}
		if s.DamageAfter != nil {
			return s.DamageAfter // the selection goes on after all
		}
		if s.chunks == nil {
			s.start = b.parts[0].Start
		}
		s.chunks = append(s.chunks, c.Mark())
		for _, part := range b.parts {
			if part.End != s.end {
				s.end, lacking = part.End, part.Records
				s.Partial++
			}
			lacking -= part.records
			if lacking == 0 {
				s.Partial--
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := s.addUp(checkers); err != nil || s.Changes == 0 {
		return err
	}
	return p.Trail.HiddenLoss(ctx, s.start, s.end)
}

func (s *Script) isPastUntil(at trail.Position) bool {
	return s.pass.Until != nil && s.pass.Trail.Compare(at, *s.pass.Until) >= 0
}

// stopPastUntil ends the pass where a position bounds the stretch. Times and CSNs can go back, so with those it reads on.
func (s *Script) stopPastUntil(c *trail.Chunk) error {
	if len(c.Parts) > 0 && s.isPastUntil(c.Parts[0].Start) {
		return trail.ErrStop
	}
	return nil
}

// endsBefore reports whether the selection can take nothing from some damage on, given the transaction before that.
func (s *Script) endsBefore(d *trail.Damage, before *trail.Transaction) bool {
	p := &s.pass
	// A file of the wrong size has lost records in an unknown place, which may lie before that transaction.
	isInLaterFile := s.chunks != nil && p.Trail.Compare(trail.Position{Seqno: d.Seqno}, s.end) > 0
	if !before.HasStart || d.Kind == trail.WrongSize && !isInLaterFile {
		return false
	}
	if p.Latest != 0 && before.Time > p.Latest {
		return true
	}
	onward := trail.Bounds{FirstCSN: format.ParseCSN(before.CSN()), Earliest: before.Time, Latest: math.MaxInt64}
	return p.Filter != nil && !p.Filter.MayTake(onward)
}

// addUp takes in what the workers have counted, and finds what is wrong with the script as a whole.
func (s *Script) addUp(checkers []*checker) error {
	var catalogs, zones, twins []string
	for _, c := range checkers {
		s.Unended += c.unended
		s.Uncompared += c.writer.Uncompared
		for action, n := range c.counts {
			s.Counts[action] += n
		}
		for _, table := range c.tables {
			s.Counts[Action{table.name, row.Insert}] += table.inserts
			s.Counts[Action{table.name, row.Update}] += table.updates
			s.Counts[Action{table.name, row.Delete}] += table.deletes
		}
		twins = slices.AppendSeq(twins, maps.Keys(c.writer.Twins))
		for catalog := range c.writer.Catalogs {
			s.Catalog = catalog
			catalogs = append(catalogs, catalog)
		}
		for _, zone := range c.writer.Zones {
			s.zone = *zone
			zones = append(zones, zone.String())
		}
	}
	if twins != nil {
		s.twins = slices.Min(twins)
	}
	catalogs, zones = distinct(catalogs), distinct(zones)
	if disorder := cmp.Or(s.GoingBack, s.Lost); disorder != nil {
		return OrderError{disorder}
	}
	if len(catalogs) > 1 {
		return CatalogsError(catalogs)
	}
	if len(zones) > 1 {
		return fmt.Errorf("a script runs in one time zone, and the selection has times of %s and %s; export each part on its own", zones[0], zones[1])
	}
	if pattern := s.pass.renamer.mistyped(s.pass.Trail); pattern != "" {
		return RenameError(pattern)
	}
	return nil
}

func distinct(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}
