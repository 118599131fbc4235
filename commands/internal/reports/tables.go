package reports

import (
	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail/query/overview"
)

func tablesCommand() call.Command {
	return call.Command{
		Names: "TABLES", Usage: []string{"TABLES [pattern] " + call.ReportUsage}, Run: call.With(runTables), Role: call.Answers, Takes: call.TableFirst,
		Summary: "gives a line for each table: its changes, bytes, key, and first and last time", Example: "TABLES SALES.*",
		Help: "It takes the changes that pass the filter, from the cursor on. DDL counts under the table that it names.",
	}
}

type tablesArgs struct {
	Comma bool `parser:"( @','"`
	call.Destination
	Patterns []syntax.Table `parser:"| @@ )*"`
}

func runTables(c *call.Call, args *tablesArgs) error {
	var pattern *syntax.Table
	if len(args.Patterns) > 1 {
		return syntax.Errorf("unexpected %s", syntax.Excerpt(args.Patterns[1].Text))
	} else if len(args.Patterns) == 1 {
		pattern = &args.Patterns[0]
	}
	a, err := filtered(c)
	if err != nil {
		return err
	}
	return a.Report(args.Destination, call.SourcePaths(a.source), func(out call.Report) error {
		tables, coverage, err := overview.ListTables(c.Ctx, a.source, c.Decoding, tableMatcher(pattern))
		if err != nil {
			return err
		}
		if len(tables) == 0 && pattern != nil {
			c.Note("no change has a table that matches %s; * stands for any text, as in TABLES *ORDER*", pattern.Text)
		}
		if err := writeTables(out, tables, coverage.Damaged > 0); err != nil {
			return err
		}
		return c.Cover(coverage)
	})
}
