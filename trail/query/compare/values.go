package compare

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"logdump/trail/format"
	"logdump/trail/row"
)

// ChangeDifference is a change that is not the same in both trails.
type ChangeDifference struct {
	// First and Second give its operation, table, key and position, or are "" where the transaction has no more changes.
	First, Second string
	// Values is empty where the table or the operation differs.
	Values []ValueDifference

	sameRow bool // table, operation and key agree, so the changes that follow still pair up
}

// ValueDifference is a column with two values, as they are shown.
type ValueDifference struct{ Column, First, Second string }

func valueText(v row.Value) string { return string(row.AppendText(nil, v)) }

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

func nameOf(c *row.Change) string {
	if c == nil {
		return ""
	}
	return fmt.Sprintf("%s %s(%s) at %s", operation(c), c.Name, keyText(c), c.Position)
}

func keyText(c *row.Change) string {
	var values []string
	for _, cell := range c.Key(nil) {
		values = append(values, valueText(cell.Value))
	}
	return strings.Join(values, ", ")
}

// compareChange returns nil for equal changes. Unknown, if set, says why a difference may be only one of form.
func compareChange(a, b *row.Change, ordersDiffer bool) (d *ChangeDifference, unknown string) {
	if a == nil || b == nil {
		return &ChangeDifference{First: nameOf(a), Second: nameOf(b)}, ""
	}
	isRaw := a.Op == row.Raw || b.Op == row.Raw
	if a.Name != b.Name || !isRaw && operation(a) != operation(b) {
		if lacksName(a) || lacksName(b) {
			unknown = "the definition that names a table is missing"
		}
		return &ChangeDifference{First: nameOf(a), Second: nameOf(b)}, unknown
	}
	var values []ValueDifference
	differ := func(what string, kind row.Kind, x, y []byte) {
		if !bytes.Equal(x, y) {
			values = append(values, ValueDifference{what, valueText(row.Value{Kind: kind, Bytes: x}), valueText(row.Value{Kind: kind, Bytes: y})})
		}
	}
	switch {
	case a.Op == row.DDL && b.Op == row.DDL:
		differ("statement", row.Text, a.DDL.Get(format.TagStatement), b.DDL.Get(format.TagStatement))
	case isRaw || (a.Schema == nil) != (b.Schema == nil):
		formsDiffer := a.Type != b.Type || a.Apart || b.Apart
		if formsDiffer || ordersDiffer && !bytes.Equal(a.Data, b.Data) {
			return &ChangeDifference{}, UndecodedForm
		}
		differ("data", row.Opaque, a.Data, b.Data)
	default:
		values = differingValues(a, b)
	}
	if values == nil {
		return nil, ""
	}
	return &ChangeDifference{nameOf(a), nameOf(b), values, keyText(a) == keyText(b)}, ""
}

func lacksName(c *row.Change) bool { return c.Name == "" && c.Op != row.DDL }

// differingValues ignores a column that only one of two updates has in its
// before image, unless that hides a change of the key.
func differingValues(a, b *row.Change) (values []ValueDifference) {
	for _, before := range []bool{true, false} {
		x, y := a.After, b.After
		if before {
			x, y = a.Before, b.Before
		}
		isOldValue := before && a.Op == row.Update
		if isOldValue {
			x, y = a.Key(nil).Over(x, nil), b.Key(nil).Over(y, nil)
		}
		add := func(column string, first, second row.Value) {
			inOnlyOne := first.Kind == row.Absent || second.Kind == row.Absent
			if isOldValue && inOnlyOne || equal(first, second) {
				return
			}
			if isOldValue {
				column += " (before)"
			}
			values = append(values, ValueDifference{column, valueText(first), valueText(second)})
		}
		for _, cell := range x {
			add(a.Schema.Name(cell.Index), cell.Value, y.Get(sameColumn(cell.Index, a.Schema, b.Schema)))
		}
		for _, cell := range y {
			index := sameColumn(cell.Index, b.Schema, a.Schema)
			if !slices.ContainsFunc(x, func(c row.Cell) bool { return c.Index == index }) {
				add(b.Schema.Name(cell.Index), row.Value{}, cell.Value)
			}
		}
	}
	return values
}

// sameColumn returns the index in to of the column that has the same name or, if there is none, an index that no row has.
func sameColumn(index int, from, to *row.Schema) int {
	if to == nil || index < len(to.Columns) && to.Columns[index].Name == from.Columns[index].Name {
		return index
	}
	found := slices.IndexFunc(to.Columns, func(c row.Column) bool { return c.Name == from.Columns[index].Name })
	if found < 0 {
		return len(to.Columns)
	}
	return found
}

// equal also knows what two writers may store differently in a column whose
// type is not known: the filler of a NULL, and the order of a value's own length.
func equal(a, b row.Value) bool {
	if a.Equal(b) {
		return true
	}
	if a.Kind != row.Opaque || b.Kind != row.Opaque {
		return false
	}
	null := []byte{0xff, 0xff} // the indicator
	if bytes.HasPrefix(a.Bytes, null) && bytes.HasPrefix(b.Bytes, null) {
		return true
	}
	x, okX := withoutLength(a.Bytes)
	y, okY := withoutLength(b.Bytes)
	return okX && okY && bytes.Equal(x, y)
}

// withoutLength takes off the indicator of a value that is not NULL, and its length in either byte order.
func withoutLength(stored []byte) (value []byte, ok bool) {
	const prefix = 4 // two bytes of indicator, and two of length
	if len(stored) < prefix || stored[0] != 0 || stored[1] != 0 {
		return nil, false
	}
	value = stored[prefix:]
	length := uint16(len(value))
	return value, format.BigEndian.Uint16(stored[2:]) == length || format.LittleEndian.Uint16(stored[2:]) == length
}
