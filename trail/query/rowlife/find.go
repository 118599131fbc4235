package rowlife

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/tablename"
	"logdump/trail/text"
)

// ErrNoTable is returned where no table of the trail matches.
var ErrNoTable = errors.New("no such table")

// chunkNote is a chunk that may hold a change of the table.
type chunkNote struct {
	mark trail.Mark
	// matters says that it has to be read again even if no row changes its key. MovesIn says that an update gives a row the key.
	matters, movesIn bool
}

// Find makes the first pass. It fails unless there is one table, whose key the values fit.
func (q Question) Find(ctx context.Context) (*Search, error) { return q.find(ctx, nil) }

func (q Question) find(ctx context.Context, zoned []Value) (*Search, error) {
	s := &Search{Question: q, zoned: zoned, shortFiles: map[int]bool{}}
	var otherZones zoneKeys
	hasOurs := false
	tables := map[string]bool{}
	var fitting, other *tableKey // the last of each
	afterOurs := false           // pieces of a large value may follow in the next chunk
	var schema *row.Schema       // the last
	err := s.scan(ctx, nil, func(c *trail.Chunk, found *mentions) error {
		q.Read(c)
		note := chunkNote{matters: c.Damage != nil || afterOurs || found.matters, movesIn: found.movesIn}
		if c.Damage != nil && c.Damage.Kind == trail.WrongSize {
			s.shortFiles[c.Damage.Seqno] = true
		}
		for _, k := range found.tableKeys {
			if k.schema != schema { // every file repeats the definition, and only a new one matters
				schema, note.matters = k.schema, true
			}
			if tables[k.table] = true; k.misfit != nil {
				other = k
				continue
			}
			s.otherKeys = s.otherKeys || fitting != nil && !slices.Equal(fitting.names, k.names)
			fitting = k
		}
		for _, key := range found.otherZones {
			otherZones.add(key)
		}
		if hasOurs = hasOurs || found.hasOurs; found.hasRows {
			afterOurs = found.endsInOurs
		}
		if s.moves = s.moves || found.moves; note.matters || found.hasRows {
			note.mark = c.Mark()
			s.chunks = append(s.chunks, note)
		}
		return nil
	})
	names := slices.Sorted(maps.Keys(tables))
	switch {
	case err != nil:
		return nil, err
	case len(names) == 0:
		return nil, ErrNoTable
	case len(names) > 1:
		return nil, fmt.Errorf("a row has one table, and the name stands for %d: %s; type one in full", len(names), text.FirstFew(names, 5))
	case fitting == nil:
		return nil, other.misfit
	case !hasOurs && otherZones != nil && zoned == nil:
		if zoned, err = otherZones.meant(fitting.key); err != nil {
			return nil, err
		}
		q.Read = func(*trail.Chunk) {} // it has seen them all
		return q.find(trail.WithoutProgress(ctx), zoned)
	}
	s.Table, s.Key, s.names, s.MayHaveTwins = fitting.table, fitting.key, fitting.names, fitting.mayHaveTwins
	s.hasNamesake = slices.ContainsFunc(q.Trail.Tables(), func(t *trail.Table) bool {
		return t.Name != s.Table && tablename.WithoutCatalog(t.Name) == tablename.WithoutCatalog(s.Table)
	})
	return s, nil
}
