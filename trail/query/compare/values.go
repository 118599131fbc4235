package compare

import (
	"bytes"
	"cmp"
	"slices"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
)

// ChangeDifference is a change that is not the same in both trails.
type ChangeDifference struct {
	// First and Second are nil where the transaction has no more changes in that trail.
	First, Second *ChangeName
	// Values is empty where the table or the operation differs.
	Values []ValueDifference

	sameRow bool
}

// ChangeName says which change is meant.
type ChangeName struct {
	trail.Position
	Table, Operation string
	Key              []row.Value
}

// ValueDifference is a column with two values, either of which may be absent.
type ValueDifference struct {
	Column        string
	Before        bool // it is in the before image of an update
	First, Second row.Value
}

// operation is the same for every form of an update.
func operation(c *row.Change) string {
	switch c.Op {
	case row.Update:
		return "Update"
	case row.Truncate:
		return "Truncate"
	case row.DDL:
		return "DDL"
	}
	return c.Type.String()
}

func nameOf(c *row.Change) *ChangeName {
	if c == nil {
		return nil
	}
	name := &ChangeName{Position: c.Position, Table: c.Name, Operation: operation(c)}
	for _, cell := range c.Key(nil) {
		name.Key = append(name.Key, cloned(cell.Value))
	}
	return name
}

func cloned(v row.Value) row.Value { return row.Value{Kind: v.Kind, Bytes: bytes.Clone(v.Bytes)} }

// compareChange returns nil for equal changes. Unknown, if set, says why a difference may be only one of form.
func compareChange(a, b *row.Change, ordersDiffer bool) (d *ChangeDifference, unknown string) {
	if a == nil || b == nil || a.Name != b.Name || operation(a) != operation(b) && a.Op != row.Raw && b.Op != row.Raw {
		if a != nil && b != nil && (a.Name == "" && a.Op != row.DDL || b.Name == "" && b.Op != row.DDL) {
			unknown = "the definition that names a table is missing"
		}
		return &ChangeDifference{First: nameOf(a), Second: nameOf(b)}, unknown
	}
	var values []ValueDifference
	differ := func(what string, kind row.Kind, x, y []byte) {
		if !bytes.Equal(x, y) {
			values = append(values, ValueDifference{Column: what, First: cloned(row.Value{Kind: kind, Bytes: x}), Second: cloned(row.Value{Kind: kind, Bytes: y})})
		}
	}
	switch {
	case a.Op == row.DDL && b.Op == row.DDL:
		differ("statement", row.Text, a.DDL.Get(format.TagStatement), b.DDL.Get(format.TagStatement))
	case a.Op == row.Raw || b.Op == row.Raw || (a.Schema == nil) != (b.Schema == nil):
		if a.Type != b.Type || a.Apart || b.Apart || ordersDiffer && !bytes.Equal(a.Data, b.Data) {
			return &ChangeDifference{}, "a change is stored in another form, and cannot be decoded in both; SOURCEDEFS may help"
		}
		differ("data", row.Opaque, a.Data, b.Data)
	default:
		values = differingValues(a, b)
	}
	if values == nil {
		return nil, ""
	}
	d = &ChangeDifference{First: nameOf(a), Second: nameOf(b), Values: values}
	d.sameRow = slices.EqualFunc(d.First.Key, d.Second.Key, row.Value.Equal)
	return d, ""
}

// differingValues ignores a column that only one of two updates has in its
// before image, unless that hides a change of the key.
func differingValues(a, b *row.Change) (values []ValueDifference) {
	update := a.Op == row.Update
	for _, before := range []bool{true, false} {
		x, y := a.After, b.After
		if before {
			x, y = a.Before, b.Before
		}
		if before && update {
			x, y = a.Key(nil).Over(x, nil), b.Key(nil).Over(y, nil)
		}
		add := func(column string, first, second row.Value) {
			if optional := before && update && (first.Kind == row.Absent || second.Kind == row.Absent); !optional && !equal(first, second) {
				values = append(values, ValueDifference{column, before && update, cloned(first), cloned(second)})
			}
		}
		for _, cell := range x {
			add(a.Schema.Name(cell.Index), cell.Value, y.Get(sameColumn(cell.Index, a.Schema, b.Schema)))
		}
		for _, cell := range y {
			if !slices.ContainsFunc(x, hasIndex(sameColumn(cell.Index, b.Schema, a.Schema))) {
				add(b.Schema.Name(cell.Index), row.Value{}, cell.Value)
			}
		}
	}
	return values
}

func hasIndex(index int) func(row.Cell) bool {
	return func(c row.Cell) bool { return c.Index == index }
}

// sameColumn returns the index in to of the column that has the same name, or one that no row has.
func sameColumn(index int, from, to *row.Schema) int {
	if to == nil || index < len(to.Columns) && to.Columns[index].Name == from.Columns[index].Name {
		return index
	}
	found := slices.IndexFunc(to.Columns, func(c row.Column) bool { return c.Name == from.Columns[index].Name })
	return cmp.Or(found+1, len(to.Columns)+1) - 1
}

// equal also knows what two writers may store differently in a column whose
// type is not known: the filler of a NULL, and the order of a value's own length.
func equal(a, b row.Value) bool {
	x, y := a.Bytes, b.Bytes
	if a.Equal(b) || a.Kind != row.Opaque || b.Kind != row.Opaque || len(x) < 2 || len(y) < 2 {
		return a.Equal(b)
	}
	if string(x[:2]) == "\xff\xff" && string(y[:2]) == "\xff\xff" {
		return true
	}
	const prefix = 4
	if len(x) != len(y) || len(x) < prefix || x[0]|x[1]|y[0]|y[1] != 0 || x[2] != y[3] || x[3] != y[2] || !bytes.Equal(x[prefix:], y[prefix:]) {
		return false
	}
	own := uint16(len(x) - prefix)
	return format.BigEndian.Uint16(x[2:]) == own || format.BigEndian.Uint16(y[2:]) == own
}
