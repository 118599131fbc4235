package reports

import (
	"fmt"
	"strconv"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/filter/where"
	"logdump/trail"
	"logdump/trail/query/overview"
	"logdump/trail/row"
	"logdump/trail/text"
	"logdump/trail/write/tabular"
)

// defaultTop is how many values COUNT BY shows unless TOP is typed.
const defaultTop = 20

var groupColumns = tabular.Columns[overview.ValueGroup]{
	tabular.Values("values", func(g overview.ValueGroup) []row.Value { return g.Values }),
	tabular.Int("records", func(g overview.ValueGroup) int64 { return g.Records }),
	tabular.Int("bytes", func(g overview.ValueGroup) int64 { return g.Bytes }),
	tabular.Int("changes", func(g overview.ValueGroup) int64 { return g.Changes }),
}

// countBy is COUNT with BY.
func countBy(c *call.Call, args *countArgs, a call.Asking) error {
	if args.Detail || args.Interval != nil {
		return syntax.Errorf("BY cannot be combined with DETAIL or INTERVAL; to count by table, add @TABLE")
	}
	if err := args.Top.Within(1, overview.MaxValues); err != nil {
		return err
	}
	operands, err := where.Operands(args.By.Text, c.WhereEnvironment())
	if err != nil {
		return err
	}
	var headings []string
	for _, o := range operands {
		a.Options.Reads = append(a.Options.Reads, o.Operand)
		headings = append(headings, o.Text)
	}
	q, err := c.Ask(a)
	if err != nil {
		return err
	}
	return q.Report(args.Destination, q.Files(), func(out call.Report) error {
		var counter overview.ValueCounter
		var coverage trail.Coverage
		for _, s := range q.Selections {
			covered, err := counter.Count(q.Ctx, s, q.Program)
			if err != nil {
				return err
			}
			coverage.Add(covered)
		}
		groups := counter.Top(int(args.Top.Or(defaultTop)))
		if out.Format == "" {
			printCountBy(out.Printer, headings, groups, &counter)
		} else if err := groupColumns.Write(out.Writer, out.Format, groups...); err != nil {
			return err
		}
		if counter.Without > 0 {
			q.Remark("left out %s with no %s", text.Count(counter.Without, "change"), strings.Join(headings, " or no "))
		}
		return args.cover(q, coverage)
	})
}

// printCountBy writes the result of COUNT BY: some groups of all that the counter has.
func printCountBy(p *render.Printer, headings []string, groups []overview.ValueGroup, counter *overview.ValueCounter) {
	columns := []render.GridColumn{{Heading: "Changes", Right: true}, {Heading: "Share", Right: true}, {Heading: "Bytes", Right: true}}
	for _, heading := range headings {
		columns = append(columns, render.GridColumn{Heading: text.Safe(heading), Cuts: true})
	}
	grid := render.NewGrid(columns...)
	for _, g := range groups {
		share := 100 * float64(g.Changes) / float64(max(counter.Total.Changes, 1))
		cells := []string{strconv.FormatInt(g.Changes, 10), fmt.Sprintf("%.1f%%", share), strconv.FormatInt(g.Bytes, 10)}
		for _, v := range g.Values {
			cells = append(cells, render.ValueText(v))
		}
		grid.Add(cells...)
	}
	p.PutGrid(grid, nil)
	if len(groups) < counter.Len() {
		p.Linef("The commonest %d of %d different values in %s", len(groups), counter.Len(), text.Count(counter.Total.Changes, "change"))
	} else {
		p.Linef("%s in %s", text.Count(counter.Len(), "different value"), text.Count(counter.Total.Changes, "change"))
	}
}
