// Package text formats what a trail holds so that it stays text, and fast enough to do it for
// every record. It also reads what people type or save: lines, patterns, numbers and time zones.
package text

import (
	"encoding/hex"
	"regexp"
	"strconv"
	"sync"
	"unicode"
	"unicode/utf8"
)

// IsControl reports whether a terminal would act on r instead of showing it.
// That includes the marks that reorder the text around them.
func IsControl(r rune) bool {
	switch {
	case r < 0xa0:
		return r < ' ' || r >= 0x7f
	case r == 0x61c, 0x2000 <= r && r < 0x2080: // the only places that have such marks
		return unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
	}
	return false
}

// AppendSafe appends s with control characters, and bytes that are not UTF-8, as escapes.
func AppendSafe[S string | []byte](dst []byte, s S) []byte {
	if IsPlain(s) {
		return append(dst, s...)
	}
	for rest := string(s); rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case r == utf8.RuneError && size == 1:
			dst = hex.AppendEncode(append(dst, `\x`...), []byte(rest[:1]))
		case IsControl(r):
			quoted := strconv.QuoteRuneToASCII(r)
			dst = append(dst, quoted[1:len(quoted)-1]...)
		default:
			dst = append(dst, rest[:size]...)
		}
		rest = rest[size:]
	}
	return dst
}

// Safe is AppendSafe for a string.
func Safe(s string) string {
	if IsPlain(s) {
		return s
	}
	return string(AppendSafe(nil, s))
}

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

// LazyRegexp compiles an expression at its first use. Compiling them all would be a good part of the program's start-up.
func LazyRegexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
