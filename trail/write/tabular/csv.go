package tabular

import (
	"bytes"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"logdump/trail/text"
)

// AppendCSV appends text as one field, which no spreadsheet or terminal will act on.
func AppendCSV[S string | []byte](b []byte, s S) []byte {
	if IsPlainCSV(s) {
		return append(b, s...)
	}
	return QuoteCSV(AppendInert(b, s), len(b))
}

// AppendBareCSV is AppendCSV for text that is row.Value.Bare.
func AppendBareCSV(b, s []byte) []byte {
	if len(s) > 0 && startsSafely(s[0]) && bytes.IndexByte(s, ',') < 0 {
		return append(b, s...)
	}
	return AppendCSV(b, s)
}

// startsSafely is a quick test that a field with this first byte needs no guard: blanks, ', + and - all lie below '0'.
func startsSafely(c byte) bool { return c >= '0' && c != '=' && c != '@' }

// plainInCSV marks the bytes that call for neither quotes nor an escape.
var plainInCSV = func() (marks [256]bool) {
	for c := byte(' '); c <= '~'; c++ {
		marks[c] = c != '"' && c != ',' && c != '\\'
	}
	return marks
}()

// IsPlainCSV reports whether s can be written as a field unchanged. It may be false for some text that can.
func IsPlainCSV[S string | []byte](s S) bool {
	for i := range len(s) {
		if !plainInCSV[s[i]] {
			return false
		}
	}
	return len(s) > 0 && startsSafely(s[0])
}

// AppendInert is AppendCSV without the quoting. A formula gets a ' in front as a guard, and control
// characters other than tabs and line ends become escapes. Text that already looks guarded or
// escaped is guarded or escaped again, so that a reader can always restore the original.
func AppendInert[S string | []byte](b []byte, s S) []byte {
	if needsGuard(s) {
		b = append(b, '\'')
	}
	for {
		plain := text.PlainLength(s, '\\', '\\')
		b = append(b, s[:plain]...)
		s = s[plain:]
		if len(s) == 0 {
			return b
		}
		r, size := utf8.DecodeRune([]byte(s[:min(len(s), utf8.UTFMax)]))
		switch {
		case r == utf8.RuneError && size == 1:
			b = hex.AppendEncode(append(b, `\x`...), []byte{s[0]})
		case isEscaped(r), r == '\\' && startsWithEscape(string(s[:min(len(s), len(`\u0000`))])):
			b = appendEscape(b, r)
		default:
			b = append(b, s[:size]...)
		}
		s = s[size:]
	}
}

// needsGuard reports text that a spreadsheet would take for a formula, or that starts as guarded text does.
func needsGuard[S string | []byte](s S) bool {
	for i := range len(s) {
		switch s[i] {
		case ' ', '\n':
			continue
		case '=', '+', '-', '@', '\t', '\r':
			return true
		}
		break
	}
	return len(s) > 0 && s[0] == '\''
}

func isEscaped(r rune) bool { return text.IsControl(r) && !strings.ContainsRune("\t\r\n", r) }

func appendEscape(b []byte, r rune) []byte {
	if r < utf8.RuneSelf {
		return hex.AppendEncode(append(b, `\x`...), []byte{byte(r)})
	}
	return hex.AppendEncode(append(b, `\u`...), []byte{byte(r >> 8), byte(r)})
}

// startsWithEscape reports whether s starts with what appendEscape could have written.
func startsWithEscape(s string) bool {
	r, _, rest, err := strconv.UnquoteChar(s, 0)
	if err != nil || !isEscaped(r) && r != '\\' {
		return false
	}
	return string(appendEscape(nil, r)) == s[:len(s)-len(rest)]
}

// QuoteCSV puts the field b[start:] in quotes, if it needs them.
func QuoteCSV(b []byte, start int) []byte {
	if !needsQuotes(b[start:]) {
		return b
	}
	return append(slices.Insert(DoubleQuotes(b, start), start, '"'), '"')
}

func needsQuotes(field []byte) bool {
	for _, c := range field {
		switch c {
		case '"', ',', '\r', '\n':
			return true
		}
	}
	first, _ := utf8.DecodeRune(field)
	return unicode.IsSpace(first) || string(field) == `\.` // which PostgreSQL takes for the end of the data
}

// DoubleQuotes doubles the quotes in b[start:], as inside a field that is in quotes.
func DoubleQuotes(b []byte, start int) []byte {
	// It moves the bytes up from the end, until no quote is left before them.
	from := len(b)
	added := bytes.Count(b[start:], []byte{'"'})
	b = slices.Grow(b, added)[:from+added]
	for to := len(b); to > from; {
		from--
		to--
		b[to] = b[from]
		if b[to] == '"' {
			to--
			b[to] = '"'
		}
	}
	return b
}
