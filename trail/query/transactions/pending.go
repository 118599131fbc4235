package transactions

import (
	"context"
	"fmt"

	"logdump/trail"
	"logdump/trail/query/overview"
)

// Pending is what a reader has yet to apply from some position on.
type Pending struct {
	From                         trail.Position
	Records, Bytes, Transactions int64
	// Abandoned counts the changes that a restart made void. They are in no other number.
	Abandoned int64
	// Nameless counts those of the Records whose table's definition is missing.
	Nameless    int64
	First, Last trail.Timestamp
	Tables      []overview.Table
	// Inside is the transaction that From lies in the middle of, or nil.
	Inside *trail.Transaction
	// Newest is the last file of the series.
	Newest string

	// Damaged says that damage hides part of the trail.
	Damaged bool
	// More says why more changes than these are to be expected, or is nil.
	More error
}

// pendingPart is one chunk's share.
type pendingPart struct {
	transactions overview.Transactions
	abandoned    int64
	first, last  *trail.Record
}

// FindPending counts the changes at and after the cursor, and calls damaged
// for each damage that it meets. The trail should be Whole.
func FindPending(ctx context.Context, t *trail.Trail, from trail.Cursor, damaged func(*trail.Damage)) (*Pending, error) {
	var tables []*overview.ByTable
	newWorker := func() trail.Work[pendingPart] {
		own := new(overview.ByTable)
		tables = append(tables, own)
		return func(c *trail.Chunk, r *pendingPart) error {
			r.fill(c, own)
			return nil
		}
	}
	m := pendingMerge{Pending: &Pending{From: from.Position}, trail: t, damaged: damaged}
	if err := trail.Run(ctx, trail.Scan{Trail: t, From: from.Before(), Need: trail.NeedOutcomes}, newWorker, m.merge); err != nil {
		return nil, err
	}
	p := m.Pending
	p.Transactions, p.Tables = m.transactions.N, overview.Tables(tables...)
	for _, table := range p.Tables {
		p.Records, p.Bytes = p.Records+table.Records, p.Bytes+table.Bytes
	}
	for _, counted := range tables {
		p.Nameless += counted.Nameless
	}
	p.Newest, _ = t.Path(t.NewestSeqno())
	p.More = MoreToCome(t, m.unfinished, m.last)
	return p, nil
}

func (r *pendingPart) fill(c *trail.Chunk, tables *overview.ByTable) {
	*r = pendingPart{}
	for i := range c.Records {
		switch rec := &c.Records[i]; {
		case !rec.IsChange():
		case rec.Transaction().Ending == trail.Abandon:
			r.abandoned++
		default:
			if r.first == nil {
				r.first = rec
			}
			if r.last == nil || r.last.Transaction() != rec.Transaction() {
				r.transactions.Add(rec.Transaction())
			}
			r.last = rec
			tables.Add(rec)
		}
	}
}

type pendingMerge struct {
	*Pending
	trail   *trail.Trail
	damaged func(*trail.Damage)

	transactions overview.Transactions
	started      bool // the first transaction that concerns From has been seen
	last         *trail.Transaction
	unfinished   *trail.Damage
}

func (m *pendingMerge) merge(c *trail.Chunk, r *pendingPart) error {
	for i := 0; i < len(c.Parts) && !m.started; i++ {
		tx := c.Parts[i].Transaction
		m.started = m.trail.Compare(tx.End, m.From) > 0 || tx.Ending == trail.Unfinished
		if m.started && (!tx.HasStart && !m.Damaged || m.trail.Compare(tx.Start, m.From) < 0) {
			m.Inside = tx.Clone()
		}
	}
	if r.first != nil {
		if m.transactions.N == 0 {
			m.First = r.first.Time()
		}
		m.Last = r.last.Time()
	}
	m.transactions.Join(r.transactions)
	m.Abandoned += r.abandoned
	if n := len(c.Parts); n > 0 {
		m.last = c.Parts[n-1].Clone()
	}
	if m.unfinished = c.Unfinished; c.Damage != nil {
		m.Damaged = true
		m.damaged(c.Damage)
	}
	return nil
}

// MoreToCome says why a trail that was read to its end is expected to go on, or returns nil.
// Unfinished is the record that it ends in, and last its last transaction. Either may be nil.
func MoreToCome(t *trail.Trail, unfinished *trail.Damage, last *trail.Transaction) error {
	switch expected := t.ExpectedAfter(); {
	case unfinished != nil:
		return fmt.Errorf("%s ends in an unfinished record at RBA %d", unfinished.Path, unfinished.RBA)
	case expected != nil || last == nil:
		return expected
	case last.Ending == trail.Unfinished:
		return fmt.Errorf("the transaction at %s has not ended yet", last.Start)
	case last.Ending == trail.Abandon:
		return fmt.Errorf("a restart abandoned the transaction at %s, and the writer has not sent it again yet", last.Start)
	}
	return nil
}
