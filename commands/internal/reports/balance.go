package reports

import (
	"cmp"
	"fmt"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/query/balance"
	"logdump/trail/query/balance/advice"
	"logdump/trail/query/balance/site"
)

func balanceCommands() []call.Command {
	return []call.Command{{
		Names: "BALANCE", Run: call.With(runBalance), Role: call.Answers, Takes: call.Paths | call.Tables | call.Clauses,
		Usage: []string{"BALANCE {n | LIMIT size} [option ...] [path ...]", "BALANCE [n | LIMIT size] [option ...] USING path ...",
			"  [BY BYTES|RECORDS] [TOGETHER (table, ...)]... [TOGETHER FROM path]...", "  [SCHEMAS] [UNCOUPLED] [NORANGE] [clause ...]",
			"  [AS JSON|CSV|REPLICAT|COORDINATED|EXTRACT] [TO path [!]]"},
		Summary: "divides the tables among n processes, or among the fewest that each stay within a size, such as 10GB, in every hour", Example: "BALANCE 3 AS REPLICAT",
		Help: "Tables that change in one transaction stay together unless UNCOUPLED is given, and so do those named by TOGETHER and, with SCHEMAS, those of one schema. " +
			"TOGETHER FROM reads a CSV file with such tables in each row. A hot table is spread by ranges unless NORANGE is given.\n" +
			"USING takes all the paths after it as the parameter files of today's Replicats or Extracts. With no n or LIMIT it weighs their layout, " +
			"and the exit status is 3 if rows are applied twice or a range is missing. Otherwise the plan keeps their names and statements, and lists the moves and the steps.",
	}}
}

type balanceArgs struct {
	Limit     *syntax.Size   `parser:"( 'LIMIT' @@"`
	N         *syntax.Number `parser:"| (?! 'USING' | 'BY' | 'AS' | 'TO' | 'TOGETHER') @@ )?"`
	By        syntax.Keyword `parser:"( 'BY' @('BYTES' | 'RECORDS')"`
	Together  []together     `parser:"| 'TOGETHER' @@"`
	Schemas   bool           `parser:"| @'SCHEMAS'"`
	Uncoupled bool           `parser:"| @'UNCOUPLED'"`
	NoRange   bool           `parser:"| @'NORANGE'"`
	call.Destination
	syntax.Scope
	Paths []pathOrUsing `parser:"| ',' | @@ )*"`
}

type together struct {
	File   *syntax.Path   `parser:"'FROM' @@"`
	Tables []syntax.Table `parser:"| '(' @@ (',' @@)* ')'"`
}

// pathOrUsing keeps USING among the paths, as all those after it are parameter files.
type pathOrUsing struct {
	Using bool        `parser:"@'USING'"`
	Path  syntax.Path `parser:"| @@"`
}

func (args *balanceArgs) paths() (trails, parameters []string, using bool) {
	for _, word := range args.Paths {
		switch {
		case word.Using:
			using = true
		case using:
			parameters = append(parameters, word.Path.Value)
		default:
			trails = append(trails, word.Path.Value)
		}
	}
	return trails, parameters, using
}

// question reads the files that the command names, and returns their paths too.
func (args *balanceArgs) question() (q advice.Question, read []string, err error) {
	q.Request = balance.Request{
		Processes: int(args.N.Or(0)), By: balance.Measure(args.By), Schemas: args.Schemas, Uncoupled: args.Uncoupled, NoRange: args.NoRange,
	}
	if args.Limit != nil {
		q.Request.Limit = args.Limit.Bytes
	}
	switch target := balance.Target(args.As); target {
	case balance.Replicat, balance.Coordinated, balance.Extract:
		q.Request.Target = target
	}
	_, parameters, using := args.paths()
	switch err := args.N.Within(1, balance.MaxProcesses); {
	case err != nil:
		return q, nil, err
	case using && parameters == nil:
		return q, nil, syntax.Errorf("USING needs the parameter files of today's groups")
	case !q.Plans() && (!using || q.Request.Target != "" || args.Schemas || args.Uncoupled || args.NoRange):
		return q, nil, syntax.Errorf("a plan needs the number of processes, or a LIMIT, straight after BALANCE")
	case using:
		if q.Site, err = site.Read(parameters...); err != nil {
			return q, nil, err
		}
		read = q.Site.Paths()
	}
	for _, t := range args.Together {
		if t.File != nil {
			f, err := balance.ReadTogether(t.File.Value)
			if err != nil {
				return q, nil, err
			}
			q.TogetherFiles, read = append(q.TogetherFiles, f), append(read, f.Path)
		}
		var patterns []advice.Pattern
		for _, table := range t.Tables {
			patterns = append(patterns, advice.Pattern{Text: table.Text, Match: table.Match})
		}
		q.Together = append(q.Together, patterns)
	}
	return q, read, nil
}

func runBalance(c *call.Call, args *balanceArgs) error {
	trails, parameters, _ := args.paths()
	if c.Trail == nil && trails == nil && parameters != nil {
		return fmt.Errorf("%w first, as all the paths after USING are parameter files", call.ErrNotOpen)
	}
	q, read, err := args.question()
	if err != nil {
		return err
	}
	named, err := c.FindTrails(trails)
	if err != nil {
		return err
	}
	asked, err := c.Ask(call.Asking{Kind: call.ForBalance, Scope: args.Scope, Trails: named})
	if err != nil {
		return err
	}
	q.Selections, q.Settings = asked.Selections, c.Decoding
	to := args.Destination
	if q.Request.Target != "" {
		to.As = ""
	}
	return c.Report(to, append(read, call.SourcePaths(q.Selections...)...), func(out call.Report) error {
		answer, err := giveAdvice(c, q)
		if err != nil {
			return fmt.Errorf("no plan: %w", err)
		}
		c.NoteUnfinished(answer.Sample.Unfinished)
		c.Finding = answer.Survey != nil && len(answer.Survey.Faults) > 0
		if out.Format == "" && q.Request.Target == "" {
			prefix, _ := q.Selections[0].Trail.Prefix()
			printBalance(out.Printer, answer, prefix)
			return c.Cover(trail.Coverage{})
		}
		notes, err := writeAnswer(out.Writer, out.Format, answer)
		for _, note := range notes {
			c.Note("%s", note)
		}
		return cmp.Or(err, c.Cover(trail.Coverage{}))
	})
}

func giveAdvice(c *call.Call, q advice.Question) (*advice.Answer, error) {
	if q.Request.Uncoupled {
		c.ExpectPasses(2, q.Selections...)
	}
	return advice.Give(c.Ctx, q)
}
