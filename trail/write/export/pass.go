package export

import (
	"cmp"
	"context"
	"io"
	"iter"

	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/txn"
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
	// script is set for SQL, which has rules of its own for what it takes.
	script *Script
}

func newPass(ctx context.Context, j Job) pass {
	if !j.IsFromStart() {
		j.startAtChange(ctx)
	}
	return pass{Job: j, renamer: newRenamer(j.Renames), chunkSize: chunkSize}
}

// batch is what a worker makes of a chunk.
type batch struct {
	changes []trail.Change // those to be exported
	parts   []takenPart
	entries txn.Entries // of all the chunk's parts, in a first pass

	text []byte
	// rows and tables are for CSV: where each row ends in the text, and what its first pass has newly seen.
	rows   []rowEnd
	tables []layout

	unended       int64 // changes that a script leaves out, as their transactions do not end
	raw, doubtful int64
	noDecoder     string
	// err is what stopped the worker, after the text that the batch has.
	err error
}

// takenPart is what a batch has of one transaction.
type takenPart struct {
	*trail.Transaction
	index            int // among the chunk's parts
	changes, records int64
}

// formatter does a form's work on the changes of one batch after another.
type formatter func(*batch) error

// run makes a pass. In a first or only pass, damage is an error unless merge clears the chunk's Damage. A second pass ignores it.
func (p pass) run(ctx context.Context, newFormatter func(*worker) formatter, merge func(*trail.Chunk, *batch) error) (Outcome, error) {
	var outcome Outcome
	isFirst := p.again == nil
	order := &orderCheck{Job: p.Job, outcome: &outcome, account: txn.NewAccount(ctx, p.Trail)}
	newWorker := func() trail.Work[batch] {
		w := &worker{pass: p, decoder: row.NewDecoder(p.Settings)}
		format := newFormatter(w)
		return func(c *trail.Chunk, b *batch) error {
			*b = batch{changes: b.changes[:0], parts: b.parts[:0], entries: b.entries, text: b.text[:0], rows: b.rows[:0]}
			if isFirst {
				b.entries.Fill(c)
			}
			w.pick(c, b)
			b.err = format(b)
			return nil
		}
	}
	scan := p.Scan(trail.NeedOutcomes)
	scan.Again, scan.ChunkSize = p.again, p.chunkSize
	coverage, err := trail.Read(ctx, scan, newWorker, func(c *trail.Chunk, b *batch) error {
		p.count(&outcome, b)
		if isFirst {
			if err := order.add(c, b); err != nil {
				return err
			}
		}
		if err := merge(c, b); err != nil {
			return err
		}
		if b.err == nil && c.Damage != nil && isFirst {
			return c.Damage
		}
		return b.err
	})
	coverage.Damage, coverage.Damaged = nil, 0 // it is the error, or lies beyond the selection
	outcome.Coverage.Add(coverage)
	outcome.UnusedRenames = p.renamer.unused()
	if err != nil {
		return outcome, err
	}
	return outcome, coverage.CheckNames()
}

func (p *pass) count(o *Outcome, b *batch) {
	for _, part := range b.parts {
		o.Changes += part.changes
		if o.Cut == nil && p.Trail.Compare(part.Start, p.From.Position) < 0 {
			o.Cut = new(part.Start)
		}
	}
	if n := len(b.parts); n > 0 && !p.Trail.HasFile(b.parts[n-1].End.Seqno) {
		o.CutEnd = new(b.parts[n-1].End)
	}
	o.Coverage.AddUndecoded(Raw, b.raw)
	o.Coverage.AddUndecoded(Doubtful, b.doubtful)
	o.NoDecoder = cmp.Or(o.NoDecoder, b.noDecoder)
}

// survey is the outcome of a first pass, with a pass that is set up to be the second.
type survey struct {
	pass
	outcome Outcome
}

// survey makes a first pass, which writes nothing.
func (p pass) survey(ctx context.Context, newFormatter func(*worker) formatter, merge func(*batch)) (survey, error) {
	chunks := []trail.Mark{} // not nil, which would make the second pass visit all
	outcome, err := p.run(ctx, newFormatter, func(c *trail.Chunk, b *batch) error {
		if len(b.parts) > 0 {
			chunks = append(chunks, c.Mark())
		}
		merge(b)
		return nil
	})
	p.again = chunks
	return survey{p, outcome}, err
}

// finish makes the second pass. The outcome is the first's, but for what only decoding every change can show.
func (s survey) finish(ctx context.Context, newFormatter func(*worker) formatter, merge func(*trail.Chunk, *batch) error) (Outcome, error) {
	second, err := s.run(ctx, newFormatter, merge)
	s.outcome.Coverage.Undecoded = second.Coverage.Undecoded
	s.outcome.NoDecoder, s.outcome.UnusedRenames = second.NoDecoder, second.UnusedRenames
	return s.outcome, err
}

// writeTo is the merge of a form that has one file. It spares a pipe the empty writes.
func writeTo(out io.Writer) func(*trail.Chunk, *batch) error {
	return func(_ *trail.Chunk, b *batch) (err error) {
		if len(b.text) > 0 {
			_, err = out.Write(b.text)
		}
		return err
	}
}

// worker picks and decodes the changes of its chunks.
type worker struct {
	pass
	decoder *row.Decoder
	change  row.Change
	renamed trail.TableCache[string]
}

// pick gives a batch the changes of its chunk that are to be exported.
func (w *worker) pick(c *trail.Chunk, b *batch) {
	var leftOut map[trail.Position]bool
	if w.script != nil {
		leftOut = w.script.Search.leftOut
	}
	for i := range c.Parts {
		part := &c.Parts[i]
		if part.Ending == trail.Abandon {
			continue
		}
		start, records := len(b.changes), 0
		for change := range part.Changes() {
			isTaken := change.Selected() || w.script != nil && isWanted(change)
			if !isTaken || leftOut != nil && leftOut[change.Position] {
				continue
			}
			b.changes = append(b.changes, change)
			records++
			if change.Second != nil {
				records++
			}
		}
		n := int64(len(b.changes) - start)
		switch {
		case n == 0:
		case w.script != nil && w.script.isUnended(part.Transaction):
			b.changes = b.changes[:start]
			b.unended += n
		default:
			b.parts = append(b.parts, takenPart{part.Transaction, i, n, int64(records)})
		}
	}
}

// decode yields each change of a batch, or its halves where they cannot be decoded as one.
func (w *worker) decode(b *batch) iter.Seq[*row.Change] {
	return func(yield func(*row.Change) bool) {
		for _, change := range b.changes {
			for c := range w.decoder.Each(change, &w.change) {
				if c.Op == row.Raw {
					b.raw++
				} else if c.Doubtful {
					b.doubtful++
				}
				if b.noDecoder == "" {
					b.noDecoder = c.NoDecoder
				}
				w.rename(change.Record, c)
				if !yield(c) {
					return
				}
			}
		}
	}
}

// rename gives a decoded change its table's new name.
func (w *worker) rename(rec *trail.Record, c *row.Change) {
	switch {
	case w.Renames == nil:
	case rec.Table == nil || rec.Type == trail.DDL:
		c.Name = w.renamer.apply(c.Name)
	default:
		renamed, known := w.renamed.Get(rec.Table)
		if !known {
			renamed = w.renamer.apply(c.Name)
			w.renamed.Put(rec.Table, renamed)
		}
		c.Name = renamed
	}
}
