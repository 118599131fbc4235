package reports

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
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

func infoCommand() call.Command {
	return call.Command{
		Names: "INFO", Usage: []string{"INFO [path ...] [MAXLAG duration] " + call.ReportUsage}, Run: call.With(runInfo), Takes: call.Paths,
		Summary: "says what a trail is: its files, gaps, times, CSNs, writer and database", Example: "INFO",
		Help: "For a folder or a GoldenGate home it gives a line for each trail. " +
			"With MAXLAG, such as 10m, an older last change gives status 3, as does a file that is missing, or damaged at an end that it reads.",
	}
}

type infoArgs struct {
	call.Destination
	MaxLag *syntax.Duration `parser:"| 'MAXLAG' @@"`
	Paths  []syntax.Path    `parser:"| ',' | @@ )*"`
}

// lag is the age of a change by our clock. Its max is the MAXLAG that was typed, or nil.
type lag struct {
	age time.Duration
	max *syntax.Duration
}

func (l lag) isOver() bool   { return l.max != nil && l.age > l.max.Value }
func (l lag) isWithin() bool { return l.max != nil && l.age.Abs() <= l.max.Value }

// isAhead is true where the clocks disagree by more than MAXLAG, so that the age means nothing.
func (l lag) isAhead() bool { return l.max != nil && -l.age > l.max.Value }

func (l lag) String() string {
	const day = 24 * time.Hour
	age := l.age.Truncate(time.Second).String()
	if l.age >= day {
		age = fmt.Sprintf("%dd%02dh", l.age/day, l.age%day/time.Hour)
	}
	switch {
	case l.isAhead():
		return "cannot tell: the change is ahead of this clock"
	case l.isOver():
		return age + ", over MAXLAG"
	case l.isWithin():
		return age + ", within MAXLAG"
	}
	return age
}

// trailInfo is a trail's summary, with the lag of the last change that was found.
type trailInfo struct {
	*overview.Summary
	lag lag
}

func (i trailInfo) isLagUnknown() bool { return !i.Last.IsKnown() || i.lag.isAhead() }
func (i trailInfo) isOverMaxLag() bool { return i.lag.isOver() }

func runInfo(c *call.Call, args *infoArgs) error {
	trails, err := everyTrail(c, syntax.Paths(args.Paths))
	if err != nil {
		return err
	}
	now := time.Now()
	summaries, err := overview.Summarize(c.Ctx, trails...)
	if err != nil {
		return err
	}
	var infos []trailInfo
	var files []string
	for _, s := range summaries {
		infos = append(infos, trailInfo{s, lag{now.Sub(s.Last.Time.Time()), args.MaxLag}})
		files = append(files, s.Trail.Paths()...)
	}
	var coverage trail.Coverage
	err = c.Report(args.Destination, files, func(out call.Report) error {
		switch {
		case out.Format != "":
			for _, info := range infos { // the text says these itself
				if info.MissingNext != nil {
					c.Remark("in %s, %s", shortTrailName(info.Trail), info.MissingNext)
				}
			}
			if len(infos) == 1 {
				coverage.Unfinished = infos[0].Unfinished
			}
			return infoColumns(args.MaxLag != nil).Write(out.Writer, out.Format, infos...)
		case len(infos) == 1:
			printInfo(out.Printer, infos[0])
		default:
			printInfoLines(out.Printer, infos)
		}
		out.StyledParagraph(out.Colors.Faint, "", "Only the ends of the files were read. VERIFY reads the rest.")
		return out.Err()
	})
	if err == nil && args.MaxLag != nil {
		err = judgeLag(c, infos)
	}
	if err != nil {
		return err
	}
	return c.Cover(coverage)
}

// judgeLag gives an all-clear only if every trail is recent, and has all its files.
func judgeLag(c *call.Call, infos []trailInfo) error {
	var unknown, faulty []string
	for _, info := range infos {
		if info.isLagUnknown() {
			unknown = append(unknown, shortTrailName(info.Trail))
		}
		if info.Damage != nil || gapTexts(info.Summary) != nil {
			faulty = append(faulty, shortTrailName(info.Trail))
		}
	}
	if unknown != nil {
		return fmt.Errorf("cannot tell the lag of %s: the last change is not known, or is ahead of this clock", text.FirstFew(unknown, 3))
	}
	if faulty != nil {
		c.Remark("a file is missing or damaged in %s", text.FirstFew(faulty, 3))
	}
	c.Finding = faulty != nil || slices.ContainsFunc(infos, trailInfo.isOverMaxLag)
	return nil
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
		tabular.OptionalText("producer", func(i trailInfo) string { return i.Producer }),
		tabular.OptionalText("host", func(i trailInfo) string { return i.Host }),
		tabular.OptionalText("release", func(i trailInfo) string { return i.Release }),
		tabular.Int("compatibility", func(i trailInfo) int { return i.Compatibility }).NullIf(func(i trailInfo) bool { return i.Compatibility == 0 }),
		tabular.OptionalText("database", func(i trailInfo) string { return i.Database }),
		tabular.OptionalText("charset", func(i trailInfo) string { return i.Charset }),
		tabular.OptionalText("time_zone", func(i trailInfo) string { return i.Zone }),
	}
	if !withLag {
		return columns
	}
	return append(columns,
		tabular.Int("lag_seconds", func(i trailInfo) int64 { return int64(i.lag.age / time.Second) }).NullIf(trailInfo.isLagUnknown),
		tabular.Bool("over_maxlag", trailInfo.isOverMaxLag).NullIf(trailInfo.isLagUnknown),
	)
}

