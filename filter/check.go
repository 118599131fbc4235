package filter

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/tablename"
	"logdump/trail/text"
)

// This file is the one check of the names in a filter. A slip in a name selects
// nothing, and that would read as "this row never reached the trail".

// columnUse is a column that a program tests.
type columnUse struct {
	name ColumnName
	// accepts says why the test cannot be made on a kind of column. Nil accepts all.
	accepts func(row.Kind) error
}

// ColumnError is a column that no table has, or none with a type that suits its test.
type ColumnError struct {
	Name   ColumnName
	Reason string
	// Unknown says that no table has the name.
	Unknown bool
}

func (e *ColumnError) Error() string { return e.Reason }

// Check fails if the program names a column that none of the trails has, or has a pattern that matches a table only
// with a schema before it. It reads only until the definitions settle that: first the selections, then the rest.
func (p *Program) Check(ctx context.Context, selections ...trail.Selection) error {
	c := &check{columnNames: map[string]bool{}}
	for _, use := range p.whole.columns {
		c.columns = append(c.columns, soughtColumn{columnUse: use})
	}
	for _, use := range p.whole.tables {
		if !use.isBare && !strings.Contains(use.typed, ".") {
			c.tables = append(c.tables, soughtTable{tableUse: use})
		}
	}
	for _, described := range p.options.Decoding.Definitions.All() {
		if len(c.columns) > 0 {
			c.meetColumns(described.Definition().Columns)
		}
	}
	var rest []trail.Selection
	for _, s := range selections {
		for _, table := range s.Trail.Tables() {
			c.meet(table)
		}
		if s.Reach != trail.Everything || !s.IsFromStart() {
			rest = append(rest, trail.All(s.Trail))
		}
	}
	for _, s := range slices.Concat(selections, rest) {
		if c.done() {
			break
		}
		err := p.eachTable(ctx, s, func(table *trail.Table) bool {
			c.meet(table)
			return !c.done()
		})
		if err != nil {
			return err
		}
	}
	return c.failure()
}

// Resolve returns the program with each name that has no schema replaced by the one table of
// that name in the files which the selections read. It fails if there are several.
func (p *Program) Resolve(ctx context.Context, selections ...trail.Selection) (*Program, error) {
	bare, _ := partition(p.whole.tables, func(use tableUse) bool { return use.isBare })
	if len(bare) == 0 {
		return p, nil
	}
	names := map[string]bool{}
	for _, s := range selections {
		err := p.eachTable(ctx, s, func(table *trail.Table) bool {
			names[table.Name] = true
			return true
		})
		if err != nil {
			return nil, err
		}
	}
	resolved := *p
	resolved.tables = map[string]string{}
	sorted := slices.Sorted(maps.Keys(names))
	for _, use := range bare {
		found, _ := partition(sorted, use.matches)
		if len(found) > 1 {
			return nil, fmt.Errorf("%s could be %s; type it with its schema", use.typed, strings.Join(found[:min(len(found), 10)], " or "))
		}
		if len(found) == 1 {
			resolved.tables[use.typed] = found[0]
		}
	}
	return &resolved, nil
}

// boundsOnly passes over the files that its program does, and tests no record.
type boundsOnly struct{ *Program }

func (boundsOnly) Need() trail.Need { return trail.NeedRecords }

func (boundsOnly) NewTest() trail.Test {
	return func(*trail.Record) (bool, trail.Doubt, error) { return true, "", nil }
}

// eachTable visits the tables in the files that the selection reads under this program, until visit returns false.
func (p *Program) eachTable(ctx context.Context, s trail.Selection, visit func(*trail.Table) bool) error {
	s.Filter = nil
	if !p.MayTake(trail.Bounds{}) {
		s.Filter = boundsOnly{p}
	}
	// Each worker passes on the tables that are new to it.
	newWorker := func() trail.Work[[]*trail.Table] {
		var seen trail.TableCache[bool]
		return func(chunk *trail.Chunk, tables *[]*trail.Table) error {
			*tables = (*tables)[:0]
			for i := range chunk.Records {
				table := chunk.Records[i].Table
				if table == nil {
					continue
				}
				if _, known := seen.Get(table); !known {
					seen.Put(table, true)
					*tables = append(*tables, table)
				}
			}
			return nil
		}
	}
	_, err := trail.Read(trail.WithoutProgress(ctx), s.Scan(trail.NeedRecords), newWorker, func(_ *trail.Chunk, tables *[]*trail.Table) error {
		for _, table := range *tables {
			if !visit(table) {
				return trail.ErrStop
			}
		}
		return nil
	})
	if trail.AsDamage(err) != nil {
		return nil // it is for the command to report
	}
	return err
}

