package reports

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/text"
	"logdump/trail/write/export"
	"logdump/trail/write/sql"
)

// listedConflicts is how many rows a refusal lists.
const listedConflicts = 20

// scriptHead returns the comments that a script starts with: what it covers, what it holds, and what its user must know.
func scriptHead(c *call.Call, s *export.Script, isUndo bool) []string {
	head := []string{"Covered: " + cmp.Or(c.Covered(s.Coverage), "the whole trail")}
	if s.Catalog != "" {
		head = append(head, "Catalog: "+s.Catalog)
	}
	head = append(head, countLines(s.Counts)...)
	if isUndo { // the trail may be a copy, or a part that SAVE has cut out
		head = append(head, fmt.Sprintf("Conflicts were sought in this trail alone, up to its end at %s, on %s UTC", s.Search.End, text.DataClock().Seconds(s.Search.EndTime)))
	}

	notes := append(c.Notes(s.Coverage), scriptWarnings(s)...)
	if s.DamageAfter != nil && s.Search.Incomplete == nil {
		notes = append(notes, fmt.Sprintf("the trail is damaged at %s, after these changes", s.DamageAfter.Position))
	}
	if s.Uncompared > 0 {
		notes = append(notes, "for "+text.Count(s.Uncompared, "change")+", the script itself does not compare a float or a large value")
	}
	for _, note := range notes {
		head = append(head, "Note: "+note)
	}
	for _, conflict := range s.Search.Excepted {
		head = append(head, "Left out: "+laterChangeText(c, conflict))
	}
	for _, start := range s.Search.Split {
		head = append(head, fmt.Sprintf("Reverted in part: the transaction at %s", start))
	}
	return head
}

// countLines has a line for each table, as in "SALES.ORDERS: 2 inserts, 1 update".
func countLines(counts map[string]*export.Counts) (lines []string) {
	nouns := []string{"insert", "update", "delete", "truncate", "DDL statement"}
	for _, table := range slices.Sorted(maps.Keys(counts)) {
		c := counts[table]
		var parts []string
		for i, n := range []int64{c.Inserts, c.Updates, c.Deletes, c.Truncates, c.DDL} {
			if n > 0 {
				parts = append(parts, text.Count(n, nouns[i]))
			}
		}
		if parts != nil {
			lines = append(lines, cmp.Or(table, "(no name)")+": "+strings.Join(parts, ", "))
		}
	}
	return lines
}

// scriptWarnings is what goes to stderr as well as to the script's head.
func scriptWarnings(s *export.Script) (notes []string) {
	if unmet := s.UnmetCSNs(); unmet != nil && s.Changes > 0 {
		notes = append(notes, "the script has no change with CSN "+text.FirstFew(unmet, 8))
	}
	if s.Partial > 0 {
		notes = append(notes, fmt.Sprintf("the script takes only part of %s; WHOLE takes every change of each", text.Count(s.Partial, "transaction")))
	}
	if s.Unended > 0 {
		notes = append(notes, fmt.Sprintf("left out %s of transactions that do not end in the open trail", text.Count(s.Unended, "change")))
	}
	if s.Search.Incomplete != nil {
		notes = append(notes, s.Search.Incomplete.Error())
	} else if s.Late != nil {
		notes = append(notes, fmt.Sprintf("the transaction at %s came late, so it may overwrite later changes that the target has had", s.Late))
	}
	if at := s.Search.ComesAgain; at != nil {
		notes = append(notes, fmt.Sprintf("this stretch comes again from %s on, so a Replicat may redo what the script reverts", at))
	}
	if rows := s.Search.Excepted; rows != nil {
		var names []string
		for _, conflict := range rows {
			names = append(names, "("+conflictingRow(conflict)+")")
		}
		note := fmt.Sprintf("left out %s with a conflict: %s", text.Count(len(rows), "row"), text.FirstFew(names, 3))
		if split := s.Search.Split; split != nil {
			var starts []string
			for _, start := range split {
				starts = append(starts, start.String())
			}
			note += fmt.Sprintf("; that splits %s, at %s", text.Count(len(split), "transaction"), text.FirstFew(starts, 3))
		}
		notes = append(notes, note)
	}
	return notes
}

func conflictingRow(conflict export.Conflict) string {
	return fmt.Sprintf("%s with %.500s", conflict.Table, conflict.Key)
}

func laterChangeText(c *call.Call, conflict export.Conflict) string {
	what := map[export.Cause]string{
		export.ValueChanged: conflict.Column + " got another value",
		export.RowDeleted:   "the row was deleted",
		export.RowRekeyed:   "the row got another key",
		export.RowTruncated: "the table was truncated",
		export.KeyTaken:     "another row got its former key",
		export.KeyKept:      "a row that is left out got its former key",
	}[conflict.Cause]
	return fmt.Sprintf("%s: %s at %s, on %s", conflictingRow(conflict), what, conflict.At, c.Out.Clock.Seconds(conflict.Time))
}

