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
	// Versions has the first definition, and each that differs from the one before. It is empty if there is none.
	Versions []*Version
	// LaterDDL is the statements that no other definition follows.
	LaterDDL []Statement
}

// Version is a definition, at the place where it comes into force.
type Version struct {
	Table string
	trail.Position
	Time trail.Timestamp
	// DDL is the statements on the table since the version before.
	DDL []Statement
	// FromDefgen says that the trail does not define the table, so that this is from SOURCEDEFS.
	FromDefgen bool
	// Columns decodes the definition, which is not kept, as there may be thousands.
	Columns func() []format.Column

	previous *Version
}

// Differences returns what a version changes. The first has none.
func (v *Version) Differences() []Difference {
	if v.previous == nil {
		return nil
	}
	return differences(v.previous.Columns(), v.Columns())
}

// Statement is a DDL record.
type Statement struct {
	trail.Position
	Time trail.Timestamp
	Text string
}

// Describe reads a whole trail, and returns the tables whose names match, sorted by name.
// DDL is decoded in a second pass, once the tables are known.
func Describe(ctx context.Context, t *trail.Trail, decoding row.Settings, match func(table string) bool) ([]*Description, trail.Coverage, error) {
	defgen := decoding.Definitions
	byName := map[string]*Description{}
	var met trail.TableCache[bool] // the definition that each table had last
	var withDDL []trail.Mark
	scan := trail.All(t).Scan(trail.NeedRecords)
	coverage, err := trail.Read(ctx, scan, trail.NoWork, func(c *trail.Chunk, _ *struct{}) error {
		hasDDL := false
		for i := range c.Records {
			rec := &c.Records[i]
			hasDDL = hasDDL || rec.Type == trail.DDL
			if rec.Table == nil {
				continue
			}
			if _, known := met.Get(rec.Table); !known {
				met.Put(rec.Table, true)
				if match(rec.Table.Name) {
					entry(byName, rec.Table.Name).add(rec.Table, defgen, rec.Position, rec.Time())
				}
			}
		}
		if hasDDL {
			withDDL = append(withDDL, c.Mark())
		}
		return nil
	})
	if err != nil {
		return nil, coverage, err
	}

	// Some tables are only in the DEFGEN files.
	used := map[*row.Described]bool{}
	for name := range byName {
		used[defgen.Find(name)] = true
	}
	for _, described := range defgen.All() {
		if match(described.Name) && byName[described.Name] == nil && !used[described] {
			entry(byName, described.Name).add(&trail.Table{Name: described.Name}, defgen, trail.Position{RBA: trail.NoRBA}, 0)
		}
	}
	tables := slices.SortedFunc(maps.Values(byName), func(a, b *Description) int { return cmp.Compare(a.Name, b.Name) })
	if withDDL != nil && len(tables) > 0 {
		scan.Again = withDDL
		err = addDDL(trail.WithoutProgress(ctx), scan, row.NewDecoder(decoding), tables)
	}
	return tables, coverage, err
}

// add keeps a definition if it differs from the table's last.
func (d *Description) add(table *trail.Table, defgen row.Definitions, at trail.Position, time trail.Timestamp) {
	d.Name = table.Name
	_, undefined := table.Definition()
	v := &Version{Table: table.Name, Position: at, Time: time, FromDefgen: undefined != nil}
	v.Columns = func() []format.Column { return columnsOf(table, defgen) }
	if n := len(d.Versions); n > 0 {
		v.previous = d.Versions[n-1]
	}
	if columns := v.Columns(); columns != nil && (v.previous == nil || !slices.Equal(columns, v.previous.Columns())) {
		d.Versions = append(d.Versions, v)
	}
}

// addDDL gives each statement to the first version of its table that follows it.
func addDDL(ctx context.Context, scan trail.Scan, decoder *row.Decoder, tables []*Description) error {
	byObject := map[string][]*Description{}
	for _, d := range tables {
		object := tablename.WithoutCatalog(d.Name)
		byObject[object] = append(byObject[object], d)
	}
	var change row.Change
	return trail.Walk(ctx, scan, func(c *trail.Chunk) error {
		for i := range c.Records {
			rec := &c.Records[i]
			if rec.Type != trail.DDL {
				continue
			}
			decoder.Decode(trail.Change{Record: rec}, &change)
			for _, d := range byObject[change.DDL.Object()] {
				list := &d.LaterDDL
				next, _ := slices.BinarySearchFunc(d.Versions, rec.Position, func(v *Version, at trail.Position) int { return scan.Trail.Compare(v.Position, at) })
				if next < len(d.Versions) && !d.Versions[next].FromDefgen {
					list = &d.Versions[next].DDL
				}
				*list = append(*list, Statement{rec.Position, rec.Time(), string(change.DDL.Get(format.TagStatement))})
			}
		}
		return nil
	})
}
