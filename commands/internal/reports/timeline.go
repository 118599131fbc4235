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
		Names: "TIMELINE", Usage: []string{"TIMELINE [minutes] " + call.ReportUsage}, Run: call.With(runTimeline), Role: call.Answers,
		Summary: "shows the bursts and the silences: a bar for each slice of time, with its heaviest table", Example: "TIMELINE 15",
		Help: "It takes the changes that pass the filter, from the cursor on. By default the slices fit a screen. It refuses to make more than 200000.",
	}
}

type timelineArgs struct {
	Minutes *syntax.Number `parser:"( ',' | @@"`
	call.Destination
	End bool `parser:")*"`
}

func runTimeline(c *call.Call, args *timelineArgs) error {
	if err := args.Minutes.Within(1, call.MaxSliceMinutes); err != nil {
		return err
	}
	a, err := filtered(c)
	if err != nil {
		return err
	}
	slicing := overview.Slicing{Origin: c.FirstMidnight(a.source), Length: time.Duration(args.Minutes.Or(0)) * time.Minute}
	return a.Report(args.Destination, call.SourcePaths(a.source), func(out call.Report) error {
		t, err := overview.MakeTimeline(c.Ctx, a.source, slicing)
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
