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

// Each visits, in order, the transactions that have a selected change.
func Each(ctx context.Context, s trail.Selection, visit Visit) (trail.Coverage, error) {
	l := listing{visit: visit}
	return trail.Read(ctx, s.Scan(trail.NeedChanges), trail.NoWork, func(c *trail.Chunk, _ *struct{}) error {
		return l.addAll(c.Parts)
	})
}

// Write is Each for transactions that become lines of out. The workers format those
// that a chunk holds whole. One that is larger than a chunk is left to the merge.
func Write(ctx context.Context, s trail.Selection, out io.Writer, newWriter func(io.Writer) Visit) (trail.Coverage, error) {
	type lines struct {
		listing
		text bytes.Buffer
	}
	format := func(c *trail.Chunk, r *lines) error {
		if r.visit == nil {
			r.visit = newWriter(&r.text)
		}
		r.text.Reset()
		_, whole, _ := splitEnds(c.Parts)
		return r.addAll(whole)
	}
	large := listing{visit: newWriter(out)}
	return trail.Read(ctx, s.Scan(trail.NeedChanges), func() trail.Work[lines] { return format }, func(c *trail.Chunk, r *lines) error {
		head, _, tail := splitEnds(c.Parts)
		if err := large.addAll(head); err != nil {
			return err
		}
		if _, err := r.text.WriteTo(out); err != nil {
			return err
		}
		return large.addAll(tail)
	})
}

// splitEnds sets apart a first part that began in an earlier chunk, and a last one that goes on in the next.
func splitEnds(parts []trail.Part) (head, whole, tail []trail.Part) {
	from, to := 0, len(parts)
	if from < to && !parts[from].Opens {
		from++
	}
	if from < to && !parts[to-1].Closes {
		to--
	}
	return parts[:from], parts[from:to], parts[to:]
}

// listing is given parts in order, and visits each selected transaction at its last.
type listing struct {
	summarizer
	visit    Visit
	selected bool // some part of the current transaction has a selected change
}

func (l *listing) addAll(parts []trail.Part) error {
	for i := range parts {
		part := &parts[i]
		l.selected = part.HasSelected() || l.selected && !part.Opens
		if part.Closes && !l.selected {
			continue
		}
		l.add(part)
		if !part.Closes {
			continue
		}
		if err := l.visit(l.summary(part)); err != nil {
			return err
		}
	}
	return nil
}

// summarizer sums up one transaction after another, without allocating.
type summarizer struct {
	names   []string // of its tables
	changes int64
	number  int64                 // of the current transaction
	seenIn  trail.PerTable[int64] // the number of the last transaction that changed each table
}

// add takes in the next part of a transaction, or the first of another.
func (s *summarizer) add(part *trail.Part) {
	if part.Opens {
		s.names = s.names[:0]
		s.changes = 0
		s.number++
	}
	for i := range part.Records {
		rec := &part.Records[i]
		if !rec.EndsChange() {
			continue
		}
		s.changes++
		if rec.Table == nil {
			continue
		}
		if seenIn := s.seenIn.At(rec.Table); *seenIn != s.number {
			*seenIn = s.number
			s.names = append(s.names, rec.Table.Name)
		}
	}
}

// summary is called after a transaction's last part. Its Tables share the memory of names.
func (s *summarizer) summary(last *trail.Part) Summary {
	if last.Ending == trail.Abandon {
		return Summary{last.Transaction, s.names, 0}
	}
	return Summary{last.Transaction, s.names, s.changes}
}

// Largest keeps the N largest transactions. Of equals it keeps the earlier.
type Largest struct {
	N int
	// ByRecords measures them in records and not in bytes.
	ByRecords bool

	kept  []Summary
	floor int64 // the least size that can still be among the N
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
