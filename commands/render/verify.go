package render

import (
	"cmp"
	"fmt"

	"logdump/trail"
	"logdump/trail/query/verify"
	"logdump/trail/text"
)

// Fault writes one finding of VERIFY.
func (p *Printer) Fault(f *verify.Fault) {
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
func (p *Printer) Verification(v *verify.Verification) {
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
