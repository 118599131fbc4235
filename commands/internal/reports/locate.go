package reports

import (
	"cmp"

	"logdump/commands/internal/call"
	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/ogg"
	"logdump/trail/query/compare"
	"logdump/trail/text"
	"logdump/trail/write/tabular"
)

func locateCommand() call.Command {
	return call.Command{
		Names: "LOCATE", Usage: []string{"LOCATE position IN path [REPLICAT name | EXTRACT name]", "  " + call.ReportUsage},
		Run: call.Browsing(runLocate), Role: call.Answers, Takes: call.Paths,
		Summary: "finds the position in another trail from which reading goes on with the same change", Example: "LOCATE 1:5432 IN remote/rt REPLICAT RSALES",
		Help: "It prints the ALTER command. " +
			"If the other trail lacks the transaction, the answer is the next that it has, marked inexact. " +
			"It fails where no one position is right.",
	}
}

type locateArgs struct {
	At   syntax.Position `parser:"@@ ','?"`
	Path syntax.Path     `parser:"'IN' @@"`
	call.Destination
	Process syntax.Keyword `parser:"| @('REPLICAT' | 'EXTRACT')"`
	Name    syntax.Group   `parser:"  @@ | ',' )*"`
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
	both := []trail.Selection{trail.All(source.Trail), trail.All(other)}
	c.ExpectPasses(1, both...)
	l, err := compare.Locate(c.Ctx, source.Trail, source.From.Position, other)
	if err != nil {
		return err
	}
	remarkOnLocation(c.Call, l, other.Name())
	return c.Report(args.Destination, call.SourcePaths(both...), func(out call.Report) error {
		if out.Format == "" {
			printLocation(out.Printer, l, source.From.Position, other.Name(), cmp.Or(ogg.Kind(args.Process), ogg.Replicat), args.Name.Value)
		} else if err := locationColumns.Write(out.Writer, out.Format, l); err != nil {
			return err
		}
		return c.Cover(trail.Coverage{})
	})
}

var locationColumns = tabular.Columns[*compare.Location]{
	tabular.SeqnoAndRBA("", func(l *compare.Location) trail.Position { return l.Position }),
	tabular.Text("csn", func(l *compare.Location) string { return string(l.Found.CSN()) }),
	tabular.OptionalText("xid", func(l *compare.Location) string { return l.Found.ID() }),
	tabular.Bool("exact", func(l *compare.Location) bool { return l.Exact }),
}

func remarkOnLocation(c *call.Call, l *compare.Location, other string) {
	count := func(s compare.Stretch) string { return text.Count(s.Transactions, "transaction") }
	if l.AtSecondCopy {
		c.Remark("the open trail has second copies at that position, which a reader has had, so the answer lies after them")
	}
	if l.Skipped.Transactions > 0 {
		c.Remark("just before %s, %s has %s that the open trail does not have there. If a pump lost that much, and did not filter it out, start at %s instead",
			l.Position, other, count(l.Skipped), l.Skipped.From)
	}
	if l.DamageBefore != nil {
		c.Remark("damage just before %s may hide transactions that a reader has not had: %s", l.Position, l.DamageBefore)
	}
	if l.StartsLate {
		c.Remark("%s has earlier transactions, which the open trail never had. If a pump lost them, start earlier; COMPARE shows them", other)
	}
	if l.Repeated.Transactions > 0 {
		c.Remark("a stretch after %s comes twice: a reader gets %s a second time, from %s on", l.Position, count(l.Repeated), l.Repeated.From)
	}
	if l.MayRepeat.Transactions > 0 {
		c.Remark("a reader may have had %s that the open trail lacks, and gets them late, from %s on", count(l.MayRepeat), l.MayRepeat.From)
	}
	if l.Lost.Transactions > 0 {
		c.Remark("a reader never gets %s that a restart abandoned, the first at %s", count(l.Lost), l.Lost.From)
	}
	if l.Damage != nil {
		c.Remark("a reader that starts there will meet damage: %s", l.Damage)
	}
}

// printLocation writes LOCATE's answer. Process is REPLICAT or EXTRACT.
func printLocation(p *render.Printer, l *compare.Location, asked trail.Position, other string, process ogg.Kind, name string) {
	if l.Exact {
		p.StyledLine(p.Colors.Strong, "%s is %s in %s", asked, l.Position, other)
	} else {
		p.Hintf("%s has no exact match in %s; the next is %s", asked, other, l.Position)
		p.Field("Lacking", "%s", p.Identity(l.Source))
		if l.Lacking > 1 {
			p.Field("And", "%s after it", text.Count(l.Lacking-1, "more transaction"))
		}
	}
	side := "Starts with"
	if l.AtEnd {
		side = "Just after"
	}
	p.Field(side, "%s", p.Identity(l.Found))
	p.Heading("%s", alterCommand(process, name, l.Position))
	switch {
	case l.Exact:
	case l.SourceIsBehind:
		p.Linef("")
		p.Paragraph("", "It is inexact: the open trail ends or is damaged there, and the other lacks its last transaction before that. A reader has had that one, and misses nothing that the other trail has.")
	default:
		p.Linef("")
		p.Paragraph("", "It is inexact: a reader that starts there never gets what the other trail lacks. That is right if a pump filtered it out. COMPARE shows what it is.")
	}
}
