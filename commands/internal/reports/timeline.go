package reports

import (
	"errors"
	"fmt"
	"time"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail/query/overview"
)

func timelineCommand() call.Command {
	return call.Command{
		Names: "TIMELINE", Usage: []string{"TIMELINE [minutes] [clause ...] " + call.ReportUsage}, Run: call.With(runTimeline), Role: call.Answers, Takes: call.Clauses,
		Summary: "shows the bursts and the silences: a bar for each slice of time, with its heaviest table", Example: "TIMELINE 15",
		Help: "By default the slices fit a screen. It refuses to make more than 200000.",
	}
}

type timelineArgs struct {
	Minutes *syntax.Number `parser:"( ',' | @@"`
	call.Destination
	syntax.Scope
	End bool `parser:")*"`
}

func runTimeline(c *call.Call, args *timelineArgs) error {
	if err := args.Minutes.Within(1, call.MaxSliceMinutes); err != nil {
		return err
	}
	q, err := c.Ask(call.Asking{Scope: args.Scope})
	if err != nil {
		return err
	}
	slicing := overview.Slicing{Origin: c.FirstMidnight(q.Selection), Length: time.Duration(args.Minutes.Or(0)) * time.Minute}
	return q.Report(args.Destination, q.Files(), func(out call.Report) error {
		t, err := overview.MakeTimeline(c.Ctx, q.Selection, slicing)
		if errors.As(err, new(overview.TooManySlicesError)) {
			return fmt.Errorf("%w; type more minutes, or narrow it with FROM and UNTIL", err)
		}
		if err != nil {
			return err
		}
		if err := writeTimeline(out, t); err != nil {
			return err
		}
		return c.Cover(t.Coverage)
	})
}
