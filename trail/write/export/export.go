// Package export writes changes as JSON, CSV and SQL. Workers format them, and
// memory does not grow with a trail or a transaction.
package export

import (
	"cmp"

	"logdump/trail"
	"logdump/trail/row"
)

// Selection is the changes to export.
type Selection struct {
	trail.Selection
	// NewMainSelector, if set, stands in for NewSelector in the one pass that
	// tests each change of the export once. What a filter counts there is exact.
	NewMainSelector func() trail.Selector
	Settings        row.Settings
	// Limit is the most changes to take, or 0 for all.
	Limit int64
	// Whole takes every change of each transaction that has a match, also past the Limit.
	Whole bool
	// Renames give tables other names. The first that matches counts.
	Renames []Rename
	// Warnings about the selection go at the head of a script.
	Warnings []string
}

// Outcome counts what an export wrote and what it left out.
type Outcome struct {
	Changes int64
	// Abandoned changes are in the trail again, after the restart.
	Abandoned int64
	// Unended changes were left out of a script, as the selection lacks their commit.
	Unended int64
	// Cut is the start of the first transaction, if that lies before the cursor.
	Cut *trail.Position
	// GoingBack changes are of transactions whose CSN goes back or repeats, the first of them at GoesBackAt.
	GoingBack  int64
	GoesBackAt trail.Position
	// Raw changes were written as bytes.
	Raw int64
	// Doubtful changes were decoded by a definition that may have been replaced.
	Doubtful int64
	// NoDecoder says what to type, if some text was written as bytes for want of a decoder.
	NoDecoder string
	// Partial counts the transactions of a script of which the filter leaves changes out.
	Partial int64
	// Uncompared changes are undone without comparing a float or a large value.
	Uncompared int64
	// Later is what happened afterwards to the rows of an UNDO.
	Later Later
	// UnusedRenames is the patterns that matched no table.
	UnusedRenames []string
	// Unfinished is the record that is still being written, if the export reached it.
	Unfinished *trail.Damage
}

func (o *Outcome) add(more *Outcome) {
	o.Changes += more.Changes
	o.Abandoned += more.Abandoned
	o.Unended += more.Unended
	o.Raw += more.Raw
	o.Doubtful += more.Doubtful
	o.Uncompared += more.Uncompared
	o.NoDecoder = cmp.Or(o.NoDecoder, more.NoDecoder)
	o.Cut = cmp.Or(o.Cut, more.Cut)
}
