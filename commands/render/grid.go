package render

import (
	"slices"
	"strings"
)

const (
	gridGap = 2
	// narrowestText is the least width to which a column gives way.
	narrowestText           = 12
	narrowestBar, widestBar = 10, 60
)

// Grid is lines of cells in aligned columns. It has a line of headings if any column has one.
type Grid struct {
	// Indent is the number of blanks before each line.
	Indent int

	columns []GridColumn
	lines   []gridLine
}

// GridColumn is a column of a Grid.
type GridColumn struct {
	Heading string
	Look    Style
	// Right is for numbers.
	Right bool
	// Wraps and Cuts mark a column that gives way on a narrow terminal: its cells go on in further lines, or end in "...".
	Wraps, Cuts bool
	// Bar marks a column of bars, which takes the room that the others leave. A cell's own text shows only where its bar is empty.
	Bar bool

	width int
}

type gridLine struct {
	cells  []string
	amount int64 // of its bar
}

// NewGrid returns a grid without lines.
func NewGrid(columns ...GridColumn) *Grid {
	for i := range columns {
		columns[i].width = width(columns[i].Heading)
	}
	return &Grid{columns: columns}
}

// Add takes a line of safe text, with a cell for each column. A cell may be painted if its column does not give way.
func (g *Grid) Add(cells ...string) { g.AddWithBar(0, cells...) }

// AddWithBar is Add for a line with a bar. The largest amount fills its column.
func (g *Grid) AddWithBar(amount int64, cells ...string) {
	for i, cell := range cells {
		g.columns[i].width = max(g.columns[i].width, Width(cell))
	}
	g.lines = append(g.lines, gridLine{cells, amount})
}

func (g *Grid) width() int {
	total := g.Indent - gridGap
	for _, c := range g.columns {
		total += c.width + gridGap
	}
	return total
}

// Fits reports whether a grid fits the terminal without giving way. Without a terminal, every grid fits.
func (p *Printer) Fits(g *Grid) bool { return !p.IsTerminal() || g.width() < p.Width() }

// PutGrid writes the grid, and after each line calls more, if that is set.
func (p *Printer) PutGrid(g *Grid, more func(line int)) {
	p.drawBars(g)
	if p.IsTerminal() {
		g.narrowTo(p.Width() - 1)
	}
	var headings []string
	for _, c := range g.columns {
		headings = append(headings, c.Heading)
	}
	if strings.Join(headings, "") != "" {
		p.putGridLine(g, headings, true)
	}
	for i, line := range g.lines {
		p.putGridLine(g, line.cells, false)
		if more != nil {
			more(i)
		}
	}
}

func (p *Printer) drawBars(g *Grid) {
	at := slices.IndexFunc(g.columns, func(c GridColumn) bool { return c.Bar })
	if at < 0 {
		return
	}
	bars := &g.columns[at]
	room := p.Width() - 1 - (g.width() - bars.width)
	bars.width = min(max(room, narrowestBar), widestBar)
	bars.Look = p.Colors.Bar
	var largest int64
	for _, line := range g.lines {
		largest = max(largest, line.amount)
	}
	for _, line := range g.lines {
		if bar := p.bar(line.amount, largest, bars.width); bar != "" {
			line.cells[at] = bar
		}
	}
}

// narrowTo takes from the widest of the columns that give way, until the grid fits or they can give no more.
func (g *Grid) narrowTo(room int) {
	for range g.width() - room {
		var widest *GridColumn
		most := narrowestText
		for i := range g.columns {
			c := &g.columns[i]
			if (c.Wraps || c.Cuts) && c.width > most {
				widest, most = c, c.width
			}
		}
		if widest == nil {
			return
		}
		widest.width--
	}
}

// putGridLine writes as many lines as it takes to use up the cells.
func (p *Printer) putGridLine(g *Grid, cells []string, isHeading bool) {
	for {
		p.PutBlanks(g.Indent)
		for i, c := range g.columns {
			var shown string
			shown, cells[i] = c.split(cells[i])
			if isHeading {
				c.Look = p.Colors.Strong
			}
			p.putGridCell(c, shown)
		}
		p.EndLine()
		if strings.Join(cells, "") == "" {
			break
		}
	}
	p.Flush()
}

// split returns what of a cell stands on this line, and what is left for the next.
func (c GridColumn) split(cell string) (shown, rest string) {
	switch {
	case Width(cell) <= c.width:
		return cell, ""
	case c.Cuts:
		shown, _ = Cut(cell, c.width-len("..."))
		return shown + "...", ""
	}
	return Cut(cell, c.width)
}

func (p *Printer) putGridCell(c GridColumn, shown string) {
	blanks := c.width - Width(shown)
	if shown != "" {
		shown = c.Look.Paint(shown)
	}
	if c.Right {
		p.PutBlanks(blanks)
		p.Put(shown)
	} else {
		p.Put(shown)
		p.PutBlanks(blanks)
	}
	p.PutBlanks(gridGap)
}

// PutFlow writes safe items with commas between, in as few lines as fit. Only an item longer than a line is broken.
func (p *Printer) PutFlow(indent int, look Style, items []string) {
	const leastRoom = 10
	room := max(p.Width()-1-indent, leastRoom)
	used := 0
	p.PutBlanks(indent)
	for i, item := range items {
		if i < len(items)-1 {
			item += ","
		}
		for item != "" {
			if used > 0 && used+width(item) > room {
				p.EndLine()
				p.PutBlanks(indent)
				used = 0
			}
			head, rest := item, ""
			if p.IsTerminal() {
				head, rest = Cut(item, room)
			}
			p.Put(look.Paint(head), " ")
			used += width(head) + 1
			item = rest
		}
	}
	p.EndLine()
	p.Flush()
}

// bar returns a bar of up to that many columns.
func (p *Printer) bar(part, whole int64, columns int) string {
	block := "#"
	if p.medium.Unicode {
		block = "█"
	}
	return strings.Repeat(block, int(float64(part)*float64(columns)/float64(max(whole, 1))+0.5))
}