func trailEndColumns(prefix string) tabular.Columns[overview.End] {
	isUnknown := func(e overview.End) bool { return !e.IsKnown() }
	return tabular.Columns[overview.End]{
		tabular.Time(prefix+"time", func(e overview.End) trail.Timestamp { return e.Time }).NullIf(isUnknown),
		tabular.OptionalText(prefix+"csn", func(e overview.End) string { return string(e.CSN) }).NullIf(isUnknown),
	}
}

// listedFaults bounds the gaps and the damage that INFO's text names.
const listedFaults = 10

// printInfo writes all about one trail.
func printInfo(p *render.Printer, s trailInfo) {
	line := func(label, value string) {
		if value != "" {
			p.Paragraph(fmt.Sprintf("%-15s", label), value)
		}
	}
	p.Linef("%-15s%s", "Trail", s.Trail.Name())
	files := fmt.Sprintf("%d, %s", len(s.Files), filepath.Base(s.Files[0].Path))
	if len(s.Files) > 1 {
		files += " to " + filepath.Base(s.Files[len(s.Files)-1].Path)
	}
	line("Files", files)
	line("Gaps", cmp.Or(text.FirstFew(gapTexts(s.Summary), listedFaults), "none"))
	line("Size", s.sizeText())
	line("First change", endText(p, s.First))
	line("Last change", endText(p, s.Last))
	if s.lag.max != nil && s.Last.IsKnown() {
		line("Lag", s.lag.String())
	}
	line("Written by", render.Joined(" on ", s.Producer, s.Host))
	line("Release", s.Release)
	if s.Compatibility != 0 {
		line("Format", render.FormatName(s.Compatibility))
	}
	line("Database", s.Database)
	line("Character set", cmp.Or(s.Charset, "not stated"))
	line("Database zone", s.Zone)
	for _, d := range s.Damage[:min(len(s.Damage), listedFaults)] {
		line("Damage", damagePlace(d)+": "+d.Cause)
	}
	if n := len(s.Damage) - listedFaults; n > 0 {
		line("Damage", fmt.Sprintf("and %d more", n))
	}
	if d := s.Unfinished; d != nil {
		line("Unfinished", damagePlace(d)+": the last record is still being written, or this is an early copy")
	}
}

// printInfoLines writes a line for each of several trails.
func printInfoLines(p *render.Printer, infos []trailInfo) {
	grid := render.NewGrid(
		render.GridColumn{Heading: "Trail", Wraps: true},
		render.GridColumn{Heading: "Files", Right: true},
		render.GridColumn{Heading: "Size", Right: true},
		render.GridColumn{Heading: "Gaps", Right: true},
		render.GridColumn{Heading: "Last change"},
		render.GridColumn{Heading: "Age"},
		render.GridColumn{Look: p.Colors.Alert},
	)
	for _, s := range infos {
		last, age := "cannot tell", ""
		if s.Last.IsKnown() {
			last, age = p.Clock.Seconds(s.Last.Time)+" "+p.ZoneAt(s.Last.Time), s.lag.String()
		} else if s.Last.Empty {
			last = "none"
		}
		finding := ""
		if s.Damage != nil {
			finding = "damaged"
		}
		grid.Add(text.Safe(shortTrailName(s.Trail)), strconv.Itoa(len(s.Files)), s.sizeText(), strconv.Itoa(len(gapTexts(s.Summary))), last, age, finding)
	}
	p.PutGrid(grid, nil)
}

// PrintBriefSummary writes what OPEN adds for a person.
func PrintBriefSummary(p *render.Printer, s *overview.Summary) {
	p.StyledParagraph(p.Colors.Faint, "  First change: ", endText(p, s.First))
	p.StyledParagraph(p.Colors.Faint, "  Last change:  ", endText(p, s.Last))
	p.StyledParagraph(p.Colors.Faint, "  ", render.Joined(", ", render.Size(s.Bytes), s.Producer, s.Database, s.Charset))
	if s.Damage != nil || gapTexts(s) != nil {
		p.Alertf("  A file is missing or damaged; INFO says more")
	}
}

func (i trailInfo) sizeText() string {
	if i.Estimated {
		return "~" + render.Size(i.Bytes)
	}
	return render.Size(i.Bytes)
}

// shortTrailName returns what to type to open a trail.
func shortTrailName(t *trail.Trail) string {
	name := t.Name()
	if prefix, _ := t.Prefix(); name == prefix+"*" {
		name = prefix
	}
	here, _ := os.Getwd() // without one, the name stays absolute
	if relative, err := filepath.Rel(here, name); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return name
}

func endText(p *render.Printer, end overview.End) string {
	if end.Empty {
		return "none"
	}
	if end.Time == 0 {
		return "cannot tell"
	}
	found := p.Clock.Seconds(end.Time) + " " + p.ZoneAt(end.Time)
	switch {
	case end.IsHeadless:
		found += ", inside a transaction; the next has CSN " + string(end.CSN)
	case end.CSN != "":
		found += ", CSN " + string(end.CSN)
	}
	if end.Doubt {
		return "cannot tell: " + found + " was found, but damage or a gap may hide others"
	}
	return found
}

func gapTexts(s *overview.Summary) (all []string) {
	for _, m := range s.Gaps() {
		if m.Missing == 1 {
			all = append(all, fmt.Sprintf("file %d is missing", m.Gap.Seqno))
		} else {
			all = append(all, fmt.Sprintf("%d files from number %d on are missing", m.Missing, m.Gap.Seqno))
		}
	}
	if s.MissingNext != nil {
		all = append(all, s.MissingNext.String())
	}
	return all
}

func damagePlace(d *trail.Damage) string {
	if d.OfWholeFile() {
		return filepath.Base(d.Path)
	}
	return fmt.Sprintf("%s at RBA %d", filepath.Base(d.Path), d.RBA)
}
