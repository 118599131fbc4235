package syntax

import (
	"strings"
	"time"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// Duration is a length of time, such as 10m, 1h30m or 2 HOURS.
type Duration struct{ Value time.Duration }

// Parse implements participle.Parseable.
func (d *Duration) Parse(tokens *lexer.PeekingLexer) error {
	first := tokens.Peek()
	if first.Type != word || !isDigits(first.Value[:1]) {
		return participle.NextMatch
	}
	typed := tokens.Next().Value
	if next := tokens.Peek(); next.Type == word && unitOf(next.Value) != 0 {
		typed += " " + tokens.Next().Value
	}
	var ok bool
	if d.Value, ok = parseDuration(typed); !ok {
		return Errorf("%s is not a length of time such as 10m or 2 HOURS", Excerpt(typed))
	}
	return nil
}

func parseDuration(typed string) (time.Duration, bool) {
	const longest = 100 * 366 * 24 * time.Hour
	typed = strings.ToLower(strings.ReplaceAll(typed, " ", ""))
	number := strings.TrimRight(typed, "abcdefghijklmnopqrstuvwxyz")
	if unit := unitOf(typed[len(number):]); unit != 0 && isDigits(number) {
		n, err := parseNatural(number)
		return time.Duration(n) * unit, err == nil && n <= int64(longest/unit)
	}
	length, err := time.ParseDuration(typed)
	return length, err == nil && length >= 0 && typed != "0" // the one number that ParseDuration takes with no unit
}

// unitOf returns 0 for a word that is no unit of time.
func unitOf(word string) time.Duration {
	switch strings.ToUpper(word) {
	case "S", "SEC", "SECS", "SECOND", "SECONDS":
		return time.Second
	case "M", "MIN", "MINS", "MINUTE", "MINUTES":
		return time.Minute
	case "H", "HR", "HRS", "HOUR", "HOURS":
		return time.Hour
	case "D", "DAY", "DAYS":
		return 24 * time.Hour
	case "W", "WEEK", "WEEKS":
		return 7 * 24 * time.Hour
	}
	return 0
}
