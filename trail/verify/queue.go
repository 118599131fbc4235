package verify

import (
	"logdump/trail"
	"logdump/trail/history"
)

// maxWaiting bounds the faults that wait for what comes after them.
const maxWaiting = 10_000

// queue holds each fault back until the whole transaction after it is known,
// and for a stretch that goes back in time, which kind of fault it is.
type queue struct {
	report func(*Fault) error
	order  order
	faults int64

	waiting   []*Fault
	lackAfter int                // the first in waiting that has no After
	lastWhole *trail.Transaction // may point into the chunk
	before    *trail.Transaction // a copy of it, once a fault has needed one
}

func (q *queue) isBefore(a, b trail.Position) bool { return q.order.index.Scan.Trail.Compare(a, b) < 0 }

func (q *queue) add(f *Fault) {
	q.keepLastWhole()
	f.Before, q.waiting = q.before, append(q.waiting, f)
	q.faults++
}

func (q *queue) keepLastWhole() {
	if q.lastWhole != nil {
		q.before, q.lastWhole = q.lastWhole.Clone(), nil
	}
}

func (q *queue) whole(tx *trail.Transaction) {
	q.lastWhole = tx
	for ; q.lackAfter < len(q.waiting); q.lackAfter++ {
		if f := q.waiting[q.lackAfter]; q.order.current == nil || f != q.order.current.Fault {
			q.keepLastWhole()
			f.After = q.before
		}
	}
	for _, f := range q.order.ended {
		q.keepLastWhole()
		f.After = q.before
	}
	q.order.ended = q.order.ended[:0]
}

func (q *queue) checkOrder(tx *trail.Transaction, id *history.Identity, path string, first trail.Position) {
	if started := q.order.check(tx, id); started != nil {
		started.Path, started.Position = path, first
		q.add(started)
	}
}

// endChunk reports the faults that are complete.
func (q *queue) endChunk(c *trail.Chunk, span history.Span) error {
	q.keepLastWhole()
	q.order.index.Add(c, span)
	switch {
	case len(q.waiting)-q.lackAfter >= maxWaiting:
		return q.reportUpTo(len(q.waiting))
	case len(q.order.ended) > 0:
	case len(q.waiting) >= maxWaiting:
		return q.reportUpTo(q.lackAfter)
	case len(q.order.suspects) >= maxSuspects:
		return q.order.lookBack()
	case len(q.order.suspects) == 0 && q.order.current == nil:
		return q.reportUpTo(q.lackAfter)
	}
	return nil
}

func (q *queue) flush() error {
	q.order.current = nil
	return q.reportUpTo(len(q.waiting))
}

// reportUpTo leaves out a stretch that still goes on.
func (q *queue) reportUpTo(n int) error {
	if err := q.order.lookBack(); err != nil {
		return err
	}
	var kept []*Fault
	for _, f := range q.waiting[:n] {
		if q.order.current != nil && f == q.order.current.Fault {
			kept = append(kept, f)
		} else if err := q.report(f); err != nil {
			return err
		}
	}
	q.waiting, q.lackAfter = append(kept, q.waiting[n:]...), len(kept)
	return nil
}
