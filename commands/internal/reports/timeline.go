package reports

import (
	"time"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail/query/count"
	"logdump/trail/query/timeline"
	"logdump/trail/text"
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
	slicing := count.Slicing{Origin: c.FirstMidnight(a.source), Length: time.Duration(args.Minutes.Or(0)) * time.Minute}
	return a.report(args.Destination, func(out call.Report) error {
		t, err := timeline.Question{Selection: a.source, Slicing: slicing, Read: a.noteDamage}.Answer(c.Ctx)
		if err != nil {
			return err
		}
		if t.Timeless > 0 {
			c.Note("left out %s whose time is not a valid date", text.Count(t.Timeless, "change"))
		}
		if out.Format == "" {
			printTimeline(out.Printer, t, a.damage.Any())
			return nil
		}
		rows := out.Sheet("from", "to", "records", "bytes", "table", "table_records", "table_bytes", "complete")
		for _, s := range t.Slices {
			rows.Time(s.From).Time(s.To).Int(s.Records).Int(s.Bytes)
			_ = rows.OptionalText(s.Heaviest).Int(s.Share.Records).Int(s.Share.Bytes).Bool(!s.Doubt).End() // rows keeps the error
		}
		return rows.Err()
	})
}
