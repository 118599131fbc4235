package report

import (
	"cmp"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/analyze"
	"logdump/trail/balance"
	"logdump/trail/export"
	"logdump/trail/text"
)

func transactionsCommands() []call.Command {
	return []call.Command{{
		Names: "TRANSACTIONS", Usage: []string{"TRANSACTIONS [TOP n [BY BYTES|RECORDS]] " + call.ReportUsage}, Run: call.With(runTransactions),
		Summary: "lists, from the cursor on, the transactions with a change that passes the filter", Example: "TRANSACTIONS TOP 10",
		Help: "TOP takes 10000 at most.",
	}}
}

func spanColumns() []string {
	return []string{"seqno", "rba", "end_seqno", "end_rba", "csn", "xid", "time"}
}

func spanCells(tx *trail.Transaction) []export.Cell {
	return []export.Cell{
		export.Int(tx.Start.Seqno), export.Int(tx.Start.RBA), export.Int(tx.End.Seqno), export.Int(tx.End.RBA),
		export.OptionalText(string(tx.CSN())), export.OptionalText(tx.ID()), export.Time(tx.Time),
	}
}

func transactionColumns() []string {
	return append(spanColumns(), "records", "bytes", "tables", "state")
}

func transactionCells(tx analyze.Summary) []export.Cell {
	return append(spanCells(tx.Transaction), export.Int(tx.Records), export.Int(tx.Bytes), export.Texts(tx.Tables), export.Text(string(tx.State())))
}

type transactionsArgs struct {
	Top *syntax.Number `parser:"( ',' | 'TOP' @@"`
	call.Destination
	By syntax.Keyword `parser:"| 'BY' @('BYTES' | 'RECORDS') )*"`
}

func runTransactions(c *call.Call, args *transactionsArgs) error {
	if args.By != "" && args.Top == nil {
		return syntax.Errorf(`"BY" needs TOP`)
	}
	source, err := c.FromCursor()
	if err = cmp.Or(args.Top.Within(1, call.MaxLargest), err); err != nil {
		return err
	}
	selector, err := c.Selector()
	if err != nil {
		return err
	}
	c.NoteStart(source)
	return c.Report(args.Destination, call.SourcePaths(source), func(out call.Report) error {
		write, damage := transactionWriter(out), c.NewDamageReport()
		largest := analyze.Largest{N: int(args.Top.Or(0)), By: balance.Measure(args.By)}
		var cutOff int64
		unfinished, err := analyze.Listing{
			Selector: selector,
			Damaged:  func(d *trail.Damage) error { damage.Add(d); return nil },
			Each: func(tx analyze.Summary) error {
				if tx.Ending == trail.CutOff {
					cutOff++
				}
				if args.Top == nil {
					return write(tx)
				}
				largest.Offer(tx)
				return nil
			},
		}.Run(c.Ctx, source.Trail, source.From)
		for _, tx := range largest.Sorted() {
			if err == nil {
				err = write(tx)
			}
		}
		c.NoteUnfinished(unfinished)
		if cutOff > 0 {
			c.Note("the next one's start cuts off %s, which is a fault; VERIFY says more", text.Count(cutOff, "open transaction"))
		}
		return cmp.Or(err, damage.Err())
	})
}

func transactionWriter(out call.Report) func(analyze.Summary) error {
	if out.Format == "" {
		list := out.NewTransactionList()
		return func(tx analyze.Summary) error {
			list.Add(tx)
			return out.Err()
		}
	}
	sheet := out.Sheet(transactionColumns()...)
	return func(tx analyze.Summary) error {
		sheet.Row(transactionCells(tx)...)
		return sheet.Err()
	}
}
