package cutover

import (
	"context"

	"logdump/trail"
	"logdump/trail/txn"
)

// firstRepeat returns the first transaction from a checkpoint on that may have come before it too, or nil.
// Today's Replicats know such a copy by their checkpoint tables, and a new one would apply it.
// A pump resends from about where it stopped, so the search begins in the file before.
func firstRepeat(ctx context.Context, t *trail.Trail, checkpoint trail.Position) (found *trail.Position, err error) {
	from := trail.Position{Seqno: checkpoint.Seqno}
	for _, path := range t.Paths() {
		if seqno, ok := trail.SeqnoOf(path); ok && t.Compare(trail.Position{Seqno: seqno}, trail.Position{Seqno: checkpoint.Seqno}) < 0 {
			from.Seqno = seqno
		}
	}
	var order txn.Order
	var applied txn.Span
	err = trail.Walk(trail.WithoutProgress(ctx), trail.Scan{Trail: t, From: trail.At(from), Need: trail.NeedChanges}, func(c *trail.Chunk) error {
		for i := range c.Parts {
			part := &c.Parts[i]
			if !part.Commits() {
				continue
			}
			id := txn.IdentityOf(part.Transaction)
			goesBack := order.GoesBack(&id)
			if t.Compare(part.Start, checkpoint) < 0 {
				applied.Include(id.CSN)
			} else if above, known := id.CSN.Compare(applied.High); goesBack && known && above <= 0 {
				found = new(part.Start)
				return trail.ErrStop
			}
		}
		return nil
	})
	return found, err
}
