package classic

import (
	"fmt"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/text"
)

func beginCommands() []call.Command {
	const purged = "If the series has lost its first files and now starts later than what was asked for, it finds nothing, as that may be purged."
	return []call.Command{{
		Names: "BEGIN", Usage: []string{"BEGIN time"}, Run: call.Browsing(begin), Role: call.SetsUp,
		Summary: "puts the cursor before the first change at or after a time, as a start for questions", Example: "BEGIN 2026-03-02 09:30",
		Help: purged,
	}, {
		Names: "SCANFORCSN SFCSN", Usage: []string{"SCANFORCSN csn"}, Run: call.Browsing(scanForCSN), Role: call.SetsUp,
		Summary: "shows the first change of the trail's first transaction at or after a CSN", Example: "SFCSN 7400500",
		Help: "It searches and puts the cursor as BEGIN does, reading forward.",
	}}
}

// changesFrom is the search for a change at or after a time. Other records carry the time of writing, not of commit.
func changesFrom(c *call.Browser, at trail.Timestamp) search {
	return search{
		sought:  "change at or after " + c.Out.Clock.Format(at),
		matches: func(rec *trail.Record) bool { return rec.Time() >= at && rec.IsChange() },
		ordered: (*trail.Record).IsChange,
		isExact: func(rec *trail.Record) bool { return rec.Time() == at },
	}
}

func timeFrom(at trail.Timestamp) filter.Condition {
	return filter.TimeIs(filter.GreaterEqual, filter.Time{At: at})
}

func begin(c *call.Browser, args *call.TimeArg) error {
	if c.Trail == nil {
		return call.ErrNotOpen
	}
	at, err := c.Timestamp(&args.Time)
	if err != nil {
		return err
	}
	return findFirst(c, changesFrom(c, at), timeFrom(at), func(rec *trail.Record) error {
		if rec.Seqno != c.Cursor.Seqno {
			c.AnnounceFile(rec.Seqno)
		}
		c.Reply("Reading forward from RBA %d ", rec.RBA)
		return nil
	})
}

type scanCSNArgs struct {
	CSN syntax.Text `parser:"@@"`
}

func scanForCSN(c *call.Browser, args *scanCSNArgs) error {
	typed, err := args.CSN.CSN()
	if err != nil {
		return err
	}
	if c.Trail == nil {
		return call.ErrNotOpen
	}
	csn, untested := format.ParseCSN(typed), 0
	compare := func(rec *trail.Record) (int, bool) {
		return format.ParseCSN(rec.Tokens().Text(format.TokenCSN)).Compare(csn)
	}
	q := search{
		sought:  fmt.Sprint("transaction at or after CSN ", typed),
		ordered: (*trail.Record).Begins,
		isExact: func(rec *trail.Record) bool { order, _ := compare(rec); return order == 0 },
		matches: func(rec *trail.Record) bool {
			if !rec.Begins() {
				return false
			}
			order, ok := compare(rec)
			return order >= 0 || !ok // accepts deals with a CSN that cannot be compared
		},
		accepts: func(rec *trail.Record) (bool, error) {
			_, ok := compare(rec)
			if !ok && rec.CSN().Valid() {
				return false, fmt.Errorf("CSN %s cannot be compared with the trail's, such as %s at %s", typed, rec.CSN(), rec.Position)
			}
			if !ok {
				untested++
			}
			return ok, nil
		},
	}
	err = findFirst(c, q, filter.CSNIs(filter.GreaterEqual, typed), func(rec *trail.Record) error {
		if !q.isExact(rec) { // the record's own lines do not show its CSN
			c.Note("this has CSN %s, the first above %s; LIST CSN %[2]s shows whether that came later", rec.CSN(), typed)
		}
		return show(c, rec)
	})
	if untested > 0 {
		c.Note("could not test %s: they have no CSN", text.Count(untested, "transaction"))
	}
	return err
}

// findFirst searches from the start of the trail, as from the cursor it could give a later record as if it were
// the first. It leaves the cursor before the record, reading forward. Wanted says what q seeks as a condition,
// by which the files' headers tell which files to pass over, and whether the record may be purged.
func findFirst(c *call.Browser, q search, wanted filter.Condition, found func(*trail.Record) error) error {
	program, all := wanted.Program(), trail.All(c.Trail)
	if program.ReachesPurged(c.Ctx, all) {
		sayNotFound(c, fmt.Sprintf("Found no %s that is sure to be the first: the oldest file, number %d, starts later, "+
			"so it may be purged. POS FIRST goes to what is left", q.sought, c.Trail.Start().Seqno))
		return call.ErrNotFound
	}
	noteLateStart(c, program)
	all.Filter = program
	return find(c, all.FirstToRead(), false, q, func(rec *trail.Record) error {
		err := found(rec)
		c.StartAt(rec.Cursor().Before())
		c.Reverse = false
		return err
	})
}

func noteLateStart(c *call.Browser, wanted *filter.Program) {
	if wanted.ReachesBefore(c.Ctx, trail.All(c.Trail)) {
		c.Note("file %d starts later, so what you asked for may be purged, or lie in a file that is not open", c.Trail.Start().Seqno)
	}
}
