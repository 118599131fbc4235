package rowlife

import (
	"logdump/trail"
	"logdump/trail/row"
)

// Step is one change in a row's life. It is valid during the call that is given it.
type Step struct {
	*row.Change
	// Key is the row's before the change, if that is not the one asked for.
	Key []Value
	// Moves says that the change gives the row another key.
	Moves bool
	// Altered is all the values of an insert, and of an update those that it may have changed.
	Altered []Alteration
	// TwinsLeft counts the other rows with the key that the change leaves alone, and TwinsMet those that have the key it gives.
	TwinsLeft, TwinsMet int64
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

// Row is a row as last known. It also stands for its twins, as a change does not say which of them it takes.
type Row struct {
	// Last is its last change.
	Last Event
	// Twins counts the other rows that the trail shows to have its key.
	Twins int64
	// LastOfTwin is the last change to one of several, unless the row has changed on its own since.
	LastOfTwin Event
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
	// hadKey says that it has had the key asked for, and leftBehind that a twin has gone on without it.
	hadKey, leftBehind bool
}

// Cell is a column's last known value, which is Absent if no change has given one.
type Cell struct {
	Value
	Key bool
	// Stale says that a doubt lies after the change that gave the value.
	Stale bool
	// Differs says that the value is Absent because it is not the same in all the twins.
	Differs bool

	doubts int64
}
