package reports

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/ogg"
	"logdump/trail/query/overview"
	"logdump/trail/query/transactions"
	"logdump/trail/text"
	"logdump/trail/write/tabular"
)

func transactionCommand() call.Command {
	return call.Command{
		Names: "TRANSACTION TX", Usage: []string{"TRANSACTION [position] [CHECKPOINT position] [REPLICAT name]", "  " + call.ReportUsage},
		Run: call.Browsing(runTransaction), Role: call.Answers, Summary: "describes the transaction of the change at a position, or at the cursor",
		Example: "SFNT; TRANSACTION",
		Help:    "Given Replicat's checkpoint, it prints the ALTER REPLICAT command that skips the transaction, if that loses nothing else. Otherwise it lists what lies between.",
	}
}

type transactionArgs struct {
	call.Destination
	Checkpoint *syntax.Position  `parser:"| 'CHECKPOINT' @@"`
	Replicat   syntax.Group      `parser:"| 'REPLICAT' @@"`
	At         []syntax.Position `parser:"| ',' | @@ )*"`
}

// transactionAnswer is the answer to one TRANSACTION.
type transactionAnswer struct {
	*transactions.Inspection
	// skip is nil without a checkpoint.
	skip     *transactions.Skip
	replicat string
}

func runTransaction(c *call.Browser, args *transactionArgs) error {
	source, err := c.SeriesFrom(args.At)
	if err != nil {
		return err
	}
	tx, err := transactions.Inspect(c.Ctx, source.Trail, source.From)
	if err != nil {
		return err
	}
	a := transactionAnswer{Inspection: tx, replicat: cmp.Or(args.Replicat.Value, anyGroup)}
	if args.Checkpoint != nil {
		checkpoint, err := c.Position(args.Checkpoint)
		if err != nil {
			return err
		}
		a.skip, err = transactions.PlanSkip(c.Ctx, source.Trail, tx.Transaction, checkpoint)
		if err != nil {
			return err
		}
		if a.skip.DamageNext != nil {
			c.Remark("the skip leads straight to damage, where Replicat would stop again: %v; VERIFY says what is lost", a.skip.DamageNext)
		}
	}
	return c.Report(args.Destination, call.SourcePaths(source), func(out call.Report) error {
		if err := a.write(out); err != nil {
			return err
		}
		if err := c.Cover(tx.Coverage); err != nil {
			return err
		}
		if tx.Ending == trail.Hidden {
			return errors.New("damage hides the end of the transaction; VERIFY says more")
		}
		if a.skip != nil && trail.AsDamage(a.skip.Obstacle) != nil {
			return trail.AsDamage(a.skip.Obstacle)
		}
		return source.Trail.HiddenLoss(c.Ctx, tx.Start, tx.End)
	})
}

func (a transactionAnswer) write(out call.Report) error {
	if out.Format == "" {
		printTransaction(out.Printer, a.Inspection)
		out.Put("\n")
		printSkip(out.Printer, a)
		return nil
	}
	if a.skip == nil {
		return transactionColumns().Write(out.Writer, out.Format, a.Summary)
	}
	command := ""
	if a.skip.Safe() {
		command = a.skipCommand()
	}
	return transactionColumns(
		tabular.OptionalText("skip", func(transactions.Summary) string { return command }),
		tabular.Int("between", func(transactions.Summary) int64 { return a.skip.BetweenCount }),
	).Write(out.Writer, out.Format, a.Summary)
}

func (a transactionAnswer) skipCommand() string { return alterCommand(ogg.Replicat, a.replicat, a.End) }

// printTransaction writes what is known of one transaction.
func printTransaction(p *render.Printer, tx *transactions.Inspection) {
	p.StyledLine(p.Colors.Strong, "Transaction at %s: %s", tx.Start, tx.State())
	p.Field("Starts", "%s", render.SeqnoAndRBA(tx.Start))
	p.Field("Ends", "%s (the byte after it)", render.SeqnoAndRBA(tx.End))
	if tx.Incomplete != nil {
		p.StyledParagraph(p.Colors.Alert, "  Incomplete   ", tx.Incomplete.Error())
	}
	p.Field("CSN", "%s", cmp.Or(string(tx.CSN()), "not in the trail"))
	p.Field("Id", "%s", cmp.Or(tx.ID(), "not in the trail"))
	p.Field("Time", "%s", p.Clock.Format(tx.Time))
	size := text.Count(tx.Changes, "change")
	if tx.Records != tx.Changes {
		size += " in " + text.Count(tx.Records, "record")
	}
	p.Field("Size", "%s, %s", size, text.Count(tx.Bytes, "byte"))
	printOperations(p, tx.Operations)
}

