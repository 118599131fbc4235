package classic

import (
	"fmt"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail"
)

func scanCommands() []call.Command {
	return []call.Command{{
		Names: "SCANFORHEADER SFH", Usage: []string{"SCANFORHEADER [PREV]"}, Run: call.Browsing(scanForHeader), Role: call.SetsUp,
		Summary: "shows the next good record, from any byte, or the one before", Example: "POS 3000; SFH",
		Help: "Like every scan, it goes in the reading direction and ignores the filter. One that finds nothing leaves the cursor where it was.",
	}, {
		Names: "SCANFORENDTRANS SFET", Usage: []string{"SCANFORENDTRANS"}, Run: call.BrowsingWithNoArguments(scanForEndOfTransaction), Role: call.SetsUp,
		Summary: "shows the next change that ends a transaction", Example: "N; SFET; N", Help: "If NEXT has just shown one, that is the one.",
	}, {
		Names: "SCANFORNEXTTRANS SFNT", Usage: []string{"SCANFORNEXTTRANS"}, Run: call.BrowsingWithNoArguments(scanForNextTransaction), Role: call.SetsUp,
		Summary: "shows the next change that begins a transaction", Example: "SFNT",
	}, {
		Names: "SCANFORTYPE SFT", Usage: []string{"SCANFORTYPE type [, table]"}, Run: call.Browsing(scanForType), Role: call.SetsUp, Takes: call.Tables | call.Types,
		Summary: "shows the next record of a type, by name or number", Example: "SFT DELETE, APP.SESSIONS",
	}, {
		Names: "SCANFORTIME SFTS", Usage: []string{"SCANFORTIME time [, table]"}, Run: call.Browsing(scanForTime), Role: call.SetsUp, Takes: call.Tables,
		Summary: "shows the next change at or after a time", Example: "SFTS 2026-03-02 09:30",
	}, {
		Names: "SCANFORRBA SFR", Usage: []string{"SCANFORRBA n [, table]"}, Run: call.Browsing(scanForRBA), Role: call.SetsUp, Takes: call.Tables,
		Summary: "shows the next record whose AuditRBA is n", Example: "SFR 74", Help: "-1 stands for any.",
	}, {
		Names: "SCANFORMETADATA SFMD", Usage: []string{"SCANFORMETADATA [DDR|TDR] [index | NEXT]"}, Run: call.Browsing(scanForMetadata), Role: call.SetsUp,
		Summary: "shows the next definition of a database (DDR) or a table (TDR)", Example: "SFMD TDR 2",
	}}
}

type scanHeaderArgs struct {
	Prev bool `parser:"@('PREV' | 'PREVIOUS')?"`
}

func scanForHeader(c *call.Browser, args *scanHeaderArgs) error {
	return scanFrom(c, c.Cursor, c.Reverse || args.Prev, search{
		sought: "good record", matches: func(*trail.Record) bool { return true }, crossesDamage: true,
	})
}

func scanForEndOfTransaction(c *call.Browser) error {
	from := c.Cursor
	if c.Shown && !c.Reverse {
		from = from.Before() // so that "n; sfet; n" never skips two transactions
	}
	return scanFrom(c, from, c.Reverse, search{
		sought: "end of a transaction", matches: (*trail.Record).Ends, found: "End of Transaction found at RBA %d ",
	})
}

func scanForNextTransaction(c *call.Browser) error {
	return scan(c, search{sought: "start of a transaction", matches: (*trail.Record).Begins, found: "Next Transaction found at RBA %d "})
}

type scanTypeArgs struct {
	Types syntax.Types  `parser:"@@ ','?"`
	Table *syntax.Table `parser:"@@?"`
}

func scanForType(c *call.Browser, args *scanTypeArgs) error {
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

func scanForTime(c *call.Browser, args *scanTimeArgs) error {
	at, err := c.Timestamp(&args.Time)
	if err != nil {
		return err
	}
	q := changesFrom(c, at)
	q.table = args.Table
	if c.Reverse {
		q.ordered = nil // the search does not go by rising times
		c.Note("in reverse too, it stops at a change at or after that time; BEGIN goes to the first of them")
	} else if c.Cursor.Position == c.Trail.Start().Position {
		noteLateStart(c, timeFrom(at).Program())
	}
	return scan(c, q)
}

type scanRBAArgs struct {
	N     syntax.Integer `parser:"@@ ','?"`
	Table *syntax.Table  `parser:"@@?"`
}

func scanForRBA(c *call.Browser, args *scanRBAArgs) error {
	const anyRBA = -1
	n := args.N.Value
	if n < anyRBA {
		return syntax.Errorf(`"%d" is negative; only -1 has a meaning, which is any AuditRBA`, n)
	}
	return scan(c, search{sought: fmt.Sprint("record with AuditRBA ", n), table: args.Table, matches: func(rec *trail.Record) bool {
		hasAuditRBA := rec.Type != trail.Metadata && rec.Type != trail.FileHeader
		return hasAuditRBA && (n == anyRBA || int64(rec.Header().AuditRBA) == n)
	}})
}

type scanMetadataArgs struct {
	Kind  syntax.Keyword `parser:"@('DDR' | 'TDR')?"`
	Index *syntax.Number `parser:"( 'NEXT' | @@ )?"`
}

func scanForMetadata(c *call.Browser, args *scanMetadataArgs) error {
	return scan(c, search{sought: "such definition", matches: func(rec *trail.Record) bool {
		if rec.Type != trail.Metadata || args.Kind == "" && args.Index == nil {
			return rec.Type == trail.Metadata
		}
		// An index alone is a table's, as that is what records show.
		isDatabase, wantDatabase := rec.MetadataKind() == trail.DatabaseMetadata, args.Kind == "DDR"
		return isDatabase == wantDatabase && (args.Index == nil || int64(rec.DefinedIndex()) == args.Index.Value)
	}})
}
