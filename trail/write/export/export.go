// Package export writes changes as JSON, CSV, an audit sheet and SQL.
//
// Every form runs on one kind of pass. Workers pick the changes of their chunks
// and format them into batches, and the caller's goroutine writes the batches in
// order. So memory grows with neither a trail nor a transaction. A form that must
// know something of all its changes before it writes, such as CSV's columns, makes
// a first pass that notes which chunks have any, and then reads just those again.
package export

import (
	"context"
	"io"
	"iter"

	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/txn"
)

// Job is the changes to export.
type Job struct {
	trail.Selection
	Settings row.Settings
	// Renames give tables other names. The first that matches counts.
	Renames []Rename
}

// Outcome says what an export wrote and what it left out.
type Outcome struct {
	Changes  int64
	Coverage trail.Coverage
	// Cut is the start of the first transaction, if that lies before the stretch.
	Cut *trail.Position
	// GoingBack is the transactions that come twice or out of order, and Lost the first that a restart cut off for good. Both may be nil.
	GoingBack, Lost *Disorder
	// NoDecoder says why some text was written as bytes, if any was.
	NoDecoder string
	// UnusedRenames is the patterns that matched no table.
	UnusedRenames []string

	// late is the first transaction that follows one with a higher CSN, exported or not.
	late *trail.Position
}

// The causes under which an export counts changes in Coverage.Undecoded.
var (
	Raw      = trail.Doubt("the data cannot be decoded, so it is written in hex")
	Doubtful = trail.Doubt(row.ErrDoubtful.Error())
)

// chunkSize keeps the text that waits for its turn small, and in the cache.
const chunkSize = 256 << 10

// pass is one scan of a job.
type pass struct {
	Job
	renamer   *renamer
	chunkSize int64
	// again, if not nil, is the only chunks to visit.
	again []trail.Mark
	// takes, if set, stands in for trail.Change.Selected.
	takes func(trail.Change) bool
	// passesDamage, if set, says which damage the pass may go on after.
	passesDamage func(*trail.Damage) bool
}

func newPass(ctx context.Context, j Job) pass {
	if !j.IsFromStart() {
		if first, ok := j.nextChange(ctx, j.From); ok && first.start.Seqno == j.From.Seqno {
			j.moveBack(first.start) // the start lies between the two records of an update
		}
	}
	return pass{Job: j, renamer: newRenamer(j.Renames), chunkSize: chunkSize}
}

// batch is what a worker makes of a chunk. Extra is what a form has to tell its merge.
type batch[Extra any] struct {
	tally
	text  []byte
	extra Extra
	// err is what stopped the worker, after the changes that the batch has.
	err error
}

// tally is what every form counts in a chunk.
type tally struct {
	parts         []takenPart
	entries       txn.Entries // of all its parts, in a first pass
	raw, doubtful int64
	noDecoder     string
}

// takenPart is what a batch has of one transaction.
type takenPart struct {
	*trail.Transaction
	index            int // among the chunk's parts
	changes, records int64
}

// formatter turns the changes that a worker has picked from a chunk into a batch.
type formatter[Extra any] func(changes []trail.Change, b *batch[Extra]) error

// run makes a pass. Damage is an error, once what precedes it is merged.
func run[Extra any](ctx context.Context, p pass, newFormatter func(*worker) formatter[Extra], merge func(*trail.Chunk, *batch[Extra]) error) (Outcome, error) {
	var outcome Outcome
	order := newOrderCheck(ctx, p.Selection)
	newWorker := func() trail.Work[batch[Extra]] {
		w := &worker{pass: p, decoder: row.NewDecoder(p.Settings)}
		format := newFormatter(w)
		return func(c *trail.Chunk, b *batch[Extra]) error {
			b.tally = tally{parts: b.parts[:0], entries: b.entries}
			if p.again == nil {
				b.entries.Fill(c)
			}
			b.text = b.text[:0]
			w.tally = &b.tally
			b.err = format(w.pick(c), b)
			return nil
		}
	}
	scan := p.Scan(trail.NeedOutcomes)
	scan.Again, scan.ChunkSize = p.again, p.chunkSize
	coverage, err := trail.Read(ctx, scan, newWorker, func(c *trail.Chunk, b *batch[Extra]) error {
		p.count(&outcome, &b.tally)
		if p.again == nil {
			if err := order.add(c, &b.tally); err != nil {
				return err
			}
		}
		if err := merge(c, b); err != nil {
			return err
		}
		if b.err != nil || c.Damage == nil || p.again != nil {
			return b.err
		}
		if p.passesDamage != nil && p.passesDamage(c.Damage) {
			return nil
		}
		return c.Damage
	})
	coverage.Damage, coverage.Damaged = nil, 0 // it is the error, or lies beyond the selection
	outcome.Coverage.Add(coverage)
	outcome.GoingBack, outcome.Lost = order.goingBack, order.lost
	outcome.late = order.late
	outcome.UnusedRenames = p.renamer.unused()
	return outcome, err
}

