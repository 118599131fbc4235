package classic

import (
	"math"

	"logdump/commands/internal/call"
	"logdump/commands/internal/reports"
	"logdump/commands/syntax"
	"logdump/trail"
)

// linesOnAScreen is how many lines LIST and TAIL show unless a number is typed.
const linesOnAScreen = 20

func listCommands() []call.Command {
	return []call.Command{{
		Names: "LIST", Usage: []string{"LIST [n | ALL] [clause ...]"}, Run: call.Browsing(list), Role: call.SetsUp, Takes: call.Clauses,
		Summary: "gives a line for each change that its clauses select, or works like NEXT, for 20 records", Example: "LIST TABLE ORDERS FROM 09:10 UNTIL 09:30",
		Help: "After the position and time come the place in the transaction (begin, middle, end or single), the operation, table, length and key. " +
			"With a clause, n takes the first n.",
	}, {
		Names: "TAIL", Usage: []string{"TAIL [n] [clause ...]"}, Run: call.With(tail), Takes: call.Clauses,
		Summary: "is LIST LAST n, 20 by default", Example: "TAIL 5 TABLE ORDERS",
	}}
}

type listArgs struct {
	All bool `parser:"( @'ALL'"`
	syntax.Scope
	N []syntax.Number `parser:"| @@ )*"`
}

// limit returns the number that was typed, if one was.
func (a *listArgs) limit(otherwise int64) (int64, error) {
	switch {
	case len(a.N) > 1 || len(a.N) == 1 && a.All:
		return 0, syntax.Errorf(`"%d" is a second limit`, a.N[len(a.N)-1].Value)
	case len(a.N) == 1:
		return a.N[0].Value, nil
	case a.All:
		return math.MaxInt64, nil
	}
	return otherwise, nil
}

func list(c *call.Browser, args *listArgs) error {
	if args.All || args.HasClauses() {
		n, err := args.limit(math.MaxInt64)
		if err != nil {
			return err
		}
		return reports.List(c.Call, args.Scope, n)
	}
	n, err := args.limit(linesOnAScreen)
	if err != nil {
		return err
	}
	return listFromCursor(c, n)
}

func tail(c *call.Call, args *listArgs) error {
	n, err := args.limit(linesOnAScreen)
	if err != nil {
		return err
	}
	last := syntax.Clause{Last: &syntax.Number{Value: min(n, math.MaxInt32)}}
	return reports.List(c, syntax.Scope{Clauses: append([]syntax.Clause{last}, args.Clauses...)}, math.MaxInt64)
}

func listFromCursor(c *call.Browser, n int64) error {
	if err := c.Script.CheckMistake("LIST"); err != nil {
		return err
	}
	lines := c.Out.NewList(c.Decoder())
	r := reading{left: n, filtered: true, byReading: true, show: func(c *call.Browser, rec *trail.Record) error {
		lines.Add(rec)
		return c.Out.Err()
	}}
	// Moving the cursor clears ListedFrom. It is set again here, so that SAVE can tell that it would leave out what was listed.
	from, earlier := c.Cursor.Position, c.ListedFrom
	err := r.read(c)
	switch {
	case c.Reverse && r.passed > 0: // what was listed lies ahead of the cursor
	case earlier != nil || r.passed == 0:
		c.ListedFrom = earlier
	case r.passed == 1:
		c.ListedFrom = new(c.Cursor.Position) // the one record shown
	default:
		c.ListedFrom = &from
	}
	if r.filter != nil {
		c.NotePurged(r.filter.Program)
	}
	if doubt := c.Filter.Unambiguous(); doubt != nil {
		c.Note("%v", doubt)
	}
	c.NoteNoDecoder(lines.NoDecoder)
	return err
}
