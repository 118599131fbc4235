package compare

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"logdump/trail"
	"logdump/trail/txn"
)

// The places of the two trails in a pair.
const first, second = 0, 1

// maxSurplus bounds join.surplus. Any further second copy is a difference, unless both heads come to it at once.
const maxSurplus = 500_000

// surplusOf is what a second copy in each trail adds to the surplus.
var surplusOf = [...]int32{first: 1, second: -1}

// join walks both trails in step.
//
// While the two heads are the same transaction, their digests are compared, and that is all that
// equal trails need. Otherwise the one that should have come first is taken alone, and looked up in
// all of the other trail, as what was lost and sent later is not missing. One that both have, in
// different places, is thus met twice. It is compared when the second trail comes to it.
type join struct {
	Comparison
	Result
	ctx     context.Context
	sides   [2]*side
	byValue atomic.Bool // see hasher

	// surplus is, by key, how many more second copies the first trail has than the second.
	surplus map[uint64]int32
	related bool // a transaction is known to be in both

	// arrived is the furthest transaction of the first trail that the second has, if hasArrived.
	arrived     trail.Position
	arrivedTime trail.Timestamp
	hasArrived  bool
	// from and to are the first and the last that was Compared, in the first trail.
	from, to trail.Position
	// unsent is the first of the Later transactions in the first trail. It has waited
	// until endTime, the latest of that trail's further transactions, selected or not.
	unsent  trail.Position
	endTime trail.Timestamp
}

func (j *join) run() (err error) {
	a, b := j.sides[first], j.sides[second]
	if err := j.advanceBoth(); err != nil {
		return err
	}
	if a.head != nil && b.head != nil {
		if _, ok := a.head.CSN.Compare(b.head.CSN); !ok {
			return fmt.Errorf("%w: their CSNs are of different databases", ErrNothingInCommon)
		}
	}
	for a.head != nil && b.head != nil {
		if err := j.step(a.head, b.head); err != nil {
			return err
		}
	}
	for _, i := range []int{second, first} {
		for j.sides[i].head != nil {
			if err := j.takeFromRest(i); err != nil {
				return err
			}
		}
	}
	if err := j.checkRelated(); err != nil {
		return err
	}
	if err := j.measureLag(); err != nil {
		return err
	}
	if j.Compared == 0 {
		return j.checkQuiet()
	}
	if j.From, err = a.changes.start(j.from); err != nil {
		return err
	}
	j.To, err = a.changes.start(j.to)
	return err
}

func (j *join) advanceBoth() error {
	if err := j.sides[first].advance(); err != nil {
		return err
	}
	return j.sides[second].advance()
}

// step takes the two heads, x of the first trail and y of the second, as a pair or one alone.
func (j *join) step(x, y *committed) error {
	// A second copy in the first trail pairs with a late one in the second, which then has it just once.
	switch {
	case y.Fate == txn.SecondCopy && x.Fate != txn.SecondCopy, y.Fate == txn.Late && x.Fate == txn.Whole:
		return j.takeAlone(second)
	case x.Fate.GoesBack() && y.Fate == txn.Whole:
		return j.takeAlone(first)
	case x.Identity != y.Identity && isBelow(y.CSN, x.CSN):
		return j.takeAlone(second)
	case x.Identity != y.Identity:
		return j.takeAlone(first)
	}

	j.sides[first].hasMet, j.sides[second].hasMet = true, true
	j.notePair(x.start, x.time, x.changes+y.changes > 0)
	if x.digest != y.digest {
		equal, err := j.compareChanges(x.start, y.start)
		if err != nil {
			return err
		}
		if equal {
			j.byValue.Store(true)
		}
	}
	return j.advanceBoth()
}

// notePair notes a transaction that both trails have.
func (j *join) notePair(inFirst trail.Position, time trail.Timestamp, isSelected bool) {
	a := j.sides[first]
	j.related = true
	if !j.hasArrived || a.isBefore(j.arrived, inFirst) {
		j.arrived, j.arrivedTime = inFirst, time
		j.hasArrived = true
	}
	if !isSelected {
		return
	}
	if j.Compared == 0 || a.isBefore(inFirst, j.from) {
		j.from = inFirst
	}
	if j.Compared == 0 || a.isBefore(j.to, inFirst) {
		j.to = inFirst
	}
	j.Compared++
}

