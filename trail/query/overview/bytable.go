package overview

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/tablename"
)

// ByTable sums up the records of one trail by table. It keeps a short array
// for each table, with a slot for each kind of record seen, so that a record
// costs no search and no map. The zero value is empty; it belongs to one goroutine.
type ByTable struct {
	// Decoding is for the names in DDL.
	Decoding row.Settings
	// Nameless counts the records whose table's definition is missing.
	Nameless int64

	byName map[string]*tableCount
	recent trail.TableCache[*tableCount]
	slots  [trail.FileHeader + 1][2]uint16 // by type and image: the slot plus one, or 0 for a kind not seen yet
	kinds  []kind                          // by slot

	decoder         *row.Decoder
	namelessChanges int64
}

type tableCount struct {
	counts      []kindCount // by slot
	transaction int64       // COUNT's number for the last that touched it

	// The rest is kept by AddChange.
	changes     Changes
	first, last trail.Timestamp
	definitions map[*trail.Table]bool
	newest      *trail.Table
	newestAt    trail.Position
}

// Add counts a record. One that names no table, as DDL does not, counts under "".
func (b *ByTable) Add(rec *trail.Record) { b.add(rec) }

// AddChange is Add for a selected record of a change, from a scan with NeedOutcomes. It also
// keeps the table's changes and times. DDL is a change of the table that it names, but is not among its records.
func (b *ByTable) AddChange(rec *trail.Record) {
	var table *tableCount
	if rec.Type == trail.DDL && rec.Table == nil {
		table = b.named(b.tableOfDDL(rec))
	} else {
		table = b.add(rec)
	}
	if rec.CountsAsChange() {
		table.changes.add(rec)
		if rec.LostName() {
			b.namelessChanges++
		}
	}
	time := rec.Time()
	table.first = min(table.first, time)
	table.last = max(table.last, time)
	if rec.Table == nil {
		return
	}
	if table.newest != rec.Table {
		table.newest = rec.Table
		table.definitions[rec.Table] = true
	}
	table.newestAt = rec.Position
}

func (b *ByTable) add(rec *trail.Record) *tableCount {
	table, slot := b.find(rec)
	if table == nil || slot >= len(table.counts) {
		table, slot = b.makeRoom(rec)
	}
	table.counts[slot].add(rec)
	return table
}

// find returns where a record is counted. Either may be yet to make. It is small enough to be inlined.
func (b *ByTable) find(rec *trail.Record) (table *tableCount, slot int) {
	if rec.Table != nil {
		table, _ = b.recent.Get(rec.Table)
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
	slot := &b.slots[rec.Type][side(rec)]
	if *slot == 0 {
		b.kinds = append(b.kinds, kind{rec.Type, rec.IsBefore()})
		*slot = uint16(len(b.kinds))
	}
	var table *tableCount
	if rec.Table == nil {
		table = b.named("")
	} else {
		table = b.named(rec.Table.Name)
		b.recent.Put(rec.Table, table)
	}
	if rec.LostName() { // find never has a place for these, so each comes here
		b.Nameless++
	}
	for int(*slot) > len(table.counts) {
		table.counts = append(table.counts, kindCount{})
	}
	return table, int(*slot) - 1
}

func (b *ByTable) named(name string) *tableCount {
	table := b.byName[name]
	if table != nil {
		return table
	}
	if b.byName == nil {
		b.byName = map[string]*tableCount{}
	}
	table = &tableCount{first: math.MaxInt64, last: math.MinInt64, definitions: map[*trail.Table]bool{}}
	b.byName[name] = table
	return table
}

// tableOfDDL returns schema.table, or "" for DDL on anything but a table.
func (b *ByTable) tableOfDDL(rec *trail.Record) string {
	if b.decoder == nil {
		b.decoder = row.NewDecoder(b.Decoding)
	}
	var change row.Change
	b.decoder.Decode(trail.Change{Record: rec}, &change)
	if object := string(change.DDL.Get(format.TagObjectType)); object != "" && !strings.EqualFold(object, "TABLE") {
		return ""
	}
	return change.Name
}

// each visits what was counted of a table, kind by kind.
func (b *ByTable) each(table *tableCount, visit func(kind, kindCount)) {
	for slot, count := range table.counts {
		if count.records > 0 {
			visit(b.kinds[slot], count)
		}
	}
}

// Table is what was counted under one name, which is "" for all that has no table.
type Table struct {
	Name string
	*Tally
	// Changes, and the earliest and the latest time, are known after AddChange.
	Changes     Changes
	First, Last trail.Timestamp
}

// Tables adds up what several workers have counted, in the order of the names.
func Tables(counted ...*ByTable) []Table {
	fullNames := namesForDDL(counted)
	byName := map[string]Table{}
	for _, b := range counted {
		for name, part := range b.byName {
			if len(part.counts) == 0 { // it has only DDL
				name = cmp.Or(fullNames[name], name)
			}
			t, known := byName[name]
			if !known {
				t = Table{Name: name, Tally: new(Tally), First: part.first, Last: part.last}
			}
			b.each(part, t.add)
			t.Changes.join(part.changes)
			t.First = min(t.First, part.first)
			t.Last = max(t.Last, part.last)
			byName[name] = t
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b Table) int { return cmp.Compare(a.Name, b.Name) })
}

// namesForDDL gives the tables that have records by their names in DDL, which lack the catalog.
// A name that could mean several stands for itself.
func namesForDDL(counted []*ByTable) map[string]string {
	fullNames := map[string]string{}
	for _, b := range counted {
		for name, table := range b.byName {
			if len(table.counts) == 0 {
				continue
			}
			short := tablename.WithoutCatalog(name)
			if other, known := fullNames[short]; known && other != name {
				name = short
			}
			fullNames[short] = name
		}
	}
	return fullNames
}
