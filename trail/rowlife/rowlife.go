// Package rowlife follows one row of a table through a trail, by its key.
//
// It takes up to three passes. The first finds the table, and the chunks that
// matter. If some row was given the key by an update, the second goes backwards
// to find the keys that it had before. The last goes forwards and tells the story.
package rowlife

import (
	"context"
	"fmt"
	"slices"

	"logdump/trail"
	"logdump/trail/row"
)

// MaxRows bounds the rows that are followed at one time.
const MaxRows = 10_000

var errTooMany = fmt.Errorf("more than %d rows have passed through this key, which is too many to follow; WHERE lists their changes", MaxRows)

// Question names a row.
type Question struct {
	Trail    *trail.Trail
	Decoding row.Settings
	// Match must hold for just one table. It may be called from any goroutine.
	Match func(table string) bool
	// Key has a value for each column of the key, in their order in the table unless they are named.
	Key []Typed
	// Read is given each chunk once, in order, for its damage.
	Read func(*trail.Chunk)
}

// Typed is a value as a person typed it.
type Typed struct {
	// Column is its name, or "" if its place tells.
	Column string
	Text   string
	Null   bool
}

// Search is a question that has been checked against the trail.
type Search struct {
	Table string
	// Key is the typed values, in their columns.
	Key []Value

	Question
	names  []string // of the key's columns
	chunks []chunkNote
	moves  bool         // an update gives the key to a row, or takes it away
	mixed  bool         // the table has had other keys too
	twin   bool         // another catalog has a table of the same name
	lossy  map[int]bool // the files that have lost records in an unknown place
}

// Value is a value in a named column.
type Value struct {
	Column string
	row.Value
}

// Step is one change in a row's life. It is valid during the call that is given it.
type Step struct {
	*row.Change
	// Key is the row's before the change, if that is not the one asked for.
	Key []Value
	// Moves says that the change gives the row another key.
	Moves bool
	// Altered is all the values of an insert, and of an update those that it may have changed.
	Altered []Alteration
	// Conflict is what a Replicat would abend on, or nil.
	Conflict *Conflict
	// Doubt says why the change's effect on the row is not known, or is nil.
	Doubt *Doubt
}

// Alteration is a column's values around a change. Before is Absent if it is not known.
type Alteration struct {
	Column        string
	Before, After row.Value
}

// Fate is what a change did to a key.
type Fate string

// The fates.
const (
	Inserted  Fate = "inserted"
	Updated   Fate = "updated"
	Deleted   Fate = "deleted"
	Moved     Fate = "given another key"
	Truncated Fate = "removed with all the other rows"
)

// Event is a change, and what it did to a key. Its zero value is none.
type Event struct {
	Fate
	trail.Position
}

// Leaves reports whether a row has the key after the event.
func (e Event) Leaves() bool { return e.Fate == Inserted || e.Fate == Updated }

// Conflict is a change that does not fit the one before: it brings a row that exists, or needs one that is gone.
type Conflict struct {
	Earlier Event
	// Doubt lies between the two and may explain it, or is nil.
	Doubt *Doubt
}

// Doubt is a place where the row may have changed unseen.
type Doubt struct {
	trail.Position
	Reason string
}

// Outcome is how things stand at the trail's end.
type Outcome struct {
	Steps, Conflicts int64
	// Last is the last event for the key asked for.
	Last Event
	// Doubt lies after Last, or is nil.
	Doubt *Doubt
	// Rows has those that exist, under whatever key, and the last to have the key if that is gone.
	Rows []*Row
	// Unreadable counts the changes that may be the row's but cannot be told, and FirstUnreadable is the first.
	Unreadable      int64
	FirstUnreadable *Doubt
	// NoDecoder says why some text is hex, if any is.
	NoDecoder string
}

// Row is a row as last known.
type Row struct {
	// Last is its last change.
	Last Event
	// Asked says that it has, or last had, the key asked for.
	Asked bool
	// Contradicted says that it was changed after it was gone.
	Contradicted bool
	// Uncommitted says that the trail does not show the commit of its last change.
	Uncommitted bool
	// Doubt lies after Last, or is nil.
	Doubt *Doubt
	// Cells has every column of the table's last definition.
	Cells []Cell

	schema *row.Schema
	number int64 // in the order of appearance
}

// Cell is a column's last known value, which is Absent if no change has given one.
type Cell struct {
	Value
	Key bool
	// Stale says that a doubt lies after the change that gave the value.
	Stale bool

	doubts int64
}

// Follow calls visit with each change of the rows that have had the key, in the trail's order.
func (s *Search) Follow(ctx context.Context, visit func(*Step) error) (*Outcome, error) {
	ctx = trail.WithoutProgress(ctx)
	earlier, err := s.traceBack(ctx)
	if err != nil {
		return nil, err
	}
	f := newFollower(s, earlier, visit)
	marks := s.marks(len(s.chunks), func(c chunkNote) bool { return c.matters || s.moves || s.mixed })
	if err := s.scan(ctx, marks, f.merge); err != nil {
		return nil, err
	}
	return f.finish(), nil
}

// marks returns those of the first n chunks that are wanted. It is never nil.
func (s *Search) marks(n int, wanted func(chunkNote) bool) []trail.Mark {
	marks := []trail.Mark{}
	for _, c := range s.chunks[:n] {
		if wanted(c) {
			marks = append(marks, c.mark)
		}
	}
	return marks
}

// scan makes a pass over some chunks or, with nil, the first one.
func (s *Search) scan(ctx context.Context, marks []trail.Mark, merge func(*trail.Chunk, *touches) error) error {
	return trail.Run(ctx, trail.Scan{Trail: s.Trail, From: s.Trail.Start(), Need: trail.NeedOutcomes, Again: marks}, s.newWorker, merge)
}

// earlierKeys is the keys that rows had before they got the one asked for.
type earlierKeys struct {
	// after has those that are followed once a change has freed them.
	after map[trail.Position][]string
	// fromStart has those that nothing in the trail frees first.
	fromStart map[string]bool
}

// traceBack goes backwards from the last update that gives the key to a row.
func (s *Search) traceBack(ctx context.Context) (earlierKeys, error) {
	keys, traced := earlierKeys{after: map[trail.Position][]string{}}, map[string]bool{}
	n := len(s.chunks)
	for n > 0 && !s.chunks[n-1].movesIn {
		n--
	}
	marks := s.marks(n, func(chunkNote) bool { return true })
	slices.Reverse(marks)
	err := s.scan(ctx, marks, func(_ *trail.Chunk, found *touches) error {
		for i := range slices.Backward(found.all) {
			t := &found.all[i]
			old, now := found.keys(t)
			switch {
			case t.kind == removesAll:
				for key := range traced {
					keys.after[t.Position] = append(keys.after[t.Position], key)
				}
				clear(traced)
			case t.kind == changesRow && old != nil && string(old) != string(now):
				ours := now != nil && (string(now) == asked || traced[string(now)])
				if delete(traced, string(now)); traced[string(old)] {
					delete(traced, string(old))
					keys.after[t.Position] = []string{string(old)}
				}
				if ours && string(old) != asked {
					traced[string(old)] = true
				}
			}
			if len(traced)+len(keys.after) > MaxRows {
				return errTooMany
			}
		}
		return nil
	})
	keys.fromStart = traced
	return keys, err
}
