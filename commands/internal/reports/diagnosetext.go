package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"logdump/commands/render"
	"logdump/trail"
	"logdump/trail/ogg/report"
	"logdump/trail/query/diagnose"
	"logdump/trail/text"
)

const (
	// shownCandidates are shown with their values, and listedCandidates more get a line each.
	shownCandidates  = 5
	listedCandidates = 15
	longestMessage   = 300
)

// noAbend says that a text leaves nothing to diagnose.
func noAbend(r *report.Report, group string) string {
	a := r.Abend
	switch {
	case a != nil:
		return fmt.Sprintf("%s abended%s%s, but has run since, with no further abend in this text.", abendedProcess(a), abendTime(a), render.InBrackets(a.Code))
	case group != "":
		return fmt.Sprintf("The text has no abend of %s.", strings.ToUpper(group))
	}
	return "The text has no abend: no Replicat or Extract reports an error in it. A repositioning alone is a harmless retry."
}

// abendBrief starts an error's message with what was read.
func abendBrief(a *report.Abend) string {
	return fmt.Sprintf("%s failed with %s%s, but", cmp.Or(a.Group, "the process"), cmp.Or(a.Code, "a discard"), render.InBrackets(abendMeaning(a)))
}

// otherAbends names the groups that were not diagnosed, or returns "".
func otherAbends(groups []report.Group) string {
	if len(groups) == 0 {
		return ""
	}
	var names []string
	for _, g := range groups {
		if names = append(names, g.Name); g.RanAgain {
			names[len(names)-1] += " (has run since)"
		}
	}
	return fmt.Sprintf("Also abended: %s. Add GROUP and a name to diagnose one.", text.FirstFew(names, 20))
}

func abendedProcess(a *report.Abend) string { return cmp.Or(a.Group, "The process") }

func abendTime(a *report.Abend) string {
	if a.Time == "" {
		return ""
	}
	return " at " + a.Time
}

// printAbend writes what GoldenGate said, and what that means.
func printAbend(p *render.Printer, a *report.Abend) {
	did := "abended"
	if a.Discarded {
		did = "did not abend, but discarded a change"
	} else if a.Code == "" { // a discard file need not say whether it went on
		did = "failed on a change"
	}
	p.StyledParagraph(p.Colors.Strong, "", fmt.Sprintf("%s %s%s: %s.", abendedProcess(a), did, abendTime(a), abendMeaning(a)))
	for _, m := range a.Said {
		words, rest := render.Cut(text.Safe(m.Text), longestMessage)
		if rest != "" {
			words += " ..."
		}
		p.Paragraph(strings.TrimRight("  "+m.Code, " ")+"  ", words)
	}
}

func abendMeaning(a *report.Abend) string {
	target := cmp.Or(a.Target, "the target")
	switch a.Cause {
	case report.MissingRow:
		return "a row is missing in " + target
	case report.DuplicateRow:
		return "a row is already in " + target
	case report.ColumnLength:
		return fmt.Sprintf("a value of %s is longer than the %d allowed", a.Column, a.Limit)
	case report.ColumnIndex:
		return fmt.Sprintf("the trail has more columns of %s than the %d of its definition", a.Table, a.Limit)
	case report.DDL:
		return "the target refused a DDL statement"
	case report.BadRecord:
		return "it could not read a record of the trail"
	}
	if a.Table != "" {
		return "a change could not be applied to " + target
	}
	return "the error names no table and no record"
}

