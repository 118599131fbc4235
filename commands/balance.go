package commands

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/trail"
	"logdump/trail/analyze"
	"logdump/trail/balance"
	"logdump/trail/balance/weigh"
	"logdump/trail/export"
)

type balanceArgs struct {
	Limit     *syntax.Size   `parser:"( 'LIMIT' @@"`
	N         *syntax.Number `parser:"| @@ )"`
	By        syntax.Keyword `parser:"( 'BY' @('BYTES' | 'RECORDS')"`
	Together  []together     `parser:"| 'TOGETHER' @@"`
	Schemas   bool           `parser:"| @'SCHEMAS'"`
	Uncoupled bool           `parser:"| @'UNCOUPLED'"`
	NoRange   bool           `parser:"| @'NORANGE'"`
	destination
	Paths []syntax.Path `parser:"| ',' | @@ )*"`
}

type together struct {
	Tables []syntax.Table `parser:"'(' @@ (',' @@)* ')'"`
}

func (s *Session) balance(args *balanceArgs) error {
	to, target := args.destination, balance.Target(args.As)
	switch target {
	case balance.Replicat, balance.Coordinated, balance.Extract:
		to.As = ""
	default:
		target = ""
	}
	sources, err := s.sources(syntax.Paths(args.Paths), s.cursor.Before())
	if err = cmp.Or(args.N.Within(1, balance.MaxProcesses), err); err != nil {
		return err
	}
	s.remindOfCursor(sources[0])
	return s.report(to, sourcePaths(sources...), func(out report) error {
		result, err := s.makePlan(args, sources, target)
		if err != nil {
			return fmt.Errorf("no plan: %w", err)
		}
		if out.format == "" && target == "" {
			out.Balance(result)
			return nil
		}
		defer s.noteRisks(result)
		if target == "" {
			return writePlan(out, result.Plan)
		}
		parameters, notes, err := result.Plan.Parameters()
		for _, note := range notes {
			s.note("%s", note)
		}
		if err == nil {
			_, err = io.WriteString(out.out, parameters)
		}
		return err
	})
}

func (s *Session) makePlan(args *balanceArgs, sources []analyze.Source, target balance.Target) (result render.BalanceReport, err error) {
	request := balance.Request{
		Processes: int(args.N.Or(0)), By: balance.Measure(args.By),
		Schemas: args.Schemas, Uncoupled: args.Uncoupled, NoRange: args.NoRange, Target: target,
	}
	if args.Limit != nil {
		request.Limit = args.Limit.Bytes
	}
	if args.Uncoupled {
		s.expectPasses(2, sources...)
	}
	program, err := s.compile(filter.Options{}, s.filter, trailsOf(sources...))
	if err = cmp.Or(err, s.filter.Unambiguous()); err != nil {
		return result, err
	}
	var selections []trail.Selection
	for _, source := range sources {
		selections = append(selections, trail.Selection{Trail: source.Trail, From: source.From, Need: program.Need(), NewSelector: func() trail.Selector { return s.newMatcher(program).Selector() }})
	}
	options := weigh.Options{Settings: s.decoding, By: request.By}
	if result.Sample, err = weigh.Trails(s.ctx, selections, options); err != nil {
		return result, err
	}
	s.mentionUnfinished(result.Sample.Unfinished)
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
		result.Splits, err = weigh.Splits(s.ctx, selections, result.Plan)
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
func (s *Session) noteRisks(result render.BalanceReport) {
	if unused := render.UnusedProcesses(result.Plan); unused != "" {
		s.note("there is %s", unused)
	}
	for _, risk := range result.Risks() {
		s.note("%s", risk)
	}
}

// writePlan writes an object for each process, or a CSV row for each share of a table.
func writePlan(out report, plan *balance.Plan) error {
	columns := []string{"process", "bytes", "records", "peak_hour_bytes", "tables"}
	if out.format == export.AsCSV {
		columns = []string{"process", "name", "bytes", "records", "range", "ranges"}
	}
	sheet := out.sheet(columns...)
	for i, process := range plan.Processes {
		var tables []export.Cell
		for _, share := range process.Shares {
			cells := []export.Cell{export.Text(share.Name), export.Int(share.Part(share.Bytes)), export.Int(share.Part(share.Records))}
			part := []export.Cell{export.Null(), export.Null()}
			if share.Spread() {
				part = []export.Cell{export.Int(share.Range), export.Int(share.Ranges)}
			}
			if out.format == export.AsCSV {
				sheet.Row(slices.Concat([]export.Cell{export.Int(i + 1)}, cells, part)...)
			} else if share.Spread() {
				cells = append(cells, export.List(part...))
			}
			tables = append(tables, export.Object([]string{"name", "bytes", "records", "range"}, cells...))
		}
		if out.format == export.AsJSON {
			sheet.Row(export.Int(i+1), export.Int(process.Bytes), export.Int(process.Records), export.Int(process.Peak.Bytes), export.List(tables...))
		}
	}
	return sheet.Err()
}
