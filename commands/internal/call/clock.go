package call

import (
	"context"
	"fmt"
	"time"

	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/trail"
	"logdump/trail/text"
)

// Timestamp places a typed time in the session's zone. Without a date, it is
// on the day of the record at the cursor.
func (c *Browser) Timestamp(typed *syntax.Time) (trail.Timestamp, error) {
	var today time.Time
	if !typed.HasDate {
		at, ok := c.TimeAtCursor()
		today = at.Time()
		if !ok {
			return 0, fmt.Errorf("%s needs a date, as there is no record at the cursor to take it from", syntax.Excerpt(typed.Typed))
		}
		c.noteDay(at)
	}
	if err := typed.CheckYear(c.yearAtCursor); err != nil {
		return 0, err
	}
	t, err := typed.In(c.Zone, today)
	return trail.TimestampOf(t), err
}

// noteDay says, once, which day a time with no date is taken to be on, if the trail has others.
func (c *Browser) noteDay(at trail.Timestamp) {
	if c.dayNoted {
		return
	}
	c.dayNoted = true
	dayOf := func(t trail.Timestamp) string { return t.Time().In(c.Zone).Format("2006-01-02") }
	first, hasFirst := firstChangeTime(c.Ctx, trail.All(c.Trail))
	last, hasLast := c.Trail.LastTime(c.Ctx)
	day := dayOf(at)
	startsEarlier, endsLater := hasFirst && dayOf(first) != day, hasLast && dayOf(last) != day
	if startsEarlier || endsLater {
		c.Note("a time with no date is on %s, the day at the cursor; the trail has other days too", day)
	}
}

func (c *Browser) yearAtCursor() (int, bool) {
	at, ok := c.TimeAtCursor()
	return at.Time().In(c.Zone).Year(), ok
}

// TimeAtCursor returns the time of the next change, or else of the previous one.
// Other records do not count, as a header's time may be days from that of its changes.
func (c *Browser) TimeAtCursor() (trail.Timestamp, bool) {
	if c.Trail == nil {
		return 0, false
	}
	at, ok := nearestChangeTime(c.SecondReader(c.Cursor.Before()), false)
	if !ok {
		at, ok = nearestChangeTime(c.SecondReader(c.Cursor.Before()), true)
	}
	return at, ok
}

// nearestChangeTime returns the time of the next change that a reader meets.
func nearestChangeTime(r *trail.Reader, reverse bool) (trail.Timestamp, bool) {
	rec, err := r.StepTo((*trail.Record).IsChange, reverse)
	if err != nil {
		return 0, false
	}
	return rec.Time(), true
}

// firstChangeTime returns the time of the first change from a selection's start on, selected or not.
func firstChangeTime(ctx context.Context, s trail.Selection) (trail.Timestamp, bool) {
	r := s.Trail.Reader(trail.WithoutProgress(ctx), s.From)
	defer r.Close()
	return nearestChangeTime(r, false)
}

// FirstMidnight returns the midnight before a source's first change, from which slices of time are counted.
func (c *Call) FirstMidnight(source trail.Selection) time.Time {
	first, ok := firstChangeTime(c.Ctx, source)
	if !ok {
		first = trail.UnixEpoch
	}
	year, month, day := first.Time().In(c.Zone).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, c.Zone)
}

// MaxSliceMinutes is the longest slice of time: ten years.
const MaxSliceMinutes = 10 * 366 * 24 * 60

// TimeBound makes filter.From or filter.Until of a typed time.
func (c *Browser) TimeBound(typed *syntax.Time, bound func(filter.Time) filter.Criterion) (filter.Criterion, error) {
	at, err := c.Timestamp(typed)
	criterion := bound(c.filterTime(typed, at))
	if err == nil && criterion.Kind == filter.EndTime && !typed.HasClock {
		c.Note("%s", onlyMidnight(typed))
	}
	return criterion, err
}

func (c *Call) filterTime(typed *syntax.Time, at trail.Timestamp) filter.Time {
	return filter.Time{At: at, HasClock: typed.HasClock, HasFraction: typed.HasFraction, Format: c.Out.Clock.Format}
}

// LastTime is the latest time whose year has four digits.
var LastTime = time.Date(9999, time.December, 31, 23, 59, 59, 999_999_999, time.UTC)

// CheckTimestamp fails if a number was typed that is not a Julian timestamp.
func CheckTimestamp(n *syntax.Number) error {
	return n.Within(int64(trail.TimestampOf(time.Time{})), int64(trail.TimestampOf(LastTime)))
}

// PrintTimes shows a time in GMT and in the session's zone.
func (c *Call) PrintTimes(t trail.Timestamp) {
	c.Out.Linef("%s GMT", text.ScreenClock(time.UTC).Format(t))
	c.Out.Linef("%s LCT", c.Out.Clock.Format(t))
}

// ShowTime shows the present time.
func ShowTime(c *Call) error {
	c.PrintTimes(trail.TimestampOf(time.Now()))
	return nil
}
