package trail

import (
	"errors"
	"sync/atomic"

	"logdump/trail/format"
)

// ErrUndefined is returned for a table whose columns the trail does not give.
var ErrUndefined = errors.New("the trail does not define the table")

// Table is a table as defined at some point of a trail. It never changes, and
// stays valid after its record. An altered table is a new *Table with the same ID; an unchanged
// one keeps its *Table from file to file.
type Table struct {
	// ID numbers the names of one Trail from 0. See [PerTable].
	ID   int
	Name string
	// Database is nil where the trail does not describe it.
	Database *format.Database
	// Compiled is where package row keeps the table's schema, for all workers to share.
	Compiled atomic.Value

	data  []byte
	order format.ByteOrder
}

// Definition returns the table's columns. It decodes them at each call, as
// thousands of wide tables would otherwise take much memory.
func (t *Table) Definition() (*format.Definition, error) {
	if t.data == nil {
		return nil, ErrUndefined
	}
	return format.ParseDefinition(t.data, t.order)
}

// PerTable holds a value for each table's name, by Table.ID, faster than a map would.
// The zero value is empty. It belongs to one goroutine.
type PerTable[T any] []T

// At returns the table's value, which starts as zero. The pointer is valid until the next call.
func (p *PerTable[T]) At(t *Table) *T {
	for t.ID >= len(*p) {
		*p = append(*p, *new(T))
	}
	return &(*p)[t.ID]
}

// TableCache is a PerTable for what is worked out from a table's definition: it forgets the value when the table is altered.
type TableCache[T any] struct{ entries PerTable[cached[T]] }

type cached[T any] struct {
	table *Table
	value T
}

// Get returns the value stored for this very definition, if there is one.
func (c *TableCache[T]) Get(t *Table) (value T, ok bool) {
	if t.ID < len(c.entries) && c.entries[t.ID].table == t {
		return c.entries[t.ID].value, true
	}
	return value, false
}

// Put stores a value, in place of that of the table's earlier definition.
func (c *TableCache[T]) Put(t *Table, value T) { *c.entries.At(t) = cached[T]{t, value} }

// CharsetCache is a TableCache for what depends on a table's character set. With
// no database record, the file's header gives the set, so a value then holds for one file only.
type CharsetCache[T any] struct{ tables TableCache[inFile[T]] }

type inFile[T any] struct {
	header *format.Header
	value  T
}

// Get returns the value stored for the table of a record that has one.
func (c *CharsetCache[T]) Get(rec *Record) (value T, ok bool) {
	stored, ok := c.tables.Get(rec.Table)
	return stored.value, ok && (rec.Table.Database != nil || stored.header == rec.file.Header)
}

// Put stores a value for the record's table.
func (c *CharsetCache[T]) Put(rec *Record, value T) {
	c.tables.Put(rec.Table, inFile[T]{rec.file.Header, value})
}
