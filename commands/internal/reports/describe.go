package reports

import (
	"fmt"
	"slices"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail/query/describe"
	"logdump/trail/write/sheet"
)

func describeCommand() call.Command {
	return call.Command{
		Names: "DESCRIBE DESC", Usage: []string{"DESCRIBE table " + call.ReportUsage}, Run: call.With(runDescribe), Takes: call.TableFirst,
		Summary: "lists a table's columns, and each change of its definition", Example: "DESCRIBE SALES.CUSTOMERS",
		Help: "It reads the whole open trail, whatever the cursor and the filter. A pattern describes each table that it matches.",
	}
}

type describeArgs struct {
	Table syntax.Table `parser:"@@ ( ','"`
	call.Destination
	End bool `parser:")*"`
}

func runDescribe(c *call.Call, args *describeArgs) error {
	a, err := wholeHistory(c, "DESCRIBE")
	if err != nil {
		return err
	}
	return a.report(args.Destination, func(out call.Report) error {
		found, err := describe.Question{Trail: c.Trail, Decoding: c.Decoding, Match: tableMatcher(&args.Table), Read: a.noteDamage}.Answer(c.Ctx)
		switch {
		case err != nil:
			return err
		case len(found) == 0:
			return a.noTable(args.Table)
		case !slices.ContainsFunc(found, func(t *describe.Table) bool { return len(t.Versions) > 0 }):
			return fmt.Errorf("no definition of %s; load one with SOURCEDEFS", found[0].Name)
		}
		found = slices.DeleteFunc(found, func(t *describe.Table) bool {
			if len(t.Versions) == 0 {
				c.Note("no definition of %s; load one with SOURCEDEFS", t.Name)
			}
			return len(t.Versions) == 0
		})
		switch out.Format {
		case sheet.JSON:
			return writeVersions(out, found)
		case sheet.CSV:
			return writeColumns(out, found)
		}
		printDescriptions(out.Printer, found, a.damage.Any())
		return nil
	})
}

// writeVersions writes an object for each definition, and one with no columns for DDL that none follows.
func writeVersions(out call.Report, tables []*describe.Table) error {
	rows := out.Sheet("table", "seqno", "rba", "time", "columns", "changes", "ddl")
	end := func(ddl []describe.Statement) {
		_ = rows.List(func() { // rows keeps the error
			for _, s := range ddl {
				rows.Object([]string{"seqno", "rba", "time", "statement"}, func() { rows.Position(s.Position).Time(s.Time).Text(s.Text) })
			}
		}).End()
	}
	for _, t := range tables {
		for i, v := range t.Versions {
			withVersion(rows, t, &v).List(func() {
				for _, c := range v.Columns() {
					rows.Object([]string{"name", "type", "key", "nullable"}, func() { rows.Text(c.Name).Text(describe.TypeOf(c)).Bool(c.Key).Bool(c.Nullable) })
				}
			}).List(func() {
				for _, d := range t.Differences(i) {
					rows.Object([]string{"column", "change", "before", "after"}, func() {
						rows.Text(d.Column).Text(string(d.Alteration)).OptionalText(d.Before).OptionalText(d.After)
					})
				}
			})
			end(v.DDL)
		}
		if len(t.LaterDDL) > 0 {
			rows.Text(t.Name).Position(t.LaterDDL[0].Position).Time(t.LaterDDL[0].Time).Null().Null()
			end(t.LaterDDL)
		}
	}
	return rows.Err()
}

// writeColumns writes a row for each column of each definition.
func writeColumns(out call.Report, tables []*describe.Table) error {
	rows := out.Sheet("table", "seqno", "rba", "time", "column", "type", "key", "nullable")
	for _, t := range tables {
		for _, v := range t.Versions {
			for _, c := range v.Columns() {
				_ = withVersion(rows, t, &v).Text(c.Name).Text(describe.TypeOf(c)).Bool(c.Key).Bool(c.Nullable).End() // rows keeps the error
			}
		}
	}
	return rows.Err()
}

func withVersion(row *sheet.Sheet, t *describe.Table, v *describe.Version) *sheet.Sheet {
	if row.Text(t.Name); t.FromDefgen {
		return row.Null().Null().Null()
	}
	return row.Position(v.Position).Time(v.Time)
}
