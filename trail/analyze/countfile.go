package analyze

import (
	"logdump/trail"
)

// fileResult is one file's share of a count, in terms that another goroutine can merge.
type fileResult struct {
	FileCount
	byName  []namedGroup
	bySlice map[sliceKey]*volume

	transactions, touches, suppressed int64
	// head is the tables changed before the first transaction that begins in the
	// file, and tail those of the last one, if that one is counted.
	begins bool
	head   []string
	tail   map[string]bool
}

type namedGroup struct {
	name string
	group
}

type sliceKey struct {
	slice int64
	recordKind
}

// fileCounter is the state of one goroutine of a count. It keeps each table's
// numbers in a short array with a slot for each kind of record seen, so that
// a record costs no search and no map.
type fileCounter struct {
	selector trail.Selector
	interval int64
	origin   trail.Timestamp

	tables perTable[tableCount]
	slots  [trail.FileHeader + 1][2]uint16 // 0 for a kind not seen yet
	kinds  []recordKind                    // by slot, less one

	*fileResult
	seen        []*tableCount
	transaction int64 // numbers the transactions; the file's head has a number of its own
	counted     bool
}

type tableCount struct {
	name        string
	volumes     []volume // by slot
	transaction int64    // the last that touched it
}

func (c *fileCounter) count(r *trail.Reader) (*fileResult, error) {
	f, err := r.File()
	if err != nil {
		return nil, err
	}
	c.fileResult = &fileResult{FileCount: FileCount{Path: f.Path}, bySlice: map[sliceKey]*volume{}}
	c.transaction++
	c.counted = false
	err = r.Walk(c.add, func(d *trail.Damage) error {
		if d.Kind == trail.InsideRecord {
			return d
		}
		c.Damages.Add(d)
		return nil
	})
	c.Unfinished = r.Unfinished()
	c.collect()
	return c.fileResult, err
}

func (c *fileCounter) add(rec *trail.Record) error {
	begins := rec.Begins()
	if c.selector != nil {
		if taken, err := c.selector(rec); !taken {
			c.suppressed++
			if begins {
				c.begins, c.counted = true, false
			}
			return err
		}
	}
	if begins {
		c.begins, c.counted = true, true
		c.transaction++
		c.transactions++
	}
	table, _ := c.tables.of(rec.Table)
	image := 0
	if rec.IsBefore() {
		image = 1
	}
	slot := int(c.slots[rec.Type][image])
	if slot == 0 || slot >= len(table.volumes) {
		slot = c.makeRoom(rec, table, image)
	}
	v := &table.volumes[slot]
	v.records++
	v.bytes += int64(rec.Len())

	if table.transaction != c.transaction && rec.Table != nil && rec.Type.IsChange() {
		table.transaction = c.transaction
		if c.counted {
			c.touches++
		} else if !c.begins {
			c.head = append(c.head, table.name)
		}
	}
	if c.interval > 0 {
		c.addToSlice(rec)
	}
	return nil
}

func (c *fileCounter) makeRoom(rec *trail.Record, table *tableCount, image int) int {
	slot := &c.slots[rec.Type][image]
	if *slot == 0 {
		c.kinds = append(c.kinds, groupOf(rec).recordKind)
		*slot = uint16(len(c.kinds))
	}
	if len(table.volumes) == 0 {
		c.seen = append(c.seen, table)
		if rec.Table != nil {
			table.name = rec.Table.Name
		}
	}
	for int(*slot) >= len(table.volumes) {
		table.volumes = append(table.volumes, volume{})
	}
	return int(*slot)
}

func (c *fileCounter) addToSlice(rec *trail.Record) {
	g := groupOf(rec)
	key := sliceKey{floorDiv(int64(rec.Time()-c.origin), c.interval), g.recordKind}
	v := entry(c.bySlice, key)
	v.records++
	v.bytes += g.bytes
}

func floorDiv(a, b int64) int64 {
	if a < 0 {
		a -= b - 1
	}
	return a / b
}

// collect moves the numbers of the tables that this file has into its result.
func (c *fileCounter) collect() {
	if c.counted {
		c.tail = map[string]bool{}
	}
	for _, table := range c.seen {
		for slot, v := range table.volumes {
			if v.records > 0 {
				c.byName = append(c.byName, namedGroup{table.name, group{c.kinds[slot-1], v}})
			}
		}
		table.volumes = table.volumes[:0]
		if c.counted && table.transaction == c.transaction {
			c.tail[table.name] = true
		}
	}
	c.seen = c.seen[:0]
}
