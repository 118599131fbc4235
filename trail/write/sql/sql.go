// Package sql spells changes as statements for a database's own command-line
// client. Each UPDATE and DELETE comes with a check that it finds one row.
//
// What a statement sets, and by what it finds its row, is the same in every database (statement.go).
// A [Dialect] spells the values, and puts the parts together. Faults are met on the way, so
// to check a change is to spell it and throw the text away. [Writer.Check] has a short cut for most changes.
//
// Twins are rows that no key tells apart: the table has no real key, or the key holds a NULL.
// Such a row is found by all the values that can be compared.
package sql

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"unicode/utf8"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/text"
	"logdump/trail/write/tabular"
)

// Options say what kind of script is wanted.
type Options struct {
	Dialect *Dialect
	// Undo reverts changes in place of replaying them.
	Undo bool
	// Overwrite lets Undo touch a row that no longer holds what the change left there.
	Overwrite bool
	// CommitEach makes Undo commit after each of the source's transactions, as a replay does, and not only at the end.
	CommitEach bool
}

// The faults of changes that are not of one row.
var (
	ErrCannotUndo = errors.New("it cannot be undone")
	ErrRenamedDDL = errors.New("the names inside DDL cannot be changed")
)

// OldValueError is a change that cannot be undone, as it lacks a column's old value.
type OldValueError struct{ Operation, Column string }

func (e OldValueError) Error() string {
	return fmt.Sprintf("the %s does not hold the old value of %s", e.Operation, e.Column)
}

// ComparedError is the fault of a value that an undo only compares, to see that the row has not changed again. Overwrite avoids it.
type ComparedError struct{ error }

// Commit ends a transaction.
const Commit = "COMMIT;\n"

// AppendPreamble appends the start of a script, which makes it stop and roll
// back at an error, and fixes how text and times are read. The zone may be nil.
func (o Options) AppendPreamble(b []byte, zone *Zone) []byte {
	b = append(b, o.Dialect.preamble...)
	if zone != nil {
		b = append(b, o.Dialect.useZone(zone)...)
	}
	return b
}

// Findings is what the statements have in common that a script must heed or tell.
type Findings struct {
	// Uncompared counts the changes that Undo reverts without comparing a float or a large value.
	Uncompared int64
	// Catalogs has the first parts of three-part names, which statements leave out. A shorter name adds "".
	Catalogs map[string]bool
	// Twins has the tables in which a changed row may have twins, under their names in the trail.
	Twins map[string]bool
	// Zones has the time zones of the tables that have times, by the zone's name.
	Zones map[string]*Zone
}

// NewFindings returns empty findings.
func NewFindings() Findings {
	return Findings{Catalogs: map[string]bool{}, Twins: map[string]bool{}, Zones: map[string]*Zone{}}
}

// Add takes in the findings of another writer.
func (f *Findings) Add(other Findings) {
	f.Uncompared += other.Uncompared
	maps.Copy(f.Catalogs, other.Catalogs)
	maps.Copy(f.Twins, other.Twins)
	maps.Copy(f.Zones, other.Zones)
}

// Writer spells changes, whose transactions have their outcomes. It belongs to one goroutine.
type Writer struct {
	Options
	Findings

	decoder   *row.Decoder
	rename    func(table string) string
	clock     *text.Clock
	tables    trail.TableCache[*table]
	namer     tabular.Namer
	intoBytes int // the size of table.into, over all tables

	values, assignments, conditions, unstyledConditions list

	// The current change, and its first fault.
	change     row.Change
	table      *table
	err        error
	isChecking bool // its text is thrown away

	// Memory that is used again for each change.
	statement           statement
	set, where, written row.Row
	compared            row.Cell
	discarded           []byte
}

// NewWriter returns a writer with those options. Rename is nil where tables keep their names.
func NewWriter(o Options, decoder *row.Decoder, rename func(table string) string) *Writer {
	w := &Writer{Options: o, Findings: NewFindings(), decoder: decoder, rename: rename, clock: text.DataClock()}
	w.setLists()
	return w
}

// AppendBegin appends what comes before the changes of one of the source's transactions.
func (w *Writer) AppendBegin(b []byte, tx *trail.Transaction, isFirst bool) []byte {
	commitsEach := !w.Undo || w.CommitEach
	if commitsEach && !isFirst {
		b = append(b, Commit...)
	}
	b = text.AppendPosition(append(b, "\n-- "...), tx.Start)
	b = append(w.clock.Append(append(b, " at "...), tx.Time), " UTC"...)
	// Only what is known to be digits: a client may run text that it finds in a comment.
	if csn, _ := tx.Identity(); format.ParseCSN(csn).Valid() {
		b = append(append(b, ", CSN "...), csn...)
	}
	b = append(b, '\n')
	if commitsEach || isFirst {
		b = append(b, w.Dialect.begin...)
	}
	return b
}

