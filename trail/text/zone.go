package text

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"
)

// unreadableZone stands for a TZ that means nothing. It is an error only once a time is typed or shown.
var unreadableZone = time.FixedZone("?", 0)

// LocalZone returns the user's zone. Package time takes a TZ that it cannot
// read for UTC, and it cannot read POSIX rules. See [CheckZone].
var LocalZone = sync.OnceValue(func() *time.Location {
	tz := strings.TrimPrefix(os.Getenv("TZ"), ":")
	if tz == "" {
		return time.Local
	}
	if zone, err := time.LoadLocation(tz); err == nil {
		return zone
	}
	if strings.HasPrefix(tz, "/") && time.Local.String() != "UTC" {
		return time.Local // it has read that file
	}
	if zone, ok := POSIXZone(tz); ok {
		return zone
	}
	return unreadableZone
})

// ErrNoZone is what CheckZone wraps.
var ErrNoZone = errors.New("neither a zone such as Asia/Seoul nor a rule such as KST-9")

// CheckZone fails for what LocalZone returns where TZ cannot be read.
func CheckZone(zone *time.Location) error {
	if zone != unreadableZone {
		return nil
	}
	return fmt.Errorf("TZ=%s is %w", os.Getenv("TZ"), ErrNoZone)
}

// POSIXZone reads a rule such as KST-9 or CET-1CEST,M3.5.0,M10.5.0/3. Package
// time knows those only as the last line of a zone file, so the rule is wrapped in the smallest such file.
func POSIXZone(rule string) (*time.Location, bool) {
	// No transitions, and one type of time, "?", which shows if the rule is not understood.
	block := "TZif2" + strings.Repeat("\x00", 15+4*4) + // padding, and four counts of zero
		"\x00\x00\x00\x01" + "\x00\x00\x00\x02" + // one type, and two bytes of names
		"\x00\x00\x00\x00\x00\x00" + "?\x00" // that type, and its name
	zone, err := time.LoadLocationFromTZData(rule, []byte(block+block+"\n"+rule+"\n"))
	if err != nil {
		return nil, false
	}
	name, offset := time.Unix(0, 0).In(zone).Zone()
	// Package time would take any text before a number for a name, as in Asia/Seul-9.
	return zone, name != "?" && !strings.ContainsAny(name, "/ ") && max(offset, -offset) <= 24*3600
}
