package reports

import (
	"strconv"
	"strings"

	"logdump/commands/render"
	"logdump/trail/query/overview"
	"logdump/trail/text"
)

// printDescriptions writes DESCRIBE.
func printDescriptions(p *render.Printer, tables []*overview.Description, damaged bool) {
	for i, t := range tables {
		if i > 0 {
			p.Put("\n")
		}
		printDescription(p, t)
	}
	p.Incomplete(damaged, "whether there are other definitions or DDL")
}

func printDescription(p *render.Printer, t *overview.Description) {
	p.StyledLine(p.Colors.Table, "%s", t.Name)
	g := render.NewGrid(
		render.GridColumn{Heading: "#", Right: true, Look: p.Colors.Faint},
		render.GridColumn{Heading: "Column", Wraps: true},
		render.GridColumn{Heading: "Type", Wraps: true},
		render.GridColumn{Heading: "Null?"},
		render.GridColumn{Heading: "Key", Look: p.Colors.Key},
	)
	for i, c := range t.Versions[len(t.Versions)-1].Columns() {
		var null, key string
		if !c.Nullable {
			null = "NOT NULL"
		}
		if c.Key {
			key = "key"
		}
		g.Add(strconv.Itoa(i), text.Safe(c.Name), overview.TypeOf(c), null, key)
	}
	p.PutGrid(g, nil)
	p.Put("\n")
	if t.FromDefgen {
		p.Linef("The trail does not define the table: this is from SOURCEDEFS")
	}
	for i, v := range t.Versions {
		printStatements(p, v.DDL)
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
			case overview.Added:
				p.StyledParagraph(p.Colors.After, "  + ", d.Column+" "+d.After)
			case overview.Dropped:
				p.StyledParagraph(p.Colors.Before, "  - ", d.Column+" "+d.Before)
			default:
				p.StyledParagraph(p.Colors.Update, "  ~ ", d.Column+" "+d.Before+" -> "+d.After)
			}
		}
	}
	printStatements(p, t.LaterDDL)
	if len(t.LaterDDL) > 0 {
		p.StyledParagraph(p.Colors.Hint, "", "No other definition follows that DDL, so the columns above may not show its effect.")
	}
}

func printStatements(p *render.Printer, all []overview.Statement) {
	for _, s := range all {
		p.Linef("%s  %s  DDL", s.Position, p.Clock.Seconds(s.Time))
		printStatement(p, s.Text)
	}
}

// printStatement keeps the lines and the blanks of DDL, as they may lie inside a string.
func printStatement(p *render.Printer, ddl string) {
	for line := range strings.Lines(ddl) {
		p.PutFlow(4, p.Colors.DDL, []string{text.Safe(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))})
	}
}