// count adds a chunk to the outcome.
func (p *pass) count(o *Outcome, t *tally) {
	for _, part := range t.parts {
		o.Changes += part.changes
		if o.Cut == nil && p.Trail.Compare(part.Start, p.From.Position) < 0 {
			o.Cut = new(part.Start)
		}
	}
	o.Coverage.AddUndecoded(Raw, t.raw)
	o.Coverage.AddUndecoded(Doubtful, t.doubtful)
	if o.NoDecoder == "" {
		o.NoDecoder = t.noDecoder
	}
}

// worker picks and decodes the changes of its chunks.
type worker struct {
	pass
	decoder *row.Decoder
	renamed trail.TableCache[string]

	tally   *tally // of the current chunk
	changes []trail.Change
	change  row.Change
}

// pick returns the changes of a chunk that are to be written.
func (w *worker) pick(c *trail.Chunk) []trail.Change {
	w.changes = w.changes[:0]
	for i := range c.Parts {
		part := &c.Parts[i]
		if part.Ending == trail.Abandon {
			continue
		}
		taken := takenPart{Transaction: part.Transaction, index: i}
		for change := range part.Changes() {
			if !w.isTaken(change) {
				continue
			}
			w.changes = append(w.changes, change)
			taken.changes++
			taken.records++
			if change.Second != nil {
				taken.records++
			}
		}
		if taken.changes > 0 {
			w.tally.parts = append(w.tally.parts, taken)
		}
	}
	return w.changes
}

func (w *worker) isTaken(change trail.Change) bool {
	if w.takes != nil {
		return w.takes(change)
	}
	return change.Selected()
}

// decode yields the change, or its halves where they cannot be decoded as one.
func (w *worker) decode(change trail.Change) iter.Seq[*row.Change] {
	return func(yield func(*row.Change) bool) {
		for c := range w.decoder.Each(change, &w.change) {
			w.finish(change.Record, c)
			if !yield(c) {
				return
			}
		}
	}
}

// finish counts a decoded change, and gives it its table's new name.
func (w *worker) finish(rec *trail.Record, c *row.Change) {
	if c.Op == row.Raw {
		w.tally.raw++
	} else if c.Doubtful {
		w.tally.doubtful++
	}
	if c.NoDecoder != "" && w.tally.noDecoder == "" {
		w.tally.noDecoder = c.NoDecoder
	}
	if w.Renames != nil {
		c.Name = w.rename(rec, c.Name)
	}
}

func (w *worker) rename(rec *trail.Record, name string) string {
	if rec.Table == nil || rec.Type == trail.DDL {
		return w.renamer.apply(name)
	}
	renamed, known := w.renamed.Get(rec.Table)
	if !known {
		renamed = w.renamer.apply(name)
		w.renamed.Put(rec.Table, renamed)
	}
	return renamed
}

// write spares a pipe the empty writes of chunks that have no change to export.
func write(out io.Writer, b []byte) error {
	if len(b) == 0 {
		return nil
	}
	_, err := out.Write(b)
	return err
}

// survey is what a first pass leaves for the second.
type survey struct {
	Outcome
	chunks []trail.Mark // those with changes
}

// runFirst makes a first pass, which writes nothing.
func runFirst[Extra any](ctx context.Context, p pass, newFormatter func(*worker) formatter[Extra], merge func(*batch[Extra]) error) (survey, error) {
	chunks := []trail.Mark{}
	outcome, err := run(ctx, p, newFormatter, func(c *trail.Chunk, b *batch[Extra]) error {
		if len(b.parts) > 0 {
			chunks = append(chunks, c.Mark())
		}
		return merge(b)
	})
	return survey{outcome, chunks}, err
}

// runAgain makes the second pass. Only that decodes every change, so only that knows which cannot be.
func runAgain[Extra any](ctx context.Context, p pass, first survey, newFormatter func(*worker) formatter[Extra], merge func(*batch[Extra]) error) (Outcome, error) {
	p.again = first.chunks
	second, err := run(ctx, p, newFormatter, func(_ *trail.Chunk, b *batch[Extra]) error { return merge(b) })
	first.Coverage.Undecoded = second.Coverage.Undecoded
	first.NoDecoder, first.UnusedRenames = second.NoDecoder, second.UnusedRenames
	return first.Outcome, err
}
