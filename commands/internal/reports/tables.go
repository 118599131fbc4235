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
		return q.Cover(coverage)
	})
}

type listedTable = overview.ListedTable

// writeTables writes TABLES in any form.
func writeTables(out call.Report, tables []listedTable, damaged bool) error {
	if out.Format == "" {
		printTables(out.Printer, tables)
		out.Incomplete(damaged, "whether there are more changes or tables")
		return out.Err()
	}
	return tabular.Columns[listedTable]{
		tabular.OptionalText("table", func(t listedTable) string { return t.Name }),
		tabular.Inline(func(t listedTable) *overview.Tally { return t.Tally }, tallyColumns(asInJSON)),
		tabular.Texts("key", func(t listedTable) []string { return t.Key }),
		tabular.Int("definitions", func(t listedTable) int { return t.Definitions }),
		tabular.Time("first_time", func(t listedTable) trail.Timestamp { return t.First }),
		tabular.Time("last_time", func(t listedTable) trail.Timestamp { return t.Last }),
		tabular.Int("changes", func(t listedTable) int64 { return t.Changes }),
	}.Write(out.Writer, out.Format, tables...)
}

// tablesLayout is what TABLES gives up to fit a terminal.
type tablesLayout uint8

const (
	fullLayout    tablesLayout = iota
	shortLayout                // times to the minute, and key updates among the updates
	twoLineLayout              // the key and the times stand on a line of their own
)

// tablesView is TABLES on screen.
type tablesView struct {
	*render.Printer
	tables []listedTable
	layout tablesLayout
	// day is the date of all the changes, or "" if they have several.
	day string
}

func printTables(p *render.Printer, tables []listedTable) {
	tables = slices.DeleteFunc(slices.Clone(tables), func(t listedTable) bool { return t.Changes == 0 })
	if len(tables) == 0 {
		p.Linef("No changes")
		return
	}
	first, last := tables[0].First, tables[0].Last
	var named, changes, bytes int64
	var altered []string
	for _, t := range tables {
		first = min(first, t.First)
		last = max(last, t.Last)
		changes += t.Changes
		bytes += t.Bytes
		if t.Name != "" {
			named++
		}
		if t.Definitions > 1 {
			altered = append(altered, t.Name)
		}
	}
	v := tablesView{Printer: p, tables: tables}
	when := ""
	if day, _, _ := strings.Cut(p.Clock.Seconds(first), " "); strings.HasPrefix(p.Clock.Seconds(last), day) {
		v.day = day
		when = " on " + day
	}
	v.printGrid()
	p.Linef("%s, %s, %s%s; times in %s", text.Count(named, "table"), text.Count(changes, "change"), render.Size(bytes), when, p.ZoneName(last))
	if altered != nil {
		p.StyledParagraph(p.Colors.Hint, "", "The definition changes for "+text.FirstFew(altered, 5)+"; DESCRIBE shows how")
	}
}

func (v *tablesView) printGrid() {
	g := v.grid()
	for !v.Fits(g) && v.layout < twoLineLayout {
		v.layout++
		g = v.grid()
	}
	v.PutGrid(g, func(i int) {
		if v.layout != twoLineLayout {
			return
		}
		t := v.tables[i]
		items := keyNames(t)
		if len(items) > 0 {
			items[0] = "key " + items[0]
		}
		v.PutFlow(2, v.Colors.Faint, slices.Insert(items, 0, v.Clock.Seconds(t.First)+" to "+v.Clock.Seconds(t.Last)))
	})
}

func (v *tablesView) grid() *render.Grid {
	var columns []render.GridColumn
	lines := make([][]string, len(v.tables))
	add := func(c render.GridColumn, cell func(listedTable) string) {
		columns = append(columns, c)
		for i, t := range v.tables {
			lines[i] = append(lines[i], cell(t))
		}
	}
	number := func(heading string, of func(listedTable) int64) {
		add(render.GridColumn{Heading: heading, Right: true}, func(t listedTable) string { return strconv.FormatInt(of(t), 10) })
	}
	numberIfAny := func(heading string, of func(listedTable) int64) {
		if slices.ContainsFunc(v.tables, func(t listedTable) bool { return of(t) > 0 }) {
			number(heading, of)
		}
	}

	add(render.GridColumn{Heading: "Table", Wraps: true, Look: v.Colors.Table}, func(t listedTable) string { return cmp.Or(text.Safe(t.Name), "(no table)") })
	number("Insert", func(t listedTable) int64 { return t.Inserts().Changes })
	if v.layout == fullLayout {
		number("Update", func(t listedTable) int64 { return t.Updates().Changes })
		number("PKUpdate", func(t listedTable) int64 { return t.KeyUpdates().Changes })
	} else {
		number("Update", func(t listedTable) int64 { return t.Updates().Changes + t.KeyUpdates().Changes })
	}
	number("Delete", func(t listedTable) int64 { return t.Of(trail.Delete).Changes })
	numberIfAny("DDL", func(t listedTable) int64 { return t.Of(trail.DDL).Changes })
	numberIfAny("Other", otherChanges)
	add(render.GridColumn{Heading: "Bytes", Right: true}, func(t listedTable) string { return render.Size(t.Bytes) })
	if v.layout != twoLineLayout {
		add(render.GridColumn{Heading: "First"}, func(t listedTable) string { return v.time(t.First) })
		add(render.GridColumn{Heading: "Last"}, func(t listedTable) string { return v.time(t.Last) })
		add(render.GridColumn{Heading: "Key"}, func(t listedTable) string { return text.FirstFew(keyNames(t), 8) })
	}
	g := render.NewGrid(columns...)
	for _, line := range lines {
		g.Add(line...)
	}
	return g
}

// otherChanges counts truncates, pieces of large values, values of sequences and the like.
func otherChanges(t listedTable) int64 {
	return t.Changes - t.Inserts().Changes - t.Updates().Changes - t.KeyUpdates().Changes - t.Of(trail.Delete, trail.DDL).Changes
}

func (v *tablesView) time(at trail.Timestamp) string {
	shown := v.Clock.Seconds(at)
	if v.layout == shortLayout {
		shown = shown[len("2006/") : len(shown)-len(":05")]
	}
	if v.day != "" {
		_, shown, _ = strings.Cut(shown, " ")
	}
	return shown
}

func keyNames(t listedTable) (names []string) {
	switch {
	case t.Name == "" || t.Records == 0: // only a table's rows come with its definition
		return nil
	case t.Definitions == 0:
		return []string{"(not defined)"}
	case len(t.Key) == 0:
		return []string{"(none)"}
	}
	for _, name := range t.Key {
		names = append(names, text.Safe(name))
	}
	return names
}
