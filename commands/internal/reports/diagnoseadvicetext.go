package reports

import (
	"fmt"
	"slices"

	"logdump/commands/render"
	"logdump/trail"
	"logdump/trail/ogg"
	"logdump/trail/ogg/report"
	"logdump/trail/query/diagnose"
)

var remedies = map[report.Cause]string{
	report.MissingRow:   "Put the row back in the target",
	report.DuplicateRow: "Compare the target's row with this one, remove it if it is stale",
	report.ColumnLength: "Widen the column in the target, renew any SOURCEDEFS file",
	report.ColumnIndex:  "Add the new columns to the target, renew any SOURCEDEFS file",
	report.DDL:          "Fix what the statement needs in the target, or exclude it with the DDL parameter",
	report.Other:        "Fix the target or the mapping",
}

// printAdvice says what can be done about the candidates. It offers no skip itself, as that takes the checkpoint.
func printAdvice(p *render.Printer, d *diagnose.Diagnosis) {
	p.Put("\n")
	group := d.Group
	if !ogg.IsGroupName(group) { // it goes into lines that will be pasted
		group = anyGroup
	}
	suspect := slices.MinFunc(d.Candidates, func(a, b *diagnose.Candidate) int { return candidateRank(d, a) - candidateRank(d, b) })
	switch {
	case slices.ContainsFunc(d.Candidates, (*diagnose.Candidate).CameTwice):
		// To mend the row or skip one transaction would only move the abend to the next that came twice.
		p.Paragraph("", "Leave the target alone: the trail holds changes twice. VERIFY shows the whole stretch, and where it ends. "+
			"If Replicat applied the first copies, the target has these already.")
		if !d.Discarded && d.Transactions > 1 && slices.ContainsFunc(d.Candidates, func(c *diagnose.Candidate) bool { return !c.CameTwice() }) {
			p.Paragraph("", "Not every candidate is known to have come twice. The discard file names the one that failed.")
		}
	case d.Discarded:
		p.Paragraph("", "The target never got this change. Repair the row from the source.")
	case d.Extract:
		p.Paragraph("", fmt.Sprintf("Fix the definition or the TABLE statement, and START EXTRACT %s.", group))
	case d.Cause == report.DDL && d.Search != nil && !d.Search.Exact:
		p.Paragraph("", "Compare it with the statement in the report. If they differ, check that this is the trail that it reads.")
	case d.Transactions > 1 || d.Precision == report.LastKnown && d.Search == nil:
		p.Paragraph("", fmt.Sprintf("To learn which transaction fails, diagnose the discard file. Or set GROUPTRANSOPS 1, START REPLICAT %s, and diagnose its next report.", group))
	default:
		p.Paragraph("", remedyText(d, suspect, group)+" Or plan a skip, with the checkpoint that INFO REPLICAT shows (a report does not give it):")
		p.StyledLine(p.Colors.Strong, "  TRANSACTION %s CHECKPOINT seqno:rba REPLICAT %s", d.Transaction.Start, group)
	}
	if command := rowCommandLine(suspect.History); command != "" {
		p.Linef("For a row's whole life: %s", command)
	}
}

func remedyText(d *diagnose.Diagnosis, suspect *diagnose.Candidate, group string) string {
	// To make the target fit a trail that contradicts itself could bring back a deleted row, or remove a good one.
	if d.Fitting && slices.ContainsFunc(d.Candidates, func(c *diagnose.Candidate) bool { return c.History.Explains(d.Cause) }) {
		return "Leave the target alone until the cause is known. VERIFY finds changes that came twice, and COMPARE with a pump's input those that it lost. " +
			"Then make the row as it is in the source."
	}
	step := remedies[d.Cause]
	if d.Fitting && suspect.History.MeetsOtherRow(d.Cause) {
		step = "Find the target's other row with those values in that index, make it as it is in the source"
	} else if suspect.History != nil && !d.Fitting {
		step = remedies[report.Other]
	} else if suspect.History != nil && d.Count > 1 {
		step = "Look each of these rows up in the target, make it as the change expects"
	}
	return fmt.Sprintf("%s, and START REPLICAT %s.", step, group)
}

func printBadRecord(p *render.Printer, d *diagnose.Diagnosis) {
	b := d.BadRecord
	switch damage := b.Damage; {
	case damage == nil && d.Search != nil:
		p.Paragraph("", fmt.Sprintf("The message gives no position, and there is no damage from %s (%s) on. Check that this is the trail that it reads.", b.At, d.Search.Start))
	case damage == nil && d.Count == 0:
		p.Paragraph("", fmt.Sprintf("The file ends at %s, with no damage there. If it is a copy, take a newer one.", b.At))
	case damage == nil && b.Piece:
		p.Paragraph("", fmt.Sprintf("There is no damage at %s. The record there is a piece of a large value, which cannot be read without the row before it.", b.At))
		printRepositioning(p, d)
	case damage == nil:
		p.Paragraph("", fmt.Sprintf("There is no damage at %s: a good record starts there. If this is the very file that it reads, it may have been read while it was written, or be of a newer format than the reader. Start it again.", b.At))
	case damage.Kind == trail.InsideRecord:
		p.Paragraph("", fmt.Sprintf("There is no damage: %s merely lies inside a record, as after an ALTER to a wrong RBA.", b.At))
		printGoodRecords(p, damage, "It starts at", "The next at")
		printRepositioning(p, d)
	case b.Unfinished:
		p.Paragraph("", fmt.Sprintf("The trail ends in an unfinished record at %s. If its writer is running, start the reader again once the file has grown. If not, start the writer first.", damage.Position))
		printGoodRecords(p, damage, "Good before", "Good after")
	default:
		p.Paragraph("", fmt.Sprintf("The trail is damaged at %s: %s.", damage.Position, damage.Cause))
		printGoodRecords(p, damage, "Good before", "Good after")
		p.Put("\n")
		p.Paragraph("", "If a pump wrote this trail, let it write the file again: stop it, move this file and all later ones away, and start it. "+
			"That takes release 12.1.2.1.8, one earlier file here, and the pump's own input. "+
			"RBAs may then differ, so LOCATE each reader's checkpoint in the new files. "+
			"Otherwise VERIFY names the transactions on either side, and SALVAGE keeps what is whole. An ALTER past the damage loses changes.")
	}
}

func printGoodRecords(p *render.Printer, d *trail.Damage, before, after string) {
	for i, rba := range [...]int64{d.Previous, d.Next} {
		if label := [...]string{before, after}[i]; rba != trail.NoRBA {
			p.Field(label, "%s", render.SeqnoAndRBA(trail.Position{Seqno: d.Seqno, RBA: rba}))
		} else if !d.OfWholeFile() {
			p.Field(label, "none in this file")
		}
	}
}

func printRepositioning(p *render.Printer, d *diagnose.Diagnosis) {
	p.Put("\n")
	const rule = "Set the reader to the start of the first transaction that it has not applied."
	if tx := d.Transaction; tx != nil {
		p.Paragraph("", fmt.Sprintf("%s The record is in the one at %s, which ends at %s. The text cannot tell whether that was applied: look at the target.", rule, transactionBrief(tx), tx.End))
	} else {
		p.Paragraph("", rule+" TRANSACTIONS lists them.")
	}
}
