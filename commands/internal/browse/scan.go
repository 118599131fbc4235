package browse

import (
	"cmp"
	"fmt"
	"io"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/trail"
)

func scanCommands() []call.Command {
	return []call.Command{{
		Names: "BEGIN", Usage: []string{"BEGIN time"}, Run: call.With(begin), Role: call.SetsUp,
		Summary: "stands before the trail's first change at or after a time, reading forward", Example: "BEGIN 2026-03-02 09:30",
	}, {
		Names: "SCANFORHEADER SFH", Usage: []string{"SCANFORHEADER [PREV]"}, Run: call.With(scanForHeader), Role: call.SetsUp,
		Summary: "shows the next good record, from any byte, or the one before", Example: "POS 3000; SFH",
		Help: "Like every scan, it goes in the reading direction and ignores the filter. One that finds nothing leaves the cursor where it was.",
	}, {
		Names: "SCANFORENDTRANS SFET", Usage: []string{"SCANFORENDTRANS"}, Run: call.NoArguments(scanForEndOfTransaction), Role: call.SetsUp,
		Summary: "shows the next change that ends a transaction", Example: "N; SFET; N", Help: "If NEXT has just shown one, that is the one.",
	}, {
		Names: "SCANFORNEXTTRANS SFNT", Usage: []string{"SCANFORNEXTTRANS"}, Run: call.NoArguments(scanForNextTransaction), Role: call.SetsUp,
		Summary: "shows the next change that begins a transaction", Example: "SFNT",
	}, {
		Names: "SCANFORTYPE SFT", Usage: []string{"SCANFORTYPE type [, table]"}, Run: call.With(scanForType), Role: call.SetsUp, Takes: call.Tables | call.Types,
		Summary: "shows the next record of a type, by name or number", Example: "SFT DELETE, APP.SESSIONS",
	}, {
		Names: "SCANFORTIME SFTS", Usage: []string{"SCANFORTIME time [, table]"}, Run: call.With(scanForTime), Role: call.SetsUp, Takes: call.Tables,
		Summary: "shows the next change at or after a time", Example: "SFTS 2026-03-02 09:30",
	}, {
		Names: "SCANFORRBA SFR", Usage: []string{"SCANFORRBA n [, table]"}, Run: call.With(scanForRBA), Role: call.SetsUp, Takes: call.Tables,
		Summary: "shows the next record whose AuditRBA is n", Example: "SFR 74",
	}, {
		Names: "SCANFORMETADATA SFMD", Usage: []string{"SCANFORMETADATA [DDR|TDR] [index | NEXT]"}, Run: call.With(scanForMetadata), Role: call.SetsUp,
		Summary: "shows the next definition of a database (DDR) or a table (TDR)", Example: "SFMD TDR 2",
	}, {
		Names: "SCANFORCSN SFCSN", Usage: []string{"SCANFORCSN csn"}, Run: call.With(scanForCSN), Role: call.SetsUp,
		Summary: "shows the first change of the trail's first transaction at or after a CSN", Example: "SFCSN 7400500",
		Help: "Like BEGIN, it searches from the start and then stands before that change, reading forward.",
	}}
}

// search is a scan for one record. It ignores the filter.
type search struct {
	sought  string
	matches func(*trail.Record) bool
	// table, if set, must match too.
	table *syntax.Table
	// found, if set, is the reply that comes before the record, with its RBA.
	found string
	// quietly says that crossing damage is the purpose, and no failure.
	quietly bool
}

// scan shows the next record that matches, and stands on it.
func scan(c *call.Call, q search) error { return scanFrom(c, c.Cursor, c.Reverse, q) }

func scanFrom(c *call.Call, from trail.Cursor, reverse bool, q search) error {
	return find(c, from, reverse, q, func(rec *trail.Record) error {
		if q.found != "" {
			c.Reply(q.found, rec.RBA)
		}
		err := show(c, rec)
		c.MoveTo(rec.Cursor())
		return err
	})
}

// find calls found with the first record that matches. Damage on the way may
// have held a better one, so it makes the scan fail, though only at its end.
func find(c *call.Call, from trail.Cursor, reverse bool, q search, found func(*trail.Record) error) error {
	r, err := c.Reader(from)
	if err != nil {
		return err
	}
	if !reverse {
		c.ExpectPasses(1, trail.Selection{Trail: c.Trail, From: from})
	}
	var named filter.Filter
	if q.table != nil {
		q.sought += " in table " + q.table.Text
		named.Add(&named.Include, 0, filter.Table(q.table.TablePattern))
	}
	program, err := c.Compile(filter.Options{}, named, []*trail.Trail{c.Trail})
	if err != nil {
		return err
	}
	inTable, damage := c.NewMatcher(program).Selector(), c.NewDamageReport()
	for scanned := int64(1); ; scanned++ {
		rec, err := r.Step(reverse)
		if d, damaged := err.(*trail.Damage); damaged {
			scanned--
			if !q.quietly && d.Kind != trail.InsideRecord {
				damage.Add(d)
			} else if d.Kind != trail.InsideRecord {
				c.Note("passed over %s: %s", d.Position, d.Cause)
			}
			continue
		}
		if err != nil {
			endNotify(c, scanned-1)
			return notFound(c, r, q, err, damage.Err())
		}
		notifyScanned(c, scanned, rec)
		if !q.matches(rec) {
			continue
		}
		if ok, _ := inTable.Takes(rec); ok { // a test of the name cannot fail
			endNotify(c, scanned)
			return cmp.Or(found(rec), damage.Err())
		}
	}
}

