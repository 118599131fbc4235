package overview

import (
	"sort"

	"logdump/trail"
)

// countWorker is one core's share of a count. It keeps the totals that need no order.
type countWorker struct {
	counter *Counter

	tables    ByTable
	intervals map[trail.Timestamp]*intervalCount

	starts, touches, suppressed int64
	transaction                 int64 // numbers the transactions; a chunk's head has a number of its own
}

// chunkCount is what of a chunk depends on its neighbours.
//
// The original's Files/Trans counts each table once in each transaction. A worker does that
// within its chunk. For a transaction that runs on into the next, it hands over the tables on
// either side of the cut, and the merge counts those that are new.
type chunkCount struct {
	files        []fileCount
	transactions Transactions
	// begins says that a transaction begins in the chunk, and counted that the start of the last one is selected.
	begins, counted bool
	// head is the tables changed before the first of these, and tail those of the last, if that is counted.
	head, tail []*trail.Table
}

type fileCount struct {
	seqno    int
	records  []trail.Record
	selected int64
}

func (c *Counter) newWorker() trail.Work[chunkCount] {
	w := &countWorker{counter: c, tables: ByTable{Decoding: c.Decoding}, intervals: map[trail.Timestamp]*intervalCount{}}
	c.workers = append(c.workers, w)
	return w.count
}

func (w *countWorker) count(c *trail.Chunk, r *chunkCount) error {
	*r = chunkCount{files: r.files[:0], head: r.head[:0], tail: r.tail[:0]}
	if w.counter.ChangesByTable {
		w.tables.addChanges(c.Records)
		return nil
	}
	w.transaction++
	for rest := c.Records; len(rest) > 0; {
		seqno := rest[0].Seqno
		n := sort.Search(len(rest), func(i int) bool { return rest[i].Seqno != seqno })
		suppressed := w.countRecords(rest[:n], r)
		w.suppressed += suppressed
		r.files = append(r.files, fileCount{seqno, rest[:n], int64(n) - suppressed})
		rest = rest[n:]
	}
	if w.counter.Slicing != nil {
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
func (w *countWorker) countRecords(records []trail.Record, r *chunkCount) (suppressed int64) {
	withChanges := w.counter.Changes
	for i := range records {
		rec := &records[i]
		if rec.Begins() {
			w.transaction++
			r.begins = true
			r.counted = rec.Selected()
			r.tail = r.tail[:0]
			if r.counted {
				w.starts++
			}
		}
		if !rec.Selected() {
			suppressed++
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
			w.touches++
			r.tail = append(r.tail, rec.Table)
		} else if !r.begins {
			r.head = append(r.head, rec.Table)
		}
	}
	return suppressed
}

type intervalCount struct {
	from, to trail.Timestamp
	counts   []Volume // by the slots of the worker's tables
}

// countIntervals follows countRecords, which has given each kind of record its slot.
func (w *countWorker) countIntervals(records []trail.Record) {
	in := &intervalCount{}
	for i := range records {
		rec := &records[i]
		if !rec.Selected() {
			continue
		}
		if t := rec.Time(); t < in.from || t >= in.to {
			from, to := w.counter.Slicing.Around(t)
			in = entry(w.intervals, from)
			in.from, in.to = from, to
		}
		_, slot := w.tables.find(rec)
		for slot >= len(in.counts) {
			in.counts = append(in.counts, Volume{})
		}
		in.counts[slot].addRecord(rec)
		if w.counter.Changes && rec.CountsAsChange() {
			in.counts[slot].Changes++
		}
	}
}

// countMerger goes through one trail's chunks in order.
type countMerger struct {
	*Counter
	trail *trail.Trail

	// These are of the file being counted.
	path     string
	seqno    int
	selected int64

	transactions Transactions
	open         map[int]bool // the tables of a counted transaction that may go on, by ID
}

func (m *countMerger) merge(c *trail.Chunk, r *chunkCount) error {
	m.transactions.Join(r.transactions)
	m.joinTables(r)
	for _, f := range r.files {
		if err := m.enter(f.seqno); err != nil {
			return err
		}
		m.Events.Read(f.records)
		m.selected += f.selected
	}
	return m.tellOfFaults(c)
}

func (m *countMerger) tellOfFaults(c *trail.Chunk) error {
	if d := c.Damage; d != nil {
		if d.Kind != trail.MissingFile { // which goes with the file before it
			if err := m.enter(d.Seqno); err != nil {
				return err
			}
		}
		m.Events.Damaged(d)
	}
	d := c.Unfinished
	if d == nil || !m.hasFile(d.Seqno) { // a scan may read on into a neighbouring file
		return nil
	}
	if err := m.enter(d.Seqno); err != nil {
		return err
	}
	m.Events.Unfinished(d)
	return nil
}

func (m *countMerger) hasFile(seqno int) bool {
	_, err := m.trail.Path(seqno)
	return err == nil
}

// joinTables counts the tables that a transaction from an earlier chunk touches in this one.
func (m *countMerger) joinTables(r *chunkCount) {
	for _, table := range r.head {
		if m.open != nil && !m.open[table.ID] {
			m.open[table.ID] = true
			m.lateTouches++
		}
	}
	if !r.begins {
		return
	}
	m.open = nil
	if r.counted {
		m.open = map[int]bool{}
		for _, table := range r.tail {
			m.open[table.ID] = true
		}
	}
}

// enter ends the file being counted and starts that one, unless they are the same.
func (m *countMerger) enter(seqno int) error {
	if m.path != "" {
		if seqno == m.seqno {
			return nil
		}
		if err := m.Events.EndFile(m.path, m.selected); err != nil {
			return err
		}
	}
	path, err := m.trail.Path(seqno)
	if err != nil {
		return err
	}
	m.path, m.seqno = path, seqno
	m.selected = 0
	m.files++
	m.Events.StartFile(path)
	return nil
}

// finish also tells of a newest file that is still empty, which no chunk shows.
func (m *countMerger) finish() error {
	if err := m.enter(m.trail.NewestSeqno()); err != nil {
		return err
	}
	return m.Events.EndFile(m.path, m.selected)
}
