package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"logdump/commands/internal/call"
	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/balance"
	"logdump/trail/balance/weigh"
	"logdump/trail/export"
)

func balanceCommands() []call.Command {
	return []call.Command{{
		Names: "BALANCE", Run: call.With(runBalance), Role: call.Answers, Takes: call.Paths | call.Tables,
		Usage: []string{"BALANCE {n | LIMIT size} [option ...] [path ...]", "  [BY BYTES|RECORDS] [TOGETHER (table, ...)]... [SCHEMAS] [UNCOUPLED] [NORANGE]",
			"  [AS JSON|CSV|REPLICAT|COORDINATED|EXTRACT] [TO path [!]]"},
		Summary: "divides the tables among n processes, or among the fewest that each stay within a size, such as 10GB, in every hour", Example: "BALANCE 3 AS REPLICAT",
		Help: "Tables that change in one transaction stay together unless UNCOUPLED is given, and so do those named by TOGETHER and, with SCHEMAS, those of one schema. " +
			"A hot table is spread by ranges unless NORANGE is given.",
	}}
}

type balanceArgs struct {
	Limit     *syntax.Size   `parser:"( 'LIMIT' @@"`
	N         *syntax.Number `parser:"| @@ )"`
	By        syntax.Keyword `parser:"( 'BY' @('BYTES' | 'RECORDS')"`
	Together  []together     `parser:"| 'TOGETHER' @@"`
	Schemas   bool           `parser:"| @'SCHEMAS'"`
	Uncoupled bool           `parser:"| @'UNCOUPLED'"`
	NoRange   bool           `parser:"| @'NORANGE'"`
	call.Destination
	Paths []syntax.Path `parser:"| ',' | @@ )*"`
}

type together struct {
	Tables []syntax.Table `parser:"'(' @@ (',' @@)* ')'"`
}

func runBalance(c *call.Call, args *balanceArgs) error {
	to, target := args.Destination, balance.Target(args.As)
	switch target {
	case balance.Replicat, balance.Coordinated, balance.Extract:
		to.As = ""
	default:
		target = ""
	}
	sources, err := c.Sources(syntax.Paths(args.Paths), c.Cursor.Before())
	if err = cmp.Or(args.N.Within(1, balance.MaxProcesses), err); err != nil {
		return err
	}
	c.NoteStart(sources[0])
	return c.Report(to, call.SourcePaths(sources...), func(out call.Report) error {
		result, err := makePlan(c, args, sources, target)
		if err != nil {
			return fmt.Errorf("no plan: %w", err)
		}
		if out.Format == "" && target == "" {
			out.Balance(result)
			return nil
		}
		defer noteRisks(c, result)
		if target == "" {
			return writePlan(out, result.Plan)
		}
		parameters, notes, err := result.Plan.Parameters()
		for _, note := range notes {
			c.Note("%s", note)
		}
		if err == nil {
			_, err = io.WriteString(out.Writer, parameters)
		}
		return err
	})
}

func makePlan(c *call.Call, args *balanceArgs, sources []trail.Selection, target balance.Target) (result render.BalanceReport, err error) {
	request := balance.Request{
		Processes: int(args.N.Or(0)), By: balance.Measure(args.By),
		Schemas: args.Schemas, Uncoupled: args.Uncoupled, NoRange: args.NoRange, Target: target,
	}
	if args.Limit != nil {
		request.Limit = args.Limit.Bytes
	}
	if args.Uncoupled {
		c.ExpectPasses(2, sources...)
	}
	if err = cmp.Or(c.ApplyFilter(sources), c.Filter.Unambiguous()); err != nil {
		return result, err
	}
	options := weigh.Options{Settings: c.Decoding, By: request.By}
	if result.Sample, err = weigh.Trails(c.Ctx, sources, options); err != nil {
		return result, err
	}
	c.NoteUnfinished(result.Sample.Unfinished)
	if request.Together, err = matchTogether(args.Together, result.Sample.Tables); err != nil {
		return result, err
	}
	if result.Plan, err = balance.Make(result.Sample.Load, request); err != nil {
		return result, err
	}
	if len(result.Plan.Groups) > 0 && args.As == "" {
		free := balance.Request{
			Processes: max(request.Processes, len(result.Plan.Processes)), By: request.By, Uncoupled: true, NoRange: request.NoRange,
		}
		result.Free, err = balance.Make(result.Sample.Load, free)
	}
	if err == nil && args.Uncoupled {
		result.Splits, err = weigh.Splits(c.Ctx, sources, result.Plan)
	}
	return result, err
}

func matchTogether(typed []together, tables []*balance.Table) (sets [][]*balance.Table, err error) {
	for _, t := range typed {
		var set []*balance.Table
		for _, pattern := range t.Tables {
			matched := slices.DeleteFunc(slices.Clone(tables), func(t *balance.Table) bool { return !pattern.Match(t.Name) })
			if len(matched) == 0 {
				return nil, fmt.Errorf("TOGETHER names %s, which matches no table in the trail", syntax.Excerpt(pattern.Text))
			}
			set = append(set, matched...)
		}
		sets = append(sets, set)
	}
	return sets, nil
}

// noteRisks says on stderr what the text form says in its body.
func noteRisks(c *call.Call, result render.BalanceReport) {
	if unused := render.UnusedProcesses(result.Plan); unused != "" {
		c.Note("there is %s", unused)
	}
	for _, risk := range result.Risks() {
		c.Note("%s", risk)
	}
}

// writePlan writes an object for each process, or a CSV row for each share of a table.
func writePlan(out call.Report, plan *balance.Plan) error {
	columns := []string{"process", "bytes", "records", "peak_hour_bytes", "tables"}
	if out.Format == export.AsCSV {
		columns = []string{"process", "name", "bytes", "records", "range", "ranges"}
	}
	sheet := out.Sheet(columns...)
	for i, process := range plan.Processes {
		var tables []export.Cell
		for _, share := range process.Shares {
			cells := []export.Cell{export.Text(share.Name), export.Int(share.Part(share.Bytes)), export.Int(share.Part(share.Records))}
			part := []export.Cell{export.Null(), export.Null()}
			if share.Spread() {
				part = []export.Cell{export.Int(share.Range), export.Int(share.Ranges)}
			}
			if out.Format == export.AsCSV {
				sheet.Row(slices.Concat([]export.Cell{export.Int(i + 1)}, cells, part)...)
			} else if share.Spread() {
				cells = append(cells, export.List(part...))
			}
			tables = append(tables, export.Object([]string{"name", "bytes", "records", "range"}, cells...))
		}
		if out.Format == export.AsJSON {
			sheet.Row(export.Int(i+1), export.Int(process.Bytes), export.Int(process.Records), export.Int(process.Peak.Bytes), export.List(tables...))
		}
	}
	return sheet.Err()
}
