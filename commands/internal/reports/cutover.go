package reports

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/ogg"
	"logdump/trail/ogg/info"
	"logdump/trail/ogg/params"
	"logdump/trail/query/cutover"
)

func cutoverCommands() []call.Command {
	return []call.Command{{
		Names: "CUTOVER", Usage: []string{"CUTOVER {FROM path | name position [, name position]...} [USING path ...]", "  " + call.ReportUsage},
		Run: call.Browsing(runCutover), Role: call.Answers, Takes: call.Paths,
		Summary: "says where a trail's readers stand, before a split, a merge or a purge", Example: "CUTOVER RSALES 2:32682, RAPP 2:32682",
		Help: "FROM reads the saved output of INFO REPLICAT * and INFO EXTRACT *, with or without SHOWCH or DETAIL; with no trail open, it reports each trail that they read. " +
			"It gives what is pending for each reader, the ALTER command for one Replicat that takes over from them all if that loses and doubles nothing, " +
			"and the files that they have all finished. It deletes nothing, and ignores the filter. " +
			"With USING and their parameter files, only DDL and the tables that a lagging reader maps stand in the way of a merge. " +
			"A Replicat that only INFO ALL lists may read the trail, so then it cannot tell what is consumed or can be purged. Such an Extract, or a group that only USING names, is pointed out. " +
			"The exit status is 3 if the trail is not consumed. Where it cannot tell, it fails.",
	}}
}

type cutoverArgs struct {
	From *syntax.Path `parser:"( 'FROM' @@"`
	call.Destination
	Using   []syntax.Path `parser:"| 'USING' @@ ( ',' | (?! 'AS' | 'TO' | 'FROM' | '!' ) @@ )*"`
	Comma   bool          `parser:"| @','"`
	Readers []typedReader `parser:"| @@ )*"`
}

type typedReader struct {
	Name syntax.Name      `parser:"@@"`
	At   *syntax.Position `parser:"@@?"`
}

// cutoverAnswer is the answer to one CUTOVER.
type cutoverAnswer struct {
	*call.Browser
	files     []*params.File
	processes []*info.Process
	results   []*cutover.Result
	// failures are those of single trails, which leave the others to be reported.
	failures []error
}

func runCutover(c *call.Browser, args *cutoverArgs) (err error) {
	if i := slices.IndexFunc(args.Readers, func(r typedReader) bool { return r.At == nil }); i >= 0 {
		return syntax.Errorf("%s needs a position after it or, if it is the one file of INFO output, FROM before it", syntax.Excerpt(args.Readers[i].Name.Value))
	} else if (args.From == nil) == (len(args.Readers) == 0) {
		return syntax.Errorf("give either FROM and a file, or the readers' names and positions")
	}
	a := &cutoverAnswer{Browser: c}
	if len(args.Using) > 0 {
		if a.files, _, err = params.ReadAll(c.Ctx, "", syntax.Paths(args.Using)...); err != nil {
			return err
		}
	}
	var sources []string
	if args.From == nil {
		err = a.checkTyped(args.Readers)
	} else {
		sources, err = append(sources, args.From.Value), a.checkText(args.From.Value)
	}
	if err != nil {
		return err
	}
	for _, r := range a.results {
		sources = append(sources, r.Trail.Paths()...)
	}
	for _, f := range a.files {
		sources = append(sources, f.Paths...)
	}
	return c.Report(args.Destination, sources, a.write)
}

func (a *cutoverAnswer) checkTyped(typed []typedReader) error {
	source, err := a.SeriesFrom(nil)
	if err != nil {
		return err
	}
	var readers []cutover.Reader
	for _, r := range typed {
		if !ogg.IsGroupName(r.Name.Value) {
			return syntax.Errorf("%s is not the name of a group", syntax.Excerpt(r.Name.Value))
		} else if a.Trail.IsSeries() && r.At.In(0) != r.At.In(1) {
			return syntax.Errorf("the checkpoint of %s needs its sequence number, as in 2:%s", r.Name.Value, r.At.Typed)
		}
		checkpoint, err := a.Position(r.At)
		if err != nil {
			return err
		}
		readers = append(readers, cutover.Reader{Name: strings.ToUpper(r.Name.Value), Checkpoint: checkpoint})
	}
	return a.check(source.Trail, readers, nil)
}

