package reports

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/ogg"
	"logdump/trail/ogg/info"
	"logdump/trail/ogg/params"
	"logdump/trail/query/cutover"
	"logdump/trail/write/tabular"
)

func cutoverCommand() call.Command {
	return call.Command{
		Names: "CUTOVER", Usage: []string{"CUTOVER [FROM path] [name {position | ELSEWHERE}, ...] [USING path ...]", "  " + call.ReportUsage},
		Run: call.Browsing(runCutover), Role: call.Answers, Takes: call.Paths,
		Summary: "says where a trail's readers stand, before a split, a merge or a purge", Example: "CUTOVER RSALES 2:32682, RAPP 2:32682",
		Help: "FROM reads the saved output of INFO, or replies of the REST API. " +
			"ELSEWHERE says that a process reads another trail, and USING which tables each maps. " +
			"The status is 3 if the trail is not consumed, and 1 if it cannot tell.",
	}
}

type cutoverArgs struct {
	call.Destination
	From    *syntax.Path  `parser:"| 'FROM' @@"`
	Using   []syntax.Path `parser:"| 'USING' @@ ( ',' | (?! 'AS' | 'TO' | 'FROM' | '!' ) @@ )*"`
	Readers []typedReader `parser:"| ',' | @@ )*"`
}

type typedReader struct {
	Name      syntax.Name      `parser:"@@"`
	Elsewhere bool             `parser:"( @'ELSEWHERE'"`
	At        *syntax.Position `parser:"| @@ )?"`
}

// cutoverAnswer is the answer to one CUTOVER.
type cutoverAnswer struct {
	*call.Browser
	site    cutover.Site
	results []*cutover.Result
	// counted has the processes that are readers of a trail that was checked.
	counted map[*info.Process]bool
	// failures are those of single trails, which leave the others to be reported.
	failures []error
	// sources are the files that were read.
	sources []string
}

func runCutover(c *call.Browser, args *cutoverArgs) error {
	if args.From == nil && len(args.Readers) == 0 {
		return syntax.Errorf("give FROM and a file, or the readers' names and positions")
	}
	a := &cutoverAnswer{Browser: c, counted: map[*info.Process]bool{}}
	for _, typed := range args.Readers {
		if err := a.addTyped(typed); err != nil {
			return err
		}
	}
	if err := a.readFiles(args); err != nil {
		return err
	}
	if c.Trail == nil && len(args.Readers) == 0 {
		a.checkNamedTrails(args.From.Value)
	} else if source, err := a.SeriesFrom(nil); err != nil {
		return err
	} else if err := a.check(source.Trail); err != nil {
		return err
	}
	if err := c.Ctx.Err(); err != nil {
		return err
	}
	if len(a.results)+len(a.failures) == 0 && cutover.PrimaryExtracts(a.site.Processes) == nil {
		return a.noReader()
	}
	return c.Report(args.Destination, a.sources, a.write)
}

func (a *cutoverAnswer) addTyped(typed typedReader) error {
	name := strings.ToUpper(typed.Name.Value)
	switch {
	case typed.At == nil && !typed.Elsewhere:
		return syntax.Errorf("%s needs a position after it or, if it is the one file of INFO output, FROM before it", syntax.Excerpt(typed.Name.Value))
	case !ogg.IsGroupName(name):
		return syntax.Errorf("%s is not the name of a group", syntax.Excerpt(typed.Name.Value))
	case typed.Elsewhere:
		a.site.Elsewhere = append(a.site.Elsewhere, name)
		return nil
	}
	if _, err := a.SeriesFrom(nil); err != nil { // a position needs an open trail
		return err
	}
	if !typed.At.HasFile() && a.Trail.IsSeries() {
		return syntax.Errorf("the checkpoint of %s needs its sequence number, as in 2:%s", typed.Name.Value, typed.At.Typed)
	}
	checkpoint, err := a.Position(typed.At)
	a.site.Typed = append(a.site.Typed, cutover.Reader{Name: name, Checkpoint: checkpoint})
	return err
}

