package reports

import (
	"fmt"

	"logdump/commands/render"
	"logdump/filter/countby"
	"logdump/trail/text"
)

// printCountBy writes the result of COUNT BY: some groups of all that the counter has.
func printCountBy(p *render.Printer, headings []string, groups []countby.Group, counter *countby.Counter) {
	const numbers, format = 10 + 1 + 7 + 1 + 13, "%10s %7s %13s"
	lines, widths := [][]string{make([]string, len(headings))}, make([]int, len(headings))
	for i, heading := range headings {
		lines[0][i] = text.Safe(heading)
	}
	for _, g := range groups {
		var cells []string
		for _, v := range g.Values {
			cells = append(cells, render.ValueText(v))
		}
		lines = append(lines, cells)
	}
	for _, cells := range lines {
		for i := range cells {
			// Only a terminal cuts values, as in LIST.
			if room := max((p.Width()-numbers)/len(cells)-2, 8); p.IsTerminal() && render.Width(cells[i]) > room {
				head, _ := render.Cut(cells[i], room-len("..."))
				cells[i] = head + "..."
			}
			widths[i] = max(widths[i], render.Width(cells[i]))
		}
	}
	for n, cells := range lines {
		look := render.Style{}
		if n == 0 {
			look = p.Colors.Strong
			p.Put(look.Paint(fmt.Sprintf(format, "Changes", "Share", "Bytes")))
		} else {
			g := groups[n-1]
			p.Putf("%10d %6.1f%% %13d", g.Changes, 100*float64(g.Changes)/float64(max(counter.Total.Changes, 1)), g.Bytes)
		}
		for i, cell := range cells {
			p.Put("  ")
			p.PutCell(look, cell, widths[i])
		}
		p.EndLine()
		p.Flush()
	}
	if len(groups) < counter.Len() {
		p.Linef("The commonest %d of %d different values in %s", len(groups), counter.Len(), text.Count(counter.Total.Changes, "change"))
	} else {
		p.Linef("%s in %s", text.Count(counter.Len(), "different value"), text.Count(counter.Total.Changes, "change"))
	}
}
