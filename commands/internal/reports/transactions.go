package reports

import (
	"cmp"
	"io"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/query/transactions"
	"logdump/trail/text"
	"logdump/trail/write/sheet"
)

func transactionsCommands() []call.Command {
	return []call.Command{{
		Names: "TRANSACTIONS", Usage: []string{"TRANSACTIONS [TOP n [BY BYTES|RECORDS]] [clause ...] " + call.ReportUsage}, Run: call.With(runTransactions), Role: call.Answers, Takes: call.Clauses,
		Summary: "lists the transactions that have a selected change", Example: "TRANSACTIONS TOP 10",
		Help: "TOP gives the n largest, by bytes unless BY says otherwise, and 10000 at most.",
	}}
}

func spanColumns() []string {
	return []string{"seqno", "rba", "end_seqno", "end_rba", "csn", "xid", "time"}
}

func withSpan(row *sheet.Sheet, tx *trail.Transaction) *sheet.Sheet {
	csn, id := tx.Identity()
	return row.Position(tx.Start).Position(tx.End).OptionalText(string(csn)).OptionalText(string(id)).Time(tx.Time)
}

func transactionColumns() []string {
	return append(spanColumns(), "records", "bytes", "tables", "state")
}

func withTransaction(row *sheet.Sheet, tx transactions.Summary) *sheet.Sheet {
	return withSpan(row, tx.Transaction).Int(tx.Records).Int(tx.Bytes).Texts(tx.Tables).Text(string(tx.State()))
}

type transactionsArgs struct {
	Top *syntax.Number `parser:"( ',' | 'TOP' @@"`
	call.Destination
	syntax.Scope
	By syntax.Keyword `parser:"| 'BY' @('BYTES' | 'RECORDS') )*"`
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
	source := q.Selection
	return c.Report(args.Destination, call.SourcePaths(source), func(out call.Report) (err error) {
		damage := c.NewDamageReport()
		listing := transactions.Listing{Selection: source, Damaged: func(d *trail.Damage) error { damage.Add(d); return nil }}
		to, newWriter := transactionWriters(out)
		if args.Top == nil {
			err = listing.Write(c.Ctx, to, newWriter)
		} else {
			largest, write := transactions.Largest{N: int(args.Top.Value), ByRecords: args.By == "RECORDS"}, newWriter(to)
			err = listing.Each(c.Ctx, func(tx transactions.Summary) error { largest.Offer(tx); return nil })
			for _, tx := range largest.Sorted() {
				if err == nil {
					err = write(tx)
				}
			}
		}
		c.NoteUnfinished(listing.Unfinished)
		if listing.CutOff > 0 {
			c.Note("found %s cut off by the start of the next, which is a fault; VERIFY says more", text.Count(listing.CutOff, "open transaction"))
		}
		return cmp.Or(err, q.Cover(trail.Coverage{}), damage.Err())
	})
}

// transactionWriters returns where the lines go, and what makes them on any goroutine.
func transactionWriters(out call.Report) (io.Writer, func(io.Writer) transactions.Visit) {
	if out.Format == "" {
		return newTransactionList(out.Printer), func(to io.Writer) transactions.Visit {
			p := out.To(to)
			return func(tx transactions.Summary) error { return printTransactionLine(p, tx) }
		}
	}
	all := out.Sheet(transactionColumns()...)
	return out.Writer, func(to io.Writer) transactions.Visit {
		rows := all.To(to)
		return func(tx transactions.Summary) error { return withTransaction(rows, tx).End() }
	}
}
