package browse

import (
	"io"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail"
)

func nextCommands() []call.Command {
	return []call.Command{{
		Names: "SKIP", Usage: []string{"SKIP [n] [FILTER]"}, Run: call.With(skip), Role: call.SetsUp,
		Summary: "passes over n records, or with FILTER, n that pass it", Example: "SKIP 100",
	}, {
		Names: "PREV PREVIOUS", Usage: []string{"PREV [n]"}, Run: call.With(previous), Role: call.SetsUp,
		Summary: "is NEXT towards the start of the trail; the reading direction stays as it is", Example: "N 3; PREV",
	}, {
		Names: "NEXT N RECORD REC", Usage: []string{"NEXT [n]"}, Run: call.With(next), Role: call.SetsUp,
		Summary: "shows the next n records that pass the filter", Example: "N 3",
		Help: "It stops in front of damage, and names the good records on either side. It sees records written since OPEN.",
	}}
}

type skipArgs struct {
	N      *syntax.Number `parser:"@@?"`
	Filter bool           `parser:"@'FILTER'?"`
}

func skip(c *call.Call, args *skipArgs) error {
	r := reading{left: args.N.Or(1), filtered: args.Filter, eachRecord: true, visit: func(*trail.Record) error { return nil }}
	err := r.run(c)
	if c.Shown {
		c.MoveTo(c.Beyond(c.Cursor)) // nothing was shown, so the cursor stands on nothing
	}
	return err
}

func next(c *call.Call, args *call.CountArg) error {
	r := reading{left: args.N.Or(1), filtered: true, eachRecord: true, visit: func(rec *trail.Record) error { return show(c, rec) }}
	return r.run(c)
}

func previous(c *call.Call, args *call.CountArg) error {
	defer func(reverse bool) { c.Reverse = reverse }(c.Reverse)
	c.Reverse = true
	return next(c, args)
}

// reading is a NEXT, SKIP or LIST. It visits records in the reading direction,
// moves the cursor with them, and stops in front of damage.
type reading struct {
	left, shown int64
	// eachRecord is filter.Options.EachRecord, for the original's commands.
	filtered, eachRecord bool
	// stays leaves the cursor where it is.
	stays  bool
	visit  func(*trail.Record) error
	inBulk bulkVisitor
}

func (r *reading) run(c *call.Call) (err error) {
	if c.Trail == nil {
		return call.ErrNotOpen
	}
	w, from := walk{Call: c, reverse: c.Reverse, inBulk: r.inBulk}, c.Cursor
	if r.filtered {
		w.filter, err = c.CursorFilter(r.eachRecord)
	}
	if err != nil || r.left == 0 {
		return err
	}
	if w.filter != nil {
		from = w.filter.SkipSearched(from, c.Reverse)
	}
	if w.filter != nil && r.eachRecord {
		w.scanned = c.NewScanned()
	}
	w.visit = func(rec *trail.Record) error {
		if err := r.visit(rec); err != nil {
			return err
		}
		if r.count(c, 1, rec); r.left == 0 {
			return trail.ErrStop
		}
		return nil
	}
	w.damaged = func(d *trail.Damage) error {
		if w.last != c.Cursor && !r.stays {
			c.MoveTo(trail.At(c.Beyond(w.last).Position)) // up to the damage, so that SFH crosses it
		}
		return d
	}
	if err = w.run(from); err == io.EOF {
		err = r.reachedEnd(&w)
	}
	if suppressed := w.scanned.Records - w.passed; suppressed > 0 {
		c.Reply("Filtering suppressed %6d records ", suppressed)
	}
	return err
}

// count takes note of n records that were visited.
func (r *reading) count(c *call.Call, n int64, last *trail.Record) {
	if r.left, r.shown = r.left-n, r.shown+n; !r.stays {
		c.MoveTo(last.Cursor())
		c.Shown = true
	}
}

// reachedEnd leaves the cursor on the last record shown. A search that has
// shown none is like a scan that finds nothing: nothing may act as if it had.
func (r *reading) reachedEnd(w *walk) error {
	c, foundNothing := w.Call, w.filter != nil && r.shown == 0
	if !c.Reverse {
		c.NoteUnfinished(w.unfinished)
	}
	if w.filter != nil && (foundNothing || !r.stays) {
		w.filter.Searched(c.Cursor, w.last, c.Reverse)
	}
	switch {
	case c.Script != nil:
	case foundNothing:
		c.Errs.Hintf("No more records pass the filter; the cursor stays at %s", c.Cursor.Position)
	case r.stays && r.shown > 0:
	case c.Reverse:
		c.Errs.Hintf("Start of the trail")
	default:
		c.Errs.Hintf("End of the trail")
	}
	if foundNothing && !r.stays {
		c.Script.FoundNothing()
		return call.ErrNotFound
	}
	return nil
}