// printOperations writes a line for each table, with its changes by type.
func printOperations(p *render.Printer, tables []overview.Table) {
	grid := render.NewGrid(render.GridColumn{Look: p.Colors.Table}, render.GridColumn{})
	grid.Indent = 2
	for _, table := range tables {
		var counts []string
		for _, count := range table.Types {
			counts = append(counts, fmt.Sprint(count.Changes, " ", p.Colors.Operation(count.Type).Paint(count.Type.String())))
		}
		grid.Add(cmp.Or(text.Safe(table.Name), "(no table)"), strings.Join(counts, "  "))
	}
	p.Put("\n")
	p.PutGrid(grid, nil)
}

// printSkip writes how to skip a transaction, or why that is not offered.
func printSkip(p *render.Printer, a transactionAnswer) {
	skip := a.skip
	switch {
	case skip == nil && a.Incomplete != nil: // no skip would be offered
	case skip == nil:
		p.Paragraph("", "To skip it, add CHECKPOINT and the position that INFO REPLICAT shows. That often lies before other transactions, which a skip would lose too.")
	case skip.Safe():
		printSkipCommands(p, a)
	case skip.Obstacle != nil:
		p.Paragraph("", fmt.Sprintf("No skip is offered: %s.", skip.Obstacle))
	default:
		verb := "lose"
		if allAbandoned(skip.Between) || skip.Repeats > 0 {
			verb = "pass over"
		}
		p.Paragraph("", fmt.Sprintf("No skip is offered: it would also %s %s between the checkpoint and this one.", verb, text.Count(skip.BetweenCount, "transaction")))
		p.Put("\n")
		printTransactions(p, skip.Between)
		if more := skip.BetweenCount - int64(len(skip.Between)); more > 0 {
			p.Linef("and %d more", more)
		}
		p.Put("\n")
		p.Paragraph("", adviceOnBetween(skip))
	}
}

func allAbandoned(between []transactions.Summary) bool {
	return !slices.ContainsFunc(between, func(s transactions.Summary) bool { return s.State() != trail.StateAbandoned })
}

// adviceOnBetween says what to do about the transactions that stand in the way of a skip.
func adviceOnBetween(skip *transactions.Skip) string {
	between := skip.Between
	switch {
	case skip.Repeats > 0:
		return fmt.Sprintf("The trail has %d of them before the checkpoint too, so do not let those apply again. "+
			"VERIFY shows where the stretch that came twice ends, and whether it has new changes.", skip.Repeats)
	case slices.ContainsFunc(between, func(s transactions.Summary) bool { return s.State() == trail.StateCommitted }):
		return "Let them apply first: set GROUPTRANSOPS 1 (and PARALLELISM 1, if it is integrated), start Replicat, and when it abends here, ask again with its new checkpoint."
	case !allAbandoned(between):
		return "These files lack the start or the end of a transaction there. If that is only in a file that is purged or not copied, let Replicat apply it first. " +
			"If VERIFY finds a fault there, Replicat may never apply it: compare its rows with the source, " +
			"and only then ask again with this transaction's start as the checkpoint."
	}
	return "A restart abandoned them, so Replicat does not apply them here, and TRANSACTION says of each whether it came again. " +
		"If they can go too, ask again with this transaction's start as the checkpoint."
}

func printSkipCommands(p *render.Printer, a transactionAnswer) {
	p.Paragraph("", "No change lies between the checkpoint and this transaction. To skip it:")
	p.Heading("%s", a.skipCommand())
	p.Linef("or else")
	p.StyledLine(p.Colors.Strong, "START REPLICAT %s, SKIPTRANSACTION", a.replicat)
	p.Put("\n")
	if a.skip.FirstCopy != nil {
		p.Paragraph("", fmt.Sprintf("This is a second copy of the transaction at %s, so nothing is lost if that was applied. Do not use both.", a.skip.FirstCopy))
	} else {
		p.Paragraph("", fmt.Sprintf("Either loses the %s above, unless a second copy follows, which VERIFY looks for. Do not use both.", text.Count(a.Changes, "change")))
	}
	p.Linef("If a coordinated, integrated or parallel Replicat abended, first run")
	p.Linef("SYNCHRONIZE REPLICAT %s, and ask again with the new checkpoint.", a.replicat)
}
