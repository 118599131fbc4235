package render

import "strings"

// Grid is lines of cells in aligned columns, under headings.
type Grid struct {
	Columns []GridColumn
	Lines   [][]string
}

// GridColumn is a column of a Grid.
type GridColumn struct {
	Heading string
	// Right is for numbers. Wraps marks a column that gives way on a narrow terminal.
	Right, Wraps bool
	Look         Style
	Width        int
}

const gridGap = 2

// NewGrid returns a grid without lines.
func NewGrid(columns ...GridColumn) *Grid {
	for i := range columns {
		columns[i].Width = width(columns[i].Heading)
	}
	return &Grid{Columns: columns}
}

// Add takes a line of safe text.
func (g *Grid) Add(cells ...string) {
	for i, cell := range cells {
		g.Columns[i].Width = max(g.Columns[i].Width, width(cell))
	}
	g.Lines = append(g.Lines, cells)
}

// Width returns the columns that the grid takes on screen.
func (g *Grid) Width() (total int) {
	for _, c := range g.Columns {
		total += c.Width + gridGap
	}
	return total - gridGap
}

// Fits reports whether no line of a grid would be broken. Nothing is where there is no terminal.
func (p *Printer) Fits(g *Grid) bool { return p.medium.Width == nil || g.Width() < p.Width() }

// PutGrid writes the grid, and after each line calls more, if that is set.
func (p *Printer) PutGrid(g *Grid, more func(line int)) {
	const narrowest = 12
	for !p.Fits(g) {
		var widest *GridColumn
		for i := range g.Columns {
			if c := &g.Columns[i]; c.Wraps && c.Width > narrowest && (widest == nil || c.Width > widest.Width) {
				widest = c
			}
		}
		if widest == nil {
			break
		}
		widest.Width--
	}
	var headings []string
	for _, c := range g.Columns {
		headings = append(headings, c.Heading)
	}
	p.putGridLine(g, headings, &p.Colors.Strong)
	for i, cells := range g.Lines {
		if p.putGridLine(g, cells, nil); more != nil {
			more(i)
		}
	}
}

// putGridLine goes on in further lines, so that no cell is ever cut.
func (p *Printer) putGridLine(g *Grid, cells []string, look *Style) {
	for more := true; more; {
		more = false
		for i, c := range g.Columns {
			head := cells[i]
			if cells[i] = ""; width(head) > c.Width {
				head, cells[i] = Cut(head, c.Width)
			}
			if more = more || cells[i] != ""; look != nil {
				c.Look = *look
			}
			if head == "" {
				c.Look = Style{}
			}
			if c.Right {
				p.PutBlanks(c.Width - width(head))
				c.Width = 0
			}
			p.PutCell(c.Look, head, c.Width)
			p.PutBlanks(gridGap)
		}
		p.EndLine()
	}
	p.Flush()
}

// PutFlow writes safe items with commas between, in as few lines as fit. Only an item longer than a line is broken.
func (p *Printer) PutFlow(indent int, look Style, items []string) {
	room, used := max(p.Width()-1-indent, 10), 0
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
			head := item
			if item = ""; p.medium.Width != nil {
				head, item = Cut(head, room)
			}
			p.Put(look.on, head, look.off, " ")
			used += width(head) + 1
		}
	}
	p.EndLine()
	p.Flush()
}

// Bar returns a bar of up to that many columns.
func (p *Printer) Bar(part, whole int64, columns int) string {
	block := "#"
	if p.medium.Unicode {
		block = "█"
	}
	return strings.Repeat(block, int(float64(part)*float64(columns)/float64(max(whole, 1))+0.5))
}
