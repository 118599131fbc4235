// Package transactions answers questions about whole transactions: which there
// are, which are largest, what is left after a checkpoint, and whether one can be skipped.
package transactions

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"

	"logdump/trail"
)

// Summary is a transaction with what only its records can tell.
type Summary struct {
	*trail.Transaction
	// Tables is in order of first change.
	Tables []string
	// Changes counts an update of two records once. It is 0 if a restart abandoned the transaction.
	Changes int64
}

// Clone returns a copy that stays valid when the scan moves on.
func (s Summary) Clone() Summary {
	return Summary{s.Transaction.Clone(), slices.Clone(s.Tables), s.Changes}
}

// Visit is given one transaction after another. It must Clone what it keeps.
type Visit func(Summary) error

// Listed is what a listing met besides.
type Listed struct {
	trail.Coverage
	// CutOff counts the transactions listed that the next one's start cuts off.
	CutOff int64
}

// Each visits, in order, the transactions that have a selected change.
func Each(ctx context.Context, s trail.Selection, visit Visit) (Listed, error) {
	l := listing{visit: visit}
	return l.run(ctx, s)
}

// Write is Each for transactions that become lines of out. They are formatted on all cores.
func Write(ctx context.Context, s trail.Selection, out io.Writer, newWriter func(io.Writer) Visit) (Listed, error) {
	l := listing{visit: newWriter(out), out: out, newWriter: newWriter}
	return l.run(ctx, s)
}

// listing is one pass. The workers sum up the transactions that a chunk holds
// whole. One that is larger than a chunk is summed up in the merge, part by part.
type listing struct {
	visit     Visit
	out       io.Writer // nil unless the workers format
	newWriter func(io.Writer) Visit

	large         summarizer
	largeSelected bool
	cutOff        int64
}

// chunkListing is the selected transactions that a chunk holds whole, as summaries or as text.
type chunkListing struct {
	summaries []Summary
	names     []string // the memory of their Tables
	text      bytes.Buffer
	write     Visit // to text
	cutOff    int64
}

func (l *listing) run(ctx context.Context, s trail.Selection) (Listed, error) {
	coverage, err := trail.Read(ctx, s.Scan(trail.NeedChanges), l.newWorker, l.merge)
	coverage.Abandoned = 0 // those are listed too
	return Listed{coverage, l.cutOff}, err
}

func (l *listing) newWorker() trail.Work[chunkListing] {
	var sum summarizer
	return func(c *trail.Chunk, r *chunkListing) error {
		r.summaries = r.summaries[:0]
		sum.names = r.names[:0]
		r.text.Reset()
		r.cutOff = 0
		if l.out != nil && r.write == nil {
			r.write = l.newWriter(&r.text)
		}
		for i := range c.Parts {
			part := &c.Parts[i]
			if !isWhole(part) || !part.HasSelected() {
				continue
			}
			sum.add(part)
			if part.Ending == trail.CutOff {
				r.cutOff++
			}
			summary := sum.summary(part)
			if l.out != nil {
				_ = r.write(summary) // a buffer cannot fail
				continue
			}
			r.summaries = append(r.summaries, summary)
		}
		r.names = sum.names
		return nil
	}
}

func isWhole(part *trail.Part) bool { return part.Opens && part.Closes }

func (l *listing) merge(c *trail.Chunk, r *chunkListing) error {
	if len(c.Parts) == 0 {
		return nil
	}
	if first := &c.Parts[0]; !first.Opens {
		if err := l.addLarge(first); err != nil {
			return err
		}
	}
	l.cutOff += r.cutOff
	for _, summary := range r.summaries {
		if err := l.visit(summary); err != nil {
			return err
		}
	}
	if r.text.Len() > 0 {
		if _, err := l.out.Write(r.text.Bytes()); err != nil {
			return err
		}
	}
	if last := &c.Parts[len(c.Parts)-1]; last.Opens && !last.Closes {
		return l.addLarge(last)
	}
	return nil
}

func (l *listing) addLarge(part *trail.Part) error {
	if part.Opens {
		l.largeSelected = false
		l.large.names = nil
	}
	l.largeSelected = l.largeSelected || part.HasSelected()
	l.large.add(part)
	if !part.Closes || !l.largeSelected {
		return nil
	}
	if part.Ending == trail.CutOff {
		l.cutOff++
	}
	return l.visit(l.large.summary(part))
}

// summarizer sums up one transaction after another, without allocating.
type summarizer struct {
	names   []string // of the tables of all its transactions, until the caller empties it
	first   int      // the last transaction's first name
	changes int64
	round   int64                 // the number of the transaction
	seenIn  trail.PerTable[int64] // the last round that had each table
}

// add takes in the next part of a transaction, or the first of another.
func (s *summarizer) add(part *trail.Part) {
	if part.Opens {
		s.first = len(s.names)
		s.changes = 0
		s.round++
	}
	for i := range part.Records {
		rec := &part.Records[i]
		if !EndsChange(rec) {
			continue
		}
		s.changes++
		if rec.Table == nil {
			continue
		}
		if round := s.seenIn.At(rec.Table); *round != s.round {
			*round = s.round
			s.names = append(s.names, rec.Table.Name)
		}
	}
}

// summary is called after a transaction's last part. Its Tables share the memory of names.
func (s *summarizer) summary(last *trail.Part) Summary {
	if last.Ending == trail.Abandon {
		return Summary{last.Transaction, s.names[s.first:], 0}
	}
	return Summary{last.Transaction, s.names[s.first:], s.changes}
}

// EndsChange is true of one record of each change, selected or not: that whose type says what the change does.
func EndsChange(rec *trail.Record) bool { return rec.IsChange() && rec.Change().Last() == rec }

// Largest keeps the N largest transactions. Of equals it keeps the earlier.
type Largest struct {
	N int
	// ByRecords measures them in records and not in bytes.
	ByRecords bool

	kept  []Summary
	floor int64 // no smaller one can be among them
}

func (l *Largest) size(s Summary) int64 {
	if l.ByRecords {
		return s.Records
	}
	return s.Bytes
}

// Offer considers one transaction.
func (l *Largest) Offer(s Summary) {
	if l.size(s) < l.floor {
		return
	}
	l.kept = append(l.kept, s.Clone())
	if len(l.kept) >= 2*l.N {
		l.kept = l.Sorted()
		l.floor = l.size(l.kept[l.N-1]) + 1
	}
}

// Sorted returns them, largest first.
func (l *Largest) Sorted() []Summary {
	slices.SortStableFunc(l.kept, func(a, b Summary) int { return cmp.Compare(l.size(b), l.size(a)) })
	return l.kept[:min(l.N, len(l.kept))]
}
