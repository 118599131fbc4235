package reports

import (
	"context"
	"errors"
	"math"
	"os"

	"logdump/commands/internal/call"
	"logdump/commands/internal/outfile"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/text"
	"logdump/trail/write/export"
	"logdump/trail/write/sql"
)

func exportCommands() []call.Command {
	return []call.Command{{
		Names: "EXPORT",
		Usage: []string{
			"EXPORT JSON|CSV|AUDIT [clause ...] [options] [TO path [!]]",
			"EXPORT SQL [FOR ORACLE|POSTGRES|MYSQL] [clause ...] [options] [TO path [!]]",
			"EXPORT UNDO [FOR ...] {clause ... | ALL} [EXCEPT CONFLICTS] [OVERWRITE]",
			"  [COMMIT EACH] [options] [TO path [!]]",
			"  options: [WHOLE] [n RECORDS] [RENAME from TO to [, ...]]",
		},
		Run: call.With(runExport), Role: call.Answers, Takes: call.Clauses, Summary: "writes changes for programs, auditors and databases", Example: "EXPORT JSON RENAME SALES.* TO DW.* 2 RECORDS",
		Help: "SQL replays the changes, and UNDO reverts them unless their rows changed again: EXCEPT CONFLICTS leaves those out, and OVERWRITE reverts them anyway. " +
			"AUDIT has a row for each changed column. WHOLE takes all of each transaction that has a match.",
	}}
}

