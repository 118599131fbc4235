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
	"logdump/trail/text"
)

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

// Check fails if the program names a column that none of the trails has, or a
// table without its schema. Such a slip would read as "that row never reached the trail".
// It scans only for what the definitions met so far do not settle, and only until they do.
func (p *Program) Check(ctx context.Context, trails ...*trail.Trail) error {
	whole := p.whole()
	c := &check{columnNames: map[string]bool{}}
	for _, use := range whole.columns {
		c.columns = append(c.columns, soughtColumn{columnUse: use})
	}
	for _, pattern := range whole.tables {
		if !strings.Contains(pattern.Text, ".") {
			c.tables = append(c.tables, soughtTable{TablePattern: pattern, inAnySchema: NewTablePattern("*." + pattern.Text)})
		}
	}
	for _, described := range p.options.Decoding.Definitions.All() {
		if len(c.columns) > 0 {
			c.meetColumns(described.Definition().Columns)
		}
	}
	for _, t := range trails {
		for _, table := range t.Tables() {
			c.meet(table)
		}
	}
	for _, t := range trails {
		if err := c.scan(ctx, t); err != nil {
			return err
		}
	}
	return c.failure()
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
	TablePattern
	inAnySchema TablePattern
	near        string // a table that the pattern matches but for its schema
}

func (c *check) done() bool { return len(c.columns)+len(c.tables) == 0 }

func (c *check) scan(ctx context.Context, t *trail.Trail) error {
	if c.done() {
		return nil
	}
	// Each worker passes on the tables that are new to it.
	newWorker := func() trail.Work[[]*trail.Table] {
		var seen trail.TableCache[bool]
		return func(chunk *trail.Chunk, tables *[]*trail.Table) error {
			*tables = (*tables)[:0]
			for i := range chunk.Records {
				if table := chunk.Records[i].Table; table != nil {
					if _, known := seen.Get(table); !known {
						seen.Put(table, true)
						*tables = append(*tables, table)
					}
				}
			}
			return nil
		}
	}
	err := trail.Run(ctx, trail.Scan{Trail: t, From: t.Start()}, newWorker, func(_ *trail.Chunk, tables *[]*trail.Table) error {
		for _, table := range *tables {
			c.meet(table)
		}
		if c.done() {
			return trail.ErrStop
		}
		return nil
	})
	if trail.AsDamage(err) != nil {
		return nil // it is for the command to report
	}
	return err
}

func (c *check) meet(table *trail.Table) {
	c.tables = slices.DeleteFunc(c.tables, func(sought soughtTable) bool { return sought.Match(table.Name) })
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
			err := Predicate{accepts: sought.accepts}.Accepts(row.KindOf(columns[index]))
			if err == nil {
				continue
			} else if sought.refusal == nil {
				sought.refusal = err
			}
		}
		left = append(left, sought)
	}
	if c.columns = left; len(left) > 0 {
		for _, column := range columns {
			c.columnNames[column.Name] = true
		}
	}
}

func (c *check) failure() error {
	for _, sought := range c.tables {
		if sought.near != "" {
			return fmt.Errorf("the table name %s has no schema, and so matches nothing; type %s, or %s for any schema", sought.Text, sought.near, sought.inAnySchema.Text)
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
