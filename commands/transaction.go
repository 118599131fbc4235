package commands

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/analyze"
	"logdump/trail/export"
)

// inSeries returns the open trail with its neighbours, and a typed position or else the cursor.
func (s *Session) inSeries(typed []syntax.Position) (analyze.Source, error) {
	source, err := s.here()
	switch {
	case len(typed) > 1:
		return source, syntax.Errorf("%q is a second position; write one as seqno:rba", typed[1].Typed)
	case err != nil:
		return source, err
	case len(typed) == 1:
		source.From = trail.At(typed[0].In(s.cursor.Seqno))
	}
	source.Trail, err = source.Trail.Whole()
	s.expectPasses(1, source)
	return source, err
}

type transactionArgs struct {
	Checkpoint *syntax.Position `parser:"( ',' | 'CHECKPOINT' @@"`
	Replicat   *syntax.Name     `parser:"| 'REPLICAT' @@"`
	destination
	At []syntax.Position `parser:"| @@ )*"`
}

func (s *Session) transaction(args *transactionArgs) error {
	replicat := ""
	if args.Replicat != nil {
		// It goes into a line that will be pasted into GGSCI.
		replicat = args.Replicat.Value
		if strings.Trim(strings.ToUpper(replicat), "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$#-") != "" {
			return syntax.Errorf("%s is no name of a Replicat", syntax.Excerpt(replicat))
		}
	}
	source, err := s.inSeries(args.At)
	if err != nil {
		return err
	}
	tx, err := analyze.Inspect(s.ctx, source.Trail, source.From)
	var skip *analyze.Skip
	if err == nil && args.Checkpoint != nil {
		skip, err = analyze.PlanSkip(s.ctx, source.Trail, tx.Transaction, args.Checkpoint.In(s.cursor.Seqno))
	}
	if err != nil {
		return err
	}
	return s.report(args.destination, sourcePaths(source), func(out report) error {
		if out.format == "" {
			out.Transaction(tx)
			out.Skip(tx, skip, replicat)
		} else if err := writeTransaction(out, tx, skip, replicat); err != nil {
			return err
		}
		return cmp.Or(damageIn(tx.Transaction, skip), source.Trail.HiddenLoss(s.ctx, tx.Start, tx.End))
	})
}

func writeTransaction(out report, tx *analyze.Inspection, skip *analyze.Skip, replicat string) error {
	columns, cells := transactionColumns(), transactionCells(tx.Summary)
	if skip != nil {
		command := ""
		if skip.Safe() {
			command = render.SkipCommand(replicat, tx.Transaction)
		}
		columns, cells = append(columns, "skip", "between"), append(cells, export.OptionalText(command), export.Int(skip.BetweenCount))
	}
	sheet := out.sheet(columns...)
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
