package ask

import (
	"errors"
	"fmt"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/trail/export"
	"logdump/trail/row"
	"logdump/trail/rowlife"
	"logdump/trail/sheet"
	"logdump/trail/text"
)

func rowCommand() call.Command {
	return call.Command{
		Names: "ROW", Usage: []string{"ROW table value [, value]... " + call.ReportUsage}, Run: call.With(runRow), Role: call.Answers, Takes: call.TableFirst,
		Summary: "tells one row's life, by the values of its key", Example: "ROW SALES.ORDERS 1004",
		Help: "It reads the whole open trail, whatever the cursor and the filter, and follows changes of the key both ways. " +
			"It points out what would abend a Replicat: an insert of a row that exists, an update or delete of one that is gone.\n" +
			"The values stand in the order in which DESCRIBE lists the key's columns. A comma always separates them. AS JSON gives EXPORT's objects.",
	}
}

type rowArgs struct {
	Table  syntax.Table   `parser:"@@"`
	Values []syntax.Words `parser:"@@ ( ',' @@"`
	call.Destination
	End bool `parser:")*"`
}

func runRow(c *call.Call, args *rowArgs) error {
	a, err := wholeTrail(c)
	if err != nil {
		return err
	}
	question := rowlife.Question{Trail: c.Trail, Decoding: c.Decoding, Match: matcher(&args.Table), Read: a.read}
	for _, v := range args.Values {
		question.Key = append(question.Key, rowlife.Typed{Text: v.Value, Null: strings.EqualFold(v.Typed, "NULL")})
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
			out.RowOutcome(search, outcome)
		} else if outcome.Steps == 0 || outcome.Doubt != nil {
			c.Note("%s", render.KeyVerdict(search, outcome))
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
				a.Note("at %s: %s", step.Position, render.Conflict(step))
			}
			line = encoder.Append(line[:0], step.Change)
			_, err := out.Writer.Write(line)
			return err
		}
	case sheet.CSV:
		rows := out.Sheet("table", "op_type", "op_ts", "seqno", "rba", "csn", "xid", "before", "after", "conflict", "tx_state")
		return func(step *rowlife.Step) error {
			tx := step.Transaction
			rows.Text(search.Table).Text(string(step.Op)).Time(step.Time).Position(step.Position).OptionalText(string(tx.CSN())).OptionalText(tx.ID())
			withImage(withImage(rows, step.Schema, step.Before), step.Schema, step.After)
			return rows.OptionalText(render.Conflict(step)).Text(string(tx.State())).End()
		}
	}
	return out.RowSteps(search)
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
