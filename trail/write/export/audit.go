package export

import (
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/text"
	"logdump/trail/write/tabular"
)

var auditColumns = []string{"op_ts", "csn", "xid", "seqno", "rba", "table", "key", "op_type", "column", "old", "new", "state"}

// maxTokenNames bounds the columns for user tokens. Every row has a field for each name.
const maxTokenNames = 1000

// auditChunkSize is small, as a sheet is up to twenty times the size of its records.
const auditChunkSize = 64 << 10

// Audit writes one CSV for all tables, with a row for each column that a change sets to another value.
func Audit(ctx context.Context, out io.Writer, j Job) (Outcome, error) {
	p := newPass(ctx, j)
	p.chunkSize = auditChunkSize
	found, tokenNames, err := surveyTokens(ctx, p)
	if err != nil {
		return Outcome{}, err
	}
	header := []byte(strings.Join(auditColumns, ","))
	for _, name := range tokenNames {
		for slices.Contains(auditColumns, strings.ToLower(name)) {
			name = "_" + name
		}
		header = tabular.AppendCSV(append(header, ','), name)
	}
	if _, err := out.Write(append(header, "\r\n"...)); err != nil {
		return Outcome{}, err
	}
	newFormatter := func(w *worker) formatter {
		e := newAuditEncoder(tokenNames)
		return func(b *batch) error {
			for c := range w.decode(b) {
				b.text = e.append(b.text, c)
			}
			return nil
		}
	}
	return found.finish(ctx, newFormatter, writeTo(out))
}

var errTooManyTokens = fmt.Errorf("the user tokens have more than %d names, which is too many for a column each", maxTokenNames)

// surveyTokens returns the names of the user tokens, sorted.
func surveyTokens(ctx context.Context, p pass) (survey, []string, error) {
	var finders []*tokenFinder
	found, err := p.survey(ctx, func(w *worker) formatter {
		f := &tokenFinder{worker: w, stored: map[string]bool{}, names: map[string]bool{}}
		finders = append(finders, f)
		return f.find
	}, func(*batch) {})
	names := map[string]bool{}
	for _, f := range finders {
		maps.Copy(names, f.names)
	}
	if err == nil && len(names) > maxTokenNames {
		err = errTooManyTokens
	}
	return found, slices.Sorted(maps.Keys(names)), err
}

// tokenFinder is one worker of the first pass. It decodes a record only if that has a new name.
type tokenFinder struct {
	*worker
	stored map[string]bool // as the trail has them, which may not be UTF-8
	names  map[string]bool
}

func (f *tokenFinder) find(b *batch) error {
	for _, change := range b.changes {
		f.add(change.Record)
		if change.Second != nil {
			f.add(change.Second)
		}
	}
	if len(f.names) > maxTokenNames {
		return errTooManyTokens
	}
	return nil
}

func (f *tokenFinder) add(rec *trail.Record) {
	known := len(f.stored)
	for name := range namedTokens(rec.UserTokens()) {
		if !f.stored[string(name)] {
			f.stored[string(name)] = true
		}
	}
	if len(f.stored) > known {
		f.decoder.Decode(trail.Change{Record: rec}, &f.change)
		for name := range namedTokens(f.change.UserTokens) {
			f.names[string(name)] = true
		}
	}
}

// namedTokens is tokens.All, but gives tokens that are not well formed as one, in hex.
func namedTokens(tokens format.UserTokens) func(yield func(name, value []byte) bool) {
	return func(yield func(name, value []byte) bool) {
		if !tokens.WellFormed() {
			yield([]byte("tokens"), hex.AppendEncode([]byte("0x"), tokens))
			return
		}
		tokens.All()(yield)
	}
}

// auditEncoder spells the rows of one change after another. The rows of a change differ only
// in the fields column, old, new and state. What comes before and after those is head and tail.
type auditEncoder struct {
	clock       *text.Clock
	tokenPlaces map[string]int
	tokens      [][]byte // the change's values, by place
	names       trail.TableCache[[]string]

	head, tail []byte
	key        row.Row
	keyText    []byte
}

func newAuditEncoder(tokenNames []string) *auditEncoder {
	e := &auditEncoder{clock: text.DataClock(), tokenPlaces: map[string]int{}, tokens: make([][]byte, len(tokenNames))}
	for place, name := range tokenNames {
		e.tokenPlaces[name] = place
	}
	return e
}

