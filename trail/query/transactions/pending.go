package transactions

import (
	"context"
	"fmt"

	"logdump/trail"
	"logdump/trail/query/overview"
	"logdump/trail/txn"
)

// Pending is what a reader has yet to apply in a stretch of the trail. What a restart abandoned is only in the Coverage.
type Pending struct {
	From                    trail.Position
	Changes, Records, Bytes int64
	Transactions            overview.Transactions
	// First and Last are the times of the first and the last change.
	First, Last trail.Timestamp
	// Tables counts each change as one record.
	Tables []overview.Table
	// Inside is the transaction that From lies in the middle of, or nil.
	Inside *trail.Transaction

	// End is the byte after the last record that was read.
	End trail.Position
	// More says why the trail is expected to go on, or is nil. It is for a stretch with no end.
	More error
	// Restarts has the first abandoned transaction of each fate, for such a stretch too.
	Restarts map[txn.Fate]trail.Position
	trail.Coverage
}

// Add adds the totals of the stretch that follows.
func (p *Pending) Add(next *Pending) {
	if p.Records == 0 {
		p.First = next.First
	}
	if next.Records > 0 {
		p.Last = next.Last
	}
	p.Changes += next.Changes
	p.Records += next.Records
	p.Bytes += next.Bytes
	p.Transactions.Join(next.Transactions)
}

// FindPending counts the changes from a cursor on, up to a position or, if that is nil, to the end. The trail should be Whole.
func FindPending(ctx context.Context, t *trail.Trail, from trail.Cursor, until *trail.Position) (*Pending, error) {
	var tables []*overview.ByTable
	newWorker := func() trail.Work[Pending] {
		own := new(overview.ByTable)
		tables = append(tables, own)
		return func(c *trail.Chunk, share *Pending) error {
			*share = Pending{}
			share.count(c, own)
			return nil
		}
	}
	p := &Pending{From: from.Position, End: from.Position, Restarts: map[txn.Fate]trail.Position{}}
	m := pendingMerge{Pending: p, ctx: ctx, trail: t, until: until}
	stretch := trail.Selection{Trail: t, From: from.Before(), Until: until, Reach: trail.Window}
	coverage, err := trail.Read(ctx, stretch.Scan(trail.NeedOutcomes), newWorker, m.merge)
	if err != nil {
		return nil, err
	}
	p.Coverage = coverage
	p.Tables = operationsIn(tables...)
	for _, counted := range tables {
		p.AddUndecoded(overview.LostName, counted.Nameless)
	}
	if until == nil {
		p.More = m.moreToCome()
	}
	return p, nil
}

// count takes in the selected changes of a chunk.
func (p *Pending) count(c *trail.Chunk, tables *overview.ByTable) {
	var last *trail.Record
	for i := range c.Records {
		rec := &c.Records[i]
		if !rec.IsChange() || !rec.Selected() || rec.Transaction().Ending == trail.Abandon {
			continue
		}
		if last == nil {
			p.First = rec.Time()
		}
		if last == nil || last.Transaction() != rec.Transaction() {
			p.Transactions.Add(rec.Transaction())
		}
		last = rec
		p.Records++
		p.Bytes += int64(rec.Len())
		if rec.CountsAsChange() {
			p.Changes++
			addOperation(tables, rec.Change().Last())
		}
	}
	if last != nil {
		p.Last = last.Time()
	}
}

// pendingMerge adds up the chunks, and looks at the transactions at both ends of the stretch.
type pendingMerge struct {
	*Pending
	ctx   context.Context
	trail *trail.Trail
	until *trail.Position

	started bool // the first transaction that concerns From has been seen
	damaged bool
	last    *trail.Transaction

	account *txn.Account // nil until there is a restart
	entries txn.Entries
}

func (m *pendingMerge) merge(c *trail.Chunk, share *Pending) error {
	m.Add(share)
	for i := 0; i < len(c.Parts) && !m.started; i++ {
		m.lookAtStart(c.Parts[i].Transaction)
	}
	if n := len(c.Parts); n > 0 {
		m.last = c.Parts[n-1].Clone()
	}
	if n := len(c.Records); n > 0 {
		m.End = c.Records[n-1].End()
	}
	m.damaged = m.damaged || c.Damage != nil
	if m.until == nil {
		return m.addRestarts(c)
	}
	if m.trail.Compare(m.End, *m.until) >= 0 {
		m.addCutUpdate(c)
	}
	return nil
}

// addRestarts opens the account only at the first restart, as that reads back into older files.
func (m *pendingMerge) addRestarts(c *trail.Chunk) error {
	for i := 0; i < len(c.Parts) && m.account == nil; i++ {
		if c.Parts[i].Ending == trail.Abandon {
			m.account = txn.NewAccount(m.ctx, m.trail)
		}
	}
	if m.account == nil {
		return nil
	}
	m.entries.Fill(c)
	if err := m.account.Judge(c, m.entries); err != nil {
		return err
	}
	for i, e := range m.entries {
		if !e.Fate.IsAbandoned() {
			continue
		}
		if _, known := m.Restarts[e.Fate]; !known {
			m.Restarts[e.Fate] = c.Parts[i].Start
		}
	}
	return nil
}

func (m *pendingMerge) lookAtStart(tx *trail.Transaction) {
	if m.trail.Compare(tx.End, m.From) <= 0 && tx.Ending != trail.Unfinished {
		return
	}
	m.started = true
	// After damage, a missing start says nothing of the checkpoint.
	startIsMissing := !tx.HasStart && !m.damaged
	if startIsMissing || m.trail.Compare(tx.Start, m.From) < 0 {
		m.Inside = tx.Clone()
	}
}

// addCutUpdate counts the first record of an update whose second lies beyond the stretch.
// The change belongs to the next stretch, but that record would be in neither.
func (m *pendingMerge) addCutUpdate(c *trail.Chunk) {
	for i := range c.Records {
		rec := &c.Records[i]
		if m.trail.Compare(rec.Position, *m.until) >= 0 {
			return
		}
		if rec.IsChange() && !rec.Selected() && rec.Transaction().Ending != trail.Abandon {
			m.Add(&Pending{Records: 1, Bytes: int64(rec.Len()), First: rec.Time(), Last: rec.Time()})
		}
	}
}

// moreToCome says why a trail that was read to its end is expected to go on, or returns nil.
func (m *pendingMerge) moreToCome() error {
	if m.Unfinished != nil {
		return fmt.Errorf("%s ends in an unfinished record at RBA %d", m.Unfinished.Path, m.Unfinished.RBA)
	}
	if expected := m.trail.ExpectedAfter(); expected != nil {
		return expected
	}
	if m.last != nil && m.last.Ending == trail.Unfinished {
		return fmt.Errorf("the transaction at %s has not ended yet", m.last.Start)
	}
	if start, ok := m.Restarts[txn.Awaited]; ok {
		return fmt.Errorf("a restart abandoned the transaction at %s, and the writer has not sent it again yet", start)
	}
	if _, ok := m.Restarts[txn.Untraced]; ok && m.last.Ending == trail.Abandon {
		return fmt.Errorf("a restart abandoned the transaction at %s, and nothing follows it yet", m.last.Start)
	}
	return nil
}
