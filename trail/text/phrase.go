package text

import (
	"strconv"
	"strings"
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
