package sql

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"time"

	"logdump/trail/text"
)

// Zone is a time zone: an offset or a region.
type Zone struct {
	name     string // an offset is spelt +09:00
	isOffset bool
	seconds  int
}

func (z Zone) location() *time.Location { return time.FixedZone(z.name, z.seconds) }

var (
	offsetPattern = text.LazyRegexp(`^(?i:(?:GMT|UTC|Z) *)?(?:([+-]?)([01]?\d)(?::?([0-5]\d))?)?$`)
	regionPattern = text.LazyRegexp(`^[A-Za-z][\w/+-]{0,63}$`)
)

// parseZone reads the forms that trails have: GMT, +09:00, GMT+09:00 and Asia/Seoul.
func parseZone(name string) (*Zone, error) {
	name = strings.TrimSpace(name)
	offset := offsetPattern().FindStringSubmatch(name)
	switch {
	case offset == nil && regionPattern().MatchString(name):
		return &Zone{name: name}, nil
	case offset == nil:
		return nil, fmt.Errorf("the time zone %q is neither an offset nor a region", name)
	}
	hours, _ := strconv.Atoi(offset[2]) // what is left out is 0
	minutes, _ := strconv.Atoi(offset[3])
	sign, seconds := "+", hours*3600+minutes*60
	if offset[1] == "-" && seconds > 0 {
		sign, seconds = "-", -seconds
	}
	return &Zone{name: fmt.Sprintf("%s%02d:%02d", sign, hours, minutes), isOffset: true, seconds: seconds}, nil
}

// cutTime splits a value after its seconds, and after their fraction.
func cutTime(value []byte) (local, fraction, zone []byte) {
	end := len(time.DateTime)
	if len(value) > 2 && value[2] == ':' { // it starts with the hour
		end = len(time.TimeOnly)
	}
	if len(value) <= end {
		return value, nil, nil
	}
	zone = bytes.TrimLeft(value[end:], ".0123456789")
	return value[:end], value[end : len(value)-len(zone)], zone
}

// parseTime returns the instant, and the layout that it had.
func parseTime(local, zoneName string) (at time.Time, layout string, err error) {
	zone, err := parseZone(zoneName)
	if err != nil {
		return at, "", err
	}
	location, layout := zone.location(), time.DateTime
	if len(local) == len(time.TimeOnly) {
		layout = time.TimeOnly
	}
	if !zone.isOffset {
		// A region's offset depends on the date, and "Local" would be this computer's zone.
		location, err = time.LoadLocation(zone.name)
		if err != nil || layout == time.TimeOnly || location == time.Local {
			return at, "", fmt.Errorf("the offset of the time zone %q is not known", zone.name)
		}
	}
	if at, err = time.ParseInLocation(layout, local, location); err != nil {
		return at, "", fmt.Errorf("%q is not a time", local)
	}
	for _, shift := range []time.Duration{-time.Hour, time.Hour} {
		if at.Add(shift).Format(layout) == local {
			return at, "", fmt.Errorf("%s occurs twice in %s, as the clocks go back", local, zone.name)
		}
	}
	return at, layout, nil
}
