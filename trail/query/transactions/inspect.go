package transactions

import (
	"context"
	"errors"
	"fmt"

	"logdump/trail"
	"logdump/trail/query/overview"
	"logdump/trail/query/verify"
	"logdump/trail/txn"
)

// Inspection is one transaction, with its operations by table.
type Inspection struct {
	Summary
	// Operations counts only changes.
	Operations []overview.Table
	Coverage   trail.Coverage
	// Incomplete says what it lacks and, after a restart, whether it came again. It is nil for one that commits.
	Incomplete error
}

// Inspect returns the transaction of the change at the cursor, or of the next
// change where the cursor is at a header or a definition. The trail should be Whole.
func Inspect(ctx context.Context, t *trail.Trail, at trail.Cursor) (*Inspection, error) {
	var found *Inspection
	var sum summarizer
	var operations overview.ByTable
	err := trail.Walk(ctx, trail.Scan{Trail: t, From: at.Before(), Need: trail.NeedChanges}, func(c *trail.Chunk) error {
		for i := range c.Parts {
			part := &c.Parts[i]
			if part.Opens {
				operations = overview.ByTable{}
			}
			sum.add(part)
			for i := range part.Records {
				if rec := &part.Records[i]; rec.EndsChange() {
					operations.AddChange(rec)
				}
			}
			if part.Closes && part.HasSelected() {
				found = &Inspection{Summary: sum.summary(part).Clone()}
				found.Operations = overview.Tables(&found.Coverage, &operations)
				if part.MayBeSpliced(part.Records[0].File().Header) {
					found.Coverage.Spliced = new(part.Start)
				}
				return trail.ErrStop
			}
		}
		if c.Damage != nil {
			return c.Damage
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case found == nil:
		return nil, fmt.Errorf("there is no change at or after %s", at.Position)
	case found.State() == trail.StateCommitted:
		return found, nil // it lacks nothing, so no account need read other files
	}
	entry, err := txn.EntryAt(ctx, t, found.Start)
	found.Incomplete = entry.Incomplete(found.Transaction)
	return found, err
}

// maxBetween bounds Skip.Between.
const maxBetween = 1000

// Skip says whether Replicat can be set past a transaction and lose nothing else.
type Skip struct {
	// Obstacle is why not, apart from the transactions Between. It wraps any *trail.Damage.
	Obstacle error
	// Between lists the first few of the BetweenCount transactions that would be lost as well.
	Between      []Summary
	BetweenCount int64
	// Repeats counts those of them that only repeat a transaction from before the checkpoint.
	Repeats int64
	// DamageNext is what Replicat would meet in place of the next record, or nil.
	DamageNext *trail.Damage
	// FirstCopy is where the transaction came before, or nil.
	FirstCopy *trail.Position
}

// Safe reports whether the skip can be offered.
func (s *Skip) Safe() bool { return s.Obstacle == nil && s.BetweenCount == 0 }

// PlanSkip looks at what lies between Replicat's checkpoint and a transaction.
func PlanSkip(ctx context.Context, t *trail.Trail, tx *trail.Transaction, checkpoint trail.Position) (*Skip, error) {
	skip := &Skip{}
	between := trail.Selection{Trail: t, From: trail.At(checkpoint), Until: &tx.Start, Reach: trail.Window}
	listed, err := Each(ctx, between, func(s Summary) error {
		skip.BetweenCount++
		if len(skip.Between) < maxBetween {
			skip.Between = append(skip.Between, s.Clone())
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("the checkpoint: %w", err)
	case t.Compare(checkpoint, tx.End) >= 0:
		return nil, fmt.Errorf("the checkpoint %s lies after the transaction, which ends at %s", checkpoint, tx.End)
	case listed.Damaged > 0:
		skip.Obstacle = fmt.Errorf("damage lies between the checkpoint and the transaction: %w", listed.Damage[0])
	case t.Compare(checkpoint, tx.Start) > 0:
		skip.Obstacle = errors.New("the checkpoint lies inside the transaction, so part of it may have been applied")
	default:
		entry, err := txn.EntryAt(ctx, t, tx.Start)
		if err != nil {
			return nil, err
		}
		skip.Obstacle = entry.Incomplete(tx)
		if entry.Fate == txn.SecondCopy && !entry.IsLonger {
			skip.FirstCopy = &entry.Other
		}
	}
	if skip.Obstacle == nil && skip.BetweenCount > 0 {
		return skip, skip.countRepeats(ctx, t, checkpoint, tx.Start)
	}
	if skip.Safe() {
		skip.Obstacle = t.HiddenLoss(ctx, checkpoint, tx.End)
	}
	if skip.Safe() {
		skip.Obstacle = checkHeaders(ctx, t, tx)
	}
	if skip.Safe() {
		r := t.Reader(ctx, trail.Between(tx.End))
		defer r.Close()
		_, err := r.Next()
		skip.DamageNext = trail.AsDamage(err)
	}
	return skip, ctx.Err()
}

func (s *Skip) countRepeats(ctx context.Context, t *trail.Trail, checkpoint, until trail.Position) error {
	scan := trail.Scan{Trail: t, From: trail.At(checkpoint)}
	_, err := txn.Walk(ctx, scan, func(c *trail.Chunk, entries txn.Entries) error {
		for i, e := range entries {
			if t.Compare(c.Parts[i].Start, until) >= 0 {
				return trail.ErrStop
			}
			isRepeat := e.Fate == txn.SecondCopy && !e.IsLonger
			if isRepeat && c.Parts[i].Closes && t.Compare(e.Other, checkpoint) < 0 {
				s.Repeats++
			}
		}
		return nil
	})
	return err
}

// checkHeaders fails if the header of a transaction's first or last file contradicts that file.
func checkHeaders(ctx context.Context, t *trail.Trail, tx *trail.Transaction) error {
	r := t.Reader(ctx, trail.Between(tx.Start))
	defer r.Close()
	for _, end := range []trail.Position{tx.Start, tx.End} {
		r.Seek(trail.At(end))
		f, err := r.File()
		if err != nil {
			return err
		}
		kind, err := verify.CheckHeader(f)
		// A lone file may have been renamed for good reasons. The halves of a transaction must belong together.
		onlyRenamed := kind == verify.BadSequence && tx.Start.Seqno == tx.End.Seqno
		if f.Header != nil && err != nil && !onlyRenamed {
			return fmt.Errorf("%s: %w", f.Path, err)
		}
	}
	return nil
}