// refuseConflicts lists the rows, and offers the lines that settle them.
func refuseConflicts(c *call.Call, refusal *export.ConflictError) error {
	conflicts := refusal.Rows
	for _, conflict := range conflicts[:min(len(conflicts), listedConflicts)] {
		c.Errs.Linef("%s", laterChangeText(c, conflict))
	}
	if more := len(conflicts) - listedConflicts; more > 0 {
		c.Errs.Linef("and %d more", more)
	}
	reason := "nothing was written, as " + refusal.Error()
	if refusal.Incomplete != nil {
		return fmt.Errorf("%s, and %s", reason, refusal.Incomplete.Error())
	}
	typed := c.Statement.String()
	if refusal.CanOverwrite() {
		return &call.Refusal{Reason: reason + "; leave such rows out, or revert them all the same", Lines: []string{typed + " EXCEPT CONFLICTS", typed + " OVERWRITE"}}
	}
	return &call.Refusal{Reason: reason + "; such rows can be left out", Lines: []string{typed + " EXCEPT CONFLICTS"}}
}

// exportHint returns the way out of a refusal of package export, or "".
func exportHint(err error) string {
	if change, ok := errors.AsType[*export.ChangeError](err); ok {
		return changeHint(change)
	}
	if order, ok := errors.AsType[export.OrderError](err); ok {
		hint := "UNTIL " + syntax.PositionPoint(order.First) + " takes what comes before"
		if order.Next != nil {
			hint += ", and FROM " + syntax.PositionPoint(*order.Next) + " the rest"
		}
		if order.Longer != nil {
			hint += fmt.Sprintf("; that loses changes, as the copy at %s has more than the first, so take those from EXPORT JSON", order.Longer)
		}
		return hint
	}
	if catalogs, ok := errors.AsType[export.CatalogsError](err); ok {
		return "choose one, as with TABLE " + syntax.Quote(slices.Max(catalogs)+".*.*")
	}
	if _, ok := errors.AsType[export.TablesError](err); ok {
		return "choose one with TABLE, or add TO folder/ for a file each"
	}
	if _, ok := errors.AsType[*export.IncompleteError](err); ok {
		return "OVERWRITE and EXCEPT CONFLICTS rely on it"
	}
	return ""
}

func changeHint(e *export.ChangeError) string {
	start, end := syntax.PositionPoint(e.Start), syntax.PositionPoint(e.End)
	if _, ok := errors.AsType[sql.OldValueError](e); ok {
		return fmt.Sprintf("WHERE @table <> '%s' leaves its table out", strings.ReplaceAll(e.Table, "'", "''"))
	}
	if _, ok := errors.AsType[sql.ComparedError](e); ok {
		return "with OVERWRITE it is not compared"
	}
	switch {
	case errors.Is(e, export.ErrNoStart):
		return "FROM " + end + " leaves the transaction out"
	case errors.Is(e, export.ErrStartNotOpen):
		return fmt.Sprintf("open the trail's prefix to have it from %s, or leave it out with FROM %s", start, end)
	case errors.Is(e, export.ErrHiddenEnd):
		return "VERIFY says where and why"
	case errors.Is(e, export.ErrCut):
		return "WHOLE takes all of it, from " + start
	case errors.Is(e, row.ErrDoubtful):
		return "if it was not altered, export from what SALVAGE path UNALTERED writes"
	case errors.Is(e, sql.ErrRenamedDDL):
		return "run it by hand, and leave it out with WHERE @op <> 'DDL'"
	case errors.Is(e, sql.ErrCannotUndo) && e.Type == trail.DDL:
		return "WHERE @op <> 'DDL' leaves it out"
	case errors.Is(e, sql.ErrCannotUndo):
		return "WHERE @op <> 'T' leaves it out"
	}
	return ""
}

// remarkOnExport tells what the coverage does not.
func remarkOnExport(c *call.Call, o export.Outcome) {
	if o.Cut != nil {
		c.Remark("the first transaction starts earlier, at %s, so a part of it may be missing", o.Cut)
	}
	if o.CutEnd != nil {
		c.Remark("the last transaction goes on until %s, in a file that is not open, so a part of it is missing", o.CutEnd)
	}
	c.NotesGoesBack = o.GoingBack == nil // the account does not judge a transaction that is still open
	if back := o.GoingBack; back != nil {
		c.Remark("the CSN goes back at or before %s, so %s may be in the export twice, and VERIFY says which", back.First, text.Count(back.Changes, "change"))
	}
	if o.Lost != nil {
		remarkOnLost(c, o.Lost.First)
	}
	for _, pattern := range o.UnusedRenames {
		c.Remark("RENAME %s matches no table that was exported", pattern)
	}
	remarkOnNoDecoder(c, o.NoDecoder)
	if o.Changes == 0 {
		c.Remark("there are no changes to export")
	}
}

func remarkOnLost(c *call.Call, start trail.Position) {
	c.Remark("the transaction at %s is lost, as a restart cut it off and it never came again", start)
}

func remarkOnNoDecoder(c *call.Call, problem string) {
	if problem != "" {
		c.Remark("some text is written in hex: %s; %s", problem, render.CharsetHint)
	}
}
