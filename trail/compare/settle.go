package compare

import (
	"cmp"

	"logdump/trail"
	"logdump/trail/history"
)

// The queue is first settled early, to learn whether digests of bytes serve, and then in ever larger batches.
const firstBatch, largestBatch = 16, 40_000

// doubt is a transaction that was not paired off, or whose digests differ.
type doubt struct {
	entry
	side   int
	paired bool
	second trail.Position // if paired
	nth    int            // which of its trail's occurrences it is, from 1
}

func (j *join) enqueue(d doubt) error {
	if j.queue = append(j.queue, d); len(j.queue) < j.batch {
		return nil
	}
	j.batch = min(4*j.batch, largestBatch)
	return j.settle()
}

// settle looks up the queue's transactions in all of both trails, as one that was lost and sent later is not missing.
func (j *join) settle() error {
	var ids []*history.Identity
	places := [2]map[trail.Position]*doubt{{}, {}}
	for i := range j.queue {
		if d := &j.queue[i]; !d.paired {
			ids, places[d.side][d.start] = append(ids, &d.id), d
		}
	}
	var found [2]map[uint64]*occurrences
	for i, s := range j.sides {
		var err error
		found[i], err = s.find(j.ctx, ids, func(start trail.Position, nth int) {
			if d := places[i][start]; d != nil {
				d.nth = nth
			}
		})
		if err != nil {
			return err
		}
	}
	if err := j.checkRelated(found); err != nil {
		return err
	}
	for i := range j.queue {
		d := &j.queue[i]
		if err := j.judge(d, found[0][d.id.Key()], found[1][d.id.Key()]); err != nil {
			return err
		}
	}
	j.queue = j.queue[:0]
	return nil
}

// checkRelated keeps two trails of different sources from being reported as all missing and extra.
func (j *join) checkRelated(found [2]map[uint64]*occurrences) error {
	for key, first := range found[0] {
		j.related = j.related || first.count > 0 && found[1][key].count > 0
	}
	if j.related || j.common || len(j.queue) == 0 {
		return nil
	}
	related, err := shareAny(j.ctx, j.sides[0], j.sides[1])
	if j.related = related; err == nil && !related {
		return ErrNothingInCommon
	}
	return err
}

func (j *join) judge(d *doubt, first, second *occurrences) error {
	switch {
	case d.paired:
		return j.compareChanges(d.start, d.second)
	case d.side == 0 && d.nth > 1:
		return nil // the first trail repeats itself, which VERIFY reports
	case d.side == 0 && second.count == 0:
		return j.reportAlone(Missing, d)
	case d.side == 0:
		// It is compared from the second's side, unless that one was passed over.
		if skipped := j.skippedTo != nil && j.Second.Trail.Compare(second.first, *j.skippedTo) <= 0; !skipped {
			if selected, err := j.sides[1].changes.hasAny(second.first); selected || err != nil {
				return err
			}
		}
		j.noteCommon(d.start, second.first, 1)
		return j.compareChanges(d.start, second.first)
	case d.nth <= first.count:
		j.noteCommon(first.first, d.start, 1)
		return j.compareChanges(first.first, d.start)
	case d.nth > 1:
		return j.reportRepeated(d, first)
	}
	if order, _ := d.id.CSN.Compare(j.firstCSN); order < 0 {
		j.Earlier[1].add(&d.entry) // the first trail is purged that far
		return nil
	}
	return j.reportAlone(Extra, d)
}

func (j *join) reportRepeated(d *doubt, first *occurrences) (err error) {
	difference := &Difference{Kind: Repeated}
	if first.count > 0 {
		difference.First, err = j.sides[0].changes.start(first.first)
	}
	if err == nil {
		difference.Second, difference.Tables, err = j.sides[1].changes.summary(d.start, func(string) {})
	}
	return j.report(difference, err)
}

// reportAlone reports a transaction that the other trail lacks.
func (j *join) reportAlone(kind Kind, d *doubt) error {
	other := j.sides[1-d.side].survey
	if other.mayHide(d.id.CSN) {
		j.Undecided["damage lies where the other trail would have them"]++
		return nil
	}
	difference := &Difference{Kind: kind, ByAbsentTables: kind == Missing}
	tx, tables, err := j.sides[d.side].changes.summary(d.start, func(table string) {
		if kind == Missing && table != "" && !other.tables[table] {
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
