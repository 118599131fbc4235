package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/text"
	"logdump/trail/txn"
	"logdump/trail/write/sql"
)

// Script writes the selection as SQL. A first pass checks every statement and
// prints none, so that a script is either whole or not begun.
func Script(ctx context.Context, out io.Writer, s Selection, options sql.Options) (Outcome, error) {
	j, err := newJob(ctx, s, true)
	if err != nil {
		return Outcome{}, err
	}
	check := &scriptCheck{job: j, end: j.From.Position}
	outcome, err := run(ctx, pass{job: j, isMain: true}, scriptFormat(options, true), check.merge)
	if err == nil {
		err = check.finish(ctx, &outcome)
	}
	if err != nil {
		return Outcome{}, err
	}
	if outcome.Changes == 0 {
		return outcome, nil
	}
	if options.Undo && (j.Selector() != nil || j.end != nil) && outcome.Changes <= maxFollowed {
		if outcome.Later, err = check.findLater(ctx); err != nil {
			return Outcome{}, err
		}
	}

	var head []byte
	for _, warning := range slices.Concat(s.Warnings, outcome.Omissions()) {
		head = fmt.Appendf(head, "-- Note: %s.\n", warning)
	}
	if err := write(out, options.AppendPreamble(head, cmp.Or(check.zones...))); err != nil {
		return outcome, err
	}
	if options.Undo {
		slices.Reverse(check.chunks)
	}
	var open *trail.Position // the transaction that has yet to get its commit
	_, err = run(ctx, pass{job: j, again: check.chunks}, scriptFormat(options, false), func(_ *trail.Chunk, b *batch[statements]) error {
		parts, skip := b.extra.parts, 0
		switch {
		case len(parts) == 0:
			return nil
		case open == nil:
			skip = len(sql.Commit)
		case *open == parts[0].tx.Start:
			skip = b.extra.afterBegin
		}
		open = new(parts[len(parts)-1].tx.Start)
		return write(out, b.text[skip:])
	})
	if err == nil {
		err = write(out, []byte(sql.Commit))
	}
	return outcome, err
}

// Omissions says what a script lacks, which its user must know before running it.
func (o Outcome) Omissions() (notes []string) {
	if o.Partial > 0 {
		notes = append(notes, fmt.Sprintf("the filter takes only part of %s; WHOLE takes every change of each", text.Count(o.Partial, "transaction")))
	}
	if o.Unended > 0 {
		notes = append(notes, fmt.Sprintf("left out %s of transactions that do not end in the open trail", text.Count(o.Unended, "change")))
	}
	if o.Later.Changes > 0 {
		notes = append(notes, fmt.Sprintf("the trail has %s to the same rows, which the script does not revert; the first is %s, on the row of %s",
			text.Count(o.Later.Changes, "later change"), o.Later.First, o.Later.Reverted))
	}
	if o.Later.HiddenFrom != nil {
		notes = append(notes, fmt.Sprintf("cannot tell whether its rows change again after the damage at %s", o.Later.HiddenFrom))
	}
	return notes
}

// statements describes a batch of SQL. Its text starts with a commit and the
// start of a transaction, which the merge drops where they are not needed.
type statements struct {
	afterBegin int
	parts      []scriptPart
	catalogs   []string
	zones      []sql.Zone
	lastTable  *sql.Table
}

// scriptPart is what a batch has of one transaction.
type scriptPart struct {
	tx      *trail.Transaction
	id      txn.Identity
	records int64
}

func scriptFormat(options sql.Options, onlyCheck bool) func(*worker) formatter[statements] {
	return func(w *worker) formatter[statements] {
		writer := sql.NewWriter(options)
		writer.OnlyCheck, w.change.RawIntegers = onlyCheck, onlyCheck
		return func(changes []trail.Change, b *batch[statements]) error {
			s := &b.extra
			s.parts, s.catalogs, s.zones, s.lastTable, writer.Uncompared = s.parts[:0], s.catalogs[:0], s.zones[:0], nil, 0
			if options.Undo && !onlyCheck {
				slices.Reverse(changes)
			}
			for _, change := range changes {
				if err := w.appendStatement(b, writer, change); err != nil {
					return fmt.Errorf("no SQL for the %s at %s (RBA %d): %w", change.Last().Type, change.Position, change.RBA, err)
				}
			}
			b.Uncompared = writer.Uncompared
			return nil
		}
	}
}

func (w *worker) appendStatement(b *batch[statements], writer *sql.Writer, change trail.Change) (err error) {
	s, tx := &b.extra, change.Transaction()
	if len(s.parts) == 0 || s.parts[len(s.parts)-1].tx != tx {
		if err := w.boundsFault(tx); err != nil {
			return err
		}
		if !writer.OnlyCheck {
			b.text = writer.AppendBegin(append(b.text, sql.Commit...), tx)
		}
		if len(s.parts) == 0 {
			s.afterBegin = len(b.text)
		}
		if s.parts = append(s.parts, scriptPart{tx: tx}); writer.OnlyCheck {
			s.parts[len(s.parts)-1].id = txn.IdentityOf(tx)
		}
	}
	part := &s.parts[len(s.parts)-1]
	if part.records++; change.Second != nil {
		part.records++
	}
	c := &w.change
	w.decoder.Decode(change, c)
	w.finish(change.Record, c)
	if c.Op == row.DDL && w.Renames != nil && !writer.Undo {
		return errors.New("RENAME cannot change the names inside DDL; run it by hand, and leave it out with FILTER EXCLUDE RECTYPE DDLOP")
	}
	var table *sql.Table
	if b.text, table, err = writer.Append(b.text, change.Record, c); table != nil && writer.OnlyCheck && table != s.lastTable {
		s.lastTable = table
		if s.catalogs = addDistinct(s.catalogs, table.Catalog); table.Zone != nil {
			s.zones = addDistinct(s.zones, *table.Zone)
		}
	}
	return err
}

// addDistinct keeps the first two different values, which are enough to refuse.
func addDistinct[T comparable](list []T, values ...T) []T {
	for _, value := range values {
		if len(list) == 0 || len(list) == 1 && list[0] != value {
			list = append(list, value)
		}
	}
	return list
}
