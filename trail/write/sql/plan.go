package sql

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"logdump/trail"
	"logdump/trail/row"
)

// verb is the kind of a statement.
type verb uint8

const (
	verbatim verb = iota // DDL or a truncate, whose text is made at once
	comment              // for an update that changed nothing
	insert
	update
	upsert
	remove
)

// plan is a statement that is not spelt yet. Its values are valid as long as their change.
type plan struct {
	verb verb
	// values is those of an insert or an upsert, and set those that an update or an upsert assigns.
	values, set row.Row
	where       []condition
	// anyTwin says that the rows that where finds are alike, and one is taken: the one that meets most of order, from its start.
	anyTwin bool
	order   []condition
}

// condition says that a column has a value.
type condition struct {
	index int
	value *row.Value
	how   comparison
}

// comparison is the way in which text is compared.
type comparison uint8

const (
	byIndex comparison = 1 << iota // as the column's collation does, so that an index serves
	exactly                        // letter case and blanks at the end count
)

// Plan decides on the statement for the change c, which starts with rec and has its outcome, or says why there is none.
func (w *Writer) Plan(rec *trail.Record, c *row.Change) error {
	if err := w.refusal(c); err != nil {
		return err
	}
	w.change, w.verb = c, verbatim
	if c.Op == row.DDL {
		return w.planDDL(c.DDL)
	}
	w.table = w.tableOf(rec, c)
	w.err = w.table.err
	if w.err != nil {
		return w.err
	}
	w.plan = plan{set: w.set[:0], where: w.where[:0], order: w.order[:0]}
	switch {
	case c.Op == row.Truncate && c.Transaction.Records > 1 && w.Dialect.truncateCommits():
		w.text = appendAll(w.text[:0], "DELETE FROM ", w.table.name, ";\n")
	case c.Op == row.Truncate:
		w.text = appendAll(w.text[:0], "TRUNCATE TABLE ", w.table.name, ";\n")
	case c.Op == row.Update && w.Undo:
		w.planUndoOfUpdate()
	case c.Op == row.Update:
		w.planUpdate()
	case c.Type == trail.Upsert:
		w.planUpsert()
	case c.Op == row.Insert && w.Undo:
		w.verb = remove
		w.find(c.After, c.After)
	case c.Op == row.Insert:
		w.planInsert(insert, c.After)
	case w.Undo:
		w.planUndoOfDelete()
	default:
		w.verb = remove
		w.find(c.Before, nil)
	}
	return w.err
}

func (w *Writer) refusal(c *row.Change) error {
	switch {
	case c.Fault != nil:
		return c.Fault
	case c.HasPieces:
		return row.ErrHasPieces
	case c.Doubtful:
		return row.ErrDoubtful
	case w.Undo && (c.Op == row.DDL || c.Op == row.Truncate):
		return ErrCannotUndo
	case w.Undo && c.Type == trail.Upsert:
		return errors.New("an upsert cannot be undone, as it does not say whether the row existed, or what it held")
	case c.Op != row.DDL && c.Table == nil:
		return errors.New("the definition that names its table is missing")
	case c.Op == row.Update && c.After == nil:
		return errors.New("it is a before image with no after image")
	}
	return nil
}

// fail keeps the first fault of the current change.
func (w *Writer) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

func (w *Writer) planInsert(how verb, values row.Row) {
	w.verb, w.values = how, values
	if len(values) == 0 {
		w.fail(errors.New("it has no columns"))
	}
	w.checkValues(values)
}

func (w *Writer) planUndoOfDelete() {
	c := w.change
	for i := range c.Schema.Columns {
		if c.Before.Find(i).Kind == row.Absent {
			w.fail(OldValueError{"delete", c.Schema.Name(i)})
		}
	}
	w.mayHaveTwins(c.Before) // only to note it: an insert finds no row
	w.planInsert(insert, c.Before)
}

// oldValues returns what is known of an update's row before it. An ordinary
// update may carry its key in the after image alone.
func (w *Writer) oldValues() row.Row {
	c := w.change
	if len(c.Before) == len(c.Schema.Columns) {
		return c.Before
	}
	w.key = slices.DeleteFunc(c.Key(w.key[:0]), func(cell row.Cell) bool { return cell.Kind == row.Absent })
	w.old = w.key.Over(c.Before, w.old[:0])
	return w.old
}

func (w *Writer) planUpdate() {
	c, old := w.change, w.oldValues()
	// A column that takes OVERRIDING in an insert cannot be set at all, and any integer may be one.
	hasIdentities := w.Dialect.overriding() != ""
	for i := range c.After {
		cell := &c.After[i]
		isIdentity := hasIdentities && cell.Kind == row.Number && bytes.IndexByte(cell.Bytes, '.') < 0
		isOrdinary := !c.Schema.Columns[cell.Index].Key && !isIdentity
		if isOrdinary || !old.Find(cell.Index).Equal(cell.Value) {
			w.set = append(w.set, *cell)
		}
	}
	if len(w.set) == 0 && !hasIdentities {
		w.set = append(w.set, c.After...) // it changes nothing but its own key, to the same value
	}
	w.verb = update
	w.checkValues(w.set)
	w.find(old, nil)
}

