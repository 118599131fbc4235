package outage

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/cutover"
	"logdump/trail/ogg"
	"logdump/trail/ogg/info"
	"logdump/trail/ogg/params"
)

func cutoverCommands() []call.Command {
	return []call.Command{{
		Names: "CUTOVER", Usage: []string{"CUTOVER {FROM path | name position [, name position]...} [USING path ...]", "  " + call.ReportUsage},
		Run: call.With(runCutover), Role: call.Answers, Takes: call.Paths,
		Summary: "says where a trail's readers stand, before a split, a merge or a purge", Example: "CUTOVER RSALES 2:32682, RAPP 2:32682",
		Help: "FROM reads the saved output of INFO REPLICAT * and INFO EXTRACT *, with or without SHOWCH or DETAIL; with no trail open, it reports each trail that they read. " +
			"It gives what is pending for each reader, the ALTER command for one Replicat that takes over from them all if that loses and doubles nothing, " +
			"and the files that they have all finished. It deletes nothing, and ignores the filter. " +
			"With USING and their parameter files, only DDL and the tables that a lagging reader maps stand in the way of a merge. " +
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

// site is the answer to one CUTOVER.
type site struct {
	*call.Call
	files     []*params.File
	processes []*info.Process
	results   []*cutover.Result
	// failures are those of single trails, which leave the others to be reported.
	failures []error
}

func runCutover(c *call.Call, args *cutoverArgs) (err error) {
	if i := slices.IndexFunc(args.Readers, func(r typedReader) bool { return r.At == nil }); i >= 0 {
		return syntax.Errorf("%s needs a position after it or, if it is the one file of INFO output, FROM before it", syntax.Excerpt(args.Readers[i].Name.Value))
	} else if (args.From == nil) == (len(args.Readers) == 0) {
		return syntax.Errorf("give either FROM and a file, or the readers' names and positions")
	}
	s := &site{Call: c}
	if len(args.Using) > 0 {
		if s.files, err = params.ReadAll(syntax.Paths(args.Using)...); err != nil {
			return err
		}
	}
	var sources []string
	if args.From == nil {
		err = s.checkTyped(args.Readers)
	} else {
		sources, err = append(sources, args.From.Value), s.checkText(args.From.Value)
	}
	if err != nil {
		return err
	}
	for _, r := range s.results {
		sources = append(sources, r.Trail.Paths()...)
	}
	for _, f := range s.files {
		sources = append(sources, f.Paths...)
	}
	return c.Report(args.Destination, sources, s.write)
}

func (s *site) checkTyped(typed []typedReader) error {
	source, err := s.InSeries(nil)
	if err != nil {
		return err
	}
	var readers []cutover.Reader
	for _, r := range typed {
		if !ogg.IsGroupName(r.Name.Value) {
			return syntax.Errorf("%s is not the name of a group", syntax.Excerpt(r.Name.Value))
		} else if s.Trail.IsSeries() && r.At.In(0) != r.At.In(1) {
			return syntax.Errorf("the checkpoint of %s needs its sequence number, as in 2:%s", r.Name.Value, r.At.Typed)
		}
		checkpoint, err := s.Position(r.At)
		if err != nil {
			return err
		}
		readers = append(readers, cutover.Reader{Name: strings.ToUpper(r.Name.Value), Checkpoint: checkpoint})
	}
	return s.check(source.Trail, readers, nil)
}

func (s *site) check(t *trail.Trail, readers []cutover.Reader, writers []cutover.Writer) error {
	oldest := slices.MinFunc(readers, func(a, b cutover.Reader) int { return t.Compare(a.Checkpoint, b.Checkpoint) })
	s.ExpectPasses(1, trail.Selection{Trail: t, From: trail.At(oldest.Checkpoint)})
	cutover.Use(readers, s.files)
	r, err := cutover.Check(s.Ctx, t, readers, writers)
	if err == nil {
		s.results = append(s.results, r)
	}
	return err
}

func (s *site) checkText(path string) error {
	err := readText(s.Call, path, func(r io.Reader) (err error) {
		s.processes, err = info.Read(r)
		return err
	})
	if err != nil {
		return err
	}
	if s.Trail == nil {
		s.checkNamedTrails(path)
	} else if source, err := s.InSeries(nil); err != nil {
		return err
	} else if _, err := s.checkReaders(source.Trail); err != nil {
		return err
	}
	if len(s.results)+len(s.failures) == 0 && cutover.CompareExtracts(s.processes) == nil {
		what := "a trail"
		if s.Trail != nil {
			what = s.Trail.Name()
		}
		return fmt.Errorf("no process in the text reads %s. %s", what, render.OtherProcesses(s.processes, nil))
	}
	return s.Ctx.Err()
}

func (s *site) checkReaders(t *trail.Trail) ([]cutover.Reader, error) {
	readers, writers, err := cutover.Select(t, s.processes)
	if err != nil || len(readers) == 0 {
		return nil, err
	}
	return readers, s.check(t, readers, writers)
}

// checkNamedTrails reports each trail once, however many ways the text spells it.
func (s *site) checkNamedTrails(textPath string) {
	var opened, covered []string
	missing := map[string]error{}
	for _, p := range s.processes {
		if p.Trail == "" || missing[p.Trail] != nil || slices.Contains(covered, p.Trail) {
			continue
		}
		t, err := openNamed(s.Call, p.Trail, textPath)
		if missing[p.Trail] = err; err != nil || slices.Contains(opened, t.Name()) {
			continue
		}
		readers, err := s.checkReaders(t)
		opened, covered = append(opened, t.Name()), append(covered, p.Trail)
		for _, r := range readers {
			covered = append(covered, r.Process.Trail)
		}
		if err != nil {
			s.failures = append(s.failures, err)
		}
	}
	for _, p := range s.processes {
		if err := missing[p.Trail]; err != nil && !slices.Contains(covered, p.Trail) {
			s.failures, covered = append(s.failures, err), append(covered, p.Trail)
		}
	}
}

func (s *site) write(out call.Report) error {
	others := render.OtherProcesses(s.processes, s.results)
	if out.Format == "" {
		out.Site(s.results, cutover.CompareExtracts(s.processes), others, s.files != nil)
	} else if err := s.writeSheet(out); err != nil {
		return err
	} else if others != "" {
		s.Note("%s", others)
	}
	for _, r := range s.results {
		consumed, doubt := r.Consumed()
		s.Finding = s.Finding || !consumed
		if i := slices.IndexFunc(r.Readers, func(s *cutover.Standing) bool { return s.Hidden != nil }); i >= 0 {
			s.failures = append(s.failures, fmt.Errorf("cannot tell all that is pending for %s: %w", r.Readers[i].Name, r.Readers[i].Hidden))
		} else if doubt != nil {
			s.failures = append(s.failures, fmt.Errorf("cannot tell whether %s is consumed: %w", r.Trail.Name(), doubt))
		}
	}
	for _, err := range s.failures {
		s.PrintError(err)
	}
	if len(s.failures) > 0 {
		return call.ErrReported
	}
	return nil
}
