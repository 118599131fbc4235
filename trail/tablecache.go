package trail

import "logdump/trail/format"

// TableCache remembers a value for each table, faster than a map would.
// The zero value is empty. It belongs to one goroutine.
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

// CharsetCache is a TableCache for what depends on a table's character set. With
// no database record that comes from the file's header, so a value holds for one file.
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
