package render

import (
	"logdump/trail/query/transactions"
	"logdump/trail/text"
)

// Pending writes what is left to apply. With damage, the numbers are lower bounds.
func (p *Printer) Pending(pending *transactions.Pending) {
	if pending.Records == 0 {
		p.styledLine(p.colors.insert, "Nothing is pending from %s to the end of %s", pending.From, pending.Newest)
		return
	}
	atLeast := ""
	if pending.Damaged {
		atLeast = "at least "
	}
	p.styledLine(p.colors.strong, "Pending from %s: %s%s in %s", pending.From, atLeast,
		text.Count(pending.Records, "change"), text.Count(pending.Transactions, "transaction"))
	p.field("Bytes", "%d", pending.Bytes)
	p.field("First", "%s", p.Clock.Format(pending.First))
	p.field("Last", "%s", p.Clock.Format(pending.Last))
	p.field("Newest file", "%s", pending.Newest)
	if pending.Abandoned > 0 {
		p.field("Abandoned", "%s more, by a restart; the writer sends those again", text.Count(pending.Abandoned, "change"))
	}
	p.operations(pending.Tables)
	switch tx := pending.Inside; {
	case tx == nil:
	case tx.HasStart:
		p.put("\n")
		p.Hintf("%s lies inside the transaction that starts at %s.", pending.From, tx.Start)
	default:
		p.put("\n")
		p.Hintf("%s lies inside a transaction whose start is missing.", pending.From)
	}
}
