package rowlife

import (
	"logdump/trail"
	"logdump/trail/row"
)

// Step is one change in a row's life. It is valid during the call that is given it.
type Step struct {
	*row.Change
	Standing Standing
	// Key is the row's before the change, if that is not the one asked for.
	Key []Value
	// Moves says that the change gives the row another key.
	Moves bool
	// Altered is all the values of an insert, and of an update those that it may have changed.
	Altered []Alteration
	// TwinsMet counts the other rows that have the key which the change gives.
	TwinsMet int64
	// Conflict is what a Replicat would abend on, or nil.
	Conflict *Conflict
	// Doubt says why the change's effect on the row is not known.
	Doubt Doubt
}

// Standing says whether a change has its effect on the row.
type Standing uint8

// The standings.
const (
	Stands     Standing = iota
	SecondCopy          // its transaction came before
	LongerCopy          // its transaction came before with fewer changes, so this one may be new
	Lost                // a restart cut its transaction off, and the trail went on without it
	late                // it has its effect, but its transaction follows one with a higher CSN
	abandoned           // the same, but it is not known to be lost. Such a change is no step
)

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

// LeavesRow reports whether a row has the key after the event.
func (e Event) LeavesRow() bool { return e.Fate == Inserted || e.Fate == Updated }

// Conflict is a change that does not fit the one before: it brings a row that exists, or needs one that is gone.
type Conflict struct {
	Earlier Event
	// Doubt lies between the two and may explain it.
	Doubt Doubt
}

// Doubt names a place where the row may have changed unseen. It is "" where there is none.
type Doubt string

// Outcome is how things stand at the trail's end.
type Outcome struct {
	Steps, Conflicts int64
	// Last is the last event for the key asked for.
	Last Event
	// Doubt says why that may not be the last, or is "".
	Doubt Doubt
	// Rows has those that exist, under whatever key, and the last to have the key if that is gone.
	Rows []*Row
	// Unreadable counts the changes that may be the row's but cannot be read, and FirstUnreadable says why the first cannot.
	Unreadable      int64
	FirstUnreadable error
	// NoDecoder says why some text is hex, if any is.
	NoDecoder string
}
