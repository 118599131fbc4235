package classic

import (
	"errors"
	"io"
	"sync"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail"
)

func nextCommands() []call.Command {
	return []call.Command{{
		Names: "NEXT N RECORD REC", Usage: []string{"NEXT [n]"}, Run: call.With(next), Role: call.SetsUp,
		Summary: "shows the next n records that pass the filter", Example: "N 3",
		Help: "It stops in front of damage, and names the good records on either side. It sees records written since OPEN.",
	}, {
		Names: "PREV PREVIOUS", Usage: []string{"PREV [n]"}, Run: call.With(previous), Role: call.SetsUp,
		Summary: "works like NEXT, towards the start of the trail; the reading direction stays as it is", Example: "N 3; PREV",
	}, {
		Names: "SKIP", Usage: []string{"SKIP [n] [FILTER]"}, Run: call.With(skip), Role: call.SetsUp,
		Summary: "passes over n records, or with FILTER, n that pass it", Example: "SKIP 100",
	}}
}

type skipArgs struct {
	N      *syntax.Number `parser:"@@?"`
	Filter bool           `parser:"@'FILTER'?"`
}

func skip(c *call.Call, args *skipArgs) error {
	err := (&reading{left: args.N.Or(1), filtered: args.Filter, eachRecord: true}).read(c)
	if c.Shown && !errors.Is(err, call.ErrNotFound) {
		c.MoveTo(c.Beyond(c.Cursor)) // nothing was shown, so the cursor stands on nothing
	}
	return err
}

// spareReadings keeps the collector idle while a script sends a NEXT for every record.
var spareReadings = sync.Pool{New: func() any { return new(reading) }}

func next(c *call.Call, args *call.CountArg) error {
	r, _ := spareReadings.Get().(*reading)
	defer spareReadings.Put(r)
	*r = reading{left: args.N.Or(1), filtered: true, eachRecord: true, show: show}
	from, nextFrom := c.Cursor.Position, c.NextFrom
	err := r.read(c)
	if r.filter != nil {
		c.NextFrom = r.shownFrom(c, nextFrom, from)
	}
	return err
}

func previous(c *call.Call, args *call.CountArg) error {
	defer func(reverse bool) { c.Reverse = reverse }(c.Reverse)
	c.Reverse = true
	return next(c, args)
}

// reading is a NEXT, SKIP or LIST. It visits records in the reading direction,
// moves the cursor with them, and stops in front of damage.
type reading struct {
	walk
	left int64
	// eachRecord is filter.Options.EachRecord, for the original's commands.
	filtered, eachRecord bool
	// stays leaves the cursor where it is.
	stays bool
	show  func(*call.Call, *trail.Record) error // or nil
}

func (r *reading) read(c *call.Call) (err error) {
	if c.Trail == nil {
		return call.ErrNotOpen
	}
	if r.Call, r.reverse, r.visitor = c, c.Reverse, r; r.filtered {
		r.filter, err = c.CursorFilter(r.eachRecord)
	}
	if err != nil || r.left == 0 {
		return err
	}
	from := c.Cursor
	if r.filter != nil {
		from = r.filter.SkipSearched(from, c.Reverse)
	}
	if r.filter != nil && r.eachRecord {
		r.scanned = c.NewScanned()
	}
	if err = r.run(from); err == io.EOF {
		err = r.reachedEnd()
	}
	if suppressed := r.scanned.Records - r.passed; suppressed > 0 {
		c.Reply("Filtering suppressed %6d records ", suppressed)
	}
	return err
}

// shownFrom returns where a run of such readings began, given the answer for the last one and this one's start.
func (r *reading) shownFrom(c *call.Call, earlier *trail.Position, start trail.Position) *trail.Position {
	switch {
	case c.Reverse && r.passed > 0:
		return nil
	case earlier != nil || r.passed == 0:
		return earlier
	case r.passed > 1:
		return new(start)
	}
	return new(c.Cursor.Position) // the one record shown
}

func (r *reading) visit(rec *trail.Record) error {
	if r.show != nil {
		if err := r.show(r.Call, rec); err != nil {
			return err
		}
	}
	if r.count(1, rec); r.left == 0 {
		return trail.ErrStop
	}
	return nil
}

func (r *reading) damaged(d *trail.Damage) error {
	if r.last != r.Cursor && !r.stays {
		r.MoveTo(trail.At(r.Beyond(r.last).Position)) // up to the damage, so that SFH crosses it
	}
	return d
}

// count takes note of n records that were visited.
func (r *reading) count(n int64, last *trail.Record) {
	if r.left -= n; !r.stays {
		r.MoveTo(last.Cursor())
		r.Shown = true
	}
}

// reachedEnd leaves the cursor on the last record shown. A search that has
// shown none is like a scan that finds nothing: nothing may act as if it had.
func (r *reading) reachedEnd() error {
	c, foundNothing := r.Call, r.filter != nil && r.passed == 0
	if !c.Reverse {
		c.NoteUnfinished(r.unfinished)
	}
	if r.filter != nil && (foundNothing || !r.stays) {
		r.filter.Searched(c.Cursor, r.last, c.Reverse)
	}
	switch {
	case c.Script != nil:
	case foundNothing:
		c.Errs.Hintf("No more records pass the filter; the cursor stays at %s", c.Cursor.Position)
	case r.stays && r.passed > 0:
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
