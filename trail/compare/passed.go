package compare

import (
	"context"
	"fmt"

	"logdump/trail"
	"logdump/trail/history"
)

// furthestBefore returns the last transaction before a position that does not go back, or nil.
func furthestBefore(ctx context.Context, t *trail.Trail, at trail.Position) (furthest *trail.Transaction, err error) {
	newWorker := func() trail.Work[[]history.Identity] {
		return func(c *trail.Chunk, ids *[]history.Identity) error {
			*ids = (*ids)[:0]
			for i := range c.Parts {
				*ids = append(*ids, history.IdentityOf(c.Parts[i].Transaction))
			}
			return nil
		}
	}
	var order history.Order
	err = trail.Run(ctx, trail.Scan{Trail: t, From: t.Start(), Need: trail.NeedChanges}, newWorker, func(c *trail.Chunk, ids *[]history.Identity) (err error) {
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

// checkNotAgain fails if a reader would get a transaction that it has passed once more from l on,
// as where a pump has sent a stretch twice.
func checkNotAgain(ctx context.Context, passed *trail.Transaction, other *trail.Trail, l *Location) error {
	if passed == nil || passed.Start == l.Source.Start {
		return nil
	}
	id := history.IdentityOf(passed)
	if order, ok := id.CSN.Compare(history.IdentityOf(l.Source).CSN); !ok || order < 0 {
		return nil
	}
	found, err := search(trail.WithoutProgress(ctx), other, &id)
	if err != nil || len(found.transactions) == 0 || other.Compare(found.transactions[0].Start, l.Position) < 0 {
		return err
	}
	return fmt.Errorf("cannot tell: the open trail goes back, and a reader at that position has already passed CSN %s, at %s. "+
		"In %s, starting at %s gives it changes a second time, and starting at %s skips all up to that CSN; COMPARE shows whether it lacks any of those",
		passed.CSN(), passed.Start, other.Name(), l.Position, found.transactions[0].End)
}
