package transactions

import (
	"cmp"
	"slices"
)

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
