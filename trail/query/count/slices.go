package count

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
		if from = start; !s.startsAt(start, before, s.shift(at)) {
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

// Slice is the records of one interval.
type Slice struct {
	From, To trail.Timestamp
	Totals
}

// sliceCounter is one worker's slices.
type sliceCounter struct {
	Slicing
	all  map[trail.Timestamp]*sliceCount
	last *sliceCount
}

type sliceCount struct {
	from, to trail.Timestamp
	kinds    []kind
	volumes  []volume
}

func newSliceCounter(s *Slicing) *sliceCounter {
	if s == nil {
		return nil
	}
	return &sliceCounter{*s, map[trail.Timestamp]*sliceCount{}, &sliceCount{}}
}

func (c *sliceCounter) add(rec *trail.Record) {
	if t := rec.Time(); t < c.last.from || t >= c.last.to {
		from, to := c.Around(t)
		c.last = entry(c.all, from)
		c.last.from, c.last.to = from, to
	}
	s, k, i := c.last, kind{rec.Type, rec.IsBefore()}, 0
	for i < len(s.kinds) && s.kinds[i] != k {
		i++
	}
	if i == len(s.kinds) {
		s.kinds, s.volumes = append(s.kinds, k), append(s.volumes, volume{})
	}
	s.volumes[i].add(rec)
}

func (c *sliceCounter) addTo(slices map[trail.Timestamp]*Slice) {
	if c == nil {
		return
	}
	for from, counted := range c.all {
		slice := entry(slices, from)
		slice.From, slice.To = from, counted.to
		for i, k := range counted.kinds {
			slice.add(k, counted.volumes[i])
		}
	}
}
