package reports

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"logdump/commands/internal/call"
	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/query/overview"
	"logdump/trail/text"
	"logdump/trail/write/tabular"
)

func timelineCommand() call.Command {
	return call.Command{
		Names: "TIMELINE", Usage: []string{"TIMELINE [minutes] [clause ...] " + call.ReportUsage}, Run: call.With(runTimeline), Role: call.Answers, Takes: call.Clauses,
		Summary: "shows the bursts and the silences: a bar for each slice of time, with its heaviest table", Example: "TIMELINE 15",
		Help: "By default the slices fit a screen. It refuses to make more than 200000.",
	}
}

type timelineArgs struct {
	call.Destination
	syntax.Scope
	Minutes *syntax.Number `parser:"| ',' | @@ )*"`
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
		if errors.Is(err, overview.ErrTooManySlices) {
			return fmt.Errorf("%w; type more minutes, or narrow it with FROM and UNTIL", err)
		}
		if err != nil {
			return err
		}
		if out.Format == "" {
			printSlices(out.Printer, t)
			out.Incomplete(t.Coverage.Damaged > 0, "what is missing from the slices marked ?, or beyond them")
		} else if err := sliceColumns.Write(out.Writer, out.Format, t.Slices...); err != nil {
			return err
		}
		return q.Cover(t.Coverage)
	})
}

var sliceColumns = tabular.Columns[*overview.Slice]{
	tabular.Time("from", func(s *overview.Slice) trail.Timestamp { return s.From }),
	tabular.Time("to", func(s *overview.Slice) trail.Timestamp { return s.To }),
	tabular.Int("records", func(s *overview.Slice) int64 { return s.Records }),
	tabular.Int("bytes", func(s *overview.Slice) int64 { return s.Bytes }),
	tabular.OptionalText("table", func(s *overview.Slice) string { return s.Heaviest }),
	tabular.Int("table_records", func(s *overview.Slice) int64 { return s.Share.Records }),
	tabular.Int("table_bytes", func(s *overview.Slice) int64 { return s.Share.Bytes }),
	tabular.Bool("complete", func(s *overview.Slice) bool { return !s.Doubt }),
	tabular.Int("changes", func(s *overview.Slice) int64 { return s.Changes }),
}

func printSlices(p *render.Printer, t *overview.Timeline) {
	if len(t.Slices) == 0 {
		p.Linef("No changes")
		return
	}
	timeWidth := len("2006/01/02 15:04")
	if t.Length < time.Minute {
		timeWidth += len(":05")
	}
	first, last := t.Slices[0], t.Slices[len(t.Slices)-1]
	g := render.NewGrid(
		render.GridColumn{Heading: p.TimeHeading(first.From)},
		render.GridColumn{Heading: "Changes", Right: true},
		render.GridColumn{Heading: "Bytes", Right: true},
		render.GridColumn{Bar: true},
		render.GridColumn{Heading: "Heaviest table", Wraps: true, Look: p.Colors.Table},
	)
	var total overview.Volume
	for _, s := range t.Slices {
		total.Add(s.Volume)
		from := p.Clock.Seconds(s.From)[:timeWidth]
		if zone := p.ZoneAt(s.From); zone != p.ZoneAt(first.From) {
			from += " " + zone
		}
		heaviest := text.Safe(s.Heaviest)
		if heaviest != "" && s.Bytes > 0 {
			heaviest += fmt.Sprintf(" %d%%", 100*s.Share.Bytes/s.Bytes)
		}
		changes := strconv.FormatInt(s.Changes, 10)
		if s.Doubt {
			changes += "?"
		}
		shortestBar := "" // a slice with any record shows a mark, however small its bar
		if s.Records > 0 {
			shortestBar = "."
		}
		g.AddWithBar(s.Bytes, from, changes, render.Size(s.Bytes), shortestBar, heaviest)
	}
	p.PutGrid(g, nil)
	p.Linef("%s, %s, up to %s", text.Count(total.Changes, "change"), render.Size(total.Bytes), p.Clock.Seconds(last.To)[:timeWidth])
}
