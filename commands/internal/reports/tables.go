package reports

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/query/overview"
	"logdump/trail/text"
	"logdump/trail/write/tabular"
)

func tablesCommand() call.Command {
	return call.Command{
		Names: "TABLES", Usage: []string{"TABLES [pattern] [clause ...] " + call.ReportUsage}, Run: call.With(runTables), Role: call.Answers, Takes: call.TableFirst | call.Clauses,
		Summary: "gives a line for each table: its changes, bytes, key, and first and last time", Example: "TABLES SALES.*",
		Help: "DDL counts under the table that it names.",
	}
}

type tablesArgs struct {
	call.Destination
	syntax.Scope
	Patterns []syntax.Table `parser:"| ',' | @@ )*"`
}

// listedTable is a table's changes, with what its definitions say.
type listedTable struct {
	overview.Table
	key         []string
	definitions int
}

func runTables(c *call.Call, args *tablesArgs) error {
	if len(args.Patterns) > 1 {
		return syntax.Errorf("unexpected %s", syntax.Excerpt(args.Patterns[1].Text))
	}
	q, err := c.Ask(call.Asking{Scope: args.Scope})
	if err != nil {
		return err
	}
	return q.Report(args.Destination, q.Files(), func(out call.Report) error {
		all, coverage, err := overview.ListTables(c.Ctx, c.Decoding, q.Selection)
		if err != nil {
			return err
		}
		for _, pattern := range args.Patterns {
			match := tableMatcher(pattern)
			all = slices.DeleteFunc(all, func(t overview.Table) bool { return !match(t.Name) })
			if len(all) == 0 {
				q.Remark("no change has a table that matches %s; * stands for any text, as in TABLES *ORDER*", pattern.Text)
			}
		}
		var tables []listedTable
		for _, t := range all {
			tables = append(tables, listedTable{t, t.Key(q.Selection.Trail, c.Decoding.Definitions), t.Definitions(c.Decoding.Definitions)})
		}
		if out.Format == "" {
			printTables(out.Printer, tables)
			out.Incomplete(coverage.Damaged > 0, "whether there are more changes or tables")
		} else if err := tableColumns.Write(out.Writer, out.Format, tables...); err != nil {
			return err
		}
		return q.Cover(coverage)
	})
}

var tableColumns = tabular.Columns[listedTable]{
	tabular.OptionalText("table", func(t listedTable) string { return t.Name }),
	tabular.Inline(func(t listedTable) *overview.Tally { return t.Tally }, tallyColumns(asInJSON, inChanges)),
	tabular.Texts("key", func(t listedTable) []string { return t.key }),
	tabular.Int("definitions", func(t listedTable) int { return t.definitions }),
	tabular.Time("first_time", func(t listedTable) trail.Timestamp { return t.First }),
	tabular.Time("last_time", func(t listedTable) trail.Timestamp { return t.Last }),
	tabular.Int("changes", func(t listedTable) int64 { return t.Changes }),
}

func printTables(p *render.Printer, tables []listedTable) {
	tables = slices.DeleteFunc(tables, func(t listedTable) bool { return t.Changes == 0 })
	if len(tables) == 0 {
		p.Linef("No changes")
		return
	}
	first, last := tables[0].First, tables[0].Last
	var total overview.Volume
	var altered []string
	named := 0
	for _, t := range tables {
		first = min(first, t.First)
		last = max(last, t.Last)
		total.Add(t.Volume)
		if t.Name != "" {
			named++
		}
		if t.definitions > 1 {
			altered = append(altered, t.Name)
		}
	}
	day, _, _ := strings.Cut(p.Clock.Seconds(first), " ")
	when := " on " + day
	if !strings.HasPrefix(p.Clock.Seconds(last), day) { // over several days, each time keeps its date
		day, when = "", ""
	}
	printTableGrid(p, tables, day)
	p.Linef("%s, %s, %s%s; times in %s", text.Count(named, "table"), text.Count(total.Changes, "change"), render.Size(total.Bytes), when, p.ZoneName(last))
	if altered != nil {
		p.StyledParagraph(p.Colors.Hint, "", "The definition changes for "+text.FirstFew(altered, 5)+"; DESCRIBE shows how")
	}
}

// printTableGrid leaves the day, if there is one, out of the times. On a narrow terminal the times and the key get a line of their own.
func printTableGrid(p *render.Printer, tables []listedTable, day string) {
	columns := []render.GridColumn{{Heading: "Table", Wraps: true, Look: p.Colors.Table}}
	for _, heading := range []string{"Insert", "Update", "PKUpdate", "Delete", "DDL", "Other", "Bytes"} {
		columns = append(columns, render.GridColumn{Heading: heading, Right: true})
	}
	wide := render.NewGrid(slices.Concat(columns, []render.GridColumn{{Heading: "First"}, {Heading: "Last"}, {Heading: "Key"}})...)
	narrow := render.NewGrid(columns...)
	time := func(at trail.Timestamp) string { return strings.TrimPrefix(p.Clock.Seconds(at), day+" ") }
	for _, t := range tables {
		cells := []string{cmp.Or(text.Safe(t.Name), "(no table)")}
		other := t.Changes // truncates, pieces of large values, values of sequences and the like
		for _, v := range []overview.Volume{t.Inserts(), t.Updates(), t.KeyUpdates(), t.Of(trail.Delete), t.Of(trail.DDL)} {
			cells = append(cells, strconv.FormatInt(v.Changes, 10))
			other -= v.Changes
		}
		cells = append(cells, strconv.FormatInt(other, 10), render.Size(t.Bytes))
		narrow.Add(cells...)
		wide.Add(append(cells, time(t.First), time(t.Last), t.keyText())...)
	}
	if p.Fits(wide) {
		p.PutGrid(wide, nil)
		return
	}
	p.PutGrid(narrow, func(i int) {
		t := tables[i]
		p.PutFlow(2, p.Colors.Faint, []string{time(t.First) + " to " + time(t.Last), "key " + t.keyText()})
	})
}

func (t listedTable) keyText() string {
	switch {
	case t.definitions == 0:
		return "(not defined)"
	case len(t.key) == 0:
		return "(none)"
	}
	return text.Safe(text.FirstFew(t.key, 8))
}
