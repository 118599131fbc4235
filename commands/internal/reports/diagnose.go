package reports

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/ogg/report"
	"logdump/trail/query/diagnose"
	"logdump/trail/row"
	"logdump/trail/write/tabular"
)

func diagnoseCommands() []call.Command {
	return []call.Command{{
		Names: "DIAGNOSE", Usage: []string{"DIAGNOSE path [GROUP name] " + call.ReportUsage},
		Run: call.Browsing(runDiagnose), Role: call.SetsUp, Takes: call.Paths,
		Summary: "goes from the last abend in a report, ggserr.log or discard file to the row", Example: "DIAGNOSE dirrpt/RSALES.rpt",
		Help: "It leaves the cursor on the first change that can be the cause. " +
			"A folder stands for its ggserr.log, and - for pasted text. GROUP picks one process.",
	}}
}

type diagnoseArgs struct {
	Path syntax.Path `parser:"@@"`
	call.Destination
	Group syntax.Group `parser:"| ',' | 'GROUP' @@ )*"`
}

// diagnosis is the answer to one DIAGNOSE.
type diagnosis struct {
	*call.Browser
	group string
	found *report.Report
	trail *trail.Trail
	// result has an empty Abend where there is nothing to diagnose.
	result *diagnose.Diagnosis
	// failure is why the trail gave no answer. The reason in the text is shown all the same.
	failure error
}

func runDiagnose(c *call.Browser, args *diagnoseArgs) error {
	textPath, err := logIn(args.Path.Value)
	if err != nil {
		return err
	}
	d := &diagnosis{Browser: c, group: args.Group.Value, result: &diagnose.Diagnosis{Abend: &report.Abend{}}}
	err = readText(c.Call, textPath, func(r io.Reader) (err error) {
		d.found, err = report.Read(c.Ctx, r, d.group)
		return err
	})
	if err != nil {
		return err
	}
	if a := d.found.Abend; a != nil {
		d.result.Abend = a
	}
	if diagnose.NeedsTrail(d.result.Abend) {
		if err := d.checkScript(); err != nil {
			return err
		}
		d.failure = d.lookInTrail(textPath)
	}
	if c.Ctx.Err() != nil {
		return c.Ctx.Err()
	}
	if d.result.Count == 0 {
		c.Script.FoundNothing()
	}
	sources := []string{textPath}
	if d.trail != nil {
		sources = append(sources, d.trail.Paths()...)
	}
	return c.Report(args.Destination, sources, d.write)
}

// logIn returns the ggserr.log of a home or a deployment. Any other path stands for itself.
func logIn(path string) (string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return path, nil
	}
	for _, name := range []string{"ggserr.log", "var/log/ggserr.log"} {
		log := filepath.Join(path, filepath.FromSlash(name))
		if _, err := os.Stat(log); err == nil {
			return log, nil
		}
	}
	return "", fmt.Errorf("%s has no ggserr.log, and no var/log/ggserr.log; name a home, a deployment or a file", path)
}

// checkScript refuses after a failure that leaves in doubt which trail is open, or the cursor that a search would start from.
func (d *diagnosis) checkScript() error {
	if err := d.Script.CheckMistake("DIAGNOSE"); err != nil || d.result.Precision != report.Nowhere {
		return err
	}
	return d.Script.CheckSearch("DIAGNOSE")
}

func (d *diagnosis) lookInTrail(textPath string) error {
	a := d.result.Abend
	if err := d.chooseTrail(a.Trail, textPath); err != nil {
		return err
	}
	result, err := diagnose.Run(d.Ctx, d.trail, d.Cursor, a, d.Decoding)
	d.result = result
	if result.OtherName {
		d.Remark("the text is about the trail %s, and %s is open", a.Trail, d.trail.Name())
	}
	// A trail of another name may be a copy, but finding no damage in it proves nothing.
	foundNoDamage := result.BadRecord != nil && !result.BadRecord.IsDamage()
	if err == nil && result.OtherName && foundNoDamage {
		err = fmt.Errorf("%w: this one has another name, and no damage there", diagnose.ErrOtherTrail)
	}
	if errors.Is(err, diagnose.ErrOtherTrail) {
		return fmt.Errorf("%w; OPEN the trail that INFO shows for the process", err)
	}
	if err != nil || result.Count == 0 {
		return err
	}
	first := result.Candidates[0].Before()
	if _, err := d.Trail.Path(first.Seqno); err != nil {
		d.Use(d.trail)
		d.Remark("opened the whole series, as the change lies in another file")
	}
	d.MoveTo(first)
	d.Reverse = false
	return nil
}

