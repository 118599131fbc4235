package render

import (
	"math"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"logdump/trail/text"
)

// Width returns the columns that a line of output takes on a terminal.
func Width(line string) (columns int) {
	for line != "" {
		plain, rest, _ := strings.Cut(line, "\x1b[")
		_, line, _ = strings.Cut(rest, "m")
		columns += width(plain)
	}
	return columns
}

func width[S string | []byte](s S) int {
	if text.IsPlain(s) {
		return len(s)
	}
	_, columns := fit(s, math.MaxInt)
	return columns
}

// Cut splits s after as many whole characters as fit in that many columns, and at least one.
func Cut[S string | []byte](s S, columns int) (head, rest S) {
	n := min(max(columns, 1), len(s))
	if !text.IsPlain(s[:min(n+1, len(s))]) { // one more, which could be an accent
		n, _ = fit(s, columns)
	}
	return s[:n], s[n:]
}

// fit returns the length of what cut keeps, and the columns that it takes.
func fit[S string | []byte](s S, columns int) (length, used int) {
	for length < len(s) {
		size, w := 1, 1
		if s[length] < ' ' || s[length] > '~' {
			var r rune
			r, size = utf8.DecodeRuneInString(string(s[length:min(length+utf8.UTFMax, len(s))]))
			var alone bool
			if w, alone = runeWidth(r); !alone {
				return fitClusters(string(s), columns)
			}
		}
		if used > 0 && used+w > columns {
			break
		}
		length, used = length+size, used+w
	}
	return length, used
}

// fitClusters is fit for text in which several runes make one character.
func fitClusters(s string, columns int) (length, used int) {
	for state := -1; length < len(s); {
		cluster, _, w, next := uniseg.FirstGraphemeClusterInString(s[length:], state)
		if used > 0 && used+w > columns {
			break
		}
		length, used, state = length+len(cluster), used+w, next
	}
	return length, used
}

// runeWidths remembers runeWidth, as uniseg is too slow to ask for every value.
// An entry is 0 until it is known, -1 for a rune that joins others, or else the width plus 1.
var runeWidths [unicode.MaxRune + 1]atomic.Int32

// runeWidth returns a rune's columns if it is a character on its own, unlike an accent or half a flag.
func runeWidth(r rune) (columns int, alone bool) {
	entry := runeWidths[r].Load()
	if entry == 0 {
		entry = -1
		if uniseg.GraphemeClusterCount(string([]rune{r, r})) == 2 {
			entry = int32(uniseg.StringWidth(string(r))) + 1
		}
		runeWidths[r].Store(entry)
	}
	return int(entry) - 1, entry > 0
}
