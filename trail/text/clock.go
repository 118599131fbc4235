package text

import (
	"sync/atomic"
	"time"

	"logdump/trail"
)

// Clock formats timestamps in one zone. Neighbouring records mostly share
// their second, so it remembers the last one.
type Clock struct {
	zone    *time.Location
	layout  string
	grouped bool            // a dot follows the milliseconds
	second  trail.Timestamp // the start of the last second that was formatted
	text    []byte          // of that second
	// usedBadZone is set once the clock, or a fork of it, has written a time in a zone that is not known.
	usedBadZone *atomic.Bool
}

// ScreenClock writes times as 2006/01/02 15:04:05.000.000.
func ScreenClock(zone *time.Location) *Clock {
	return &Clock{zone: zone, layout: "2006/01/02 15:04:05", grouped: true, usedBadZone: new(atomic.Bool)}
}

// DataClock writes times as 2006-01-02 15:04:05.000000, in UTC.
func DataClock() *Clock { return &Clock{zone: time.UTC, layout: time.DateTime} }

// Zone returns the clock's zone.
func (c *Clock) Zone() *time.Location { return c.zone }

// Fork returns a clock for another goroutine.
func (c *Clock) Fork() *Clock {
	return &Clock{zone: c.zone, layout: c.layout, grouped: c.grouped, usedBadZone: c.usedBadZone}
}

// Err fails if the clock, or a fork of it, has written a time in a zone that is not known.
func (c *Clock) Err() error {
	if c.usedBadZone == nil || !c.usedBadZone.Load() {
		return nil
	}
	return CheckZone(c.zone)
}

// enter remembers the second that holds t.
func (c *Clock) enter(t trail.Timestamp) {
	at := t.Time()
	c.second = t - trail.Timestamp(at.Nanosecond()/1000)
	c.text = at.In(c.zone).AppendFormat(c.text[:0], c.layout)
	if c.zone == unreadableZone {
		c.usedBadZone.Store(true)
	}
}

// AppendSeconds appends the time without its fraction.
func (c *Clock) AppendSeconds(dst []byte, t trail.Timestamp) []byte {
	if c.text == nil || uint64(t-c.second) >= 1e6 { // unsigned, so an earlier t is outside the second too
		c.enter(t)
	}
	return append(dst, c.text...)
}

// Append appends the time to the microsecond.
func (c *Clock) Append(dst []byte, t trail.Timestamp) []byte {
	dst = c.AppendSeconds(dst, t)
	x := eightDigits(uint32(t-c.second)) | zeroDigits // the first two digits are zeros, and are skipped
	dst = append(dst, '.', byte(x>>16), byte(x>>24), byte(x>>32))
	if c.grouped {
		dst = append(dst, '.')
	}
	return append(dst, byte(x>>40), byte(x>>48), byte(x>>56))
}

// Format returns the time to the microsecond.
func (c *Clock) Format(t trail.Timestamp) string { return string(c.Append(nil, t)) }

// Seconds returns the time without its fraction.
func (c *Clock) Seconds(t trail.Timestamp) string { return string(c.AppendSeconds(nil, t)) }
