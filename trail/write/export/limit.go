package export

import (
	"context"

	"logdump/trail"
)

// Limit narrows the job to its first n changes, unless n is 0. With whole, it takes every
// change of each transaction that has a match, and goes on to the end of the one that has the nth.
func (j *Job) Limit(ctx context.Context, n int64, whole bool) error {
	var err error
	if !whole {
		if n > 0 {
			j.Selection, err = j.First(ctx, n, trail.ByChange)
		}
		return err
	}
	if n > 0 {
		if j.Until, err = j.endOfNth(ctx, n); err != nil {
			return err
		}
	}
	j.Selection, err = j.WholeTransactions(ctx)
	return err
}

// StartAtTransaction moves a start that lies inside a transaction back to its first change, if that is in the open trail.
func (j *Job) StartAtTransaction(ctx context.Context) {
	if first, ok := j.nextChange(ctx, j.From); ok && j.Trail.HasFile(first.transactionStart.Seqno) {
		j.moveBack(first.transactionStart)
	}
}

// endOfNth returns where the transaction ends that has the nth change of the whole ones.
func (j *Job) endOfNth(ctx context.Context, n int64) (*trail.Position, error) {
	whole, err := j.WholeTransactions(ctx)
	if err != nil {
		return nil, err
	}
	first, err := whole.First(ctx, n, trail.ByChange)
	if err != nil || first.Until == j.Until {
		return j.Until, err
	}
	end := *first.Until
	if next, ok := j.nextChange(ctx, trail.Between(end)); ok && j.Trail.Compare(next.transactionStart, end) < 0 {
		end = next.transactionEnd
	}
	if j.Until != nil && j.Trail.Compare(*j.Until, end) < 0 {
		return j.Until, nil
	}
	return &end, nil
}

// changePlace is where a change and its transaction lie.
type changePlace struct{ start, transactionStart, transactionEnd trail.Position }

// nextChange looks at the first change from a point on, selected or not. An error is left for the scan to meet.
func (j *Job) nextChange(ctx context.Context, from trail.Cursor) (changePlace, bool) {
	r := j.Trail.Reader(trail.WithoutProgress(ctx), from)
	defer r.Close()
	r.Need = trail.NeedOutcomes
	for {
		rec, err := r.Next()
		if err != nil {
			return changePlace{}, false
		}
		if rec.IsChange() {
			tx := rec.Transaction()
			return changePlace{rec.Change().Position, tx.Start, tx.End}, true
		}
	}
}

func (j *Job) moveBack(to trail.Position) {
	if j.Trail.Compare(to, j.From.Position) < 0 {
		j.From = trail.Between(to)
	}
}
