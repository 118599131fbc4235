package reports

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"logdump/commands/render"
	"logdump/trail/query/timeline"
	"logdump/trail/text"
)

// printTimeline writes TIMELINE.
func printTimeline(p *render.Printer, t *timeline.Timeline, damaged bool) {
	if len(t.Slices) == 0 {
		p.Linef("No changes")
		p.Incomplete(damaged, "whether there are any")
		return
	}
	shown := len("2006/01/02 15:04")
	if t.Length < time.Minute {
		shown += len(":05")
	}
	first, last := t.Slices[0], t.Slices[len(t.Slices)-1]
	g := render.NewGrid(render.GridColumn{Heading: p.TimeHeading(first.From)}, render.GridColumn{Heading: "Records", Right: true}, render.GridColumn{Heading: "Bytes", Right: true},
		render.GridColumn{Bar: true}, render.GridColumn{Heading: "Heaviest table", Wraps: true, Look: p.Colors.Table})
	var total timeline.Volume
	for _, s := range t.Slices {
		total.Records, total.Bytes = total.Records+s.Records, total.Bytes+s.Bytes
		from, records, heaviest := p.Clock.Seconds(s.From)[:shown], strconv.FormatInt(s.Records, 10), text.Safe(s.Heaviest)
		if zone := p.ZoneName(s.From); zone != p.ZoneName(first.From) {
			from += " " + zone
		}
		if heaviest != "" && s.Bytes > 0 {
			heaviest += fmt.Sprintf(" %d%%", 100*s.Share.Bytes/s.Bytes)
		}
		if s.Doubt {
			records, heaviest = records+"?", cmp.Or(heaviest, "(cannot tell)")
		}
		mark := ""
		if s.Records > 0 {
			mark = "."
		}
		g.AddWithBar(s.Bytes, from, records, render.Size(s.Bytes), mark, heaviest)
	}
	p.PutGrid(g, nil)
	p.Paragraph("", fmt.Sprintf("%s, %s, in slices of %s up to %s", text.Count(total.Records, "record"), render.Size(total.Bytes), sliceLength(t.Length), p.Clock.Seconds(last.To)[:shown]))
	p.Incomplete(damaged, "what is missing from the slices marked ?, or beyond them")
}

func sliceLength(d time.Duration) string {
	switch {
	case d%(24*time.Hour) == 0:
		return text.Count(int64(d/(24*time.Hour)), "day")
	case d%time.Hour == 0:
		return text.Count(int64(d/time.Hour), "hour")
	case d%time.Minute == 0:
		return text.Count(int64(d/time.Minute), "minute")
	}
	return text.Count(int64(d/time.Second), "second")
}
