package count

import (
	"maps"
	"slices"

	"logdump/trail"
)

// ByTable sums up the records of one trail by table. It keeps a short array
// for each table, with a slot for each kind of record seen, so that a record
// costs no search and no map. The zero value is empty; it belongs to one goroutine.
type ByTable struct {
	// Nameless counts the records whose table's definition is missing.
	Nameless int64

	tables []tableCount                    // by the table's ID, after one for records with no table
	slots  [trail.FileHeader + 1][2]uint16 // plus one, or 0 for a kind not seen yet
	kinds  []kind                          // by slot
}

type tableCount struct {
	volumes     []volume // by slot
	transaction int64    // the last that touched it
	name        string
}

// Add counts a record.
func (b *ByTable) Add(rec *trail.Record) {
	table, slot := b.find(rec)
	if table == nil || slot >= len(table.volumes) {
		table, slot = b.makeRoom(rec)
	}
	table.volumes[slot].add(rec)
}

// find returns where a record is counted. Either may be yet to make. It is small enough to be inlined.
func (b *ByTable) find(rec *trail.Record) (table *tableCount, slot int) {
	if t := rec.Table; t != nil && uint(t.ID+1) < uint(len(b.tables)) {
		table = &b.tables[t.ID+1]
	}
	return table, int(b.slots[rec.Type][side(rec)] - 1)
}

func side(rec *trail.Record) (before int) {
	if rec.IsBefore() {
		before = 1
	}
	return before
}

func (b *ByTable) makeRoom(rec *trail.Record) (*tableCount, int) {
	id, slot := 0, &b.slots[rec.Type][side(rec)]
	if *slot == 0 {
		b.kinds = append(b.kinds, kind{rec.Type, rec.IsBefore()})
		*slot = uint16(len(b.kinds))
	}
	if rec.Table != nil {
		id = rec.Table.ID + 1
	} else if rec.LostName() { // find never has a place for these, so each comes here
		b.Nameless++
	}
	for id >= len(b.tables) {
		b.tables = append(b.tables, tableCount{})
	}
	table := &b.tables[id]
	if rec.Table != nil {
		table.name = rec.Table.Name
	}
	for int(*slot) > len(table.volumes) {
		table.volumes = append(table.volumes, volume{})
	}
	return table, int(*slot) - 1
}

func (b *ByTable) each(visit func(table string, k kind, v volume)) {
	for _, table := range b.tables {
		for slot, v := range table.volumes {
			if v.records > 0 {
				visit(table.name, b.kinds[slot], v)
			}
		}
	}
}

// Table is the records of one name, which is "" for those that have none.
type Table struct {
	Name string
	*Tally
}

// Tables adds up what several workers have counted, in the order of the names.
func Tables(counted ...*ByTable) []Table {
	byName := map[string]*Tally{}
	for _, b := range counted {
		b.each(func(table string, k kind, v volume) { entry(byName, table).add(k, v) })
	}
	var tables []Table
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		tables = append(tables, Table{name, byName[name]})
	}
	return tables
}

// Transactions counts the different transactions of changes that come in order.
type Transactions struct {
	N           int64
	first, last trail.Position
}

// Add notes the transaction of a change.
func (t *Transactions) Add(tx *trail.Transaction) { t.Join(Transactions{1, tx.Start, tx.Start}) }

// Join adds those of the next chunk, the first of which may go on from this one.
func (t *Transactions) Join(next Transactions) {
	switch {
	case next.N == 0:
		return
	case t.N == 0:
		t.first = next.first
	case t.last == next.first:
		next.N--
	}
	t.N, t.last = t.N+next.N, next.last
}