type exportArgs struct {
	Form       syntax.Keyword `parser:"( 'AS'? @('JSON' | 'CSV' | 'AUDIT' | 'SQL' | 'UNDO') )?"`
	Dialect    syntax.Keyword `parser:"( 'FOR' @('ORACLE' | 'POSTGRES' | 'POSTGRESQL' | 'MYSQL' | 'MARIADB')"`
	To         *syntax.Target `parser:"| 'TO' @@"`
	Replace    bool           `parser:"| @'!'"`
	Whole      bool           `parser:"| @'WHOLE'"`
	Overwrite  bool           `parser:"| @'OVERWRITE'"`
	Except     bool           `parser:"| 'EXCEPT' @('CONFLICTS' | 'CONFLICT')"`
	CommitEach bool           `parser:"| 'COMMIT' @'EACH'"`
	All        bool           `parser:"| @'ALL'"`
	syntax.Scope
	Renames []renameArgs   `parser:"| 'RENAME' @@ ( (?= ',' (?! 'TO' | 'WHOLE' | 'OVERWRITE') ~',' 'TO') ',' @@ )*"`
	N       *syntax.Number `parser:"| ',' | @@ ('RECORD' | 'RECORDS' | 'CHANGE' | 'CHANGES') )*"`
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

// check also lets the file's name choose a form that was not typed. A .sql could be a replay or an undo.
func (a *exportArgs) check() error {
	if a.Form == "" && a.To != nil {
		a.Form = syntax.Keyword(call.FormatByName(a.To.Value))
	}
	switch {
	case a.Form == "":
		return syntax.Errorf("name a form: JSON, CSV, AUDIT, SQL or UNDO")
	case a.Dialect != "" && !a.isScript():
		return syntax.Errorf(`"FOR" applies to SQL and UNDO only`)
	case a.CommitEach && !a.isScript():
		return syntax.Errorf(`"COMMIT EACH" applies to SQL and UNDO only`)
	case a.Overwrite && a.Form != "UNDO":
		return syntax.Errorf(`"OVERWRITE" applies to UNDO only; to replace a file, add !`)
	case a.All && a.Form != "UNDO":
		return syntax.Errorf(`"ALL" applies to UNDO only; FROM FIRST takes the whole trail`)
	case a.Except && a.Form != "UNDO":
		return syntax.Errorf(`"EXCEPT CONFLICTS" applies to UNDO only`)
	case a.toFolder() && a.Form != "CSV":
		return syntax.Errorf("%s names a folder, and only CSV writes a file for each table", syntax.Excerpt(a.To.Value))
	}
	return a.N.Within(1, math.MaxInt64)
}

func (a *exportArgs) scriptOptions() export.ScriptOptions {
	options := sql.Options{Dialect: sql.Oracle, Undo: a.Form == "UNDO", Overwrite: a.Overwrite, CommitEach: a.CommitEach}
	switch a.Dialect {
	case "POSTGRES", "POSTGRESQL":
		options.Dialect = sql.Postgres
	case "MYSQL", "MARIADB":
		options.Dialect = sql.MySQL
	}
	return export.ScriptOptions{Options: options, ExceptConflicts: a.Except}
}

func runExport(c *call.Call, args *exportArgs) error {
	if err := args.check(); err != nil {
		return err
	}
	kind := call.ForExport
	switch args.Form {
	case "SQL":
		kind = call.ForSQL
	case "UNDO":
		kind = call.ForUndo
	}
	asking := call.Asking{Kind: kind, Scope: args.Scope, Last: new(trail.ByChange), All: args.All, Whole: args.Whole}
	if args.N != nil {
		asking.Limit = text.Count(args.N.Value, "change")
	}
	q, err := c.Ask(asking)
	if err != nil {
		return err
	}
	e := exporting{Call: c, args: args, job: export.Job{Selection: q.Selection, Settings: c.Decoding}}
	return e.run()
}

// exporting is one run of EXPORT.
type exporting struct {
	*call.Call
	args *exportArgs
	job  export.Job
}

func (e *exporting) run() error {
	for _, typed := range e.args.Renames {
		rename, err := export.NewRename(typed.From.Text, typed.From.Name.Match, typed.To.Text)
		if err != nil {
			return syntax.Errorf("%s", err)
		}
		e.job.Renames = append(e.job.Renames, rename)
	}
	if e.args.Whole && len(e.args.Clauses) == 0 {
		if err := startAtTransaction(e.Ctx, &e.job.Selection); err != nil {
			return err
		}
	}
	if err := e.job.Limit(e.Ctx, e.args.N.Or(0), e.args.Whole); err != nil {
		return err
	}
	if e.args.Form != "JSON" {
		e.ExpectPasses(2, e.job.Selection)
	}
	write := e.writeFile
	if e.args.toFolder() {
		write = e.writeFolder
	}
	outcome, err := write(e.Ctx)
	if err != nil {
		return withExportHint(err)
	}
	if e.args.To != nil && e.Script == nil {
		e.Reply("That is %s", text.Count(outcome.Changes, "change"))
	}
	remarkOnExport(e.Call, outcome)
	return e.Cover(outcome.Coverage)
}

func (e *exporting) writeFolder(ctx context.Context) (outcome export.Outcome, err error) {
	target := e.Target(e.args.To.Value, e.args.Replace, call.SourcePaths(e.job.Selection))
	files, err := outfile.WriteFolder(ctx, target, func(dir string, permit func([]string) error) (err error) {
		outcome, err = export.CSVFiles(ctx, dir, e.job, permit)
		return err
	})
	if err == nil {
		e.Reply("Wrote %s to %s ", text.Count(files, "file"), e.args.To.Value)
	}
	return outcome, err
}

func (e *exporting) writeFile(ctx context.Context) (outcome export.Outcome, err error) {
	destination := call.Destination{To: e.args.To, Replace: e.args.Replace}
	err = e.Report(destination, call.SourcePaths(e.job.Selection), func(out call.Report) (err error) {
		switch e.args.Form {
		case "JSON":
			outcome, err = export.JSON(ctx, out.Writer, e.job)
		case "CSV":
			outcome, err = export.CSV(ctx, out.Writer, e.job)
		case "AUDIT":
			outcome, err = export.Audit(ctx, out.Writer, e.job)
		default:
			outcome, err = e.writeScript(ctx, out)
		}
		return err
	})
	return outcome, err
}

func (e *exporting) writeScript(ctx context.Context, out call.Report) (export.Outcome, error) {
	script, err := export.NewScript(ctx, e.job, e.args.scriptOptions())
	if conflicts, ok := errors.AsType[*export.ConflictError](err); ok {
		return export.Outcome{}, refuseConflicts(e.Call, conflicts)
	}
	if err != nil {
		return export.Outcome{}, err
	}
	if err := script.Write(ctx, out.Writer, scriptHead(e.Call, script)); err != nil {
		return export.Outcome{}, err
	}
	for _, warning := range scriptWarnings(script) {
		e.Remark("%s", warning)
	}
	return script.Outcome, nil
}
