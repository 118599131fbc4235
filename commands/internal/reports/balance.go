package reports

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail/query/balance"
	"logdump/trail/tablename"
	"logdump/trail/write/tabular"
)

func balanceCommand() call.Command {
	return call.Command{
		Names: "BALANCE", Run: call.With(runBalance), Role: call.Answers, Takes: call.Paths | call.Tables | call.Clauses,
		Usage: []string{"BALANCE {n | LIMIT size} [option ...] [path ...]", "BALANCE [n | LIMIT size] [option ...] USING path ... [ANYWAY]",
			"  [BY BYTES|RECORDS] [TOGETHER (table, ...)]... [TOGETHER FROM path]...", "  [SCHEMAS] [UNCOUPLED] [NORANGE] [clause ...]",
			"  [AS JSON|CSV|REPLICAT|COORDINATED|EXTRACT] [TO path [!]]"},
		Summary: "divides the tables among n processes, or among the fewest that each stay within a size, such as 10GB, in every hour", Example: "BALANCE 3 AS REPLICAT",
		Help: "Tables that change in one transaction stay together unless UNCOUPLED, and a hot one is spread by ranges unless NORANGE. " +
			"USING starts from today's parameter files, and with no n or LIMIT only checks them. ANYWAY accepts a risk.",
	}
}

type balanceArgs struct {
	Limit *syntax.Size   `parser:"( 'LIMIT' @@"`
	N     *syntax.Number `parser:"| @@ )?"`
	call.Destination
	By        syntax.Keyword `parser:"| 'BY' @('BYTES' | 'RECORDS')"`
	Together  []together     `parser:"| 'TOGETHER' @@"`
	Schemas   bool           `parser:"| @'SCHEMAS'"`
	Uncoupled bool           `parser:"| @'UNCOUPLED'"`
	NoRange   bool           `parser:"| @'NORANGE'"`
	Anyway    bool           `parser:"| @'ANYWAY'"`
	syntax.Scope
	// All the paths after USING are parameter files.
	Paths []pathOrUsing `parser:"| ',' | @@ )*"`
}

type together struct {
	File   *syntax.Path   `parser:"'FROM' @@"`
	Tables []syntax.Table `parser:"| '(' @@ (',' @@)* ')'"`
}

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

// question returns the part of the question that needs no trail and no file.
func (args *balanceArgs) question() (q balance.Question) {
	q.Request = balance.Request{
		Count: int(args.N.Or(0)), ByRecords: args.By == "RECORDS",
		Schemas: args.Schemas, Uncoupled: args.Uncoupled, NoRange: args.NoRange, Anyway: args.Anyway,
	}
	if args.Limit != nil {
		q.Limit = args.Limit.Bytes
	}
	switch target := balance.Target(args.As); target {
	case balance.Replicat, balance.Coordinated, balance.Extract:
		q.Target = target
	}
	for _, t := range args.Together {
		var names []tablename.Name
		for _, table := range t.Tables {
			names = append(names, table.Name)
		}
		q.Together = append(q.Together, names)
		if t.File != nil {
			q.TogetherFiles = append(q.TogetherFiles, t.File.Value)
		}
	}
	return q
}

func runBalance(c *call.Call, args *balanceArgs) error {
	if err := args.N.Within(1, balance.MaxProcesses); err != nil {
		return err
	}
	q := args.question()
	paths, parameters, using := args.paths()
	shapesPlan := args.Schemas || args.Uncoupled || args.NoRange
	needsPlan := !using || q.Target != "" || shapesPlan
	switch {
	case using && parameters == nil:
		return syntax.Errorf("USING needs the parameter files of today's groups")
	case needsPlan && !q.Plans():
		return syntax.Errorf("a plan needs the number of processes, or a LIMIT, straight after BALANCE")
	case c.Trail == nil && paths == nil && using:
		return fmt.Errorf("%w first, as all the paths after USING are parameter files", call.ErrNotOpen)
	}
	trails, err := c.FindTrails(paths)
	if err != nil {
		return err
	}
	asked, err := c.Ask(call.Asking{Kind: call.ForBalance, Scope: args.Scope, Trails: trails})
	if err != nil {
		return err
	}
	if q.Only, err = tablesToBalance(asked, using); err != nil {
		return err
	}
	q.Selections, q.Decoding = asked.Selections, c.Decoding
	sources := slices.Concat(asked.Files(), q.TogetherFiles)
	if using {
		if q.Site, err = balance.ReadSite(c.Ctx, q.Target, parameters...); err != nil {
			return err
		}
		sources = append(sources, q.Site.Paths...)
	}
	if q.Uncoupled {
		c.ExpectPasses(2, q.Selections...) // the second counts the transactions that the plan splits
	}
	to := args.Destination
	if q.Target != "" {
		to.As = "" // it named a kind of parameter file, not a format of report
	}
	var survey *balance.Survey
	err = c.Report(to, sources, func(out call.Report) error {
		result, err := balance.Answer(c.Ctx, q)
		if err != nil {
			return noPlanError(c, err)
		}
		survey = result.Survey
		return writeBalance(c, q, result, out)
	})
	if err != nil || survey == nil {
		return err
	}
	c.Finding = len(survey.Faults) > 0
	if survey.IsUnsure && !c.Finding {
		return errors.New("cannot tell that each row is applied once")
	}
	return nil
}

