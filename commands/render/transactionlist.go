package render

import (
	"cmp"
	"strconv"

	"logdump/trail"
	"logdump/trail/query/transactions"
	"logdump/trail/text"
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
