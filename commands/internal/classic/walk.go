package classic

import (
	"io"

	"logdump/commands/internal/call"
	"logdump/filter"
	"logdump/trail"
)

// bytesBeforeScan is how many bytes a walk reads by itself before it starts a scan, which costs about as much.
var bytesBeforeScan int64 = 4 << 20

// walk visits the records that pass a test, in order. It starts on the cursor's
// reader, and goes on with a scan on all cores if it has far to go forward.
type walk struct {
	*call.Call
	reverse bool
	// matches may be called from any goroutine. It and filter are nil where all pass.
	matches func(*trail.Record) bool
	filter  *call.CursorFilter
	visitor visitor
	// inBulk, if set, can do the work of visit for a whole chunk.
	inBulk  bulkVisitor
	scanned call.Scanned

	last       trail.Cursor // on the last record read
	passed     int64
	unfinished *trail.Damage
}

// visitor is what a walk is for. Its methods return trail.ErrStop to end the walk.
type visitor interface {
	visit(*trail.Record) error
	damaged(*trail.Damage) error
}

// bulkVisitor visits on all cores.
type bulkVisitor interface {
	// newWorker returns what prepares a chunk's result, on any core.
	newWorker() func(*chunkResult)
	// commit uses the result, or declines, and its records are then visited one by one.
	commit(*chunkResult) (done bool, err error)
}

// chunkResult is what a worker finds in a chunk.
type chunkResult struct {
	records []trail.Record
	passing []int // indexes of records
	tally   filter.Tally
	lines   listedLines
}

// run returns io.EOF at the end of the trail.
func (w *walk) run(from trail.Cursor) error {
	r, err := w.Reader(from)
	if err != nil {
		return err
	}
	if w.last = from; w.filter != nil {
		r.Need = w.filter.Need()
	}
	if err = w.step(r); err == nil {
		err = w.scan()
	}
	w.scanned.End()
	if err == trail.ErrStop {
		return nil
	}
	return err
}

// step reads with the cursor, and returns nil where a scan should take over.
func (w *walk) step(r *trail.Reader) error {
	selector := w.ownSelector()
	for bytes := int64(0); w.reverse || bytes < bytesBeforeScan; {
		rec, err := r.Step(w.reverse)
		if d := trail.AsDamage(err); d != nil {
			if err = w.visitor.damaged(d); err == nil {
				continue
			}
		}
		if err != nil {
			w.unfinished = r.Unfinished()
			return err
		}
		bytes += rec.End().RBA - rec.RBA
		w.last = rec.Cursor()
		w.scanned.AddOne(rec)
		passes, err := w.test(selector, rec)
		if passes && err == nil {
			err = w.take(rec)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) ownSelector() trail.Selector {
	if w.filter == nil {
		return nil
	}
	return w.filter.Selector
}

func (w *walk) test(selector trail.Selector, rec *trail.Record) (bool, error) {
	if w.matches != nil && !w.matches(rec) {
		return false, nil
	}
	return selector.Takes(rec)
}

func (w *walk) scan() error {
	scan, ended := trail.Scan{Trail: w.Trail, From: w.last}, io.EOF
	if w.filter != nil {
		scan.Need = w.filter.Need()
	}
	err := trail.Run(w.Ctx, scan, w.newWorker, func(chunk *trail.Chunk, result *chunkResult) error {
		err := w.merge(result)
		if w.unfinished = chunk.Unfinished; err == nil && chunk.Damage != nil && len(result.records) == len(chunk.Records) {
			err = w.visitor.damaged(chunk.Damage)
		}
		if err == trail.ErrStop {
			ended = err
		}
		return err
	})
	if err != nil {
		return err
	}
	return ended
}

func (w *walk) newWorker() trail.Work[chunkResult] {
	tally, prepare := new(filter.Tally), func(*chunkResult) {}
	var selector trail.Selector
	if w.filter != nil {
		m := w.filter.Matcher()
		tally, selector = &m.Tally, m.Selector()
	}
	if w.inBulk != nil {
		prepare = w.inBulk.newWorker()
	}
	return func(chunk *trail.Chunk, result *chunkResult) (err error) {
		result.records, result.passing = chunk.Records, result.passing[:0]
		for i := range chunk.Records {
			var passes bool
			if passes, err = w.test(selector, &chunk.Records[i]); err != nil {
				result.records = chunk.Records[:i]
				break
			} else if passes {
				result.passing = append(result.passing, i)
			}
		}
		tally.MoveTo(&result.tally)
		prepare(result)
		return err
	}
}

func (w *walk) merge(result *chunkResult) error {
	done, passing := 0, result.passing
	if w.inBulk != nil && len(passing) > 0 {
		if committed, err := w.inBulk.commit(result); err != nil {
			return err
		} else if committed {
			w.passed, passing = w.passed+int64(len(passing)), nil
		}
	}
	for _, i := range passing {
		w.passOver(result.records[done : i+1])
		done = i + 1
		if err := w.take(&result.records[i]); err != nil {
			// The worker went further, so its count of what cannot be tested is too high.
			for j := range done {
				_, _ = w.test(w.ownSelector(), &result.records[j])
			}
			return err
		}
	}
	w.passOver(result.records[done:])
	if w.filter != nil {
		result.tally.MoveTo(w.filter.Tally)
	}
	return nil
}

// passOver counts records as read.
func (w *walk) passOver(records []trail.Record) {
	if w.scanned.Add(records); len(records) > 0 {
		w.last = records[len(records)-1].Cursor()
	}
}

func (w *walk) take(rec *trail.Record) error {
	w.scanned.End()
	w.passed++
	return w.visitor.visit(rec)
}
