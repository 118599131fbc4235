package reports

import (
	"cmp"
	"fmt"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/query/transactions"
)

func transactionCommands() []call.Command {
	return []call.Command{{
		Names: "TRANSACTION TX", Usage: []string{"TRANSACTION [position] [CHECKPOINT position] [REPLICAT name]", "  " + call.ReportUsage},
		Run: call.Browsing(runTransaction), Role: call.Answers, Summary: "describes the transaction of the change at a position, or at the cursor",
		Example: "SFNT; TRANSACTION",
		Help: "It looks into neighbouring files too. Given Replicat's checkpoint, it prints the ALTER REPLICAT command that skips the transaction, " +
			"but only if that loses nothing else. Otherwise it lists the transactions between.",
	}}
}

type transactionArgs struct {
	Checkpoint *syntax.Position `parser:"( ',' | 'CHECKPOINT' @@"`
	Replicat   syntax.Group     `parser:"| 'REPLICAT' @@"`
	call.Destination
	At []syntax.Position `parser:"| @@ )*"`
}

func runTransaction(c *call.Browser, args *transactionArgs) error {
	replicat := args.Replicat.Value
	source, err := c.SeriesFrom(args.At)
	if err != nil {
		return err
	}
	tx, err := transactions.Inspect(c.Ctx, source.Trail, source.From)
	var skip *transactions.Skip
	if err == nil && args.Checkpoint != nil {
		var checkpoint trail.Position
		if checkpoint, err = c.Position(args.Checkpoint); err == nil {
			skip, err = transactions.PlanSkip(c.Ctx, source.Trail, tx.Transaction, checkpoint)
		}
	}
	if err != nil {
		return err
	}
	defer c.NoteNameless(tx.Nameless)
	if skip != nil && skip.DamageNext != nil {
		defer c.Note("the skip leads straight to damage, where Replicat would stop again: %v; VERIFY says what is lost", skip.DamageNext)
	}
	return c.Report(args.Destination, call.SourcePaths(source), func(out call.Report) error {
		if out.Format == "" {
			printTransaction(out.Printer, tx)
			printSkip(out.Printer, tx, skip, replicat)
		} else if err := writeTransaction(out, tx, skip, replicat); err != nil {
			return err
		}
		return cmp.Or(damageIn(tx.Transaction, skip), source.Trail.HiddenLoss(c.Ctx, tx.Start, tx.End))
	})
}

func writeTransaction(out call.Report, tx *transactions.Inspection, skip *transactions.Skip, replicat string) error {
	if skip == nil {
		return withTransaction(out.Sheet(transactionColumns()...), tx.Summary).End()
	}
	command := ""
	if skip.Safe() {
		command = skipCommand(replicat, tx.Transaction)
	}
	row := out.Sheet(append(transactionColumns(), "skip", "between")...)
	return withTransaction(row, tx.Summary).OptionalText(command).Int(skip.BetweenCount).End()
}

// damageIn returns an error where damage leaves the answer in doubt.
func damageIn(tx *trail.Transaction, skip *transactions.Skip) error {
	if tx.Ending == trail.Hidden {
		return fmt.Errorf("%w; VERIFY says more", transactions.ErrHidden)
	}
	if skip != nil {
		if d := trail.AsDamage(skip.Obstacle); d != nil {
			return d
		}
	}
	return nil
}
