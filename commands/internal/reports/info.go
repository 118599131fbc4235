package reports

import (
	"fmt"
	"time"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/query/overview"
	"logdump/trail/text"
	"logdump/trail/write/tabular"
)

func infoCommand() call.Command {
	return call.Command{
		Names: "INFO", Usage: []string{"INFO [path ...] [MAXLAG duration] " + call.ReportUsage}, Run: call.With(runInfo), Takes: call.Paths,
		Summary: "says what a trail is: its files, gaps, times, CSNs, writer and database", Example: "INFO",
		Help: "For a folder or a GoldenGate home it gives a line for each trail. " +
			"With MAXLAG, such as 10m, an older last change gives status 3, as does a file that is missing or damaged.",
	}
}

type infoArgs struct {
	call.Destination
	MaxLag *syntax.Duration `parser:"| 'MAXLAG' @@"`
	Paths  []syntax.Path    `parser:"| ',' | @@ )*"`
}

// trailInfo is a trail's summary, with its age.
type trailInfo struct {
	*overview.Summary
	// age is that of the last change that was found.
	age time.Duration
	lag lagVerdict
}

type lagVerdict uint8

const (
	lagNotAsked lagVerdict = iota
	withinMaxLag
	overMaxLag
	lagUnknown
)

func newTrailInfo(s *overview.Summary, now time.Time, maxLag *syntax.Duration) trailInfo {
	info := trailInfo{Summary: s, age: now.Sub(s.Last.Time.Time())}
	switch {
	case maxLag == nil:
		info.lag = lagNotAsked
	case !s.Last.IsKnown():
		info.lag = lagUnknown
	case info.age <= maxLag.Value:
		info.lag = withinMaxLag
	default:
		info.lag = overMaxLag
	}
	return info
}

func runInfo(c *call.Call, args *infoArgs) error {
	trails, err := everyTrail(c, syntax.Paths(args.Paths))
	if err != nil {
		return err
	}
	var files []string
	for _, t := range trails {
		files = append(files, t.Paths()...)
	}
	var infos []trailInfo
	var coverage trail.Coverage
	err = c.Report(args.Destination, files, func(out call.Report) error {
		now := time.Now()
		summaries, err := overview.Summarize(c.Ctx, trails...)
		if err != nil {
			return err
		}
		for _, s := range summaries {
			infos = append(infos, newTrailInfo(s, now, args.MaxLag))
		}
		switch {
		case out.Format != "":
			if len(infos) == 1 { // the text says this itself
				coverage.Unfinished = infos[0].Unfinished
			}
			for _, t := range trails {
				c.RemarkOnMissingNext(trail.All(t))
			}
			return infoColumns(args.MaxLag != nil).Write(out.Writer, out.Format, infos...)
		case len(infos) == 1:
			printInfo(out.Printer, infos[0])
		default:
			printInfoLines(out.Printer, infos)
		}
		return out.Err()
	})
	if err != nil {
		return err
	}

	var unknown, faulty []string
	for _, info := range infos {
		switch {
		case info.lag == lagUnknown:
			unknown = append(unknown, shortTrailName(info.Trail))
		case info.lag != lagNotAsked && info.HasFault():
			faulty = append(faulty, shortTrailName(info.Trail))
			c.Finding = true
		case info.lag == overMaxLag:
			c.Finding = true
		}
	}
	if faulty != nil {
		c.Remark("a file is missing or damaged in %s", text.FirstFew(faulty, 3))
	}
	if unknown != nil {
		return fmt.Errorf("cannot tell the lag of %s: the last change is not known", text.FirstFew(unknown, 3))
	}
	return c.Cover(coverage)
}

// everyTrail returns the trails that paths name, with all those of a folder or a home, or else the open one as it is now.
func everyTrail(c *call.Call, paths []string) ([]*trail.Trail, error) {
	if len(paths) == 0 {
		if c.Trail == nil {
			return nil, call.ErrNotOpen
		}
		return []*trail.Trail{c.Trail}, c.Trail.AddNewFiles()
	}
	trails, skipped, err := trail.FindAll(c.Ctx, paths...)
	if err != nil {
		return nil, err
	}
	c.NoteSkipped(skipped)
	return trails, nil
}

func infoColumns(withLag bool) tabular.Columns[trailInfo] {
	columns := tabular.Columns[trailInfo]{
		tabular.Text("trail", func(i trailInfo) string { return i.Trail.Name() }),
		tabular.Int("files", func(i trailInfo) int { return len(i.Files) }),
		tabular.Int("first_seqno", func(i trailInfo) int { return i.Files[0].Seqno }),
		tabular.Int("last_seqno", func(i trailInfo) int { return i.Files[len(i.Files)-1].Seqno }),
		tabular.Int("bytes", func(i trailInfo) int64 { return i.Bytes }),
		tabular.Bool("bytes_estimated", func(i trailInfo) bool { return i.Estimated }),
		tabular.Objects("gaps", trailInfo.Gaps, tabular.Columns[trail.Member]{
			tabular.Int("seqno", func(m trail.Member) int { return m.Gap.Seqno }),
			tabular.Int("files", func(m trail.Member) int { return m.Missing }),
		}),
		tabular.Objects("damage", func(i trailInfo) []*trail.Damage { return i.Damage }, tabular.Columns[*trail.Damage]{
			tabular.SeqnoAndRBA("", func(d *trail.Damage) trail.Position { return d.Position }),
			tabular.Text("kind", func(d *trail.Damage) string { return string(d.Kind) }),
		}),
		tabular.Inline(func(i trailInfo) overview.End { return i.First }, trailEndColumns("first_")),
		tabular.Inline(func(i trailInfo) overview.End { return i.Last }, trailEndColumns("last_")),
		tabular.Inline(trailInfo.Newest, tabular.Columns[overview.Origin]{
			tabular.OptionalText("producer", func(o overview.Origin) string { return o.Producer }),
			tabular.OptionalText("host", func(o overview.Origin) string { return o.Host }),
			tabular.OptionalText("release", func(o overview.Origin) string { return o.Release }),
			tabular.Int("compatibility", func(o overview.Origin) int { return o.Compatibility }).
				NullIf(func(o overview.Origin) bool { return o.Compatibility == 0 }),
			tabular.OptionalText("database", func(o overview.Origin) string { return o.Database }),
			tabular.OptionalText("charset", func(o overview.Origin) string { return o.Charset }),
			tabular.OptionalText("time_zone", func(o overview.Origin) string { return o.Zone }),
		}),
	}
	if !withLag {
		return columns
	}
	return append(columns,
		tabular.Int("lag_seconds", func(i trailInfo) int64 { return int64(i.age / time.Second) }).
			NullIf(func(i trailInfo) bool { return !i.Last.IsKnown() }),
		tabular.Bool("over_maxlag", func(i trailInfo) bool { return i.lag == overMaxLag }).
			NullIf(func(i trailInfo) bool { return i.lag == lagUnknown }),
	)
}

func trailEndColumns(prefix string) tabular.Columns[overview.End] {
	isUnknown := func(e overview.End) bool { return !e.IsKnown() }
	return tabular.Columns[overview.End]{
		tabular.Time(prefix+"time", func(e overview.End) trail.Timestamp { return e.Time }).NullIf(isUnknown),
		tabular.OptionalText(prefix+"csn", func(e overview.End) string { return string(e.CSN) }).NullIf(isUnknown),
	}
}
