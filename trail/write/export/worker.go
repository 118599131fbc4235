package export

import (
	"iter"

	"logdump/trail"
	"logdump/trail/row"
)

// worker picks and decodes the changes of its chunks.
type worker struct {
	*job
	selector trail.Selector
	decoder  *row.Decoder
	names    trail.TableCache[string]

	outcome *Outcome // of the current chunk
	changes []trail.Change
	change  row.Change
}

func (p pass) newWorker() *worker {
	w := &worker{job: p.job, decoder: row.NewDecoder(p.Settings)}
	if p.isMain && p.NewMainSelector != nil {
		w.selector = p.NewMainSelector()
	} else {
		w.selector = p.Selector()
	}
	return w
}

// pick makes w.changes those of the chunk that are to be written.
func (w *worker) pick(c *trail.Chunk) error {
	w.changes = w.changes[:0]
	for i := range c.Parts {
		part, before := &c.Parts[i], len(w.changes)
		err := w.pickFrom(part)
		switch taken := int64(len(w.changes) - before); {
		case taken == 0:
		case part.Ending == trail.Abandon:
			w.outcome.Abandoned, w.changes = w.outcome.Abandoned+taken, w.changes[:before]
		case w.forScript && w.isUnended(part.Transaction):
			w.outcome.Unended, w.changes = w.outcome.Unended+taken, w.changes[:before]
		default:
			if w.outcome.Changes += taken; i == 0 && w.isCut(part.Transaction) {
				w.outcome.Cut = new(part.Start)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *worker) pickFrom(part *trail.Part) error {
	selector := w.selector
	if w.isPastEnd(part.Records[0].Position) {
		return nil
	}
	if w.whole != nil {
		if taken, err := w.whole.Takes(selector, part); !taken || err != nil {
			return err
		}
		selector = nil
	}
	for change := range part.Changes() {
		if w.isPastEnd(change.Position) {
			break
		}
		if taken, err := selector.Takes(change.Record); err != nil {
			return err
		} else if taken {
			w.changes = append(w.changes, change)
		}
	}
	return nil
}

// isCut reports whether a transaction starts before the cursor.
func (j *job) isCut(tx *trail.Transaction) bool {
	return j.Trail.Compare(tx.Start, j.From.Position) < 0
}

// isUnended is false for a transaction that a script refuses.
func (j *job) isUnended(tx *trail.Transaction) bool {
	if tx.Ending == trail.Commit && (tx.End.Seqno == tx.Start.Seqno || j.Trail.HasFile(tx.End.Seqno)) {
		return false
	}
	return j.boundsFault(tx) == nil
}

// decode yields the change, or its halves where they cannot be decoded as one.
func (w *worker) decode(change trail.Change) iter.Seq[*row.Change] {
	return func(yield func(*row.Change) bool) {
		for c := range w.decoder.Each(change, &w.change) {
			if w.finish(change.Record, c); !yield(c) {
				return
			}
		}
	}
}

// finish counts a decoded change, and gives it its table's new name.
func (w *worker) finish(rec *trail.Record, c *row.Change) {
	if c.Op == row.Raw {
		w.outcome.Raw++
	} else if c.Doubtful {
		w.outcome.Doubtful++
	}
	if w.outcome.NoDecoder == "" && c.NoDecoder != "" {
		w.outcome.NoDecoder = c.NoDecoder
	}
	if w.Renames != nil {
		c.Name = w.nameOf(rec, c.Name)
	}
}

func (w *worker) nameOf(rec *trail.Record, name string) string {
	if rec.Table == nil || rec.Type == trail.DDL {
		return w.renamer.apply(name)
	}
	renamed, known := w.names.Get(rec.Table)
	if !known {
		renamed = w.renamer.apply(name)
		w.names.Put(rec.Table, renamed)
	}
	return renamed
}
