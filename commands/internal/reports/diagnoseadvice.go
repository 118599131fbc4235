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
	report.MissingRow:   "Put the row back if it is gone",
	report.DuplicateRow: "Find the target's row that clashes, on the key or on another unique index, remove or correct it if it is stale",
	report.ColumnLength: "Widen the column in the target, renew any SOURCEDEFS file",
	report.NullColumn:   "Allow NULL in the target's column, or give it a value with COLMAP",
	report.ColumnIndex:  "Add the new columns to the target, renew any SOURCEDEFS file",
	report.DDL:          "Fix what the statement needs in the target, or exclude it with the DDL parameter",
	report.Other:        "Fix the target or the mapping",
}

const adviceOnDamage = "If a pump wrote this trail, let it write the file again: stop it, move this file and all later ones away, and start it. " +
	"That takes release 12.1.2.1.8, one earlier file here, and the pump's own input. " +
	"RBAs may then differ, so LOCATE each reader's checkpoint in the new files. " +
	"Otherwise VERIFY names the transactions on either side, and SALVAGE keeps what is whole. An ALTER past the damage loses changes."

// printAdvice says what can be done about the candidates. It prints no ALTER to skip one, as that needs Replicat's checkpoint.
func printAdvice(p *render.Printer, d *diagnose.Diagnosis, likeliest *diagnose.Candidate) {
	group := d.Group
	if !ogg.IsGroupName(group) { // it goes into lines that will be pasted
		group = anyGroup
	}
	if d.Doubt() != nil {
		p.StyledParagraph(p.Colors.Alert, "", doubtText(d))
	}
	// Where the trail itself is at fault, making the target fit it could bring back a deleted row, or remove a good one.
	mustWait := slices.ContainsFunc(d.Candidates, (*diagnose.Candidate).BlamesTrail)
	if mustWait {
		p.Paragraph("", "Leave the target alone until the cause is known. VERIFY shows a stretch that came twice, and COMPARE with a pump's input what that lost.")
	}
	// All that a search finds fail alike, so they have one remedy.
	isSure := d.Doubt() == nil && (d.Transactions == 1 || d.SearchedFrom != nil)
	switch {
	case d.Outcome == report.Discarded:
		p.Paragraph("", "The process may have passed over the change and gone on: INFO shows whether it runs. If so, it did not apply the change.")
	case !isSure && d.Program == report.Replicat:
		p.Paragraph("", "To learn which transaction fails, diagnose the discard file. "+
			"Or set GROUPTRANSOPS 1 (for an integrated Replicat, also PARALLELISM 1), start it, and diagnose its next report.")
	case !isSure || mustWait:
	case d.Program != report.Replicat:
		p.Paragraph("", "Fix the definition or the TABLE statement, and start it again. A pump that filters and converts nothing can use PASSTHRU, which needs no definitions.")
	default:
		remedy := remedies[d.Cause]
		isRolledBack := func(c *diagnose.Candidate) bool { return c.History != nil && c.History.IsRolledBack }
		if likeliest.LacksKey {
			remedy = "Make the change in the target by hand, or give the MAP KEYCOLS that the trail has"
		} else if !d.Fitting || slices.ContainsFunc(d.Candidates, isRolledBack) {
			remedy = remedies[report.Other]
		} else if likeliest.History != nil && likeliest.History.Doubt != nil {
			remedy = "Hold the target's rows against the source's, correct them"
		} else if d.Cause == report.DuplicateRow && likeliest.History != nil && likeliest.History.KeepsKey {
			remedy = "Find the target's other row that clashes, correct it if it is stale"
		}
		if likeliest.History != nil {
			p.Paragraph("", "If an ALTER has set Replicat back, correct that, and not the target. If not:")
		}
		p.Paragraph("", fmt.Sprintf("%s, and START REPLICAT %s. Or plan a skip, with the checkpoint that INFO REPLICAT shows (a report does not give it):", remedy, group))
		position := likeliest.Transaction.Start.String()
		if d.Transactions > 1 {
			position = "<position>"
		}
		p.StyledLine(p.Colors.Strong, "  TRANSACTION %s CHECKPOINT seqno:rba REPLICAT %s", position, group)
	}
}

func printBadRecord(p *render.Printer, d *diagnose.Diagnosis) {
	b := d.BadRecord
	p.Linef("")
	switch {
	case d.Doubt() != nil:
		p.Paragraph("", doubtText(d)+" If this is the very file that the process reads, it may have been read while it was written, or be of a newer format than the reader.")
	case b.Unfinished:
		p.Paragraph("", fmt.Sprintf("The trail ends in an unfinished record at %s. See that its writer runs, and start the reader once the file has grown.", b.Damage.Position))
	case b.IsDamage():
		p.Paragraph("", fmt.Sprintf("The trail is damaged at %s: %s.", b.Damage.Position, b.Damage.Cause))
		printGoodRecord(p, b.Damage, "Good before", b.Damage.Previous)
		printGoodRecord(p, b.Damage, "Good after", b.Damage.Next)
		p.Linef("")
		p.Paragraph("", adviceOnDamage)
	default:
		inside := fmt.Sprintf("the record at %s, as after an ALTER to a wrong RBA", d.Candidates[0].Position)
		if b.Piece {
			inside = "a large value, which cannot be read without the row before it"
		}
		p.Paragraph("", fmt.Sprintf("There is no damage at %s, which lies inside %s. Set the reader to the start of the first transaction that it has not applied.", d.At, inside))
		if tx := d.Candidates[0].Transaction; tx != nil {
			p.Paragraph("", fmt.Sprintf("This one is at %s, and ends at %s. Only the target shows whether it was applied.", transactionBrief(tx), tx.End))
		}
	}
}

func printGoodRecord(p *render.Printer, d *trail.Damage, label string, rba int64) {
	if rba != trail.NoRBA {
		p.Field(label, "%s", render.SeqnoAndRBA(trail.Position{Seqno: d.Seqno, RBA: rba}))
	}
}
