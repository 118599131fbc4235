// Package rowlife follows one row of a table through a trail, by its key.
//
// It takes up to three passes. The first finds the table, and the chunks that
// matter. If some row was given the key by an update, the second goes backwards
// to find the keys that it had before. The last goes forwards and tells the story.
package rowlife

import (
	"context"
	"fmt"

	"logdump/trail"
	"logdump/trail/row"
)

// maxRows bounds the rows that are followed at one time.
const maxRows = 10_000

var errTooMany = fmt.Errorf("more than %d rows have passed through this key, which is too many to follow; WHERE lists their changes", maxRows)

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
	// MayHaveTwins says that several rows may have it at one time.
	MayHaveTwins bool

	Question
	names       []string // of the key's columns
	zoned       []Value  // the trail's form of a key whose times were typed with no zone
	chunks      []chunkNote
	moves       bool         // an update gives the key to a row, or takes it away
	otherKeys   bool         // the table has had other keys too
	hasNamesake bool         // another catalog has a table of the same name
	shortFiles  map[int]bool // the files that have lost records in an unknown place
}

// Value is a value in a named column.
type Value struct {
	Column string
	row.Value
}

// Follow calls visit with each change of the rows that have had the key, in the trail's order.
func (s *Search) Follow(ctx context.Context, visit func(*Step) error) (*Outcome, error) {
	ctx = trail.WithoutProgress(ctx)
	earlier, err := s.traceBack(ctx)
	if err != nil {
		return nil, err
	}
	f := newFollower(s, earlier, visit)
	marks := s.marks(len(s.chunks), func(c chunkNote) bool { return c.matters || s.moves || s.otherKeys })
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
func (s *Search) scan(ctx context.Context, marks []trail.Mark, merge func(*trail.Chunk, *mentions) error) error {
	return trail.Run(ctx, trail.Scan{Trail: s.Trail, From: s.Trail.Start(), Need: trail.NeedOutcomes, Again: marks}, s.newWorker, merge)
}
