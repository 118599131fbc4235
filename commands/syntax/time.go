package syntax

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"logdump/trail/text"
)

// Time is a date, a time of day or both, not yet placed in a zone.
type Time struct {
	Typed string
	// HasDate, HasClock and HasFraction say which parts were typed.
	HasDate, HasClock, HasFraction bool

	shortDate bool           // three numbers of two digits
	wall      time.Time      // as if in UTC
	zone      *time.Location // if one was typed
}

// Parse implements participle.Parseable.
func (t *Time) Parse(tokens *lexer.PeekingLexer) error {
	first := tokens.Peek()
	if first.Type != quoted && (first.Type != word || !isDigits(first.Value[:1])) {
		return participle.NextMatch
	}
	t.Typed = strings.TrimSpace(unquote(tokens.Next()))
	if first.Type != word {
		return t.read()
	}
	// The other parts may be words of their own: the clock, AM or PM, and the zone.
	for _, part := range laterParts() {
		if next := tokens.Peek(); next.Type == word && part.MatchString(t.Typed+" "+next.Value) {
			t.Typed += " " + tokens.Next().Value
		}
	}
	return t.read()
}

var laterParts = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`^\d+[-/]\w+[-/]\d+ \d+([:.].*)?$`),
		regexp.MustCompile(`(?i)[:.]\d+ [AP]M$`),
		regexp.MustCompile(`(?i)[:.]\d+( ?[AP]M)? ` + zoneShape + `$`),
	}
})

// ParseTime reads a time that stands alone.
func ParseTime(typed string) (*Time, error) {
	t := &Time{Typed: strings.TrimSpace(typed)}
	return t, t.read()
}

const zoneShape = `(Z|UTC|GMT|(?:UTC|GMT)?[-+]\d\d?(?::?\d\d)?)`

var (
	timeShape = text.LazyRegexp(`(?i)^(?:(\d{4}|\d\d)[-/](\d\d?)[-/](\d\d?)(?:\s+|[T:]|$))?` +
		`(?:(\d\d?)(?::(\d\d?)(?::(\d\d?)(?:\.(\d{3}\.\d{3}|\d{1,9}))?)?\s*([AP]M)?\s*` + zoneShape + `?)?)?$`)
	// oracleShape is how Oracle's tools show a date, as in 02-MAR-26 02.05.00.000000 PM.
	oracleShape = text.LazyRegexp(`(?i)^(\d\d?)[-/]([A-Z]{3})[-/](\d{4}|\d\d)(?:(?:\s+|:)(\d\d?)[.:](\d\d)[.:]?|$|\s)`)
)

// yearFirst rewrites Oracle's form of a time as ours.
func yearFirst(typed string) string {
	parts := oracleShape().FindStringSubmatch(typed)
	if parts == nil {
		return typed
	}
	month, err := time.Parse("Jan", parts[2])
	if err != nil {
		return typed
	}
	clock := parts[4] + ":" + parts[5]
	if parts[4] == "" {
		clock = ""
	} else if strings.ContainsAny(parts[0][len(parts[0])-1:], ".:") {
		clock += ":"
	}
	return fmt.Sprintf("%s-%d-%s %s%s", parts[3], month.Month(), parts[1], clock, typed[len(parts[0]):])
}

func (t *Time) read() (err error) {
	parts := timeShape().FindStringSubmatch(yearFirst(t.Typed))
	if parts == nil || t.Typed == "" {
		return Errorf("%s is not a time such as 2026-03-02 09:30:00", Excerpt(t.Typed))
	}
	t.HasDate, t.HasClock, t.HasFraction = parts[1] != "", parts[4] != "", parts[7] != ""
	t.shortDate = len(parts[1]) == 2 && len(parts[3]) == 2 && !oracleShape().MatchString(t.Typed)
	parts[7] = (strings.ReplaceAll(parts[7], ".", "") + "000000")[:6]
	var n [8]int
	for i := 1; i < len(n); i++ {
		n[i], _ = strconv.Atoi(parts[i]) // a part left out is 0
	}
	switch {
	case !t.HasDate:
		n[1], n[2], n[3] = 2000, 1, 1
	case len(parts[1]) == 2 && n[1] < 70:
		n[1] += 2000
	case len(parts[1]) == 2:
		n[1] += 1900
	}
	if half := strings.ToUpper(parts[8]); half != "" && (n[4] == 0 || n[4] > 12) {
		return Errorf("%s has an hour that %s does not go with", Excerpt(t.Typed), half)
	} else if half == "PM" {
		n[4] = n[4]%12 + 12
	} else if half == "AM" {
		n[4] %= 12
	}
	t.wall = time.Date(n[1], time.Month(n[2]), n[3], n[4], n[5], n[6], n[7]*1000, time.UTC)
	if int(t.wall.Month()) != n[2] || t.wall.Day() != n[3] || n[4] > 23 || n[5] > 59 || n[6] > 59 {
		return Errorf("%s does not exist in the calendar", Excerpt(t.Typed))
	}
	if parts[9] != "" {
		t.zone, err = ParseZone(parts[9])
	}
	return err
}

// CheckYear fails for a date such as 02/03/26 whose last number, and not its first, is the year
// that the function gives. It was probably typed with the year last.
func (t *Time) CheckYear(likely func() (year int, ok bool)) error {
	if !t.shortDate {
		return nil
	}
	if year, ok := likely(); ok && t.wall.Day() == year%100 && t.wall.Year() != year {
		return Errorf("%s would be in %d, and the trail is of %d; type the year first, with four digits", Excerpt(t.Typed), t.wall.Year(), year)
	}
	return nil
}

// In places the time in a zone, unless it has its own, on the day of today if it has no date. A time
// that the zone skips or has twice, when its clocks change, is an error.
func (t *Time) In(zone *time.Location, today time.Time) (time.Time, error) {
	wall, zone := t.wall, cmp.Or(t.zone, zone)
	if err := text.CheckZone(zone); err != nil {
		return wall, err
	}
	if !t.HasDate {
		year, month, day := today.In(zone).Date()
		wall = time.Date(year, month, day, wall.Hour(), wall.Minute(), wall.Second(), wall.Nanosecond(), time.UTC)
	}
	var found []time.Time
	for _, near := range []time.Duration{-24 * time.Hour, 24 * time.Hour} {
		_, offset := wall.Add(near).In(zone).Zone()
		candidate := wall.Add(-time.Duration(offset) * time.Second).In(zone)
		if _, actual := candidate.Zone(); actual == offset && (found == nil || !found[0].Equal(candidate)) {
			found = append(found, candidate)
		}
	}
	switch len(found) {
	case 0:
		return wall, Errorf("%s does not exist in zone %s, whose clocks skip it", Excerpt(t.Typed), zone)
	case 2:
		return wall, Errorf("%s occurs twice in zone %s; add %s or %s to choose",
			Excerpt(t.Typed), zone, found[0].Format("-07:00"), found[1].Format("-07:00"))
	}
	return found[0], nil
}
