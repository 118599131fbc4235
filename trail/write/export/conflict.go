package export

import (
	"slices"

	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/text"
)

// This file decides which rows of an undo have a conflict.
//
// The script runs on the rows as the trail's end leaves them, and finds each by its key. So the watch
// follows every key that the script will use, from the first reverted change on. A key that a reverted
// change leaves on a row must stay on that row, and a key that it frees must stay free.
//
// Reverted changes may also pass a key on: row A gives it up, and row B takes it. A then
// gets its key back only if B is reverted too, so if B is left out, A must be as well.

// Cause is what a later change does to a row that an undo reverts.
type Cause uint8

// The causes of a conflict. Only the first can be overwritten.
const (
	ValueChanged Cause = iota
	RowDeleted
	RowRekeyed
	RowTruncated
	KeyTaken
	// KeyKept is a change in the scope that gives the key to a row which is left out.
	KeyKept
)

// Conflict is a row that cannot be reverted as it is, and the later change that is the cause.
type Conflict struct {
	Table string
	// Key is the row's after its last reverted change, as in "ID = 5".
	Key   string
	Cause Cause
	// Column is the one that has another value.
	Column string
	At     trail.Position
	Time   trail.Timestamp
}

// ConflictError refuses an undo.
type ConflictError struct {
	// Rows is in the order of their first reverted changes.
	Rows []Conflict
	// Incomplete says why there may be more, or is nil.
	Incomplete *IncompleteError
}

func (e *ConflictError) Error() string {
	return text.Count(len(e.Rows), "row") + " changed again later"
}

// CanOverwrite reports whether all the rows are still there, under their keys.
func (e *ConflictError) CanOverwrite() bool {
	return !slices.ContainsFunc(e.Rows, func(c Conflict) bool { return c.Cause != ValueChanged })
}

// rowChange is a row event, with what the watch needs of its values.
type rowChange struct {
	trail.Change
	effect row.Effect
	table  string
	schema *row.Schema
	// reverted says that the change is in the script.
	reverted bool
	// These are empty where there is no such row, where it may have twins, and for a reverted change that need not be watched.
	oldKey, newKey string
	keyText        string // only if it is reverted
	values         []setValue
}

// changesNothing holds for an update that sets each column to the value that it had. Its undo has no statement.
func (c *rowChange) changesNothing() bool {
	return c.effect == row.Updates && !slices.ContainsFunc(c.values, func(v setValue) bool { return v.differs })
}

// setValue is a column of a change's after image, other than its key.
type setValue struct {
	columnValue
	index int32
	// differs is false where the before image shows the same value.
	differs bool
}

// columnValue holds hashes, to save memory. If a collision hides a conflict, the script's own WHERE still finds it.
type columnValue struct{ name, value uint32 }

// watchedRow is a row that the script reverts.
type watchedRow struct {
	table   *watchedTable
	keyText string
	// expected is what the script takes the reverted columns to hold.
	expected []columnValue
	// inserted says that the script deletes it, so that every column counts.
	inserted bool
	conflict *Conflict
	// waiting is the rows whose old keys this row has taken.
	waiting []waiter
}

type waiter struct {
	row *watchedRow
	// The change that took the key.
	at   trail.Position
	time trail.Timestamp
}

// keyUse says which row holds a key, or needs it back.
type keyUse struct {
	row   *watchedRow
	freed bool
}

type watchedTable struct {
	name string
	// schema is the table's at its first reverted change.
	schema *row.Schema
	keys   map[string]keyUse
}

// revertedChange is a change of the script. It is left out if its row is.
type revertedChange struct {
	row          *watchedRow
	at           trail.Position
	transaction  *revertedTransaction
	op           row.Operation
	hasStatement bool
}

// revertedTransaction counts the statements of a transaction, watched or not.
type revertedTransaction struct {
	start               trail.Position
	statements, leftOut int64
}

// watch follows the rows of an undo through the trail.
type watch struct {
	// overwrite makes a changed value no conflict.
	overwrite   bool
	rows        []*watchedRow
	changes     []revertedChange
	transaction *revertedTransaction // the last
}

