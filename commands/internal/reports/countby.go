package reports

import (
	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/filter/countby"
	"logdump/filter/where"
	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/write/sheet"
)

// defaultTop is how many values COUNT BY shows unless TOP is typed.
const defaultTop = 20

var groupColumns = sheet.Columns[countby.Group]{
	sheet.Values("values", func(g countby.Group) []row.Value { return g.Values }),
	sheet.Int("records", func(g countby.Group) int64 { return g.Records }),
	sheet.Int("bytes", func(g countby.Group) int64 { return g.Bytes }),
	sheet.Int("changes", func(g countby.Group) int64 { return g.Changes }),
}

// countBy is COUNT with BY.
func countBy(c *call.Call, args *countArgs, a call.Asking) error {
	if args.Detail || args.Interval != nil {
		return syntax.Errorf("BY cannot be combined with DETAIL or INTERVAL; to count by table, add @TABLE")
	}
	if err := args.Top.Within(1, countby.MaxValues); err != nil {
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
		var counter countby.Counter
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
		return q.Cover(withoutAbsentFiles(coverage, args))
	})
}
