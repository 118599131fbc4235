package filter

import (
	"fmt"
	"slices"
	"strings"

	"logdump/trail"
	"logdump/trail/text"
)

// maxSpelt bounds the names that Misspelt looks at, as each is tried on every table. Longer lists are not typed by hand.
const maxSpelt = 50

// Misspelt has a note for each name that matches none of the tables met so far, but is like one.
// Among other names, or in an EXCLUDE, such a slip shows in no other way.
func (p *Program) Misspelt(trails ...*trail.Trail) (notes []string) {
	patterns := p.whole().tables
	if len(patterns) == 0 || len(patterns) > maxSpelt {
		return nil
	}
	var names []string
	for _, t := range trails {
		for _, table := range t.Tables() {
			names = append(names, table.Name)
		}
	}
	for _, pattern := range patterns {
		if slices.ContainsFunc(names, pattern.Match) {
			continue
		}
		// A table that the filter also names is no likely aim of a slip.
		others := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			return slices.ContainsFunc(patterns, func(p TablePattern) bool { return strings.EqualFold(p.Text, name) })
		})
		if nearest := text.Nearest(pattern.Text, slices.Sorted(slices.Values(others)), text.Tightly); nearest != "" {
			notes = append(notes, fmt.Sprintf("no table that was read matches %s; did you mean %s?", pattern.Text, nearest))
		}
	}
	return notes
}
