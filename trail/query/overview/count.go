package overview

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"logdump/trail"
	"logdump/trail/row"
)

// Counter counts the records of one or more trails: in all, by file, by table and by interval of time.
type Counter struct {
	// Slicing, if set, asks for Counts.Intervals.
	Slicing *Slicing
	// Changes asks for the numbers of changes and of transactions, which takes longer.
	Changes bool
	// ChangesByTable asks for Counts.Tables, and for nothing else. Decoding is for that.
	ChangesByTable bool
	Decoding       row.Settings
	Events         Events

	files        int
	transactions int64
	lateTouches  int64 // tables that a transaction first touches in a later chunk than its first
	workers      []*countWorker
}

// Events is told what a count meets, in order. An error ends the count.
type Events interface {
	StartFile(path string)
	// Read is given all the records, selected or not, for a display of progress.
	Read(records []trail.Record)
	Damaged(d *trail.Damage)
	Unfinished(d *trail.Damage)
	EndFile(path string, records int64) error
}

// Counts is the result of counting.
type Counts struct {
	Files int
	Totals
	Blocks    []Block     // by name
	Tables    []Table     // heaviest first
	Intervals []*Interval // by time
	// Transactions counts those with a selected record.
	Transactions int64
	// Starts counts the records that begin a transaction. TablesTouched is the sum of those transactions' numbers of tables.
	Starts, TablesTouched int64
	// Suppressed counts the records that are not selected.
	Suppressed int64
}

// Totals is all records, and those of them that belong to transactions.
type Totals struct{ Total, InTransactions Tally }

func (t *Totals) add(k kind, v Volume) {
	t.Total.add(k, v)
	if k.ioType.IsChange() {
		t.InTransactions.add(k, v)
	}
}

// Interval is the records of one slice of time.
type Interval struct {
	From, To trail.Timestamp
	Totals
}

// Block is the records of one name, as the original lists them: the changes of a table, or everything else.
type Block struct {
	Name    string
	IsTable bool
	*Tally
}

// Count adds the records of a selection. Events has been told of the damage and the unfinished record in the coverage.
func (c *Counter) Count(ctx context.Context, s trail.Selection) (trail.Coverage, error) {
	need := trail.NeedRecords
	if c.Changes || c.ChangesByTable {
		need = trail.NeedOutcomes
	}
	m := countMerger{Counter: c, trail: s.Trail}
	if err := m.enter(s.From.Seqno); err != nil {
		return trail.Coverage{}, err
	}
	coverage, err := trail.Read(ctx, s.Scan(need), c.newWorker, m.merge)
	if err != nil {
		return coverage, err
	}
	c.transactions += m.transactions.N
	return coverage, m.finish()
}

// Counts returns the totals so far.
func (c *Counter) Counts() *Counts {
	counts := &Counts{Files: c.files, Transactions: c.transactions, TablesTouched: c.lateTouches}
	if c.ChangesByTable {
		var counted []*ByTable
		for _, w := range c.workers {
			counted = append(counted, &w.tables)
		}
		counts.Tables = Tables(counted...)
		slices.SortStableFunc(counts.Tables, func(a, b Table) int { return cmp.Compare(b.Bytes, a.Bytes) })
		return counts
	}
	intervals := map[trail.Timestamp]*Interval{}
	for _, w := range c.workers {
		counts.Starts += w.starts
		counts.TablesTouched += w.touches
		counts.Suppressed += w.suppressed
		for _, table := range w.tables.byName {
			w.tables.each(table.counts, counts.add)
		}
		for from, part := range w.intervals {
			in := entry(intervals, from)
			in.From, in.To = from, part.to
			w.tables.each(part.counts, in.add)
		}
	}
	counts.Blocks = c.blocks()
	for _, from := range slices.Sorted(maps.Keys(intervals)) {
		counts.Intervals = append(counts.Intervals, intervals[from])
	}
	return counts
}

// blocks returns them by name. A table's definitions come before its changes.
func (c *Counter) blocks() []Block {
	tables, others := map[string]*Tally{}, map[string]*Tally{}
	for _, w := range c.workers {
		for name, table := range w.tables.byName {
			w.tables.each(table.counts, func(k kind, count Volume) {
				switch {
				case k.ioType == trail.FileHeader:
					entry(others, trail.FileHeaderName).add(k, count)
				case name != "" && k.ioType.IsChange():
					entry(tables, name).add(k, count)
				default:
					entry(others, name).add(k, count)
				}
			})
		}
	}
	var blocks []Block
	for name, tally := range others {
		blocks = append(blocks, Block{name, false, tally})
	}
	for name, tally := range tables {
		blocks = append(blocks, Block{name, true, tally})
	}
	slices.SortStableFunc(blocks, func(a, b Block) int { return cmp.Compare(a.Name, b.Name) })
	return blocks
}
