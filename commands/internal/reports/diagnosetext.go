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
	"logdump/trail/row"
	"logdump/trail/text"
)

const (
	// shownCandidates are shown with their values, and listedCandidates more get a line each.
	shownCandidates  = 5
	listedCandidates = 15
	longestMessage   = 400
)

func (d *diagnosis) print(p *render.Printer) error {
	if d.found.Abend != nil {
		printAbend(p, d.result.Abend)
	}
	if d.found.Abend != nil && d.failure == nil {
		if err := d.printFindings(p); err != nil {
			return err
		}
	}
	if remark := d.remark(); remark != "" {
		if d.found.Abend != nil {
			p.Linef("")
		}
		p.Paragraph("", remark)
	}
	return nil
}

// remark says that the text leaves nothing to diagnose, and names the groups that were not diagnosed.
func (d *diagnosis) remark() string {
	remark := ""
	switch past := d.found.Past; {
	case d.found.Unread != "":
	case past != nil:
		remark = fmt.Sprintf("%s%s, but has got past that since, with no further abend in this text.", whoDid(past, "abended"), render.InBrackets(past.Code))
	case d.found.Abend != nil && d.found.Abend.Restarted:
		remark = "It was started again, but the text does not show that it got past this: INFO shows where it stands."
	case d.found.Abend == nil:
		remark = fmt.Sprintf("The text has no %s: it has no error, and no warning without a sign that the process went on.",
			render.Joined(" of ", "abend", strings.ToUpper(d.group)))
	}
	var names []string
	for _, other := range d.found.Others {
		if other.WentOn {
			other.Group += " (got past it)"
		}
		names = append(names, other.Group)
	}
	if names == nil {
		return remark
	}
	return render.Joined(" ", remark, fmt.Sprintf("Also abended: %s. Add GROUP and a name to diagnose one.", text.FirstFew(names, 20)))
}

func whoDid(f *report.Failure, what string) string {
	return render.Joined(" at ", cmp.Or(f.Group, "The process")+" "+what, f.Time)
}

// printAbend writes what GoldenGate said, and what that means.
func printAbend(p *render.Printer, a *report.Abend) {
	did := "abended"
	switch {
	case a.Outcome == report.Discarded:
		did = "discarded a change"
	case a.Outcome == report.Warned:
		did = "reported trouble"
	case a.Program == report.Distribution:
		did = "(the pump of Microservices) reported an error"
	case a.Program == report.Service:
		did = "reported an error"
	}
	headline := render.Joined(": ", whoDid(&a.Failure, did), abendMeaning(a))
	p.StyledParagraph(p.Colors.Strong, "", headline+".")
	for _, m := range a.Said {
		p.Paragraph(strings.TrimRight("  "+m.Code, " ")+"  ", shortMessage(m))
	}
	if a.Outcome == report.Warned {
		p.Paragraph("", "The text has no ERROR line, and does not show that the process went on.")
	}
	if a.InJava {
		p.Paragraph("", "A Java handler's reason is in its own log, in dirrpt.")
	}
}

func shortMessage(m report.Message) string {
	words, rest := render.Cut(text.Safe(m.Text), longestMessage)
	if rest != "" {
		words += " ..."
	}
	return words
}

// abendMeaning returns "" where the messages are not understood.
func abendMeaning(a *report.Abend) string {
	target := cmp.Or(a.Target, "the target")
	switch a.Cause {
	case report.MissingRow:
		return "a row is missing in " + target
	case report.DuplicateRow:
		return "a row is already in " + target
	case report.ColumnLength:
		return fmt.Sprintf("a value of %s is longer than the %d allowed", a.Column, a.Limit)
	case report.NullColumn:
		return fmt.Sprintf("%s must not be NULL in %s", a.Column, target)
	case report.ColumnIndex:
		return fmt.Sprintf("the trail has more columns of %s than the %d of its definition", cmp.Or(a.Table, "a table"), a.Limit)
	case report.DDL:
		return "the target refused a DDL statement"
	case report.BadRecord:
		return "it could not read a record of the trail"
	}
	if a.Table != "" {
		return "a change could not be applied to " + target
	}
	return a.NotTheTrail
}

// printFindings writes what the trail adds to the messages.
func (d *diagnosis) printFindings(p *render.Printer) error {
	r := d.result
	printFileCheck(p, r)
	switch {
	case r.NotTheTrail != "":
		p.Paragraph("", "This failure does not come from the trail. An earlier one may: VERIFY checks the trail.")
		return nil
	case r.BadRecord != nil:
		printBadRecord(p, r)
		return nil
	case r.BlamesFile():
		p.Paragraph("", adviceOnDamage)
		return nil
	case r.Search != nil:
		p.Paragraph("", searchFinding(r))
	case r.Count == 0 && r.Table == "" && r.Cause == report.Other:
		p.Paragraph("", "Cannot tell whether the trail is at fault: the text points at no change. VERIFY checks the whole trail.")
	case r.Count == 0:
		p.Paragraph("", "Cannot tell which change failed: the text gives no position for it. A whole report has one in its OGG-01003 lines.")
	default:
		p.Paragraph("", candidateFinding(r))
	}
	if err := d.printCandidates(p); err != nil {
		return err
	}
	if r.Doubt != nil {
		p.Linef("")
		p.StyledParagraph(p.Colors.Alert, "", fmt.Sprintf("Cannot tell whether damage at %s hides another: %s.", r.Doubt.Position, r.Doubt.Cause))
	}
	if r.Count > 0 {
		printAdvice(p, r)
	}
	return nil
}

