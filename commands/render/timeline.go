package render

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"logdump/trail/query/timeline"
	"logdump/trail/text"
)

// Timeline writes TIMELINE.
func (p *Printer) Timeline(t *timeline.Timeline, damaged bool) {
	if len(t.Slices) == 0 {
		p.Linef("No changes")
		p.incomplete(damaged, "whether there are any")
		return
	}
	const narrowestBar, widestBar = 10, 60
	shown := len("2006/01/02 15:04")
	if t.Length < time.Minute {
		shown += len(":05")
	}
	first, last := t.Slices[0], t.Slices[len(t.Slices)-1]
	g := newGrid(gridColumn{heading: p.timeHeading(first.From)}, gridColumn{heading: "Records", right: true}, gridColumn{heading: "Bytes", right: true},
		gridColumn{look: p.colors.bar}, gridColumn{heading: "Heaviest table", wraps: true, look: p.colors.table})
	var total timeline.Volume
	var peak int64
	for _, s := range t.Slices {
		total.Records, total.Bytes, peak = total.Records+s.Records, total.Bytes+s.Bytes, max(peak, s.Bytes)
		from, records, heaviest := p.Clock.Seconds(s.From)[:shown], strconv.FormatInt(s.Records, 10), text.Safe(s.Heaviest)
		if zone := p.zoneName(s.From); zone != p.zoneName(first.From) {
			from += " " + zone
		}
		if heaviest != "" && s.Bytes > 0 {
			heaviest += fmt.Sprintf(" %d%%", 100*s.Share.Bytes/s.Bytes)
		}
		if s.Doubt {
			records, heaviest = records+"?", cmp.Or(heaviest, "(cannot tell)")
		}
		g.add(from, records, size(s.Bytes), "", heaviest)
	}
	bars := &g.columns[3]
	bars.width = min(max(p.width()-1-g.width(), narrowestBar), widestBar)
	for i, s := range t.Slices {
		if g.lines[i][3] = p.bar(s.Bytes, peak, bars.width); s.Records > 0 {
			g.lines[i][3] = cmp.Or(g.lines[i][3], ".") // only silence has no mark
		}
	}
	p.putGrid(g, nil)
	p.Paragraph("", fmt.Sprintf("%s, %s, in slices of %s up to %s", text.Count(total.Records, "record"), size(total.Bytes), sliceLength(t.Length), p.Clock.Seconds(last.To)[:shown]))
	p.incomplete(damaged, "what is missing from the slices marked ?, or beyond them")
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
