package reports

import (
	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/query/verify"
	"logdump/trail/write/sheet"
)

func verifyCommands() []call.Command {
	return []call.Command{{
		Names: "VERIFY", Usage: []string{"VERIFY [path ...] " + call.ReportUsage}, Run: call.With(runVerify), Takes: call.Paths,
		Summary: "checks the whole open trail, or the files named, and locates each fault", Example: "VERIFY dirdat/aa",
		Help: "It checks frames, headers, definitions, the lengths of columns, transactions, and that the CSN never goes back. The exit status is 3 if it finds a fault.",
	}}
}

type verifyArgs struct {
	Comma bool `parser:"( @','"`
	call.Destination
	Paths []syntax.Path `parser:"| @@ )*"`
}

func runVerify(c *call.Call, args *verifyArgs) error {
	sources, err := c.Sources(syntax.Paths(args.Paths))
	if err != nil {
		return err
	}
	return c.Report(args.Destination, call.SourcePaths(sources...), func(out call.Report) error {
		write := faultWriter(out)
		v := verify.Verification{Settings: c.Decoding}
		for _, source := range sources {
			if err := v.Verify(c.Ctx, source.Trail, write); err != nil {
				return err
			}
		}
		c.Finding = v.Faults > 0
		if out.Format == "" {
			printVerification(out.Printer, &v)
			return nil
		}
		for _, remark := range append(v.Remarks, noChecksum) {
			c.Note("%s", remark)
		}
		return nil
	})
}

func faultWriter(out call.Report) func(*verify.Fault) error {
	if out.Format == "" {
		return func(f *verify.Fault) error {
			printFault(out.Printer, f)
			return out.Err()
		}
	}
	return faultColumns.NewWriter(out.Writer, out.Format).Write
}

var faultColumns = sheet.Columns[*verify.Fault]{
	sheet.Text("file", func(f *verify.Fault) string { return f.Path }),
	sheet.SeqnoAndRBA("", func(f *verify.Fault) trail.Position { return f.Position }),
	sheet.Int("length", func(f *verify.Fault) int64 { return f.Length }),
	sheet.Text("kind", func(f *verify.Fault) string { return string(f.Kind) }),
	sheet.Text("message", func(f *verify.Fault) string { return f.Message }),
	sheet.Object("last_before", func(f *verify.Fault) *trail.Transaction { return f.Before }, transactionSpan).
		NullIf(func(f *verify.Fault) bool { return f.Before == nil }),
	sheet.Object("first_after", func(f *verify.Fault) *trail.Transaction { return f.After }, transactionSpan).
		NullIf(func(f *verify.Fault) bool { return f.After == nil }),
}
