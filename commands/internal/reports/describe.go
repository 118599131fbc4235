package reports

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/query/overview"
	"logdump/trail/text"
	"logdump/trail/write/tabular"
)

func describeCommand() call.Command {
	return call.Command{
		Names: "DESCRIBE DESC", Usage: []string{"DESCRIBE table " + call.ReportUsage}, Run: call.With(runDescribe), Role: call.Answers, Takes: call.TableFirst,
		Summary: "lists a table's columns, and each change of its definition", Example: "DESCRIBE SALES.CUSTOMERS",
		Help: "It reads the whole open trail, whatever the cursor and the filter. A pattern describes each table that it matches.",
	}
}

type describeArgs struct {
	Table syntax.Table `parser:"@@"`
	call.Destination
	End bool `parser:"| ',' )*"` // DESCRIBE has no option of its own to close the group
}

func runDescribe(c *call.Call, args *describeArgs) error {
	if err := startOnWholeTrail(c); err != nil {
		return err
	}
	return c.Report(args.Destination, nil, func(out call.Report) error {
		found, coverage, err := overview.Describe(c.Ctx, c.Trail, c.Decoding, tableMatcher(args.Table))
		if err != nil {
			return err
		}
		if len(found) == 0 {
			return noTable(c, args.Table, coverage)
		}
		var defined []*overview.Description
		var undefined []string
		for _, t := range found {
			if len(t.Versions) > 0 {
				defined = append(defined, t)
			} else {
				undefined = append(undefined, t.Name)
			}
		}
		undefinedErr := fmt.Errorf("no definition of %s; load one with SOURCEDEFS", text.FirstFew(undefined, 5))
		switch {
		case defined == nil:
			_ = c.Cover(coverage) // damage may be why there is no definition
			return undefinedErr
		case out.Format == tabular.JSON:
			err = writeVersions(out, defined)
		case out.Format == tabular.CSV:
			err = writeColumns(out, defined)
		default:
			printDescriptions(out.Printer, defined)
			out.Incomplete(coverage.Damaged > 0, "whether there are other definitions or DDL")
		}
		if err != nil {
			return err
		}
		if undefined != nil {
			c.Remark("%s", undefinedErr)
		}
		return c.Cover(coverage)
	})
}

func isFromDefgen(v *overview.Version) bool { return v.FromDefgen }

var versionColumns = tabular.Columns[*overview.Version]{
	tabular.Text("table", func(v *overview.Version) string { return v.Table }),
	tabular.SeqnoAndRBA("", func(v *overview.Version) trail.Position { return v.Position }).NullIf(isFromDefgen),
	tabular.Time("time", func(v *overview.Version) trail.Timestamp { return v.Time }).NullIf(isFromDefgen),
}

func columnFields(name string) tabular.Columns[format.Column] {
	return tabular.Columns[format.Column]{
		tabular.Text(name, func(c format.Column) string { return c.Name }),
		tabular.Text("type", overview.TypeOf),
		tabular.Bool("key", func(c format.Column) bool { return c.Key }),
		tabular.Bool("nullable", func(c format.Column) bool { return c.Nullable }),
	}
}

var differenceFields = tabular.Columns[overview.Difference]{
	tabular.Text("column", func(d overview.Difference) string { return d.Column }),
	tabular.Text("change", func(d overview.Difference) string { return d.Alteration }),
	tabular.OptionalText("before", func(d overview.Difference) string { return d.Before }),
	tabular.OptionalText("after", func(d overview.Difference) string { return d.After }),
}

var statementFields = tabular.Columns[overview.Statement]{
	tabular.SeqnoAndRBA("", func(s overview.Statement) trail.Position { return s.Position }),
	tabular.Time("time", func(s overview.Statement) trail.Timestamp { return s.Time }),
	tabular.Text("statement", func(s overview.Statement) string { return s.Text }),
}

// writeVersions writes an object for each definition, and one with no columns for DDL that none follows.
func writeVersions(out call.Report, tables []*overview.Description) error {
	var versions []*overview.Version
	for _, t := range tables {
		versions = append(versions, t.Versions...)
		if later := t.LaterDDL; later != nil {
			versions = append(versions, &overview.Version{Table: t.Name, Position: later[0].Position, Time: later[0].Time, DDL: later})
		}
	}
	isOnlyDDL := func(v *overview.Version) bool { return v.Columns == nil }
	return slices.Concat(versionColumns, tabular.Columns[*overview.Version]{
		tabular.Objects("columns", func(v *overview.Version) []format.Column { return v.Columns() }, columnFields("name")).NullIf(isOnlyDDL),
		tabular.Objects("changes", (*overview.Version).Differences, differenceFields).NullIf(isOnlyDDL),
		tabular.Objects("ddl", func(v *overview.Version) []overview.Statement { return v.DDL }, statementFields),
	}).Write(out.Writer, out.Format, versions...)
}

// writeColumns writes a row for each column of each definition.
func writeColumns(out call.Report, tables []*overview.Description) error {
	type line struct {
		version *overview.Version
		column  format.Column
	}
	w := tabular.Columns[line]{
		tabular.Inline(func(l line) *overview.Version { return l.version }, versionColumns),
		tabular.Inline(func(l line) format.Column { return l.column }, columnFields("column")),
	}.NewWriter(out.Writer, out.Format)
	for _, t := range tables {
		for _, v := range t.Versions {
			for _, column := range v.Columns() {
				if err := w.Write(line{v, column}); err != nil {
					return err
				}
			}
		}
	}
	return w.Err()
}

func printDescriptions(p *render.Printer, tables []*overview.Description) {
	for i, t := range tables {
		if i > 0 {
			p.Put("\n")
		}
		p.StyledLine(p.Colors.Table, "%s", t.Name)
		printColumns(p, t.Versions[len(t.Versions)-1].Columns())
		p.Put("\n")
		printHistory(p, t)
	}
}

func printColumns(p *render.Printer, columns []format.Column) {
	g := render.NewGrid(
		render.GridColumn{Heading: "#", Right: true, Look: p.Colors.Faint},
		render.GridColumn{Heading: "Column", Wraps: true},
		render.GridColumn{Heading: "Type", Wraps: true},
	)
	for i, c := range columns {
		g.Add(strconv.Itoa(i), text.Safe(c.Name), overview.Declaration(c))
	}
	p.PutGrid(g, nil)
}

func printHistory(p *render.Printer, t *overview.Description) {
	for _, v := range t.Versions {
		printStatements(p, v.DDL)
		if v.FromDefgen {
			p.Linef("The trail does not define the table: this is from SOURCEDEFS")
		} else {
			p.Linef("%s  %s  Defined, with %s", v.Position, p.Clock.Seconds(v.Time), text.Count(len(v.Columns()), "column"))
		}
		for _, d := range v.Differences() {
			p.Paragraph("    ", fmt.Sprintf("%s %s: %s", d.Column, d.Alteration, render.Joined(" -> ", d.Before, d.After)))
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
