package transactions

import (
	"cmp"
	"context"
	"fmt"
	"sort"

	"logdump/trail"
	"logdump/trail/query/overview"
	"logdump/trail/txn"
)

// Pending is what a reader has yet to apply in a stretch of the trail. What a restart abandoned is counted only in the Coverage.
type Pending struct {
	From trail.Position
	overview.Volume
	Transactions overview.Transactions
	// First and Last are the times of the first and the last change.
	First, Last trail.Timestamp
	// Tables counts only changes.
	Tables []overview.Table
	// Inside is the transaction that From lies in the middle of, or nil.
	Inside *trail.Transaction
	// Broken is the first transaction that lacks its start, or whose end the next one cuts off, or nil.
	Broken *trail.Position
	// StartsAtRecord says that the pass found a record at From.
	StartsAtRecord bool

	trail.Coverage

	// The rest is set only in the last stretch, and is about the whole pass.

	// End is the byte after the last record.
	End trail.Position
	// More says why the trail is expected to go on, or is nil.
	More error
	// Restarts has the first abandoned transaction of each fate.
	Restarts map[txn.Fate]trail.Position
}

// Add adds the totals of the stretch that follows.
func (p *Pending) Add(next *Pending) {
	if p.Records == 0 {
		p.First = next.First
	}
	if next.Records > 0 {
		p.Last = next.Last
	}
	p.Volume.Add(next.Volume)
	p.Broken = cmp.Or(p.Broken, next.Broken)
	p.Transactions.Join(next.Transactions)
}

// FindPending counts the changes from a cursor to the end of the trail, which should be Whole.
func FindPending(ctx context.Context, t *trail.Trail, from trail.Cursor) (*Pending, error) {
	stretches, err := FindStretches(ctx, t, from, Pass{CountsTables: true})
	if err != nil {
		return nil, err
	}
	return stretches[0], nil
}

// Pass is what FindStretches is to do.
type Pass struct {
	// Cuts are the starts of all stretches but the first, in order.
	Cuts []trail.Position
	// CountsTables asks for Pending.Tables, which has a cost for each table in each stretch.
	CountsTables bool
	// Visit, if set, is given each chunk, and the stretches as counted so far. Those have no Tables yet.
	Visit func(*trail.Chunk, []*Pending) error
}

// FindStretches is FindPending for a trail that is cut at later positions. It reads the trail once.
func FindStretches(ctx context.Context, t *trail.Trail, from trail.Cursor, pass Pass) ([]*Pending, error) {
	cuts := pass.Cuts
	m := pendingMerge{ctx: ctx, trail: t, cuts: cuts, visit: pass.Visit}
	for _, start := range append([]trail.Position{from.Position}, cuts...) {
		m.stretches = append(m.stretches, &Pending{From: start})
	}
	m.Pending = m.stretches[len(cuts)]
	m.End = m.From
	m.Restarts = map[txn.Fate]trail.Position{}

	var workers []*pendingWorker
	order := t.Fork() // t itself may gain files during the scan
	newWorker := func() trail.Work[[]share] {
		w := &pendingWorker{order: order, cuts: cuts, tables: make([]*overview.ByTable, len(m.stretches))}
		if pass.CountsTables {
			for i := range w.tables {
				w.tables[i] = new(overview.ByTable)
			}
			workers = append(workers, w)
		}
		return w.count
	}
	coverage, err := trail.Read(ctx, trail.Scan{Trail: t, From: from.Before(), Need: trail.NeedOutcomes}, newWorker, m.merge)
	if err != nil {
		return nil, err
	}

	for i, stretch := range m.stretches {
		var counted []*overview.ByTable
		for _, w := range workers {
			counted = append(counted, w.tables[i])
		}
		stretch.Tables = overview.Tables(&stretch.Coverage, counted...)
	}
	// A purge takes the start of a transaction that goes on in the oldest file. That is no loss, and the scan knows of the next.
	if first := m.stretches[0]; first.Inside != nil && first.Broken != nil {
		isInOldest := first.Broken.Seqno == t.Start().Seqno && first.Broken.Seqno > 0
		if isInOldest && *first.Broken == first.Inside.Start && !first.Inside.HasStart {
			first.Broken = coverage.Broken
		}
	}
	m.Unfinished = coverage.Unfinished
	m.Abandoned = coverage.Abandoned
	m.GoesBack = cmp.Or(t.GoesBackAt(ctx, from.Before()), coverage.GoesBack)
	m.Spliced = coverage.Spliced
	m.More = m.moreToCome()
	return m.stretches, nil
}

// share is the totals of what one chunk holds of one stretch.
type share struct {
	stretch int
	start   trail.Position
	totals  Pending
}

type pendingWorker struct {
	order  *trail.Trail // only to compare positions
	cuts   []trail.Position
	tables []*overview.ByTable // by stretch; each is nil without CountsTables
}

func (w *pendingWorker) count(c *trail.Chunk, shares *[]share) error {
	*shares = (*shares)[:0]
	for rest := c.Records; len(rest) > 0; {
		stretch := sort.Search(len(w.cuts), func(i int) bool { return w.order.Compare(w.cuts[i], rest[0].Position) > 0 })
		n := len(rest)
		if stretch < len(w.cuts) {
			n = sort.Search(n, func(i int) bool { return w.order.Compare(rest[i].Position, w.cuts[stretch]) >= 0 })
		}
		*shares = append(*shares, share{stretch, rest[0].Position, totalsOf(rest[:n], w.tables[stretch])})
		rest = rest[n:]
	}
	return nil
}

