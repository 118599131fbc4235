package reports

import (
	"fmt"
	"strings"
	"unicode"

	"logdump/commands/render"
	"logdump/trail/ogg/report"
	"logdump/trail/query/diagnose"
	"logdump/trail/row"
	"logdump/trail/text"
)

func keyText(h *diagnose.History) string {
	var parts []string
	for i, cell := range h.Key {
		parts = append(parts, h.Names[i]+" = "+render.ValueText(cell.Value))
	}
	return text.FirstFew(parts, 4)
}

// rowCommandLine returns the line that tells the row's life, or "" if its name or key is not safe to paste.
func rowCommandLine(h *diagnose.History) string {
	if h == nil || h.Unknown != nil || strings.ContainsFunc(h.Table, isOddInName) {
		return ""
	}
	var values []string
	for _, cell := range h.Key {
		value := render.ValueText(cell.Value)
		if strings.Contains(value, `\`) || strings.Count(value, "'") > 2 {
			return ""
		}
		values = append(values, value)
	}
	return "ROW " + h.Table + " " + strings.Join(values, ", ")
}

func isOddInName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._$#", r)
}

func pastTense(e *diagnose.Earlier) string {
	if e.Op == row.Update && !e.Exists {
		return "given another key"
	}
	return map[row.Operation]string{row.Insert: "inserted", row.Update: "last updated", row.Delete: "deleted", row.Truncate: "truncated away"}[e.Op]
}

func printCandidateLine(p *render.Printer, c *diagnose.Candidate, first bool) {
	if first {
		p.Heading("Further candidates")
	}
	switch h := c.History; {
	case h == nil || h.Unknown != nil:
		p.Linef("  %s", c.Position)
	case h.Last == nil || h.Doubt != nil:
		p.Linef("  %-12s %s", c.Position, keyText(h))
	default:
		p.Linef("  %-12s %s, %s at %s", c.Position, keyText(h), pastTense(h.Last), h.Last.Position)
	}
}

// historyText says what the trail did to the row before, and what follows from that.
func historyText(p *render.Printer, d *diagnose.Diagnosis, h *diagnose.History) string {
	if h.Unknown != nil {
		return fmt.Sprintf("Cannot tell what happened to this row before: %s.", h.Unknown)
	}
	fact := fmt.Sprintf("The trail has no earlier change to the row with %s.", keyText(h))
	if h.Last != nil {
		fact = fmt.Sprintf("Before this, the row with %s was %s at %s, on %s.", keyText(h), pastTense(h.Last), h.Last.Position, p.Clock.Seconds(h.Last.Time))
	}
	if h.Original != nil {
		return fmt.Sprintf("%s This transaction came twice: the one at %s has the same CSN and id.", fact, h.Original)
	}
	if h.Doubt != nil {
		return fmt.Sprintf("%s Cannot tell whether damage at %s hides a change to it: %s.", fact, h.Doubt.Position, h.Doubt.Cause)
	}
	missing, why := d.Cause == report.MissingRow, ""
	switch {
	case !d.Fitting:
	case h.MeetsOtherRow(d.Cause):
		why = "The update keeps its key, so it can clash only with another row, on another unique index."
	case h.Explains(d.Cause) && missing:
		why = "So by the trail itself it is gone: changes may have come twice, or its insert was lost or not captured."
	case h.Explains(d.Cause):
		why = "So by the trail itself it exists: changes may have come twice, or its delete was lost or not captured."
	case d.Count > 1:
	case h.Last == nil && missing:
		why = "So it is older than these files, and the initial load missed it or it was removed at the target. Or a pump lost its insert: COMPARE with the pump's input shows that."
	case h.Last == nil:
		why = "So it came another way: by the initial load, by a write at the target, or from applying this transaction before. Or another unique index clashes."
	case missing:
		why = "So the target skipped a change, or lost or altered the row."
	default:
		why = "So the target skipped that change, or got the row back another way."
	}
	return fact + " " + why
}
