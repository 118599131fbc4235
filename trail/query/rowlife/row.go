package rowlife

import (
	"bytes"
	"slices"

	"logdump/trail"
	"logdump/trail/row"
)

// Row is a row as last known. It also stands for its twins, as a change does not say which of them it takes.
type Row struct {
	// Last is its last change.
	Last Event
	// Twins counts the other rows that the trail shows to have its key.
	Twins int64
	// Asked says that it has, or last had, the key asked for.
	Asked bool
	// Contradicted says that it was changed after it was gone.
	Contradicted bool
	// Doubt says why the row may have changed since Last, or is "".
	Doubt Doubt
	// Cells has every column of the table's last definition.
	Cells []Cell

	schema *row.Schema
	number int64 // in the order of appearance
	// hadKey says that it has had the key asked for, and leftBehind that a twin has gone on without it.
	hadKey, leftBehind bool
}

// Cell is a column's last known value, which is Absent if no change has given one.
type Cell struct {
	Value
	Key bool
	// Stale says that a doubt lies after the change that gave the value, or that its twins have others.
	Stale bool

	stamp stamp
}

// redefine carries the values over to another definition, by the columns' names. A row that is gone stays as it was.
func (r *Row) redefine(schema *row.Schema) {
	if r == nil || r.schema == schema {
		return
	}
	if r.schema != nil && !r.Last.LeavesRow() {
		return
	}
	known := map[string]Cell{}
	for _, cell := range r.Cells {
		known[cell.Column] = cell
	}
	r.schema, r.Cells = schema, make([]Cell, len(schema.Columns))
	for i, column := range schema.Columns {
		r.Cells[i] = known[column.Name]
		r.Cells[i].Column, r.Cells[i].Key = column.Name, column.Key
	}
}

// apply takes in a change's values, and returns what it altered.
func (r *Row) apply(c *row.Change, now stamp) (altered []Alteration) {
	for _, cell := range c.Before {
		r.Cells[cell.Index].set(cell.Value, now)
	}
	for _, cell := range c.After {
		known := &r.Cells[cell.Index]
		before := known.Value.Value
		if known.stamp != now || c.Op == row.Insert && c.Type != trail.Upsert {
			before = row.Value{}
		}
		findsRow := known.Key && c.Op == row.Update && before.Kind == row.Absent // the value only says which row to update
		known.set(cell.Value, now)
		if !findsRow && !before.Equal(cell.Value) {
			altered = append(altered, Alteration{known.Column, before, cell.Value})
		}
	}
	return altered
}

func (c *Cell) set(v row.Value, now stamp) {
	c.Kind, c.Bytes = v.Kind, bytes.Clone(v.Bytes)
	c.stamp = now
}

// distrustLarge follows a piece of a large value. The piece does not say its column, so it may be any of text or bytes.
func (r *Row) distrustLarge() {
	for i, column := range r.schema.Columns {
		mayBeLarge := slices.Contains([]row.Kind{row.Text, row.Binary, row.BadText, row.Opaque}, column.Kind)
		if mayBeLarge && !column.Key {
			r.Cells[i].stamp = neverSure
		}
	}
}

// markStale marks the values that a doubt has followed.
func (r *Row) markStale(now stamp) {
	for i := range r.Cells {
		cell := &r.Cells[i]
		cell.Stale = cell.Kind != row.Absent && cell.stamp != now
	}
}

// truncate removes the row, with all its twins.
func (r *Row) truncate(truncated Event, now stamp) {
	r.Last, r.Contradicted = truncated, false
	r.Twins = 0
	r.markStale(now)
}

// takeOne returns one of the rows that r stands for, and the rest, which is nil if it has no twins.
func (r *Row) takeOne() (one, rest *Row) {
	if r.Twins == 0 {
		return r, nil
	}
	one = new(*r)
	one.Twins, one.Cells = 0, slices.Clone(r.Cells)
	r.Twins--
	return one, r
}

// join makes r stand for its twins too. It is sure only of the values that they all share.
func (r *Row) join(twins *Row) {
	r.Twins = twins.Twins + 1
	r.hadKey = r.hadKey || twins.hadKey
	for i, other := range twins.Cells {
		cell := &r.Cells[i]
		if cell.Key { // twins have equal keys, however those are stored
			continue
		}
		cell.stamp = min(cell.stamp, other.stamp)
		if !cell.Equal(other.Value.Value) {
			cell.stamp = neverSure
		}
	}
}
