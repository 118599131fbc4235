package reports

import (
	"fmt"
	"slices"
	"strings"

	"logdump/commands/render"
	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/query/rowlife"
	"logdump/trail/row"
	"logdump/trail/text"
)

const stepIndent = 4

func assignmentText(column string, v row.Value) string {
	return text.Safe(column) + " = " + render.ValueText(v)
}

func assignmentTexts(values []rowlife.Value) (items []string) {
	for _, v := range values {
		items = append(items, assignmentText(v.Column, v.Value))
	}
	return items
}

// stepPrinter starts ROW, and returns what writes each change.
func stepPrinter(p *render.Printer, s *rowlife.Search) func(*rowlife.Step) error {
	started := false
	return func(step *rowlife.Step) error {
		if !started {
			items := assignmentTexts(s.Key)
			items[0] = text.Safe(s.Table) + " with " + items[0]
			p.PutFlow(0, p.Colors.Strong, append(items, "times in "+p.ZoneName(step.Time)))
			p.Put("\n")
			started = true
		}
		printRowStep(p, step)
		return p.Err()
	}
}

func printRowStep(p *render.Printer, step *rowlife.Step) {
	p.Put(step.String(), "  ", p.Clock.Seconds(step.Time), "  ", p.Colors.Operation(step.Type).Paint(stepName(step)))
	if csn := step.Transaction.CSN(); csn != "" {
		p.Put("  CSN ", text.Safe(string(csn)))
	}
	p.EndLine()
	printLabelled(p, "of the row with ", assignmentTexts(step.Key))
	printAlterations(p, step)
	var tokens []string
	for name, value := range step.UserTokens.All() {
		tokens = append(tokens, assignmentText(string(name), row.Value{Kind: row.Text, Bytes: value}))
	}
	printLabelled(p, "User tokens: ", tokens)

	if step.TwinsMet > 0 {
		p.StyledParagraph(p.Colors.Hint, strings.Repeat(" ", stepIndent), twinText(step))
	}
	if conflict := conflictText(step); conflict != "" {
		p.StyledParagraph(p.Colors.Alert, "  ! ", render.Capitalised(conflict))
	}
	if step.Doubt != "" {
		p.StyledParagraph(p.Colors.Hint, "  ? ", render.Capitalised(string(step.Doubt)))
	}
	if tx := step.Transaction; tx.Ending != trail.Commit && step.Standing == rowlife.Stands {
		p.StyledParagraph(p.Colors.Hint, "  ? ", fmt.Sprintf("Its transaction, at %s, is not seen to commit", tx.Start))
	}
	p.Flush()
}

// printLabelled prints a list after a label, or nothing if the list is empty.
func printLabelled(p *render.Printer, label string, items []string) {
	if len(items) > 0 {
		items[0] = label + items[0]
		p.PutFlow(stepIndent, p.Colors.Faint, items)
	}
}

func printAlterations(p *render.Printer, step *rowlife.Step) {
	var inserted []string
	for _, a := range step.Altered {
		before := render.ValueText(a.Before)
		if a.Before.Kind == row.Absent {
			before = "(not known)"
		}
		if a.Before.Kind == row.Absent && step.Op == row.Insert {
			inserted = append(inserted, assignmentText(a.Column, a.After))
		} else {
			p.PutFlow(stepIndent, render.Style{}, []string{text.Safe(a.Column) + ": " + before + " -> " + render.ValueText(a.After)})
		}
	}
	switch {
	case inserted != nil:
		p.PutFlow(stepIndent, render.Style{}, inserted)
	case step.Op == row.DDL:
		printStatement(p, string(step.DDL.Get(format.TagStatement)))
	case step.Altered == nil && step.After != nil:
		p.StyledParagraph(p.Colors.Faint, strings.Repeat(" ", stepIndent), "no value changes")
	}
}

func stepName(step *rowlife.Step) string {
	switch {
	case step.Moves:
		return "Update of the key"
	case step.Type == trail.Upsert:
		return "Upsert"
	case step.Op == row.Raw:
		return step.Type.String()
	}
	return map[row.Operation]string{row.Insert: "Insert", row.Update: "Update", row.Delete: "Delete", row.Truncate: "Truncate", row.DDL: "DDL"}[step.Op]
}

// twinText describes a change that brings a twin. It hedges, as the trail cannot tell a real key of all the columns from no key.
func twinText(step *rowlife.Step) string {
	return "joins " + text.Count(step.TwinsMet, "twin") + ", which is legal unless the target has these columns as a unique key"
}