// takeAlone judges the head of one side, which the other side's head is not, and moves on.
// A head with no selected change is not judged: if its copy in the other trail has some, that copy will be.
func (j *join) takeAlone(i int) error {
	if tx := j.sides[i].head; tx.changes > 0 {
		err := j.judge(i, tx)
		if errors.Is(err, txn.ErrTooManyLate) {
			j.Undecided[err.Error()]++
		} else if err != nil {
			return err
		}
	}
	return j.sides[i].advance()
}

// takeFromRest is takeAlone once the other side has ended.
func (j *join) takeFromRest(i int) error {
	tx := j.sides[i].head
	if i == first {
		j.endTime = max(j.endTime, tx.time)
	}
	if tx.changes == 0 {
		return j.sides[i].advance()
	}
	later, err := j.isLater(i, tx)
	if err != nil {
		return err
	}
	if !later {
		return j.takeAlone(i)
	}
	if i == first && j.Later[first] == 0 {
		j.unsent, j.Unsent = tx.start, tx.time
	}
	j.Later[i]++
	return j.sides[i].advance()
}

// isLater reports whether a transaction lies after all that the other trail has got to.
func (j *join) isLater(i int, tx *committed) (bool, error) {
	if tx.Fate == txn.SecondCopy { // it is nothing new, so the other trail is not behind for lacking it
		return false, nil
	}
	other := j.sides[1-i]
	reached := other.highest
	if other.passesOver {
		survey, err := j.surveyOf(1 - i)
		if err != nil {
			return false, err
		}
		reached = survey.highest
	}
	order, ok := tx.CSN.Compare(reached)
	if i == first {
		// The second trail has ended. If all of it was read, whatever follows the last to arrive is later.
		if j.hasArrived && !j.sides[first].isBefore(j.arrived, tx.start) {
			return false, nil
		}
		if step, known := tx.CSN.Compare(other.begun); known && step < 0 && tx.Fate == txn.Whole {
			return false, nil
		}
		return !other.passesOver || !ok || order >= 0, nil
	}
	if ok && order < 0 {
		return false, nil
	}
	if !ok || order > 0 {
		return true, nil
	}
	// Transactions that share a CSN may come in any order.
	_, found, err := j.find(1-i, &tx.Identity)
	return !found, err
}

func (j *join) report(d *Difference) error {
	j.Differences[d.Kind]++
	if err := j.Report(d); err != nil {
		return err
	}
	return j.ctx.Err()
}

// measureLag says, once the join has ended, how far the second trail is behind.
func (j *join) measureLag() error {
	if j.Later[first] == 0 {
		return nil
	}
	since := j.arrivedTime
	if j.sides[second].passesOver || !j.hasArrived {
		survey, err := j.surveyOf(second)
		if err != nil {
			return err
		}
		since = survey.latest
	}
	j.Lag = time.Duration(max(j.endTime-since, 0)) * time.Microsecond
	if j.MaxLag == nil || j.Lag <= *j.MaxLag {
		return nil
	}
	d, _, err := j.describe(Behind, first, j.unsent)
	if err != nil {
		return err
	}
	return j.report(d)
}

// checkQuiet sets Quiet if both trails cover all of the time that was asked for.
// Otherwise nothing may have been selected only because the files at hand do not reach that time.
func (j *join) checkQuiet() error {
	from, until := j.First.Earliest, j.First.Latest
	if from == 0 && until == 0 {
		return nil
	}
	for i := range j.sides {
		if _, err := j.surveyOf(i); err != nil {
			return err
		}
	}
	order, ok := j.sides[first].survey.highest.Compare(j.sides[second].survey.highest)
	caughtUp := ok && order == 0
	for _, s := range j.sides {
		series, err := s.trail.Whole()
		if err != nil {
			return err
		}
		isWhole := len(s.trail.Paths()) >= len(series.Paths())
		hasStart := s.hasFileZero() || s.survey.firstTime < from
		goesPast := until != 0 && s.survey.latest > until
		hasEnd := goesPast || isWhole && caughtUp
		if !hasStart || !hasEnd {
			return nil
		}
	}
	j.Quiet = true
	return nil
}
