package txn

import (
	"context"
	"math"

	"logdump/trail"
)

// EndsInRepeat reports whether a trail ends partway through a stretch that comes again, as when a pump that was
// set back has stopped before it caught up. The writer's next transactions will then be second copies too.
func EndsInRepeat(ctx context.Context, series *trail.Trail) (bool, error) {
	ctx = trail.WithoutProgress(ctx)
	h := newHistory(ctx, series)
	if err := h.readByHeaders(trail.Position{Seqno: series.NewestSeqno(), RBA: math.MaxInt64}); err != nil {
		return false, err
	}
	newestSayNothing := h.unread.Valid() && !h.last.Valid()
	if newestSayNothing || h.needsUnread(h.last) {
		h = newHistory(ctx, series)
		if err := h.read(series.Start().Position, nil); err != nil {
			return false, err
		}
	}
	return h.inRepeat, nil
}
