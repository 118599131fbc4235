package reports

import (
	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail/query/tables"
)

func tablesCommand() call.Command {
	return call.Command{
		Names: "TABLES", Usage: []string{"TABLES [pattern] " + call.ReportUsage}, Run: call.With(runTables), Role: call.Answers, Takes: call.TableFirst,
		Summary: "gives a line for each table: its records, bytes, key, and first and last time", Example: "TABLES SALES.*",
		Help: "It takes the changes that pass the filter, from the cursor on. " +
			"The numbers are records, as COUNT's are: an update that is written as a before and an after image counts twice, and what a restart abandoned counts too.",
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
	return a.report(args.Destination, func(out call.Report) error {
		list, err := tables.Question{Selection: a.source, Definitions: c.Decoding.Definitions, Match: tableMatcher(pattern), Read: a.noteDamage}.Answer(c.Ctx)
		if err != nil {
			return err
		}
		c.NoteNameless(list.Nameless)
		if len(list.Tables) == 0 && pattern != nil {
			c.Note("no change has a table that matches %s; * stands for any text, as in TABLES *ORDER*", pattern.Text)
		}
		if out.Format == "" {
			printTables(out.Printer, list.Tables, a.damage.Any())
			return nil
		}
		rows := out.Sheet(append(append([]string{"table"}, call.TallyColumns()...), "key", "definitions", "first_time", "last_time")...)
		for _, t := range list.Tables {
			_ = call.WithTally(rows.Text(t.Name), t.Tally).Texts(t.Key).Int(int64(t.Definitions)).Time(t.First).Time(t.Last).End() // rows keeps the error
		}
		return rows.Err()
	})
}