// noValue stands for the old value of an insert, and the new one of a delete. Unlike an absent one, it is not missing.
var noValue = &row.Value{Kind: row.Text}

func (e *auditEncoder) append(b []byte, c *row.Change) []byte {
	e.key = c.Key(e.key[:0])
	e.setHead(c)
	e.setTail(c)
	switch {
	case c.Op == row.DDL:
		return e.appendRow(b, c, "", noValue, &row.Value{Kind: row.Text, Bytes: c.DDL.Get(format.TagStatement)})
	case c.Op == row.Truncate:
		return e.appendRow(b, c, "", noValue, noValue)
	case c.Schema == nil, c.Op == row.Update && c.After == nil:
		return e.appendRow(b, c, "", noValue, &row.Value{Kind: row.Binary, Bytes: c.Data})
	}
	names := e.columnNames(c)
	if c.Op == row.Update {
		for i := range c.After {
			cell := &c.After[i]
			old := c.Before.Find(cell.Index)
			if old.Kind == row.Absent {
				old = e.key.Find(cell.Index) // an ordinary update may carry its key in the after image alone
			}
			if !old.Equal(cell.Value) {
				b = e.appendRow(b, c, names[cell.Index], old, &cell.Value)
			}
		}
		return b
	}
	for index, name := range names {
		before, after := c.Before.Find(index), c.After.Find(index)
		if c.Op == row.Delete {
			after = noValue
		} else if !isUpsert(c) {
			before = noValue
		}
		b = e.appendRow(b, c, name, before, after)
	}
	return b
}

// columnNames returns the names of the change's columns, as fields of CSV.
func (e *auditEncoder) columnNames(c *row.Change) []string {
	names, known := e.names.Get(c.Table)
	if !known {
		names = make([]string, len(c.Schema.Columns))
		for i, column := range c.Schema.Columns {
			names[i] = column.Name
			if !tabular.IsPlainCSV(column.Name) {
				names[i] = string(tabular.AppendCSV(nil, column.Name))
			}
		}
		e.names.Put(c.Table, names)
	}
	return names
}

// setHead spells the fields up to op_type.
func (e *auditEncoder) setHead(c *row.Change) {
	csn, id := c.Transaction.Identity()
	e.keyText = c.Schema.AppendKeyText(e.keyText[:0], e.key)

	b := e.clock.Append(e.head[:0], c.Time)
	b = tabular.AppendCSV(append(b, ','), csn)
	b = tabular.AppendCSV(append(b, ','), id)
	b = text.AppendInt(append(b, ','), int64(c.Seqno))
	b = text.AppendInt(append(b, ','), c.RBA)
	b = tabular.AppendCSV(append(b, ','), c.Name)
	b = tabular.AppendCSV(append(b, ','), e.keyText)
	b = append(append(b, ','), c.Op...)
	e.head = append(b, ',')
}

// setTail spells the tokens, and the end of the line.
func (e *auditEncoder) setTail(c *row.Change) {
	clear(e.tokens)
	for name, value := range namedTokens(c.UserTokens) {
		if place, known := e.tokenPlaces[string(name)]; known && e.tokens[place] == nil {
			e.tokens[place] = value
		}
	}
	b := e.tail[:0]
	for _, value := range e.tokens {
		b = tabular.AppendCSV(append(b, ','), value)
	}
	e.tail = append(b, "\r\n"...)
}

func (e *auditEncoder) appendRow(b []byte, c *row.Change, column string, before, after *row.Value) []byte {
	b = append(b, e.head...)
	b = append(b, column...)
	b = appendCell(append(b, ','), before)
	b = appendCell(append(b, ','), after)
	b = append(b, ',')

	stateStart := len(b)
	b = append(b, oldStates[before.Kind]...)
	b = append(b, newStates[after.Kind]...)
	if column == "" && after.Kind == row.Binary {
		b = append(b, "undecoded "...)
	}
	if c.Transaction.Ending != trail.Commit {
		b = append(b, "uncommitted "...)
	}
	if len(b) > stateStart {
		b = b[:len(b)-1] // the last word's blank
	}
	return append(b, e.tail...)
}

// The words of the field state, by the kind of a value.
var (
	oldStates = [row.Opaque + 1]string{row.Absent: "old_absent ", row.Null: "old_null "}
	newStates = [row.Opaque + 1]string{row.Absent: "new_absent ", row.Null: "new_null "}
)
