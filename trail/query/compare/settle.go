package compare

import (
	"cmp"
	"slices"

	"logdump/trail"
)

// The queue is first settled early, to learn whether digests of bytes serve, and then in ever larger batches.
const firstBatch, usualBatch = 16, 40_000

// batchAfter returns how many transactions to look up at once, when the last lookup read one trail for the sake
// of a stretch of so many. Where CSNs are in no order it reads all, and batches of a fixed size would take quadratic time.
func batchAfter(visited, stretch int) int { return max(usualBatch, (visited-stretch)/4) }

// queued is a transaction that was not paired off, or whose digests differ.
type queued struct {
	entry
	side   int
	paired bool
	second trail.Position // if paired
	// If it is not, found is where each trail holds it, and nth which of its own trail's occurrences it is, from 1.
	found [2]*occurrences
	nth   int
}

func (j *join) enqueue(q queued) error {
	if j.queue = append(j.queue, q); len(j.queue) < j.batch {
		return nil
	}
	return j.settle()
}

// settle looks up the queue's transactions in all of both trails, as one that was lost and sent later is not missing.
func (j *join) settle() error {
	for side := range j.sides {
		if err := j.lookUp(side); err != nil {
			return err
		}
	}
	j.batch, j.walked = min(4*j.batch, batchAfter(max(j.sides[0].visited, j.sides[1].visited), j.walked)), 0
	if err := j.checkRelated(); err != nil {
		return err
	}
	for i := range j.queue {
		if err := j.judge(&j.queue[i]); err != nil {
			return err
		}
	}
	j.queue = j.queue[:0]
	return nil
}

func (j *join) lookUp(side int) error {
	var own []*queued // in the trail's order
	l := lookup{each: func(start trail.Position, nth int) {
		for ; len(own) > 0 && j.sides[side].Trail.Compare(own[0].start, start) <= 0; own = own[1:] {
			if own[0].start == start {
				own[0].nth = nth
			}
		}
	}}
	for i := range j.queue {
		q := &j.queue[i]
		if q.paired {
			continue
		}
		if q.found[side] = l.add(&q.id); q.side == side {
			own = append(own, q)
		} else {
			q.found[side].wantsDigest = true
		}
	}
	return j.sides[side].find(j.ctx, &l)
}

// checkRelated keeps two trails of different sources from being reported as all missing and extra.
func (j *join) checkRelated() error {
	if j.related || j.hasPair || len(j.queue) == 0 {
		return nil
	}
	if j.related = slices.ContainsFunc(j.queue, func(q queued) bool { return q.found[1-q.side].count > 0 }); j.related {
		return nil
	}
	related, err := shareAny(j.ctx, j.sides[0], j.sides[1])
	if j.related = related; err == nil && !related {
		return ErrNothingInCommon
	}
	return err
}

func (j *join) judge(q *queued) error {
	first, second := q.found[0], q.found[1]
	switch {
	case q.paired:
		return j.compareChanges(q.start, q.second)
	case q.side == 0 && q.nth > 1 && (second.count == 0 || q.nth <= second.count):
		return nil // it is judged where it first comes, or from the second trail
	case q.side == 0 && q.nth > 1:
		return j.reportRepeated(q)
	case q.side == 0 && second.count == 0:
		return j.reportAlone(Missing, q)
	case q.side == 0:
		if there, err := j.isQueuedInSecond(second); there || err != nil {
			return err // it is compared from there
		}
		j.notePair(q.start, second.first, 1)
		return j.compareChanges(q.start, second.first)
	case q.nth <= first.count:
		if j.notePair(first.first, q.start, 1); first.digest == q.digest {
			return nil
		}
		return j.compareChanges(first.first, q.start)
	case q.nth > 1:
		return j.reportRepeated(q)
	}
	if order, _ := q.id.CSN.Compare(j.firstCSN); order < 0 {
		j.Earlier[1].add(&q.entry) // the first trail is purged that far
		return nil
	}
	return j.reportAlone(Extra, q)
}

// isQueuedInSecond is false for a transaction that the walk passes over: before the common start, or with no selected change.
func (j *join) isQueuedInSecond(o *occurrences) (bool, error) {
	switch {
	case j.skippedTo != nil && j.Second.Trail.Compare(o.first, *j.skippedTo) <= 0:
		return false, nil
	case o.digest != digest{}:
		return o.changes > 0, nil
	}
	return j.sides[1].changes.hasAny(o.first)
}

// reportRepeated reports a transaction that one trail has more often than the other.
func (j *join) reportRepeated(q *queued) (err error) {
	var both [2]*trail.Transaction
	difference := &Difference{Kind: Repeated, RepeatedInFirst: q.side == 0}
	if other := q.found[1-q.side]; other.count > 0 {
		both[1-q.side], err = j.sides[1-q.side].changes.start(other.first)
	}
	if err == nil {
		both[q.side], difference.Tables, err = j.sides[q.side].changes.summary(q.start, func(string) {})
	}
	difference.First, difference.Second = both[0], both[1]
	return j.report(difference, err)
}

// reportAlone reports a transaction that the other trail lacks.
func (j *join) reportAlone(kind Kind, q *queued) error {
	other := j.sides[1-q.side]
	if other.mayHide(q.id.CSN) {
		j.Undecided["damage lies where the other trail would have them"]++
		return nil
	}
	difference := &Difference{Kind: kind, ByAbsentTables: kind == Missing}
	tx, tables, err := j.sides[q.side].changes.summary(q.start, func(table string) {
		if kind == Missing && table != "" && !other.survey.tables[table] {
			j.AbsentTables[table]++
		} else {
			difference.ByAbsentTables = false
		}
	})
	if difference.Tables = tables; kind == Missing {
		difference.First = tx
	} else {
		difference.Second = tx
	}
	return j.report(difference, err)
}

func (j *join) report(d *Difference, err error) error {
	if err != nil {
		return err
	}
	j.Differences[d.Kind]++
	return cmp.Or(j.Report(d), j.ctx.Err())
}
