// Package describe gives a table's columns, and how they change in the course of a trail.
package describe

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
)

// Question names the tables to describe.
type Question struct {
	Trail    *trail.Trail
	Decoding row.Settings
	// Match may be called from any goroutine.
	Match func(table string) bool
	// Read is given each chunk, in order, for its damage.
	Read func(*trail.Chunk)
}

// Table is all that a trail says of one table's columns.
type Table struct {
	Name string
	// Versions has the first definition, and each that differs from the one before.
	Versions []Version
	// LaterDDL is the statements that no other definition follows.
	LaterDDL []Statement
	// FromDefgen says that the trail does not define the table, and the one version is from SOURCEDEFS.
	FromDefgen bool

	last *trail.Table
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
func (t *Table) Differences(version int) []Difference {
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

type job struct {
	Question
	tables map[string]*Table
	ddl    []trail.Mark // the chunks that have some
}

// chunkTables is what a chunk has.
type chunkTables struct {
	tables []*trail.Record // each names a table in another form than the one before
	hasDDL bool
}

// Answer reads the whole trail, and returns the tables in the order of their names.
func (q Question) Answer(ctx context.Context) ([]*Table, error) {
	j := &job{Question: q, tables: map[string]*Table{}}
	scan := trail.Scan{Trail: q.Trail, From: q.Trail.Start()}
	if err := trail.Run(ctx, scan, j.newWorker, j.merge); err != nil {
		return nil, err
	}
	j.addDefgenOnly()
	tables := slices.SortedFunc(maps.Values(j.tables), func(a, b *Table) int { return cmp.Compare(a.Name, b.Name) })
	if len(j.ddl) == 0 || len(tables) == 0 {
		return tables, nil
	}
	scan.Again = j.ddl
	return tables, j.readDDL(trail.WithoutProgress(ctx), scan, tables)
}

func (j *job) newWorker() trail.Work[chunkTables] {
	type state struct {
		matches bool
		chunk   int // the last in which it was passed on
	}
	var known trail.TableCache[state]
	chunk := 0
	return func(c *trail.Chunk, s *chunkTables) error {
		s.tables, s.hasDDL = s.tables[:0], false
		chunk++
		for i := range c.Records {
			rec := &c.Records[i]
			if s.hasDDL = s.hasDDL || rec.Type == trail.DDL; rec.Table == nil {
				continue
			}
			table, ok := known.Get(rec.Table)
			if !ok {
				table.matches = j.Match(rec.Table.Name)
			} else if !table.matches || table.chunk == chunk {
				continue
			}
			if known.Put(rec.Table, state{table.matches, chunk}); table.matches {
				s.tables = append(s.tables, rec)
			}
		}
		return nil
	}
}

func (j *job) merge(c *trail.Chunk, s *chunkTables) error {
	for _, rec := range s.tables {
		j.add(rec.Table, rec.Position, rec.Time())
	}
	if s.hasDDL {
		j.ddl = append(j.ddl, c.Mark())
	}
	j.Read(c)
	return nil
}

func (j *job) add(table *trail.Table, at trail.Position, time trail.Timestamp) {
	t := j.tables[table.Name]
	if t == nil {
		t = &Table{Name: table.Name}
		j.tables[t.Name] = t
	}
	if t.last == table {
		return
	}
	version := Version{Position: at, Time: time, table: table, outside: j.Decoding.Definitions}
	t.last = table
	if columns, n := version.Columns(), len(t.Versions); columns != nil && (n == 0 || !slices.Equal(columns, t.Versions[n-1].Columns())) {
		_, err := table.Definition()
		t.Versions, t.FromDefgen = append(t.Versions, version), err != nil
	}
}

// addDefgenOnly adds the tables that only the DEFGEN files have.
func (j *job) addDefgenOnly() {
	used := map[*row.Described]bool{}
	for name := range j.tables {
		used[j.Decoding.Definitions.Find(name)] = true
	}
	for _, described := range j.Decoding.Definitions.All() {
		if j.Match(described.Name) && j.tables[described.Name] == nil && !used[described] {
			j.add(&trail.Table{Name: described.Name}, trail.Position{RBA: trail.NoRBA}, 0)
		}
	}
}

// readDDL gives each statement to the first version that follows it.
func (j *job) readDDL(ctx context.Context, scan trail.Scan, tables []*Table) error {
	byObject := map[string][]*Table{}
	for _, t := range tables {
		byObject[trail.WithoutCatalog(t.Name)] = append(byObject[trail.WithoutCatalog(t.Name)], t)
	}
	decoder, change := row.NewDecoder(j.Decoding), new(row.Change)
	return trail.Walk(ctx, scan, func(c *trail.Chunk) error {
		for i := range c.Records {
			rec := &c.Records[i]
			if rec.Type != trail.DDL {
				continue
			}
			decoder.Decode(trail.Change{Record: rec}, change)
			for _, t := range byObject[change.DDL.Object()] {
				list := &t.LaterDDL
				if next, _ := slices.BinarySearchFunc(t.Versions, rec.Position, func(v Version, at trail.Position) int {
					return j.Trail.Compare(v.Position, at)
				}); next < len(t.Versions) && !t.FromDefgen {
					list = &t.Versions[next].DDL
				}
				*list = append(*list, Statement{rec.Position, rec.Time(), string(change.DDL.Get(format.TagStatement))})
			}
		}
		return nil
	})
}