// printFileCheck is silent about a sound file where the failure is explained anyway.
func printFileCheck(p *render.Printer, d *diagnose.Diagnosis) {
	switch check := d.FileCheck; {
	case check == nil:
	case check.Missing != nil:
		p.Linef("The text names file %d, and %s.", *d.File, check.Missing)
	case check.Count > 0:
		p.Paragraph("", fmt.Sprintf("VERIFY finds %s in the file that the text names:", text.Count(check.Count, "fault")))
		p.Linef("")
		for _, fault := range check.Faults {
			printFault(p, fault)
		}
	case !d.IsSettled():
		p.Paragraph("", fmt.Sprintf("VERIFY finds no fault in file %d, which the text names.", *d.File))
	}
}

func (d *diagnosis) printCandidates(p *render.Printer) error {
	r := d.result
	candidates := r.Candidates
	if len(candidates) > shownCandidates {
		candidates = likeliestFirst(r)
	}
	for _, c := range candidates[:min(len(candidates), shownCandidates)] {
		if err := d.printChange(p, c); err != nil {
			return err
		}
		if c.LacksKey {
			p.StyledParagraph(p.Colors.Alert, "", "This change lacks its key, so it cannot find its row. Check the table's supplemental logging.")
		} else if c.History != nil {
			p.Paragraph("", historyText(p, r, c))
		}
		if c.CameTwice() {
			p.Paragraph("", fmt.Sprintf("This transaction came twice: the one at %s has the same CSN and id.", c.FirstCopy))
		}
	}
	if len(candidates) <= shownCandidates {
		return nil
	}
	p.Heading("Further candidates")
	for _, c := range candidates[shownCandidates:min(len(candidates), shownCandidates+listedCandidates)] {
		p.Linef("%s", strings.TrimRight(fmt.Sprintf("  %-12s %s", c.Position, candidateBrief(c)), " "))
	}
	if more := r.Count - shownCandidates - listedCandidates; more > 0 {
		p.Linef("  and %d more; AS JSON lists the first %d", more, len(candidates))
	}
	return nil
}

func likeliestFirst(d *diagnose.Diagnosis) []*diagnose.Candidate {
	rank := func(c *diagnose.Candidate) int {
		return slices.Index([]bool{c.LacksKey, c.ReadLast, c.History.Explains(d.Cause), true}, true)
	}
	return slices.SortedStableFunc(slices.Values(d.Candidates), func(a, b *diagnose.Candidate) int { return rank(a) - rank(b) })
}

// candidateFinding says where the candidates are, and how sure that is.
func candidateFinding(d *diagnose.Diagnosis) string {
	tx := d.Candidates[0].Transaction
	brief := transactionBrief(tx)
	if d.Pointed {
		return fmt.Sprintf("The text points at this change, in the transaction at %s:", brief)
	}
	if d.Precision == report.Near {
		return fmt.Sprintf("Cannot tell which change failed: the text gives %s, which need not be where it failed. In the transaction at %s, %s could be the cause:",
			d.At, brief, text.Count(d.Count, "change"))
	}
	where := fmt.Sprintf("The transaction at %s failed.", brief)
	if d.Precision == report.AtGroup {
		where = fmt.Sprintf("Replicat went back to a group of transactions that starts at %s.", d.At)
	}
	if d.ReadElsewhere {
		where += fmt.Sprintf(" But the last record read, %s, lies outside it, so check with the discard file.", d.ReadTo)
	} else if d.Count > 1 && slices.ContainsFunc(d.Candidates, func(c *diagnose.Candidate) bool { return c.ReadLast }) {
		where += fmt.Sprintf(" The last record read, %s, is a candidate, but need not be the one that failed.", d.ReadTo)
	}
	if !d.Fitting && d.Cause != report.Other {
		where += " No change there is of a kind that gives this error, unless the parameters convert it."
	}
	if d.OtherUpdates > 0 {
		where += fmt.Sprintf(" Besides the candidates, %s there could clash on another unique index.", text.Count(d.OtherUpdates, "update"))
	}
	isWhole := d.Doubt == nil && tx.State() == trail.StateCommitted
	hasRival := !isWhole || d.ReadElsewhere || d.OtherUpdates > 0
	switch {
	case d.Count > 1:
		return fmt.Sprintf("%s The text does not say which change failed. There are %d candidates in %s, from %s on:",
			where, d.Count, text.Count(d.Transactions, "transaction"), d.Candidates[0].Position)
	case d.Precision == report.AtGroup:
		return fmt.Sprintf("%s The one candidate is in the transaction at %s:", where, brief)
	case d.Table != "" && d.Fitting && !hasRival:
		return fmt.Sprintf("%s The cause is its only change of %s that fits:", where, d.Table)
	}
	return where + " The change that fits best is:"
}

