package render

import (
	"strconv"
	"strings"

	"logdump/trail/query/describe"
	"logdump/trail/text"
)

// Descriptions writes DESCRIBE.
func (p *Printer) Descriptions(tables []*describe.Table, damaged bool) {
	for i, t := range tables {
		if i > 0 {
			p.put("\n")
		}
		p.description(t)
	}
	p.incomplete(damaged, "whether there are other definitions or DDL")
}

func (p *Printer) description(t *describe.Table) {
	p.styledLine(p.colors.table, "%s", t.Name)
	g := newGrid(gridColumn{heading: "#", right: true, look: p.colors.faint}, gridColumn{heading: "Column", wraps: true},
		gridColumn{heading: "Type", wraps: true}, gridColumn{heading: "Null?"}, gridColumn{heading: "Key", look: p.colors.key})
	for i, c := range t.Versions[len(t.Versions)-1].Columns() {
		g.add(strconv.Itoa(i), text.Safe(c.Name), describe.TypeOf(c), map[bool]string{false: "NOT NULL"}[c.Nullable], map[bool]string{true: "key"}[c.Key])
	}
	p.putGrid(g, nil)
	p.put("\n")
	if t.FromDefgen {
		p.Linef("The trail does not define the table: this is from SOURCEDEFS")
	}
	for i, v := range t.Versions {
		p.statements(v.DDL)
		switch {
		case t.FromDefgen:
		case len(t.Versions) == 1:
			p.Linef("%s  %s  Defined, and the same from there on", v.Position, p.Clock.Seconds(v.Time))
		case i == 0:
			p.Linef("%s  %s  First defined, with %s", v.Position, p.Clock.Seconds(v.Time), text.Count(len(v.Columns()), "column"))
		default:
			p.Linef("%s  %s  Defined anew", v.Position, p.Clock.Seconds(v.Time))
		}
		for _, d := range t.Differences(i) {
			switch d.Alteration {
			case describe.Added:
				p.styledParagraph(p.colors.after, "  + ", d.Column+" "+d.After)
			case describe.Dropped:
				p.styledParagraph(p.colors.before, "  - ", d.Column+" "+d.Before)
			default:
				p.styledParagraph(p.colors.update, "  ~ ", d.Column+" "+d.Before+" -> "+d.After)
			}
		}
	}
	if p.statements(t.LaterDDL); len(t.LaterDDL) > 0 {
		p.styledParagraph(p.colors.hint, "", "No other definition follows that DDL, so the columns above may not show its effect.")
	}
}

func (p *Printer) statements(all []describe.Statement) {
	for _, s := range all {
		p.Linef("%s  %s  DDL", s.Position, p.Clock.Seconds(s.Time))
		p.statement(s.Text)
	}
}

// statement keeps the lines and the blanks of DDL, as they may lie inside a string.
func (p *Printer) statement(ddl string) {
	for line := range strings.Lines(ddl) {
		p.putFlow(4, p.colors.ddl, []string{text.Safe(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))})
	}
}
