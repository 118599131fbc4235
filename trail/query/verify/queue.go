package verify

import (
	"slices"

	"logdump/trail"
	"logdump/trail/txn"
)

// maxWaiting bounds the faults that wait for what comes after them.
const maxWaiting = 10_000

// queue holds each fault back until the whole transaction after it is known,
// and for a stretch that goes back in time, which kind of fault it is.
// A run waits for the end of its file.
type queue struct {
	report func(*Fault) error
	order  order
	faults int64

	waiting   []*Fault
	lackAfter int                // the first in waiting that has no After
	lastWhole *trail.Transaction // may point into the chunk
	before    *trail.Transaction // a copy of it, once a fault has needed one

	runs     map[tableFault]*Fault // those in waiting
	extended []*Fault              // runs that need a new After
	seqno    int                   // of the file being read
}

func (q *queue) isBefore(a, b trail.Position) bool { return q.order.index.Scan.Trail.Compare(a, b) < 0 }

func (q *queue) add(f *Fault) {
	q.keepLastWhole()
	f.Before, q.waiting = q.before, append(q.waiting, f)
	q.faults++
	if f.run != nil {
		q.runs[f.run.key] = f
	}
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
	for _, f := range q.extended {
		q.keepLastWhole()
		f.After = q.before
	}
	q.order.ended, q.extended = q.order.ended[:0], q.extended[:0]
}

func (q *queue) checkOrder(tx *trail.Transaction, id *txn.Identity, path string, first trail.Position) {
	if started := q.order.check(tx, id); started != nil {
		started.Path, started.Position = path, first
		q.add(started)
	}
}

// endChunk reports the faults that are complete.
func (q *queue) endChunk(c *trail.Chunk, span txn.Span) error {
	q.keepLastWhole()
	q.order.index.Add(c, span)
	if n := len(c.Records); n > 0 {
		q.seqno = c.Records[n-1].Seqno
	}
	ready := slices.IndexFunc(q.waiting[:q.lackAfter], q.isOpenRun)
	if ready < 0 {
		ready = q.lackAfter
	}
	switch limit := maxWaiting + len(q.runs); { // the tables of a file bound its runs
	case len(q.waiting)-q.lackAfter >= limit:
		return q.reportUpTo(len(q.waiting))
	case len(q.order.ended) > 0:
	case q.lackAfter-ready >= limit: // the rest of a run becomes a fault of its own
		return q.reportUpTo(q.lackAfter)
	case len(q.waiting) >= limit:
		return q.reportUpTo(ready)
	case len(q.order.suspects) >= maxSuspects:
		return q.order.lookBack()
	case len(q.order.suspects) == 0 && q.order.current == nil:
		return q.reportUpTo(ready)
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
		if f.run != nil {
			q.closeRun(f)
		}
		if q.order.current != nil && f == q.order.current.Fault {
			kept = append(kept, f)
		} else if err := q.report(f); err != nil {
			return err
		}
	}
	q.waiting, q.lackAfter = append(kept, q.waiting[n:]...), len(kept)+max(q.lackAfter-n, 0)
	return nil
}
