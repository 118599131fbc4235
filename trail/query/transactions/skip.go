package transactions

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"logdump/trail"
	"logdump/trail/query/verify"
)

// listedBetween bounds the list of transactions that a Skip keeps.
const listedBetween = 1000

// Skip says whether Replicat can be set past a transaction and lose nothing else.
type Skip struct {
	// Obstacle is why not, apart from the transactions Between.
	Obstacle error
	// Between is the first of the BetweenCount transactions that would be lost as well.
	Between      []Summary
	BetweenCount int64
	// DamageNext is what Replicat would meet in place of the next record, or nil.
	DamageNext *trail.Damage
}

// Safe reports whether the skip can be offered.
func (s *Skip) Safe() bool { return s.Obstacle == nil && s.BetweenCount == 0 }

// PlanSkip looks at what lies between Replicat's checkpoint and a transaction.
func PlanSkip(ctx context.Context, t *trail.Trail, tx *trail.Transaction, checkpoint trail.Position) (*Skip, error) {
	skip := &Skip{}
	listing := Listing{Selection: trail.Selection{Trail: t, From: trail.At(checkpoint)}, Damaged: func(d *trail.Damage) error { return d }}
	err := listing.Each(ctx, func(s Summary) error {
		if t.Compare(s.Start, tx.Start) >= 0 {
			return trail.ErrStop
		}
		skip.BetweenCount++
		if len(skip.Between) < listedBetween {
			skip.Between = append(skip.Between, s.Clone())
		}
		return nil
	})
	d := trail.AsDamage(err)
	switch {
	case err != nil && (d == nil || d.Kind == trail.InsideRecord):
		return nil, fmt.Errorf("the checkpoint: %w", err)
	case t.Compare(checkpoint, tx.End) >= 0:
		return nil, fmt.Errorf("the checkpoint %s lies after the transaction, which ends at %s", checkpoint, tx.End)
	case d != nil:
		skip.Obstacle = fmt.Errorf("damage lies between the checkpoint and the transaction: %w; VERIFY says what is lost, and SALVAGE keeps what is whole", d)
	case t.Compare(checkpoint, tx.Start) > 0:
		skip.Obstacle = errors.New("the checkpoint lies inside the transaction, so part of it may have been applied")
	default:
		skip.Obstacle = Incomplete(tx)
	}
	if skip.Safe() {
		skip.Obstacle = cmp.Or(t.HiddenLoss(ctx, checkpoint, tx.End), foreignFile(ctx, t, tx))
	}
	if skip.Safe() {
		r := t.Reader(ctx, trail.Between(tx.End))
		defer r.Close()
		_, err := r.Next()
		skip.DamageNext = trail.AsDamage(err)
	}
	return skip, ctx.Err()
}

// ErrHidden marks an obstacle that is damage to the transaction itself.
var ErrHidden = errors.New("damage hides the end of the transaction")

// Incomplete says what a transaction lacks, or returns nil.
func Incomplete(tx *trail.Transaction) error {
	switch {
	case tx.Ending == trail.Hidden:
		return ErrHidden
	case tx.Ending == trail.Abandon:
		return errors.New("a restart abandoned the transaction, and the trail holds it again later")
	case !tx.HasStart:
		return errors.New("the start of the transaction is missing")
	case tx.Ending == trail.CutOff:
		return errors.New("the end of the transaction is missing: the next one starts first")
	case tx.Ending == trail.Unfinished:
		return errors.New("the end of the transaction has not been written yet")
	}
	return nil
}

// foreignFile finds a file among a transaction's whose header contradicts it.
func foreignFile(ctx context.Context, t *trail.Trail, tx *trail.Transaction) error {
	r := t.Reader(ctx, tx.Cursor())
	defer r.Close()
	for _, end := range []trail.Position{tx.Start, tx.End} {
		r.Seek(trail.At(end))
		f, err := r.File()
		if err != nil {
			return err
		}
		// A lone file may have been renamed for good reasons. The halves of a transaction must belong together.
		if kind, err := verify.CheckHeader(f); f.Header != nil && err != nil && (kind != verify.BadSequence || tx.Start.Seqno != tx.End.Seqno) {
			return fmt.Errorf("%s: %w", f.Path, err)
		}
	}
	return nil
}
