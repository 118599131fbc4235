package reports

import (
	"cmp"
	"context"
	"io"

	"logdump/commands/internal/call"
	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/query/transactions"
	"logdump/trail/text"
	"logdump/trail/write/tabular"
)

func transactionsCommand() call.Command {
	return call.Command{
		Names: "TRANSACTIONS", Usage: []string{"TRANSACTIONS [TOP n [BY BYTES|RECORDS]] [clause ...] " + call.ReportUsage}, Run: call.With(runTransactions), Role: call.Answers, Takes: call.Clauses,
		Summary: "lists the transactions that have a selected change", Example: "TRANSACTIONS TOP 10",
		Help: "TOP gives the n largest, by bytes unless BY says otherwise, and 10000 at most.",
	}
}

type transactionsArgs struct {
	call.Destination
	Top *syntax.Number `parser:"| 'TOP' @@"`
	syntax.Scope
	By syntax.Keyword `parser:"| ',' | 'BY' @('BYTES' | 'RECORDS') )*"`
}

func runTransactions(c *call.Call, args *transactionsArgs) error {
	if args.By != "" && args.Top == nil {
		return syntax.Errorf(`"BY" needs TOP`)
	}
	if err := args.Top.Within(1, call.MaxLargest); err != nil {
		return err
	}
	q, err := c.Ask(call.Asking{Scope: args.Scope, Last: new(trail.ByTransaction)})
	if err != nil {
		return err
	}
	return c.Report(args.Destination, q.Files(), func(out call.Report) error {
		coverage, err := listTransactions(c.Ctx, q.Selection, args, out)
		if err != nil {
			return err
		}
		coverage.Abandoned = 0 // abandoned transactions are listed, not left out
		return q.Cover(coverage)
	})
}

func listTransactions(ctx context.Context, s trail.Selection, args *transactionsArgs, out call.Report) (trail.Coverage, error) {
	newWriter := startTransactions(out)
	if args.Top == nil {
		return transactions.Write(ctx, s, out.Writer, newWriter)
	}
	largest := transactions.Largest{N: int(args.Top.Value), ByRecords: args.By == "RECORDS"}
	coverage, err := transactions.Each(ctx, s, func(tx transactions.Summary) error {
		largest.Offer(tx)
		return nil
	})
	if err != nil {
		return coverage, err
	}
	write := newWriter(out.Writer)
	for _, tx := range largest.Sorted() {
		if err := write(tx); err != nil {
			return coverage, err
		}
	}
	return coverage, nil
}

// transactionSpan says where a transaction lies, and which it is.
var transactionSpan = tabular.Columns[*trail.Transaction]{
	tabular.SeqnoAndRBA("", func(tx *trail.Transaction) trail.Position { return tx.Start }),
	tabular.SeqnoAndRBA("end_", func(tx *trail.Transaction) trail.Position { return tx.End }),
	tabular.Inline(tokensOf, tabular.Columns[transactionTokens]{
		tabular.OptionalText("csn", func(t transactionTokens) []byte { return t.csn }),
		tabular.OptionalText("xid", func(t transactionTokens) []byte { return t.id }),
	}),
	tabular.Time("time", func(tx *trail.Transaction) trail.Timestamp { return tx.Time }),
}

// transactionTokens lets two columns share one search of the tokens.
type transactionTokens struct{ csn, id []byte }

func tokensOf(tx *trail.Transaction) transactionTokens {
	csn, id := tx.Identity()
	return transactionTokens{csn, id}
}

// transactionColumns returns a transaction's columns, with a command's own just before the last, "changes".
func transactionColumns(own ...tabular.Column[transactions.Summary]) tabular.Columns[transactions.Summary] {
	columns := tabular.Columns[transactions.Summary]{
		tabular.Inline(func(s transactions.Summary) *trail.Transaction { return s.Transaction }, transactionSpan),
		tabular.Int("records", func(s transactions.Summary) int64 { return s.Records }),
		tabular.Int("bytes", func(s transactions.Summary) int64 { return s.Bytes }),
		tabular.Texts("tables", func(s transactions.Summary) []string { return s.Tables }),
		tabular.Text("state", func(s transactions.Summary) string { return string(s.State()) }),
	}
	columns = append(columns, own...)
	return append(columns, tabular.Int("changes", func(s transactions.Summary) int64 { return s.Changes }))
}

// startTransactions writes the heading, and returns what makes the lines on any goroutine.
func startTransactions(out call.Report) func(io.Writer) transactions.Visit {
	if out.Format != "" {
		rows := transactionColumns().NewWriter(out.Writer, out.Format)
		return func(to io.Writer) transactions.Visit { return rows.To(to).Write }
	}
	printTransactionHeading(out.Printer)
	return func(to io.Writer) transactions.Visit {
		p := out.To(to)
		return func(tx transactions.Summary) error { return printTransactionLine(p, tx) }
	}
}

// headingBeforeTables is the heading of a list of transactions, but for its last column.
const headingBeforeTables = "Position     Time                CSN         Changes     Bytes "

func printTransactionHeading(p *render.Printer) {
	p.StyledLine(p.Colors.Faint, "%sTables", headingBeforeTables)
}

// printTransactions writes a line for each, under the heading.
func printTransactions(p *render.Printer, all []transactions.Summary) {
	for i, tx := range all {
		if i == 0 {
			printTransactionHeading(p)
		}
		_ = printTransactionLine(p, tx) // the printer keeps the error
	}
}

// printTransactionLine shows the state only where it is not "committed".
func printTransactionLine(p *render.Printer, tx transactions.Summary) error {
	const positionWidth, csnWidth, changesWidth, bytesWidth = 12, 11, 7, 9
	p.PutPosition(tx.Start, positionWidth)
	p.Put(" ")
	p.PutSeconds(tx.Time)
	p.Put(" ")
	if csn, _ := tx.Identity(); len(csn) > 0 && text.IsPlain(csn) { // the usual case, with no allocation
		p.PutBytes(csn)
		p.PutBlanks(csnWidth - len(csn))
	} else {
		p.PutCell(render.Style{}, cmp.Or(text.Safe(string(csn)), "-"), csnWidth)
	}
	p.Put(" ")
	p.PutInt(tx.Changes, changesWidth)
	p.Put(" ")
	p.PutInt(tx.Bytes, bytesWidth)
	if state := tx.State(); state != trail.StateCommitted {
		p.Put(" ", p.Colors.Alert.Paint("["+string(state)+"]"))
	}
	names := render.SomeNames(tx.Tables, 2)
	if p.IsTerminal() && len(headingBeforeTables)+render.Width(names) > p.Width() {
		names = render.SomeNames(tx.Tables, 1)
	}
	p.Put(" ", p.Colors.Table.Paint(names))
	p.EndLine()
	p.Flush()
	return p.Err()
}