// conflictText says why a Replicat would abend on a change or would not apply it, or is "".
func conflictText(step *rowlife.Step) string {
	c := step.Conflict
	switch {
	case step.Standing == rowlife.SecondCopy:
		return "the same transaction came twice, and this is its second copy"
	case step.Standing == rowlife.LongerCopy:
		return "its transaction came before with fewer changes, so this one may be new"
	case step.Standing == rowlife.Lost:
		return "its transaction is lost: a restart cut it off, and it never came again"
	case c == nil:
		return ""
	}
	why := fmt.Sprintf("the row is gone, as it was %s at %s", c.Earlier.Fate, c.Earlier.Position)
	if c.Earlier.LeavesRow() {
		why = fmt.Sprintf("a row with this key exists, as it was %s at %s", c.Earlier.Fate, c.Earlier.Position)
	}
	if c.Doubt != "" {
		return fmt.Sprintf("cannot tell whether a Replicat would abend: %s, but %s", why, c.Doubt)
	}
	return "a Replicat would abend: " + why
}

// keyVerdict says how things stand for the key that was asked for.
func keyVerdict(s *rowlife.Search, o *rowlife.Outcome) string {
	which := "row of " + s.Table + " with " + strings.Join(assignmentTexts(s.Key), ", ")
	verdict := fmt.Sprintf("the %s was %s at %s", which, o.Last.Fate, o.Last.Position)
	switch {
	case o.Last.Fate == "":
		verdict = "the trail applies no change to a " + which
		if s.FirstSeqno > 0 {
			verdict = fmt.Sprintf("from file %d on, %s", s.FirstSeqno, verdict)
		}
	case o.Steps == 0:
		verdict = fmt.Sprintf("the trail applies no change to a %s, and all its rows were removed at %s", which, o.Last.Position)
	}
	if o.Doubt != "" {
		return fmt.Sprintf("cannot tell: %s, but %s", verdict, o.Doubt)
	}
	return verdict
}

// printRowOutcome ends ROW with the rows as last known.
func printRowOutcome(p *render.Printer, s *rowlife.Search, o *rowlife.Outcome) {
	if o.Last.Fate == rowlife.Moved || len(o.Rows) == 0 {
		if o.Steps > 0 {
			p.Put("\n")
		}
		p.Paragraph("", render.Capitalised(keyVerdict(s, o)))
	}
	for _, r := range o.Rows {
		p.Put("\n")
		printLastKnown(p, r)
	}
	if s.MayHaveTwins && o.Steps > 0 {
		p.Put("\n")
		p.StyledParagraph(p.Colors.Hint, "", "Rows can be twins here, as the key has a NULL or is all the columns that can be compared. Twins that the trail does not change are not counted")
	}
	if o.Conflicts > 0 {
		p.Put("\n")
		p.Alertf("Marked with !: %s that a Replicat may abend on", text.Count(o.Conflicts, "change"))
	}
}

func lastKnownTitle(p *render.Printer, r *rowlife.Row) (render.Style, string) {
	which := "the row"
	if !r.Asked {
		which = "the row, under its new key,"
	}
	last := fmt.Sprintf("%s at %s", r.Last.Fate, r.Last.Position)
	switch {
	case r.Contradicted && r.Last.LeavesRow():
		return p.Colors.Alert, fmt.Sprintf("Cannot tell whether %s exists: it was gone, and yet %s", which, last)
	case r.Doubt != "":
		return p.Colors.Alert, fmt.Sprintf("Cannot tell how %s ends: it was %s, but %s", which, last, r.Doubt)
	case !r.Last.LeavesRow():
		return p.Colors.Strong, fmt.Sprintf("As last known, %s is gone; it was %s with these values", which, last)
	case r.Twins > 0:
		return p.Colors.Strong, fmt.Sprintf("As last known, %s exists %d times; one was %s", which, r.Twins+1, last)
	}
	return p.Colors.Strong, fmt.Sprintf("As last known, %s exists; it was %s", which, last)
}

func printLastKnown(p *render.Printer, r *rowlife.Row) {
	look, title := lastKnownTitle(p, r)
	p.StyledParagraph(look, "", title)
	g := render.NewGrid(render.GridColumn{}, render.GridColumn{Heading: "Column", Wraps: true}, render.GridColumn{Heading: "Value", Wraps: true})
	var unknown []string
	for _, cell := range r.Cells {
		marks := ""
		if cell.Key {
			marks += "*"
		}
		if cell.Stale {
			marks += "?"
		}
		if cell.Kind == row.Absent {
			unknown = append(unknown, text.Safe(cell.Column))
		} else {
			g.Add(fmt.Sprintf("%2s", marks), text.Safe(cell.Column), render.ValueText(cell.Value.Value))
		}
	}
	p.PutGrid(g, nil)
	printLabelled(p, "Not known: ", unknown)
	if slices.ContainsFunc(r.Cells, func(cell rowlife.Cell) bool { return cell.Stale }) {
		p.Hintf("A value marked ? may be another: the trail does not show for certain")
	}
}
