package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/query/compare"
	"logdump/trail/text"
)

func compareCommands() []call.Command {
	return []call.Command{{
		Names: "COMPARE", Usage: []string{"COMPARE path [path] [clause ...] " + call.ReportUsage}, Run: call.With(runCompare), Role: call.Answers, Takes: call.Paths | call.Clauses,
		Summary: "says whether all of the open trail, or of the first path, arrived in another: once, and unchanged", Example: "COMPARE remote/rt",
		Help: "It compares the stretch that both cover, whatever the cursor: being behind, or purged further, is not a difference. " +
			"Byte order, file cuts, restarts and the form of an update do not matter. The filter applies to both trails.\n" +
			"A transaction is missing, extra, repeated or different. The exit status is 3 if one is. " +
			"It fails where it cannot tell: with damage, or with no transaction in common.",
	}}
}

type compareArgs struct {
	Comma bool `parser:"( @','"`
	call.Destination
	syntax.Scope
	Paths []syntax.Path `parser:"| 'WITH' | @@ )*"`
}

func runCompare(c *call.Call, args *compareArgs) error {
	sides, err := openBoth(c, args.Paths)
	if err != nil {
		return err
	}
	q, err := c.Ask(call.Asking{Kind: call.ForCompare, Scope: args.Scope, Trails: call.TrailsOf(sides...)})
	if err != nil {
		return err
	}
	sides = q.Selections
	return c.Report(args.Destination, call.SourcePaths(sides...), func(out call.Report) error {
		damage, view := c.NewDamageReport(), newComparison(out.Printer, sides[0].Trail.Name(), sides[1].Trail.Name())
		comparison := compare.Comparison{First: sides[0], Second: sides[1], Settings: c.Decoding, Report: view.Add, Damaged: damage.Add}
		if out.Format != "" {
			comparison.Report = differenceWriter(out)
		}
		result, err := comparison.Run(c.Ctx)
		if err != nil {
			return err
		}
		c.Finding = len(result.Differences) > 0
		doubt := cmp.Or(undecided(result), damage.Err())
		if out.Format == "" {
			view.Conclude(result, doubt == nil)
		} else {
			c.Note("%s", comparedStretch(result))
		}
		return cmp.Or(q.Cover(trail.Coverage{}), doubt)
	})
}

func openBoth(c *call.Call, paths []syntax.Path) (sides []trail.Selection, err error) {
	switch {
	case len(paths) == 0:
		return nil, syntax.Errorf("the path of the other trail is missing")
	case len(paths) > 2:
		return nil, syntax.Errorf("%s is a third path; name each trail by its prefix, or by a wildcard in quotes", syntax.Excerpt(paths[2].Value))
	case len(paths) == 1 && c.Trail == nil:
		return nil, call.ErrNotOpen
	case len(paths) == 1:
		sides = append(sides, trail.Selection{Trail: c.Trail, From: c.Trail.Start()})
	}
	for _, path := range paths {
		t, err := c.OpenTrail(path.Value)
		if err != nil {
			return nil, err
		}
		sides = append(sides, trail.Selection{Trail: t, From: t.Start()})
	}
	return sides, nil
}

func undecided(result *compare.Result) error {
	var err error
	for _, why := range slices.Sorted(maps.Keys(result.Undecided)) {
		if more := fmt.Errorf("cannot tell for %s: %s", text.Count(result.Undecided[why], "transaction"), why); err == nil {
			err = more
		} else {
			err = fmt.Errorf("%w; %w", err, more)
		}
	}
	return err
}

func differenceWriter(out call.Report) func(*compare.Difference) error {
	rows := out.Sheet("kind", "csn", "xid", "first", "second")
	return func(d *compare.Difference) error {
		rows.Text(string(d.Kind)).Text(string(d.Transaction().CSN())).OptionalText(d.Transaction().ID())
		for _, tx := range []*trail.Transaction{d.First, d.Second} {
			if tx == nil {
				rows.Null()
			} else {
				rows.PositionCell(tx.Start)
			}
		}
		return rows.End()
	}
}
