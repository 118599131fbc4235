package reports

import (
	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail/query/summary"
	"logdump/trail/write/sheet"
)

func infoCommand() call.Command {
	return call.Command{
		Names: "INFO", Usage: []string{"INFO [path] " + call.ReportUsage}, Run: call.With(runInfo), Takes: call.Paths,
		Summary: "says what the open trail, or the one named, is: its files, gaps, times, CSNs, writer and database", Example: "INFO",
		Help: "It reads only the ends of the files. VERIFY reads the rest.",
	}
}

type infoArgs struct {
	Comma bool `parser:"( @','"`
	call.Destination
	Paths []syntax.Path `parser:"| @@ )*"`
}

func runInfo(c *call.Call, args *infoArgs) error {
	a, err := wholeTrail(c, syntax.Paths(args.Paths)...)
	if err != nil {
		return err
	}
	return a.report(args.Destination, func(out call.Report) error {
		s, err := summary.Read(c.Ctx, a.source.Trail)
		if err != nil {
			return err
		}
		if out.Format == "" {
			printSummary(out.Printer, a.source.Trail.Name(), s)
			return nil
		}
		c.NoteUnfinishedAgain(s.Unfinished)
		return writeSummary(out, a.source.Trail.Name(), s)
	})
}

func writeSummary(out call.Report, name string, s *summary.Summary) error {
	rows := out.Sheet("trail", "files", "first_seqno", "last_seqno", "bytes", "bytes_estimated", "gaps", "damage",
		"first_time", "first_csn", "last_time", "last_csn", "producer", "host", "release", "compatibility", "database", "charset", "time_zone")
	rows.Text(name).Int(int64(len(s.Files))).Int(int64(s.Files[0].Seqno)).Int(int64(s.Files[len(s.Files)-1].Seqno))
	rows.Int(s.Bytes).Bool(s.Estimated).List(func() {
		for _, m := range s.Files {
			if m.Gap != nil {
				rows.Object([]string{"seqno", "files"}, func() { rows.Int(int64(m.Gap.Seqno)).Int(int64(m.Missing)) })
			}
		}
	}).List(func() {
		for _, d := range s.Damage {
			rows.Object([]string{"seqno", "rba", "kind"}, func() { rows.Position(d.Position).Text(string(d.Kind)) })
		}
	})
	o := s.Newest()
	withEnd(withEnd(rows, s.First), s.Last).OptionalText(o.Producer).OptionalText(o.Host).OptionalText(o.Release)
	if o.Compatibility == 0 {
		rows.Null()
	} else {
		rows.Int(int64(o.Compatibility))
	}
	return rows.OptionalText(o.Database).OptionalText(o.Charset).OptionalText(o.Zone).End()
}

// withEnd gives null for what cannot be told.
func withEnd(row *sheet.Sheet, end summary.End) *sheet.Sheet {
	if end.Time == 0 || end.Doubt {
		return row.Null().Null()
	}
	return row.Time(end.Time).OptionalText(string(end.CSN))
}
