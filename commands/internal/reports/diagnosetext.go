package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"logdump/commands/render"
	"logdump/trail"
	"logdump/trail/ogg/report"
	"logdump/trail/query/diagnose"
	"logdump/trail/row"
	"logdump/trail/text"
)

const (
	// shownCandidates are shown with their values, and listedCandidates more by their positions.
	shownCandidates  = 5
	listedCandidates = 15
	longestMessage   = 400
)

func (a *diagnoseAnswer) print(p *render.Printer) error {
	for i, d := range a.diagnoses {
		if i > 0 {
			p.Put("\nThe text does not show that it got past the failure before that:\n\n")
		}
		printAbend(p, d.Abend)
		if d.failure != nil {
			continue
		}
		if err := a.printFindings(p, d.Diagnosis); err != nil {
			return err
		}
	}
	if remark := a.remark(false); remark != "" {
		if a.diagnoses != nil {
			p.Linef("")
		}
		p.Paragraph("", remark)
	}
	return nil
}

// remark says what became of the group, and names those that were not diagnosed.
func (a *diagnoseAnswer) remark(quotesLater bool) string {
	var remark string
	switch found := a.found; {
	case found.Unread != "": // doubt reports that
	case found.Abend == nil:
		remark = fmt.Sprintf("The text has no %s, or shows that the process got past it.", render.Joined(" of ", "abend", strings.ToUpper(a.group)))
	case found.Later != nil && quotesLater:
		remark = fmt.Sprintf("A later start failed too: %s", shortMessage(found.Later.Said[0]))
	case a.diagnoses[0].Restarted:
		remark = "It was started again, but the text does not show that it got past this: INFO shows where it stands."
	}
	if a.found.Others == nil {
		return remark
	}
	return render.Joined(" ", remark, fmt.Sprintf("Also abended: %s. Add GROUP and a name to diagnose one.", text.FirstFew(a.found.Others, 20)))
}

