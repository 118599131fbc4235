package reports

import (
	"cmp"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/ogg"
	"logdump/trail/query/compare"
	"logdump/trail/text"
)

func locateCommands() []call.Command {
	return []call.Command{{
		Names: "LOCATE", Usage: []string{"LOCATE position IN path [REPLICAT name | EXTRACT name]", "  " + call.ReportUsage},
		Run: call.Browsing(runLocate), Role: call.Answers, Takes: call.Paths,
		Summary: "finds the position in another trail from which reading goes on with the same change", Example: "LOCATE 1:5432 IN remote/rt REPLICAT RSALES",
		Help: "It prints the ALTER command for it. A position at the trail's end, or where damage starts, maps to the byte after the transaction before it. " +
			"If the other trail lacks the transaction, as after a pump's filter, the answer is the next that it has, and is marked inexact.\n" +
			"It fails if the other trail starts later, ends earlier or holds the transaction twice, and for a position inside a transaction or in a stretch that came twice.",
	}}
}

type locateArgs struct {
	At      syntax.Position `parser:"@@ ','?"`
	Path    syntax.Path     `parser:"'IN' @@"`
	Process syntax.Keyword  `parser:"( @('REPLICAT' | 'EXTRACT')"`
	Name    syntax.Group    `parser:"  @@"`
	call.Destination
	Comma bool `parser:"| @',' )*"`
}

func runLocate(c *call.Browser, args *locateArgs) error {
	source, err := c.SeriesFrom([]syntax.Position{args.At})
	if err != nil {
		return err
	}
	other, err := c.OpenTrail(args.Path.Value)
	if err == nil {
		other, err = other.Whole() // the transaction may come again in a file that was not named
	}
	if err != nil {
		return err
	}
	target := trail.Selection{Trail: other, From: other.Start()}
	c.ExpectPasses(1, trail.Selection{Trail: source.Trail, From: source.Trail.Start()}, target)
	l, err := compare.Locate(c.Ctx, source.Trail, source.From.Position, other)
	if err != nil {
		return err
	}
	if l.Between > 0 {
		defer c.Note("just before %s, %s has %s that the open trail does not have there. If a pump lost that much, and did not filter it out, start at %s instead; COMPARE shows what it is",
			l.Position, other.Name(), text.Count(l.Between, "transaction"), l.Passed.End)
	}
	if l.Damage != nil {
		defer c.Note("a reader that starts there will meet damage: %s", l.Damage)
	}
	return c.Report(args.Destination, call.SourcePaths(source, target), func(out call.Report) error {
		if out.Format == "" {
			printLocation(out.Printer, l, source.From.Position, other.Name(), cmp.Or(ogg.Kind(args.Process), ogg.Replicat), args.Name.Value)
			return nil
		}
		row := out.Sheet("seqno", "rba", "csn", "xid", "exact")
		return row.Position(l.Position).Text(string(l.Found.CSN())).OptionalText(l.Found.ID()).Bool(l.Exact).End()
	})
}
