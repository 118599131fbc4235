package cutover

import (
	"context"
	"maps"
	"slices"

	"logdump/trail"
	"logdump/trail/ogg/info"
	"logdump/trail/txn"
)

// One reader can take over from several at the furthest of their checkpoints, if each
// of the others has nothing to apply on the way there. Any earlier start would double
// the changes that the furthest has applied.

// Obstacle is a reason against a merge.
type Obstacle struct {
	Kind   ObstacleKind
	Reader *Standing
	// Changes is how many the reader owes, or may owe. DDL of them are DDL.
	Changes, DDL int64
	// Why is the doubt about its parameters, for MayLag.
	Why error
	// At is the transaction that Repeats or MayRepeat.
	At trail.Position
}

// ObstacleKind says what is wrong with a reader.
type ObstacleKind int

// The obstacles.
const (
	Running        ObstacleKind = iota // or not known to be down
	NotClean                           // it may have applied changes beyond its checkpoint
	MidTransaction                     // its checkpoint lies inside a transaction
	Lags                               // it owes changes
	MayLag                             // its parameters leave open whether it does
	Damaged                            // damage lies between it and the furthest
	Repeats                            // a transaction after its checkpoint came before it too
	MayRepeat                          // one comes late, so it may have come in a file that is purged
)

// Merge returns the position from which one reader can take over from all, or nil.
func (r *Result) Merge() *trail.Position {
	if r.Furthest == nil || len(r.Obstacles) > 0 {
		return nil
	}
	return &r.Furthest.Checkpoint
}

// way is what lies between a checkpoint and the furthest.
type way struct {
	// tables counts the changes by table. Any reader may apply DDL, and changes whose table is not known.
	tables        map[string]int64
	ddl, nameless int64
	damaged       bool
}

func (w *way) add(s stretch) {
	for _, table := range s.Tables {
		ddl := table.Of(trail.DDL)
		w.ddl += ddl
		if table.Name == "" {
			w.nameless += table.Records - ddl
		} else {
			w.tables[table.Name] += table.Records - ddl
		}
	}
	w.damaged = w.damaged || s.Damaged > 0
}

func (r *Result) findObstacles(ctx context.Context, stretches []stretch) error {
	found := map[*Standing][]Obstacle{}
	w := way{tables: map[string]int64{}}
	for _, current := range slices.Backward(stretches) {
		readers := slices.DeleteFunc(slices.Clone(current.readers), func(s *Standing) bool { return s.Kind() == info.DistPath })
		if r.Furthest != nil {
			w.add(current)
		} else if len(readers) > 0 {
			r.Furthest = readers[len(readers)-1]
		}
		for _, s := range readers {
			found[s] = s.ownObstacles()
			if s.Checkpoint != r.Furthest.Checkpoint {
				found[s] = append(found[s], w.obstacles(s)...)
			}
		}
	}
	for _, s := range r.Readers {
		r.Obstacles = append(r.Obstacles, found[s]...)
	}
	if r.Merge() == nil || r.Furthest.Pending.Changes == 0 {
		return nil
	}
	return r.lookAhead(ctx)
}

// lookAhead reads what a new reader would. What came before the checkpoint too is an obstacle:
// today's Replicats know such a copy by their checkpoint tables, but a new one would apply it.
func (r *Result) lookAhead(ctx context.Context) error {
	checkpoint := r.Furthest.Checkpoint
	isPurged := r.Trail.Start().Seqno != 0
	scan := trail.Scan{Trail: r.Trail, From: trail.At(checkpoint)}
	_, err := txn.Walk(trail.WithoutProgress(ctx), scan, func(c *trail.Chunk, entries txn.Entries) error {
		for i, e := range entries {
			at := c.Parts[i].Start
			switch {
			case e.Fate == txn.SecondCopy && r.Trail.Compare(e.Other, checkpoint) < 0:
				r.Obstacles = []Obstacle{{Kind: Repeats, Reader: r.Furthest, At: at}}
				return trail.ErrStop
			case e.Fate == txn.Late && isPurged:
				r.Obstacles = []Obstacle{{Kind: MayRepeat, Reader: r.Furthest, At: at}}
				return trail.ErrStop
			case e.Fate == txn.SecondCopy && r.SecondCopy == nil:
				r.SecondCopy = new(at)
			case e.Fate == txn.Lost && r.Lost == nil:
				r.Lost = new(at)
			}
		}
		return nil
	})
	return err
}

// ownObstacles returns what keeps a reader's checkpoint from being the exact end of what it has applied.
func (s *Standing) ownObstacles() (found []Obstacle) {
	switch {
	case s.Process == nil:
	case !s.Process.Status.IsDown():
		found = append(found, Obstacle{Kind: Running, Reader: s})
	case s.Process.Mode != info.Classic && s.Process.Status != info.Stopped:
		found = append(found, Obstacle{Kind: NotClean, Reader: s})
	}
	if s.Pending.Inside != nil {
		found = append(found, Obstacle{Kind: MidTransaction, Reader: s})
	}
	return found
}

// obstacles returns the surest reason, if any, why a reader cannot leave out the way.
func (w *way) obstacles(s *Standing) []Obstacle {
	owed := Obstacle{Kind: Lags, Reader: s, Changes: w.ddl + w.nameless, DDL: w.ddl}
	unsure := Obstacle{Kind: MayLag, Reader: s}
	for _, table := range slices.Sorted(maps.Keys(w.tables)) {
		applies, doubt := s.applies(table)
		if doubt != nil {
			unsure.Changes += w.tables[table]
			unsure.Why = doubt
		} else if applies {
			owed.Changes += w.tables[table]
		}
	}
	switch {
	case owed.Changes > 0:
		return []Obstacle{owed}
	case unsure.Changes > 0:
		return []Obstacle{unsure}
	case w.damaged:
		return []Obstacle{{Kind: Damaged, Reader: s}}
	}
	return nil
}
