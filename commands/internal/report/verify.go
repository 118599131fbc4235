package report

import (
	"logdump/commands/internal/call"
	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/analyze"
	"logdump/trail/export"
)

func verifyCommands() []call.Command {
	return []call.Command{{
		Names: "VERIFY", Usage: []string{"VERIFY [path ...] " + call.ReportUsage}, Run: call.With(runVerify), Takes: call.Paths,
		Summary: "checks the whole open trail, or the files named, and locates each fault", Example: "VERIFY dirdat/aa",
		Help: "The exit status is 3 if it finds one.",
	}}
}

type verifyArgs struct {
	Comma bool `parser:"( @','"`
	call.Destination
	Paths []syntax.Path `parser:"| @@ )*"`
}

func runVerify(c *call.Call, args *verifyArgs) error {
	sources, err := c.Sources(syntax.Paths(args.Paths), c.Start())
	if err != nil {
		return err
	}
	return c.Report(args.Destination, call.SourcePaths(sources...), func(out call.Report) error {
		write := faultWriter(out)
		var v analyze.Verification
		for _, source := range sources {
			if err := v.Verify(c.Ctx, source.Trail, write); err != nil {
				return err
			}
		}
		if v.Faults > 0 {
			c.Finding = true
		}
		if out.Format == "" {
			out.Verification(&v)
			return nil
		}
		for _, remark := range append(v.Remarks, render.NoChecksum) {
			c.Note("%s", remark)
		}
		return nil
	})
}

func faultWriter(out call.Report) func(*analyze.Fault) error {
	if out.Format == "" {
		return func(f *analyze.Fault) error {
			out.Fault(f)
			return out.Err()
		}
	}
	sheet := out.Sheet("file", "seqno", "rba", "length", "kind", "message", "last_before", "first_after")
	neighbour := func(tx *trail.Transaction) export.Cell {
		if tx == nil {
			return export.Null()
		}
		return export.Object(spanColumns(), spanCells(tx)...)
	}
	return func(f *analyze.Fault) error {
		sheet.Row(export.Text(f.Path), export.Int(f.Seqno), export.Int(f.RBA), export.Int(f.Length),
			export.Text(string(f.Kind)), export.Text(f.Message), neighbour(f.Before), neighbour(f.After))
		return sheet.Err()
	}
}
