package reports

import (
	"errors"
	"fmt"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail/query/rowlife"
	"logdump/trail/row"
	"logdump/trail/text"
	"logdump/trail/write/export"
	"logdump/trail/write/sheet"
)

func rowCommand() call.Command {
	return call.Command{
		Names: "ROW", Usage: []string{"ROW table value [, value]... " + call.ReportUsage}, Run: call.With(runRow), Takes: call.TableFirst,
		Summary: "shows every change to one row, found by the values of its key", Example: "ROW SALES.ORDERS 1004",
		Help: "It reads the whole open trail, whatever the cursor and the filter, and follows changes of the key both ways. " +
			"It points out what would abend a Replicat: an insert of a row that exists, an update or delete of one that is gone. In a table with no real key, it counts twins.\n" +
			"The values stand in the order in which DESCRIBE lists the key's columns, unless each is named, as in LINE = 1. A comma always separates them. AS JSON gives EXPORT's objects.",
	}
}

type rowArgs struct {
	Table  syntax.Table `parser:"@@"`
	Values []keyValue   `parser:"'WHERE'? @@ ( ( ',' | 'AND' ) @@"`
	call.Destination
	End bool `parser:")*"`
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
	a, err := wholeHistory(c, "ROW")
	if err != nil {
		return err
	}
	question := rowlife.Question{Trail: c.Trail, Decoding: c.Decoding, Match: tableMatcher(&args.Table), Read: a.noteDamage}
	for _, v := range args.Values {
		question.Key = append(question.Key, v.typed())
	}
	return a.report(args.Destination, func(out call.Report) error {
		search, err := question.Find(c.Ctx)
		if errors.Is(err, rowlife.ErrNoTable) {
			return a.noTable(args.Table)
		} else if err != nil {
			return err
		}
		outcome, err := search.Follow(c.Ctx, a.stepWriter(out, search))
		if err != nil {
			return err
		}
		if out.Format == "" {
			printRowOutcome(out.Printer, search, outcome)
		} else if outcome.Steps == 0 || outcome.Doubt != nil {
			c.Note("%s", keyVerdict(search, outcome))
		}
		if c.NoteNoDecoder(outcome.NoDecoder); outcome.Unreadable > 0 {
			first := outcome.FirstUnreadable
			return fmt.Errorf("cannot tell the row of %s; the first is at %s: %s", text.Count(outcome.Unreadable, "change"), first.Position, first.Reason)
		}
		return nil
	})
}

// stepWriter starts the report, and returns what writes each change.
func (a *asking) stepWriter(out call.Report, search *rowlife.Search) func(*rowlife.Step) error {
	switch out.Format {
	case sheet.JSON:
		encoder := export.NewJSONEncoder()
		var line []byte
		return func(step *rowlife.Step) error {
			if step.Conflict != nil {
				a.Note("at %s: %s", step.Position, conflictText(step))
			}
			a.noteTwin(step)
			line = encoder.Append(line[:0], step.Change)
			_, err := out.Writer.Write(line)
			return err
		}
	case sheet.CSV:
		rows := out.Sheet("table", "op_type", "op_ts", "seqno", "rba", "csn", "xid", "before", "after", "conflict", "tx_state")
		return func(step *rowlife.Step) error {
			a.noteTwin(step)
			tx := step.Transaction
			rows.Text(search.Table).Text(string(step.Op)).Time(step.Time).Position(step.Position).OptionalText(string(tx.CSN())).OptionalText(tx.ID())
			withImage(withImage(rows, step.Schema, step.Before), step.Schema, step.After)
			return rows.OptionalText(conflictText(step)).Text(string(tx.State())).End()
		}
	}
	return stepPrinter(out.Printer, search)
}

// noteTwin notes only the first twin of a key, as a table of logs may have millions.
func (a *asking) noteTwin(step *rowlife.Step) {
	if step.TwinsMet == 1 {
		a.Note("at %s: the row %s", step.Position, twinText(step))
	}
}

func withImage(rows *sheet.Sheet, schema *row.Schema, image row.Row) *sheet.Sheet {
	if image == nil {
		return rows.Null()
	}
	var names []string
	for _, cell := range image {
		names = append(names, schema.Name(cell.Index))
	}
	return rows.Object(names, func() {
		for _, cell := range image {
			rows.Value(cell.Value)
		}
	})
}
