package text

import "unicode"

// IsBlank includes what editors add unseen: a byte-order mark, which joined files have inside, a space of no width, and DOS's end of file.
func IsBlank(r rune) bool {
	if ' ' < r && r <= '~' {
		return false
	}
	switch r {
	case '\ufeff', '\u200b', '\x1a':
		return true
	}
	return unicode.IsSpace(r)
}
