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
	// Whether an update has failed only for its new key, and a change of an abandoned transaction has passed.
	missedOldKey, passedAbandoned bool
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
	other.missedOldKey, other.passedAbandoned = other.missedOldKey || t.missedOldKey, other.passedAbandoned || t.passedAbandoned
	clear(t.Untested)
	*t = Tally{Untested: t.Untested}
}

// Notes returns what a user should know of the matchers' work since the last call.
func Notes(matchers ...*Matcher) (notes []string) {
	all := Tally{Untested: map[Doubt]int64{}}
	for _, m := range matchers {
		matched := m.nameMatched
		m.namesTried = m.namesTried && m.include != nil && m.program.include.named
		m.MoveTo(&all)
		m.nameMatched = matched // it holds for later commands too
	}
	if all.namesTried && !all.nameMatched {
		notes = append(notes, "no table that was read matches the filter's FILENAME or @TABLE")
	}
	if all.missedOldKey {
		notes = append(notes, "left out an update that changes the key asked for, as WHERE tests the new key; BEFORE.column tests the old one, and ROW follows the row")
	}
	if all.passedAbandoned {
		notes = append(notes, "some of those changes may show twice, as a restart abandoned their transaction and the writer sends it again; ROW and EXPORT take them once")
	}
	for _, why := range slices.Sorted(maps.Keys(all.Untested)) {
		notes = append(notes, fmt.Sprintf("could not test %s: %s", text.Count(all.Untested[why], "record"), why))
	}
	return notes
}
