package count

import (
	"sort"

	"logdump/trail"
)

// worker is one core's share of a count. It keeps the totals that need no order.
type worker struct {
	selector trail.Selector
	tables   ByTable
	slices   *sliceCounter
	whole    bool

	starts, touches, suppressed int64
	transaction                 int64 // numbers the transactions; a chunk's head has a number of its own
}

// result is what of a chunk depends on its neighbours.
type result struct {
	files        []fileCount
	transactions Transactions
	// head is the tables changed before the first transaction that begins in
	// the chunk, and tail those of the last one, if its start was taken.
	head, tail      []*trail.Table
	begins, counted bool
}

type fileCount struct {
	seqno   int
	records int64
}

func (w *worker) count(c *trail.Chunk, r *result) error {
	*r = result{files: r.files[:0], head: r.head[:0], tail: r.tail[:0]}
	w.transaction++
	for rest := c.Records; len(rest) > 0; {
		seqno := rest[0].Seqno
		n := sort.Search(len(rest), func(i int) bool { return rest[i].Seqno != seqno })
		suppressed, err := w.countRecords(rest[:n], r)
		r.files, rest = append(r.files, fileCount{seqno, int64(n) - suppressed}), rest[n:]
		if w.suppressed += suppressed; err != nil {
			return err
		}
	}
	return nil
}

// countRecords counts records of one file. With an error, it takes those that it has not come to for suppressed.
func (w *worker) countRecords(records []trail.Record, r *result) (suppressed int64, err error) {
	isPlain := w.selector == nil && w.slices == nil && !w.whole
	for i := range records {
		rec := &records[i]
		taken := isPlain
		if !taken {
			if taken, err = w.take(rec, r); err != nil {
				return suppressed + int64(len(records)-i), err
			}
		}
		if rec.Begins() {
			w.transaction++
			r.begins, r.counted, r.tail = true, taken, r.tail[:0]
			if taken {
				w.starts++
			}
		}
		if !taken {
			suppressed++
			continue
		}
		table, slot := w.tables.find(rec)
		if table == nil || slot >= len(table.volumes) {
			table, slot = w.tables.makeRoom(rec)
		}
		if table.volumes[slot].add(rec); table.transaction != w.transaction && rec.Table != nil && rec.IsChange() {
			table.transaction = w.transaction
			if r.counted {
				w.touches++
				r.tail = append(r.tail, rec.Table)
			} else if !r.begins {
				r.head = append(r.head, rec.Table)
			}
		}
	}
	return suppressed, nil
}

// take applies the filter, and counts a record that passes in the ways that most counts do without.
func (w *worker) take(rec *trail.Record, r *result) (bool, error) {
	if taken, err := w.selector.Takes(rec); !taken || err != nil {
		return false, err
	}
	if w.slices != nil {
		w.slices.add(rec)
	}
	if w.whole && rec.IsChange() {
		r.transactions.Add(rec.Transaction())
	}
	return true, nil
}

// merger goes through one trail's chunks in order.
type merger struct {
	*Counter
	trail *trail.Trail

	path         string // of the file being counted
	file         fileCount
	transactions Transactions
	open         map[int]bool // the tables of a counted transaction that may go on, by ID
}

func (m *merger) merge(c *trail.Chunk, r *result) error {
	m.transactions.Join(r.transactions)
	m.joinTables(r)
	records := c.Records
	for _, f := range r.files {
		if err := m.enter(f.seqno); err != nil {
			return err
		}
		n := len(records)
		for records[n-1].Seqno != f.seqno {
			n--
		}
		m.Events.Read(records[:n])
		m.file.records, records = m.file.records+f.records, records[n:]
	}
	if d := c.Damage; d != nil {
		if d.Kind != trail.MissingFile { // which goes with the file before it
			if err := m.enter(d.Seqno); err != nil {
				return err
			}
		}
		m.Events.Damaged(d)
	}
	if d := c.Unfinished; d != nil {
		if _, outside := m.trail.Path(d.Seqno); outside == nil {
			if err := m.enter(d.Seqno); err != nil {
				return err
			}
			m.Events.Unfinished(d)
		}
	}
	return nil
}

// joinTables counts the tables that a transaction from an earlier chunk touches in this one.
func (m *merger) joinTables(r *result) {
	for _, table := range r.head {
		if m.open != nil && !m.open[table.ID] {
			m.open[table.ID] = true
			m.counts.TablesTouched++
		}
	}
	if !r.begins {
		return
	}
	if m.open = nil; r.counted {
		m.open = map[int]bool{}
		for _, table := range r.tail {
			m.open[table.ID] = true
		}
	}
}

func (m *merger) enter(seqno int) (err error) {
	if m.path != "" {
		if seqno == m.file.seqno {
			return nil
		}
		if err := m.Events.EndFile(m.path, m.file.records); err != nil {
			return err
		}
	}
	if m.path, err = m.trail.Path(seqno); err == nil {
		m.file = fileCount{seqno: seqno}
		m.counts.Files++
		m.Events.StartFile(m.path)
	}
	return err
}

// finish also tells of a newest file that is still empty, which no chunk shows.
func (m *merger) finish() error {
	if err := m.enter(m.trail.NewestSeqno()); err != nil {
		return err
	}
	return m.Events.EndFile(m.path, m.file.records)
}
