package classic

import (
	"io"

	"logdump/commands/internal/call"
	"logdump/trail"
)

// bytesBeforeScan is how many bytes a walk reads by itself before it starts a scan, as starting one costs about as much.
// Tests change it.
var bytesBeforeScan int64 = 4 << 20

// walk visits the records that pass a test, in order. It starts on the cursor's
// reader, and goes on with a scan on all cores if it has far to go forward.
type walk struct {
	*call.Browser
	reverse bool
	// matches may be called from any goroutine. It and filter are nil where all pass.
	matches func(*trail.Record) bool
	filter  *call.CursorFilter
	visitor visitor
	scanned call.Scanned

	last   trail.Cursor // on the last record read
	passed int64
	// coverage has what could not be tested, and the unfinished record if the walk has reached it.
	coverage trail.Coverage
}

// visitor is what a walk is for. Its methods return trail.ErrStop to end the walk.
// It is an interface because two closures would cost two allocations for each NEXT.
type visitor interface {
	visit(*trail.Record) error
	damaged(*trail.Damage) error
}

// run returns io.EOF at the end of the trail.
func (w *walk) run(from trail.Cursor) error {
	r, err := w.Reader(from)
	if err != nil {
		return err
	}
	w.last = from
	if w.filter != nil {
		r.Need = w.filter.Need()
	}
	if err = w.readSingly(r); err == nil {
		err = w.scan()
	}
	w.scanned.End()
	if err == trail.ErrStop {
		return nil
	}
	return err
}

// readSingly reads record by record, and returns nil where a scan should take over.
func (w *walk) readSingly(r *trail.Reader) error {
	for bytes := int64(0); w.reverse || bytes < bytesBeforeScan; {
		rec, err := r.Step(w.reverse)
		if d := trail.AsDamage(err); d != nil {
			if err = w.visitor.damaged(d); err == nil {
				continue
			}
		}
		if err != nil {
			w.coverage.Unfinished = r.Unfinished()
			return err
		}
		bytes += rec.End().RBA - rec.RBA
		w.last = rec.Cursor()
		w.scanned.AddOne(rec)
		passes, err := w.test(rec)
		if passes {
			err = w.take(rec)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) test(rec *trail.Record) (bool, error) {
	if w.filter != nil {
		taken, doubt, err := w.filter.Test(rec)
		if doubt != "" {
			w.coverage.AddUntested(doubt, 1)
		}
		if !taken || err != nil {
			return false, err
		}
	}
	return w.matches == nil || w.matches(rec), nil
}

// scan goes on from w.last on all cores. It returns io.EOF at the end of the trail, and trail.ErrStop if the visitor has.
func (w *walk) scan() error {
	selection := trail.Selection{Trail: w.Trail, From: w.last}
	if w.filter != nil {
		selection.Filter = w.filter.Filter()
	}
	newWorker := func() trail.Work[[]int] { return w.findPassing }
	ended := io.EOF // trail.Read returns nil for either ending
	coverage, err := trail.Read(w.Ctx, selection.Scan(trail.NeedRecords), newWorker, func(c *trail.Chunk, passing *[]int) error {
		err := w.merge(c, *passing)
		if err == trail.ErrStop {
			ended = err
		}
		return err
	})
	w.coverage.Add(coverage)
	if err != nil {
		return err
	}
	return ended
}

// findPassing lists the indexes of the records that are to be visited.
func (w *walk) findPassing(c *trail.Chunk, passing *[]int) error {
	*passing = (*passing)[:0]
	for i := range c.Records {
		if rec := &c.Records[i]; rec.Selected() && (w.matches == nil || w.matches(rec)) {
			*passing = append(*passing, i)
		}
	}
	return nil
}

func (w *walk) merge(c *trail.Chunk, passing []int) error {
	done := 0
	for _, i := range passing {
		w.countAsRead(c.Records[done : i+1])
		done = i + 1
		err := w.take(&c.Records[i])
		if err == trail.ErrStop {
			return c.StopAfter(&c.Records[i])
		}
		if err != nil {
			return err
		}
	}
	w.countAsRead(c.Records[done:])
	if c.Damage != nil {
		return w.visitor.damaged(c.Damage)
	}
	return nil
}

func (w *walk) countAsRead(records []trail.Record) {
	w.scanned.Add(records)
	if len(records) > 0 {
		w.last = records[len(records)-1].Cursor()
	}
}

func (w *walk) take(rec *trail.Record) error {
	w.scanned.End()
	w.passed++
	return w.visitor.visit(rec)
}

// noteFilter says what the filter could not test, and why it may have passed nothing.
func (w *walk) noteFilter() {
	if w.filter == nil {
		return
	}
	if w.passed == 0 && w.last != w.Cursor { // records were read, and none passed
		w.NoteNoTable(w.filter.Program, w.Trail)
	}
	w.NoteUntested(w.coverage.Untested)
}
