package export

import (
	"cmp"
	"context"

	"logdump/trail"
	"logdump/trail/whole"
)

// job is a selection with all worked out that a worker cannot tell from its chunk.
type job struct {
	Selection
	whole   *whole.Selection
	renamer *renamer
	// forScript leaves out the transactions that do not commit in the open trail.
	forScript bool
	// end is where the Limit is reached, or nil. cutByLimit is the transaction that goes on after it.
	end        *trail.Position
	cutByLimit *trail.Position
}

func newJob(ctx context.Context, s Selection, forScript bool) (j *job, err error) {
	j = &job{Selection: s, renamer: newRenamer(s.Renames), forScript: forScript}
	j.From = s.From.Before()
	if s.Whole {
		if j.whole, err = whole.Select(ctx, j.Selection.Selection); err != nil {
			return nil, err
		}
		j.From = j.whole.From
	} else if _, first := whole.First(ctx, j.Selection.Selection); first.Seqno == j.From.Seqno && first.RBA < j.From.RBA {
		j.From = first // the cursor is on the after image of an update
	}
	if s.Limit > 0 {
		err = j.findEnd(ctx)
	}
	return j, err
}

// batch is what a worker makes of a chunk. Extra is what the format has to tell its merge.
type batch[Extra any] struct {
	Outcome
	text  []byte
	taken []takenPart // if the pass counts repeats
	extra Extra
	// err is what stopped the worker, after the changes that the batch has.
	err error
}

// formatter turns the changes that a worker has picked from a chunk into a batch.
type formatter[Extra any] func(changes []trail.Change, b *batch[Extra]) error

// pass is one scan of a job.
type pass struct {
	*job
	// isMain marks the pass that uses NewMainSelector.
	isMain bool
	// again, if not nil, is the chunks to visit.
	again []trail.Mark
}

// chunkSize keeps the text that waits for its turn small, and in the cache.
const chunkSize = 256 << 10

// run ends with the selection. Damage is an error, once what precedes it is merged.
func run[Extra any](ctx context.Context, p pass, newFormat func(*worker) formatter[Extra], merge func(*trail.Chunk, *batch[Extra]) error) (Outcome, error) {
	var total Outcome
	repeats := repeatCount{Outcome: &total}
	scan := p.Scan(trail.NeedOutcomes)
	scan.Again, scan.ChunkSize = p.again, chunkSize
	err := trail.Run(ctx, scan, func() trail.Work[batch[Extra]] {
		w := p.newWorker()
		write := newFormat(w)
		return func(c *trail.Chunk, b *batch[Extra]) error {
			b.Outcome, b.text, w.outcome = Outcome{}, b.text[:0], &b.Outcome
			pickErr := w.pick(c)
			if b.taken = b.taken[:0]; p.isMain && !p.forScript {
				b.taken = appendTaken(b.taken, w.changes)
			}
			b.err = cmp.Or(write(w.changes, b), pickErr)
			return nil
		}
	}, func(c *trail.Chunk, b *batch[Extra]) error {
		total.add(&b.Outcome)
		repeats.add(b.taken)
		switch err := cmp.Or(merge(c, b), b.err); {
		case err != nil, p.again != nil:
			return err
		case len(c.Records) > 0 && p.isPastEnd(c.Records[len(c.Records)-1].End()):
			return trail.ErrStop
		case c.Damage != nil:
			return c.Damage
		}
		total.Unfinished = c.Unfinished
		return nil
	})
	total.UnusedRenames = p.renamer.unused()
	return total, err
}

func (j *job) isPastEnd(p trail.Position) bool {
	return j.end != nil && j.Trail.Compare(p, *j.end) >= 0
}

// findEnd turns the Limit into a position, which every worker can heed.
func (j *job) findEnd(ctx context.Context) error {
	var end, last trail.Position
	left, seen := j.Limit, j.From.Position
	_, err := run(ctx, pass{job: j}, func(*worker) formatter[[]trail.Change] {
		return func(changes []trail.Change, b *batch[[]trail.Change]) error {
			b.extra = append(b.extra[:0], changes...)
			return nil
		}
	}, func(c *trail.Chunk, b *batch[[]trail.Change]) error {
		for _, change := range b.extra {
			tx := change.Transaction()
			if left == 0 {
				if tx.Start == last && !j.Whole {
					j.cutByLimit = &last
				}
				return trail.ErrStop
			}
			if left, last, end = left-1, tx.Start, change.Last().End(); j.Whole {
				end = tx.End
			}
		}
		if n := len(c.Parts); left == 0 && n > 0 && (c.Parts[n-1].Start != last || c.Parts[n-1].Closes) {
			return trail.ErrStop
		}
		if left > 0 && len(c.Records) > 0 {
			seen = c.Records[len(c.Records)-1].End()
		}
		return nil
	})
	if left == 0 {
		j.end = &end
	} else if err == nil {
		j.end = &seen // what is written meanwhile must not pass the limit
	}
	if trail.AsDamage(err) != nil {
		return nil // the export meets it too, if it goes that far
	}
	return err
}