// Unmatched is a name that matches no table, with the table that it may be a slip for.
type Unmatched struct{ Name, Nearest string }

// Unmatched returns the names that match none of the tables which walks have met so far.
// That is no fault, as a table may have had no change.
func (p *Program) Unmatched(trails ...*trail.Trail) (unmatched []Unmatched) {
	const typedByHand = 50 // each name is tried on every table
	uses := p.whole.tables
	if len(uses) == 0 || len(uses) > typedByHand {
		return nil
	}
	var names []string
	for _, t := range trails {
		for _, table := range t.Tables() {
			names = append(names, table.Name)
		}
	}
	slices.Sort(names)
	for _, use := range uses {
		if !slices.ContainsFunc(names, use.matches) {
			unmatched = append(unmatched, Unmatched{use.typed, NearestTable(use.typed, names)})
		}
	}
	return unmatched
}

// NearestTable returns the one of some tables that a typed name may be a slip for, with a schema if that has one.
func NearestTable(typed string, tables []string) string {
	names := slices.Clone(tables)
	if !strings.Contains(typed, ".") {
		for i, name := range names {
			parts := tablename.Split(name)
			names[i] = parts[len(parts)-1]
		}
	}
	return text.Nearest(typed, names, text.Loosely)
}

// MatchesNoTable reports whether the program takes only the tables that it names, and walks have met none of those.
func (p *Program) MatchesNoTable(t *trail.Trail) bool {
	if p.include == nil || !p.include.ofTables {
		return false
	}
	if p.include.given(assumption{table: func(tableUse) bool { return false }}) != no {
		return false
	}
	tables := t.Tables()
	return len(tables) > 0 && !slices.ContainsFunc(tables, func(table *trail.Table) bool {
		return slices.ContainsFunc(p.include.tables, func(use tableUse) bool { return use.matches(table.Name) })
	})
}

// check is what has not been found yet.
type check struct {
	columns     []soughtColumn
	tables      []soughtTable
	columnNames map[string]bool
}

type soughtColumn struct {
	columnUse
	refusal error // by the first column of that name
}

type soughtTable struct {
	tableUse
	near string // a table that the pattern matches but for its schema
}

func (c *check) done() bool { return len(c.columns)+len(c.tables) == 0 }

func (c *check) meet(table *trail.Table) {
	c.tables = slices.DeleteFunc(c.tables, func(sought soughtTable) bool { return sought.matches(table.Name) })
	for i, sought := range c.tables {
		if (sought.near == "" || table.Name < sought.near) && sought.inAnySchema.Match(table.Name) {
			c.tables[i].near = table.Name
		}
	}
	if len(c.columns) > 0 {
		if def, err := table.Definition(); err == nil {
			c.meetColumns(def.Columns)
		}
	}
}

func (c *check) meetColumns(columns []format.Column) {
	left := c.columns[:0]
	for _, sought := range c.columns {
		if index := sought.name.find(len(columns), func(i int) string { return columns[i].Name }); index >= 0 {
			err := Predicate{accepts: sought.accepts}.Accepts(row.TypeOf(columns[index]).Kind)
			if err == nil {
				continue
			}
			if sought.refusal == nil {
				sought.refusal = err
			}
		}
		left = append(left, sought)
	}
	c.columns = left
	if len(left) > 0 {
		for _, column := range columns {
			c.columnNames[column.Name] = true
		}
	}
}

func (c *check) failure() error {
	for _, sought := range c.tables {
		if sought.near != "" {
			return fmt.Errorf("the table name %s has no schema, and so matches nothing; type %s, or *.%[1]s for any schema", sought.typed, sought.near)
		}
	}
	if len(c.columns) == 0 {
		return nil
	}
	name, refusal := c.columns[0].name, c.columns[0].refusal
	reason := fmt.Sprintf("no table has a column %q", name.Text)
	nearest := text.Nearest(name.Text, slices.Sorted(maps.Keys(c.columnNames)), text.Loosely)
	switch wrong, ofKind := errors.AsType[notOfKind](refusal); {
	case ofKind:
		reason = wrong.of("column " + name.Text)
	case refusal != nil:
		reason = refusal.Error()
	case len(c.columnNames) == 0:
		reason = fmt.Sprintf("cannot look for column %q: the trail defines no table; load a DEFGEN file with SOURCEDEFS first", name.Text)
	case nearest != "":
		reason += fmt.Sprintf("; did you mean %s?", nearest)
	}
	return &ColumnError{Name: name, Reason: reason, Unknown: refusal == nil && len(c.columnNames) > 0}
}
