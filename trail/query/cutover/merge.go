package cutover

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"logdump/trail"
	"logdump/trail/ogg/info"
	"logdump/trail/query/transactions"
	"logdump/trail/text"
	"logdump/trail/txn"
)

// One reader can take over from several at the furthest of their checkpoints, if each
// of the others has nothing to apply on the way there. Any earlier start would double
// the changes that the furthest has applied.

// The obstacles that a caller may want to tell apart. The text of every obstacle is a sentence whose subject is the reader's name.
var (
	ErrNotClean = errors.New("did not stop cleanly, so it may have applied changes beyond its checkpoint")
	ErrLags     = errors.New("must first apply")
	ErrMayLag   = errors.New("may have changes to apply first")
)

// Merge returns the position from which one reader can take over from all, or nil.
func (r *Result) Merge() *trail.Position {
	if r.Furthest == nil || slices.ContainsFunc(r.Readers, func(s *Standing) bool { return s.Obstacle != nil }) {
		return nil
	}
	return &r.Furthest.Checkpoint
}

// way is what lies between a checkpoint and the furthest.
type way struct {
	changes, ddl int64
	// tables counts the changes but for DDL. Those under "" have lost their table's name.
	tables  map[string]int64
	damaged bool
}

// findObstacles goes back from the furthest checkpoint, so that each stretch is added to the way once.
func (r *Result) findObstacles(stretches []*transactions.Pending) {
	w := way{tables: map[string]int64{}}
	for i := r.Furthest.stretch; i >= 0; i-- {
		if i < r.Furthest.stretch {
			w.changes += stretches[i].Changes
			w.damaged = w.damaged || stretches[i].Damaged > 0
			for _, table := range stretches[i].Tables {
				ddl := table.Of(trail.DDL).Changes
				w.ddl += ddl
				w.tables[table.Name] += table.Changes - ddl
			}
		}
		for _, s := range r.Readers {
			if s.stretch == i && s.Kind() != info.DistPath && s.Obstacle == nil {
				s.Obstacle = r.obstacle(s, w)
			}
		}
	}
}

// obstacle returns the first thing that must be mended before a reader can be merged, or nil.
func (r *Result) obstacle(s *Standing, w way) error {
	runs := s.mayRun()
	owed, doubt := w.owedBy(s)
	until := r.Furthest.Checkpoint
	switch {
	case !runs && s.Process != nil && len(s.Process.Also) > 0:
		return errors.New("has several positions in the text, and may be beyond the earliest: save one INFO of it, after a clean stop")
	case !runs && s.mayBeBeyondCheckpoint():
		return ErrNotClean
	case s.Pending.Inside != nil:
		return errors.New("stands inside a transaction: let it finish that")
	case owed > 0:
		return fmt.Errorf("%w at least %s, up to %s, where %s stands", ErrLags, text.Count(owed, "change"), until, r.Furthest.Name)
	case doubt != nil:
		return fmt.Errorf("%w: %w", ErrMayLag, doubt)
	case w.damaged:
		return fmt.Errorf("may have changes to apply before %s: damage lies between", until)
	case runs:
		return errors.New("is not shown to be stopped: stop it, and save INFO again")
	}
	return nil
}

// mayRun is false for a reader of which only a position was typed.
func (s *Standing) mayRun() bool { return s.Process != nil && !s.Process.Status.IsDown() }

// mayBeBeyondCheckpoint reports whether the reader may apply in threads, which only a clean stop aligns with its checkpoint.
func (s *Standing) mayBeBeyondCheckpoint() bool {
	return s.Process != nil && s.Process.Mode != info.Classic && s.Process.Status != info.Stopped
}

// owedBy counts every change but those to tables that the reader's parameters do not map, or leave in doubt.
func (w way) owedBy(s *Standing) (owed int64, doubt error) {
	owed = w.changes
	if s.Maps != nil && w.ddl > 0 {
		owed -= w.ddl
		doubt = errors.New("DDL lies between")
	}
	for _, table := range slices.Sorted(maps.Keys(w.tables)) {
		if s.Maps == nil || w.tables[table] == 0 {
			continue
		}
		applies, err := false, errors.New("changes between have lost their table's name")
		if table != "" {
			applies, err = s.Maps(table)
		}
		if err != nil {
			doubt = err
		}
		if err != nil || !applies {
			owed -= w.tables[table]
		}
	}
	return owed, doubt
}

// checkRepeatAtEnd finds the obstacle that lookAhead cannot see yet: second copies that the writer has still to send.
func (r *Result) checkRepeatAtEnd(ctx context.Context) error {
	repeatsOnlyLaterOnes := r.SecondCopy != nil
	if r.Merge() == nil || repeatsOnlyLaterOnes {
		return nil
	}
	inRepeat, err := txn.EndsInRepeat(ctx, r.Trail)
	if inRepeat {
		r.Furthest.Obstacle = errors.New("must first pass the rest of a stretch that is being sent again, or a new Replicat could apply it twice: let the writer catch up")
	}
	return err
}

// lookAhead judges the transactions that a new reader would meet. One that came before the checkpoint
// too is an obstacle: today's Replicats know such a copy by their checkpoint tables, but a new one would apply it.
type lookAhead struct {
	*Result
	account *txn.Account
	entries txn.Entries
	// begun says that the pass has come to the furthest checkpoint.
	begun bool
}

func (l *lookAhead) visit(c *trail.Chunk, stretches []*transactions.Pending) error {
	// Judging transactions is a good part of the pass, so it is skipped once the merge is sure to fail.
	rulesOut := func(s *Standing) bool {
		lags := s.Maps == nil && s.stretch < l.Furthest.stretch && stretches[s.stretch].Changes > 0
		isBlocked := lags || s.mayRun() || s.Obstacle != nil
		return isBlocked && s.Kind() != info.DistPath
	}
	if l.Furthest == nil || slices.ContainsFunc(l.Readers, rulesOut) {
		return nil
	}
	isAhead := func(part trail.Part) bool { return l.Trail.Compare(part.Start, l.Furthest.Checkpoint) >= 0 }
	l.begun = l.begun || len(c.Parts) > 0 && isAhead(c.Parts[len(c.Parts)-1])
	if !l.begun {
		return nil
	}
	l.entries.Fill(c)
	if err := l.account.Judge(c, l.entries); err != nil {
		return err
	}
	for i := range l.entries {
		if e := &l.entries[i]; e.Fate != txn.Whole && l.Furthest.Obstacle == nil && isAhead(c.Parts[i]) {
			l.note(e, c.Parts[i].Start)
		}
	}
	return nil
}

func (l *lookAhead) note(e *txn.Entry, at trail.Position) {
	const twice = "must first pass the transaction at %s, or a new Replicat could apply it twice: it %s"
	switch {
	case e.Fate == txn.SecondCopy && l.Trail.Compare(e.Other, l.Furthest.Checkpoint) < 0:
		l.Furthest.Obstacle = fmt.Errorf(twice, at, "came before the checkpoint too")
	case e.Fate == txn.Late && l.Trail.Start().Seqno != 0:
		l.Furthest.Obstacle = fmt.Errorf(twice, at, "is late, and may have come before, in a purged file")
	case e.Fate == txn.SecondCopy && l.SecondCopy == nil:
		l.SecondCopy = &at
	case e.Fate == txn.Lost && l.Lost == nil:
		l.Lost = &at
	}
}