func noPlanError(c *call.Call, err error) error {
	if risk, ok := errors.AsType[balance.RiskError](err); ok {
		return &call.Refusal{Reason: fmt.Sprintf("no plan: %s; ANYWAY accepts that", risk), Lines: []string{c.Statement.String() + " ANYWAY"}}
	}
	return fmt.Errorf("no plan: %w", err)
}

func writeBalance(c *call.Call, q balance.Question, result *balance.Result, out call.Report) (err error) {
	switch {
	case q.Target != "":
		err = writeParameters(c, out.Writer, result)
	case out.Format != "":
		err = writeProcesses(out, result)
	default:
		prefix, _ := q.Selections[0].Trail.Prefix()
		printBalance(out.Printer, result, q.ByRecords, prefix)
		return c.Cover(result.Coverage)
	}
	if err != nil {
		return err
	}
	for _, risk := range balanceRisks(result) { // the text has these in its body
		c.Remark("%s", risk)
	}
	return c.Cover(result.Coverage)
}

// tablesToBalance returns the test for the tables of the plan, or nil for all. A plan maps whole tables,
// so it refuses any other condition. With USING it refuses TABLE too, as the plan must keep all that is mapped today.
func tablesToBalance(q *call.Question, using bool) (func(string) bool, error) {
	only, ok := q.Program.Tables()
	refusal := &call.Refusal{}
	switch {
	case !ok:
		refusal.Reason = "BALANCE plans for whole tables, so it takes a stretch and TABLE, and no condition on values or operations"
	case using && only != nil:
		refusal.Reason = "with USING, BALANCE takes no choice of tables, as those that weigh nothing would be planned away; name fewer parameter files"
	default:
		return only, nil
	}
	if q.Filter.Active() {
		refusal.Reason += "; the session has " + q.Filter.Describe()
		if !q.Clauses.Picks() {
			refusal.Lines = []string{"FILTER CLEAR; " + q.Statement.String()}
		}
	}
	return nil, refusal
}

func writeParameters(c *call.Call, out io.Writer, r *balance.Result) (err error) {
	var parameters, uncovered string
	if r.Proposal != nil {
		parameters, err = r.Proposal.Parameters()
	} else {
		parameters, uncovered, err = r.Plan.Parameters()
	}
	if err != nil {
		return err
	}
	if uncovered != "" {
		c.Remark("%s", uncovered)
	}
	_, err = io.WriteString(out, parameters)
	return err
}

// processRow is a process in JSON, or one of its shares in CSV.
type processRow struct {
	*balance.Process
	// number counts from 1. It is 0 for the tables that nobody maps.
	number int
	share  balance.Share
}

func writeProcesses(out call.Report, r *balance.Result) error {
	var processes []processRow
	for i, process := range r.Processes() {
		row := processRow{Process: process, number: i + 1}
		if r.Survey != nil && process.Group == "" {
			row.number = 0
		}
		processes = append(processes, row)
	}

	type share = balance.Share
	isWhole := func(s share) bool { return !s.Spread() }
	changes := tabular.Int("changes", func(s share) int64 { return s.Of(s.Changes) })
	load := tabular.Columns[share]{
		tabular.Text("name", func(s share) string { return s.Name }),
		tabular.Int("bytes", func(s share) int64 { return s.Of(s.Bytes) }),
		tabular.Int("records", func(s share) int64 { return s.Of(s.Records) }),
	}
	number := tabular.Int("process", func(p processRow) int { return p.number }).NullIf(func(p processRow) bool { return p.number == 0 })
	var group tabular.Columns[processRow]
	if r.Survey != nil || r.Proposal != nil {
		group = append(group, tabular.OptionalText("group", func(p processRow) string { return p.Group }))
	}

	if out.Format == tabular.JSON {
		ranges := tabular.Ints("range", func(s share) []int { return []int{s.Range, s.Ranges} }).OmitIf(isWhole)
		columns := tabular.Columns[processRow]{
			number,
			tabular.Int("bytes", func(p processRow) int64 { return p.Bytes }),
			tabular.Int("records", func(p processRow) int64 { return p.Records }),
			tabular.Int("peak_hour_bytes", func(p processRow) int64 { return p.Peak.Bytes }),
			tabular.Objects("tables", func(p processRow) []share { return p.Shares }, append(load, ranges, changes)),
		}
		columns = append(columns, group...)
		columns = append(columns, tabular.Int("changes", func(p processRow) int64 { return p.Changes }))
		return columns.Write(out.Writer, out.Format, processes...)
	}
	var rows []processRow
	for _, row := range processes {
		for _, row.share = range row.Shares {
			rows = append(rows, row)
		}
	}
	shareOf := func(p processRow) share { return p.share }
	load = append(load,
		tabular.Int("range", func(s share) int { return s.Range }).NullIf(isWhole),
		tabular.Int("ranges", func(s share) int { return s.Ranges }).NullIf(isWhole))
	columns := slices.Concat(tabular.Columns[processRow]{number, tabular.Inline(shareOf, load)}, group)
	columns = append(columns, tabular.Inline(shareOf, tabular.Columns[share]{changes}))
	return columns.Write(out.Writer, out.Format, rows...)
}
