package export

import (
	"context"
	"io"
	"slices"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/text"
	"logdump/trail/write/sql"
)

// ScriptOptions say what kind of script is wanted.
type ScriptOptions struct {
	sql.Options
	// ExceptConflicts makes an undo leave out the rows that have a conflict.
	ExceptConflicts bool
	// CSNs is those that the user has named, for [Script.UnmetCSNs].
	CSNs []format.CSN
}

// Script is SQL that has been checked and not yet written, so that it is either whole or not begun.
type Script struct {
	Outcome
	// Catalog is the part of the tables' names that the statements leave out.
	Catalog string
	// Counts is by table, under its name in the trail.
	Counts map[string]*Counts
	// Partial counts the transactions of which the selection leaves changes out.
	Partial int64
	// Unended counts the changes that are left out, as their transactions do not commit in the open trail.
	Unended int64
	// Uncompared counts the changes that are undone without comparing a float or a large value.
	Uncompared int64
	// DamageAfter is the first damage, or nil. It was passed over, as it lies after the times or CSNs that the selection can take.
	DamageAfter *trail.Damage
	// Search is what an undo has found of later changes.
	Search Search

	pass    pass
	options ScriptOptions
	zone    *sql.Zone
	// hasCSN says, for each of the options' CSNs, whether the script has a change with it.
	hasCSN map[format.ParsedCSN]bool
	// twins is a table in which an undo has a row that no key tells from others, or "".
	twins string
	// chunks is those that have changes, and start and end enclose their transactions.
	chunks     []trail.Mark
	start, end trail.Position
}

// Counts is the changes of one table.
type Counts struct{ Inserts, Updates, Deletes, Truncates, DDL int64 }

func (c *Counts) add(op row.Operation, n int64) {
	switch op {
	case row.Insert:
		c.Inserts += n
	case row.Update:
		c.Updates += n
	case row.Delete:
		c.Deletes += n
	case row.Truncate:
		c.Truncates += n
	default:
		c.DDL += n
	}
}

// NewScript checks every statement and, for an undo, searches for conflicts.
func NewScript(ctx context.Context, j Job, options ScriptOptions) (*Script, error) {
	s := &Script{pass: newPass(ctx, j), options: options, Counts: map[string]*Counts{}, hasCSN: map[format.ParsedCSN]bool{}}
	s.pass.script = s
	if err := s.check(ctx); err != nil {
		return nil, err
	}
	if !options.Undo || s.Changes == 0 {
		return s, nil
	}
	if err := s.settleConflicts(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

// UnmetCSNs returns the named CSNs of which the script has no change. Among others, a mistyped one would not be noticed.
func (s *Script) UnmetCSNs() (unmet []string) {
	for _, csn := range s.options.CSNs {
		if !s.hasCSN[format.ParseCSN(csn)] {
			unmet = append(unmet, string(csn))
		}
	}
	return unmet
}

// takes reports whether a change belongs in the script, conflicts aside.
func (s *Script) takes(change trail.Change) bool {
	return isWanted(change) && change.Transaction().Ending == trail.Commit && !s.isUnended(change.Transaction())
}

// isWanted holds for a selected change, and for a piece of a large value that the filter could
// not test. Such a piece may belong to a row of the script, which must then be refused.
func isWanted(change trail.Change) bool {
	return change.Selected() || change.Untested() && change.IsPiece()
}

// isUnended reports whether a transaction is left out because the open trail
// lacks its commit. One that has another fault is not: it makes the check fail.
func (s *Script) isUnended(tx *trail.Transaction) bool {
	endsInOpenFile := tx.End.Seqno == tx.Start.Seqno || s.pass.Trail.HasFile(tx.End.Seqno)
	if tx.Ending == trail.Commit && endsInOpenFile {
		return false
	}
	return tx.HasStart && tx.Ending != trail.Hidden && s.pass.Trail.Compare(tx.Start, s.pass.From.Position) >= 0
}

// Write writes the script, with those comments at its head. With no changes it writes nothing.
func (s *Script) Write(ctx context.Context, out io.Writer, comments []string) error {
	if s.Changes == 0 {
		return nil
	}
	var head []byte
	for _, comment := range comments {
		head = append(head, "-- "...)
		head = text.AppendSafe(head, comment)
		head = append(head, ".\n"...) // SQL*Plus acts on a line that ends in - or ;
	}
	writer := sql.NewWriter(s.options.Options, nil, nil)
	if _, err := out.Write(writer.AppendPreamble(head, s.zone)); err != nil {
		return err
	}

	p := s.pass
	p.again = slices.Clone(s.chunks)
	if s.options.Undo {
		slices.Reverse(p.again)
	}
	// Only the merge knows whether a batch goes on with the transaction of the batch before. So the
	// merge begins each batch's first transaction where needed, and the workers begin the others.
	var open *trail.Position
	_, err := p.run(ctx, s.newFormatter, func(_ *trail.Chunk, b *batch) error {
		if len(b.parts) == 0 {
			return nil
		}
		first, last := b.parts[0], b.parts[len(b.parts)-1]
		if s.options.Undo {
			first, last = last, first
		}
		if open == nil || *open != first.Start {
			if _, err := out.Write(writer.AppendBegin(nil, first.Transaction, open == nil)); err != nil {
				return err
			}
		}
		open = new(last.Start)
		_, err := out.Write(b.text)
		return err
	})
	if err == nil {
		_, err = io.WriteString(out, sql.Commit)
	}
	return err
}

func (s *Script) newWriter(w *worker) *sql.Writer {
	if w.Renames == nil {
		return sql.NewWriter(s.options.Options, w.decoder, nil)
	}
	return sql.NewWriter(s.options.Options, w.decoder, w.renamer.apply)
}

func (s *Script) newFormatter(w *worker) formatter {
	writer := s.newWriter(w)
	return func(b *batch) error {
		if s.options.Undo {
			slices.Reverse(b.changes)
		}
		for i, change := range b.changes {
			out := b.text
			if tx := change.Transaction(); i > 0 && tx != b.changes[i-1].Transaction() {
				out = writer.AppendBegin(out, tx, false)
			}
			out, err := writer.Append(out, change)
			if err != nil {
				return newChangeError(change, err)
			}
			b.text = out
		}
		return nil
	}
}