// printDiagnosis writes what the trail adds to an Abend. Show writes a candidate as DETAIL VALUES does.
func printDiagnosis(p *render.Printer, d *diagnose.Diagnosis, show func(*diagnose.Candidate) error) error {
	if d.BadRecord != nil {
		p.Put("\n")
		printBadRecord(p, d)
		return nil
	}
	p.Paragraph("", findingText(d))
	// Where there are many, the likelier ones come first.
	candidates := slices.Clone(d.Candidates)
	if len(candidates) > shownCandidates {
		slices.SortStableFunc(candidates, func(a, b *diagnose.Candidate) int { return candidateRank(d, a) - candidateRank(d, b) })
	}
	for i, c := range candidates[:min(len(candidates), shownCandidates+listedCandidates)] {
		if i >= shownCandidates {
			printCandidateLine(p, c, i == shownCandidates)
			continue
		}
		if err := show(c); err != nil {
			return err
		}
		if c.History != nil {
			p.Paragraph("", historyText(p, d, c.History))
		}
	}
	if more := d.Count - shownCandidates - listedCandidates; more > 0 {
		p.Linef("  and %d more; AS JSON lists the first %d", more, len(d.Candidates))
	}
	if d.Doubt != nil {
		p.Put("\n")
		p.StyledParagraph(p.Colors.Alert, "", fmt.Sprintf("Cannot tell whether damage at %s hides another: %s.", d.Doubt.Position, d.Doubt.Cause))
	}
	if d.Count > 0 {
		printAdvice(p, d)
	}
	return nil
}

// candidateRank puts the last record read first, and then those that the trail itself explains.
func candidateRank(d *diagnose.Diagnosis, c *diagnose.Candidate) int {
	switch {
	case c.ReadLast:
		return 0
	case c.History.Explains(d.Cause):
		return 1
	}
	return 2
}

// findingText says where the candidates are, and how sure that is.
func findingText(d *diagnose.Diagnosis) string {
	switch {
	case d.Search != nil:
		return searchFinding(d)
	case d.Count == 0 && d.Table == "":
		return "So the trail has nothing to add. The lines before the error in the process's report may say more."
	case d.Count == 0:
		return "Cannot tell which change failed: the text gives no position for it. Diagnose the whole report, with its OGG-01003 lines, or the discard file."
	}
	tx := transactionBrief(d.Transaction)
	kind := map[report.Cause]string{report.MissingRow: "update or delete", report.DuplicateRow: "new key", report.ColumnLength: "such value"}[d.Cause]
	if kind == "" || !d.Fitting {
		kind = "change"
	} else if d.Statement != "" && d.Cause != report.ColumnLength {
		kind = strings.ToLower(d.Statement)
	}
	kind += " in " + cmp.Or(d.Table, "any table")
	sure := d.Count == 1 && d.Doubt == nil && d.Transaction.State() == trail.StateCommitted
	doubt, read := whyAnyTransaction(d), lastRead(d)
	switch {
	case d.Precision == report.LastKnown:
		return fmt.Sprintf("The text gives only the last record read, which need not be the one that failed. In its transaction, %s, %s could be the cause:", tx, text.Count(d.Count, "change"))
	case d.Pointed:
		return fmt.Sprintf("The text points at this change, in the transaction at %s:", tx)
	case !d.Fitting && d.Cause != report.Other:
		return fmt.Sprintf("No change of %s from %s is of a kind that gives this error, unless the parameters convert it. %s could be the cause:", d.Table, tx, text.Count(d.Count, "change"))
	case doubt != "" && sure:
		return fmt.Sprintf("%s.%s The one candidate, the only %s, is in the transaction at %s:", doubt, read, kind, tx)
	case doubt != "":
		return fmt.Sprintf("%s, so cannot tell which failed.%s There %s in %s, from %s on:",
			doubt, read, areCandidates(d.Count), text.Count(d.Transactions, "transaction"), d.Transaction.Start)
	case sure && d.Reach == diagnose.ReadPast:
		return fmt.Sprintf("The transaction at %s failed.%s The one candidate is its only %s:", tx, read, kind)
	case sure && d.OtherUpdates > 0:
		return fmt.Sprintf("The transaction at %s failed. The likely cause is its only %s, though %s there could clash on another unique index:",
			tx, kind, text.Count(d.OtherUpdates, "update"))
	case sure:
		return fmt.Sprintf("The transaction at %s failed. The cause is its only %s:", tx, kind)
	}
	return fmt.Sprintf("The transaction at %s failed. The text does not say on which change.%s There %s:", tx, read, areCandidates(d.Count))
}

