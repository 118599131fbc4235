package reports

import (
	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail/query/overview"
)

func tablesCommand() call.Command {
	return call.Command{
		Names: "TABLES", Usage: []string{"TABLES [pattern] [clause ...] " + call.ReportUsage}, Run: call.With(runTables), Role: call.Answers, Takes: call.TableFirst | call.Clauses,
		Summary: "gives a line for each table: its changes, bytes, key, and first and last time", Example: "TABLES SALES.*",
		Help: "DDL counts under the table that it names.",
	}
}

type tablesArgs struct {
	Comma bool `parser:"( @','"`
	call.Destination
	syntax.Scope
	Patterns []syntax.Table `parser:"| @@ )*"`
}

func runTables(c *call.Call, args *tablesArgs) error {
	var pattern *syntax.Table
	if len(args.Patterns) > 1 {
		return syntax.Errorf("unexpected %s", syntax.Excerpt(args.Patterns[1].Text))
	}
	if len(args.Patterns) == 1 {
		pattern = &args.Patterns[0]
	}
	q, err := c.Ask(call.Asking{Scope: args.Scope})
	if err != nil {
		return err
	}
	return q.Report(args.Destination, q.Files(), func(out call.Report) error {
		tables, coverage, err := overview.ListTables(c.Ctx, q.Selection, c.Decoding, tableMatcher(pattern))
		if err != nil {
			return err
		}
		if len(tables) == 0 && pattern != nil {
			q.Remark("no change has a table that matches %s; * stands for any text, as in TABLES *ORDER*", pattern.Text)
		}
		if err := writeTables(out, tables, coverage.Damaged > 0); err != nil {
			return err
		}
		return c.Cover(coverage)
	})
}
