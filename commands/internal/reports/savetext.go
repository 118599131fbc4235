package reports

import (
	"cmp"
	"fmt"
	"strings"

	"logdump/commands/render"
	"logdump/trail/text"
	"logdump/trail/write/mask"
	"logdump/trail/write/save"
)

// printMasked says what a masked trail still shows. Kept is the columns that were not masked.
func printMasked(p *render.Printer, tally *mask.Tally, kept []string) {
	p.StyledLine(p.Colors.Strong, "Everything is masked but:")
	for _, item := range mask.Kept {
		p.Linef("  %s", item)
	}
	for _, column := range kept {
		p.Linef("  the values of %s", column)
	}
	p.Paragraph("", "Equal values are still equal, so how often a value occurs stays visible. That can give away a flag or a status, "+
		"and a number that can be guessed in one column, such as a rising id, is known in all.")
	if tally.Untyped > 0 {
		p.Paragraph("", fmt.Sprintf("In %s, values that no definition describes were masked as plain bytes. With SOURCEDEFS, those of a trail before 12.2 keep their types.",
			text.Count(tally.Untyped, "record")))
	}
	if tally.Zeroed > 0 {
		p.Paragraph("", fmt.Sprintf("In %s, data that could not be taken apart became zeros.", text.Count(tally.Zeroed, "record")))
	}
}

// printKept writes a stretch that SALVAGE copied.
func printKept(p *render.Printer, k save.Kept) {
	p.Linef("Kept      %s to %d, now RBA %d to %d", k.Old, k.Old.RBA+k.Length, k.NewRBA, k.NewRBA+k.Length)
}

// printLost writes what SALVAGE left out.
func printLost(p *render.Printer, l save.Loss) {
	if tx := l.Transaction; tx != nil {
		p.Hintf("Left out  %s to %s, %s, CSN %s: %s", tx.Start, tx.End, text.Count(tx.Records, "change"), cmp.Or(tx.CSN(), "unknown"), l.Why)
	} else {
		p.Alertf("Left out  %s: %s", l.Position, l.Why)
	}
}

// printSalvaged writes SALVAGE's conclusion.
func printSalvaged(p *render.Printer, s *save.Salvaged, path string) {
	p.StyledLine(p.Colors.Strong, "Wrote %s (%s) to %s", text.Count(s.Transactions, "whole transaction"), text.Count(s.Changes, "change"), path)
	if s.Shared > 0 {
		p.Paragraph("", fmt.Sprintf("It also has %s of %s whose rest is in a neighbouring file.", text.Count(s.SharedChanges, "change"), text.Count(s.Shared, "transaction")))
	}
	var lost []string
	if s.Partial > 0 {
		lost = append(lost, text.Count(s.Partial, "partial transaction"))
	}
	if s.Undefined > 0 {
		lost = append(lost, text.Count(s.Undefined, "complete transaction")+" with a table's definition missing")
	}
	if s.Faulty > 0 {
		lost = append(lost, text.Count(s.Faulty, "complete transaction")+" with a faulty record")
	}
	if s.Faults > 0 {
		lost = append(lost, text.Count(s.Faults, "unreadable place"))
	}
	if lost != nil {
		p.Paragraph("", "Left out: "+strings.Join(lost, " and ")+". The target does not get those changes from this file.")
	}
	if s.Abandoned > 0 {
		p.Paragraph("", fmt.Sprintf("Dropped the first copy of %s that a restart abandoned, and that the writer sends again.", text.Count(s.Abandoned, "transaction")))
	}
	for _, part := range s.Stranded {
		p.Paragraph("", fmt.Sprintf("A neighbouring file still holds part of a transaction that was left out, at %s. Salvage that file too, or the whole series.", part))
	}
	for _, file := range s.Short {
		p.Paragraph("", shortFileDoubt(file))
	}
	if s.Backward > 0 {
		p.Paragraph("", fmt.Sprintf("Kept, though repeated or out of CSN order: %s, the first at %s. VERIFY the new file to see which, as a repeat may be applied twice.",
			text.Count(s.Backward, "transaction"), s.FirstBackward))
	}
}

func shortFileDoubt(file save.ShortFile) string {
	const risk = "a kept transaction may lack changes, be the halves of two, or have an outdated definition. The new file does not show that."
	if file.LastCSN == "" {
		return fmt.Sprintf("In doubt: cannot tell where file %d lost its bytes. Unless it was at its end, %s", file.Seqno, risk)
	}
	return fmt.Sprintf("In doubt: file %d has lost its end, as its header says that it went on to CSN %s. Cannot tell whether that is all. If it also lost records in the middle, %s",
		file.Seqno, file.LastCSN, risk)
}
