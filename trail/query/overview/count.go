package overview

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sort"

	"logdump/trail"
)

// Counter counts the records of one or more trails: in all, by name and by interval of time.
type Counter struct {
	// Slicing, if set, asks for Counts.Intervals.
	Slicing *Slicing
	// Changes asks for the numbers of changes and of transactions, which takes longer.
	Changes bool
	// Visit is given each chunk in order, with what it holds of each file.
	Visit func(*trail.Chunk, []FilePart) error

	counts  Counts // what the merge adds up
	workers []*countWorker
}

// FilePart is a run of one file's records, with the number of those that are selected.
type FilePart struct {
	Records  []trail.Record
	Selected int64
}

// Counts is the result of counting.
type Counts struct {
	Tally
	Blocks    []Block     // by name, a table's definitions before its changes
	Intervals []*Interval // by time
	// Transactions counts those with a selected record.
	Transactions int64
	// Starts counts the records that begin a transaction. TablesTouched is the sum of those transactions' numbers of tables.
	Starts, TablesTouched int64
	// Suppressed counts the records that are not selected.
	Suppressed int64
}

// Interval is the records of one slice of time.
type Interval struct {
	From, To trail.Timestamp
	Tally

	counts []Volume // by the slots of a worker's tables
}

// Block is the records of one name, as the original lists them: the changes of a table, or everything else.
type Block struct {
	Name    string
	IsTable bool
	*Tally
}

// chunkCount is what a worker hands to the merge.
//
// The original's Files/Trans counts each table once in each transaction. A worker does that
// within its chunk. For a transaction that runs on into the next, it hands over the tables on
// either side of the cut, and the merge counts those that are new.
type chunkCount struct {
	files           []FilePart
	transactions    Transactions
	starts, touches int64
	// begins says that a transaction begins in the chunk, and counted that the last to begin has its first record selected.
	begins, counted bool
	// head is the tables changed before any transaction begins, and tail those of the last to begin, if that is counted.
	head, tail []*trail.Table
}

// Count adds the records of a selection.
func (c *Counter) Count(ctx context.Context, s trail.Selection) (trail.Coverage, error) {
	need := trail.NeedRecords
	if c.Changes {
		need = trail.NeedOutcomes
	}
	var transactions Transactions
	var open map[int]bool // the tables of a counted transaction that may go on, by ID
	coverage, err := trail.Read(ctx, s.Scan(need), c.newWorker, func(chunk *trail.Chunk, r *chunkCount) error {
		transactions.Join(r.transactions)
		c.counts.Starts += r.starts
		c.counts.TablesTouched += r.touches
		for _, file := range r.files {
			c.counts.Suppressed += int64(len(file.Records)) - file.Selected
		}
		for _, table := range r.head {
			if open != nil && !open[table.ID] {
				open[table.ID] = true
				c.counts.TablesTouched++
			}
		}
		if r.begins {
			open = r.openTables()
		}
		return c.Visit(chunk, r.files)
	})
	c.counts.Transactions += transactions.N
	return coverage, err
}

func (r *chunkCount) openTables() map[int]bool {
	if !r.counted {
		return nil
	}
	open := map[int]bool{}
	for _, table := range r.tail {
		open[table.ID] = true
	}
	return open
}

