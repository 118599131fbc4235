package analyze

import (
	"cmp"
	"context"
	"slices"

	"logdump/trail"
	"logdump/trail/balance"
)

// Summary is a transaction with the names of its tables, in order of first change.
type Summary struct {
	*trail.Transaction
	Tables []string
}

// Clone returns a copy that stays valid when the walk moves on.
func (s Summary) Clone() Summary { return Summary{s.Transaction.Clone(), slices.Clone(s.Tables)} }

// tableSet collects the distinct tables of one transaction after another, without allocating.
type tableSet struct {
	names []string
	marks perTable[int64]
	round int64
}

func (s *tableSet) add(table *trail.Table) {
	if table == nil {
		return
	}
	if mark, _ := s.marks.of(table); *mark <= s.round {
		*mark, s.names = s.round+1, append(s.names, table.Name)
	}
}

func (s *tableSet) clear() { s.names, s.round = s.names[:0], s.round+1 }

// Listing is a walk over the transactions that have a change that the selector takes.
type Listing struct {
	Selector trail.Selector
	// Each must Clone what it keeps.
	Each    func(Summary) error
	Damaged func(*trail.Damage) error
}

// Run lists from the cursor on. It returns the unfinished record at the end, if there is one.
func (l Listing) Run(ctx context.Context, t *trail.Trail, from trail.Cursor) (*trail.Damage, error) {
	var tables tableSet
	taken := false
	return t.Transactions(ctx, from, trail.Visitor{
		Record: func(rec *trail.Record, inside bool) (err error) {
			if !rec.Type.IsChange() {
				return nil
			}
			tables.add(rec.Table)
			if !taken && inside {
				taken, err = l.Selector.Takes(rec)
			}
			return err
		},
		End: func(tx *trail.Transaction) (err error) {
			if taken {
				err = l.Each(Summary{tx, tables.names})
			}
			tables.clear()
			taken = false
			return err
		},
		Damage: func(d *trail.Damage, inside bool) error {
			if !inside {
				return nil
			}
			return l.Damaged(d)
		},
	})
}

// Largest keeps the N largest transactions. Of equals it keeps the earlier.
type Largest struct {
	N  int
	By balance.Measure

	kept  []Summary
	floor int64 // no smaller one can be among them
}

func (l *Largest) size(s Summary) int64 { return l.By.Of(s.Bytes, s.Records) }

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

// TableTally is the changes to one table.
type TableTally struct {
	Name string
	Tally
}

// tableTallies sums up changes by table.
type tableTallies struct {
	byTable perTable[TableTally]
	all     []*TableTally
}

func (t *tableTallies) add(rec *trail.Record) {
	tally, isNew := t.byTable.of(rec.Table)
	if isNew {
		tally.Name, t.all = rec.Name(), append(t.all, tally)
	}
	tally.add(groupOf(rec))
}

func (t *tableTallies) sorted() []*TableTally {
	slices.SortFunc(t.all, func(a, b *TableTally) int { return cmp.Compare(a.Name, b.Name) })
	return t.all
}
