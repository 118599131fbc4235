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

// changesFrom compares changes only: other records carry the time of writing, not of commit.
func changesFrom(c *call.Browser, at trail.Timestamp) search {
	return search{
		sought:  "change at or after " + c.Out.Clock.Format(at),
		matches: func(rec *trail.Record) bool { return rec.Time() >= at && rec.IsChange() },
		ordered: (*trail.Record).IsChange,
		isExact: func(rec *trail.Record) bool { return rec.Time() == at },
	}
}

func begin(c *call.Browser, args *call.TimeArg) error {
	if c.Trail == nil {
		return call.ErrNotOpen
	}
	at, err := c.Timestamp(&args.Time)
	if err != nil {
		return err
	}
	wanted := trail.Selection{Trail: c.Trail, From: c.Trail.Start(), Earliest: at}
	return findFirst(c, changesFrom(c, at), wanted, startsAfterTime(c, at), func(rec *trail.Record) error {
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
	atOrAfter, err := filter.Compile(filter.Options{}, filter.Filter{Where: &filter.Where{Condition: filter.CSNIs(filter.GreaterEqual, typed)}})
	if err != nil {
		return err
	}
	wanted := trail.Selection{Trail: c.Trail, From: c.Trail.Start(), Filter: atOrAfter}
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
			return order >= 0 || !ok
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
	lateStart := ""
	if first := firstAfterPurge(c, (*trail.Record).Begins); first != nil {
		if order, ok := compare(first); ok && order > 0 {
			lateStart = startsLater(c, fmt.Sprint("CSN ", first.CSN()))
		}
	}
	err = findFirst(c, q, wanted, lateStart, func(rec *trail.Record) error { return show(c, rec) })
	if untested > 0 {
		c.Note("could not test %s: they have no CSN", text.Count(untested, "transaction"))
	}
	return err
}

// findFirst searches from the start, as from the cursor it could give a later
// record as if it were the first. Then it stands before the record, reading forward.
// It passes over the first files, where their headers show that they hold nothing of what is wanted.
// LateStart, if set, says that the trail starts after what is sought.
func findFirst(c *call.Browser, q search, wanted trail.Selection, lateStart string, found func(*trail.Record) error) error {
	if lateStart != "" && c.Trail.IsSeries() {
		sayNotFound(c, fmt.Sprintf("Found no %s that is sure to be the first: %s. POS FIRST goes to what is left", q.sought, lateStart))
		return call.ErrNotFound
	}
	if lateStart != "" {
		c.Note("%s", lateStart)
	}
	return find(c, wanted.FirstToRead(), false, q, func(rec *trail.Record) error {
		err := found(rec)
		c.StartAt(rec.Cursor().Before())
		c.Reverse = false
		return err
	})
}

// firstAfterPurge returns the open trail's first record of a kind, unless it starts with file number 0.
func firstAfterPurge(c *call.Browser, isOfKind func(*trail.Record) bool) *trail.Record {
	if c.Trail.Start().Seqno == 0 {
		return nil
	}
	rec, err := c.SecondReader(c.Trail.Start()).StepTo(isOfKind, false)
	if err != nil {
		return nil // the end, or a failure that is the search's to report
	}
	return rec
}

func startsAfterTime(c *call.Browser, at trail.Timestamp) string {
	if first := firstAfterPurge(c, (*trail.Record).IsChange); first != nil && first.Time() > at {
		return startsLater(c, c.Out.Clock.Format(first.Time()))
	}
	return ""
}

func startsLater(c *call.Browser, first string) string {
	if c.Trail.IsSeries() {
		return fmt.Sprintf("the oldest file, number %d, starts later, at %s, so what you asked for may be purged", c.Trail.Start().Seqno, first)
	}
	return fmt.Sprintf("the open file starts later, at %s; OPEN the prefix to search the files before it", first)
}