func (a *cutoverAnswer) readFiles(args *cutoverArgs) (err error) {
	if len(args.Using) > 0 {
		a.site.Files, _, err = params.ReadAll(a.Ctx, "", syntax.Paths(args.Using)...)
	}
	if err != nil {
		return err
	}
	for _, f := range a.site.Files {
		a.sources = append(a.sources, f.Paths...)
	}
	if args.From == nil {
		return nil
	}
	a.sources = append(a.sources, args.From.Value)
	return readText(a.Call, args.From.Value, func(r io.Reader) (err error) {
		a.site.Processes, err = info.Read(r)
		return err
	})
}

// check adds a trail's result, if it has readers.
func (a *cutoverAnswer) check(t *trail.Trail) error {
	readers, others, err := a.site.Select(t)
	if err != nil || len(readers) == 0 {
		return err
	}
	for _, r := range readers {
		a.counted[r.Process] = true
	}
	oldest := slices.MinFunc(readers, func(x, y cutover.Reader) int { return t.Compare(x.Checkpoint, y.Checkpoint) })
	a.ExpectPasses(1, trail.Selection{Trail: t, From: trail.At(oldest.Checkpoint)})
	r, err := cutover.Check(a.Ctx, t, readers, others)
	if err != nil {
		return err
	}
	a.results = append(a.results, r)
	a.sources = append(a.sources, t.Paths()...)
	return nil
}

// checkNamedTrails checks each trail that the text's processes read, once, however many ways the text spells it.
func (a *cutoverAnswer) checkNamedTrails(textPath string) {
	opened := map[string]bool{}
	openErrors := map[string]error{} // by the text's name for a trail; nil if it opened
	for _, p := range a.site.Processes {
		if _, tried := openErrors[p.Trail]; tried || p.Trail == "" || a.counted[p] {
			continue
		}
		t, err := openNamed(a.Call, p.Trail, textPath)
		openErrors[p.Trail] = err
		if err != nil || opened[t.Name()] {
			continue
		}
		opened[t.Name()] = true
		if err := a.check(t); err != nil {
			a.failures = append(a.failures, err)
		}
	}
	// A path on another host cannot be opened here. That is no failure if its process was counted as the reader of a trail that could.
	for _, p := range a.site.Processes {
		if err := openErrors[p.Trail]; err != nil && !a.counted[p] {
			a.failures = append(a.failures, err)
			delete(openErrors, p.Trail)
		}
	}
}

func (a *cutoverAnswer) noReader() error {
	if slices.ContainsFunc(a.site.Processes, func(p *info.Process) bool { return !p.OnlyListed }) {
		what := "a trail"
		if a.Trail != nil {
			what = a.Trail.Name()
		}
		return fmt.Errorf("no process in the text reads %s. %s", what, a.otherProcesses())
	}
	if len(a.site.Processes) == 0 {
		return syntax.Errorf("no reader of this trail is named")
	}
	return errors.New("cannot tell: the text only lists processes, as INFO ALL does; add the output of INFO REPLICAT * and INFO EXTRACT *, or type the readers' names and positions")
}

func (a *cutoverAnswer) write(out call.Report) error {
	if out.Format == "" {
		a.print(out.Printer)
	} else if err := a.writeColumns(out); err != nil {
		return err
	}
	for _, r := range a.results {
		consumed, _ := r.Consumed()
		a.Finding = a.Finding || !consumed
		if err := cutoverFailure(r); err != nil {
			a.failures = append(a.failures, err)
		}
	}
	if err := a.Cover(trail.Coverage{}); err != nil {
		return err
	}
	for _, err := range a.failures {
		a.PrintError(err)
	}
	if len(a.failures) > 0 {
		return call.ErrReported
	}
	return nil
}

// cutoverFailure returns what cannot be told of a trail, or nil.
func cutoverFailure(r *cutover.Result) error {
	for _, s := range r.Readers {
		if s.Hidden != nil {
			return fmt.Errorf("cannot tell all that is pending for %s: %w", s.Name, s.Hidden)
		}
	}
	if _, doubt := r.Consumed(); doubt != nil {
		return fmt.Errorf("cannot tell whether %s is consumed: %s", r.Trail.Name(), withRemedy(doubt))
	}
	for _, s := range r.Readers {
		if errors.Is(s.Obstacle, cutover.ErrMayLag) {
			return fmt.Errorf("cannot tell whether there can be a merge: %s %w", s.Name, s.Obstacle)
		}
	}
	return nil
}

