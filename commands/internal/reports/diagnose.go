package reports

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/internal/osfile"
	"logdump/trail"
	"logdump/trail/ogg/report"
	"logdump/trail/query/diagnose"
	"logdump/trail/write/tabular"
)

func diagnoseCommand() call.Command {
	return call.Command{
		Names: "DIAGNOSE", Usage: []string{"DIAGNOSE path [GROUP name] " + call.ReportUsage},
		Run: call.Browsing(runDiagnose), Role: call.SetsUp, Takes: call.Paths,
		Summary: "goes from the last abend in a report, ggserr.log or discard file to the row", Example: "DIAGNOSE dirrpt/RSALES.rpt",
		Help: "It leaves the cursor on the first change that can be the cause. " +
			"A folder stands for its ggserr.log, and - for pasted text. GROUP, REPLICAT or EXTRACT picks one process.",
	}
}

type diagnoseArgs struct {
	Path syntax.Path `parser:"@@"`
	call.Destination
	Group syntax.Group `parser:"| ',' | ( 'GROUP' | 'REPLICAT' | 'EXTRACT' ) @@ )*"`
}

// diagnoseAnswer is the answer to one DIAGNOSE.
type diagnoseAnswer struct {
	*call.Browser
	textPath, group string
	found           *report.Report
	trail           *trail.Trail
	// diagnoses has that of the later failure, if any, and then that of the abend.
	diagnoses []diagnosis
}

type diagnosis struct {
	*diagnose.Diagnosis
	// failure is why the trail gave no answer. The reason in the text is shown all the same.
	failure error
}

func runDiagnose(c *call.Browser, args *diagnoseArgs) error {
	textPath, err := findLog(args.Path.Value)
	if err != nil {
		return err
	}
	a := &diagnoseAnswer{Browser: c, textPath: textPath, group: args.Group.Value}
	err = readText(c.Call, textPath, func(r io.Reader) (err error) {
		a.found, err = report.Read(c.Ctx, r, a.group)
		return err
	})
	if err != nil {
		return err
	}
	for _, abend := range []*report.Abend{a.found.Later, a.found.Abend} {
		if err := a.diagnose(abend); err != nil {
			return err
		}
	}
	a.moveToCandidate()
	sources := []string{textPath}
	if a.trail != nil {
		sources = append(sources, a.trail.Paths()...)
	}
	return c.Report(args.Destination, sources, a.write)
}

// findLog returns the ggserr.log of a home or a deployment. Any other path stands for itself.
func findLog(path string) (string, error) {
	if !osfile.IsFolder(path) {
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

// diagnose adds the diagnosis of a failure, if that is not nil.
func (a *diagnoseAnswer) diagnose(abend *report.Abend) error {
	if abend == nil {
		return nil
	}
	d := diagnosis{Diagnosis: &diagnose.Diagnosis{Abend: abend}}
	if diagnose.NeedsTrail(abend) {
		if err := a.checkScript(abend); err != nil {
			return err
		}
		d.failure = a.chooseTrail(abend.Trail)
		if d.failure == nil {
			d.Diagnosis, d.failure = diagnose.Run(a.Ctx, a.trail, a.Cursor, abend, a.Decoding)
		}
	}
	a.diagnoses = append(a.diagnoses, d)
	return a.Ctx.Err()
}

// checkScript refuses to go on in a script where an earlier command's failure leaves in doubt which trail is open.
// An abend with no position is searched for from the cursor, so then the cursor must be certain too.
func (a *diagnoseAnswer) checkScript(abend *report.Abend) error {
	if err := a.Script.CheckMistake("DIAGNOSE"); err != nil || abend.Precision != report.Nowhere {
		return err
	}
	return a.Script.CheckSearch("DIAGNOSE")
}

func (a *diagnoseAnswer) chooseTrail(named string) (err error) {
	if a.Trail == nil && named == "" {
		return errors.New("no trail is open, and the text names none; use OPEN")
	}
	if a.Trail == nil {
		t, err := openNamed(a.Call, named, a.textPath)
		if err != nil {
			return err
		}
		a.Use(t)
	}
	a.trail, err = a.Trail.Whole()
	return err
}

// ofAbend returns the abend's diagnosis, which is empty if the text has no abend.
func (a *diagnoseAnswer) ofAbend() diagnosis {
	if len(a.diagnoses) == 0 {
		return diagnosis{Diagnosis: &diagnose.Diagnosis{Abend: &report.Abend{}}}
	}
	return a.diagnoses[len(a.diagnoses)-1]
}

func (a *diagnoseAnswer) moveToCandidate() {
	d := a.ofAbend()
	if d.failure != nil || d.Count == 0 {
		a.Script.FoundNothing()
		return
	}
	first := d.Candidates[0].Before()
	if _, err := a.Trail.Path(first.Seqno); err != nil {
		a.Use(a.trail)
		a.Remark("opened the whole series, as the change lies in another file")
	}
	a.MoveTo(first)
	a.Reverse = false
}

func (a *diagnoseAnswer) write(out call.Report) error {
	var err error
	switch {
	case out.Format == "":
		err = a.print(out.Printer)
	case a.ofAbend().failure == nil:
		err = diagnosisColumns.Write(out.Writer, out.Format, a.ofAbend().Diagnosis)
		if remark := a.remark(true); remark != "" {
			a.Remark("%s", remark)
		}
	}
	if err != nil {
		return err
	}
	if err := a.Cover(trail.Coverage{}); err != nil {
		return err
	}
	return a.doubt(out.Format != "")
}

// doubt returns an error if the answer is not whole. JSON and CSV have no room for the reasons, so withReasons puts them in the error.
func (a *diagnoseAnswer) doubt(withReasons bool) error {
	if a.found.Unread != "" {
		return fmt.Errorf("cannot tell whether the process failed: the text ends in %.100q, which is not understood", a.found.Unread)
	}
	for _, d := range slices.Backward(a.diagnoses) {
		err := d.failure
		switch {
		case errors.Is(err, diagnose.ErrOtherTrail):
			err = fmt.Errorf("%w; OPEN the trail that INFO shows for the process", err)
		case err != nil:
		case d.Doubt() == nil:
			continue
		case withReasons:
			err = fmt.Errorf("cannot tell %s: %w", openQuestion(d.Diagnosis), d.Doubt())
		default:
			err = fmt.Errorf("cannot tell %s", openQuestion(d.Diagnosis))
		}
		if withReasons || len(a.diagnoses) > 1 {
			return fmt.Errorf("after %q: %w", shortMessage(d.Said[0]), err)
		}
		return err
	}
	return nil
}

func namesTable(d *diagnose.Diagnosis) bool { return d.Table != "" || d.Target != "" }

// openQuestion returns the words that follow "cannot tell".
func openQuestion(d *diagnose.Diagnosis) string {
	if d.BadRecord == nil && (namesTable(d) || d.Count > 0) {
		return "which change failed"
	}
	return "whether the trail is at fault"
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
