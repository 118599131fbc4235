package reports

import (
	"cmp"
	"fmt"
	"slices"

	"logdump/commands/render"
	"logdump/trail"
	"logdump/trail/query/overview"
	"logdump/trail/query/transactions"
	"logdump/trail/text"
)

// printTransaction writes what is known of one transaction.
func printTransaction(p *render.Printer, tx *transactions.Inspection) {
	p.StyledLine(p.Colors.Strong, "Transaction at %s: %s", tx.Start, tx.State())
	if tx.HasStart {
		p.Field("Starts", "%s", render.SeqnoAndRBA(tx.Start))
	} else {
		p.Field("Starts", "cannot tell; the first change found is at %s", render.SeqnoAndRBA(tx.Start))
	}
	switch tx.Ending {
	case trail.Commit:
		p.Field("Ends", "%s (the byte after it)", render.SeqnoAndRBA(tx.End))
	case trail.Abandon:
		p.Field("Ends", "never: a restart abandoned it after %s", render.SeqnoAndRBA(tx.End))
	default:
		p.Field("Ends", "cannot tell; the changes found go up to %s", render.SeqnoAndRBA(tx.End))
	}
	p.Field("CSN", "%s", cmp.Or(string(tx.CSN()), "not in the trail"))
	p.Field("Id", "%s", cmp.Or(tx.ID(), "not in the trail"))
	p.Field("Time", "%s", p.Clock.Format(tx.Time))
	p.Field("Size", "%s, %s", text.Count(tx.Records, "record"), text.Count(tx.Bytes, "byte"))
	printOperations(p, tx.Operations)
}

func printOperations(p *render.Printer, tables []overview.Table) {
	longest := len("(no table)")
	for _, table := range tables {
		longest = max(longest, render.Width(text.Safe(table.Name)))
	}
	p.Put("\n")
	for _, table := range tables {
		p.Put("  ")
		p.PutCell(p.Colors.Table, cmp.Or(text.Safe(table.Name), "(no table)"), longest)
		for _, count := range table.Types {
			p.Putf("  %d ", count.Records)
			p.PutCell(p.Colors.Operation(count.Type), count.Type.String(), 0)
		}
		p.Put("\n")
	}
	p.Flush()
}

// printSkipAdvice follows the ALTER command of a safe skip.
func printSkipAdvice(p *render.Printer, replicat string, records int64) {
	replicat = cmp.Or(replicat, anyGroup)
	p.Linef("or else")
	p.StyledLine(p.Colors.Strong, "START REPLICAT %s, SKIPTRANSACTION", replicat)
	p.Put("\n")
	p.Paragraph("", fmt.Sprintf("Either loses the %s above, unless this transaction was sent twice, which VERIFY looks for. Do not use both.", text.Count(records, "record")))
	p.Linef("A parallel Replicat must have stopped cleanly.")
	p.Linef("If a coordinated one abended, first run SYNCHRONIZE REPLICAT %s", replicat)
	p.Linef("to align its threads, and ask again with the new checkpoint.")
}

// printSkip writes how to skip a transaction, or why that is not offered. Skip is nil without a checkpoint.
func printSkip(p *render.Printer, tx *transactions.Inspection, skip *transactions.Skip, replicat string) {
	p.Put("\n")
	switch {
	case skip == nil:
		p.Paragraph("", "To skip it, add CHECKPOINT and the position that INFO REPLICAT shows. That often lies before other transactions, which a skip would lose too.")
	case skip.Safe():
		p.Paragraph("", "No change lies between the checkpoint and this transaction. To skip it, in GGSCI:")
		p.Heading("%s", skipCommand(replicat, tx.Transaction))
		printSkipAdvice(p, replicat, tx.Records)
	case skip.Obstacle != nil:
		p.Paragraph("", fmt.Sprintf("No skip is offered: %s.", skip.Obstacle))
	default:
		p.Paragraph("", fmt.Sprintf("No skip is offered: it would also lose %s between the checkpoint and this one.", text.Count(skip.BetweenCount, "transaction")))
	}
	if skip == nil || skip.BetweenCount == 0 {
		return
	}
	p.Put("\n")
	list := newTransactionList(p)
	for _, between := range skip.Between {
		list.Add(between)
	}
	if more := skip.BetweenCount - int64(len(skip.Between)); more > 0 {
		p.Linef("and %d more", more)
	}
	if skip.Obstacle != nil {
		return
	}
	p.Put("\n")
	if !slices.ContainsFunc(skip.Between, func(s transactions.Summary) bool { return s.State() == trail.StateCommitted }) {
		p.Paragraph("", "None of them commits, so the checkpoint may never pass them. If you judge that they can go too, ask again with this transaction's start as the checkpoint.")
		return
	}
	p.Paragraph("", "Let them apply first: set GROUPTRANSOPS 1, start Replicat, and when it abends here, ask again with its new checkpoint.")
}
