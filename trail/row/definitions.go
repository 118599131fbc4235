package row

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unique"

	"logdump/trail/charset"
	"logdump/trail/format"
	"logdump/trail/tablename"
)

// Described is one table of a DEFGEN file.
type Described struct {
	// Name has no quotes.
	Name string
	// Charset is the database's, or nil if the file names none.
	Charset *charset.Charset

	columns []describedColumn
}

// describedColumn shares what many columns have in common, as a file may describe thousands of wide tables.
type describedColumn struct {
	name string
	rest unique.Handle[format.Column]
}

// Describe returns a table with those columns. It does not keep their fetch offsets.
func Describe(name string, set *charset.Charset, columns []format.Column) *Described {
	d := &Described{Name: plainName(name), Charset: set, columns: make([]describedColumn, len(columns))}
	for i, c := range columns {
		d.columns[i].name = strings.Clone(c.Name)
		c.Name, c.FetchOffset = "", 0
		d.columns[i].rest = unique.Make(c)
	}
	return d
}

// Definition returns the table's columns, made anew at each call.
func (d *Described) Definition() *format.Definition {
	def := &format.Definition{Columns: make([]format.Column, len(d.columns))}
	for i, c := range d.columns {
		def.Columns[i] = c.rest.Value()
		def.Columns[i].Name = c.name
	}
	return def
}

// Definitions is the tables of DEFGEN files. The zero value has none.
type Definitions struct {
	tables map[string][]*Described // by name in upper case
}

// Add puts in a table, and reports whether it replaces one with other columns.
// Definitions that a decoder has must not be added to: use With.
func (d *Definitions) Add(table *Described) (differs bool) {
	if d.tables == nil {
		d.tables = map[string][]*Described{}
	}
	key := strings.ToUpper(table.Name)
	alike := []*Described{table} // the tables whose names differ only in case
	for _, other := range d.tables[key] {
		if other.Name != table.Name {
			alike = append(alike, other)
		} else {
			differs = !slices.Equal(other.columns, table.columns)
		}
	}
	d.tables[key] = alike
	return differs
}

// With returns the tables of both. Where both have a table, that of newer counts.
func (d Definitions) With(newer Definitions) Definitions {
	both := Definitions{maps.Clone(d.tables)}
	for _, table := range newer.All() {
		both.Add(table)
	}
	return both
}

// All returns the tables in the order of their names.
func (d Definitions) All() []*Described {
	all := slices.Concat(slices.Collect(maps.Values(d.tables))...)
	slices.SortFunc(all, func(a, b *Described) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

// Find returns the table of that name, or the only one that differs in case alone, or nil.
func (d Definitions) Find(name string) *Described {
	if d.tables == nil {
		return nil
	}
	name = plainName(name)
	alike := d.tables[strings.ToUpper(name)]
	for _, table := range alike {
		if table.Name == name || len(alike) == 1 {
			return table
		}
	}
	return nil
}

func plainName(name string) string { return strings.Join(tablename.Split(name), ".") }