// printAbend writes what GoldenGate said, and what that means.
func printAbend(p *render.Printer, a *report.Abend) {
	did := "abended"
	switch {
	case a.Outcome == report.Discarded:
		did = "discarded a change"
	case a.Program == report.Distribution:
		did = "(the pump of Microservices) reported trouble"
	case a.Outcome == report.Warned && a.Code == "" && abendMeaning(a) == "": // the text may be no report at all
		did = "may have reported trouble"
	case a.Outcome == report.Warned || a.Program == report.Service:
		did = "reported trouble"
	}
	headline := render.Joined(" at ", cmp.Or(a.Group, "The process")+" "+did, a.Time)
	if a.Zone != nil {
		headline += time.Time{}.In(a.Zone).Format(" -07:00")
	}
	p.StyledParagraph(p.Colors.Strong, "", render.Joined(": ", headline, abendMeaning(a))+".")
	for _, m := range a.Said {
		p.Paragraph(strings.TrimRight("  "+m.Code, " ")+"  ", shortMessage(m))
	}
	if a.Outcome == report.Warned {
		p.Paragraph("", "The process wrote no ERROR line here, and is not seen to have gone on.")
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
	if a.Table != "" && a.NotTheTrail == "" {
		return "a change could not be applied to " + target
	}
	return a.NotTheTrail
}

// printFindings writes what the trail adds to the messages.
func (a *diagnoseAnswer) printFindings(p *render.Printer, d *diagnose.Diagnosis) error {
	printFileCheck(p, d)
	switch {
	case d.BadRecord != nil:
		printBadRecord(p, d)
	case d.BlamesFile():
		p.Paragraph("", adviceOnDamage)
	case d.Count > 0:
		return a.printCandidates(p, d)
	case d.NotTheTrail == "" && namesTable(d):
		p.Paragraph("", doubtText(d)+" A Replicat's whole report has positions in its OGG-01003 lines.")
	case d.NotTheTrail == "":
		p.Paragraph("", doubtText(d)+" VERIFY checks the whole trail.")
	case len(a.diagnoses) == 1:
		p.Paragraph("", "This failure does not come from the trail. A report covers one run only, and ggserr.log the earlier ones too.")
	}
	return nil
}

func doubtText(d *diagnose.Diagnosis) string {
	return fmt.Sprintf("Cannot tell %s: %s.", openQuestion(d), d.Doubt())
}

// printFileCheck is silent about a sound file where the failure is explained anyway.
func printFileCheck(p *render.Printer, d *diagnose.Diagnosis) {
	switch check := d.FileCheck; {
	case check == nil:
	case check.Missing != nil:
		p.Linef("The text names file %d, and %s.", *d.File, check.Missing)
	case check.Count > 0:
		p.Linef("VERIFY finds %s in the file that the text names:", text.Count(check.Count, "fault"))
		p.Linef("")
		for _, fault := range check.Faults {
			printFault(p, fault)
		}
	case d.Doubt() != nil:
		p.Linef("VERIFY finds no fault in file %d, which the text names.", *d.File)
	}
}

func (a *diagnoseAnswer) printCandidates(p *render.Printer, d *diagnose.Diagnosis) error {
	// A text with no zone is mostly from this host. Candidates that by this host's zone
	// came after the failure are only listed, unless there are no others.
	deadline := diagnose.Deadline(d.Abend, p.Clock.Zone())
	firstLate := slices.IndexFunc(d.Candidates, func(c *diagnose.Candidate) bool { return c.Transaction.Time > deadline })
	finding := candidateFinding(d)
	if firstLate >= 0 && d.Zone == nil {
		finding += fmt.Sprintf(" The text's time has no zone: if that is %s, changes from %s on came after the failure.", p.ZoneName(deadline), d.Candidates[firstLate].Position)
	}
	inTime := len(d.Candidates)
	if firstLate > 0 {
		inTime = firstLate
	}
	p.Paragraph("", finding)

	candidates := slices.Clone(d.Candidates)
	rank := func(c *diagnose.Candidate) int { // by the first sign that holds, the strongest first
		readLast := d.LastRead != nil && *d.LastRead == c.Position
		return slices.Index([]bool{c.LacksKey, readLast, c.BlamesTrail(), true}, true)
	}
	shown := 1 // of a search, as all that it finds fail alike
	if d.SearchedFrom == nil {
		slices.SortStableFunc(candidates[:inTime], func(a, b *diagnose.Candidate) int { return rank(a) - rank(b) })
		shown = min(inTime, shownCandidates)
	}
	for _, c := range candidates[:shown] {
		if c.Seqno != d.Candidates[0].Transaction.Start.Seqno { // a record's own lines have only its RBA
			p.Put(fmt.Sprintf("\nIn file %d:", c.Seqno))
		}
		if err := a.printChange(p, c); err != nil {
			return err
		}
		if history := historyText(p, d, c); history != "" {
			p.Paragraph("", history)
		}
	}
	var further []string
	for _, c := range candidates[shown:] {
		further = append(further, c.String())
	}
	if further != nil {
		p.Linef("")
		p.Paragraph("Further candidates: ", text.FirstFew(further, listedCandidates)+". AS JSON lists up to 10,000.")
	}
	p.Linef("")
	printAdvice(p, d, candidates[0])
	return nil
}

// printChange writes a candidate as DETAIL VALUES does, with both halves of an update, and who made it.
func (a *diagnoseAnswer) printChange(p *render.Printer, c *diagnose.Candidate) error {
	r := a.trail.Reader(trail.WithoutProgress(a.Ctx), c.Before())
	defer r.Close()
	r.Need = trail.NeedChanges
	rec, err := r.Next()
	if err != nil {
		return err
	}
	var change row.Change
	a.Decoder().Decode(rec.Change(), &change)
	display := a.Display
	display.Detail, display.UserTokens = render.Values, render.Off
	p.Record(rec, &display, &change)
	var tokens []string
	for name, value := range change.UserTokens.All() {
		tokens = append(tokens, fmt.Sprintf("%s = %s", name, render.ValueText(row.Value{Kind: row.Text, Bytes: value})))
	}
	if tokens != nil {
		p.Paragraph("User tokens: ", strings.Join(tokens, ", "))
	}
	return p.Err()
}

// candidateFinding says where the candidates are. It never calls one the cause, as the text does not prove that.
func candidateFinding(d *diagnose.Diagnosis) string {
	tx := d.Candidates[0].Transaction
	if d.SearchedFrom != nil && d.Count > 1 {
		return fmt.Sprintf("%s At least %d changes fit, and a process fails on the first after its checkpoint, which INFO shows. The earliest is in the transaction at %s.",
			searchFinding(d), d.Count, transactionBrief(tx))
	}
	if d.SearchedFrom != nil {
		return fmt.Sprintf("%s The change found is in the transaction at %s.", searchFinding(d), transactionBrief(tx))
	}
	one, several := "fits the messages", "fit the messages"
	isOtherKind := !d.Fitting && d.Cause != report.Other
	if isOtherKind {
		one, several = "comes closest", "come closest"
	}
	changes := "One change there " + one
	if d.Count > 1 {
		changes = fmt.Sprintf("%d changes there %s", d.Count, several)
	}
	finding := fmt.Sprintf("The text points at the transaction at %s. %s.", transactionBrief(tx), changes)
	if d.Precision == report.AtGroup {
		finding = fmt.Sprintf("Replicat went back to a group of transactions that starts at %s. %s, in %s from %s on.",
			d.At, changes, text.Count(d.Transactions, "transaction"), tx.Start)
	}
	if d.FillsGroup {
		finding += fmt.Sprintf(" If GROUPTRANSOPS is over %d, later changes may have failed too.", d.GroupSize)
	}
	if isOtherKind {
		finding += " But none is of a kind that gives this error, unless the parameters convert it."
	}
	if d.OtherUpdates > 0 {
		finding += fmt.Sprintf(" Besides, %s there could clash on another unique index.", text.Count(d.OtherUpdates, "update"))
	}
	return finding
}

func searchFinding(d *diagnose.Diagnosis) string {
	words := fmt.Sprintf("The message gives no position, so the search began at %s.", d.SearchedFrom)
	if d.Precision == report.Nowhere {
		words += " That is the cursor: if the checkpoint is later, POS there and ask again."
	}
	if d.Inexact != nil {
		words += fmt.Sprintf(" The first change that could give the error, at %s, does not fit the message exactly.", d.Inexact)
	}
	return words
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

// historyText says what the trail did to the row before, and what follows from that. It may be "".
func historyText(p *render.Printer, d *diagnose.Diagnosis, c *diagnose.Candidate) string {
	h := c.History
	switch {
	case c.FirstCopy != nil:
		return fmt.Sprintf("This transaction came twice: the one at %s has the same CSN and id.", c.FirstCopy)
	case c.LacksKey:
		return "This change lacks its key, so it cannot find its row. Check the table's supplemental logging."
	case h == nil:
		return ""
	case h.Unknown != nil:
		return fmt.Sprintf("Cannot tell what happened to this row before: %s.", render.WithDecodingHint(h.Unknown))
	}
	fact := fmt.Sprintf("These files have no earlier change to the row with %s.", h.Key)
	if h.Last != nil {
		fact = fmt.Sprintf("Before this, the row with %s was %s at %s, on %s.", h.Key, pastTense(h.Last), h.Last.Position, p.Clock.Seconds(h.Last.Time))
	}
	switch {
	case h.Doubt != nil:
		return fmt.Sprintf("%s Cannot tell whether it was changed at %s: %s.", fact, h.Doubt.Position, h.Doubt.Why)
	case h.Explains:
		return fact + " So the trail itself gives this error: changes may have come twice, or one was lost or not captured."
	case h.IsRolledBack:
		return fact + " That is in the same group, and Replicat may apply it again, so do not make it by hand: look for a FILTER, KEYCOLS, COLMAP, index or trigger that makes the two disagree."
	case !d.Fitting || d.Count > 1 || d.Doubt() != nil:
		return fact
	case d.Cause == report.DuplicateRow && h.KeepsKey:
		return fact + " This update keeps its key, so the row belongs there, and clashes with another on another unique index."
	case d.Cause == report.MissingRow && h.Last != nil && h.Last.Effect == row.Rekeys:
		return fact + " So the target may still have it under its old key, which ROW shows, or has lost it."
	case d.Cause == report.MissingRow && h.Last == nil:
		return fact + " So the target never got the row, lost it, or uses another key. If a pump wrote this trail, COMPARE with its input shows whether that lost changes."
	case d.Cause == report.MissingRow:
		return fact + " So the target never got the row, lost it, or uses another key."
	}
	return fact + " So the target got the row before or in another way, or another unique index clashes."
}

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
	case e.Effect == row.Rekeys:
		return "given that key"
	}
	return "last updated"
}
