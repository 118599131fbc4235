// Package sql spells changes as statements for a database's own command-line
// client. Each UPDATE and DELETE comes with a check that it finds one row.
//
// A [Writer] decides what a statement sets and by what it finds its row, which is the
// same in every database. A [Dialect] spells values, and puts the statement together
// with its check. A fault does not end the spelling: the writer keeps the first one,
// and returns it when the change is done.
package sql

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/text"
)

// Options say what kind of script is wanted.
type Options struct {
	Dialect Dialect
	// Undo reverts changes in place of replaying them.
	Undo bool
	// Overwrite lets Undo touch a row that no longer holds what the change left there.
	Overwrite bool
	// CommitEach gives Undo a transaction for each of the source's, which a replay always has, in place of one for all.
	CommitEach bool
}

// ErrCannotUndo is the fault of DDL and of a truncate.
var ErrCannotUndo = errors.New("it cannot be undone")

// OldValueError is a change that cannot be undone, as it lacks a column's old value.
type OldValueError struct{ Operation, Column string }

func (e OldValueError) Error() string {
	return fmt.Sprintf("the %s does not hold the old value of %s", e.Operation, e.Column)
}

// ComparedError is the fault of a value that only an undo without Overwrite needs.
type ComparedError struct{ error }

// Commit ends a transaction.
const Commit = "COMMIT;\n"

// AppendPreamble appends the start of a script, which makes it stop and roll
// back at an error, and fixes how text and times are read.
func (o Options) AppendPreamble(b []byte, zone Zone) []byte {
	return o.Dialect.appendZone(append(b, o.Dialect.preamble()...), zone)
}

// Writer spells changes. It belongs to one goroutine.
type Writer struct {
	Options
	// OnlyCheck makes it find every fault, but leave most of the text out.
	OnlyCheck bool
	// Uncompared counts the changes that Undo reverts without comparing a float or a large value.
	Uncompared int64
	// Catalogs has the parts of names that statements leave out. That of a name with none is "".
	Catalogs map[string]bool
	// Twins has the trail's names of the tables in which a change is of a row that no key tells from others.
	Twins map[string]bool
	// Zones has those of the tables with times, by the trail's names for them.
	Zones map[string]*Zone

	clock  *text.Clock
	tables trail.TableCache[*table]
	kept   int // bytes that the tables keep for inserts

	// The current change, and memory that is used again for each.
	change        *row.Change
	table         *table
	err           error
	statement     statement
	key, old, set row.Row
	left, now     row.Row
	compared      row.Value
}

// NewWriter returns a writer with those options.
func NewWriter(o Options) *Writer {
	return &Writer{Options: o, clock: text.DataClock(), Catalogs: map[string]bool{}, Twins: map[string]bool{}, Zones: map[string]*Zone{}}
}

// AppendBegin appends what comes before the changes of one of the source's transactions.
func (w *Writer) AppendBegin(b []byte, tx *trail.Transaction, isFirst bool) []byte {
	hasOwn := !w.Undo || w.CommitEach
	if hasOwn && !isFirst {
		b = append(b, Commit...)
	}
	b = text.AppendPosition(append(b, "\n-- "...), tx.Start)
	b = append(w.clock.Append(append(b, " at "...), tx.Time), " UTC"...)
	// Only what is known to be digits: a client may run text that it finds in a comment.
	if csn, _ := tx.Identity(); format.ParseCSN(csn).Valid() {
		b = append(append(b, ", CSN "...), csn...)
	}
	b = append(b, '\n')
	if hasOwn || isFirst {
		b = append(b, w.Dialect.begin()...)
	}
	return b
}

// Append appends the statements for the change c, which starts with rec and
// has its outcome.
func (w *Writer) Append(b []byte, rec *trail.Record, c *row.Change) ([]byte, error) {
	if err := w.refusal(c); err != nil {
		return b, err
	}
	if c.Op == row.DDL {
		return w.appendDDL(b, c.DDL)
	}
	w.change, w.table = c, w.tableOf(rec, c)
	w.err = w.table.err
	if w.err != nil {
		return b, w.err
	}
	switch {
	case c.Op == row.Truncate && c.Transaction.Records > 1 && w.Dialect.truncateCommits():
		b = appendAll(b, "DELETE FROM ", w.table.name, ";\n")
	case c.Op == row.Truncate:
		b = appendAll(b, "TRUNCATE TABLE ", w.table.name, ";\n")
	case c.Op == row.Update && w.Undo:
		b = w.undoUpdate(b)
	case c.Op == row.Update:
		b = w.update(b)
	case c.Type == trail.Upsert:
		b = w.upsert(b)
	case c.Op == row.Insert && w.Undo:
		b = w.delete(b, c.After, c.After)
	case c.Op == row.Insert:
		b = w.insert(b, c.After)
	case w.Undo:
		b = w.undoDelete(b)
	default:
		b = w.delete(b, c.Before, nil)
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
	case c.Op != row.DDL && c.Table == nil:
		return errors.New("the definition that names its table is missing")
	case c.Op == row.Update && c.After == nil:
		return errors.New("it is a before image with no after image")
	}
	return nil
}

// fail keeps the first fault of the current change.
func (w *Writer) fail(format string, args ...any) {
	if w.err == nil {
		w.err = fmt.Errorf(format, args...)
	}
}

// appendDDL runs the statement where its names without a schema belong.
func (w *Writer) appendDDL(b []byte, tags format.DDLTags) ([]byte, error) {
	statement := bytes.TrimSpace(tags.Get(format.TagStatement))
	if len(statement) == 0 || !utf8.Valid(statement) {
		return b, errors.New("its statement is missing, or is not UTF-8")
	}
	schema := string(tags.Get(format.TagSessionSchema))
	if len(tags.Get(format.TagObject)) > 0 {
		schema = cmp.Or(schema, string(tags.Get(format.TagSchema)))
	}
	if schema != "" {
		if err := checkName(w.Dialect, schema); err != nil {
			return b, err
		}
		b = append(b, w.Dialect.useSchema()...)
		b = appendName(b, w.Dialect.quote(), schema)
		b = append(b, ";\n"...)
	}
	return w.Dialect.appendDDL(b, string(statement))
}

func checkName(d Dialect, name string) error {
	if name == "" || text.Safe(name) != name || strings.ContainsAny(name, d.notInNames()) {
		return fmt.Errorf("the name %q cannot be written safely in this dialect", name)
	}
	return nil
}

func appendName(b []byte, quote byte, name string) []byte {
	b = append(b, quote)
	for i := range len(name) {
		b = append(b, name[i])
		if name[i] == quote {
			b = append(b, quote)
		}
	}
	return append(b, quote)
}