func notFound(c *call.Call, r *trail.Reader, q search, err, damaged error) error {
	if err != io.EOF {
		return err
	}
	c.NoteUnfinished(r.Unfinished())
	c.Errs.Hintf("Found no %s; the cursor stays at %s", q.sought, c.Cursor.Position)
	c.Script.FoundNothing()
	return cmp.Or(damaged, call.ErrNotFound)
}

func notifyScanned(c *call.Call, scanned int64, rec *trail.Record) {
	if c.Notify.Every > 0 && scanned%c.Notify.Every == 0 && !c.Quiet {
		c.Out.Scanned(scanned, rec, c.Notify.Scrolling)
	}
}

func endNotify(c *call.Call, scanned int64) {
	if c.Notify.Scrolling && c.Notify.Every > 0 && scanned >= c.Notify.Every {
		c.Reply("")
	}
}

type scanHeaderArgs struct {
	Prev bool `parser:"@('PREV' | 'PREVIOUS')?"`
}

func scanForHeader(c *call.Call, args *scanHeaderArgs) error {
	return scanFrom(c, c.Cursor, c.Reverse || args.Prev, search{
		sought: "good record", matches: func(*trail.Record) bool { return true }, quietly: true,
	})
}

func scanForEndOfTransaction(c *call.Call) error {
	from := c.Cursor
	if c.Shown && !c.Reverse {
		from = from.Before() // so that "n; sfet; n" never skips two transactions
	}
	return scanFrom(c, from, c.Reverse, search{
		sought: "end of a transaction", matches: (*trail.Record).Ends, found: "End of Transaction found at RBA %d ",
	})
}

func scanForNextTransaction(c *call.Call) error {
	return scan(c, search{sought: "start of a transaction", matches: (*trail.Record).Begins, found: "Next Transaction found at RBA %d "})
}

type scanTypeArgs struct {
	Types syntax.Types  `parser:"@@ ','?"`
	Table *syntax.Table `parser:"@@?"`
}

func scanForType(c *call.Call, args *scanTypeArgs) error {
	var wanted [trail.FileHeader + 1]bool
	for _, t := range args.Types.Values {
		wanted[t] = true
	}
	return scan(c, search{sought: "record of that type", table: args.Table, matches: func(rec *trail.Record) bool { return wanted[rec.Type] }})
}

type scanTimeArgs struct {
	Time  syntax.Time   `parser:"@@ ','?"`
	Table *syntax.Table `parser:"@@?"`
}

// changesFrom compares changes only: other records carry the time of writing, not of commit.
func changesFrom(c *call.Call, typed *syntax.Time) (search, error) {
	at, err := c.Timestamp(typed)
	return search{
		sought:  "change at or after " + c.Out.Clock.Format(at),
		matches: func(rec *trail.Record) bool { return rec.Time() >= at && rec.Type.IsChange() },
	}, err
}

func scanForTime(c *call.Call, args *scanTimeArgs) error {
	q, err := changesFrom(c, &args.Time)
	q.table = args.Table
	if err != nil {
		return err
	}
	return scan(c, q)
}

func begin(c *call.Call, args *call.TimeArg) error {
	q, err := changesFrom(c, &args.Time)
	if err != nil {
		return err
	}
	return find(c, c.Start(), false, q, func(rec *trail.Record) error {
		if rec.Seqno != c.Cursor.Seqno {
			c.AnnounceFile(rec.Seqno)
		}
		c.MoveTo(rec.Cursor().Before())
		c.Reverse = false
		c.Reply("Reading forward from RBA %d ", rec.RBA)
		return nil
	})
}

type scanRBAArgs struct {
	N     syntax.Number `parser:"@@ ','?"`
	Table *syntax.Table `parser:"@@?"`
}

func scanForRBA(c *call.Call, args *scanRBAArgs) error {
	return scan(c, search{sought: fmt.Sprint("record with AuditRBA ", args.N.Value), table: args.Table, matches: func(rec *trail.Record) bool {
		return int64(rec.Header().AuditRBA) == args.N.Value && rec.Type != trail.Metadata && rec.Type != trail.FileHeader
	}})
}

type scanMetadataArgs struct {
	Kind  syntax.Keyword `parser:"@('DDR' | 'TDR')?"`
	Index *syntax.Number `parser:"( 'NEXT' | @@ )?"`
}

func scanForMetadata(c *call.Call, args *scanMetadataArgs) error {
	return scan(c, search{sought: "such definition", matches: func(rec *trail.Record) bool {
		if rec.Type != trail.Metadata || args.Kind == "" && args.Index == nil {
			return rec.Type == trail.Metadata
		}
		// An index alone is a table's, as that is what records show.
		isDatabase, wantDatabase := rec.MetadataKind() == trail.DatabaseMetadata, args.Kind == "DDR"
		return isDatabase == wantDatabase && (args.Index == nil || int64(rec.DefinedIndex()) == args.Index.Value)
	}})
}

type scanCSNArgs struct {
	CSN syntax.Text `parser:"@@"`
}

func scanForCSN(c *call.Call, args *scanCSNArgs) error {
	csn, err := args.CSN.CSN()
	if err != nil {
		return err
	}
	var untested int64
	q := search{sought: fmt.Sprint("transaction at or after CSN ", csn), matches: func(rec *trail.Record) bool {
		if !rec.Begins() {
			return false
		}
		order, ok := rec.CSN().Compare(csn)
		if !ok {
			untested++
		}
		return ok && order >= 0
	}}
	// From the start: from the cursor it could give a later transaction as if it were the first.
	err = find(c, c.Start(), false, q, func(rec *trail.Record) error {
		err := show(c, rec)
		c.MoveTo(rec.Cursor().Before())
		c.Reverse = false
		return err
	})
	if untested > 0 {
		c.Note("could not test %d transactions: they have no CSN of that form", untested)
	}
	return err
}