// mayBeShort is true where damage may have cut a count short. Such a count must not look like an answer.
func mayBeShort(s *cutover.Standing) bool { return s.Hidden != nil }

var (
	readerColumns = tabular.Columns[*cutover.Standing]{
		tabular.Text("name", func(s *cutover.Standing) string { return s.Name }),
		tabular.SeqnoAndRBA("", func(s *cutover.Standing) trail.Position { return s.Checkpoint }),
		tabular.Int("records", func(s *cutover.Standing) int64 { return s.Pending.Records }).NullIf(mayBeShort),
		tabular.Int("transactions", func(s *cutover.Standing) int64 { return s.Pending.Transactions.N }).NullIf(mayBeShort),
		tabular.Bool("mid_transaction", func(s *cutover.Standing) bool { return s.Pending.Inside != nil }),
	}
	readerChanges = tabular.Int("changes", func(s *cutover.Standing) int64 { return s.Pending.Changes }).NullIf(mayBeShort)

	cutoverTrail = tabular.Text("trail", func(r *cutover.Result) string {
		if prefix, ok := r.Trail.Prefix(); ok {
			return prefix
		}
		return r.Trail.Name()
	})
	verdictColumns = tabular.Columns[*cutover.Result]{
		tabular.Bool("consumed", func(r *cutover.Result) bool {
			consumed, _ := r.Consumed()
			return consumed
		}).NullIf(func(r *cutover.Result) bool {
			_, doubt := r.Consumed()
			return doubt != nil
		}),
		tabular.Position("merge", func(r *cutover.Result) trail.Position { return *r.Merge() }).
			NullIf(func(r *cutover.Result) bool { return r.Merge() == nil }),
		tabular.Texts("purgeable", func(r *cutover.Result) (names []string) {
			for _, path := range r.Purgeable {
				names = append(names, filepath.Base(path))
			}
			return names
		}),
	}

	// JSON has an object for each trail, and CSV a row for each reader.
	cutoverJSON = slices.Concat(tabular.Columns[*cutover.Result]{
		cutoverTrail,
		tabular.Objects("readers", func(r *cutover.Result) []*cutover.Standing { return r.Readers }, append(slices.Clone(readerColumns), readerChanges)),
	}, verdictColumns)
	cutoverCSV = tabular.Columns[readerRow]{
		tabular.Inline(readerRow.result, tabular.Columns[*cutover.Result]{cutoverTrail}),
		tabular.Inline(readerRow.reader, readerColumns),
		tabular.Inline(readerRow.result, verdictColumns),
		tabular.Inline(readerRow.reader, tabular.Columns[*cutover.Standing]{readerChanges}),
	}
)

type readerRow struct {
	*cutover.Result
	*cutover.Standing
}

func (r readerRow) result() *cutover.Result   { return r.Result }
func (r readerRow) reader() *cutover.Standing { return r.Standing }

// writeColumns also remarks on the conditions that the text form has beside its verdicts.
func (a *cutoverAnswer) writeColumns(out call.Report) error {
	var rows []readerRow
	var notes []string
	for _, r := range a.results {
		for _, s := range r.Readers {
			rows = append(rows, readerRow{r, s})
		}
		// With a doubt about Consumed, the command fails and says why.
		if _, doubt := r.Consumed(); doubt == nil && r.PurgeDoubt() != nil {
			notes = append(notes, fmt.Sprintf("Cannot tell which files of %s can be purged: %s.", r.Trail.Name(), withRemedy(r.PurgeDoubt())))
		}
		notes = append(notes, conditions(r)...)
	}
	if others := a.otherProcesses(); others != "" {
		notes = append(notes, others)
	}
	if len(notes) > 0 {
		a.Remark("%s", strings.Join(notes, " "))
	}
	if out.Format == tabular.CSV {
		return cutoverCSV.Write(out.Writer, out.Format, rows...)
	}
	return cutoverJSON.Write(out.Writer, out.Format, a.results...)
}
