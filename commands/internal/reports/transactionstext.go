package reports

import (
	"cmp"

	"logdump/commands/render"
	"logdump/trail"
	"logdump/trail/query/transactions"
	"logdump/trail/text"
)

// transactionList writes transactions a line each, under a heading.
type transactionList struct {
	p       *render.Printer
	started bool
}

// newTransactionList starts a list.
func newTransactionList(p *render.Printer) *transactionList { return &transactionList{p: p} }

func (l *transactionList) start() {
	if p := l.p; !l.started {
		p.Put(p.Colors.Faint.Paint("Position     Time                CSN         Records     Bytes Tables"), "\n")
		p.Flush()
		l.started = true
	}
}

// Add writes one transaction's line.
func (l *transactionList) Add(tx transactions.Summary) {
	l.start()
	_ = printTransactionLine(l.p, tx) // the printer keeps the error
}

// Write takes lines that TransactionLine has made elsewhere.
func (l *transactionList) Write(lines []byte) (int, error) {
	l.start()
	l.p.PutBytes(lines)
	l.p.Flush()
	return len(lines), l.p.Err()
}

// printTransactionLine writes a line of a TransactionList. The state is shown where it is not "committed".
func printTransactionLine(p *render.Printer, tx transactions.Summary) error {
	const positionWidth, csnWidth = 12, 11
	p.PutPosition(tx.Start, positionWidth)
	p.Put(" ")
	p.PutSeconds(tx.Time)
	p.Put(" ")
	if csn, _ := tx.Identity(); len(csn) > 0 && text.IsPlain(csn) {
		p.PutBytes(csn)
		p.PutBlanks(csnWidth - len(csn))
	} else {
		p.PutCell(render.Style{}, cmp.Or(text.Safe(string(csn)), "-"), csnWidth)
	}
	p.Put(" ")
	p.PutInt(tx.Records, 7)
	p.Put(" ")
	p.PutInt(tx.Bytes, 9)
	if state := tx.State(); state != trail.StateCommitted {
		p.Put(" ", p.Colors.Alert.Paint("["+string(state)+"]"))
	}
	const used = len("Position     Time                CSN         Records     Bytes ")
	names := render.SomeNames(tx.Tables, 2)
	if p.IsTerminal() && used+render.Width(names) > p.Width() {
		names = render.SomeNames(tx.Tables, 1)
	}
	p.Put(" ", p.Colors.Table.Paint(names))
	p.EndLine()
	p.Flush()
	return p.Err()
}
