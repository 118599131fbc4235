package classic

import (
	"math"
	"sync/atomic"

	"logdump/commands/internal/call"
	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/row"
)

func listCommands() []call.Command {
	return []call.Command{{
		Names: "LIST", Usage: []string{"LIST [n | ALL]"}, Run: call.With(list), Role: call.SetsUp,
		Summary: "works like NEXT, with one line a record, 20 by default", Example: "LIST ALL",
		Help: "A line has the position, the time, the place in the transaction (begin, middle, end or single), the operation, the table, the length and the key. " +
			"LIST ALL is a report: it leaves the cursor where it is. After any other LIST, a filtered EXPORT or SAVE refuses until POS says where it is to start.",
	}}
}

type listArgs struct {
	All bool           `parser:"( @'ALL'"`
	N   *syntax.Number `parser:"| @@ )?"`
}

func list(c *call.Call, args *listArgs) error {
	if err := c.Script.CheckMistake("LIST"); err != nil {
		return err
	}
	l := &lister{list: c.Out.NewList(c.Decoder())}
	l.reading = reading{walk: walk{inBulk: l}, left: args.N.Or(20), filtered: true, stays: args.All, show: l.add}
	if args.All {
		l.left = math.MaxInt64
	}
	if args.All && c.Trail != nil && !c.Reverse {
		c.NoteStart(trail.Selection{Trail: c.Trail, From: c.Cursor})
	}
	from, listedFrom := c.Cursor.Position, c.ListedFrom
	err := l.read(c)
	if !args.All {
		c.ListedFrom = l.shownFrom(c, listedFrom, from)
	}
	c.NoteNoDecoder(l.list.NoDecoder)
	return err
}

// lister has workers lay out the lines. Columns widen as a list goes on, so
// workers use the latest widths, and a chunk whose widths were out of date is laid out again.
type lister struct {
	reading
	list   *render.List
	widths atomic.Pointer[render.ListWidths]
}

// listedLines is a chunk's lines, with the widths before and after them.
type listedLines struct {
	text          []byte
	before, after render.ListWidths
	noDecoder     string
}

func (l *lister) add(c *call.Call, rec *trail.Record) error {
	l.list.Add(rec)
	return c.Out.Err()
}

func (l *lister) newWorker() func(*chunkResult) {
	own := l.list.Fork(row.NewDecoder(l.Decoding))
	l.widths.Store(new(l.list.ListWidths))
	return func(result *chunkResult) {
		lines := &result.lines
		lines.text, lines.before = lines.text[:0], *l.widths.Load()
		own.ListWidths, own.NoDecoder = lines.before, ""
		for _, i := range result.passing {
			lines.text = own.Append(lines.text, &result.records[i])
		}
		lines.after, lines.noDecoder = own.ListWidths, own.NoDecoder
	}
}

func (l *lister) commit(result *chunkResult) (bool, error) {
	lines, n := &result.lines, int64(len(result.passing))
	usable := lines.before == l.list.ListWidths && n < l.left && l.passed > 0 // the first line brings the heading
	if usable {
		l.list.AddLines(lines.text, lines.after, lines.noDecoder)
		l.count(n, &result.records[result.passing[n-1]])
	}
	l.widths.Store(new(l.list.ListWidths))
	return usable, l.Out.Err()
}
