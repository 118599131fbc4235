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

const lostName trail.Doubt = "the definition that names the table is lost"

// ByTable sums up the records of one trail by table. It keeps a short array
// for each table, with a slot for each kind of record seen, so that a record
// costs no search and no map. The zero value is empty; it belongs to one goroutine.
type ByTable struct {
	decoding row.Settings // for the names in DDL
	nameless int64        // changes whose table's definition is missing

	byName  map[string]*tableCount
	recent  trail.TableCache[*tableCount]
	slots   [trail.FileHeader + 1][2]uint16 // by type and image: the slot plus one, or 0 for a kind not seen yet
	kinds   []kind                          // by slot
	decoder *row.Decoder
}

type tableCount struct {
	counts      []Volume // by slot
	onlyDDL     bool     // nothing else names it, so its name may lack the catalog
	transaction int64    // the countWorker's number for the last transaction that changed it

	definitions map[*trail.Table]bool
	newest      *trail.Table

	// The rest is kept by addChanges.
	first, last trail.Timestamp
	newestAt    trail.Position
}

// AddChange counts a change, but not its records. It takes the change's last record, as only that shows whether a key changes.
func (b *ByTable) AddChange(last *trail.Record) {
	table, slot := b.find(last)
	if table == nil || slot >= len(table.counts) {
		table, slot = b.placeChange(last)
		if last.LostName() {
			b.nameless++
		}
	}
	table.counts[slot].Changes++
}

// addChanges counts the selected changes with their records, times and definitions. The scan needs NeedOutcomes.
func (b *ByTable) addChanges(records []trail.Record) {
	for i := range records {
		rec := &records[i]
		if !rec.IsChange() || !rec.Selected() {
			continue
		}
		table, slot := b.find(rec)
		if table == nil || slot >= len(table.counts) {
			table, slot = b.placeChange(rec)
		}
		count := &table.counts[slot]
		if rec.Table != nil && rec.Change().Second == nil && rec.CountsAsChange() {
			count.addRecord(rec)
			count.Changes++
		} else {
			b.addUnusual(rec, count)
		}
		time := rec.Time()
		table.first = min(table.first, time)
		table.last = max(table.last, time)
		if rec.Table != nil {
			table.newestAt = rec.Position
		}
	}
}

// addUnusual counts a record that is abandoned, half of an update, or without a table.
func (b *ByTable) addUnusual(rec *trail.Record, count *Volume) {
	if !isBareDDL(rec) {
		count.addRecord(rec)
	}
	if rec.CountsAsChange() {
		b.AddChange(rec.Change().Last())
	}
}

// isBareDDL is true of DDL that names its table only in its data. It is a change of that table, but not one of its records.
func isBareDDL(rec *trail.Record) bool { return rec.Table == nil && rec.Type == trail.DDL }

// find returns where a record is counted, and is small enough to be inlined. If the table is nil, or the slot
// lies beyond its counts, the record needs place. A kind not seen yet has such a slot, as its uint16 0 wraps around.
func (b *ByTable) find(rec *trail.Record) (table *tableCount, slot int) {
	if rec.Table != nil {
		table, _ = b.recent.Get(rec.Table)
	}
	return table, int(b.slots[rec.Type][imageIndex(rec)] - 1)
}

func imageIndex(rec *trail.Record) (before int) {
	if rec.IsBefore() {
		before = 1
	}
	return before
}

// place is find for a record that has no place yet. One that names no table counts under "".
func (b *ByTable) place(rec *trail.Record) (*tableCount, int) {
	name := ""
	if rec.Table != nil {
		name = rec.Table.Name
	}
	table, slot := b.placeUnder(name, rec)
	table.onlyDDL = false
	if rec.Table != nil {
		b.recent.Put(rec.Table, table)
		table.newest = rec.Table
		table.definitions[rec.Table] = true
	}
	return table, slot
}

// placeChange is place, with DDL under the table that it is about.
func (b *ByTable) placeChange(rec *trail.Record) (*tableCount, int) {
	if isBareDDL(rec) {
		return b.placeUnder(b.tableOfDDL(rec), rec)
	}
	return b.place(rec)
}

func (b *ByTable) placeUnder(name string, rec *trail.Record) (*tableCount, int) {
	slot := &b.slots[rec.Type][imageIndex(rec)]
	if *slot == 0 {
		b.kinds = append(b.kinds, kind{rec.Type, rec.IsBefore()})
		*slot = uint16(len(b.kinds))
	}
	if b.byName == nil {
		b.byName = map[string]*tableCount{}
	}
	table := b.byName[name]
	if table == nil {
		table = &tableCount{onlyDDL: true, first: math.MaxInt64, last: math.MinInt64, definitions: map[*trail.Table]bool{}}
		b.byName[name] = table
	}
	for int(*slot) > len(table.counts) {
		table.counts = append(table.counts, Volume{})
	}
	return table, int(*slot) - 1
}

// tableOfDDL returns schema.table, or "" for DDL on anything but a table.
func (b *ByTable) tableOfDDL(rec *trail.Record) string {
	if b.decoder == nil {
		b.decoder = row.NewDecoder(b.decoding)
	}
	var change row.Change
	b.decoder.Decode(trail.Change{Record: rec}, &change)
	if object := string(change.DDL.Get(format.TagObjectType)); object != "" && !strings.EqualFold(object, "TABLE") {
		return ""
	}
	return change.Name
}

// each visits, kind by kind, the counts of the types that takes accepts.
func (b *ByTable) each(counts []Volume, takes func(trail.IOType) bool, visit func(kind, Volume)) {
	for slot, count := range counts {
		if count != (Volume{}) && takes(b.kinds[slot].ioType) {
			visit(b.kinds[slot], count)
		}
	}
}

// Table is what was counted under one name, which is "" for all that has no table.
type Table struct {
	Name string
	*Tally
	// First and Last are the earliest and the latest time, where records were counted too.
	First, Last trail.Timestamp

	parts []*tableCount
}

// Tables adds up what several workers have counted, in the order of the names. It adds the changes that lack a name to a coverage.
func Tables(coverage *trail.Coverage, counted ...*ByTable) []Table {
	fullNames := namesForDDL(counted)
	byName := map[string]Table{}
	for _, b := range counted {
		coverage.AddUndecoded(lostName, b.nameless)
		for name, part := range b.byName {
			if part.onlyDDL {
				name = cmp.Or(fullNames[name], name)
			}
			t, known := byName[name]
			if !known {
				t = Table{Name: name, Tally: new(Tally), First: part.first, Last: part.last}
			}
			b.each(part.counts, trail.IOType.IsChange, t.add)
			t.parts = append(t.parts, part)
			t.First = min(t.First, part.first)
			t.Last = max(t.Last, part.last)
			byName[name] = t
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b Table) int { return cmp.Compare(a.Name, b.Name) })
}

// namesForDDL maps a name as DDL has it, without the catalog, to the full name of a table that has records.
// A name that could mean several tables maps to itself.
func namesForDDL(counted []*ByTable) map[string]string {
	fullNames := map[string]string{}
	for _, b := range counted {
		for name, table := range b.byName {
			if table.onlyDDL {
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
