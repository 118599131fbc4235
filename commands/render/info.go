package render

import (
	"cmp"
	"fmt"
	"path/filepath"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/query/summary"
	"logdump/trail/text"
)

// listedFaults bounds the gaps, the damage and the earlier writers that INFO's text names.
const listedFaults = 10

// Summary writes INFO.
func (p *Printer) Summary(name string, s *summary.Summary) {
	line := func(label, value string) {
		if value != "" {
			p.Paragraph(fmt.Sprintf("%-15s", label), value)
		}
	}
	p.Linef("%-15s%s", "Trail", name)
	files := fmt.Sprintf("%d, %s", len(s.Files), filepath.Base(s.Files[0].Path))
	if len(s.Files) > 1 {
		files += " to " + filepath.Base(s.Files[len(s.Files)-1].Path)
	}
	line("Files", files)
	line("Gaps", cmp.Or(text.FirstFew(gaps(s), listedFaults), "none"))
	if s.Estimated {
		line("Size", "about "+size(s.Bytes)+" once unpacked")
	} else {
		line("Size", fmt.Sprintf("%s (%s)", size(s.Bytes), text.Count(s.Bytes, "byte")))
	}
	line("First change", p.trailEnd(s.First, "earlier"))
	line("Last change", p.trailEnd(s.Last, "later"))
	o := s.Newest()
	line("Written by", cmp.Or(writer(o), "not stated"))
	line("Release", o.Release)
	if o.Header != nil {
		line("Format", release(o.Compatibility))
	}
	line("Database", cmp.Or(database(o), "not stated"))
	line("Character set", cmp.Or(o.Charset, "not stated"))
	line("Database zone", o.Zone)
	for i := len(s.Origins) - 1; i > max(0, len(s.Origins)-1-listedFaults); i-- {
		before := s.Origins[i-1]
		line("Before", fmt.Sprintf("file %d: %s", s.Origins[i].Seqno, joined(", ", origin(before), before.Release)))
	}
	for _, d := range s.Damage[:min(len(s.Damage), listedFaults)] {
		p.styledParagraph(p.colors.alert, fmt.Sprintf("%-15s", "Damage"), damagePlace(d)+": "+d.Cause)
	}
	if n := len(s.Damage) - listedFaults; n > 0 {
		line("Damage", fmt.Sprintf("and %d more", n))
	}
	if d := s.Unfinished; d != nil {
		line("Unfinished", damagePlace(d)+": the last record is still being written, or this is an early copy")
	}
	p.styledParagraph(p.colors.faint, "", "Only the ends of the files were read. VERIFY reads the rest.")
}

// BriefSummary writes what OPEN adds for a person.
func (p *Printer) BriefSummary(s *summary.Summary) {
	span := "no changes"
	if !s.First.Empty {
		span = p.trailTime(s.First) + " to " + p.trailTime(s.Last) + " " + p.zoneName(cmp.Or(s.Last.Time, s.First.Time))
	}
	if s.First.CSN != "" || s.Last.CSN != "" {
		span += fmt.Sprintf(", CSN %s to %s", cmp.Or(s.First.CSN, "?"), cmp.Or(s.Last.CSN, "?"))
	}
	p.styledParagraph(p.colors.faint, "  ", span)
	p.styledParagraph(p.colors.faint, "  ", joined(", ", size(s.Bytes), origin(s.Newest())))
	if missing := gaps(s); missing != nil {
		p.styledParagraph(p.colors.alert, "  ", "Gaps: "+text.FirstFew(missing, 3))
	}
	if len(s.Damage) > 0 {
		p.styledParagraph(p.colors.alert, "  ", "Damage in "+damagePlace(s.Damage[0])+"; INFO says more")
	}
}

func (p *Printer) trailTime(end summary.End) string {
	if end.Time == 0 {
		return "?"
	}
	return p.Clock.Seconds(end.Time)
}

func (p *Printer) trailEnd(end summary.End, further string) string {
	found := p.trailTime(end) + " " + p.zoneName(end.Time)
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

func gaps(s *summary.Summary) (all []string) {
	for _, m := range s.Files {
		if m.Missing == 1 {
			all = append(all, fmt.Sprintf("file %d is missing", m.Gap.Seqno))
		} else if m.Missing > 1 {
			all = append(all, fmt.Sprintf("%d files from number %d on are missing", m.Missing, m.Gap.Seqno))
		}
	}
	return all
}

func damagePlace(d *trail.Damage) string {
	if d.OfWholeFile() {
		return filepath.Base(d.Path)
	}
	return fmt.Sprintf("%s at RBA %d", filepath.Base(d.Path), d.RBA)
}

func writer(o summary.Origin) string { return joined(" on ", o.Producer, o.Host) }

func database(o summary.Origin) string {
	if field := o.Header.Field(format.KeyVendor); vendor(field) == "ORACLE" {
		return joined(" ", o.Database, "(Oracle)")
	}
	return o.Database
}

// origin says in a line who wrote a file.
func origin(o summary.Origin) string {
	after := func(word, value string) string {
		if value == "" {
			return ""
		}
		return word + value
	}
	line := joined(", ", after("by ", writer(o)), after("from ", o.Database), o.Charset)
	if o.Header == nil {
		return line
	}
	return joined(", ", line, "format "+release(o.Compatibility))
}
