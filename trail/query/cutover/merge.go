package cutover

import (
	"maps"
	"slices"

	"logdump/trail"
	"logdump/trail/ogg/info"
	"logdump/trail/query/transactions"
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
	// At is the transaction that Repeats or MayRepeat, or the start of the EarlyCopy.
	At trail.Position
}

// ObstacleKind says what is wrong with a reader.
type ObstacleKind int

// The obstacles.
const (
	Running        ObstacleKind = iota // or not known to be down
	NotClean                           // it may have applied changes beyond its checkpoint
	TwoPositions                       // the text gives it more than one
	MidTransaction                     // its checkpoint lies inside a transaction
	Lags                               // it owes changes
	MayLag                             // its parameters leave open whether it does
	Damaged                            // damage lies between it and the furthest
	EarlyCopy                          // a file between it and the furthest may lack changes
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

// obstacles returns those of each reader in turn.
func (r *Result) obstacles(stretches []*transactions.Pending) (found []Obstacle) {
	if r.Furthest == nil {
		return nil
	}
	lags := map[*Standing][]Obstacle{}
	w := way{tables: map[string]int64{}}
	for i, stretch := range slices.Backward(stretches[:r.Furthest.stretch]) {
		w.add(stretch)
		for _, s := range r.Readers {
			if s.stretch == i {
				lags[s] = w.obstacles(s)
			}
		}
	}
	for _, s := range r.Readers {
		if s.Kind() == info.DistPath {
			continue
		}
		if kind, isUnsettled := s.unsettled(); isUnsettled {
			found = append(found, Obstacle{Kind: kind, Reader: s})
		}
		if stretches[s.stretch].Inside != nil {
			found = append(found, Obstacle{Kind: MidTransaction, Reader: s})
		}
		found = append(found, lags[s]...)
		between := trail.Selection{Trail: r.Trail, From: trail.At(s.Checkpoint), Until: &r.Furthest.Checkpoint}
		if missing := between.MissingNext(); missing != nil && lags[s] == nil {
			found = append(found, Obstacle{Kind: EarlyCopy, Reader: s, At: trail.Position{Seqno: missing.Seqno}})
		}
	}
	return found
}

// unsettled says why the reader's checkpoint may not be the end of what it has applied.
func (s *Standing) unsettled() (ObstacleKind, bool) {
	switch {
	case s.Process == nil:
		return 0, false
	case !s.Process.Status.IsDown():
		return Running, true
	case len(s.Process.Also) > 0:
		return TwoPositions, true
	}
	return NotClean, s.Process.Mode != info.Classic && s.Process.Status != info.Stopped
}

// way is what lies between a checkpoint and the furthest.
type way struct {
	changes, ddl int64
	// tables counts the changes but for DDL. Those under "" have lost their table's name.
	tables  map[string]int64
	damaged bool
}

func (w *way) add(stretch *transactions.Pending) {
	w.changes += stretch.Changes
	w.ddl += stretch.DDL
	for _, table := range stretch.Tables {
		w.tables[table.Name] += table.Changes - table.Of(trail.DDL).Changes
	}
	w.damaged = w.damaged || stretch.Damaged > 0
}

// obstacles returns the surest reason, if any, why a reader cannot leave out the way.
// It owes every change but those to tables that its parameters do not map.
func (w *way) obstacles(s *Standing) []Obstacle {
	owed := Obstacle{Kind: Lags, Reader: s, Changes: w.changes, DDL: w.ddl}
	unsure := Obstacle{Kind: MayLag, Reader: s}
	for _, table := range slices.Sorted(maps.Keys(w.tables)) {
		if s.Maps == nil || table == "" {
			continue
		}
		applies, doubt := s.Maps(table)
		if doubt != nil {
			unsure.Changes += w.tables[table]
			unsure.Why = doubt
		}
		if doubt != nil || !applies {
			owed.Changes -= w.tables[table]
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

// lookAhead judges the transactions that a new reader would meet. One that came before the checkpoint
// too is an obstacle: today's Replicats know such a copy by their checkpoint tables, but a new one would apply it.
type lookAhead struct {
	*Result
	account *txn.Account
	entries txn.Entries
	// begun says that the pass has come to the furthest checkpoint, and over that no merge will be offered.
	begun, over bool
	found       []Obstacle
}

func (l *lookAhead) visit(c *trail.Chunk, stretches []*transactions.Pending) error {
	if l.over || l.Furthest == nil {
		return nil
	}
	checkpoint := l.Furthest.Checkpoint
	isAhead := func(part trail.Part) bool { return l.Trail.Compare(part.Start, checkpoint) >= 0 }
	if !l.begun {
		l.begun = len(c.Parts) > 0 && isAhead(c.Parts[len(c.Parts)-1])
		// The account reads back into older files, which is wasted on a merge that has failed already.
		l.over = l.begun && l.obstacles(stretches) != nil
		if !l.begun || l.over {
			return nil
		}
	}
	l.entries.Fill(c)
	if err := l.account.Judge(c, l.entries); err != nil {
		return err
	}
	for i := range l.entries {
		if e := &l.entries[i]; e.Fate != txn.Whole && !l.over && isAhead(c.Parts[i]) {
			l.note(e, c.Parts[i].Start)
		}
	}
	return nil
}

func (l *lookAhead) note(e *txn.Entry, at trail.Position) {
	isPurged := l.Trail.Start().Seqno != 0
	switch {
	case e.Fate == txn.SecondCopy && l.Trail.Compare(e.Other, l.Furthest.Checkpoint) < 0:
		l.found = []Obstacle{{Kind: Repeats, Reader: l.Furthest, At: at}}
	case e.Fate == txn.Late && isPurged:
		l.found = []Obstacle{{Kind: MayRepeat, Reader: l.Furthest, At: at}}
	case e.Fate == txn.SecondCopy && l.SecondCopy == nil:
		l.SecondCopy = &at
	case e.Fate == txn.Lost && l.Lost == nil:
		l.Lost = &at
	}
	l.over = l.found != nil
}