// whyAnyTransaction says why the text does not settle which transaction failed, or returns "" if it does.
func whyAnyTransaction(d *diagnose.Diagnosis) string {
	switch {
	case d.Precision == report.AtGroup:
		return fmt.Sprintf("The text gives only the start of a group of transactions, %s", d.At)
	case d.Reach == diagnose.ReadShort:
		return fmt.Sprintf("Replicat went back to the transaction at %s, but the text's positions disagree", d.At)
	}
	return ""
}

// lastRead returns a sentence on the last record read, after a blank, or "" if that adds nothing.
func lastRead(d *diagnose.Diagnosis) string {
	switch {
	case d.Reach == diagnose.ReadUnknown:
		return ""
	case d.Reach == diagnose.ReadShort:
		return fmt.Sprintf(" The last record read, %s, lies before every candidate.", d.LastRead)
	case d.Reach == diagnose.ReadPast && d.Precision == report.AtTransaction:
		return fmt.Sprintf(" Replicat had read on to %s, so check with the discard file, which names the record.", d.LastRead)
	case slices.ContainsFunc(d.Candidates, func(c *diagnose.Candidate) bool { return c.ReadLast }):
		return fmt.Sprintf(" The last record read, %s, is a candidate, but need not be the one that failed.", d.LastRead)
	}
	return fmt.Sprintf(" The last record read is %s.", d.LastRead)
}

func areCandidates(n int) string {
	if n == 1 {
		return "is 1 candidate"
	}
	return fmt.Sprintf("are %d candidates", n)
}

func transactionBrief(tx *trail.Transaction) string {
	facts := []string{text.Count(tx.Records, "record")}
	if csn := tx.CSN(); csn != "" {
		facts = append([]string{"CSN " + string(csn)}, facts...)
	}
	if state := tx.State(); state != trail.StateCommitted {
		facts = append(facts, string(state))
	}
	return tx.Start.String() + render.InBrackets(strings.Join(facts, ", "))
}

func searchFinding(d *diagnose.Diagnosis) string {
	s := d.Search
	sought := "DDL"
	switch d.Cause {
	case report.ColumnLength:
		sought = fmt.Sprintf("change of %s with over %d bytes in %s", d.Table, d.Limit, d.Column)
	case report.ColumnIndex:
		sought = fmt.Sprintf("change of %s with a column past the first %d", d.Table, d.Limit)
	}
	start := fmt.Sprintf("The message gives no position, so the search began at %s (%s).", s.From, s.Start)
	if s.Start == diagnose.AtCursor {
		start += " If the checkpoint is later, POS there and ask again."
	}
	switch {
	case d.Count == 0:
		return fmt.Sprintf("%s From there on there is no %s.", start, sought)
	case d.Cause == report.ColumnLength:
		sought += fmt.Sprintf(" has %d", d.Candidates[0].Length)
		if !s.Exact {
			sought += fmt.Sprintf(", and none has the %d reported", d.Found)
		}
		sought += ". It"
	case d.Cause == report.DDL && s.Exact:
		sought += " on an object that the message names"
	case d.Cause == report.DDL:
		start += " Cannot tell which statement failed: none from there on is on an object that the message names."
	}
	found := fmt.Sprintf("%s The first %s is in the transaction at %s:", start, sought, transactionBrief(d.Transaction))
	if s.PassedOver == nil {
		return found
	} else if d.Cause == report.DDL {
		return fmt.Sprintf("%s Other DDL comes first, at %s.%s", start, s.PassedOver, found[len(start):])
	}
	return fmt.Sprintf("%s The %s at %s is too long as well, but the first of the length reported is in the transaction at %s:",
		start, d.Column, s.PassedOver, transactionBrief(d.Transaction))
}