func (w *Writer) planUndoOfUpdate() {
	c, old := w.change, w.oldValues()
	w.left = w.left[:0]
	for i := range c.After {
		cell := &c.After[i]
		was := old.Find(cell.Index)
		if was.Kind == row.Absent {
			w.fail(OldValueError{"update", c.Schema.Name(cell.Index)})
		} else if !was.Equal(cell.Value) {
			w.set = append(w.set, row.Cell{Index: cell.Index, Value: *was})
			w.left = append(w.left, *cell)
		}
	}
	if len(w.set) == 0 {
		w.verb = comment
		return
	}
	w.verb = update
	w.checkValues(w.set)
	now := c.After
	if len(now) < len(old) {
		w.now = now.Over(old, w.now[:0])
		now = w.now
	}
	w.find(now, w.left)
}

func (w *Writer) planUpsert() {
	values := w.change.After
	for _, cell := range values {
		if !w.table.uses[cell.Index].identifies {
			w.set = append(w.set, cell)
		}
	}
	w.planInsert(upsert, values)
	w.find(values, nil)
}

// find plans the condition for the row that has the known values. Left is
// those of them that the change to be undone left there.
func (w *Writer) find(known, left row.Row) {
	isUnique := !w.mayHaveTwins(known)
	if isUnique {
		for _, index := range w.change.Schema.Keys {
			w.require(index, known.Find(index), byIndex)
		}
	} else {
		w.findAmongTwins(known)
	}
	if !w.Overwrite && w.err == nil {
		w.guard(left, isUnique)
	}
}

func (w *Writer) mayHaveTwins(known row.Row) bool {
	may := w.change.Schema.MayHaveTwins(known)
	if may && !w.table.hasTwins {
		w.table.hasTwins = true
		w.Twins[w.change.Table.Name] = true
	}
	return may
}

// findAmongTwins compares all that can be compared. The rest, where it is
// known, decides between rows that are otherwise alike.
func (w *Writer) findAmongTwins(known row.Row) {
	w.anyTwin = true
	for i, use := range w.table.uses {
		switch v := known.Find(i); {
		case w.change.Schema.Columns[i].Key:
			w.require(i, v, byIndex|exactly)
		case use.identifies, use.compares && v.Kind != row.Absent:
			w.require(i, v, exactly)
		case use.compares:
			w.anyTwin = false
		case v.Kind != row.Absent && w.valueFault(i, v) == nil: // one that the database cannot hold is in none of the rows
			w.order = append(w.order, condition{i, v, exactly})
		}
	}
	if len(w.where) == 0 {
		w.fail(errors.New("the table has no key, and no column that can be compared"))
	}
}

// guard makes the statement miss a row that was changed again later.
func (w *Writer) guard(left row.Row, onlyKeyIsCompared bool) {
	skipped := false
	for i := range left {
		cell := &left[i]
		switch use := w.table.uses[cell.Index]; {
		case use.identifies, use.compares && !onlyKeyIsCompared: // find has compared it
		case !use.compares || isLong(&cell.Value):
			skipped = true
		default:
			w.require(cell.Index, &cell.Value, exactly)
		}
	}
	if skipped {
		w.Uncompared++
	}
	if w.err != nil {
		w.err = ComparedError{w.err}
	}
}

func (w *Writer) require(index int, v *row.Value, how comparison) {
	w.where = append(w.where, condition{index, v, how})
	if !v.Bare || len(v.Bytes) > longestText {
		w.checkCompared(index, v)
	}
}

func (w *Writer) checkCompared(index int, v *row.Value) {
	switch schema := w.change.Schema; {
	case v.Kind == row.Absent && len(schema.Keys) > 0:
		w.fail(fmt.Errorf("the change does not hold the key column %s", schema.Name(index)))
	case v.Kind == row.Absent:
		w.fail(fmt.Errorf("the table has no key, and the change does not hold %s", schema.Name(index)))
	case isLong(v) && w.Dialect == Oracle:
		w.fail(fmt.Errorf("its row is found by %s, whose value is too long for Oracle to compare", schema.Name(index)))
	case !w.isNull(v):
		w.fail(w.valueFault(index, v))
	}
}

// isNull heeds that Oracle has no empty values.
func (w *Writer) isNull(v *row.Value) bool {
	return v.Kind == row.Null || len(v.Bytes) == 0 && w.Dialect == Oracle
}

func (w *Writer) checkValues(cells row.Row) {
	for i := range cells {
		if cell := &cells[i]; !cell.Bare && cell.Kind != row.Null {
			w.fail(w.valueFault(cell.Index, &cell.Value))
		}
	}
}

// valueFault says why a value cannot be spelt, or is nil. One that is Bare always can.
func (w *Writer) valueFault(index int, v *row.Value) error {
	column := &w.change.Schema.Columns[index]
	if v.Kind > row.Binary {
		return fmt.Errorf("the value of %s: %w", column.Name, column.WhyBytes(*v))
	}
	if err := w.Dialect.refusal(v, w.table.zone); err != nil {
		return fmt.Errorf("the value of %s: %w", column.Name, err)
	}
	return nil
}
