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
	tables []tableCount                    // by the table's ID, after one for records with no table
	slots  [trail.FileHeader + 1][2]uint16 // 0 for a kind not seen yet
	kinds  []kind                          // by slot, less one
}

type tableCount struct {
	volumes     []volume // by slot
	transaction int64    // the last that touched it
	name        string
}

// Add counts a record.
func (b *ByTable) Add(rec *trail.Record) { b.add(rec) }

func (b *ByTable) add(rec *trail.Record) *tableCount {
	id, image := 0, 0
	if rec.Table != nil {
		id = rec.Table.ID + 1
	}
	if rec.IsBefore() {
		image = 1
	}
	slot := int(b.slots[rec.Type][image])
	if id >= len(b.tables) || slot == 0 || slot >= len(b.tables[id].volumes) {
		slot = b.makeRoom(rec, id, image)
	}
	table := &b.tables[id]
	table.volumes[slot].add(rec)
	return table
}

func (b *ByTable) makeRoom(rec *trail.Record, id, image int) int {
	slot := &b.slots[rec.Type][image]
	if *slot == 0 {
		b.kinds = append(b.kinds, kind{rec.Type, rec.IsBefore()})
		*slot = uint16(len(b.kinds))
	}
	for id >= len(b.tables) {
		b.tables = append(b.tables, tableCount{})
	}
	table := &b.tables[id]
	if rec.Table != nil {
		table.name = rec.Table.Name
	}
	for int(*slot) >= len(table.volumes) {
		table.volumes = append(table.volumes, volume{})
	}
	return int(*slot)
}

func (b *ByTable) each(visit func(table string, k kind, v volume)) {
	for _, table := range b.tables {
		for slot, v := range table.volumes {
			if v.records > 0 {
				visit(table.name, b.kinds[slot-1], v)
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
