package sheet

import (
	"encoding/hex"
	"unicode/utf8"

	"logdump/trail/text"
)

// AppendJSON appends a string. It escapes more than JSON demands, so that the line is safe on a terminal.
func AppendJSON[S string | []byte](b []byte, s S) []byte {
	b = append(b, '"')
	for {
		plain := text.PlainLength(s, '"', '\\')
		if b = append(b, s[:plain]...); plain == len(s) {
			return append(b, '"')
		}
		r, size := firstRune(s[plain:])
		switch s = s[plain+size:]; {
		case r == '"' || r == '\\':
			b = append(b, '\\', byte(r))
		case r == '\n':
			b = append(b, `\n`...)
		case text.IsControl(r):
			b = hex.AppendEncode(append(b, `\u`...), []byte{byte(r >> 8), byte(r)})
		default:
			b = utf8.AppendRune(b, r)
		}
	}
}

func firstRune[S string | []byte](s S) (r rune, size int) {
	return utf8.DecodeRuneInString(string(s[:min(len(s), utf8.UTFMax)]))
}
