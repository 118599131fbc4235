package reports

import (
	"fmt"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail/query/transactions"
)

func pendingCommands() []call.Command {
	return []call.Command{{
		Names: "PENDING", Usage: []string{"PENDING [position] " + call.ReportUsage}, Run: call.Browsing(runPending), Role: call.Answers,
		Summary: "counts what is left from a checkpoint or the cursor on, in this file and all later ones", Example: "PENDING 2:0",
		Help: "It ignores the filter, leaves out what a restart abandoned, and counts both records of an update that has two. The exit status is 3 if a change is left. Where it cannot be sure that none is, it fails.",
	}}
}

type pendingArgs struct {
	At []syntax.Position `parser:"( @@"`
	call.Destination
	Comma bool `parser:"| @',' )*"`
}

func runPending(c *call.Browser, args *pendingArgs) error {
	source, err := c.SeriesFrom(args.At)
	if err != nil {
		return err
	}
	damage := c.NewDamageReport()
	p, err := transactions.FindPending(c.Ctx, source.Trail, source.From, damage.Add)
	if err != nil {
		return err
	}
	defer c.NoteNameless(p.Nameless)
	// A count that may be short must not look like an answer, least of all a count of none.
	switch {
	case damage.Err() != nil:
		if args.Destination == (call.Destination{}) && p.Records > 0 {
			printPending(c.Out, p)
		}
		return fmt.Errorf("cannot tell what is pending from %s: damage hides part of the trail", p.From)
	case p.More != nil && p.Records == 0:
		return fmt.Errorf("cannot tell whether anything is pending from %s: %w", p.From, p.More)
	case p.More != nil:
		defer c.Note("more is to come: %s", p.More)
	}
	c.Finding = p.Records > 0
	return c.Report(args.Destination, call.SourcePaths(source), func(out call.Report) error {
		if out.Format == "" {
			printPending(out.Printer, p)
			return nil
		}
		var names []string
		for _, table := range p.Tables {
			if table.Name != "" {
				names = append(names, table.Name)
			}
		}
		row := out.Sheet("records", "transactions", "bytes", "mid_transaction", "abandoned", "tables", "first_time", "last_time")
		row.Int(p.Records).Int(p.Transactions).Int(p.Bytes).Bool(p.Inside != nil).Int(p.Abandoned).Texts(names)
		if p.Records == 0 {
			return row.Null().Null().End()
		}
		return row.Time(p.First).Time(p.Last).End()
	})
}