func (a *cutoverAnswer) check(t *trail.Trail, readers []cutover.Reader, writers []cutover.Writer) error {
	oldest := slices.MinFunc(readers, func(x, y cutover.Reader) int { return t.Compare(x.Checkpoint, y.Checkpoint) })
	a.ExpectPasses(1, trail.Selection{Trail: t, From: trail.At(oldest.Checkpoint)})
	cutover.SetMappings(readers, a.files)
	r, err := cutover.Check(a.Ctx, t, readers, writers)
	if err == nil {
		r.SetUnplaced(cutover.FindUnplaced(readers, a.processes, a.files))
		a.results = append(a.results, r)
	}
	return err
}

func (a *cutoverAnswer) checkText(path string) error {
	err := readText(a.Call, path, func(r io.Reader) (err error) {
		a.processes, err = info.Read(r)
		return err
	})
	if err != nil {
		return err
	}
	if a.Trail == nil {
		a.checkNamedTrails(path)
	} else if source, err := a.SeriesFrom(nil); err != nil {
		return err
	} else if _, err := a.checkReaders(source.Trail); err != nil {
		return err
	}
	if len(a.results)+len(a.failures) == 0 && cutover.CompareExtracts(a.processes) == nil {
		what := "a trail"
		if a.Trail != nil {
			what = a.Trail.Name()
		}
		return fmt.Errorf("no process in the text reads %s. %s", what, otherProcesses(a.processes, nil))
	}
	return a.Ctx.Err()
}

func (a *cutoverAnswer) checkReaders(t *trail.Trail) ([]cutover.Reader, error) {
	readers, writers, err := cutover.Select(t, a.processes)
	if err != nil || len(readers) == 0 {
		return nil, err
	}
	return readers, a.check(t, readers, writers)
}

// checkNamedTrails reports each trail once, however many ways the text spells it.
func (a *cutoverAnswer) checkNamedTrails(textPath string) {
	var opened, covered []string
	missing := map[string]error{}
	for _, p := range a.processes {
		if p.Trail == "" || missing[p.Trail] != nil || slices.Contains(covered, p.Trail) {
			continue
		}
		t, err := openNamed(a.Call, p.Trail, textPath)
		if missing[p.Trail] = err; err != nil || slices.Contains(opened, t.Name()) {
			continue
		}
		readers, err := a.checkReaders(t)
		opened, covered = append(opened, t.Name()), append(covered, p.Trail)
		for _, r := range readers {
			covered = append(covered, r.Process.Trail)
		}
		if err != nil {
			a.failures = append(a.failures, err)
		}
	}
	for _, p := range a.processes {
		if err := missing[p.Trail]; err != nil && !slices.Contains(covered, p.Trail) {
			a.failures, covered = append(a.failures, err), append(covered, p.Trail)
		}
	}
}

func (a *cutoverAnswer) write(out call.Report) error {
	others := otherProcesses(a.processes, a.results)
	if out.Format == "" {
		printCutover(out.Printer, a.results, cutover.CompareExtracts(a.processes), others, a.files != nil)
	} else if err := a.writeSheet(out); err != nil {
		return err
	} else if others != "" {
		a.Note("%s", others)
	}
	for _, r := range a.results {
		consumed, doubt := r.Consumed()
		a.Finding = a.Finding || !consumed
		if i := slices.IndexFunc(r.Readers, func(reader *cutover.Standing) bool { return reader.Hidden != nil }); i >= 0 {
			a.failures = append(a.failures, fmt.Errorf("cannot tell all that is pending for %s: %w", r.Readers[i].Name, r.Readers[i].Hidden))
		} else if doubt != nil {
			a.failures = append(a.failures, fmt.Errorf("cannot tell whether %s is consumed: %w", r.Trail.Name(), doubt))
		}
	}
	for _, err := range a.failures {
		a.PrintError(err)
	}
	if len(a.failures) > 0 {
		return call.ErrReported
	}
	return nil
}
