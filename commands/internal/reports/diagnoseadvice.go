package reports

import (
	"fmt"
	"slices"
	"strings"

	"logdump/commands/render"
	"logdump/trail"
	"logdump/trail/ogg"
	"logdump/trail/ogg/report"
	"logdump/trail/query/diagnose"
	"logdump/trail/text"
)

var remedies = map[report.Cause]string{
	report.MissingRow:   "Put the row back if it is gone",
	report.DuplicateRow: "Compare the target's row with this one, remove it if it is stale",
	report.ColumnLength: "Widen the column in the target, renew any SOURCEDEFS file",
	report.NullColumn:   "Allow NULL in the target's column, or give it a value with COLMAP",
	report.ColumnIndex:  "Add the new columns to the target, renew any SOURCEDEFS file",
	report.DDL:          "Fix what the statement needs in the target, or exclude it with the DDL parameter",
	report.Other:        "Fix the target or the mapping",
}

const adviceToWait = "Leave the target alone until the cause is known. VERIFY finds changes that came twice, and COMPARE with a pump's input those that it lost. " +
	"Then make the row as it is in the source."

const adviceOnDamage = "If a pump wrote this trail, let it write the file again: stop it, move this file and all later ones away, and start it. " +
	"That takes release 12.1.2.1.8, one earlier file here, and the pump's own input. " +
	"RBAs may then differ, so LOCATE each reader's checkpoint in the new files. " +
	"Otherwise VERIFY names the transactions on either side, and SALVAGE keeps what is whole. An ALTER past the damage loses changes."

// printAdvice says what can be done about the candidates. It offers no skip itself, as that takes the checkpoint.
func printAdvice(p *render.Printer, d *diagnose.Diagnosis) {
	p.Linef("")
	group := d.Group
	if !ogg.IsGroupName(group) { // it goes into lines that will be pasted
		group = anyGroup
	}
	suspect := likeliestFirst(d)[0]
	const compare = "Compare it with what the process's report says, and check that this is the trail that it reads."
	switch {
	case d.OtherName:
		p.Paragraph("", compare)
	case slices.ContainsFunc(d.Candidates, (*diagnose.Candidate).CameTwice):
		// To mend the row or skip one transaction would only move the abend to the next that came twice.
		p.Paragraph("", "Leave the target alone: the trail holds changes twice. VERIFY shows the whole stretch, and where it ends. "+
			"If Replicat applied the first copies, the target has these already.")
		if d.Transactions > 1 && slices.ContainsFunc(d.Candidates, func(c *diagnose.Candidate) bool { return !c.CameTwice() }) {
			p.Paragraph("", "Not every candidate is known to have come twice. The discard file names the one that failed.")
		}
	case d.Outcome == report.Discarded:
		repair := "If so, the target lacks the change, and needs a repair from the source."
		if contradictsItself(d) {
			repair = adviceToWait
		}
		p.Paragraph("", "The process may have passed over this change and gone on: INFO shows whether it runs. "+repair)
	case d.Program != report.Replicat && d.IsSettled():
		p.Paragraph("", fmt.Sprintf("Fix the definition or the TABLE statement, and START EXTRACT %s. A pump that filters and converts nothing can use PASSTHRU, which needs no definitions.", group))
	case d.Program != report.Replicat || d.Search != nil && !d.IsSettled():
		p.Paragraph("", compare)
	case d.Transactions > 1 || !d.IsSettled():
		p.Paragraph("", fmt.Sprintf("To learn which transaction fails, diagnose the discard file. Or set GROUPTRANSOPS 1 (for an integrated Replicat, also PARALLELISM 1), "+
			"START REPLICAT %s, and diagnose its next report.", group))
	default:
		p.Paragraph("", remedyText(d, suspect, group)+" Or plan a skip, with the checkpoint that INFO REPLICAT shows (a report does not give it):")
		p.StyledLine(p.Colors.Strong, "  TRANSACTION %s CHECKPOINT seqno:rba REPLICAT %s", suspect.Transaction.Start, group)
	}
	if command := rowCommandLine(suspect.History); command != "" {
		p.Linef("For a row's whole life: %s", command)
	}
}

