package call

import (
	"fmt"
	"time"

	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/trail"
)

// crossesMidnight reports whether a start and an end that have been put on one day belong on two,
// as in FROM 23:00 UNTIL 01:00. If that would make the stretch too long, they were more likely swapped.
func crossesMidnight(start, end time.Time) bool {
	const longestStretch = 12 * time.Hour
	return start.Sub(end) >= 24*time.Hour-longestStretch
}

// trailDays places the times of clauses and conditions. A time with no date gets its day from the trails, never from the cursor.
type trailDays struct {
	*Call
	trails []*trail.Trail
	// first and last are the times of the trails' first and last changes, once findSpan has looked.
	first, last time.Time
	looked      bool
	remarked    bool // by remarkOnDate
}

func (c *Call) daysOf(trails ...*trail.Trail) *trailDays { return &trailDays{Call: c, trails: trails} }

// findSpan sets first and last, and reports whether the trails have any change.
func (d *trailDays) findSpan() bool {
	if d.looked {
		return !d.first.IsZero()
	}
	d.looked = true
	for _, t := range d.trails {
		first, ok := firstChangeTime(d.Ctx, trail.All(t))
		if !ok {
			continue
		}
		last, _ := t.LastTime(d.Ctx)
		if at := first.Time().In(d.Zone); d.first.IsZero() || at.Before(d.first) {
			d.first = at
		}
		if at := max(first, last).Time().In(d.Zone); at.After(d.last) {
			d.last = at
		}
	}
	return !d.first.IsZero()
}

func (d *trailDays) year() (int, bool) {
	ok := d.findSpan()
	return d.first.Year(), ok
}

// stretch places the two ends of a stretch of time. Either may be nil, and is then zero in the result.
func (d *trailDays) stretch(from, until *syntax.Time) (start, end filter.Time, err error) {
	var typed []*syntax.Time
	for _, t := range []*syntax.Time{from, until} {
		if t == nil {
			continue
		}
		if err := t.CheckYear(d.year); err != nil {
			return start, end, err
		}
		typed = append(typed, t)
	}
	if typed == nil {
		return start, end, nil
	}
	first, last := typed[0], typed[len(typed)-1]
	a, b, err := d.place(first, last)
	if err != nil {
		return start, end, err
	}
	if from != nil {
		start = d.filterTime(from, trail.TimestampOf(a))
	}
	if until != nil {
		end = d.filterTime(until, trail.TimestampOf(b))
		d.remarkOnDate(until)
	}
	isOneMidnight := a.Equal(b) && !last.HasClock
	if len(typed) == 2 && (start.At > end.End() || isOneMidnight) {
		err = fmt.Errorf("%s and %s enclose nothing; the earlier comes first, and a date alone is its first instant", d.Out.Clock.Seconds(start.At), d.Out.Clock.Seconds(end.At))
	}
	return start, end, err
}

// remarkOnDate says, once, that an end with a date and no clock leaves out that day, as it does in SQL and after ENDTIME.
func (d *trailDays) remarkOnDate(end *syntax.Time) {
	if !end.HasClock && !d.remarked {
		d.remarked = true
		d.Remark("%s", onlyMidnight(end))
	}
}

func onlyMidnight(date *syntax.Time) string {
	return date.Typed + " is only the midnight at which that day begins; for the day's end, add 23:59:59.999999"
}

// place gives both ends of a stretch a date. An end with none takes it from the other end. If neither has one,
// they go on the one day on which the stretch meets the trails. A single time is given as both ends.
func (d *trailDays) place(from, until *syntax.Time) (a, b time.Time, err error) {
	if from.HasDate {
		return d.onDay(from, until, time.Time{})
	}
	if until.HasDate {
		if b, err = until.In(d.Zone, time.Time{}); err != nil {
			return a, b, err
		}
		a, err = from.In(d.Zone, b)
		if crossesMidnight(a, b) {
			a, err = from.In(d.Zone, b.AddDate(0, 0, -1))
		}
		return a, b, err
	}
	if !d.findSpan() {
		return a, b, fmt.Errorf("%s needs a date, as there is no change to take it from", syntax.Excerpt(from.Typed))
	}
	var days []time.Time // on which the stretch meets the trails; a second is enough to refuse it
	for day := d.first.AddDate(0, 0, -1); len(days) < 2 && day.Before(d.last.AddDate(0, 0, 2)); day = day.AddDate(0, 0, 1) {
		// A time that a day skips or has twice is an error only if that day is the one.
		a, b, _ := d.onDay(from, until, day)
		if !a.After(d.last) && b.Add(time.Second).After(d.first) { // an end includes its whole second
			days = append(days, day)
		}
	}
	firstDay, lastDay := d.first.Format(time.DateOnly), d.last.Format(time.DateOnly)
	switch {
	case len(days) == 1:
		return d.onDay(from, until, days[0])
	case firstDay == lastDay:
		return d.onDay(from, until, d.first)
	}
	return a, b, fmt.Errorf("%s needs a date, as the trail runs from %s to %s", syntax.Excerpt(from.Typed), d.first.Format(time.DateTime), d.last.Format(time.DateTime))
}

// onDay puts a start with no date on that day, and an end with none after the start.
func (d *trailDays) onDay(from, until *syntax.Time, day time.Time) (a, b time.Time, err error) {
	if a, err = from.In(d.Zone, day); err != nil || from == until {
		return a, a, err
	}
	b, err = until.In(d.Zone, a)
	if !until.HasDate && crossesMidnight(a, b) {
		b, err = until.In(d.Zone, a.AddDate(0, 0, 1))
	}
	return a, b, err
}