func (d *diagnosis) chooseTrail(named, textPath string) (err error) {
	if d.Trail == nil && named == "" {
		return errors.New("no trail is open, and the text names none; use OPEN")
	}
	if d.Trail == nil {
		t, err := openNamed(d.Call, named, textPath)
		if err != nil {
			return err
		}
		d.Use(t)
	}
	d.trail, err = d.Trail.Whole()
	return err
}

func (d *diagnosis) write(out call.Report) error {
	var err error
	switch {
	case out.Format != "" && d.failure == nil:
		err = diagnosisColumns.Write(out.Writer, out.Format, d.result)
		if remark := d.remark(); remark != "" {
			d.Remark("%s", remark)
		}
	case out.Format == "":
		err = d.print(out.Printer)
	}
	if err != nil {
		return err
	}
	if err := d.Cover(trail.Coverage{}); err != nil {
		return err
	}
	return d.doubt(out.Format != "")
}

// doubt fails a script whose answer is not whole. Where the output has no room for the reason, the error quotes it.
func (d *diagnosis) doubt(withReason bool) error {
	r := d.result
	err := d.failure
	switch {
	case err != nil:
	case d.found.Unread != "":
		return fmt.Errorf("cannot tell whether the process failed: the text ends in %.100q, which is not understood", d.found.Unread)
	case d.found.Abend == nil || r.IsSettled():
		return nil
	case r.Doubt != nil:
		err = fmt.Errorf("cannot tell whether damage hides the change that failed: %w", r.Doubt)
	case r.Table+r.Target != "" || r.Count > 0:
		err = errors.New("cannot tell which change failed")
	default:
		err = errors.New("cannot tell whether the trail is at fault")
	}
	if withReason {
		return fmt.Errorf("after %q: %w", shortMessage(r.Said[0]), err)
	}
	return err
}

// printChange writes a candidate as DETAIL VALUES does, with both halves of an update, and who made it.
func (d *diagnosis) printChange(p *render.Printer, c *diagnose.Candidate) error {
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
	display.Detail, display.UserTokens = render.Values, render.Off
	p.Record(rec, &display, &change)
	var tokens []string
	for name, value := range change.UserTokens.All() {
		tokens = append(tokens, fmt.Sprintf("%s = %s", name, render.ValueText(row.Value{Kind: row.Text, Bytes: value})))
	}
	if tokens != nil {
		p.Paragraph("User tokens: ", strings.Join(tokens, ", "))
	}
	return p.Err()
}

var diagnosisColumns = tabular.Columns[*diagnose.Diagnosis]{
	tabular.OptionalText("group", func(d *diagnose.Diagnosis) string { return d.Group }),
	tabular.OptionalText("code", func(d *diagnose.Diagnosis) string { return d.Code }),
	tabular.OptionalText("cause", func(d *diagnose.Diagnosis) string { return string(d.Cause) }),
	tabular.OptionalText("table", func(d *diagnose.Diagnosis) string { return d.Table }),
	tabular.OptionalText("column", func(d *diagnose.Diagnosis) string { return d.Column }),
	tabular.SeqnoAndRBA("", func(d *diagnose.Diagnosis) trail.Position { return d.Candidates[0].Transaction.Start }).
		NullIf(func(d *diagnose.Diagnosis) bool { return d.Count == 0 || d.Candidates[0].Transaction == nil }),
	tabular.Positions("candidates", func(d *diagnose.Diagnosis) (positions []trail.Position) {
		for _, c := range d.Candidates {
			positions = append(positions, c.Position)
		}
		return positions
	}),
}
