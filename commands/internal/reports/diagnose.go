package reports

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/ogg/report"
	"logdump/trail/query/diagnose"
	"logdump/trail/row"
)

func diagnoseCommands() []call.Command {
	return []call.Command{{
		Names: "DIAGNOSE", Usage: []string{"DIAGNOSE path [GROUP name] " + call.ReportUsage},
		Run: call.Browsing(runDiagnose), Role: call.SetsUp, Takes: call.Paths,
		Summary: "goes from the last abend in a report, ggserr.log or discard file to the row", Example: "DIAGNOSE dirrpt/RSALES.rpt",
		Help: "It shows what failed, the changes that can be the cause, what the trail did to those rows before, and what can be done. " +
			"It leaves the cursor on the first such change, and ignores the filter. With no trail open, it opens the one that the text names. " +
			"The file may be compressed. Pasted text will do, and under -c the path - is standard input. GROUP picks one process out of ggserr.log.",
	}}
}

type diagnoseArgs struct {
	Path  syntax.Path  `parser:"@@"`
	Group syntax.Group `parser:"( 'GROUP' @@"`
	call.Destination
	Comma bool `parser:"| @',' )*"`
}

func runDiagnose(c *call.Browser, args *diagnoseArgs) error {
	group := args.Group.Value
	var found *report.Report
	err := readText(c.Call, args.Path.Value, func(r io.Reader) (err error) {
		found, err = report.Read(c.Ctx, r, group)
		return err
	})
	if err != nil {
		return err
	}
	answer := &diagnosis{Browser: c, found: found, group: group}
	if a := found.Abend; a != nil && !a.RanAgain {
		if err := answer.run(args.Path.Value); err != nil {
			return fmt.Errorf("%s %w", abendBrief(a), err)
		}
	}
	sources := []string{args.Path.Value}
	if answer.trail != nil {
		sources = append(sources, answer.trail.Paths()...)
	}
	return c.Report(args.Destination, sources, answer.write)
}

// diagnosis is the answer to one DIAGNOSE. Its result is nil where there is nothing to diagnose.
type diagnosis struct {
	*call.Browser
	found  *report.Report
	group  string
	trail  *trail.Trail
	result *diagnose.Diagnosis
}

func (d *diagnosis) run(textPath string) (err error) {
	a := d.found.Abend
	if !diagnose.NeedsTrail(a) {
		d.result = &diagnose.Diagnosis{Abend: a}
		return nil
	}
	if err := d.Script.CheckMistake("DIAGNOSE"); err != nil {
		return err
	}
	if err := d.Script.CheckSearch("DIAGNOSE"); err != nil && a.Precision == report.Nowhere {
		return err
	}
	if err := d.chooseTrail(a.Trail, textPath); err != nil {
		return err
	}
	prefix, named := d.trail.Prefix()
	otherName := named && a.Trail != "" && !strings.EqualFold(filepath.Base(prefix), path.Base(a.Trail))
	if otherName {
		d.Note("the text is about the trail %s, and %s is open", a.Trail, prefix)
	}
	d.result, err = diagnose.Run(d.Ctx, d.trail, d.Cursor, a, d.Decoding)
	// A trail of another name may be a copy, but finding no damage in it proves nothing.
	if b := d.result.BadRecord; err == nil && otherName && b != nil && (b.Damage == nil || b.Damage.Kind == trail.InsideRecord) {
		err = fmt.Errorf("%w: this one has another name, and no damage there", diagnose.ErrOtherTrail)
	}
	if errors.Is(err, diagnose.ErrOtherTrail) {
		return fmt.Errorf("%w; OPEN the trail that INFO shows for the process", err)
	} else if err != nil || d.result.Count == 0 {
		return err
	}
	first := d.result.Candidates[0].Before()
	if _, err := d.Trail.Path(first.Seqno); err != nil {
		d.Use(d.trail)
		d.Note("opened the whole series, as the change lies in another file")
	}
	d.MoveTo(first)
	d.Reverse = false
	return nil
}

func (d *diagnosis) chooseTrail(named, textPath string) (err error) {
	if d.Trail == nil && named == "" {
		return errors.New("no trail is open, and the text names none; use OPEN")
	} else if d.Trail == nil {
		t, err := openNamed(d.Call, named, textPath)
		if err != nil {
			return err
		}
		d.Use(t)
	}
	d.trail, err = d.Trail.Whole()
	return err
}

func (d *diagnosis) write(out call.Report) (err error) {
	remarks := []string{otherAbends(d.found.Others)}
	if d.result == nil {
		remarks = slices.Insert(remarks, 0, noAbend(d.found, d.group))
	}
	if d.result == nil || d.result.Count == 0 {
		d.Script.FoundNothing()
	}
	if out.Format != "" {
		err = writeDiagnosis(out, cmp.Or(d.result, &diagnose.Diagnosis{Abend: &report.Abend{}}))
	} else if d.result != nil {
		printAbend(out.Printer, d.result.Abend)
		err = printDiagnosis(out.Printer, d.result, func(c *diagnose.Candidate) error { return d.show(out, c) })
	}
	for i, remark := range remarks {
		switch {
		case remark == "":
		case out.Format != "":
			d.Note("%s", remark)
		case i == 0 && d.result == nil:
			out.Paragraph("", remark)
		default:
			out.Linef("")
			out.Paragraph("", remark)
		}
	}
	return cmp.Or(err, d.doubt())
}

// doubt fails a script whose answer is not whole.
func (d *diagnosis) doubt() error {
	switch r := d.result; {
	case r == nil || r.BadRecord != nil:
	case r.Doubt != nil:
		return fmt.Errorf("cannot tell whether damage hides the change that failed: %w", r.Doubt)
	case r.Count == 0 && (r.Search != nil || r.Table != ""):
		return errors.New("cannot tell which change failed")
	}
	return nil
}

// show writes a candidate as DETAIL VALUES does, with both halves of an update.
func (d *diagnosis) show(out call.Report, c *diagnose.Candidate) error {
	r := d.trail.Reader(trail.WithoutProgress(d.Ctx), c.Before())
	defer r.Close()
	r.Need = trail.NeedChanges
	rec, err := r.Next()
	if err != nil {
		return err
	}
	var change row.Change
	d.Decoder().Decode(rec.Change(), &change)
	display := d.Display
	display.Detail = render.Values
	out.Record(rec, &display, &change)
	return out.Err()
}

func writeDiagnosis(out call.Report, d *diagnose.Diagnosis) error {
	s := out.Sheet("group", "code", "cause", "table", "column", "seqno", "rba", "candidates")
	s.OptionalText(d.Group).OptionalText(d.Code).OptionalText(string(d.Cause)).OptionalText(d.Table).OptionalText(d.Column)
	if d.Transaction != nil {
		s.Position(d.Transaction.Start)
	} else {
		s.Null().Null()
	}
	return s.List(func() {
		for _, c := range d.Candidates {
			s.PositionCell(c.Position)
		}
	}).End()
}
