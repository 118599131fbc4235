package commands

import (
	"cmp"

	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/analyze"
	"logdump/trail/balance"
	"logdump/trail/export"
	"logdump/trail/text"
)

// maxLargest bounds the transactions that TOP and TRANSHIST keep in memory.
const maxLargest = 10_000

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
	destination
	By syntax.Keyword `parser:"| 'BY' @('BYTES' | 'RECORDS') )*"`
}

func (s *Session) transactions(args *transactionsArgs) error {
	if args.By != "" && args.Top == nil {
		return syntax.Errorf(`"BY" needs TOP`)
	}
	source, err := s.here()
	if err = cmp.Or(args.Top.Within(1, maxLargest), err); err != nil {
		return err
	}
	selector, err := s.selector(false)
	if err != nil {
		return err
	}
	s.remindOfCursor(source)
	return s.report(args.destination, sourcePaths(source), func(out report) error {
		write, damage := transactionWriter(out), damageReport{Session: s}
		largest := analyze.Largest{N: int(args.Top.Or(0)), By: balance.Measure(args.By)}
		var cutOff int64
		unfinished, err := analyze.Listing{
			Selector: selector,
			Damaged:  func(d *trail.Damage) error { damage.add(d); return nil },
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
		}.Run(s.ctx, source.Trail, source.From)
		for _, tx := range largest.Sorted() {
			if err == nil {
				err = write(tx)
			}
		}
		s.mentionUnfinished(unfinished)
		if cutOff > 0 {
			s.note("the next one's start cuts off %s, which is a fault; VERIFY says more", text.Count(cutOff, "open transaction"))
		}
		return cmp.Or(err, damage.result())
	})
}

func transactionWriter(out report) func(analyze.Summary) error {
	if out.format == "" {
		list := out.NewTransactionList()
		return func(tx analyze.Summary) error {
			list.Add(tx)
			return out.Err()
		}
	}
	sheet := out.sheet(transactionColumns()...)
	return func(tx analyze.Summary) error {
		sheet.Row(transactionCells(tx)...)
		return sheet.Err()
	}
}
