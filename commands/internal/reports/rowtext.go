package reports

import (
	"cmp"
	"fmt"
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
	operation, look := stepName(step), p.Colors.Operation(step.Type)
	p.Put(step.String(), "  ", p.Clock.Seconds(step.Time), "  ", look.Paint(operation))
	if csn := step.Transaction.CSN(); csn != "" {
		p.Put("  CSN ", text.Safe(string(csn)))
	}
	p.EndLine()
	if step.Key != nil {
		items := assignmentTexts(step.Key)
		items[0] = "of the row with " + items[0]
		p.PutFlow(stepIndent, p.Colors.Faint, items)
	}
	var items []string
	for _, a := range step.Altered {
		switch {
		case step.Op == row.Insert && a.Before.Kind == row.Absent:
			items = append(items, assignmentText(a.Column, a.After))
		case a.Before.Kind == row.Absent:
			p.PutFlow(stepIndent, render.Style{}, []string{text.Safe(a.Column) + ": (not known) -> " + render.ValueText(a.After)})
		default:
			p.PutFlow(stepIndent, render.Style{}, []string{text.Safe(a.Column) + ": " + render.ValueText(a.Before) + " -> " + render.ValueText(a.After)})
		}
	}
	indent := strings.Repeat(" ", stepIndent)
	switch {
	case items != nil:
		p.PutFlow(stepIndent, render.Style{}, items)
	case step.Op == row.DDL:
		printStatement(p, string(step.DDL.Get(format.TagStatement)))
	case step.Altered == nil && step.After != nil:
		p.StyledParagraph(p.Colors.Faint, indent, "no value changes")
	}
	if step.TwinsLeft > 0 {
		p.StyledParagraph(p.Colors.Faint, indent, "leaves "+text.Count(step.TwinsLeft, "twin")+" untouched")
	}
	if step.TwinsMet > 0 {
		p.StyledParagraph(p.Colors.Hint, indent, twinText(step))
	}
	if step.Conflict != nil {
		p.StyledParagraph(p.Colors.Alert, "  ! ", render.Capitalised(conflictText(step)))
	}
	if step.Doubt != nil {
		p.StyledParagraph(p.Colors.Hint, "  ? ", render.Capitalised(step.Doubt.Reason))
	}
	if tx := step.Transaction; tx.Ending != trail.Commit {
		p.StyledParagraph(p.Colors.Hint, "  ? ", fmt.Sprintf("Its transaction, at %s, is not seen to commit", tx.Start))
	}
	p.Flush()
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

// twinText describes a change that brings a twin. A real key that has all of a table's columns looks like none, hence the condition.
func twinText(step *rowlife.Step) string {
	return "joins " + text.Count(step.TwinsMet, "twin") + ", which is legal unless the target has these columns as a unique key"
}

// conflictText says why a Replicat would abend on a change, or is "".
func conflictText(step *rowlife.Step) string {
	c := step.Conflict
	if c == nil {
		return ""
	}
	why := fmt.Sprintf("the row is gone, as it was %s at %s", c.Earlier.Fate, c.Earlier.Position)
	if c.Earlier.Leaves() {
		why = fmt.Sprintf("a row with this key exists, as it was %s at %s", c.Earlier.Fate, c.Earlier.Position)
	}
	if c.Doubt != nil {
		return fmt.Sprintf("cannot tell whether a Replicat would abend: %s, but %s", why, c.Doubt.Reason)
	}
	return "a Replicat would abend: " + why
}

// keyVerdict says how things stand for the key that was asked for.
func keyVerdict(s *rowlife.Search, o *rowlife.Outcome) string {
	key := strings.Join(assignmentTexts(s.Key), ", ")
	verdict := fmt.Sprintf("the row with %s was %s at %s", key, o.Last.Fate, o.Last.Position)
	switch {
	case o.Steps == 0 && o.Last.Fate == rowlife.Truncated:
		verdict = fmt.Sprintf("the trail shows no change to a row of %s with %s, and all its rows were removed at %s", s.Table, key, o.Last.Position)
	case o.Steps == 0:
		verdict = fmt.Sprintf("the trail shows no change to a row of %s with %s", s.Table, key)
	}
	if o.Doubt != nil {
		return fmt.Sprintf("cannot tell: %s, but %s", verdict, o.Doubt.Reason)
	}
	return verdict
}

// printRowOutcome ends ROW with the rows as last known.
func printRowOutcome(p *render.Printer, s *rowlife.Search, o *rowlife.Outcome) {
	if o.Steps > 0 && (o.Last.Fate == rowlife.Moved || len(o.Rows) == 0) {
		p.Put("\n")
	}
	if o.Last.Fate == rowlife.Moved || len(o.Rows) == 0 {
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

func printLastKnown(p *render.Printer, r *rowlife.Row) {
	which := "the row"
	if !r.Asked {
		which = "the row, under its new key,"
	}
	title, look := fmt.Sprintf("As last known, %s exists; it was %s at %s", which, r.Last.Fate, r.Last.Position), p.Colors.Strong
	if !r.Last.Leaves() {
		title = fmt.Sprintf("As last known, %s is gone; it was %s at %s with these values", which, r.Last.Fate, r.Last.Position)
	} else if twin := r.LastOfTwin; twin.Fate != "" {
		times := "once"
		if r.Twins > 0 {
			times = fmt.Sprint(r.Twins+1, " times")
		}
		title = fmt.Sprintf("As last known, %s exists %s; a twin was %s at %s", which, times, twin.Fate, twin.Position)
	}
	switch {
	case r.Contradicted && r.Last.Leaves():
		title, look = fmt.Sprintf("Cannot tell whether %s exists: it was gone, and yet %s at %s", which, r.Last.Fate, r.Last.Position), p.Colors.Alert
	case r.Doubt != nil:
		title, look = fmt.Sprintf("Cannot tell how %s ends: it was %s at %s, but %s", which, r.Last.Fate, r.Last.Position, r.Doubt.Reason), p.Colors.Alert
	case r.Uncommitted:
		title += ", in a transaction that is not seen to commit"
	}
	p.StyledParagraph(look, "", title)
	g := render.NewGrid(render.GridColumn{}, render.GridColumn{Heading: "Column", Wraps: true}, render.GridColumn{Heading: "Value", Wraps: true})
	var unknown, differing []string
	stale := false
	for _, cell := range r.Cells {
		if cell.Differs {
			differing = append(differing, text.Safe(cell.Column))
			continue
		} else if cell.Kind == row.Absent {
			unknown = append(unknown, text.Safe(cell.Column))
			continue
		}
		mark := map[bool]string{true: "*"}[cell.Key] + map[bool]string{true: "?"}[cell.Stale]
		g.Add(fmt.Sprintf("%2s", cmp.Or(mark, " ")), text.Safe(cell.Column), render.ValueText(cell.Value.Value))
		stale = stale || cell.Stale
	}
	if p.PutGrid(g, nil); unknown != nil {
		unknown[0] = "Not in the trail: " + unknown[0]
		p.PutFlow(stepIndent, p.Colors.Faint, unknown)
	}
	if differing != nil {
		differing[0] = "Cannot tell, as the twins may differ: " + differing[0]
		p.PutFlow(stepIndent, p.Colors.Faint, differing)
	}
	if stale {
		p.Hintf("A value marked ? may have changed in a way that the trail does not show")
	}
}
