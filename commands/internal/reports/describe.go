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
	if err := checkWholeTrail(c); err != nil {
		return err
	}
	return c.Report(args.Destination, nil, func(out call.Report) error {
		found, coverage, err := overview.Describe(c.Ctx, c.Trail, c.Decoding, tableMatcher(&args.Table))
		if err != nil {
			return err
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
		if defined != nil {
			if err := writeDescriptions(out, defined, coverage.Damaged > 0); err != nil {
				return err
			}
		}
		lack := fmt.Errorf("no definition of %s; load one with SOURCEDEFS", text.FirstFew(undefined, 5))
		if defined != nil && undefined != nil {
			c.Remark("%s", lack)
		}
		damage := c.Cover(coverage)
		switch {
		case defined != nil:
			return damage
		case undefined != nil:
			return lack
		case damage != nil:
			return fmt.Errorf("cannot tell: no table %s was found, but part of the trail cannot be read", args.Table.Text)
		}
		return noTable(c.Trail, args.Table)
	})
}

// writeDescriptions writes DESCRIBE in any form.
func writeDescriptions(out call.Report, tables []*overview.Description, damaged bool) error {
	switch out.Format {
	case tabular.JSON:
		return writeVersions(out, tables)
	case tabular.CSV:
		return writeColumns(out, tables)
	}
	for i, t := range tables {
		if i > 0 {
			out.Put("\n")
		}
		printDescription(out.Printer, t)
	}
	out.Incomplete(damaged, "whether there are other definitions or DDL")
	return out.Err()
}

// tableVersion is one of a table's definitions. The number after the last stands for the DDL that none follows.
type tableVersion struct {
	*overview.Description
	number int
}

func (v tableVersion) isLaterDDL() bool   { return v.number == len(v.Versions) }
func (v tableVersion) isFromDefgen() bool { return v.FromDefgen && !v.isLaterDDL() }

func (v tableVersion) version() *overview.Version {
	if v.isLaterDDL() {
		return &overview.Version{Position: v.LaterDDL[0].Position, Time: v.LaterDDL[0].Time, DDL: v.LaterDDL}
	}
	return &v.Versions[v.number]
}

var versionColumns = tabular.Columns[tableVersion]{
	tabular.Text("table", func(v tableVersion) string { return v.Name }),
	tabular.SeqnoAndRBA("", func(v tableVersion) trail.Position { return v.version().Position }).NullIf(tableVersion.isFromDefgen),
	tabular.Time("time", func(v tableVersion) trail.Timestamp { return v.version().Time }).NullIf(tableVersion.isFromDefgen),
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
	tabular.Text("change", func(d overview.Difference) string { return string(d.Alteration) }),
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
	var versions []tableVersion
	for _, t := range tables {
		for i := range t.Versions {
			versions = append(versions, tableVersion{t, i})
		}
		if len(t.LaterDDL) > 0 {
			versions = append(versions, tableVersion{t, len(t.Versions)})
		}
	}
	return slices.Concat(versionColumns, tabular.Columns[tableVersion]{
		tabular.Objects("columns", func(v tableVersion) []format.Column { return v.version().Columns() }, columnFields("name")).NullIf(tableVersion.isLaterDDL),
		tabular.Objects("changes", func(v tableVersion) []overview.Difference { return v.Differences(v.number) }, differenceFields).NullIf(tableVersion.isLaterDDL),
		tabular.Objects("ddl", func(v tableVersion) []overview.Statement { return v.version().DDL }, statementFields),
	}).Write(out.Writer, out.Format, versions...)
}

// writeColumns writes a row for each column of each definition.
func writeColumns(out call.Report, tables []*overview.Description) error {
	type line struct {
		version tableVersion
		column  format.Column
	}
	w := tabular.Columns[line]{
		tabular.Inline(func(l line) tableVersion { return l.version }, versionColumns),
		tabular.Inline(func(l line) format.Column { return l.column }, columnFields("column")),
	}.NewWriter(out.Writer, out.Format)
	for _, t := range tables {
		for i, v := range t.Versions {
			for _, column := range v.Columns() {
				if err := w.Write(line{tableVersion{t, i}, column}); err != nil {
					return err
				}
			}
		}
	}
	return w.Err()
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
