package overview

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/tablename"
)

// Description is all that a trail says of one table's columns.
type Description struct {
	Name string
	// Versions has the first definition, and each that differs from the one before.
	Versions []Version
	// LaterDDL is the statements that no other definition follows.
	LaterDDL []Statement
	// FromDefgen says that the trail does not define the table, and the one version is from SOURCEDEFS.
	FromDefgen bool
}

// Version is a definition, at the place where it comes into force.
type Version struct {
	trail.Position
	Time trail.Timestamp
	// DDL is the statements on the table since the version before.
	DDL []Statement

	table   *trail.Table
	outside row.Definitions
}

// Columns decodes the definition, which is not kept, as there may be thousands.
func (v *Version) Columns() Columns { return ColumnsOf(v.table, v.outside) }

// Differences returns what a version changes. The first has none.
func (t *Description) Differences(version int) []Difference {
	if version == 0 {
		return nil
	}
	return differences(t.Versions[version-1].Columns(), t.Versions[version].Columns())
}

// Statement is a DDL record.
type Statement struct {
	trail.Position
	Time trail.Timestamp
	Text string
}

type describer struct {
	trail    *trail.Trail
	decoding row.Settings
	match    func(table string) bool

	met    trail.TableCache[bool] // the definition that each table had last
	tables map[string]*Description
	ddl    []trail.Mark // the chunks that have some
}

// Describe reads a whole trail, and returns the tables whose names match, in the order of
// those. DDL is decoded in a second pass, once the tables are known.
func Describe(ctx context.Context, t *trail.Trail, decoding row.Settings, match func(table string) bool) ([]*Description, trail.Coverage, error) {
	d := &describer{trail: t, decoding: decoding, match: match, tables: map[string]*Description{}}
	scan := trail.All(t).Scan(trail.NeedRecords)
	coverage, err := trail.Read(ctx, scan, trail.NoWork, d.merge)
	if err != nil {
		return nil, coverage, err
	}
	d.addDefgenOnly()
	tables := slices.SortedFunc(maps.Values(d.tables), func(a, b *Description) int { return cmp.Compare(a.Name, b.Name) })
	if len(d.ddl) > 0 && len(tables) > 0 {
		scan.Again = d.ddl
		err = d.readDDL(trail.WithoutProgress(ctx), scan)
	}
	return tables, coverage, err
}

func (d *describer) merge(c *trail.Chunk, _ *struct{}) error {
	hasDDL := false
	for i := range c.Records {
		rec := &c.Records[i]
		if rec.Type == trail.DDL {
			hasDDL = true
		}
		if rec.Table == nil {
			continue
		}
		if _, met := d.met.Get(rec.Table); met {
			continue
		}
		d.met.Put(rec.Table, true)
		if d.match(rec.Table.Name) {
			d.add(rec.Table, rec.Position, rec.Time())
		}
	}
	if hasDDL {
		d.ddl = append(d.ddl, c.Mark())
	}
	return nil
}

// add keeps a definition if it differs from the table's last.
func (d *describer) add(table *trail.Table, at trail.Position, time trail.Timestamp) {
	t := entry(d.tables, table.Name)
	t.Name = table.Name
	version := Version{Position: at, Time: time, table: table, outside: d.decoding.Definitions}
	columns := version.Columns()
	if columns == nil {
		return
	}
	if n := len(t.Versions); n > 0 && slices.Equal(columns, t.Versions[n-1].Columns()) {
		return
	}
	t.Versions = append(t.Versions, version)
	_, err := table.Definition()
	t.FromDefgen = err != nil
}

// addDefgenOnly adds the tables that only the DEFGEN files have.
func (d *describer) addDefgenOnly() {
	used := map[*row.Described]bool{}
	for name := range d.tables {
		used[d.decoding.Definitions.Find(name)] = true
	}
	for _, described := range d.decoding.Definitions.All() {
		if d.match(described.Name) && d.tables[described.Name] == nil && !used[described] {
			d.add(&trail.Table{Name: described.Name}, trail.Position{RBA: trail.NoRBA}, 0)
		}
	}
}

func (d *describer) readDDL(ctx context.Context, scan trail.Scan) error {
	byObject := map[string][]*Description{}
	for name, t := range d.tables {
		object := tablename.WithoutCatalog(name)
		byObject[object] = append(byObject[object], t)
	}
	decoder := row.NewDecoder(d.decoding)
	var change row.Change
	return trail.Walk(ctx, scan, func(c *trail.Chunk) error {
		for i := range c.Records {
			rec := &c.Records[i]
			if rec.Type != trail.DDL {
				continue
			}
			decoder.Decode(trail.Change{Record: rec}, &change)
			for _, t := range byObject[change.DDL.Object()] {
				d.addStatement(t, Statement{rec.Position, rec.Time(), string(change.DDL.Get(format.TagStatement))})
			}
		}
		return nil
	})
}

// addStatement gives a statement to the first version that follows it.
func (d *describer) addStatement(t *Description, s Statement) {
	next, _ := slices.BinarySearchFunc(t.Versions, s.Position, func(v Version, at trail.Position) int {
		return d.trail.Compare(v.Position, at)
	})
	if next == len(t.Versions) || t.FromDefgen {
		t.LaterDDL = append(t.LaterDDL, s)
	} else {
		t.Versions[next].DDL = append(t.Versions[next].DDL, s)
	}
}
