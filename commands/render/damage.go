package render

import (
	"cmp"
	"fmt"

	"logdump/trail"
	"logdump/trail/analyze"
	"logdump/trail/text"
)

// Fault writes one finding of VERIFY.
func (p *Printer) Fault(f *analyze.Fault) {
	p.Alertf("Fault in %s at RBA %d (%s), %s", f.Path, f.RBA, f.Position, text.Count(f.Length, "byte"))
	p.field("Cause", "%s", f.Message)
	p.field("Before it", "%s", p.wholeTransaction(f.Before))
	p.field("After it", "%s", p.wholeTransaction(f.After))
	p.Linef("")
}

func (p *Printer) wholeTransaction(tx *trail.Transaction) string {
	if tx == nil {
		return "no whole transaction found"
	}
	return fmt.Sprintf("transaction %s to %s, CSN %s, %s", tx.Start, tx.End, cmp.Or(tx.CSN(), "unknown"), p.Clock.Seconds(tx.Time))
}

// NoChecksum is what no verification can rule out.
const NoChecksum = "The format has no checksum, so a changed value, or whole records cut out, may not be seen."

// Verification writes VERIFY's conclusion.
func (p *Printer) Verification(v *analyze.Verification) {
	found, color := "No faults", p.colors.insert
	if v.Faults > 0 {
		found, color = text.Count(v.Faults, "fault"), p.colors.alert
	}
	p.styledLine(color, "%s in %s: %s, %s", found, text.Count(v.Files, "file"), text.Count(v.Records, "record"), text.Count(v.Transactions, "whole transaction"))
	for _, remark := range v.Remarks {
		p.Linef("Note: %s", remark)
	}
	p.Paragraph("", NoChecksum)
}

// Kept writes a stretch that SALVAGE copied.
func (p *Printer) Kept(k analyze.Kept) {
	p.Linef("Kept      %s to %d, now RBA %d to %d", k.Old, k.Old.RBA+k.Length, k.NewRBA, k.NewRBA+k.Length)
}

// Lost writes what SALVAGE left out.
func (p *Printer) Lost(l analyze.Loss) {
	if tx := l.Transaction; tx != nil {
		p.Hintf("Left out  %s to %s, %s, CSN %s: %s", tx.Start, tx.End, text.Count(tx.Records, "change"), cmp.Or(tx.CSN(), "unknown"), l.Why)
	} else {
		p.Alertf("Left out  %s: %s", l.Position, l.Why)
	}
}

// Salvaged writes SALVAGE's conclusion.
func (p *Printer) Salvaged(s *analyze.Salvage, path string) {
	p.styledLine(p.colors.strong, "Wrote %s (%s) to %s", text.Count(s.Transactions, "whole transaction"), text.Count(s.Records, "change"), path)
	if s.LostTransactions+s.Faults > 0 {
		p.Paragraph("", fmt.Sprintf("Left out: %s of transactions, and whatever %s held. The target does not get their changes from this file.",
			text.Count(s.LostTransactions, "part"), text.Count(s.Faults, "fault")))
	}
	for _, part := range s.Stranded {
		p.Paragraph("", fmt.Sprintf("A neighbouring file still holds part of a transaction that was left out, at %s. Salvage that file too, or the whole series.", part))
	}
}
