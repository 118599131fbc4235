package commands

import (
	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/analyze"
	"logdump/trail/export"
)

type verifyArgs struct {
	Comma bool `parser:"( @','"`
	destination
	Paths []syntax.Path `parser:"| @@ )*"`
}

func (s *Session) verify(args *verifyArgs) error {
	sources, err := s.sources(syntax.Paths(args.Paths), s.start())
	if err != nil {
		return err
	}
	return s.report(args.destination, sourcePaths(sources...), func(out report) error {
		write := faultWriter(out)
		var v analyze.Verification
		for _, source := range sources {
			if err := v.Verify(s.ctx, source.Trail, write); err != nil {
				return err
			}
		}
		if v.Faults > 0 {
			s.found()
		}
		if out.format == "" {
			out.Verification(&v)
			return nil
		}
		for _, remark := range append(v.Remarks, render.NoChecksum) {
			s.note("%s", remark)
		}
		return nil
	})
}

func faultWriter(out report) func(*analyze.Fault) error {
	if out.format == "" {
		return func(f *analyze.Fault) error {
			out.Fault(f)
			return out.Err()
		}
	}
	sheet := out.sheet("file", "seqno", "rba", "length", "kind", "message", "last_before", "first_after")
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