// totalsOf counts an update of two records where its second lies: it is pending until that is read.
func totalsOf(records []trail.Record, tables *overview.ByTable) (p Pending) {
	var last *trail.Record
	for i := range records {
		rec := &records[i]
		if !rec.IsChange() || rec.Transaction().Ending == trail.Abandon {
			continue
		}
		if last == nil {
			p.First = rec.Time()
		}
		if tx := rec.Transaction(); last == nil || last.Transaction() != tx {
			p.Transactions.Add(tx)
			if p.Broken == nil && (!tx.HasStart || tx.Ending == trail.CutOff) {
				p.Broken = new(tx.Start)
			}
		}
		last = rec
		p.Records++
		p.Bytes += int64(rec.Len())
		if !rec.EndsChange() {
			continue
		}
		p.Changes++
		if tables != nil {
			tables.AddChange(rec)
		}
	}
	if last != nil {
		p.Last = last.Time()
	}
	return p
}

// pendingMerge adds up the shares, and looks at the transactions at the start of each stretch and at the trail's end.
type pendingMerge struct {
	*Pending  // the last stretch
	stretches []*Pending
	ctx       context.Context
	trail     *trail.Trail
	cuts      []trail.Position
	visit     func(*trail.Chunk, []*Pending) error

	started int // the number of stretches whose first transaction has been seen
	damaged bool
	last    *trail.Transaction

	account *txn.Account // nil until there is a restart
	entries txn.Entries
}

func (m *pendingMerge) merge(c *trail.Chunk, shares *[]share) error {
	for i := range *shares {
		share := &(*shares)[i]
		stretch := m.stretches[share.stretch]
		stretch.Add(&share.totals)
		stretch.StartsAtRecord = stretch.StartsAtRecord || share.start == stretch.From
	}
	if n := len(c.Parts); n > 0 {
		m.findStarts(c.Parts)
		m.last = c.Parts[n-1].Clone()
	}
	if n := len(c.Records); n > 0 {
		m.End = c.Records[n-1].End()
	}
	if c.Damage != nil {
		m.addDamage(c.Damage)
	}
	if err := m.addRestarts(c); err != nil || m.visit == nil {
		return err
	}
	return m.visit(c, m.stretches)
}

// findStarts looks at the first transaction that ends after a stretch starts, to see if it began before.
func (m *pendingMerge) findStarts(parts []trail.Part) {
	for ; m.started < len(m.stretches); m.started++ {
		stretch := m.stretches[m.started]
		i := sort.Search(len(parts), func(i int) bool {
			return m.trail.Compare(parts[i].End, stretch.From) > 0 || parts[i].Ending == trail.Unfinished
		})
		if i == len(parts) {
			return
		}
		// After damage, a missing start says nothing of the checkpoint.
		startIsMissing := !parts[i].HasStart && !m.damaged
		if startIsMissing || m.trail.Compare(parts[i].Start, stretch.From) < 0 {
			stretch.Inside = parts[i].Clone()
		}
	}
}

// addDamage adds damage to each stretch in which it may hide something.
func (m *pendingMerge) addDamage(d *trail.Damage) {
	m.damaged = true
	start := d.Position
	if d.OfWholeFile() {
		start.RBA = 0
	}
	for i, stretch := range m.stretches {
		endsBefore := i > 0 && m.trail.Compare(d.Position, stretch.From) < 0
		startsAfter := i < len(m.cuts) && m.trail.Compare(start, m.cuts[i]) >= 0
		if !endsBefore && !startsAfter {
			stretch.AddDamage(d)
		}
	}
}

// addRestarts fills Restarts. It opens the account only at the first restart, as an account reads back into older files.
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

// moreToCome says why a trail that was read to its end is expected to go on, or returns nil.
func (m *pendingMerge) moreToCome() error {
	if m.Unfinished != nil {
		return fmt.Errorf("%s ends in an unfinished record at RBA %d", m.Unfinished.Path, m.Unfinished.RBA)
	}
	if _, size := m.trail.BytesAround(m.trail.Start().Position); size == 0 {
		return fmt.Errorf("%s is still empty", m.trail.Name())
	}
	// MissingNext comes before HasLaterFile, so that a file which appears between the two calls is not missed.
	if missing := (trail.Selection{Trail: m.trail, From: trail.At(m.stretches[0].From)}).MissingNext(); missing != nil {
		return fmt.Errorf("%s", missing)
	}
	if m.trail.HasLaterFile() {
		return fmt.Errorf("the series goes on after file %d", m.trail.NewestSeqno())
	}
	if m.last != nil && m.last.Ending == trail.Unfinished {
		return fmt.Errorf("the transaction at %s does not end in these files", m.last.Start)
	}
	if start, ok := m.Restarts[txn.Awaited]; ok {
		return fmt.Errorf("a restart abandoned the transaction at %s, and the writer has not sent it again yet", start)
	}
	if _, ok := m.Restarts[txn.Untraced]; ok && m.last.Ending == trail.Abandon {
		return fmt.Errorf("a restart abandoned the transaction at %s, and nothing follows it yet", m.last.Start)
	}
	return nil
}
