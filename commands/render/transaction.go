package render

import (
	"cmp"
	"fmt"
	"slices"

	"logdump/trail"
	"logdump/trail/query/count"
	"logdump/trail/query/transactions"
	"logdump/trail/text"
)

// Transaction writes what is known of one transaction.
func (p *Printer) Transaction(tx *transactions.Inspection) {
	p.styledLine(p.colors.strong, "Transaction at %s: %s", tx.Start, tx.State())
	if tx.HasStart {
		p.field("Starts", "%s", seqnoAndRBA(tx.Start))
	} else {
		p.field("Starts", "cannot tell; the first change found is at %s", seqnoAndRBA(tx.Start))
	}
	switch tx.Ending {
	case trail.Commit:
		p.field("Ends", "%s (the byte after it)", seqnoAndRBA(tx.End))
	case trail.Abandon:
		p.field("Ends", "never: a restart abandoned it after %s", seqnoAndRBA(tx.End))
	default:
		p.field("Ends", "cannot tell; the changes found go up to %s", seqnoAndRBA(tx.End))
	}
	p.field("CSN", "%s", cmp.Or(string(tx.CSN()), "not in the trail"))
	p.field("Id", "%s", cmp.Or(tx.ID(), "not in the trail"))
	p.field("Time", "%s", p.Clock.Format(tx.Time))
	p.field("Size", "%s, %s", text.Count(tx.Records, "record"), text.Count(tx.Bytes, "byte"))
	p.operations(tx.Operations)
}

func (p *Printer) operations(tables []count.Table) {
	longest := len("(no table)")
	for _, table := range tables {
		longest = max(longest, width(text.Safe(table.Name)))
	}
	p.put("\n")
	for _, table := range tables {
		p.put("  ")
		p.putCell(p.colors.table, cmp.Or(text.Safe(table.Name), "(no table)"), longest)
		for _, count := range table.Types {
			p.putf("  %d ", count.Records)
			p.putCell(p.colors.operation(count.Type), count.Type.String(), 0)
		}
		p.put("\n")
	}
	p.flush()
}

// skipAdvice follows the ALTER command of a safe skip.
func (p *Printer) skipAdvice(replicat string, records int64) {
	replicat = cmp.Or(replicat, anyGroup)
	p.Linef("or else")
	p.styledLine(p.colors.strong, "START REPLICAT %s, SKIPTRANSACTION", replicat)
	p.put("\n")
	p.Paragraph("", fmt.Sprintf("Either loses the %s above, unless this transaction was sent twice, which VERIFY looks for. Do not use both.", text.Count(records, "record")))
	p.Linef("A parallel Replicat must have stopped cleanly.")
	p.Linef("If a coordinated one abended, first run SYNCHRONIZE REPLICAT %s", replicat)
	p.Linef("to align its threads, and ask again with the new checkpoint.")
}

// Skip writes how to skip a transaction, or why that is not offered. Skip is nil without a checkpoint.
func (p *Printer) Skip(tx *transactions.Inspection, skip *transactions.Skip, replicat string) {
	p.put("\n")
	switch {
	case skip == nil:
		p.Paragraph("", "To skip it, add CHECKPOINT and the position that INFO REPLICAT shows. That often lies before other transactions, which a skip would lose too.")
	case skip.Safe():
		p.Paragraph("", "No change lies between the checkpoint and this transaction. To skip it, in GGSCI:")
		p.Heading("%s", SkipCommand(replicat, tx.Transaction))
		p.skipAdvice(replicat, tx.Records)
	case skip.Obstacle != nil:
		p.Paragraph("", fmt.Sprintf("No skip is offered: %s.", skip.Obstacle))
	default:
		p.Paragraph("", fmt.Sprintf("No skip is offered: it would also lose %s between the checkpoint and this one.", text.Count(skip.BetweenCount, "transaction")))
	}
	if skip == nil || skip.BetweenCount == 0 {
		return
	}
	p.put("\n")
	list := p.NewTransactionList()
	for _, between := range skip.Between {
		list.Add(between)
	}
	if more := skip.BetweenCount - int64(len(skip.Between)); more > 0 {
		p.Linef("and %d more", more)
	}
	if skip.Obstacle != nil {
		return
	}
	p.put("\n")
	if !slices.ContainsFunc(skip.Between, func(s transactions.Summary) bool { return s.State() == trail.StateCommitted }) {
		p.Paragraph("", "None of them commits, so the checkpoint may never pass them. If you judge that they can go too, ask again with this transaction's start as the checkpoint.")
		return
	}
	p.Paragraph("", "Let them apply first: set GROUPTRANSOPS 1, start Replicat, and when it abends here, ask again with its new checkpoint.")
}
