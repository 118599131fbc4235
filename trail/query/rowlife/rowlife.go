// Package rowlife follows one row of a table through a trail, by its key.
//
// A key is not a row. An update can give the row another key, and another row can then
// get the one that it had. So the story has every row that has ever had the key asked for,
// also while it had others, and leaves out what other rows did under those other keys.
// Which keys these are is known only afterwards, and remembering every row of the table
// would take too much memory. That is why there are up to three passes:
//
//  1. [Question.Find] reads the whole trail. It finds the table, checks the typed values
//     against its key, and notes the chunks that have changes of it.
//  2. If an update gives some row the key, traceBack reads those chunks backwards
//     from there, to find the keys that the row had before.
//  3. The follower reads them forwards, keeps what is known of each row that it
//     follows, and reports each change as a [Step]. If no row has moved to or from
//     the key, it reads only the few chunks that mention it.
package rowlife

import (
	"context"
	"fmt"
	"slices"

	"logdump/trail"
	"logdump/trail/row"
)

// maxRows bounds the rows that are followed at one time.
const maxRows = 10_000

// ErrTooMany is returned for a key that too many rows have had.
var ErrTooMany = fmt.Errorf("more than %d rows have passed through this key, which is too many to follow", maxRows)

// Question names a row.
type Question struct {
	Trail    *trail.Trail
	Decoding row.Settings
	// Match must hold for just one table. It may be called from any goroutine.
	Match func(table string) bool
	// Key has a value for each column of the key, in their order in the table unless they are named.
	Key []Typed
}

// Typed is a value as a person typed it.
type Typed struct {
	// Column is its name, or "" if its place tells.
	Column string
	Text   string
	Null   bool
}

// Value is a value in a named column.
type Value struct {
	Column string
	row.Value
}

// Search is a question that has been checked against the trail.
type Search struct {
	Table string
	// Key is the typed values, in their columns.
	Key []Value
	// MayHaveTwins says that several rows may have it at one time.
	MayHaveTwins bool
	// FirstSeqno is that of the first file that was read.
	FirstSeqno int
	// Lost is the start of the first transaction that a restart cut off for good, or nil.
	Lost     *trail.Position
	Coverage trail.Coverage

	question Question
	keyNames []string
	// zoned is the trail's form of a key whose times were typed with no zone.
	zoned  []Value
	chunks []chunkNote
	// needsAll says that every one of the chunks must be read again, as a row
	// moves to or from the key, or the table has had other key columns too.
	needsAll bool
	// shortFiles has the files that have lost records in an unknown place.
	shortFiles map[int]bool
	// void is the runs of transactions that are lost or came before, in order.
	void []voidRun
}

// voidRun is consecutive transactions that have no effect, for the same reason.
type voidRun struct {
	start, end trail.Position
	Standing
}

// chunkNote is a chunk that may hold a change of the table.
type chunkNote struct {
	mark trail.Mark
	// matters says that it has to be read again even if no row changes its key.
	matters bool
	// movesIn says that an update gives a row the key.
	movesIn bool
}

// Follow calls visit with each change of the rows that have had the key, in the trail's order. Visit may return trail.ErrStop.
func (s *Search) Follow(ctx context.Context, visit func(*Step) error) (*Outcome, error) {
	earlier, err := s.traceBack(ctx)
	if err != nil {
		return nil, err
	}
	marks := []trail.Mark{} // not nil, which would read every chunk
	for _, c := range s.chunks {
		if c.matters || s.needsAll {
			marks = append(marks, c.mark)
		}
	}
	f := newFollower(s, earlier, visit)
	if err := s.readAgain(ctx, marks, f.merge); err != nil {
		return nil, err
	}
	return f.finish(), nil
}

// earlierKeys is the keys that rows had before they got the one asked for.
type earlierKeys struct {
	// after has, by a change's position, the keys that it frees and that are followed from there on.
	after map[trail.Position][]string
	// fromStart has those that nothing in the trail frees first.
	fromStart map[string]bool
}

// traceBack goes backwards from the last update that gives the key to a row. A key is
// traced from the update that takes our row off it, back to the change that brought the row
// there, and on to the change that freed it for that row. From that one on it is ours.
func (s *Search) traceBack(ctx context.Context) (earlierKeys, error) {
	marks := []trail.Mark{} // not nil, which would read every chunk
	for _, c := range slices.Backward(s.chunks) {
		if c.movesIn || len(marks) > 0 {
			marks = append(marks, c.mark)
		}
	}
	traced := map[string]bool{}
	after := map[trail.Position][]string{}
	err := s.readAgain(ctx, marks, func(_ *trail.Chunk, found *[]event) error {
		for i := range slices.Backward(*found) {
			e := &(*found)[i]
			if s.standing(e) != Stands {
				continue
			}
			switch e.effect {
			case row.Truncates:
				for key := range traced {
					after[e.Position] = append(after[e.Position], key)
				}
				clear(traced)
			case row.Rekeys, row.Deletes:
				isOurs := e.newKey == asked || traced[e.newKey]
				delete(traced, e.newKey)
				if traced[e.oldKey] {
					delete(traced, e.oldKey)
					after[e.Position] = []string{e.oldKey}
				}
				if isOurs && e.oldKey != asked {
					traced[e.oldKey] = true
				}
			}
			if len(traced)+len(after) > maxRows {
				return ErrTooMany
			}
		}
		return nil
	})
	return earlierKeys{after: after, fromStart: traced}, err
}
