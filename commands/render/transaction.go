package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"logdump/trail"
	"logdump/trail/count"
	"logdump/trail/text"
	"logdump/trail/transactions"
)

// TransactionList writes transactions a line each, under a heading.
type TransactionList struct {
	p       *Printer
	started bool
}

// NewTransactionList starts a list.
func (p *Printer) NewTransactionList() *TransactionList { return &TransactionList{p: p} }

func (l *TransactionList) start() {
	if p := l.p; !l.started {
		p.put(p.colors.faint.on, "Position     Time                CSN         Records     Bytes Tables", p.colors.faint.off, "\n")
		p.flush()
		l.started = true
	}
}

// Add writes one transaction's line.
func (l *TransactionList) Add(tx transactions.Summary) {
	l.start()
	_ = l.p.TransactionLine(tx) // the printer keeps the error
}

// Write takes lines that TransactionLine has made elsewhere.
func (l *TransactionList) Write(lines []byte) (int, error) {
	l.start()
	return l.p.out.Write(lines)
}

// TransactionLine writes a line of a TransactionList. The state is shown where it is not "committed".
func (p *Printer) TransactionLine(tx transactions.Summary) error {
	const positionWidth, csnWidth = 12, 11
	start := len(p.buffer)
	p.buffer = strconv.AppendInt(append(strconv.AppendInt(p.buffer, int64(tx.Start.Seqno), 10), ':'), tx.Start.RBA, 10)
	p.putBlanks(start + positionWidth - len(p.buffer))
	p.buffer = append(p.Clock.AppendSeconds(append(p.buffer, ' '), tx.Time), ' ')
	if csn, _ := tx.Identity(); len(csn) > 0 && text.IsPlain(csn) {
		p.buffer = append(p.buffer, csn...)
		p.putBlanks(csnWidth - len(csn))
	} else {
		p.putCell(style{}, cmp.Or(text.Safe(string(csn)), "-"), csnWidth)
	}
	p.put(" ")
	p.putInt(tx.Records, 7)
	p.put(" ")
	p.putInt(tx.Bytes, 9)
	if state := tx.State(); state != trail.StateCommitted {
		p.put(" ", p.colors.alert.on, "[", string(state), "]", p.colors.alert.off)
	}
	const used = len("Position     Time                CSN         Records     Bytes ")
	names := someNames(tx.Tables, 2)
	if p.medium.Width != nil && used+width(names) > p.width() {
		names = someNames(tx.Tables, 1)
	}
	p.put(" ", p.colors.table.on, names, p.colors.table.off)
	p.endLine()
	p.flush()
	return p.err
}

// someNames lists the first n names, and counts the rest.
func someNames(names []string, n int) string {
	list := text.Safe(strings.Join(names[:min(n, len(names))], " "))
	if len(names) > n {
		list += " +" + strconv.Itoa(len(names)-n)
	}
	return list
}

func (p *Printer) field(label, format string, args ...any) {
	p.Linef("  %-13s%s", label, fmt.Sprintf(format, args...))
}

// Transaction writes what is known of one transaction.
func (p *Printer) Transaction(tx *transactions.Inspection) {
	p.styledLine(p.colors.strong, "Transaction at %s: %s", tx.Start, tx.State())
	if tx.HasStart {
		p.field("Starts", "%s", spelt(tx.Start))
	} else {
		p.field("Starts", "cannot tell; the first change found is at %s", spelt(tx.Start))
	}
	switch tx.Ending {
	case trail.Commit:
		p.field("Ends", "%s (the byte after it)", spelt(tx.End))
	case trail.Abandon:
		p.field("Ends", "never: a restart abandoned it after %s", spelt(tx.End))
	default:
		p.field("Ends", "cannot tell; the changes found go up to %s", spelt(tx.End))
	}
	p.field("CSN", "%s", cmp.Or(string(tx.CSN()), "not in the trail"))
	p.field("Id", "%s", cmp.Or(tx.ID(), "not in the trail"))
	p.field("Time", "%s", p.Clock.Format(tx.Time))
	p.field("Size", "%s, %s", text.Count(tx.Records, "record"), text.Count(tx.Bytes, "byte"))
	p.operations(tx.Operations)
}

func spelt(p trail.Position) string { return fmt.Sprintf("seqno %d, RBA %d", p.Seqno, p.RBA) }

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
	replicat = cmp.Or(replicat, "<name>")
	p.Linef("or else")
	p.styledLine(p.colors.strong, "START REPLICAT %s, SKIPTRANSACTION", replicat)
	p.put("\n")
	p.Paragraph("", fmt.Sprintf("Either loses the %s above: the target never gets them. Do not use both. A parallel Replicat must have stopped cleanly.", text.Count(records, "record")))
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
