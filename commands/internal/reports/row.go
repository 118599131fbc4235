package reports

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/query/rowlife"
	"logdump/trail/row"
	"logdump/trail/text"
	"logdump/trail/write/export"
	"logdump/trail/write/tabular"
)

func rowCommand() call.Command {
	return call.Command{
		Names: "ROW", Usage: []string{"ROW table value [, value]... " + call.ReportUsage}, Run: call.With(runRow), Role: call.Answers, Takes: call.TableFirst,
		Summary: "shows every change to one row, found by the values of its key", Example: "ROW SALES.ORDERS 1004",
		Help: "It reads the whole open trail. The values stand in DESCRIBE's order, unless each is named, as in LINE = 1.",
	}
}

type rowArgs struct {
	Table syntax.Table `parser:"@@"`
	First keyValue     `parser:"'WHERE'? @@"`
	call.Destination
	More []keyValue `parser:"| ( ',' | 'AND' ) @@ )*"`
}

// keyValue is a value, or a column and its value as ROW prints them.
type keyValue struct {
	First  syntax.Words  `parser:"@@"`
	Second *syntax.Words `parser:"( '=' @@ )?"`
}

func (v keyValue) typed() rowlife.Typed {
	column, value := "", v.First
	if v.Second != nil {
		column, value = v.First.Value, *v.Second
	}
	return rowlife.Typed{Column: column, Text: value.Value, Null: strings.EqualFold(value.Typed, "NULL")}
}

func runRow(c *call.Call, args *rowArgs) error {
	if err := startOnWholeTrail(c); err != nil {
		return err
	}
	question := rowlife.Question{Trail: c.Trail, Decoding: c.Decoding, Match: tableMatcher(args.Table)}
	for _, v := range append([]keyValue{args.First}, args.More...) {
		question.Key = append(question.Key, v.typed())
	}
	return c.Report(args.Destination, nil, func(out call.Report) error {
		search, err := question.Find(c.Ctx)
		if errors.Is(err, rowlife.ErrNoTable) {
			return noTable(c, args.Table, search.Coverage)
		}
		if err == nil {
			err = writeRow(c, out, search)
		}
		if _, notKey := errors.AsType[rowlife.NotKeyError](err); notKey || errors.Is(err, rowlife.ErrTooMany) {
			return fmt.Errorf("%w; LIST with WHERE finds changes by any column", err)
		}
		return err
	})
}

func writeRow(c *call.Call, out call.Report, search *rowlife.Search) error {
	write, err := stepWriter(c, out, search)
	if err != nil {
		return err
	}
	told := map[string]bool{}
	outcome, err := search.Follow(c.Ctx, func(step *rowlife.Step) error {
		if out.Format != "" {
			remarkOnStep(c, step, out.Format, told)
		}
		return write(step)
	})
	if err != nil {
		return err
	}
	if out.Format == "" {
		printRowOutcome(out.Printer, search, outcome)
	} else if outcome.Steps == 0 || outcome.Doubt != "" {
		c.Remark("%s", keyVerdict(search, outcome))
	}
	if out.Format == tabular.JSON && outcome.Conflicts > 1 {
		c.Remark("in all, a Replicat may abend on %d changes", outcome.Conflicts)
	}
	isBareDate := func(v rowlife.Value) bool { return v.Kind == row.Time && !bytes.Contains(v.Bytes, []byte(":")) }
	if outcome.Steps == 0 && slices.ContainsFunc(search.Key, isBareDate) {
		c.Remark("a date alone is its midnight, and the key may have a time of day")
	}
	if search.Lost != nil {
		c.Remark("a restart cut off the transaction at %s for good, so not all that the source did is in the trail", search.Lost)
	}
	remarkOnNoDecoder(c, outcome.NoDecoder)
	search.Coverage.Abandoned = 0 // it counts the abandoned changes of all rows, not of this one
	damage := c.Cover(search.Coverage)
	if outcome.Unreadable > 0 {
		return fmt.Errorf("cannot tell the row of %s; the first is %w", text.Count(outcome.Unreadable, "change"), outcome.FirstUnreadable)
	}
	return damage
}

// remarkOnStep tells on stderr what a format has no field for: the first of each kind, as there may be millions.
func remarkOnStep(c *call.Call, step *rowlife.Step, format tabular.Format, told map[string]bool) {
	tell := func(kind, remark string) {
		if !told[kind] {
			told[kind] = true
			c.Remark("at %s: %s", step.Position, remark)
		}
	}
	switch {
	case step.TwinsMet > 0:
		tell("twin", "the row "+twinText(step))
	case format == tabular.CSV: // it has a column for the rest
	case step.Conflict != nil:
		tell("conflict", conflictText(step))
	case step.Standing != rowlife.Stands:
		tell(conflictText(step), conflictText(step))
	}
}

// stepWriter starts the report, and returns what writes each change.
func stepWriter(c *call.Call, out call.Report, search *rowlife.Search) (func(*rowlife.Step) error, error) {
	switch out.Format {
	case tabular.JSON:
		encoder := export.NewJSONEncoder()
		var line []byte
		return func(step *rowlife.Step) error {
			line = encoder.Append(line[:0], step.Change)
			_, err := out.Writer.Write(line)
			return err
		}, nil
	case tabular.CSV:
		hasTokens := false // the heading must know, so a pass of its own finds out
		_, err := search.Follow(c.Ctx, func(step *rowlife.Step) error {
			hasTokens = len(step.UserTokens) > 0
			if hasTokens {
				return trail.ErrStop
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		return stepColumns(search.Table, hasTokens).NewWriter(out.Writer, out.Format).Write, nil
	}
	return stepPrinter(out.Printer, search), nil
}

func stepColumns(table string, hasTokens bool) tabular.Columns[*rowlife.Step] {
	type step = *rowlife.Step
	columns := tabular.Columns[step]{
		tabular.Text("table", func(step) string { return table }),
		tabular.Text("op_type", func(s step) string { return string(s.Op) }),
		tabular.Time("op_ts", func(s step) trail.Timestamp { return s.Time }),
		tabular.SeqnoAndRBA("", func(s step) trail.Position { return s.Position }),
		tabular.OptionalText("csn", func(s step) string { return string(s.Transaction.CSN()) }),
		tabular.OptionalText("xid", func(s step) string { return s.Transaction.ID() }),
		imageColumn("before", func(s step) row.Row { return s.Before }),
		imageColumn("after", func(s step) row.Row { return s.After }),
		tabular.OptionalText("conflict", conflictText),
		tabular.Text("tx_state", func(s step) string { return string(s.Transaction.State()) }),
	}
	if !hasTokens {
		return columns
	}
	return append(columns, tabular.OptionalText("tokens", func(s step) []byte { return export.AppendTokens(nil, s.UserTokens) }))
}

func imageColumn(name string, image func(*rowlife.Step) row.Row) tabular.Column[*rowlife.Step] {
	values := func(s *rowlife.Step) iter.Seq2[string, row.Value] {
		return func(yield func(string, row.Value) bool) {
			for _, cell := range image(s) {
				if !yield(s.Schema.Name(cell.Index), cell.Value) {
					return
				}
			}
		}
	}
	return tabular.NamedValues(name, values).NullIf(func(s *rowlife.Step) bool { return image(s) == nil })
}
