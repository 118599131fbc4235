// Package transactions answers questions about whole transactions: which there
// are, which are largest, what is left after a checkpoint, and whether one can be skipped.
package transactions

import (
	"bytes"
	"context"
	"io"
	"slices"

	"logdump/trail"
)

// Summary is a transaction with the names of its tables, in order of first change.
type Summary struct {
	*trail.Transaction
	Tables []string
}

// Clone returns a copy that stays valid when the scan moves on.
func (s Summary) Clone() Summary { return Summary{s.Transaction.Clone(), slices.Clone(s.Tables)} }

// Listing goes through the transactions that have a change in a selection.
type Listing struct {
	trail.Selection
	// Damaged is called after the transaction that the damage cuts. An error ends the listing.
	Damaged func(*trail.Damage) error

	// CutOff counts the transactions listed that the next one's start cuts off.
	CutOff int64
	// Unfinished is the record that is still being written, if the listing reached it.
	Unfinished *trail.Damage
}

// Visit is given one transaction after another. It must Clone what it keeps.
type Visit func(Summary) error

// Each visits the transactions in order.
func (l *Listing) Each(ctx context.Context, visit Visit) error { return l.run(ctx, visit, nil, nil) }

// Write formats the transactions on all cores, and writes them to out in order.
func (l *Listing) Write(ctx context.Context, out io.Writer, newWriter func(io.Writer) Visit) error {
	return l.run(ctx, newWriter(out), out, newWriter)
}

// listed is the transactions that a chunk holds whole.
type listed struct {
	summaries []Summary
	names     []string // the memory of their Tables
	// opening and closing say whether a change was taken in a part at that end of a larger transaction.
	opening, closing bool
	text             bytes.Buffer
	write            Visit // to text
}

func (l *Listing) run(ctx context.Context, visit Visit, out io.Writer, newWriter func(io.Writer) Visit) error {
	newWorker := func() trail.Work[listed] {
		selector, tables := l.Selector(), tableSet{}
		return func(c *trail.Chunk, r *listed) error {
			err := r.fill(c, selector, &tables)
			if newWriter != nil {
				r.format(newWriter)
			}
			return err
		}
	}
	var large largeTransaction
	counted := func(s Summary) Summary {
		if s.Ending == trail.CutOff {
			l.CutOff++
		}
		return s
	}
	return trail.Run(ctx, l.Scan(trail.NeedChanges), newWorker, func(c *trail.Chunk, r *listed) (err error) {
		if len(c.Parts) > 0 && !c.Parts[0].Opens && large.add(&c.Parts[0], r.opening) {
			err = visit(counted(Summary{c.Parts[0].Transaction, large.tables.names}))
		}
		for _, s := range r.summaries {
			if counted(s); err == nil && out == nil {
				err = visit(s)
			}
		}
		if err == nil && r.text.Len() > 0 {
			_, err = out.Write(r.text.Bytes())
		}
		if n := len(c.Parts) - 1; n >= 0 && c.Parts[n].Opens && !c.Parts[n].Closes {
			large.add(&c.Parts[n], r.closing)
		}
		if l.Unfinished = c.Unfinished; err == nil && c.Damage != nil {
			err = l.Damaged(c.Damage)
		}
		return err
	})
}

func (r *listed) fill(c *trail.Chunk, selector trail.Selector, tables *tableSet) error {
	r.summaries, r.opening, r.closing = r.summaries[:0], false, false
	tables.names = r.names[:0]
	defer func() { r.names = tables.names }()
	for i := range c.Parts {
		part := &c.Parts[i]
		taken, err := takesAny(selector, part)
		switch {
		case err != nil:
			return err
		case !part.Opens:
			r.opening = taken
		case !part.Closes:
			r.closing = taken
		case taken:
			start := tables.next()
			tables.add(part)
			r.summaries = append(r.summaries, Summary{part.Transaction, tables.names[start:]})
		}
	}
	return nil
}

func (r *listed) format(newWriter func(io.Writer) Visit) {
	if r.text.Reset(); r.write == nil {
		r.write = newWriter(&r.text)
	}
	for _, s := range r.summaries {
		_ = r.write(s) // a buffer cannot fail
	}
}

// takesAny tests every change, so that what cannot be tested is counted alike however a transaction is cut.
func takesAny(selector trail.Selector, part *trail.Part) (found bool, err error) {
	for i := range part.Records {
		rec := &part.Records[i]
		if !rec.IsChange() || rec.Outside() {
			continue
		}
		if selector == nil {
			return true, nil
		}
		taken, err := selector(rec)
		if err != nil {
			return false, err
		}
		found = found || taken
	}
	return found, nil
}

// largeTransaction gathers the parts of a transaction that is larger than a chunk.
type largeTransaction struct {
	tables tableSet
	taken  bool
}

// add reports whether the part completes a transaction that is to be listed.
func (l *largeTransaction) add(part *trail.Part, taken bool) bool {
	if part.Opens {
		l.tables.clear()
		l.taken = false
	}
	l.tables.add(part)
	l.taken = l.taken || taken
	return l.taken && part.Closes
}

// tableSet collects the distinct tables of one transaction after another, without allocating.
type tableSet struct {
	names []string
	marks []int64 // by table ID: the last round that had it
	round int64
}

// next starts another transaction, and returns where its names will begin.
func (s *tableSet) next() int {
	s.round++
	return len(s.names)
}

func (s *tableSet) clear() {
	s.names = s.names[:0]
	s.next()
}

func (s *tableSet) add(part *trail.Part) {
	for i := range part.Records {
		rec := &part.Records[i]
		if rec.Table == nil || !rec.IsChange() {
			continue
		}
		for rec.Table.ID >= len(s.marks) {
			s.marks = append(s.marks, 0)
		}
		if mark := &s.marks[rec.Table.ID]; *mark != s.round {
			*mark, s.names = s.round, append(s.names, rec.Table.Name)
		}
	}
}
