package commands

import (
	"fmt"

	"logdump/commands/syntax"
	"logdump/trail/analyze"
	"logdump/trail/export"
)

type pendingArgs struct {
	At []syntax.Position `parser:"( @@"`
	destination
	Comma bool `parser:"| @',' )*"`
}

func (s *Session) pending(args *pendingArgs) error {
	source, err := s.inSeries(args.At)
	if err != nil {
		return err
	}
	p, err := analyze.FindPending(s.ctx, source.Trail, source.From)
	if err != nil {
		return err
	}
	damage := damageReport{Session: s}
	damage.addAll(p.Damages)
	// A count that may be short must not look like an answer, least of all a count of none.
	switch {
	case damage.result() != nil:
		if args.destination == (destination{}) && p.Records > 0 {
			s.out.Pending(p)
		}
		return fmt.Errorf("cannot tell what is pending from %s: damage hides part of the trail", p.From)
	case p.More != nil && p.Records == 0:
		return fmt.Errorf("cannot tell whether anything is pending from %s: %w", p.From, p.More)
	case p.More != nil:
		defer s.note("more is to come: %s", p.More)
	}
	if p.Records > 0 {
		s.found()
	}
	return s.report(args.destination, sourcePaths(source), func(out report) error {
		if out.format == "" {
			out.Pending(p)
			return nil
		}
		first, last, names := export.Null(), export.Null(), []string{}
		if p.Records > 0 {
			first, last = export.Time(p.First), export.Time(p.Last)
		}
		for _, table := range p.Tables {
			if table.Name != "" {
				names = append(names, table.Name)
			}
		}
		sheet := out.sheet("records", "transactions", "bytes", "mid_transaction", "abandoned", "tables", "first_time", "last_time")
		sheet.Row(export.Int(p.Records), export.Int(p.Transactions), export.Int(p.Bytes), export.Bool(p.Inside != nil),
			export.Int(p.Abandoned), export.Texts(names), first, last)
		return sheet.Err()
	})
}
