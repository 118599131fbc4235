package filter

import (
	"fmt"
	"maps"
	"slices"

	"logdump/trail/text"
)

// Tally is what a matcher has met that its user should know of. See [Notes].
type Tally struct {
	// Untested counts the records whose outcome hung on a test that could not be made.
	Untested map[Doubt]int64

	// Whether FILENAME criteria have met any table, and one that they name.
	namesTried, nameMatched bool
}

// MoveTo adds the tally to another, and empties it.
func (t *Tally) MoveTo(other *Tally) {
	if other.Untested == nil {
		other.Untested = map[Doubt]int64{}
	}
	for why, n := range t.Untested {
		other.Untested[why] += n
	}
	other.namesTried, other.nameMatched = other.namesTried || t.namesTried, other.nameMatched || t.nameMatched
	clear(t.Untested)
	t.namesTried, t.nameMatched = false, false
}

// Notes returns what a user should know of the matchers' work since the last call.
func Notes(matchers ...*Matcher) (notes []string) {
	untested := map[Doubt]int64{}
	var tried, matched bool
	for _, m := range matchers {
		tried, matched = tried || m.namesTried && m.include != nil && m.program.include.named, matched || m.nameMatched
		for why, n := range m.Untested {
			untested[why] += n
		}
		m.namesTried = false
		clear(m.Untested)
	}
	if tried && !matched {
		notes = append(notes, "no table that was read matches the filter's FILENAME or @TABLE")
	}
	for _, why := range slices.Sorted(maps.Keys(untested)) {
		notes = append(notes, fmt.Sprintf("could not test %s: %s", text.Count(untested[why], "record"), why))
	}
	return notes
}