// contradictsItself holds where to make the target fit the trail could bring back a deleted row, or remove a good one.
func contradictsItself(d *diagnose.Diagnosis) bool {
	return d.Fitting && slices.ContainsFunc(d.Candidates, func(c *diagnose.Candidate) bool { return c.History.Explains(d.Cause) })
}

func remedyText(d *diagnose.Diagnosis, suspect *diagnose.Candidate, group string) string {
	if contradictsItself(d) {
		return adviceToWait
	}
	step := remedies[d.Cause]
	switch {
	case suspect.LacksKey:
		step = "Make the change in the target by hand, or give the MAP KEYCOLS that the trail has"
	case !d.Fitting:
		step = remedies[report.Other]
	case suspect.History.MeetsOtherRow(d.Cause):
		step = "Find the target's other row with those values in that index, make it as it is in the source"
	case suspect.History != nil && d.Count > 1:
		step = "Look each of these rows up in the target, make it as the change expects"
	}
	return fmt.Sprintf("%s, and START REPLICAT %s.", step, group)
}

var plainName = text.LazyRegexp(`^[\pL\d._$#]+$`)

// rowCommandLine returns the line that tells the row's life, or "" if its name or key is not safe to paste.
func rowCommandLine(h *diagnose.History) string {
	if h == nil || h.Unknown != nil || !plainName().MatchString(h.Table) {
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

func printBadRecord(p *render.Printer, d *diagnose.Diagnosis) {
	b := d.BadRecord
	p.Linef("")
	switch damage := b.Damage; {
	case damage == nil && d.Search != nil:
		p.Paragraph("", fmt.Sprintf("The message gives no position, and there is no damage from %s on. Check that this is the trail that it reads.", d.Search.From))
	case damage == nil && d.Count == 0:
		p.Paragraph("", fmt.Sprintf("The file ends at %s, with no damage there. If it is a copy, take a newer one.", d.At))
	case damage == nil && b.Piece:
		p.Paragraph("", fmt.Sprintf("There is no damage at %s. The record there is a piece of a large value, which cannot be read without the row before it.", d.At))
		printRepositioning(p, d)
	case damage == nil:
		p.Paragraph("", fmt.Sprintf("A good record starts at %s. If this is the very file that it reads, it may have been read while it was written, or be of a newer format than the reader. Start it again.", d.At))
	case damage.Kind == trail.InsideRecord:
		p.Paragraph("", fmt.Sprintf("There is no damage: %s merely lies inside a record, as after an ALTER to a wrong RBA.", d.At))
		printGoodRecord(p, damage, "It starts at", damage.Previous)
		printGoodRecord(p, damage, "The next at", damage.Next)
		printRepositioning(p, d)
	case b.Unfinished:
		p.Paragraph("", fmt.Sprintf("The trail ends in an unfinished record at %s. If its writer is running, start the reader again once the file has grown. If not, start the writer first.", damage.Position))
		printGoodRecord(p, damage, "Good before", damage.Previous)
	default:
		p.Paragraph("", fmt.Sprintf("The trail is damaged at %s: %s.", damage.Position, damage.Cause))
		printGoodRecord(p, damage, "Good before", damage.Previous)
		printGoodRecord(p, damage, "Good after", damage.Next)
		p.Linef("")
		p.Paragraph("", adviceOnDamage)
	}
}

func printGoodRecord(p *render.Printer, d *trail.Damage, label string, rba int64) {
	if rba != trail.NoRBA {
		p.Field(label, "%s", render.SeqnoAndRBA(trail.Position{Seqno: d.Seqno, RBA: rba}))
	} else if !d.OfWholeFile() {
		p.Field(label, "none in this file")
	}
}

func printRepositioning(p *render.Printer, d *diagnose.Diagnosis) {
	p.Linef("")
	where := "TRANSACTIONS lists them."
	if tx := d.Candidates[0].Transaction; tx != nil {
		where = fmt.Sprintf("The record is in the one at %s, which ends at %s. The text cannot tell whether that was applied: look at the target.", transactionBrief(tx), tx.End)
	}
	p.Paragraph("", "Set the reader to the start of the first transaction that it has not applied. "+where)
}
