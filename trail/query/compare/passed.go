package compare

import (
	"context"
	"fmt"

	"logdump/trail"
	"logdump/trail/txn"
)

// furthestBefore returns the last transaction before a position that does not go back, or nil.
func furthestBefore(ctx context.Context, t *trail.Trail, at trail.Position) (furthest *trail.Transaction, err error) {
	newWorker := func() trail.Work[[]txn.Identity] {
		return func(c *trail.Chunk, ids *[]txn.Identity) error {
			*ids = (*ids)[:0]
			for i := range c.Parts {
				*ids = append(*ids, txn.IdentityOf(c.Parts[i].Transaction))
			}
			return nil
		}
	}
	var order txn.Order
	err = trail.Run(ctx, trail.Scan{Trail: t, From: t.Start(), Need: trail.NeedChanges}, newWorker, func(c *trail.Chunk, ids *[]txn.Identity) (err error) {
		var last *trail.Part
		for i := 0; i < len(c.Parts) && err == nil; i++ {
			if part, id := &c.Parts[i], &(*ids)[i]; t.Compare(part.Start, at) >= 0 {
				err = trail.ErrStop
			} else if part.Commits() && id.CSN.Valid() && !order.GoesBack(id) {
				last = part
			}
		}
		if last != nil {
			furthest = last.Clone()
		}
		return err
	})
	return furthest, err
}

// weighPassed sets the position against the furthest transaction that a reader has had: own, and its copy in the other
// trail, which may be nil. It fails if the reader would get that again, as where a pump has sent a stretch twice.
func (l *Location) weighPassed(ctx context.Context, other *trail.Trail, own, inOther *trail.Transaction) error {
	if inOther == nil {
		return nil
	}
	if other.Compare(inOther.Start, l.Position) >= 0 {
		return fmt.Errorf("cannot tell: the open trail goes back, and a reader at that position has already passed CSN %s, at %s. "+
			"In %s, starting at %s gives it changes a second time, and starting at %s skips all up to that CSN; COMPARE shows whether it lacks any of those",
			own.CSN(), own.Start, other.Name(), l.Position, inOther.End)
	}
	if inOther.End == l.Position {
		return nil
	}
	l.Passed = inOther
	return trail.Walk(trail.WithoutProgress(ctx), trail.Scan{Trail: other, From: trail.Between(inOther.End), Need: trail.NeedChanges}, func(c *trail.Chunk) error {
		for i := range c.Parts {
			if part := &c.Parts[i]; other.Compare(part.Start, l.Found.Start) >= 0 {
				return trail.ErrStop
			} else if part.Commits() {
				l.Between++
			}
		}
		return nil
	})
}