// revert takes in a change of the script.
func (w *watch) revert(table *watchedTable, c *rowChange) {
	if start := c.Transaction().Start; w.transaction == nil || w.transaction.start != start {
		w.transaction = &revertedTransaction{start: start}
	}
	hasStatement := !c.changesNothing()
	if hasStatement {
		w.transaction.statements++
	}
	if c.oldKey == "" && c.newKey == "" {
		return
	}
	use := table.keys[c.oldKey]
	r := use.row
	if r == nil || use.freed {
		if !hasStatement {
			return
		}
		r = &watchedRow{table: table, inserted: c.effect == row.Inserts}
		w.rows = append(w.rows, r)
	}
	r.keyText = c.keyText
	w.changes = append(w.changes, revertedChange{r, c.Position, w.transaction, row.OperationOf(c.Last().Type), hasStatement})
	r.expect(c.values)

	if c.oldKey != "" && c.oldKey != c.newKey {
		table.keys[c.oldKey] = keyUse{row: r, freed: true}
	}
	if c.newKey == "" {
		r.expected = nil
		return
	}
	if earlier := table.keys[c.newKey].row; earlier != nil && earlier != r {
		r.waiting = append(r.waiting, waiter{earlier, c.Position, c.Time()})
	}
	table.keys[c.newKey] = keyUse{row: r}
}

// expect notes the values that a reverted change leaves.
func (r *watchedRow) expect(values []setValue) {
	earlier := r.expected
	for i, v := range values {
		if !v.differs {
			continue
		}
		if at := place(earlier, v.name, i); at >= 0 {
			r.expected[at] = v.columnValue
		} else {
			r.expected = append(r.expected, v.columnValue)
		}
	}
}

// place returns where a column is among some values, or -1. Where images are whole, it is in its usual place.
func place(values []columnValue, name uint32, usual int) int {
	if usual < len(values) && values[usual].name == name {
		return usual
	}
	return slices.IndexFunc(values, func(v columnValue) bool { return v.name == name })
}

// keep takes in a later change that the script does not revert.
func (w *watch) keep(table *watchedTable, c *rowChange) {
	if c.effect == row.Truncates {
		for _, use := range table.keys {
			use.row.refuse(RowTruncated, c)
		}
		table.keys = map[string]keyUse{}
		return
	}
	from, to := table.keys[c.oldKey], table.keys[c.newKey]
	if c.Type == trail.Upsert && to.row != nil && !to.freed {
		w.compareValues(to.row, c)
		return
	}
	if to.row != nil && c.newKey != c.oldKey {
		to.row.refuse(KeyTaken, c)
		delete(table.keys, c.newKey)
	}
	switch {
	case from.row == nil:
	case from.freed: // a row has the key, though the trail does not show how it came
		from.row.refuse(KeyTaken, c)
	case c.effect == row.Updates:
		w.compareValues(from.row, c)
	case c.effect == row.Deletes:
		from.row.refuse(RowDeleted, c)
		delete(table.keys, c.oldKey)
	default:
		from.row.refuse(RowRekeyed, c)
		delete(table.keys, c.oldKey)
		if c.newKey != "" {
			table.keys[c.newKey] = from // its later reverted changes go with it
		}
	}
}

func (w *watch) compareValues(r *watchedRow, c *rowChange) {
	if w.overwrite || r.conflict != nil {
		return
	}
	for i, v := range c.values {
		isOther := r.inserted && v.differs
		if at := place(r.expected, v.name, i); at >= 0 {
			isOther = r.expected[at].value != v.value
		}
		if isOther {
			r.refuse(ValueChanged, c)
			r.conflict.Column = c.schema.Name(int(v.index))
			return
		}
	}
}

// refuse keeps a row's first conflict, unless that could be overwritten and this one cannot.
func (r *watchedRow) refuse(cause Cause, c *rowChange) {
	if r.conflict == nil || r.conflict.Cause == ValueChanged {
		r.conflict = &Conflict{Cause: cause, At: c.Position, Time: c.Time()}
	}
}

// spreadConflicts gives a conflict to each row that cannot get its key back from a row that is left out.
func (w *watch) spreadConflicts() {
	var pending []*watchedRow
	for _, r := range w.rows {
		if r.conflict != nil {
			pending = append(pending, r)
		}
	}
	for i := 0; i < len(pending); i++ {
		for _, waiter := range pending[i].waiting {
			if waiter.row.conflict == nil {
				waiter.row.conflict = &Conflict{Cause: KeyKept, At: waiter.at, Time: waiter.time}
				pending = append(pending, waiter.row)
			}
		}
	}
}

func (w *watch) conflicts() (all []Conflict) {
	for _, r := range w.rows {
		if r.conflict != nil {
			r.conflict.Table, r.conflict.Key = r.table.name, r.keyText
			all = append(all, *r.conflict)
		}
	}
	return all
}
