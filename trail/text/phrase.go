package text

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// FirstFew lists the first n names and counts the rest, as in "A, B and 3 more".
func FirstFew(names []string, n int) string {
	if len(names) > n {
		return strings.Join(names[:n], ", ") + " and " + strconv.Itoa(len(names)-n) + " more"
	}
	return strings.Join(names, ", ")
}

// Count returns a number with its noun, as in "1 change" and "2 changes".
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.FormatInt(int64(n), 10) + " " + noun
}

// Likeness is how like a name must be to be suggested: one letter in so many may be wrong.
type Likeness int

// The language's words are few and short, so they must match more closely than a database's names.
const (
	Loosely Likeness = 2
	Closely Likeness = 3
	// Tightly is for a name that may well be right.
	Tightly Likeness = 8
)

// Nearest returns the first of the names that is most like the typed one, in any letter case, or "" if none comes close.
func Nearest(typed string, names []string, likeness Likeness) (nearest string) {
	const maxTyped = 128 // bounds the cost of a distance
	typed = strings.ToUpper(typed[:min(len(typed), maxTyped)])
	toBeat := 1 + max(utf8.RuneCountInString(typed)/int(likeness), 1)
	for _, name := range names {
		if n := distance(typed, strings.ToUpper(name)); n < min(toBeat, utf8.RuneCountInString(name)) {
			nearest, toBeat = name, n
		}
	}
	return nearest
}

// distance is Levenshtein's, except that a part of the name, or two letters swapped, count for less.
func distance(typed, name string) int {
	n := levenshtein.ComputeDistance(typed, name)
	sameLetters := strings.Trim(typed, name) == "" && strings.Trim(name, typed) == ""
	swapped := n == 2 && len(typed) == len(name) && sameLetters
	switch {
	case swapped || len(typed) > 2 && strings.HasPrefix(name, typed):
		return min(n, 1)
	case len(typed) > 2 && strings.Contains(name, typed):
		return min(n, 2)
	}
	return n
}
