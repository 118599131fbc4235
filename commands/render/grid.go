package render

import "strings"

// grid is lines of cells in aligned columns, under headings.
type grid struct {
	columns []gridColumn
	lines   [][]string
}

type gridColumn struct {
	heading string
	// right is for numbers. wraps marks a column that gives way on a narrow terminal.
	right, wraps bool
	look         style
	width        int
}

const gridGap = 2

func newGrid(columns ...gridColumn) *grid {
	for i := range columns {
		columns[i].width = width(columns[i].heading)
	}
	return &grid{columns: columns}
}

// add takes a line of safe text.
func (g *grid) add(cells ...string) {
	for i, cell := range cells {
		g.columns[i].width = max(g.columns[i].width, width(cell))
	}
	g.lines = append(g.lines, cells)
}

func (g *grid) width() (total int) {
	for _, c := range g.columns {
		total += c.width + gridGap
	}
	return total - gridGap
}

// fits reports whether no line of a grid would be broken. Nothing is where there is no terminal.
func (p *Printer) fits(g *grid) bool { return p.medium.Width == nil || g.width() < p.width() }

// putGrid writes the grid, and after each line calls more, if that is set.
func (p *Printer) putGrid(g *grid, more func(line int)) {
	const narrowest = 12
	for !p.fits(g) {
		var widest *gridColumn
		for i := range g.columns {
			if c := &g.columns[i]; c.wraps && c.width > narrowest && (widest == nil || c.width > widest.width) {
				widest = c
			}
		}
		if widest == nil {
			break
		}
		widest.width--
	}
	var headings []string
	for _, c := range g.columns {
		headings = append(headings, c.heading)
	}
	p.putGridLine(g, headings, &p.colors.strong)
	for i, cells := range g.lines {
		if p.putGridLine(g, cells, nil); more != nil {
			more(i)
		}
	}
}

// putGridLine goes on in further lines, so that no cell is ever cut.
func (p *Printer) putGridLine(g *grid, cells []string, look *style) {
	for more := true; more; {
		more = false
		for i, c := range g.columns {
			head := cells[i]
			if cells[i] = ""; width(head) > c.width {
				head, cells[i] = cut(head, c.width)
			}
			if more = more || cells[i] != ""; look != nil {
				c.look = *look
			}
			if head == "" {
				c.look = style{}
			}
			if c.right {
				p.putBlanks(c.width - width(head))
				c.width = 0
			}
			p.putCell(c.look, head, c.width)
			p.putBlanks(gridGap)
		}
		p.endLine()
	}
	p.flush()
}

// putFlow writes safe items with commas between, in as few lines as fit. Only an item longer than a line is broken.
func (p *Printer) putFlow(indent int, look style, items []string) {
	room, used := max(p.width()-1-indent, 10), 0
	p.putBlanks(indent)
	for i, item := range items {
		if i < len(items)-1 {
			item += ","
		}
		for item != "" {
			if used > 0 && used+width(item) > room {
				p.endLine()
				p.putBlanks(indent)
				used = 0
			}
			head := item
			if item = ""; p.medium.Width != nil {
				head, item = cut(head, room)
			}
			p.put(look.on, head, look.off, " ")
			used += width(head) + 1
		}
	}
	p.endLine()
	p.flush()
}

// bar returns a bar of up to that many columns.
func (p *Printer) bar(part, whole int64, columns int) string {
	block := "#"
	if p.medium.Unicode {
		block = "█"
	}
	return strings.Repeat(block, int(float64(part)*float64(columns)/float64(max(whole, 1))+0.5))
}
