package reports

import (
	"logdump/commands/render"
	"logdump/trail/query/transactions"
	"logdump/trail/text"
)

// printPending writes what is left to apply. With damage, the numbers are lower bounds.
func printPending(p *render.Printer, pending *transactions.Pending) {
	if pending.Records == 0 {
		p.StyledLine(p.Colors.Insert, "Nothing is pending from %s to the end of %s", pending.From, pending.Newest)
		return
	}
	atLeast := ""
	if pending.Damaged {
		atLeast = "at least "
	}
	p.StyledLine(p.Colors.Strong, "Pending from %s: %s%s in %s", pending.From, atLeast,
		text.Count(pending.Records, "change"), text.Count(pending.Transactions, "transaction"))
	p.Field("Bytes", "%d", pending.Bytes)
	p.Field("First", "%s", p.Clock.Format(pending.First))
	p.Field("Last", "%s", p.Clock.Format(pending.Last))
	p.Field("Newest file", "%s", pending.Newest)
	if pending.Abandoned > 0 {
		p.Field("Abandoned", "%s more, by a restart; the writer sends those again", text.Count(pending.Abandoned, "change"))
	}
	printOperations(p, pending.Tables)
	switch tx := pending.Inside; {
	case tx == nil:
	case tx.HasStart:
		p.Put("\n")
		p.Hintf("%s lies inside the transaction that starts at %s.", pending.From, tx.Start)
	default:
		p.Put("\n")
		p.Hintf("%s lies inside a transaction whose start is missing.", pending.From)
	}
}
