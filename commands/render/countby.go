package render

import (
	"logdump/filter/countby"
	"logdump/trail/text"
)

// CountBy writes the result of COUNT BY: some groups of all that the counter has.
func (p *Printer) CountBy(headings []string, groups []countby.Group, counter *countby.Counter) {
	const numbers, format = 10 + 1 + 7 + 1 + 13, "%10s %7s %13s"
	lines, widths := [][]string{make([]string, len(headings))}, make([]int, len(headings))
	for i, heading := range headings {
		lines[0][i] = text.Safe(heading)
	}
	for _, g := range groups {
		var cells []string
		for _, v := range g.Values {
			cells = append(cells, valueText(v))
		}
		lines = append(lines, cells)
	}
	for _, cells := range lines {
		for i := range cells {
			// Only a terminal cuts values, as in LIST.
			if room := max((p.width()-numbers)/len(cells)-2, 8); p.medium.Width != nil && width(cells[i]) > room {
				head, _ := cut(cells[i], room-len("..."))
				cells[i] = head + "..."
			}
			widths[i] = max(widths[i], width(cells[i]))
		}
	}
	for n, cells := range lines {
		look := style{}
		if n == 0 {
			look = p.colors.strong
			p.putf("%s"+format+"%s", look.on, "Records", "Share", "Bytes", look.off)
		} else {
			g := groups[n-1]
			p.putf("%10d %6.1f%% %13d", g.Records, 100*float64(g.Records)/float64(counter.Total.Records), g.Bytes)
		}
		for i, cell := range cells {
			p.put("  ")
			p.putCell(look, cell, widths[i])
		}
		p.endLine()
		p.flush()
	}
	if len(groups) < counter.Len() {
		p.Linef("The commonest %d of %d different values in %s", len(groups), counter.Len(), text.Count(counter.Total.Records, "record"))
	} else {
		p.Linef("%s in %s", text.Count(counter.Len(), "different value"), text.Count(counter.Total.Records, "record"))
	}
}
