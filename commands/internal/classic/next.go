package classic

import (
	"errors"
	"io"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail"
)

func nextCommands() []call.Command {
	return []call.Command{{
		Names: "NEXT N RECORD REC", Usage: []string{"NEXT [n]"}, Run: call.Browsing(next), Role: call.SetsUp,
		Summary: "shows the next n records that pass the filter", Example: "N 3",
		Help: "It stops in front of damage, and names the good records on either side. It sees records written since OPEN.",
	}, {
		Names: "PREV PREVIOUS", Usage: []string{"PREV [n]"}, Run: call.Browsing(previous), Role: call.SetsUp,
		Summary: "works like NEXT, towards the start of the trail; the reading direction stays as it is", Example: "N 3; PREV",
	}, {
		Names: "SKIP", Usage: []string{"SKIP [n] [FILTER]"}, Run: call.Browsing(skip), Role: call.SetsUp,
		Summary: "passes over n records, or with FILTER, n that pass it", Example: "SKIP 100",
	}}
}

type skipArgs struct {
	N      *syntax.Number `parser:"@@?"`
	Filter bool           `parser:"@'FILTER'?"`
}

func skip(c *call.Browser, args *skipArgs) error {
	err := (&reading{left: args.N.Or(1), filtered: args.Filter, eachRecord: true}).read(c)
	if c.Shown && !errors.Is(err, call.ErrNotFound) {
		c.MoveTo(c.Beyond(c.Cursor)) // nothing was shown, so the cursor stands on nothing
	}
	return err
}

func next(c *call.Browser, args *call.CountArg) error {
	r := reading{left: args.N.Or(1), filtered: true, eachRecord: true, byReading: !c.Reverse, show: show}
	return r.read(c)
}

func previous(c *call.Browser, args *call.CountArg) error {
	defer func(reverse bool) { c.Reverse = reverse }(c.Reverse)
	c.Reverse = true
	return next(c, args)
}

// reading is a NEXT, SKIP or LIST. It visits records in the reading direction,
// moves the cursor with them, and stops in front of damage.
type reading struct {
	walk
	left       int64 // records still to visit
	filtered   bool
	eachRecord bool // filter.Options.EachRecord, for the original's commands
	// byReading moves the cursor with ReadTo, not MoveTo. After OPEN and such moves alone, a person's EXPORT still takes the whole trail.
	byReading bool
	show      func(*call.Browser, *trail.Record) error // or nil
}

func (r *reading) read(c *call.Browser) (err error) {
	if c.Trail == nil {
		return call.ErrNotOpen
	}
	r.Browser, r.reverse = c, c.Reverse
	r.visitor = r
	if r.filtered {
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
	if err == nil || errors.Is(err, call.ErrNotFound) {
		r.noteFilter()
	}
	return err
}

func (r *reading) visit(rec *trail.Record) error {
	if r.show != nil {
		if err := r.show(r.Browser, rec); err != nil {
			return err
		}
	}
	if r.byReading {
		r.ReadTo(rec.Cursor())
	} else {
		r.MoveTo(rec.Cursor())
	}
	r.Shown = true
	r.left--
	if r.left == 0 {
		return trail.ErrStop
	}
	return nil
}

func (r *reading) damaged(d *trail.Damage) error {
	if r.last != r.Cursor {
		r.MoveTo(trail.At(r.Beyond(r.last).Position)) // up to the damage, so that SFH crosses it
	}
	return d
}

// reachedEnd leaves the cursor on the last record shown. If a filter has passed no record,
// that counts as a search that found nothing, after which a script must not go by the cursor.
func (r *reading) reachedEnd() error {
	c, foundNothing := r.Browser, r.filter != nil && r.passed == 0
	if !c.Reverse {
		c.NoteUnfinished(r.coverage.Unfinished)
	}
	if r.filter != nil {
		r.filter.Searched(c.Cursor, r.last, c.Reverse)
	}
	switch {
	case c.Script != nil: // the hints are for a person
	case foundNothing:
		c.Errs.Hintf("No more records pass the filter; the cursor stays at %s", c.Cursor.Position)
	case c.Reverse:
		c.Errs.Hintf("Start of the trail")
	default:
		c.Errs.Hintf("End of the trail")
	}
	if foundNothing {
		c.Script.FoundNothing()
		return call.ErrNotFound
	}
	return nil
}