func transactionBrief(tx *trail.Transaction) string {
	var facts []string
	if csn := tx.CSN(); csn != "" {
		facts = append(facts, "CSN "+string(csn))
	}
	if state := tx.State(); state != trail.StateCommitted {
		facts = append(facts, string(state))
	}
	return tx.Start.String() + render.InBrackets(strings.Join(facts, ", "))
}

func searchFinding(d *diagnose.Diagnosis) string {
	s := d.Search
	change := "change of " + cmp.Or(d.Table, d.Target, "any table")
	sought := map[report.Cause]string{
		report.ColumnLength: fmt.Sprintf("%s with over %d bytes in %s", change, d.Limit, d.Column),
		report.NullColumn:   fmt.Sprintf("%s with %s NULL or absent", change, d.Column),
		report.ColumnIndex:  fmt.Sprintf("%s with a column past the first %d", change, d.Limit),
		report.DDL:          "DDL",
	}[d.Cause]
	words := fmt.Sprintf("The message gives no position, so the search began at %s.", s.From)
	if d.Precision == report.Nowhere {
		words += " That is the cursor: if the checkpoint is later, POS there and ask again."
	}
	switch {
	case d.Count == 0:
		return fmt.Sprintf("%s From there on there is no %s.", words, sought)
	case s.PassedOver != nil:
		words += fmt.Sprintf(" The first %s is at %s, but a later one fits the message better.", sought, s.PassedOver)
		return fmt.Sprintf("%s It is in the transaction at %s:", words, transactionBrief(d.Candidates[0].Transaction))
	case !s.Exact && d.Cause == report.DDL:
		words += " Cannot tell which statement failed: none is on an object that the message names."
	case !s.Exact:
		words += " No change fits the message exactly."
	}
	return fmt.Sprintf("%s The first %s is in the transaction at %s:", words, sought, transactionBrief(d.Candidates[0].Transaction))
}

func keyText(h *diagnose.History) string { return string(h.Schema.AppendKeyText(nil, h.Key)) }

func pastTense(e *diagnose.Earlier) string {
	switch {
	case e.Effect == row.Truncates:
		return "truncated away"
	case e.Effect == row.Inserts:
		return "inserted"
	case e.Effect == row.Deletes:
		return "deleted"
	case !e.Exists:
		return "given another key"
	}
	return "last updated"
}

func candidateBrief(c *diagnose.Candidate) string {
	h := c.History
	switch {
	case c.LacksKey:
		return "lacks its key"
	case h == nil || h.Unknown != nil:
		return ""
	case h.Last == nil || h.Doubt != nil:
		return keyText(h)
	}
	return fmt.Sprintf("%s, %s at %s", keyText(h), pastTense(h.Last), h.Last.Position)
}

// historyText says what the trail did to the row before, and what follows from that.
func historyText(p *render.Printer, d *diagnose.Diagnosis, c *diagnose.Candidate) string {
	h := c.History
	if h.Unknown != nil {
		return fmt.Sprintf("Cannot tell what happened to this row before: %s.", render.WithDecodingHint(h.Unknown))
	}
	fact := fmt.Sprintf("The trail has no earlier change to the row with %s.", keyText(h))
	if h.Last != nil {
		fact = fmt.Sprintf("Before this, the row with %s was %s at %s, on %s.", keyText(h), pastTense(h.Last), h.Last.Position, p.Clock.Seconds(h.Last.Time))
	}
	missing, why := d.Cause == report.MissingRow, ""
	switch {
	case c.CameTwice():
	case h.Doubt != nil:
		why = fmt.Sprintf("Cannot tell whether it was changed at %s: %s.", h.Doubt.Position, h.Doubt.Why)
	case !d.Fitting:
	case h.MeetsOtherRow(d.Cause):
		why = "The update keeps its key, so it can clash only with another row, on another unique index."
	case h.Explains(d.Cause):
		why = "So the trail itself gives this error: changes may have come twice, or one was lost or not captured."
	case d.Count > 1:
	case h.Last == nil && missing:
		why = "So it is older than these files, and the initial load missed it or it was removed at the target. Or a pump lost its insert: COMPARE with the pump's input shows that."
	case h.Last == nil:
		why = "So it came another way: by the initial load, by a write at the target, or from applying this transaction before. Or another unique index clashes."
	case missing:
		why = "So the target skipped a change, lost the row, or uses another key."
	default:
		why = "So the target skipped that change, or got the row back another way."
	}
	return render.Joined(" ", fact, why)
}
