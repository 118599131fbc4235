package reports

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"logdump/commands/render"
	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/query/overview"
	"logdump/trail/text"
)

// listedFaults bounds the gaps, the damage and the earlier writers that INFO's text names.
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
	if s.Estimated {
		line("Size", "about "+render.Size(s.Bytes)+" once unpacked")
	} else {
		line("Size", fmt.Sprintf("%s (%s)", render.Size(s.Bytes), text.Count(s.Bytes, "byte")))
	}
	line("First change", trailEnd(p, s.First, "earlier"))
	line("Last change", trailEnd(p, s.Last, "later"))
	switch s.lag {
	case withinMaxLag:
		line("Lag", ageText(s.age)+", within MAXLAG")
	case overMaxLag:
		p.StyledLine(p.Colors.Alert, "%-15s%s, over MAXLAG", "Lag", ageText(s.age))
	case lagUnknown:
		line("Lag", "cannot tell")
	}
	o := s.Newest()
	line("Written by", cmp.Or(writtenBy(o), "not stated"))
	line("Release", o.Release)
	if o.Header != nil {
		line("Format", render.FormatName(o.Compatibility))
	}
	line("Database", cmp.Or(databaseName(o), "not stated"))
	line("Character set", cmp.Or(o.Charset, "not stated"))
	line("Database zone", o.Zone)
	for i := len(s.Origins) - 1; i > max(0, len(s.Origins)-1-listedFaults); i-- {
		before := s.Origins[i-1]
		line("Before", fmt.Sprintf("file %d: %s", s.Origins[i].Seqno, render.Joined(", ", originText(before), before.Release)))
	}
	for _, d := range s.Damage[:min(len(s.Damage), listedFaults)] {
		p.StyledParagraph(p.Colors.Alert, fmt.Sprintf("%-15s", "Damage"), damagePlace(d)+": "+d.Cause)
	}
	if n := len(s.Damage) - listedFaults; n > 0 {
		line("Damage", fmt.Sprintf("and %d more", n))
	}
	if d := s.Unfinished; d != nil {
		line("Unfinished", damagePlace(d)+": the last record is still being written, or this is an early copy")
	}
	p.StyledParagraph(p.Colors.Faint, "", onlyEndsRead)
}

const onlyEndsRead = "Only the ends of the files were read. VERIFY reads the rest."

// printInfoLines writes a line for each of several trails.
func printInfoLines(p *render.Printer, infos []trailInfo) {
	var latest trail.Timestamp
	for _, s := range infos {
		latest = max(latest, s.Last.Time)
	}
	heading := "Last change"
	if latest != 0 {
		heading += render.InBrackets(p.ZoneName(latest))
	}
	grid := render.NewGrid(
		render.GridColumn{Heading: "Trail", Wraps: true},
		render.GridColumn{Heading: "Files", Right: true},
		render.GridColumn{Heading: "Size", Right: true},
		render.GridColumn{Heading: "Gaps", Right: true},
		render.GridColumn{Heading: heading},
		render.GridColumn{Heading: "Age", Right: true},
		render.GridColumn{Look: p.Colors.Alert},
	)
	for _, s := range infos {
		size := render.Size(s.Bytes)
		if s.Estimated {
			size = "~" + size
		}
		last, age := "cannot tell", ""
		if s.Last.IsKnown() {
			last, age = p.Clock.Seconds(s.Last.Time), ageText(s.age)
		} else if s.Last.Empty {
			last = "none"
		}
		var findings []string
		if s.lag == overMaxLag {
			findings = append(findings, "over MAXLAG")
		}
		if len(s.Damage) > 0 {
			findings = append(findings, "damaged")
		}
		name := text.Safe(shortTrailName(s.Trail))
		grid.Add(name, strconv.Itoa(len(s.Files)), size, strconv.Itoa(len(gapTexts(s.Summary))), last, age, strings.Join(findings, ", "))
	}
	p.PutGrid(grid, nil)
	p.StyledParagraph(p.Colors.Faint, "", onlyEndsRead)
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

// ageText gives the two largest units. An age is negative where the writer's clock is ahead of ours.
func ageText(age time.Duration) string {
	const minute, hour, day = 60, 60 * 60, 24 * 60 * 60
	seconds := int64(age / time.Second)
	switch {
	case seconds < 0:
		return "-" + ageText(time.Duration(-seconds)*time.Second)
	case seconds < minute:
		return fmt.Sprintf("%ds", seconds)
	case seconds < hour:
		return fmt.Sprintf("%dm%02ds", seconds/minute, seconds%minute)
	case seconds < day:
		return fmt.Sprintf("%dh%02dm", seconds/hour, seconds%hour/minute)
	}
	return fmt.Sprintf("%dd%02dh", seconds/day, seconds%day/hour)
}

// PrintBriefSummary writes what OPEN adds for a person.
func PrintBriefSummary(p *render.Printer, s *overview.Summary) {
	span := "no changes"
	if !s.First.Empty {
		span = trailTime(p, s.First) + " to " + trailTime(p, s.Last) + " " + p.ZoneName(cmp.Or(s.Last.Time, s.First.Time))
	}
	if s.First.CSN != "" || s.Last.CSN != "" {
		span += fmt.Sprintf(", CSN %s to %s", cmp.Or(s.First.CSN, "?"), cmp.Or(s.Last.CSN, "?"))
	}
	p.StyledParagraph(p.Colors.Faint, "  ", span)
	p.StyledParagraph(p.Colors.Faint, "  ", render.Joined(", ", render.Size(s.Bytes), originText(s.Newest())))
	if missing := gapTexts(s); missing != nil {
		p.StyledParagraph(p.Colors.Alert, "  ", "Gaps: "+text.FirstFew(missing, 3))
	}
	if len(s.Damage) > 0 {
		p.StyledParagraph(p.Colors.Alert, "  ", "Damage in "+damagePlace(s.Damage[0])+"; INFO says more")
	}
}

func trailTime(p *render.Printer, end overview.End) string {
	if end.Time == 0 {
		return "?"
	}
	return p.Clock.Seconds(end.Time)
}

func trailEnd(p *render.Printer, end overview.End, further string) string {
	found := trailTime(p, end) + " " + p.ZoneAt(end.Time)
	if end.CSN != "" {
		found += ", CSN " + string(end.CSN)
	}
	switch {
	case end.Empty:
		return "none"
	case end.Time == 0:
		return "cannot tell: none was found near that end"
	case end.Doubt:
		return fmt.Sprintf("cannot tell: %s was found, but damage or a gap may hide %s ones", found, further)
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

func writtenBy(o overview.Origin) string { return render.Joined(" on ", o.Producer, o.Host) }

func databaseName(o overview.Origin) string {
	if field := o.Header.Field(format.KeyVendor); render.VendorName(field) == "ORACLE" {
		return render.Joined(" ", o.Database, "(Oracle)")
	}
	return o.Database
}

// originText says in a line who wrote a file.
func originText(o overview.Origin) string {
	after := func(word, value string) string {
		if value == "" {
			return ""
		}
		return word + value
	}
	line := render.Joined(", ", after("by ", writtenBy(o)), after("from ", o.Database), o.Charset)
	if o.Header == nil {
		return line
	}
	return render.Joined(", ", line, "format "+render.FormatName(o.Compatibility))
}
