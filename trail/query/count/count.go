// Package count says how many records of each kind a trail holds: in all, by
// file, by table and by slice of time.
package count

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"logdump/trail"
)

// Counter counts the records of one or more trails.
type Counter struct {
	// Slicing, if set, also counts by slices of time.
	Slicing *Slicing
	// WholeTransactions asks for Counts.Transactions, which takes longer.
	WholeTransactions bool
	Events            Events

	counts Counts
	blocks map[blockKey]*Tally
	slices map[trail.Timestamp]*Slice
}

// Events is told what a count meets, in order. An error ends the count.
type Events interface {
	StartFile(path string)
	// Read is given all the records, taken or not, for a display of progress.
	Read(records []trail.Record)
	Damaged(d *trail.Damage)
	Unfinished(d *trail.Damage)
	EndFile(path string, records int64) error
}

// Counts is the result of counting.
type Counts struct {
	Files int
	Totals
	Blocks []Block  // by name
	Slices []*Slice // by time
	// Transactions counts those with a change that was taken, if that was asked for.
	Transactions int64
	// Starts counts the changes that begin a transaction. TablesTouched is the sum of those transactions' numbers of tables.
	Starts, TablesTouched int64
	Suppressed            int64
}

// Block is the records of one name: a table's changes, or everything else.
type Block struct {
	Table
	Changes bool
}

type blockKey struct {
	name    string
	changes bool
}

// Count adds the records of a selection.
func (c *Counter) Count(ctx context.Context, s trail.Selection) error {
	need := trail.NeedRecords
	if c.WholeTransactions {
		need = trail.NeedChanges
	}
	var workers []*worker
	newWorker := func() trail.Work[result] {
		w := &worker{selector: s.Selector(), slices: newSliceCounter(c.Slicing), whole: c.WholeTransactions}
		workers = append(workers, w)
		return w.count
	}
	m := merger{Counter: c, trail: s.Trail}
	err := m.enter(s.From.Seqno)
	if err == nil {
		err = trail.Run(ctx, s.Scan(need), newWorker, m.merge)
	}
	if err != nil {
		return err
	}
	for _, w := range workers {
		c.collect(w)
	}
	c.counts.Transactions += m.transactions.N
	return m.finish()
}

// collect takes the totals that need no order.
func (c *Counter) collect(w *worker) {
	if c.blocks == nil {
		c.blocks, c.slices = map[blockKey]*Tally{}, map[trail.Timestamp]*Slice{}
	}
	c.counts.Starts += w.starts
	c.counts.TablesTouched += w.touches
	c.counts.Suppressed += w.suppressed
	w.tables.each(func(name string, k kind, v volume) {
		key := blockKey{name, name != "" && k.ioType.IsChange()}
		if k.ioType == trail.FileHeader {
			key.name = trail.FileHeaderName
		}
		entry(c.blocks, key).add(k, v)
		c.counts.add(k, v)
	})
	w.slices.addTo(c.slices)
}

// Counts returns the totals so far.
func (c *Counter) Counts() *Counts {
	counts := c.counts
	for key, tally := range c.blocks {
		counts.Blocks = append(counts.Blocks, Block{Table{key.name, tally}, key.changes})
	}
	rank := map[bool]int{false: 0, true: 1}
	slices.SortFunc(counts.Blocks, func(a, b Block) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(rank[a.Changes], rank[b.Changes]))
	})
	for _, from := range slices.Sorted(maps.Keys(c.slices)) {
		counts.Slices = append(counts.Slices, c.slices[from])
	}
	return &counts
}

// Tables returns the blocks of changes, heaviest first.
func (c *Counts) Tables() []Block {
	tables := slices.DeleteFunc(slices.Clone(c.Blocks), func(b Block) bool { return !b.Changes })
	slices.SortStableFunc(tables, func(a, b Block) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return tables
}
