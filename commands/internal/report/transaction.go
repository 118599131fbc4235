package report

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/analyze"
	"logdump/trail/export"
)

func transactionCommands() []call.Command {
	return []call.Command{{
		Names: "TRANSACTION TX", Usage: []string{"TRANSACTION [position] [CHECKPOINT position] [REPLICAT name]", "  " + call.ReportUsage},
		Run: call.With(runTransaction), Role: call.Answers, Summary: "describes the transaction of the change at a position, or at the cursor",
		Example: "SFNT; TRANSACTION",
		Help: "It looks into neighbouring files too. Given Replicat's checkpoint, it prints the ALTER REPLICAT command that skips the transaction, " +
			"but only if that loses nothing else. Otherwise it lists the transactions between.",
	}}
}

type transactionArgs struct {
	Checkpoint *syntax.Position `parser:"( ',' | 'CHECKPOINT' @@"`
	Replicat   *syntax.Name     `parser:"| 'REPLICAT' @@"`
	call.Destination
	At []syntax.Position `parser:"| @@ )*"`
}

func runTransaction(c *call.Call, args *transactionArgs) error {
	replicat := ""
	if args.Replicat != nil {
		// It goes into a line that will be pasted into GGSCI.
		replicat = args.Replicat.Value
		if strings.Trim(strings.ToUpper(replicat), "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$#-") != "" {
			return syntax.Errorf("%s is no name of a Replicat", syntax.Excerpt(replicat))
		}
	}
	source, err := c.InSeries(args.At)
	if err != nil {
		return err
	}
	tx, err := analyze.Inspect(c.Ctx, source.Trail, source.From)
	var skip *analyze.Skip
	if err == nil && args.Checkpoint != nil {
		skip, err = analyze.PlanSkip(c.Ctx, source.Trail, tx.Transaction, args.Checkpoint.In(c.Cursor.Seqno))
	}
	if err != nil {
		return err
	}
	return c.Report(args.Destination, call.SourcePaths(source), func(out call.Report) error {
		if out.Format == "" {
			out.Transaction(tx)
			out.Skip(tx, skip, replicat)
		} else if err := writeTransaction(out, tx, skip, replicat); err != nil {
			return err
		}
		return cmp.Or(damageIn(tx.Transaction, skip), source.Trail.HiddenLoss(c.Ctx, tx.Start, tx.End))
	})
}

func writeTransaction(out call.Report, tx *analyze.Inspection, skip *analyze.Skip, replicat string) error {
	columns, cells := transactionColumns(), transactionCells(tx.Summary)
	if skip != nil {
		command := ""
		if skip.Safe() {
			command = render.SkipCommand(replicat, tx.Transaction)
		}
		columns, cells = append(columns, "skip", "between"), append(cells, export.OptionalText(command), export.Int(skip.BetweenCount))
	}
	sheet := out.Sheet(columns...)
	sheet.Row(cells...)
	return sheet.Err()
}

// damageIn returns an error where damage leaves the answer in doubt.
func damageIn(tx *trail.Transaction, skip *analyze.Skip) error {
	if tx.Ending == trail.Hidden {
		return fmt.Errorf("%w; VERIFY says more", analyze.ErrHidden)
	}
	if skip != nil {
		if d, damaged := errors.AsType[*trail.Damage](skip.Obstacle); damaged {
			return d
		}
	}
	return nil
}
