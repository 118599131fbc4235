package commands

import (
	"cmp"
	"fmt"
	"io"

	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/trail"
	"logdump/trail/analyze"
)

type notifySettings struct {
	every     int64
	scrolling bool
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
func (s *Session) scan(q search) error { return s.scanFrom(s.cursor, s.reverse, q) }

func (s *Session) scanFrom(from trail.Cursor, reverse bool, q search) error {
	return s.find(from, reverse, q, func(rec *trail.Record) error {
		if q.found != "" {
			s.reply(q.found, rec.RBA)
		}
		err := s.show(rec)
		s.moveTo(rec.Cursor())
		return err
	})
}

// find calls found with the first record that matches. Damage on the way may
// have held a better one, so it makes the scan fail, though only at its end.
func (s *Session) find(from trail.Cursor, reverse bool, q search, found func(*trail.Record) error) error {
	r, err := s.readerAt(from)
	if err != nil {
		return err
	}
	if !reverse {
		s.expectPasses(1, analyze.Source{Trail: s.trail, From: from})
	}
	var named filter.Filter
	if q.table != nil {
		q.sought += " in table " + q.table.Text
		named.Add(&named.Include, 0, filter.Table(q.table.TablePattern))
	}
	program, err := s.compile(filter.Options{}, named, []*trail.Trail{s.trail})
	if err != nil {
		return err
	}
	inTable, damage := s.newMatcher(program).Selector(), damageReport{Session: s}
	for scanned := int64(1); ; scanned++ {
		rec, err := r.Step(reverse)
		if d, damaged := err.(*trail.Damage); damaged {
			scanned--
			if !q.quietly && d.Kind != trail.InsideRecord {
				damage.add(d)
			} else if d.Kind != trail.InsideRecord {
				s.note("passed over %s: %s", d.Position, d.Cause)
			}
			continue
		}
		if err != nil {
			s.endNotify(scanned - 1)
			return s.notFound(r, q, err, damage.result())
		}
		s.notifyScanned(scanned, rec)
		if !q.matches(rec) {
			continue
		}
		if ok, _ := inTable.Takes(rec); ok { // a test of the name cannot fail
			s.endNotify(scanned)
			return cmp.Or(found(rec), damage.result())
		}
	}
}

func (s *Session) notFound(r *trail.Reader, q search, err, damaged error) error {
	if err != io.EOF {
		return err
	}
	s.mentionUnfinished(r.Unfinished())
	s.errs.Hintf("Found no %s; the cursor stays at %s", q.sought, s.cursor.Position)
	s.script.loseTrack()
	return cmp.Or(damaged, errNotFound)
}

func (s *Session) notifyScanned(scanned int64, rec *trail.Record) {
	if s.notify.every > 0 && scanned%s.notify.every == 0 && !s.quiet {
		s.out.Scanned(scanned, rec, s.notify.scrolling)
	}
}

func (s *Session) endNotify(scanned int64) {
	if s.notify.scrolling && s.notify.every > 0 && scanned >= s.notify.every {
		s.reply("")
	}
}

type scanHeaderArgs struct {
	Prev bool `parser:"@('PREV' | 'PREVIOUS')?"`
}

func (s *Session) scanForHeader(args *scanHeaderArgs) error {
	return s.scanFrom(s.cursor, s.reverse || args.Prev, search{
		sought: "good record", matches: func(*trail.Record) bool { return true }, quietly: true,
	})
}

func (s *Session) scanForEndOfTransaction() error {
	from := s.cursor
	if s.listed && !s.reverse {
		from = from.Before() // so that "n; sfet; n" never skips two transactions
	}
	return s.scanFrom(from, s.reverse, search{
		sought: "end of a transaction", matches: (*trail.Record).Ends, found: "End of Transaction found at RBA %d ",
	})
}

func (s *Session) scanForNextTransaction() error {
	return s.scan(search{sought: "start of a transaction", matches: (*trail.Record).Begins, found: "Next Transaction found at RBA %d "})
}

type scanTypeArgs struct {
	Types syntax.Types  `parser:"@@ ','?"`
	Table *syntax.Table `parser:"@@?"`
}

func (s *Session) scanForType(args *scanTypeArgs) error {
	var wanted [trail.FileHeader + 1]bool
	for _, t := range args.Types.Values {
		wanted[t] = true
	}
	return s.scan(search{sought: "record of that type", table: args.Table, matches: func(rec *trail.Record) bool { return wanted[rec.Type] }})
}

type scanTimeArgs struct {
	Time  syntax.Time   `parser:"@@ ','?"`
	Table *syntax.Table `parser:"@@?"`
}

// changesFrom compares changes only: other records carry the time of writing, not of commit.
func (s *Session) changesFrom(typed *syntax.Time) (search, error) {
	at, err := s.timestamp(typed)
	return search{
		sought:  "change at or after " + s.out.Clock.Format(at),
		matches: func(rec *trail.Record) bool { return rec.Time() >= at && rec.Type.IsChange() },
	}, err
}

func (s *Session) scanForTime(args *scanTimeArgs) error {
	q, err := s.changesFrom(&args.Time)
	q.table = args.Table
	if err != nil {
		return err
	}
	return s.scan(q)
}

type timeArg struct {
	Time syntax.Time `parser:"@@"`
}

func (s *Session) begin(args *timeArg) error {
	q, err := s.changesFrom(&args.Time)
	if err != nil {
		return err
	}
	return s.find(s.start(), false, q, func(rec *trail.Record) error {
		if rec.Seqno != s.cursor.Seqno {
			s.announceFile(rec.Seqno)
		}
		s.moveTo(rec.Cursor().Before())
		s.reverse = false
		s.reply("Reading forward from RBA %d ", rec.RBA)
		return nil
	})
}

type scanRBAArgs struct {
	N     syntax.Number `parser:"@@ ','?"`
	Table *syntax.Table `parser:"@@?"`
}

func (s *Session) scanForRBA(args *scanRBAArgs) error {
	return s.scan(search{sought: fmt.Sprint("record with AuditRBA ", args.N.Value), table: args.Table, matches: func(rec *trail.Record) bool {
		return int64(rec.Header().AuditRBA) == args.N.Value && rec.Type != trail.Metadata && rec.Type != trail.FileHeader
	}})
}

type scanMetadataArgs struct {
	Kind  syntax.Keyword `parser:"@('DDR' | 'TDR')?"`
	Index *syntax.Number `parser:"( 'NEXT' | @@ )?"`
}

func (s *Session) scanForMetadata(args *scanMetadataArgs) error {
	return s.scan(search{sought: "such definition", matches: func(rec *trail.Record) bool {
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

func (s *Session) scanForCSN(args *scanCSNArgs) error {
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
	err = s.find(s.start(), false, q, func(rec *trail.Record) error {
		err := s.show(rec)
		s.moveTo(rec.Cursor().Before())
		s.reverse = false
		return err
	})
	if untested > 0 {
		s.note("could not test %d transactions: they have no CSN of that form", untested)
	}
	return err
}
