package overview

import (
	"time"

	"logdump/trail"
)

// Slicing cuts time into slices of one length by the clock of a zone, so that
// days start at midnight also after the clocks have lastChange.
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
	// That holds if the zone's offset is the same throughout. Where the clocks change before t within the slice,
	// the slice starts at that change or by the offset before it. The loop does the same for the end.
	lastChange, nextChange := at.ZoneBounds()
	if start := trail.TimestampOf(lastChange); !lastChange.IsZero() && from <= start {
		before := s.shift(lastChange.Add(-time.Microsecond))
		from = start
		if !s.startsAt(start, before, s.shift(at)) {
			from, _ = s.Around(start - 1)
		}
	}
	for !nextChange.IsZero() && trail.TimestampOf(nextChange) <= to {
		end := trail.TimestampOf(nextChange)
		if s.startsAt(end, s.shift(nextChange.Add(-time.Microsecond)), s.shift(nextChange)) {
			return from, end
		}
		to = end - floorMod(end+s.shift(nextChange)-origin, length) + length
		_, nextChange = nextChange.ZoneBounds()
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
	return trail.Timestamp((time.Duration(now-then) * time.Second).Microseconds())
}

func floorMod(a, b trail.Timestamp) trail.Timestamp { return (a%b + b) % b }
