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

// This file is a script's first pass, which checks every statement and writes none.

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
)

// CatalogsError is the catalogs of a selection that has several.
type CatalogsError []string

func (e CatalogsError) Error() string {
	return fmt.Sprintf("a script runs in one database, and the selection has tables of %q and %q", e[0], e[1])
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
	counts  map[string]*Counts
	byTable trail.TableCache[*Counts]
}

func (c *checker) check(b *batch) error {
	for i, change := range b.changes {
		var err error
		if i == 0 || change.Transaction() != b.changes[i-1].Transaction() {
			err = c.checkWhole(change)
		}
		if err == nil {
			err = c.writer.Check(change)
		}
		if err != nil {
			return newChangeError(change, err)
		}
		c.countsOf(change).add(row.OperationOf(change.Type), 1)
	}
	return nil
}

// checkWhole says why a script cannot have all of a change's transaction.
func (c *checker) checkWhole(change trail.Change) error {
	tx := change.Transaction()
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

func (c *checker) countsOf(change trail.Change) *Counts {
	if change.Type == trail.DDL {
		c.decoder.Decode(change, &c.change)
		return countsIn(c.counts, cmp.Or(change.Name(), c.change.Name))
	}
	counts, known := c.byTable.Get(change.Table)
	if !known {
		counts = countsIn(c.counts, change.Name())
		c.byTable.Put(change.Table, counts)
	}
	return counts
}

func countsIn(all map[string]*Counts, table string) *Counts {
	if all[table] == nil {
		all[table] = &Counts{}
	}
	return all[table]
}

// check makes the first pass.
func (s *Script) check(ctx context.Context) error {
	var checkers []*checker
	newFormatter := func(w *worker) formatter {
		checkers = append(checkers, &checker{worker: w, writer: s.newWriter(w), counts: map[string]*Counts{}})
		return checkers[len(checkers)-1].check
	}
	var (
		lacking int64             // records of the last transaction that the script does not have
		latest  trail.Transaction // the last that was read, selected or not
		err     error
	)
	s.Outcome, err = s.pass.run(ctx, newFormatter, func(c *trail.Chunk, b *batch) error {
		s.Search.reach(c)
		s.Unended += b.unended
		switch {
		case len(b.parts) > 0 && s.DamageAfter != nil:
			return s.DamageAfter // the selection goes on after all
		case len(b.parts) > 0:
			if s.chunks == nil {
				s.start = b.parts[0].Start
			}
			s.chunks = append(s.chunks, c.Mark())
		case len(c.Parts) > 0 && s.pass.isPastUntil(c.Parts[0].Start):
			return trail.ErrStop // only a position ends the pass early, as times and CSNs can go back
		}
		for _, part := range b.parts { // a transaction counts as partial until all its records have come
			if part.End != s.end {
				s.end, lacking = part.End, part.Records
				s.Partial++
			}
			if s.options.CSNs != nil {
				s.hasCSN[format.ParseCSN(part.CSN())] = true
			}
			lacking -= part.records
			if lacking == 0 {
				s.Partial--
			}
		}
		if n := len(c.Parts); n > 0 {
			c.Parts[n-1].CopyTo(&latest)
		}
		if c.Damage != nil && s.passesOver(c.Damage, &latest) {
			c.Damage = nil
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := s.addUp(checkers); err != nil || s.Changes == 0 {
		return err
	}
	return s.pass.Trail.HiddenLoss(ctx, s.start, s.end)
}

// passesOver reports whether damage lies past all that the selection can take, given the transaction before it.
func (s *Script) passesOver(d *trail.Damage, before *trail.Transaction) bool {
	if s.pass.isPastUntil(d.Position) {
		return true
	}
	if s.DamageAfter == nil && s.endsBefore(d, before) {
		s.DamageAfter = d
	}
	return s.DamageAfter != nil
}

// endsBefore reports whether the times or CSNs that the selection takes end before the damage.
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
	found := sql.NewFindings()
	for _, c := range checkers {
		found.Add(c.writer.Findings)
		for table, n := range c.counts {
			sum := countsIn(s.Counts, table)
			*sum = Counts{sum.Inserts + n.Inserts, sum.Updates + n.Updates, sum.Deletes + n.Deletes, sum.Truncates + n.Truncates, sum.DDL + n.DDL}
		}
	}
	catalogs, zones := slices.Sorted(maps.Keys(found.Catalogs)), slices.Sorted(maps.Keys(found.Zones))
	if disorder := cmp.Or(s.GoingBack, s.Lost); disorder != nil {
		return OrderError{disorder}
	}
	if len(catalogs) > 1 {
		return CatalogsError(catalogs)
	}
	if len(zones) > 1 {
		return fmt.Errorf("a script runs in one time zone, and the selection has times of %s and %s; export each part on its own", zones[0], zones[1])
	}
	s.Uncompared = found.Uncompared
	s.Catalog, s.zone = cmp.Or(catalogs...), found.Zones[cmp.Or(zones...)]
	s.twins = cmp.Or(slices.Sorted(maps.Keys(found.Twins))...)
	return s.pass.renamer.checkPatterns(s.pass.Trail)
}