// Counts returns the totals so far, of the types of record that takes accepts.
func (c *Counter) Counts(takes func(trail.IOType) bool) *Counts {
	counts := c.counts
	blocks := map[Block]*Tally{}
	intervals := map[trail.Timestamp]*Interval{}
	for _, w := range c.workers {
		for name, table := range w.tables.byName {
			w.tables.each(table.counts, takes, func(k kind, v Volume) {
				counts.add(k, v)
				block := Block{Name: name, IsTable: name != "" && k.ioType.IsChange()}
				if k.ioType == trail.FileHeader {
					block.Name = trail.FileHeaderName
				}
				entry(blocks, block).add(k, v)
			})
		}
		for from, part := range w.intervals {
			in := entry(intervals, from)
			in.From, in.To = from, part.To
			w.tables.each(part.counts, takes, in.add)
		}
	}
	for _, isTable := range []bool{false, true} { // the stable sort then keeps a table's definitions before its changes
		for block, tally := range blocks {
			if block.IsTable == isTable {
				counts.Blocks = append(counts.Blocks, Block{block.Name, isTable, tally})
			}
		}
	}
	slices.SortStableFunc(counts.Blocks, func(a, b Block) int { return cmp.Compare(a.Name, b.Name) })
	counts.Intervals = slices.SortedFunc(maps.Values(intervals), func(a, b *Interval) int { return cmp.Compare(a.From, b.From) })
	return &counts
}

// countWorker is one core's share of a count. It keeps the totals that need no order.
type countWorker struct {
	*Counter
	tables      ByTable
	intervals   map[trail.Timestamp]*Interval
	transaction int64 // numbers the transactions; a chunk's head has a number of its own
}

func (c *Counter) newWorker() trail.Work[chunkCount] {
	w := &countWorker{Counter: c, intervals: map[trail.Timestamp]*Interval{}}
	c.workers = append(c.workers, w)
	return w.count
}

func (w *countWorker) count(c *trail.Chunk, r *chunkCount) error {
	*r = chunkCount{files: r.files[:0], head: r.head[:0], tail: r.tail[:0]}
	w.transaction++
	for rest := c.Records; len(rest) > 0; {
		n := sort.Search(len(rest), func(i int) bool { return rest[i].Seqno != rest[0].Seqno })
		r.files = append(r.files, FilePart{rest[:n], w.countRecords(rest[:n], r)})
		rest = rest[n:]
	}
	if w.Slicing != nil {
		w.countIntervals(c.Records)
	}
	for i := range c.Parts {
		if part := &c.Parts[i]; part.HasSelected() {
			r.transactions.Add(part.Transaction)
		}
	}
	return nil
}

// countRecords is all that a plain count does with a record, so it calls nothing that is not inlined.
func (w *countWorker) countRecords(records []trail.Record, r *chunkCount) (selected int64) {
	withChanges := w.Changes
	selected = int64(len(records))
	for i := range records {
		rec := &records[i]
		if rec.Begins() {
			w.transaction++
			r.begins = true
			r.counted = rec.Selected()
			r.tail = r.tail[:0]
			if r.counted {
				r.starts++
			}
		}
		if !rec.Selected() {
			selected--
			continue
		}
		table, slot := w.tables.find(rec)
		if table == nil || slot >= len(table.counts) {
			table, slot = w.tables.place(rec)
		}
		count := &table.counts[slot]
		count.addRecord(rec)
		if withChanges && rec.CountsAsChange() {
			count.Changes++
		}
		if table.transaction == w.transaction || rec.Table == nil || !rec.IsChange() {
			continue
		}
		table.transaction = w.transaction
		if r.counted {
			r.touches++
			r.tail = append(r.tail, rec.Table)
		} else if !r.begins {
			r.head = append(r.head, rec.Table)
		}
	}
	return selected
}

// countIntervals follows countRecords, which has given each kind of record its slot.
func (w *countWorker) countIntervals(records []trail.Record) {
	in := &Interval{}
	for i := range records {
		rec := &records[i]
		if !rec.Selected() {
			continue
		}
		if t := rec.Time(); t < in.From || t >= in.To {
			from, to := w.Slicing.Around(t)
			in = entry(w.intervals, from)
			in.From, in.To = from, to
		}
		_, slot := w.tables.find(rec)
		for slot >= len(in.counts) {
			in.counts = append(in.counts, Volume{})
		}
		in.counts[slot].addRecord(rec)
		if w.Changes && rec.CountsAsChange() {
			in.counts[slot].Changes++
		}
	}
}
