// Package sql spells changes as statements for a database's own command-line
// client. Each UPDATE and DELETE comes with a check that it finds one row.
//
// A [Writer] takes two steps. Plan decides what a statement sets and by what it finds its row,
// which is the same in every database, and meets every fault. Append then spells it with the
// help of a [Dialect], and cannot fail. So a script can be checked whole before any of it is spelt.
package sql

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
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
// back at an error, and fixes how text and times are read. The zone may be nil.
func (o Options) AppendPreamble(b []byte, zone *Zone) []byte {
	b = append(b, o.Dialect.preamble()...)
	if zone != nil {
		b = append(b, o.Dialect.useZone(zone)...)
	}
	return b
}

// Findings is what the planned statements have in common that a script must heed or tell.
type Findings struct {
	// Uncompared counts the changes that Undo reverts without comparing a float or a large value.
	Uncompared int64
	// Catalogs has the parts of names that statements leave out. That of a name with none is "".
	Catalogs map[string]bool
	// Twins has the trail's names of the tables in which a change is of a row that no key tells from others.
	Twins map[string]bool
	// Zones has those of the tables with times, by name.
	Zones map[string]*Zone
}

// Add takes in those of another writer.
func (f *Findings) Add(other Findings) {
	f.Uncompared += other.Uncompared
	maps.Copy(f.Catalogs, other.Catalogs)
	maps.Copy(f.Twins, other.Twins)
	maps.Copy(f.Zones, other.Zones)
}

// Writer spells changes. It belongs to one goroutine.
type Writer struct {
	Options
	Findings

	clock  *text.Clock
	tables trail.TableCache[*table]
	kept   int // bytes that the tables keep for inserts

	// The current change.
	change *row.Change
	table  *table
	err    error
	plan

	// Memory that is used again for each.
	text                []byte
	statement           statement
	key, old, left, now row.Row
}

// NewWriter returns a writer with those options.
func NewWriter(o Options) *Writer {
	findings := Findings{Catalogs: map[string]bool{}, Twins: map[string]bool{}, Zones: map[string]*Zone{}}
	return &Writer{Options: o, Findings: findings, clock: text.DataClock()}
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

// planDDL runs the statement where its names without a schema belong.
func (w *Writer) planDDL(tags format.DDLTags) error {
	statement := bytes.TrimSpace(tags.Get(format.TagStatement))
	if len(statement) == 0 || !utf8.Valid(statement) {
		return errors.New("its statement is missing, or is not UTF-8")
	}
	schema := string(tags.Get(format.TagSessionSchema))
	if len(tags.Get(format.TagObject)) > 0 {
		schema = cmp.Or(schema, string(tags.Get(format.TagSchema)))
	}
	b := w.text[:0]
	if schema != "" {
		if err := checkName(w.Dialect, schema); err != nil {
			return err
		}
		b = append(b, w.Dialect.useSchema()...)
		b = appendName(b, w.Dialect.quote(), schema)
		b = append(b, ";\n"...)
	}
	w.text = w.Dialect.appendDDL(b, statement)
	return w.Dialect.refusal(&row.Value{Kind: row.Text, Bytes: statement}, nil)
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
