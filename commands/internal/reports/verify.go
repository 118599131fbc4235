package reports

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/internal/osfile"
	"logdump/trail"
	"logdump/trail/query/verify"
	"logdump/trail/text"
	"logdump/trail/write/tabular"
)

// noChecksum is what no verification can rule out.
const noChecksum = "The format has no checksum, so a changed value, or whole records cut out or repeated, may not be seen."

func verifyCommand() call.Command {
	return call.Command{
		Names: "VERIFY", Usage: []string{"VERIFY [path ...] " + call.ReportUsage}, Run: call.With(runVerify), Takes: call.Paths,
		Summary: "checks the open trail, those named, or all in a folder or home, and locates each fault", Example: "VERIFY dirdat/aa",
		Help: "It checks frames, headers, definitions and column lists, and that no transaction is broken, lost in a restart, repeated or late. A fault gives status 3.",
	}
}

type verifyArgs struct {
	call.Destination
	Paths []syntax.Path `parser:"| ',' | @@ )*"`
}

func runVerify(c *call.Call, args *verifyArgs) error {
	paths := syntax.Paths(args.Paths)
	trails, err := everyTrail(c, paths)
	if err != nil {
		return err
	}
	var sources []trail.Selection
	for _, t := range trails {
		t.SetKeys(c.Decoding.Keys)
		sources = append(sources, trail.All(t))
	}
	c.ExpectPasses(1, sources...)
	var all verification
	err = c.Report(args.Destination, call.SourcePaths(sources...), func(out call.Report) (err error) {
		all, err = verifyEach(c, trails, faultWriter(out))
		if err != nil {
			return err
		}
		c.Finding = all.Faults > 0
		if out.Format == "" {
			all.print(out.Printer, trails, slices.ContainsFunc(paths, osfile.IsFolder))
			return nil
		}
		for _, remark := range slices.Concat(all.doubts, all.Remarks, []string{noChecksum}) {
			c.Remark("%s", remark)
		}
		return c.Cover(trail.Coverage{})
	})
	if err != nil || c.Finding {
		return err
	}
	return all.unsure
}

// verification sums up the results of several trails.
type verification struct {
	verify.Result
	// doubts says where a trail goes on in a file that is not here, and where values are not understood.
	doubts []string
	// unsure says why finding no fault is no all-clear, or is nil.
	unsure error
}

func verifyEach(c *call.Call, trails []*trail.Trail, report func(*verify.Fault) error) (all verification, err error) {
	for _, t := range trails {
		one, err := verify.Verify(c.Ctx, t, c.Decoding, report)
		if err != nil {
			return all, err
		}
		all.Files += one.Files
		all.Records += one.Records
		all.Transactions += one.Transactions
		all.Faults += one.Faults
		where := ""
		if len(trails) > 1 {
			where = "in " + shortTrailName(t) + ", "
		}
		for _, remark := range one.Remarks {
			all.Remarks = append(all.Remarks, where+remark)
		}
		if one.Misfits > 0 {
			all.unsure = errors.New("cannot tell whether such values are damage, or in a form that is not known here; DETAIL VALUES shows them")
			all.doubts = append(all.doubts, fmt.Sprintf("%svalues do not fit their types in %s, the first at %s", where, text.Count(one.Misfits, "record"), one.FirstMisfit))
		}
		if next := one.MissingNext; next != nil {
			all.doubts = append(all.doubts, where+next.String())
			if next.IsEmpty || next.IsEarlyCopy { // a copy of closed files merely lacks the next
				all.unsure = errors.New("cannot tell what the trail's end has lost")
			}
		}
	}
	return all, nil
}

var faultColumns = tabular.Columns[*verify.Fault]{
	tabular.Text("file", func(f *verify.Fault) string { return f.Path }),
	tabular.SeqnoAndRBA("", func(f *verify.Fault) trail.Position { return f.Position }),
	tabular.Int("length", func(f *verify.Fault) int64 { return f.Length }),
	tabular.Text("kind", func(f *verify.Fault) string { return string(f.Kind) }),
	tabular.Text("message", func(f *verify.Fault) string { return f.Message }),
	tabular.Object("last_before", func(f *verify.Fault) *trail.Transaction { return f.Before }, transactionSpan).
		NullIf(func(f *verify.Fault) bool { return f.Before == nil }),
	tabular.Object("first_after", func(f *verify.Fault) *trail.Transaction { return f.After }, transactionSpan).
		NullIf(func(f *verify.Fault) bool { return f.After == nil }),
}

func faultWriter(out call.Report) func(*verify.Fault) error {
	if out.Format != "" {
		return faultColumns.NewWriter(out.Writer, out.Format).Write
	}
	return func(f *verify.Fault) error {
		printFault(out.Printer, f)
		return out.Err()
	}
}

func printFault(p *render.Printer, f *verify.Fault) {
	extent := ""
	if f.Length > 0 {
		extent = ", " + text.Count(f.Length, "byte")
	}
	p.Alertf("Fault in %s at RBA %d (%s)%s", f.Path, f.RBA, f.Position, extent)
	p.Field("Cause", "%s", f.Message)
	p.Field("Before it", "%s", wholeTransaction(p, f.Before))
	p.Field("After it", "%s", wholeTransaction(p, f.After))
	p.Linef("")
}

func wholeTransaction(p *render.Printer, tx *trail.Transaction) string {
	if tx == nil {
		return "no whole transaction found in what was checked"
	}
	return fmt.Sprintf("transaction %s to %s, CSN %s, %s", tx.Start, tx.End, cmp.Or(tx.CSN(), "unknown"), p.Clock.Seconds(tx.Time))
}

// print names the trails of a folder even if there is just one, as a home may have others outside its dirdat.
func (v verification) print(p *render.Printer, trails []*trail.Trail, ofFolder bool) {
	found, color := "No faults", p.Colors.Insert
	if v.Faults > 0 {
		found, color = text.Count(v.Faults, "fault"), p.Colors.Alert
	}
	found += " in " + text.Count(v.Files, "file")
	if v.doubts != nil {
		found += ", but " + strings.Join(v.doubts, ", and ")
		color = p.Colors.Alert
	}
	p.StyledLine(color, "%s: %s, %s", found, text.Count(v.Records, "record"), text.Count(v.Transactions, "whole transaction"))
	if len(trails) > 1 || ofFolder {
		var names []string
		for _, t := range trails {
			names = append(names, shortTrailName(t))
		}
		p.Paragraph("", fmt.Sprintf("Checked %s: %s", text.Count(len(trails), "trail"), strings.Join(names, ", ")))
	}
	for _, remark := range v.Remarks {
		p.Linef("Note: %s", remark)
	}
	p.Paragraph("", noChecksum)
}
