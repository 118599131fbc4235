package commands

import (
	"cmp"
	"context"
	"io"
	"math"
	"os"

	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/trail"
	"logdump/trail/export"
	"logdump/trail/row"
	"logdump/trail/sql"
	"logdump/trail/text"
)

type exportArgs struct {
	Form      syntax.Keyword `parser:"'AS'? @('JSON' | 'CSV' | 'SQL' | 'UNDO')"`
	Dialect   syntax.Keyword `parser:"( 'FOR' @('ORACLE' | 'POSTGRES' | 'POSTGRESQL' | 'MYSQL' | 'MARIADB')"`
	To        *syntax.Path   `parser:"| 'TO' @@"`
	Replace   bool           `parser:"| @'!'"`
	Whole     bool           `parser:"| @'WHOLE'"`
	Overwrite bool           `parser:"| @'OVERWRITE'"`
	Renames   []renameArgs   `parser:"| 'RENAME' @@ ( (?= ',' (?! 'TO' | 'WHOLE' | 'OVERWRITE') ~',' 'TO') ',' @@ )*"`
	N         *syntax.Number `parser:"| ',' | @@ ('RECORD' | 'RECORDS') )*"`
}

type renameArgs struct {
	From syntax.Table `parser:"@@ 'TO'"`
	To   syntax.Table `parser:"@@"`
}

func (a *exportArgs) isScript() bool { return a.Form == "SQL" || a.Form == "UNDO" }

func (a *exportArgs) toFolder() bool {
	return a.To != nil && a.To.Value != "" && os.IsPathSeparator(a.To.Value[len(a.To.Value)-1])
}

func (a *exportArgs) check() error {
	switch {
	case a.Dialect != "" && !a.isScript():
		return syntax.Errorf(`"FOR" applies to SQL and UNDO only`)
	case a.Overwrite && a.Form != "UNDO":
		return syntax.Errorf(`"OVERWRITE" applies to UNDO only; to replace a file, add !`)
	case a.toFolder() && a.Form != "CSV":
		return syntax.Errorf("%s names a folder, and only CSV writes a file for each table", syntax.Excerpt(a.To.Value))
	}
	return a.N.Within(1, math.MaxInt64)
}

func (a *exportArgs) writer() func(context.Context, io.Writer, export.Selection) (export.Outcome, error) {
	options := sql.Options{Dialect: sql.Oracle, Undo: a.Form == "UNDO", Overwrite: a.Overwrite}
	switch a.Dialect {
	case "POSTGRES", "POSTGRESQL":
		options.Dialect = sql.Postgres
	case "MYSQL", "MARIADB":
		options.Dialect = sql.MySQL
	}
	switch a.Form {
	case "JSON":
		return export.JSON
	case "CSV":
		return export.CSV
	}
	return func(ctx context.Context, out io.Writer, s export.Selection) (export.Outcome, error) {
		return export.Script(ctx, out, s, options)
	}
}

func (s *Session) export(args *exportArgs) error {
	if err := args.check(); err != nil {
		return err
	}
	source, err := s.here()
	if err != nil {
		return err
	}
	// A piece of a large value may belong to a row that a script writes, and must then fail the export.
	program, err := s.compile(filter.Options{KeepPieces: args.isScript()}, s.filter, trailsOf(source))
	if err = cmp.Or(err, s.filter.Unambiguous()); err != nil {
		return err
	}
	selection := export.Selection{
		Selection: trail.Selection{
			Trail: source.Trail, From: source.From, Need: program.Need(),
			NewSelector: func() trail.Selector { return program.Matcher().Selector() },
		},
		NewMainSelector: func() trail.Selector { return s.newMatcher(program).Selector() },
		Settings:        s.decoding, Limit: args.N.Or(0), Whole: args.Whole,
	}
	for _, typed := range args.Renames {
		rename, err := export.NewRename(typed.From.Text, typed.From.Match, typed.To.Text)
		if err != nil {
			return syntax.Errorf("%s", err)
		}
		selection.Renames = append(selection.Renames, rename)
	}
	s.remindOfCursor(source)
	if args.Form != "JSON" {
		s.expectPasses(2, source)
	}
	var outcome export.Outcome
	if args.toFolder() {
		err = s.writeFolder(outputFile{args.To.Value, args.Replace, sourcePaths(source)}, func(dir string, permit func([]string) error) (err error) {
			outcome, err = export.CSVFiles(s.ctx, dir, selection, permit)
			return err
		})
	} else {
		err = s.report(destination{To: args.To, Replace: args.Replace}, sourcePaths(source), func(out report) (err error) {
			outcome, err = args.writer()(s.ctx, out.out, selection)
			return err
		})
	}
	if err == nil {
		s.noteOutcome(outcome)
	}
	return err
}

func (s *Session) noteOutcome(o export.Outcome) {
	if o.Cut != nil {
		s.note("the first transaction starts before the cursor, at %s, so part of it may be missing", o.Cut)
	}
	if o.Abandoned > 0 {
		s.note("left out %s of transactions that a restart abandoned; the trail holds them again after it", text.Count(o.Abandoned, "change"))
	}
	for _, omission := range o.Omissions() {
		s.note("%s", omission)
	}
	if o.Uncompared > 0 {
		s.note("floats and large values are not compared, so for %s the script would not notice that one was changed later", text.Count(o.Uncompared, "change"))
	}
	for _, pattern := range o.UnusedRenames {
		s.note("RENAME %s matches no table that was exported", pattern)
	}
	s.noteNoDecoder(o.NoDecoder)
	if o.Raw > 0 {
		s.note("wrote %s as RAW, as they cannot be decoded", text.Count(o.Raw, "change"))
	}
	s.noteDoubtful(o.Doubtful)
	s.mentionUnfinished(o.Unfinished)
	if o.Changes == 0 {
		s.note("there are no changes to export from %s on", s.cursor.Position)
	}
}

func (s *Session) noteNoDecoder(problem string) {
	if problem != "" {
		s.note("some text is written in hex: %s", problem)
	}
}

func (s *Session) noteDoubtful(changes int64) {
	if changes > 0 {
		s.note("for %s, %s", text.Count(changes, "change"), row.ErrDoubtful)
	}
}
