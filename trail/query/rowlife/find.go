package rowlife

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/text"
	"logdump/trail/txn"
)

// ErrNoTable is returned where no table of the trail matches.
var ErrNoTable = errors.New("no such table")

// Find makes the first pass. It fails unless there is one table, whose key the values fit.
// If the trail has the key only with a time zone that was not typed, the pass is made again with that zone.
// With ErrNoTable it also returns the search, for its coverage.
func (q Question) Find(ctx context.Context) (*Search, error) {
	f, err := q.find(ctx, nil)
	if err != nil || f.hasAsked || f.otherZones == nil {
		return f.Search, err
	}
	zoned, err := f.otherZones.meant(f.Key)
	if err != nil {
		return nil, err
	}
	f, err = q.find(trail.WithoutProgress(ctx), zoned)
	return f.Search, err
}

// finder is the merge of the first pass.
type finder struct {
	*Search
	account *txn.Account
	tables  map[string]bool
	// fitting is the last definition under which the row can be looked for, and unfit the last under which it cannot.
	fitting, unfit *askedKey
	schema         *row.Schema // the last definition of either kind
	otherZones     zoneKeys
	hasAsked       bool
	// afterAsked says that the table's last change was under the key, so pieces of its large values may follow.
	afterAsked   bool
	lastStanding Standing // of the last transaction
}

// findings is what the first pass finds in a chunk.
type findings struct {
	entries     txn.Entries
	definitions []*askedKey
	otherZones  zoneKeys
	// hasRows says that some row of the table changes, hasAsked that one under the key does, and endsInAsked that the last one is under the key.
	hasRows, hasAsked, endsInAsked bool
	// movesIn and movesOut say that an update gives the key to a row, and takes it away.
	movesIn, movesOut bool
	// mayTouchAny says that the chunk has a change which may concern any row of the table.
	mayTouchAny bool
}

func (q Question) find(ctx context.Context, zoned []Value) (*finder, error) {
	s := &Search{FirstSeqno: q.Trail.Start().Seqno, question: q, zoned: zoned, shortFiles: map[int]bool{}}
	f := &finder{Search: s, account: txn.NewAccount(ctx, q.Trail), tables: map[string]bool{}}
	newWorker := func() trail.Work[findings] { return s.newReader().findInChunk }
	var err error
	s.Coverage, err = trail.Read(ctx, trail.All(q.Trail).Scan(trail.NeedOutcomes), newWorker, f.merge)
	names := slices.Sorted(maps.Keys(f.tables))
	switch {
	case err != nil:
		return f, err
	case len(names) == 0:
		return f, ErrNoTable
	case len(names) > 1:
		const shown = 5
		return f, fmt.Errorf("a row has one table, and the name stands for %d: %s; type one in full", len(names), text.FirstFew(names, shown))
	case f.fitting == nil:
		return f, f.unfit.err
	}
	s.Table, s.Key = f.fitting.table, f.fitting.values
	s.keyNames, s.MayHaveTwins = f.fitting.names, f.fitting.mayHaveTwins
	return f, nil
}

// findInChunk is the work of the first pass. It cannot use Events, which takes a table's exact name.
func (r *reader) findInChunk(c *trail.Chunk, seen *findings) error {
	*seen = findings{entries: seen.entries, definitions: seen.definitions[:0]}
	seen.entries.Fill(c)
	for i := range c.Records {
		rec := &c.Records[i]
		if rec.Type == trail.DDL || rec.LostName() {
			seen.mayTouchAny = true
			continue
		}
		if rec.Table == nil {
			continue
		}
		k := r.askedKey(rec)
		if k == nil {
			continue
		}
		if n := len(seen.definitions); n == 0 || seen.definitions[n-1] != k {
			seen.definitions = append(seen.definitions, k)
		}
		change := rec.Change()
		isSecondHalf := change.Record != rec && !change.Outside()
		if rec.IsChange() && !isSecondHalf {
			seen.add(r.Read(change), k)
		}
	}
	return nil
}

func (seen *findings) add(e *row.Event, k *askedKey) {
	if e.Effect == row.Piece {
		return
	}
	if !e.IsOfOneRow() || k.fault(e) != nil {
		seen.mayTouchAny = true
		return
	}
	hadKey, hasKey := bytes.Equal(e.OldKey, k.encoded), bytes.Equal(e.NewKey, k.encoded)
	seen.hasRows = true
	seen.endsInAsked = hadKey || hasKey
	seen.hasAsked = seen.hasAsked || seen.endsInAsked
	if e.Effect == row.Rekeys {
		seen.movesIn = seen.movesIn || hasKey
		seen.movesOut = seen.movesOut || hadKey
	}
	if k.hasTime && !seen.endsInAsked {
		seen.otherZones.consider(k, e.Old, e.OldKey)
		seen.otherZones.consider(k, e.New, e.NewKey)
	}
}

func (f *finder) merge(c *trail.Chunk, seen *findings) error {
	if err := f.account.Judge(c, seen.entries); err != nil {
		return err
	}
	f.noteFates(c, seen.entries)
	if c.Damage != nil && c.Damage.Kind == trail.WrongSize {
		f.shortFiles[c.Damage.Seqno] = true
	}
	for _, key := range seen.otherZones {
		f.otherZones.add(key)
	}
	redefines := f.noteDefinitions(seen.definitions)
	mayChangeRow := seen.hasAsked || seen.mayTouchAny || f.afterAsked
	matters := mayChangeRow || redefines || c.Damage != nil
	if matters || seen.hasRows {
		f.chunks = append(f.chunks, chunkNote{mark: c.Mark(), matters: matters, movesIn: seen.movesIn})
	}
	if seen.hasRows {
		f.afterAsked = seen.endsInAsked
	}
	f.hasAsked = f.hasAsked || seen.hasAsked
	f.needsAll = f.needsAll || seen.movesIn || seen.movesOut
	return nil
}

// noteFates extends Search.void, and sets Search.Lost.
func (f *finder) noteFates(c *trail.Chunk, entries txn.Entries) {
	for i, entry := range entries {
		part := &c.Parts[i]
		standing := Stands
		switch entry.Fate {
		case txn.SecondCopy:
			standing = SecondCopy
			if entry.IsLonger {
				standing = LongerCopy
			}
		case txn.Late:
			standing = late
		case txn.Lost:
			standing = Lost
			f.Lost = cmp.Or(f.Lost, new(part.Start))
		}
		if standing != Stands {
			if standing != f.lastStanding {
				f.void = append(f.void, voidRun{start: part.Start, Standing: standing})
			}
			f.void[len(f.void)-1].end = part.End
		}
		f.lastStanding = standing
	}
}

// noteDefinitions reports whether any differs from the one before it. Most do not, as every file repeats them.
func (f *finder) noteDefinitions(definitions []*askedKey) (redefines bool) {
	for _, k := range definitions {
		f.tables[k.table] = true
		if k.schema != f.schema {
			f.schema, redefines = k.schema, true
		}
		if k.err != nil {
			f.unfit = k
			continue
		}
		if f.fitting != nil && !slices.Equal(f.fitting.names, k.names) {
			f.needsAll = true
		}
		f.fitting = k
	}
	return redefines
}
