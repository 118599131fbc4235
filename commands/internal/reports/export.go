package reports

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"logdump/commands/internal/call"
	"logdump/commands/internal/outfile"
	"logdump/commands/syntax"
	"logdump/internal/osfile"
	"logdump/trail"
	"logdump/trail/text"
	"logdump/trail/write/export"
	"logdump/trail/write/sql"
)

func exportCommand() call.Command {
	return call.Command{
		Names: "EXPORT",
		Usage: []string{
			"EXPORT JSON|CSV|AUDIT [clause ...] [options] [TO path [!]]",
			"EXPORT SQL [FOR ORACLE|POSTGRES|MYSQL] [clause ...] [options] [TO path [!]]",
			"EXPORT UNDO [FOR ...] {clause ... | ALL} [EXCEPT CONFLICTS] [OVERWRITE]",
			"  [COMMIT EACH] [options] [TO path [!]]",
			"  options: [WHOLE] [n RECORDS] [RENAME from TO to [, ...]] [ANYWAY]",
		},
		Run: call.With(runExport), Role: call.Answers, Takes: call.Clauses, Summary: "writes changes for programs, auditors and databases", Example: "EXPORT JSON RENAME SALES.* TO DW.* 2 RECORDS",
		Help: "SQL replays the changes, and UNDO reverts them unless their rows changed again: EXCEPT CONFLICTS leaves those out, and OVERWRITE reverts them anyway. " +
			"AUDIT has a row for each changed column. WHOLE takes all of each transaction that has a match, and ANYWAY lets a script pass a place where records may be lost.",
	}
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
	Anyway     bool           `parser:"| @'ANYWAY'"`
	All        bool           `parser:"| @'ALL'"`
	syntax.Scope
	Renames []renameArgs   `parser:"| 'RENAME' @@ ( (?= ',' (?! 'TO' | 'WHOLE' | 'OVERWRITE' | 'ANYWAY') ~',' 'TO') ',' @@ )*"`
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
	return os.IsPathSeparator(a.To.Value[len(a.To.Value)-1]) || osfile.IsFolder(a.To.Value)
}

// check also lets the file's name choose a form that was not typed. A .sql chooses none, as it could be SQL or UNDO.
func (a *exportArgs) check() error {
	if a.Form == "" && a.To != nil {
		a.Form = syntax.Keyword(call.FormatByName(a.To.Value))
	}
	switch {
	case a.Form == "":
		return syntax.Errorf("name a form: JSON, CSV, AUDIT, SQL or UNDO")
	case a.Dialect != "" && !a.isScript():
		return syntax.Errorf(`"FOR" applies to SQL and UNDO only`)
	case a.Anyway && !a.isScript():
		return syntax.Errorf(`"ANYWAY" applies to SQL and UNDO only`)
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
	job, err := args.job(c, q.Selection)
	if err != nil {
		return err
	}
	q.CheckEnd(job.Selection)
	if args.Form != "JSON" {
		c.ExpectPasses(2, job.Selection) // only JSON is written in one pass
	}
	outcome, err := writeExport(c, args, job)
	if hint := exportHint(err); hint != "" {
		return fmt.Errorf("%w; %s", err, hint)
	}
	if err != nil {
		return err
	}
	if args.To != nil && c.Script == nil {
		c.Reply("That is %s", text.Count(outcome.Changes, "change"))
	}
	remarkOnExport(c, outcome)
	return c.Cover(outcome.Coverage)
}

func (a *exportArgs) job(c *call.Call, selection trail.Selection) (export.Job, error) {
	job := export.Job{Selection: selection, Settings: c.Decoding}
	for _, typed := range a.Renames {
		rename, err := export.NewRename(typed.From.Text, typed.From.Name.Match, typed.To.Text)
		if err != nil {
			return job, syntax.Errorf("%s", err)
		}
		job.Renames = append(job.Renames, rename)
	}
	if a.Whole && len(a.Clauses) == 0 {
		if err := startAtTransaction(c.Ctx, &job.Selection); err != nil {
			return job, err
		}
	}
	err := job.Limit(c.Ctx, a.N.Or(0), a.Whole)
	return job, err
}

func writeExport(c *call.Call, args *exportArgs, job export.Job) (outcome export.Outcome, err error) {
	sources := call.SourcePaths(job.Selection)
	if args.toFolder() {
		target := c.Target(args.To.Value, args.Replace, sources)
		files, err := outfile.WriteFolder(c.Ctx, target, func(dir string, permit func([]string) error) (err error) {
			outcome, err = export.CSVFiles(c.Ctx, dir, job, permit)
			return err
		})
		if err == nil {
			c.Reply("Wrote %s to %s ", text.Count(files, "file"), args.To.Value)
		}
		return outcome, err
	}
	err = c.Report(call.Destination{To: args.To, Replace: args.Replace}, sources, func(out call.Report) (err error) {
		switch args.Form {
		case "JSON":
			outcome, err = export.JSON(c.Ctx, out.Writer, job)
		case "CSV":
			outcome, err = export.CSV(c.Ctx, out.Writer, job)
		case "AUDIT":
			outcome, err = export.Audit(c.Ctx, out.Writer, job)
		default:
			outcome, err = writeScript(c, out.Writer, job, args)
		}
		return err
	})
	return outcome, err
}

func writeScript(c *call.Call, out io.Writer, job export.Job, args *exportArgs) (export.Outcome, error) {
	clauses, _ := args.Sort() // Ask has checked them
	options := args.scriptOptions()
	options.CSNs = clauses.CSNs
	script, err := export.NewScript(c.Ctx, job, options)
	if conflicts, ok := errors.AsType[*export.ConflictError](err); ok {
		err = refuseConflicts(c, conflicts)
	}
	if err != nil {
		return export.Outcome{}, err
	}
	if clauses.Transaction != nil && script.Changes == 0 && script.Coverage.Abandoned > 0 {
		return export.Outcome{}, errors.New("nothing was written, as a restart abandoned that transaction; TRANSACTION shows whether it came again")
	}
	if clauses.NamesTransactions() && script.Unended > 0 {
		return export.Outcome{}, errors.New("nothing was written, as a transaction that was named does not end in the open files; TRANSACTIONS shows where it ends")
	}
	if losses := call.SignsOfLoss(script.Coverage); losses != nil && !args.Anyway {
		return export.Outcome{}, fmt.Errorf("nothing was written, as %s; ANYWAY takes what is left", losses[0])
	}
	if err := script.Write(c.Ctx, out, scriptHead(c, script, options.Undo)); err != nil {
		return export.Outcome{}, err
	}
	for _, warning := range scriptWarnings(script) {
		c.Remark("%s", warning)
	}
	return script.Outcome, nil
}
