package trail

import (
	"bytes"
	"math"
	"slices"
	"sort"

	"logdump/trail/format"
)

// From release 12.2 on a change names its table by an index, and a metadata record earlier in the
// same file gives that index a name and columns. An altered table is defined again, under the same index
// or a new one. So a change's table is the latest definition of its index before it, and the catalog
// of a file keeps them all, in order. Damage between the two may have held a newer one. The change is
// then in doubt.
//
// A disk block that was written to the wrong place shows as sound records between two damaged stretches, each across
// the edge of a sector. Its definitions are another file's, and would give this file's later changes the wrong tables.
// So they are withdrawn at the second stretch, and those changes have no table.

// definition is a metadata record's place in its file. It never changes.
type definition struct {
	rba      int64
	number   int // its index, or 0 where that cannot be told
	table    *Table
	database *format.Database
	parent   *definition // a table's database record
	base     *definition // what a reference refers to
	// doubtFrom is where a Writer has marked that damage lay in its source, or 0.
	doubtFrom int64
}

// catalog is the definitions of one file, up to some point. Any goroutine can read a snapshot.
type catalog struct {
	tables   []versions    // by table index
	metadata []*definition // in file order
	holes    []int64       // where damage may have swallowed a definition
}

// versions is the definitions of one table index, in file order.
type versions struct {
	all []*definition
	// For the quick path of nameAll: a record after quickAfter has the last definition, and its table.
	quickAfter int64
	last       *definition
	table      *Table
}

// name gives a record its table.
func (c *catalog) name(rec *Record, names *nameCache) {
	rec.tx, rec.other = nil, nil
	if rec.flags&isIndexed == 0 {
		c.nameInline(rec, names)
		return
	}
	def := c.table(int(rec.index), rec.RBA)
	rec.setDefinition(def)
	if def == nil {
		return
	}
	isMarked := 0 < def.doubtFrom && def.doubtFrom <= rec.RBA
	if isMarked || c.hasHole(def.rba, rec.RBA) {
		rec.flags |= isInDoubt
	}
}

// nameAll is name for the records of a range, most of which need no search.
func (c *catalog) nameAll(records []Record, f *File, names *nameCache) {
	var quick []versions // none if there are holes, as any record may then be in doubt
	if len(c.holes) == 0 {
		quick = c.tables
	}
	for i := range records {
		rec := &records[i]
		number := int(rec.index)
		if rec.flags&isIndexed != 0 && number < len(quick) && quick[number].quickAfter < rec.RBA {
			rec.Table, rec.definition = quick[number].table, quick[number].last
			rec.file = f
			rec.tx, rec.other = nil, nil
			continue
		}
		rec.file = f
		c.name(rec, names)
	}
}

// nameInline is name for a record that has no table index.
func (c *catalog) nameInline(rec *Record, names *nameCache) {
	switch rec.Type {
	case Metadata:
		def := lastUpTo(c.metadata, rec.RBA)
		if def != nil && def.rba != rec.RBA {
			def = nil
		}
		rec.setDefinition(def)
	case FileHeader:
		rec.setDefinition(nil)
	default:
		rec.definition, rec.Table = nil, names.table(rec.nameField())
	}
}

func (r *Record) setDefinition(def *definition) {
	r.definition, r.Table = def, nil
	if def != nil {
		r.Table = def.table
	}
}

// table returns the definition of that index that is in force at rba, or nil.
func (c *catalog) table(number int, rba int64) *definition {
	if number >= len(c.tables) {
		return nil
	}
	def := lastUpTo(c.tables[number].all, rba)
	if def == nil || def.table == nil { // withdrawn
		return nil
	}
	return def
}

// lastUpTo returns the last of the definitions that lies at or before rba, or nil.
func lastUpTo(definitions []*definition, rba int64) *definition {
	i := len(definitions)
	if i > 0 && definitions[i-1].rba > rba {
		i = sort.Search(i, func(i int) bool { return definitions[i].rba > rba })
	}
	if i == 0 {
		return nil
	}
	return definitions[i-1]
}

func (c *catalog) hasHole(from, to int64) bool {
	i, _ := slices.BinarySearch(c.holes, from)
	return i < len(c.holes) && c.holes[i] < to
}

