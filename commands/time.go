package commands

import (
	"fmt"
	"time"

	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/trail"
)

// timestamp places a typed time in the session's zone. Without a date, it is
// on the day of the record at the cursor.
func (s *Session) timestamp(typed *syntax.Time) (trail.Timestamp, error) {
	var today time.Time
	if !typed.HasDate {
		at, ok := s.timeAtCursor()
		today = at.Time()
		if !ok {
			return 0, fmt.Errorf("%s needs a date, as there is no record at the cursor to take it from", syntax.Excerpt(typed.Typed))
		}
	}
	t, err := typed.In(s.zone, today)
	return trail.TimestampOf(t), err
}

// timeAtCursor goes by the nearest change, as a header's time may be days from that of its changes.
func (s *Session) timeAtCursor() (trail.Timestamp, bool) {
	if s.trail == nil {
		return 0, false
	}
	at, ok := nearestChangeTime(s.aim(&s.peeker, s.cursor.Before()), false)
	if !ok {
		at, ok = nearestChangeTime(s.aim(&s.peeker, s.cursor.Before()), true)
	}
	return at, ok
}

func nearestChangeTime(r *trail.Reader, reverse bool) (trail.Timestamp, bool) {
	for {
		rec, err := r.Step(reverse)
		if _, damaged := err.(*trail.Damage); err != nil && !damaged {
			return 0, false
		} else if err == nil && rec.Type.IsChange() {
			return rec.Time(), true
		}
	}
}

// timeBound makes filter.From or filter.Until of a typed time.
func (s *Session) timeBound(typed *syntax.Time, bound func(filter.Time) filter.Criterion) (filter.Criterion, error) {
	at, err := s.timestamp(typed)
	return bound(filter.Time{At: at, HasClock: typed.HasClock, HasFraction: typed.HasFraction, Format: s.out.Clock.Format}), err
}

type zoneArgs struct {
	Zone *syntax.Rest `parser:"@@?"`
}

func (s *Session) timeOffset(args *zoneArgs) error {
	if args.Zone == nil {
		s.out.Linef("Timeoffset is %s ", s.zoneName())
		return nil
	}
	zone, err := syntax.ParseZone(args.Zone.Value)
	if err == nil {
		s.setZone(zone)
	}
	return err
}

func (s *Session) zoneName() string {
	if s.zone == time.Local {
		return "LOCAL"
	}
	return s.zone.String()
}

func (s *Session) showTime() error {
	s.printTimes(trail.TimestampOf(time.Now()))
	return nil
}
