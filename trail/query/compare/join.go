package compare

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"

	"logdump/trail"
	"logdump/trail/format"
)

// join walks both trails in step. What it cannot pair off at once waits in the queue.
type join struct {
	Comparison
	Result
	ctx     context.Context
	sides   [2]*side
	byValue atomic.Bool // see hasher

	queue  []queued
	batch  int // the length at which the queue is settled
	walked int // the transactions since it last was

	firstCSN  format.ParsedCSN // of the first trail
	skippedTo *trail.Position  // in the second trail, if it starts earlier
	// from and to are the first and the last pair, if hasPair.
	from, to [2]trail.Position
	hasPair  bool
	related  bool // a transaction is known to be in both
}

func (j *join) run() error {
	a, b := j.sides[0].stream, j.sides[1].stream
	err := cmp.Or(a.advance(), b.advance())
	if err == nil {
		err = j.skipToCommonStart(a.head, b.head)
	}
	for ; err == nil && a.head != nil && b.head != nil; j.walked++ {
		err = j.step(a, b)
	}
	// After the first trail's end, only what goes back in the second can be a difference.
	if err == nil {
		err = j.finish(1, func(e *entry) bool { return e.goesBack })
	}
	// The rest of the first is yet to be sent, unless something later in it has arrived.
	if err == nil {
		err = j.finish(0, func(e *entry) bool { return j.hasPair && j.First.Trail.Compare(e.start, j.to[0]) <= 0 })
	}
	if err != nil {
		return err
	}
	return j.describeStretch()
}

// skipToCommonStart passes over what one trail has before the other begins.
func (j *join) skipToCommonStart(a, b *entry) error {
	if a == nil || b == nil {
		return ErrNothingInCommon
	}
	order, ok := a.id.CSN.Compare(b.id.CSN)
	if j.firstCSN = a.id.CSN; !ok {
		return fmt.Errorf("%w: their CSNs are of different databases", ErrNothingInCommon)
	} else if a.id == b.id {
		return nil
	}
	bInFirst, err := j.sides[0].findOne(j.ctx, b.id)
	if err != nil {
		return err
	}
	aInSecond, err := j.sides[1].findOne(j.ctx, a.id)
	if err != nil {
		return err
	}
	isBelow := func(csn format.ParsedCSN) func(*entry) bool {
		return func(e *entry) bool { order, _ := e.id.CSN.Compare(csn); return order < 0 }
	}
	switch {
	case bInFirst.count > 0 && aInSecond.count > 0:
		return nil
	case bInFirst.count > 0:
		return j.skip(0, func(e *entry) bool { return e.start != bInFirst.first })
	case aInSecond.count > 0:
		return j.skip(1, func(e *entry) bool { return e.start != aInSecond.first })
	case order > 0:
		return j.skip(1, isBelow(a.id.CSN))
	}
	return j.skip(0, isBelow(b.id.CSN))
}

func (j *join) skip(side int, isEarlier func(*entry) bool) (err error) {
	for s := j.sides[side].stream; err == nil && s.head != nil && isEarlier(s.head); err = s.advance() {
		if j.Earlier[side].add(s.head); side == 1 {
			j.skippedTo = new(s.head.start)
		}
	}
	return err
}

// step pairs the two heads, or else queues the one that should have come first.
func (j *join) step(a, b *stream) error {
	x, y := a.head, b.head
	if x.id == y.id && x.goesBack == y.goesBack {
		j.notePair(x.start, y.start, max(x.changes, y.changes))
		if x.digest != y.digest {
			if err := j.enqueue(queued{entry: *x, paired: true, second: y.start}); err != nil {
				return err
			}
		}
		return cmp.Or(a.advance(), b.advance())
	}
	order, _ := x.id.CSN.Compare(y.id.CSN)
	if x.goesBack == y.goesBack && order > 0 || y.goesBack && !x.goesBack {
		return j.queueHead(1)
	}
	return j.queueHead(0)
}

func (j *join) notePair(first, second trail.Position, changes int64) {
	if !j.hasPair || j.First.Trail.Compare(first, j.to[0]) > 0 {
		j.to = [2]trail.Position{first, second}
	}
	if !j.hasPair || j.First.Trail.Compare(first, j.from[0]) < 0 {
		j.from = [2]trail.Position{first, second}
	}
	j.hasPair, j.Compared = true, j.Compared+min(changes, 1)
}

func (j *join) queueHead(side int) error {
	s := j.sides[side].stream
	// One with no selected change matters only if the other trail's has some, and that one is queued too.
	if s.head.changes > 0 {
		if err := j.enqueue(queued{entry: *s.head, side: side}); err != nil {
			return err
		}
	}
	return s.advance()
}

// finish goes through what is left of one trail, and settles the queue.
func (j *join) finish(side int, mayDiffer func(*entry) bool) (err error) {
	for s := j.sides[side].stream; s.head != nil; j.walked++ {
		if mayDiffer(s.head) {
			err = j.queueHead(side)
		} else {
			j.Later[side].add(s.head)
			err = s.advance()
		}
		if err != nil {
			return err
		}
	}
	return j.settle()
}

func (j *join) describeStretch() (err error) {
	if !j.hasPair {
		return ErrNothingInCommon
	}
	for i, s := range j.sides {
		if j.From[i], err = s.changes.start(j.from[i]); err != nil {
			return err
		}
		if j.To[i], err = s.changes.start(j.to[i]); err != nil {
			return err
		}
	}
	return nil
}
