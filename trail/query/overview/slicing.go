package overview

import (
	"time"

	"logdump/trail"
)

// Slicing cuts time into slices of one length by the clock of a zone, so that
// days start at midnight also after the clocks have changed.
type Slicing struct {
	// Origin is the start of one of the slices, in that zone.
	Origin time.Time
	Length time.Duration
}

// Around returns the start and the end of the slice that holds a time.
func (s Slicing) Around(t trail.Timestamp) (from, to trail.Timestamp) {
	length, origin := trail.Timestamp(s.Length.Microseconds()), trail.TimestampOf(s.Origin)
	at := t.Time().In(s.Origin.Location())
	from = t - floorMod(t+s.shift(at)-origin, length)
	to = from + length
	// Where the clocks change inside the slice, that side lies by the other offset.
	changed, changes := at.ZoneBounds()
	if start := trail.TimestampOf(changed); !changed.IsZero() && from <= start {
		before := s.shift(changed.Add(-time.Microsecond))
		from = start
		if !s.startsAt(start, before, s.shift(at)) {
			from, _ = s.Around(start - 1)
		}
	}
	for !changes.IsZero() && trail.TimestampOf(changes) <= to {
		end := trail.TimestampOf(changes)
		if s.startsAt(end, s.shift(changes.Add(-time.Microsecond)), s.shift(changes)) {
			return from, end
		}
		to = end - floorMod(end+s.shift(changes)-origin, length) + length
		_, changes = changes.ZoneBounds()
	}
	return from, to
}

// startsAt reports whether a slice starts at the instant when the clocks change.
func (s Slicing) startsAt(t, shiftBefore, shiftAfter trail.Timestamp) bool {
	length, since := trail.Timestamp(s.Length.Microseconds()), t-trail.TimestampOf(s.Origin)
	before, after := since-1+shiftBefore, since+shiftAfter
	return before-floorMod(before, length) != after-floorMod(after, length) || floorMod(after, length) == 0
}

// shift returns how far the clocks have been moved since the origin.
func (s Slicing) shift(at time.Time) trail.Timestamp {
	_, then := s.Origin.Zone()
	_, now := at.Zone()
	return trail.Timestamp(now-then) * 1e6
}

func floorMod(a, b trail.Timestamp) trail.Timestamp { return (a%b + b) % b }
