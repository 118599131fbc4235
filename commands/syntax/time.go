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
	// A time that counts from the present has one of these.
	ago     *time.Duration
	daysAgo *int // of TODAY and YESTERDAY
}

// Parse implements participle.Parseable.
func (t *Time) Parse(tokens *lexer.PeekingLexer) error { return t.parse(tokens, true) }

// parse takes a time. With bareHour, a plain number after a date is its hour.
func (t *Time) parse(tokens *lexer.PeekingLexer, bareHour bool) error {
	first := tokens.Peek()
	if first.Type == quoted {
		t.Typed = strings.TrimSpace(unquote(tokens.Next()))
		return t.read()
	}
	if t.Typed = takeAgo(tokens); t.Typed != "" {
		return t.read()
	}
	if first.Type != word || !isDigits(first.Value[:1]) && !relativeWord().MatchString(first.Value) {
		return participle.NextMatch
	}
	t.Typed = tokens.Next().Value
	for _, part := range laterParts() {
		next := tokens.Peek()
		if next.Type != word || !bareHour && isDigits(next.Value) {
			break
		}
		if part.MatchString(t.Typed + " " + next.Value) {
			t.Typed += " " + tokens.Next().Value
		}
	}
	return t.read()
}

// takeAgo takes a length of time and the word AGO, or nothing.
func takeAgo(tokens *lexer.PeekingLexer) string {
	before := tokens.MakeCheckpoint()
	typed := tokens.Next().Value
	if unitOf(tokens.Peek().Value) != 0 {
		typed += " " + tokens.Next().Value
	}
	if last := tokens.Next().Value; strings.EqualFold(last, "AGO") {
		return typed + " " + last
	}
	tokens.LoadCheckpoint(before)
	return ""
}

var relativeWord = text.LazyRegexp(`(?i)^(?:NOW|TODAY|YESTERDAY)$`)

// laterParts matches a time that has just gained, as a word of its own: its clock; AM or PM; its zone.
var laterParts = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`(?i)^(\d+[-/]\w+[-/]\d+|TODAY|YESTERDAY) \d+([:.].*)?$`),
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
	matched := parts[0]
	day, year := parts[1], parts[3]
	hour, minute := parts[4], parts[5]
	clock := hour + ":" + minute
	if hour == "" {
		clock = ""
	} else if strings.ContainsAny(matched[len(matched)-1:], ".:") { // seconds follow
		clock += ":"
	}
	return fmt.Sprintf("%s-%d-%s %s%s", year, month.Month(), day, clock, typed[len(matched):])
}

func (t *Time) read() error {
	upper := strings.ToUpper(t.Typed)
	day, clock, _ := strings.Cut(upper, " ")
	length, isAgo := strings.CutSuffix(upper, " AGO")
	switch {
	case upper == "NOW":
		return t.readAgo("0s")
	case isAgo:
		return t.readAgo(length)
	case day == "TODAY":
		t.daysAgo = new(0)
	case day == "YESTERDAY":
		t.daysAgo = new(1)
	default:
		return t.readCalendar(yearFirst(t.Typed))
	}
	return t.readCalendar(strings.TrimSpace("2000-01-01 " + clock)) // any date will do, as Time.In replaces it
}

func (t *Time) readAgo(typed string) error {
	length, ok := parseDuration(typed)
	if !ok {
		return Errorf("%s is not a time such as 2 HOURS AGO", Excerpt(t.Typed))
	}
	t.ago = &length
	t.HasDate = true
	t.HasClock, t.HasFraction = true, true
	return nil
}

// The groups of timeShape.
const (
	yearPart = iota + 1
	monthPart
	dayPart
	hourPart
	minutePart
	secondPart
	fractionPart
	halfOfDayPart
	zonePart
)

func (t *Time) readCalendar(typed string) (err error) {
	parts := timeShape().FindStringSubmatch(typed)
	if parts == nil || typed == "" {
		return Errorf("%s is not a time such as 2026-03-02 09:30:00", Excerpt(t.Typed))
	}
	number := func(part int) int {
		n, _ := strconv.Atoi(parts[part]) // a part left out is 0
		return n
	}
	t.HasDate = parts[yearPart] != ""
	t.HasClock = parts[hourPart] != ""
	t.HasFraction = parts[fractionPart] != ""
	shortYear := len(parts[yearPart]) == 2
	t.shortDate = shortYear && len(parts[dayPart]) == 2 && !oracleShape().MatchString(t.Typed)

	year := number(yearPart)
	month, day := time.Month(number(monthPart)), number(dayPart)
	switch {
	case !t.HasDate:
		year = 2000
		month, day = time.January, 1
	case shortYear && year < 70:
		year += 2000
	case shortYear:
		year += 1900
	}
	hour := number(hourPart)
	minute, second := number(minutePart), number(secondPart)
	switch half := strings.ToUpper(parts[halfOfDayPart]); {
	case half != "" && (hour == 0 || hour > 12):
		return Errorf("%s has an hour that %s does not go with", Excerpt(t.Typed), half)
	case half == "PM":
		hour = hour%12 + 12
	case half == "AM":
		hour %= 12
	}
	parts[fractionPart] = (strings.ReplaceAll(parts[fractionPart], ".", "") + "000000")[:6] // microseconds
	t.wall = time.Date(year, month, day, hour, minute, second, number(fractionPart)*1000, time.UTC)
	dayExists := t.wall.Month() == month && t.wall.Day() == day
	clockExists := hour <= 23 && minute <= 59 && second <= 59
	if !dayExists || !clockExists {
		return Errorf("%s does not exist in the calendar", Excerpt(t.Typed))
	}
	if parts[zonePart] != "" {
		t.zone, err = ParseZone(parts[zonePart])
	}
	return err
}

// CheckYear fails for a date such as 02/03/26 whose last number, and not its first, is the trail's year.
// It was probably typed with the year last.
func (t *Time) CheckYear(trailYear func() (year int, ok bool)) error {
	if !t.shortDate {
		return nil
	}
	if year, ok := trailYear(); ok && t.wall.Day() == year%100 && t.wall.Year() != year {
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
	if t.ago != nil {
		return time.Now().Add(-*t.ago).In(zone), nil
	}
	if t.daysAgo != nil {
		today = time.Now().In(zone).AddDate(0, 0, -*t.daysAgo)
	}
	if !t.HasDate || t.daysAgo != nil {
		year, month, day := today.In(zone).Date()
		wall = time.Date(year, month, day, wall.Hour(), wall.Minute(), wall.Second(), wall.Nanosecond(), time.UTC)
	}
	// Try the offsets that the zone has a day earlier and a day later, and keep each that holds at the instant it gives.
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
