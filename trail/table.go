package trail

import (
	"bytes"
	"encoding/binary"
	"errors"
	"reflect"
	"strings"
)

// ErrUndefined is returned for a table whose columns the trail does not give.
var ErrUndefined = errors.New("the trail does not define the table")

// Table is a table as defined at some point of a trail. It stays valid after
// its record. An altered table is a new *Table with the same ID; an unchanged
// one keeps its *Table from file to file.
type Table struct {
	// ID numbers the names of one Trail from 0, for use as a slice index.
	ID   int
	Name string
	// Database is nil where the trail does not describe it.
	Database *Database

	data   []byte
	order  ByteOrder
	parsed *Definition
	err    error
}

// Definition returns the table's columns. They are decoded on first use.
func (t *Table) Definition() (*Definition, error) {
	if t.data == nil {
		return nil, ErrUndefined
	}
	if t.parsed == nil && t.err == nil {
		t.parsed, t.err = parseDefinition(t.data, t.order)
	}
	return t.parsed, t.err
}

// SplitName cuts a table's name into catalog, schema and table, or as many
// of them as it has. A part in double quotes may hold dots.
func SplitName(name string) []string {
	var parts []string
	for more := true; more; {
		var part string
		if quoted, rest, closed := strings.Cut(name[min(1, len(name)):], `"`); closed && name[0] == '"' && (rest == "" || rest[0] == '.') {
			part = quoted
			_, name, more = strings.Cut(rest, ".")
		} else {
			part, name, more = strings.Cut(name, ".")
		}
		parts = append(parts, part)
	}
	return parts
}

// TableCache remembers a value for each table, faster than a map would.
// The zero value is empty.
type TableCache[T any] struct{ entries []cached[T] }

type cached[T any] struct {
	table *Table
	value T
}

// Get returns the value stored for this very table, if there is one.
func (c *TableCache[T]) Get(t *Table) (value T, ok bool) {
	if t.ID < len(c.entries) && c.entries[t.ID].table == t {
		return c.entries[t.ID].value, true
	}
	return value, false
}

// Put stores a value, in place of that of the table's earlier definition.
func (c *TableCache[T]) Put(t *Table, value T) {
	for t.ID >= len(c.entries) {
		c.entries = append(c.entries, cached[T]{})
	}
	c.entries[t.ID] = cached[T]{t, value}
}

// registry makes equal definitions share one value, so that memory depends on
// the number of tables and not of files.
type registry struct {
	tables    map[string]*tableVersions
	databases map[string]*Database
	recent    [256]*Table
}

type tableVersions struct {
	undefined Table
	latest    *Table
}

func (g *registry) versions(name []byte) *tableVersions {
	versions := g.tables[string(name)]
	if versions == nil {
		versions = &tableVersions{undefined: Table{ID: len(g.tables), Name: string(name)}}
		g.tables[versions.undefined.Name] = versions
	}
	return versions
}

// named returns the table of a record that spells out its name in that field.
// A few names make up most of a trail, and recent finds them faster than the map.
func (g *registry) named(field []byte) *Table {
	const tail = 8
	var recent **Table
	if last := len(field) - 1; last >= tail && field[last] == 0 {
		hash := (binary.LittleEndian.Uint64(field[last-tail:]) + uint64(last)) * 0x9e3779b97f4a7c15
		recent = &g.recent[hash>>56]
		if *recent != nil && (*recent).Name == string(field[:last]) {
			return *recent
		}
	}
	name, _, _ := bytes.Cut(field, nul)
	if len(name) == 0 {
		return nil
	}
	table := &g.versions(name).undefined
	if recent != nil {
		*recent = table
	}
	return table
}

func (g *registry) defined(name, data []byte, order ByteOrder, db *Database) *Table {
	versions := g.versions(name)
	if t := versions.latest; t != nil && t.Database == db && t.order == order && bytes.Equal(t.data, data) {
		return t
	}
	t := versions.undefined
	t.Database, t.data, t.order = db, bytes.Clone(data), order
	versions.latest = &t
	return &t
}

func (g *registry) database(db *Database) *Database {
	if db == nil {
		return nil
	}
	if !reflect.DeepEqual(g.databases[db.Name], db) {
		g.databases[db.Name] = db
	}
	return g.databases[db.Name]
}
