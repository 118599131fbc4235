package reports

import (
	"cmp"
	"context"
	"io"
	"math"
	"os"

	"logdump/commands/internal/call"
	"logdump/commands/internal/outfile"
	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/text"
	"logdump/trail/write/export"
	"logdump/trail/write/sql"
)

func exportCommands() []call.Command {
	return []call.Command{{
		Names: "EXPORT",
		Usage: []string{"EXPORT JSON|CSV|SQL|UNDO [FOR ORACLE|POSTGRES|MYSQL] [WHOLE] [OVERWRITE]", "  [RENAME from TO to [, from TO to]...] [n RECORDS] [TO path [!]]"},
		Run:   call.With(runExport), Role: call.Answers, Summary: "writes the changes that pass the filter, from the cursor on", Example: "EXPORT JSON RENAME SALES.* TO DW.* 2 RECORDS",
		Help: "CSV takes one table, or writes a file for each TO folder/. SQL replays the changes and UNDO reverts them, last first. Both refuse where they would have to guess, " +
			"and their scripts stop unless each change finds one row. UNDO also stops where a value that it would revert was changed later, unless OVERWRITE is typed. " +
			"WHOLE takes every change of each transaction that has a match. RENAME gives tables other names, as MAP does.",
	}}
}

type exportArgs struct {
	Form      syntax.Keyword `parser:"'AS'? @('JSON' | 'CSV' | 'SQL' | 'UNDO')"`
	Dialect   syntax.Keyword `parser:"( 'FOR' @('ORACLE' | 'POSTGRES' | 'POSTGRESQL' | 'MYSQL' | 'MARIADB')"`
	To        *syntax.Path   `parser:"| 'TO' @@"`
	Replace   bool           `parser:"| @'!'"`
	Whole     bool           `parser:"| @'WHOLE'"`
	Overwrite bool           `parser:"| @'OVERWRITE'"`
	Renames   []renameArgs   `parser:"| 'RENAME' @@ ( (?= ',' (?! 'TO' | 'WHOLE' | 'OVERWRITE') ~',' 'TO') ',' @@ )*"`
	N         *syntax.Number `parser:"| ',' | @@ ('RECORD' | 'RECORDS' | 'CHANGE' | 'CHANGES') )*"`
}

type renameArgs struct {
	From syntax.Table `parser:"@@ 'TO'"`
	To   syntax.Table `parser:"@@"`
}

func (a *exportArgs) isScript() bool { return a.Form == "SQL" || a.Form == "UNDO" }

// toFolder reports whether TO names a folder: by its last character, or because it is one.
func (a *exportArgs) toFolder() bool {
	if a.To == nil || a.To.Value == "" {
		return false
	}
	info, err := os.Stat(a.To.Value)
	return os.IsPathSeparator(a.To.Value[len(a.To.Value)-1]) || err == nil && info.IsDir()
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

func runExport(c *call.Call, args *exportArgs) error {
	if err := cmp.Or(args.check(), c.CheckShown("EXPORT")); err != nil {
		return err
	}
	source, err := c.FromCursor()
	if err != nil {
		return err
	}
	// A piece of a large value may belong to a row that a script writes, and must then fail the export.
	program, err := c.Compile(filter.Options{KeepPieces: args.isScript()}, c.Filter, call.TrailsOf(source))
	if err = cmp.Or(err, c.Filter.Unambiguous()); err != nil {
		return err
	}
	selection := export.Selection{
		Selection: trail.Selection{
			Trail: source.Trail, From: source.From, Need: program.Need(), Filter: program.Filter(),
			NewSelector: func() trail.Selector { return program.Matcher().Selector() },
		},
		NewMainSelector: func() trail.Selector { return c.NewMatcher(program).Selector() },
		Settings:        c.Decoding, Limit: args.N.Or(0), Whole: args.Whole,
		Warnings: c.PurgeWarnings(program, call.TrailsOf(source)),
	}
	for _, typed := range args.Renames {
		rename, err := export.NewRename(typed.From.Text, typed.From.Match, typed.To.Text)
		if err != nil {
			return syntax.Errorf("%s", err)
		}
		selection.Renames = append(selection.Renames, rename)
	}
	c.NoteStart(source)
	// A person may have opened just the file that a report names. UNDO must see what came later.
	if args.Form == "UNDO" || c.Script == nil {
		warning, err := call.OtherFiles(source.Trail)
		if err != nil {
			return err
		} else if warning != "" {
			c.Note("%s", warning)
			selection.Warnings = append(selection.Warnings, warning)
		}
	}
	if args.Form != "JSON" {
		c.ExpectPasses(2, source)
	}
	var outcome export.Outcome
	if args.toFolder() {
		var files int
		files, err = outfile.WriteFolder(c.Ctx, c.Target(args.To.Value, args.Replace, call.SourcePaths(source)), func(dir string, permit func([]string) error) (err error) {
			outcome, err = export.CSVFiles(c.Ctx, dir, selection, permit)
			return err
		})
		if err == nil {
			c.Reply("Wrote %s to %s ", text.Count(files, "file"), args.To.Value)
		}
	} else {
		err = c.Report(call.Destination{To: args.To, Replace: args.Replace}, call.SourcePaths(source), func(out call.Report) (err error) {
			outcome, err = args.writer()(c.Ctx, out.Writer, selection)
			return err
		})
	}
	if err != nil {
		return err
	}
	if args.To != nil && c.Script == nil {
		c.Reply("That is %s", text.Count(outcome.Changes, "change"))
	}
	noteOutcome(c, outcome)
	return nil
}

func noteOutcome(c *call.Call, o export.Outcome) {
	if o.Cut != nil {
		c.Note("the first transaction starts before the cursor, at %s, so part of it may be missing", o.Cut)
	}
	if o.Abandoned > 0 {
		c.Note("left out %s of transactions that a restart abandoned; the trail holds them again after it", text.Count(o.Abandoned, "change"))
	}
	if o.GoingBack > 0 {
		c.Note("the CSN goes back or repeats at %s, so %s may be in the export twice; VERIFY says which", o.GoesBackAt, text.Count(o.GoingBack, "change"))
	}
	for _, omission := range o.Omissions() {
		c.Note("%s", omission)
	}
	if o.Uncompared > 0 {
		c.Note("floats and large values are not compared, so for %s the script would not notice that one was changed later", text.Count(o.Uncompared, "change"))
	}
	for _, pattern := range o.UnusedRenames {
		c.Note("RENAME %s matches no table that was exported", pattern)
	}
	c.NoteNoDecoder(o.NoDecoder)
	if o.Raw > 0 {
		c.Note("wrote %s as RAW, as they cannot be decoded", text.Count(o.Raw, "change"))
	}
	noteDoubtful(c, o.Doubtful)
	c.NoteUnfinished(o.Unfinished)
	if o.Changes == 0 {
		c.Note("there are no changes to export from %s on", c.Cursor.Position)
	}
}

func noteDoubtful(c *call.Call, changes int64) {
	if changes > 0 {
		c.Note("for %s, %s", text.Count(changes, "change"), row.ErrDoubtful)
	}
}
