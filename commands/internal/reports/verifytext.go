package reports

import (
	"cmp"
	"fmt"

	"logdump/commands/render"
	"logdump/trail"
	"logdump/trail/query/verify"
	"logdump/trail/text"
)

// printFault writes one finding of VERIFY.
func printFault(p *render.Printer, f *verify.Fault) {
	p.Alertf("Fault in %s at RBA %d (%s), %s", f.Path, f.RBA, f.Position, text.Count(f.Length, "byte"))
	p.Field("Cause", "%s", f.Message)
	p.Field("Before it", "%s", wholeTransaction(p, f.Before))
	p.Field("After it", "%s", wholeTransaction(p, f.After))
	p.Linef("")
}

func wholeTransaction(p *render.Printer, tx *trail.Transaction) string {
	if tx == nil {
		return "no whole transaction found"
	}
	return fmt.Sprintf("transaction %s to %s, CSN %s, %s", tx.Start, tx.End, cmp.Or(tx.CSN(), "unknown"), p.Clock.Seconds(tx.Time))
}

// noChecksum is what no verification can rule out.
const noChecksum = "The format has no checksum, so a changed value, or whole records cut out, may not be seen."

// printVerification writes VERIFY's conclusion.
func printVerification(p *render.Printer, v *verify.Verification) {
	found, color := "No faults", p.Colors.Insert
	if v.Faults > 0 {
		found, color = text.Count(v.Faults, "fault"), p.Colors.Alert
	}
	p.StyledLine(color, "%s in %s: %s, %s", found, text.Count(v.Files, "file"), text.Count(v.Records, "record"), text.Count(v.Transactions, "whole transaction"))
	for _, remark := range v.Remarks {
		p.Linef("Note: %s", remark)
	}
	p.Paragraph("", noChecksum)
}
