package trail

import (
	"bytes"
	"slices"

	"logdump/trail/format"
)

// Need says what a walk works out for each record. More costs more.
type Need uint8

// What a walk can work out. Each includes those before it.
const (
	// NeedRecords gives records with their tables.
	NeedRecords Need = iota
	// NeedChanges gives [Record.Change], and [Record.Transaction] with its
	// head: Start, Time, HasStart, CSN and ID. The rest is right in the [Part] that Closes it.
	NeedChanges
	// NeedOutcomes gives all of the transaction, even if it is larger than a chunk.
	NeedOutcomes
)

// maxApart is how many other records may lie between the halves of an update,
// such as a new file's header and definitions. It bounds a scan's memory.
const maxApart = 1000

// Change is one change to a row: a record or, for an update that was written
// as a before image and an after image, two.
type Change struct {
	*Record
	// Second is the after image of such an update, or nil.
	Second *Record
}

// Change returns the change that the record is, or is half of.
func (r *Record) Change() Change {
	if r.other != nil && !r.IsBefore() {
		return Change{r.other, r}
	}
	return Change{r, r.other}
}

// Last returns the change's last record.
func (c Change) Last() *Record {
	if c.Second != nil {
		return c.Second
	}
	return c.Record
}

func (r *Record) mayBeFirstHalf() bool {
	if r.flags&(isBefore|isLast) != isBefore || r.Table == nil {
		return false
	}
	return r.Type == Update || r.Type == FieldComp
}

func (r *Record) mayBeSecondHalf() bool {
	if r.flags&(isBefore|isFirst) != 0 || r.Table == nil {
		return false
	}
	return r.Type.IsUpdate() && !r.Type.IsUnified()
}

// pairer is the one place that makes one update of two records, for the scan
// and the cursor. It belongs to one goroutine.
type pairer struct {
	registry *registry
	keys     TableCache[[]int]
}

// pair joins two changes that follow each other in a transaction, if they are the halves of one update.
func (p *pairer) pair(first, second *Record) {
	if !first.mayBeFirstHalf() || !second.mayBeSecondHalf() || !sameColumns(first.Table, second.Table) {
		return
	}
	keys, known := p.keys.Get(first.Table)
	if !known {
		keys = p.registry.keysOf(first.Table)
		p.keys.Put(first.Table, keys)
	}
	before, _, errFirst := first.UncheckedImages()
	oldKey, after, errSecond := second.UncheckedImages()
	if !second.Type.IsKeyUpdate() {
		oldKey = after
	}
	if errFirst == nil && errSecond == nil && !differIn(keys, before, oldKey) {
		first.other, second.other = second, first
	}
}

// sameColumns reports whether two definitions are of one table, and name the same columns.
func sameColumns(a, b *Table) bool {
	if a == b {
		return true
	}
	if a.ID != b.ID {
		return false
	}
	first, errFirst := a.Definition()
	second, errSecond := b.Definition()
	return errFirst == nil && errSecond == nil &&
		slices.EqualFunc(first.Columns, second.Columns, func(x, y format.Column) bool { return x.Name == y.Name })
}

// differIn reports whether both images hold one of the columns, with different values.
func differIn(columns []int, a, b format.Image) bool {
	for _, column := range columns {
		x, y := a.Value(column), b.Value(column)
		bothNull := isNull(x) && isNull(y) // their filler may differ
		if x == nil || y == nil || bothNull {
			continue
		}
		if !bytes.Equal(x, y) {
			return true
		}
	}
	return false
}

// isNull looks at the null indicator with which a column's value starts.
func isNull(value []byte) bool { return len(value) > 0 && value[0] != 0 }

// StartsChange is true of the first record of each change, selected or not.
func (r *Record) StartsChange() bool { return r.IsChange() && r.Change().Record == r }

// EndsChange is true of the last record of each change, selected or not. That record's type says what the change does.
func (r *Record) EndsChange() bool { return r.IsChange() && r.Change().Last() == r }
