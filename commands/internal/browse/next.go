package browse

import (
	"io"
	"math"

	"logdump/commands/internal/call"
	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/row"
)

func nextCommands() []call.Command {
	return []call.Command{{
		Names: "SKIP", Usage: []string{"SKIP [n] [FILTER]"}, Run: call.With(skip), Role: call.SetsUp,
		Summary: "passes over n records, or with FILTER, n that pass it", Example: "SKIP 100",
	}, {
		Names: "NEXT N RECORD REC", Usage: []string{"NEXT [n]"}, Run: call.With(next), Role: call.SetsUp,
		Summary: "shows the next n records that pass the filter", Example: "N 3",
		Help: "It stops in front of damage, and names the good records on either side. It sees records written since OPEN.",
	}, {
		Names: "LIST", Usage: []string{"LIST [n | ALL]"}, Run: call.With(list), Role: call.SetsUp,
		Summary: "is NEXT with one line a record, 20 by default", Example: "LIST ALL",
		Help: "A line has the position, the time, the place in the transaction (begin, middle, end or single), the operation, the table, the length and the key.",
	}}
}

func next(c *call.Call, args *call.CountArg) error {
	return read(c, args.N.Or(1), true, true, func(rec *trail.Record) error { return show(c, rec) })
}

type skipArgs struct {
	N      *syntax.Number `parser:"@@?"`
	Filter bool           `parser:"@'FILTER'?"`
}

func skip(c *call.Call, args *skipArgs) error {
	err := read(c, args.N.Or(1), args.Filter, true, func(*trail.Record) error { return nil })
	if c.Shown {
		c.MoveTo(c.Beyond(c.Cursor)) // nothing was shown, so the cursor stands on nothing
	}
	return err
}

type listArgs struct {
	All bool           `parser:"( @'ALL'"`
	N   *syntax.Number `parser:"| @@ )?"`
}

func list(c *call.Call, args *listArgs) error {
	n := args.N.Or(20)
	if args.All {
		n = math.MaxInt64
	}
	list := c.Out.NewList(c.Decoder())
	return read(c, n, true, false, func(rec *trail.Record) error {
		list.Add(rec)
		return c.Out.Err()
	})
}

// read visits up to n records in the reading direction, and moves the cursor
// with them. It stops in front of damage.
func read(c *call.Call, n int64, filtered, eachRecord bool, visit func(*trail.Record) error) error {
	r, err := c.Reader(c.Cursor)
	var selector trail.Selector
	var f *call.CursorFilter
	if err == nil && filtered {
		f, err = c.CursorFilter(eachRecord)
	}
	if err != nil {
		return err
	}
	start := c.Cursor
	if f != nil {
		selector, r.Need = f.Selector, f.Need()
		if f.NoMatch.From == start && f.NoMatch.Reverse == c.Reverse && f.NoMatch.To != (trail.Cursor{}) {
			r.Seek(f.NoMatch.To)
		}
	}
	var suppressed int64
	defer func() {
		if suppressed > 0 {
			c.Reply("Filtering suppressed %d records ", suppressed)
		}
	}()
	for ; n > 0; n-- {
		rec, err := nextTaken(c, r, selector, &suppressed)
		if err == io.EOF {
			if selector != nil {
				f.NoMatch.From, f.NoMatch.To, f.NoMatch.Reverse = c.Cursor, r.Cursor(), c.Reverse
			}
			return reachedEnd(c, r, selector != nil && start == c.Cursor)
		} else if err != nil {
			return err
		}
		if err := visit(rec); err != nil {
			return err
		}
		c.MoveTo(rec.Cursor())
		c.Shown = true
	}
	return nil
}

// nextTaken steps to the next record that passes the filter. Where it meets
// damage first, it moves the cursor up to that, so that SFH crosses it.
func nextTaken(c *call.Call, r *trail.Reader, selector trail.Selector, suppressed *int64) (*trail.Record, error) {
	edge, moved := c.Beyond(r.Cursor()).Position, r.Cursor() != c.Cursor
	for reverse := c.Reverse; ; *suppressed++ {
		rec, err := r.Step(reverse)
		if _, damaged := err.(*trail.Damage); damaged && moved {
			c.MoveTo(trail.At(edge))
		}
		if err != nil {
			return nil, err
		}
		if taken, err := selector.Takes(rec); taken || err != nil {
			return rec, err
		}
		edge, moved = rec.End(), true
		if reverse {
			edge.RBA = rec.RBA
		}
	}
}

// reachedEnd leaves the cursor on the last record shown. A search that has
// shown none is like a scan that finds nothing: nothing may act as if it had.
func reachedEnd(c *call.Call, r *trail.Reader, foundNothing bool) error {
	if !c.Reverse {
		c.NoteUnfinished(r.Unfinished())
	}
	switch {
	case foundNothing && c.Script == nil:
		c.Errs.Hintf("No more records pass the filter; the cursor stays at %s", c.Cursor.Position)
	case c.Script == nil && c.Reverse:
		c.Errs.Hintf("Start of the trail")
	case c.Script == nil:
		c.Errs.Hintf("End of the trail")
	}
	if foundNothing {
		c.Script.FoundNothing()
		return call.ErrNotFound
	}
	return nil
}

// show writes a record as the display switches say.
func show(c *call.Call, rec *trail.Record) error {
	if rec.Seqno != c.Cursor.Seqno {
		c.AnnounceFile(rec.Seqno)
	}
	var change *row.Change
	if c.Display.Detail == render.Values && rec.Type.IsChange() {
		var err error
		if change, err = decode(c, rec); err != nil {
			return err
		}
	}
	c.Out.Record(rec, &c.Display, change)
	return c.Out.Err()
}

// decode returns a record's values, with those of its before image if that is the previous record.
func decode(c *call.Call, rec *trail.Record) (*row.Change, error) {
	change := new(row.Change)
	if rec.Type.IsUpdate() && !rec.IsBefore() && !rec.Begins() {
		r := c.SecondReader(rec.Cursor().Before())
		r.Need = trail.NeedChanges
		again, err := r.Next()
		if err != nil {
			return nil, err
		}
		if c.Decoder().Decode(again.Change(), change); !change.Apart {
			return change, nil
		}
	}
	c.Decoder().Decode(trail.Change{Record: rec}, change)
	return change, nil
}