// Check says why a change has no statement, if so, and adds to the Findings.
//
// It first tries a skim, and spells the change only if that fails. A skim that fails is time lost, and
// a table with two failures in a row mostly has many. So its next changes are spelt without one.
func (w *Writer) Check(change trail.Change) (err error) {
	const pause = 16 // changes
	switch t := w.knownTable(change.Record); {
	case t == nil: // to spell the first change also checks the table's names and zone
	case t.skimPause > 0:
		t.skimPause--
	case w.passesBySkim(t, change):
		t.lastSkimFailed = false
		return nil
	case t.lastSkimFailed:
		t.skimPause = pause
	default:
		t.lastSkimFailed = true
	}
	w.decoder.Decode(change, &w.change)
	w.isChecking = true
	w.discarded, err = w.spell(w.discarded[:0], change.Record)
	w.isChecking = false
	return err
}

// passesBySkim reports whether a change is sure to have a statement, and to add nothing to the Findings.
func (w *Writer) passesBySkim(t *table, change trail.Change) bool {
	op := row.OperationOf(change.Type)
	isGuarded := w.Undo && !w.Overwrite && op != row.Delete
	mayCountAsUncompared := isGuarded && !t.comparesAll()
	if t.err != nil || mayCountAsUncompared {
		return false
	}
	schema, _ := w.decoder.Schema(change.Record) // a table is known only if it has one
	o, ok := w.decoder.Skim(change, schema)
	switch {
	case !ok, w.Undo && op != row.Insert && !o.HasOldValues:
		return false
	case op == row.Insert && !w.Undo: // there is no row to find
		return true
	case o.HasKey && schema.HasRealKey:
		return true
	}
	// The row is found among twins, by all its values. Unless hasTwins is set, that is a new finding.
	return t.hasTwins && o.IsWhole && t.comparableColumns > 0
}

// Append appends the statement of a change that has passed Check. It fails only if the file has changed since.
func (w *Writer) Append(b []byte, change trail.Change) ([]byte, error) {
	// Most of a before image is needed only to insert its row again, or to find it among twins.
	reinserts := w.Undo && change.Type == trail.Delete
	if t := w.knownTable(change.Record); t != nil && !t.hasTwins && !reinserts {
		w.decoder.DecodeSparing(change, &w.change)
		more, err := w.spell(b, change.Record)
		if !t.hasTwins {
			return more, err
		}
		// This very change has turned out to be among twins, so it is spelt again from whole images.
	}
	w.decoder.Decode(change, &w.change)
	return w.spell(b, change.Record)
}

// spell appends the statement of the decoded change, which starts with rec.
func (w *Writer) spell(b []byte, rec *trail.Record) ([]byte, error) {
	c := &w.change
	if err := w.refusal(c); err != nil {
		return b, err
	}
	switch c.Op {
	case row.DDL:
		return w.appendDDL(b, c.DDL)
	case row.Truncate:
		name, err := w.tableName(c.Name)
		if c.Transaction.Records > 1 && w.Dialect.truncateCommits { // TRUNCATE would commit part of the transaction
			return appendAll(b, "DELETE FROM ", name, ";\n"), err
		}
		return appendAll(b, "TRUNCATE TABLE ", name, ";\n"), err
	}
	w.table = w.knownTable(rec)
	if w.table == nil {
		w.table = w.newTable(rec, c.Schema)
	}
	w.err = w.table.err
	if w.err == nil {
		b = w.appendRowChange(b)
	}
	return b, w.err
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
	case c.Table == nil && c.Op != row.DDL:
		return errors.New("the definition that names its table is missing")
	case c.After == nil && c.Op == row.Update:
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

// appendDDL first switches to the schema in which the source looked up the statement's unqualified names.
func (w *Writer) appendDDL(b []byte, tags format.DDLTags) ([]byte, error) {
	if w.rename != nil {
		return b, ErrRenamedDDL
	}
	statement := bytes.TrimSpace(tags.Get(format.TagStatement))
	if len(statement) == 0 || !utf8.Valid(statement) {
		return b, errors.New("its statement is missing, or is not UTF-8")
	}
	schema := string(tags.Get(format.TagSessionSchema))
	if len(tags.Get(format.TagObject)) > 0 {
		schema = cmp.Or(schema, string(tags.Get(format.TagSchema)))
	}
	if schema != "" {
		if err := w.Dialect.checkName(schema); err != nil {
			return b, err
		}
		b = w.Dialect.appendName(append(b, w.Dialect.useSchema...), schema)
		b = append(b, ";\n"...)
	}
	return w.Dialect.appendDDL(b, statement), w.Dialect.checkText(statement)
}
