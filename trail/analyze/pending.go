package analyze

import (
	"context"
	"fmt"

	"logdump/trail"
)

// Pending is what a trail holds from some position on.
type Pending struct {
	From                         trail.Position
	Records, Bytes, Transactions int64
	// Abandoned counts those of the records that a restart made void.
	Abandoned   int64
	First, Last trail.Timestamp
	Tables      []*TableTally
	// Inside is the transaction that From lies in the middle of, or nil.
	Inside *trail.Transaction
	// Newest is the last file of the series.
	Newest string

	// Damages hide part of the trail.
	Damages Damages
	// More says why more changes than these are to be expected, or is nil.
	More error
}

// FindPending counts the changes at and after the cursor. The trail should be Whole.
func FindPending(ctx context.Context, t *trail.Trail, from trail.Cursor) (*Pending, error) {
	p := &Pending{From: from.Position}
	var tables tableTallies
	var inTransaction int64
	var open *trail.Transaction
	unfinished, err := t.Transactions(ctx, from, trail.Visitor{
		Record: func(rec *trail.Record, inside bool) error {
			if inside && rec.Type.IsChange() {
				p.add(rec)
				tables.add(rec)
				inTransaction++
			}
			return nil
		},
		End: func(tx *trail.Transaction) error {
			if tx.Ending == trail.Unfinished {
				open = tx.Clone()
			}
			startsEarlier := !tx.HasStart && p.Damages.Count == 0 || t.Compare(tx.Start, p.From) < 0
			if p.Transactions == 0 && startsEarlier && (inTransaction > 0 || open != nil) {
				p.Inside = tx.Clone()
			}
			if tx.Ending == trail.Abandon {
				p.Abandoned += inTransaction
			}
			p.Transactions, inTransaction = p.Transactions+min(inTransaction, 1), 0
			return nil
		},
		Damage: func(d *trail.Damage, inside bool) error {
			if inside {
				p.Damages.Add(d)
			}
			return nil
		},
	})
	if err != nil {
		return nil, err
	}
	paths := t.Paths()
	p.Tables, p.Newest = tables.sorted(), paths[len(paths)-1]
	p.More = t.ExpectedAfter()
	switch {
	case unfinished != nil:
		p.More = fmt.Errorf("%s ends in an unfinished record at RBA %d", unfinished.Path, unfinished.RBA)
	case open != nil && p.More == nil:
		p.More = fmt.Errorf("the transaction at %s has not ended yet", open.Start)
	}
	return p, nil
}

func (p *Pending) add(rec *trail.Record) {
	if p.Records == 0 {
		p.First = rec.Time()
	}
	p.Last = rec.Time()
	p.Records++
	p.Bytes += int64(rec.Len())
}
