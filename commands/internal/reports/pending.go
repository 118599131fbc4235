package reports

import (
	"fmt"
	"time"

	"logdump/commands/internal/call"
	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/query/transactions"
	"logdump/trail/text"
	"logdump/trail/txn"
	"logdump/trail/write/tabular"
)

func pendingCommand() call.Command {
	return call.Command{
		Names: "PENDING", Usage: []string{"PENDING [position] [MAXLAG duration] " + call.ReportUsage}, Run: call.Browsing(runPending), Role: call.Answers,
		Summary: "counts the changes from a checkpoint or the cursor on, in this file and all later ones", Example: "PENDING 2:0",
		Help: "It ignores the filter. The exit status is 3 if a change is left, unless the first has waited less than MAXLAG, such as 10m. It is 1 if it cannot tell.",
	}
}

type pendingArgs struct {
	call.Destination
	MaxLag *syntax.Duration  `parser:"| 'MAXLAG' @@"`
	At     []syntax.Position `parser:"| ',' | @@ )*"`
}

// pendingAnswer is what is pending, held against the clock.
type pendingAnswer struct {
	*transactions.Pending
	// newest is the last file of the series.
	newest string
	// waited is the lag of the first pending change.
	waited lag
}

func runPending(c *call.Browser, args *pendingArgs) error {
	source, err := c.SeriesFrom(args.At)
	if err != nil {
		return err
	}
	p, err := transactions.FindPending(c.Ctx, source.Trail, source.From)
	if err != nil {
		return err
	}
	a := pendingAnswer{Pending: p, waited: lag{time.Since(p.First.Time()), args.MaxLag}}
	a.newest, _ = source.Trail.Path(source.Trail.NewestSeqno()) // cannot fail for one of the trail's own files
	// The answer itself tells of what is abandoned or unfinished.
	coverage := trail.Coverage{Damage: p.Damage, Damaged: p.Damaged, Undecoded: p.Undecoded, GoesBack: p.GoesBack, Spliced: p.Spliced, Broken: p.Broken}
	c.NotesGoesBack = true

	if p.Changes == 0 && p.More == nil { // only then, as it reads every header
		p.More = source.Trail.CheckPlacesUpTo(p.From.Seqno)
	}

	// A count that may be short must not look like an answer, least of all a count of none.
	switch {
	case p.Damaged > 0:
		if args.Destination == (call.Destination{}) && p.Changes > 0 {
			printPending(c.Out, a)
		}
		_ = c.Cover(coverage) // it lists the damage; its error gives way to the one below
		return fmt.Errorf("cannot tell what is pending from %s: damage hides part of the trail", p.From)
	case p.More != nil && p.Changes == 0:
		return fmt.Errorf("cannot tell whether anything is pending from %s: %w", p.From, p.More)
	case p.Changes > 0 && a.waited.isAhead():
		return fmt.Errorf("cannot tell how long the change from %s has waited: its time, %s, is ahead of this clock", p.From, c.Out.Clock.Seconds(p.First))
	case p.More != nil:
		c.Remark("more is to come: %s", p.More)
	}
	if start, lost := p.Restarts[txn.Lost]; lost {
		c.Remark("a restart abandoned the transaction at %s, and it was never sent again", start)
	} else if start, unknown := p.Restarts[txn.Untraced]; unknown {
		c.Remark("a restart abandoned the transaction at %s; cannot tell whether it came again", start)
	}
	c.Finding = p.Changes > 0 && !a.waited.isWithin()
	return c.Report(args.Destination, call.SourcePaths(source), func(out call.Report) error {
		if out.Format == "" {
			printPending(out.Printer, a)
		} else if err := pendingColumns.Write(out.Writer, out.Format, a); err != nil {
			return err
		}
		return c.Cover(coverage)
	})
}

func (a pendingAnswer) isEmpty() bool { return a.Changes == 0 }

var pendingColumns = tabular.Columns[pendingAnswer]{
	tabular.Int("records", func(a pendingAnswer) int64 { return a.Records }),
	tabular.Int("transactions", func(a pendingAnswer) int64 { return a.Transactions.N }),
	tabular.Int("bytes", func(a pendingAnswer) int64 { return a.Bytes }),
	tabular.Bool("mid_transaction", func(a pendingAnswer) bool { return a.Inside != nil }),
	tabular.Int("abandoned", func(a pendingAnswer) int64 { return a.Abandoned }),
	tabular.Texts("tables", func(a pendingAnswer) (names []string) {
		for _, table := range a.Tables {
			if table.Name != "" {
				names = append(names, table.Name)
			}
		}
		return names
	}),
	tabular.Time("first_time", func(a pendingAnswer) trail.Timestamp { return a.First }).NullIf(pendingAnswer.isEmpty),
	tabular.Time("last_time", func(a pendingAnswer) trail.Timestamp { return a.Last }).NullIf(pendingAnswer.isEmpty),
	tabular.Int("changes", func(a pendingAnswer) int64 { return a.Changes }),
}

// printPending writes what is left to apply. Where a part of the trail is missing, the numbers are lower bounds.
func printPending(p *render.Printer, a pendingAnswer) {
	if a.isEmpty() {
		p.StyledLine(p.Colors.Insert, "Nothing is pending from %s to the end of %s", a.From, a.newest)
		return
	}
	atLeast := ""
	if a.Damaged > 0 || a.Broken != nil {
		atLeast = "at least "
	}
	p.StyledLine(p.Colors.Strong, "Pending from %s: %s%s in %s", a.From, atLeast, text.Count(a.Changes, "change"), text.Count(a.Transactions.N, "transaction"))
	p.Field("Bytes", "%d", a.Bytes)
	p.Field("First", "%s", p.Clock.Format(a.First))
	p.Field("Last", "%s", p.Clock.Format(a.Last))
	if a.waited.max != nil {
		p.Field("Waiting", "%s", a.waited)
	}
	p.Field("Newest file", "%s", a.newest)
	if a.Abandoned > 0 {
		p.Field("Abandoned", "%s more, by a restart", text.Count(a.Abandoned, "change"))
	}
	printOperations(p, a.Tables)
	if a.Inside != nil && a.Inside.HasStart {
		p.Put("\n")
		p.Hintf("%s lies inside the transaction that starts at %s.", a.From, a.Inside.Start)
	}
}