// catalogBuilder adds to a catalog, and leaves its snapshots as they were.
type catalogBuilder struct {
	catalog
	databases []*definition
	damaged   bool
	// blockFrom is where the last damage lay, if a stray block may start there, or else 0.
	blockFrom int64
	shared    int // how many of the tables a snapshot can see
}

func (b *catalogBuilder) snapshot() catalog {
	b.shared = len(b.tables)
	return b.catalog
}

// clone clips the slices, so that neither builder appends into the memory of the other.
func (b *catalogBuilder) clone() catalogBuilder {
	tables := slices.Clone(b.tables)
	for i := range tables {
		tables[i].all = slices.Clip(tables[i].all)
	}
	return catalogBuilder{
		catalog:   catalog{tables, slices.Clip(b.metadata), slices.Clip(b.holes)},
		databases: slices.Clip(b.databases),
		damaged:   b.damaged,
		blockFrom: b.blockFrom,
	}
}

func (b *catalogBuilder) noteDamage(rba int64, mayHoldDefinition bool) {
	b.damaged = true
	// Only the first hole after a definition matters.
	if n := len(b.metadata); mayHoldDefinition && n > 0 && !b.hasHole(b.metadata[n-1].rba, rba) {
		b.holes = append(b.holes, rba)
	}
}

// noteBlockEdge is told of each damaged stretch. One with a whole sector of zeros has another cause.
func (b *catalogBuilder) noteBlockEdge(rba int64, stretch []byte) {
	const sector, longestBlock = 512, 1 << 20
	isInOneSector := rba/sector == (rba+int64(len(stretch)))/sector
	if isInOneSector || bytes.Contains(stretch, make([]byte, sector)) {
		return
	}
	from := b.blockFrom
	b.blockFrom = rba
	if from == 0 || rba-from > longestBlock {
		return
	}
	for number, v := range b.tables {
		if v.last != nil && v.last.rba > from {
			b.setLatest(&definition{rba: rba}, number)
			b.tables[number].quickAfter = math.MaxInt64
		}
	}
}

// define enters a metadata record that a walk meets for the first time.
func (b *catalogBuilder) define(rec *Record, tables *registry) {
	database, number := rec.MetadataIndexes()
	def := &definition{rba: rec.RBA, doubtFrom: rec.doubtFrom()}
	data := rec.Data()
	switch rec.MetadataKind() {
	case DatabaseMetadata:
		db, _ := format.ParseDatabase(rec.Data(), rec.Order()) // after an error, its tables have no Database
		def.database = tables.database(db)
		def.number = database
		b.databases = append(b.databases, def)
		b.metadata = append(b.metadata, def)
		return
	case TableMetadata: // its columns are its own data
	case ReferenceMetadata:
		def.base = b.table(number, rec.RBA)
		data = nil
		if def.base != nil {
			data = def.base.table.data
		}
		number = max(len(b.tables), 1) // a reference's own index is not stored: it is the highest so far, plus one
	default:
		return
	}
	for _, parent := range slices.Backward(b.databases) {
		if parent.number == database {
			def.parent, def.database = parent, parent.database
			break
		}
	}
	name, _, _ := bytes.Cut(rec.nameField(), []byte{0})
	def.table = tables.defined(name, data, rec.order, def.database)
	b.metadata = append(b.metadata, def)
	if !b.damaged || rec.MetadataKind() != ReferenceMetadata { // after damage, the highest index so far is not known
		b.setLatest(def, number)
	}
}

// setLatest makes def the latest definition of that index.
func (b *catalogBuilder) setLatest(def *definition, number int) {
	if number < b.shared { // a worker may be reading that entry
		b.tables = slices.Clone(b.tables)
		b.shared = 0
	}
	for number >= len(b.tables) {
		b.tables = append(b.tables, versions{})
	}
	def.number = number
	b.tables[number] = versions{all: append(b.tables[number].all, def), quickAfter: def.rba, last: def, table: def.table}
	if def.doubtFrom > 0 {
		b.tables[number].quickAfter = math.MaxInt64 // never: the quick path does not look for the mark
	}
}
