package rowlife

import (
	"bytes"

	"logdump/trail"
	"logdump/trail/row"
)

// redefine carries the values over to another definition, by the columns' names. A row that is gone stays as it was.
func (r *Row) redefine(schema *row.Schema) {
	if r == nil || r.schema == schema || r.schema != nil && !r.Last.Leaves() {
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
func (r *Row) apply(c *row.Change, doubts int64) (altered []Alteration) {
	for _, cell := range c.Before {
		r.Cells[cell.Index].set(cell.Value, doubts)
	}
	for _, cell := range c.After {
		known := &r.Cells[cell.Index]
		before := known.Value.Value
		if known.doubts != doubts || c.Op == row.Insert && c.Type != trail.Upsert {
			before = row.Value{}
		}
		findsRow := known.Key && c.Op == row.Update && before.Kind == row.Absent
		if known.set(cell.Value, doubts); !findsRow && !before.Equal(cell.Value) {
			altered = append(altered, Alteration{known.Column, before, cell.Value})
		}
	}
	return altered
}

func (c *Cell) set(v row.Value, doubts int64) {
	c.Kind, c.Bytes, c.doubts, c.Differs = v.Kind, bytes.Clone(v.Bytes), doubts, false
}

// distrustLarge follows a piece of a large value. The piece does not say its column, so it may be any of text or bytes.
func (r *Row) distrustLarge() {
	for i, column := range r.schema.Columns {
		if !column.Key && (column.Kind == row.Text || column.Kind >= row.Binary) {
			r.Cells[i].doubts = -1
		}
	}
}

// markStale marks the values that a doubt has followed.
func (r *Row) markStale(doubts int64) {
	for i := range r.Cells {
		cell := &r.Cells[i]
		cell.Stale = cell.Kind != row.Absent && cell.doubts != doubts
	}
}
