package render

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"logdump/trail/text"
)

// Width returns the columns that a line of output takes on a terminal.
func Width(line string) (columns int) {
	for line != "" {
		plain, rest, _ := strings.Cut(line, "\x1b[") // a colour code runs from there to the next m
		_, line, _ = strings.Cut(rest, "m")
		columns += width(plain)
	}
	return columns
}

// width is Width for text that has no colours.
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

// fit returns the length of what Cut keeps, and the columns that it takes.
func fit[S string | []byte](s S, columns int) (length, used int) {
	for length < len(s) {
		r, size := rune(s[length]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRuneInString(string(s[length:min(length+utf8.UTFMax, len(s))]))
		}
		w := commonWidth(r)
		if w == 0 {
			return fitClusters(string(s), columns)
		}
		if used > 0 && used+w > columns {
			break
		}
		length += size
		used += w
	}
	return length, used
}

// commonWidth returns the columns of the letters that most text is made of, and 0 for any other rune.
// None of these joins its neighbour. Asking uniseg for them all makes DETAIL VALUES a fifth slower.
func commonWidth(r rune) int {
	within := func(first, last rune) bool { return first <= r && r <= last }
	switch {
	case within(' ', '~'), within('À', 'ʯ'), within('Ά', 'ҁ'): // Latin, Greek and Cyrillic
		return 1
	case within('ぁ', 'ゖ'), within('ァ', 'ヿ'), within('\u4e00', '\u9fff'), within('가', '힣'): // kana, Chinese and Korean
		return 2
	}
	return 0
}

// fitClusters is fit for any text, in which several runes may make one character.
func fitClusters(s string, columns int) (length, used int) {
	for state := -1; length < len(s); {
		cluster, _, w, next := uniseg.FirstGraphemeClusterInString(s[length:], state)
		if used > 0 && used+w > columns {
			break
		}
		length += len(cluster)
		used += w
		state = next
	}
	return length, used
}
