package export

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"logdump/trail/text"
)

// fileNames gives each table a name that stays in the folder, and differs from
// the others also where the file system ignores case.
func fileNames(layouts []*layout) []string {
	names, uses := make([]string, len(layouts)), map[string]int{}
	for i, l := range layouts {
		name := safeFileName(cmp.Or(l.name, "(no name)"))
		key := strings.ToLower(strings.ToUpper(name))
		if uses[key]++; uses[key] > 1 {
			name = fmt.Sprintf("%s~%d", name, uses[key])
		}
		names[i] = name + ".csv"
	}
	return names
}

// windowsDevice matches the names that are devices on Windows, whatever follows the dot.
var windowsDevice = text.LazyRegexp(`^(?i:CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|COM.|LPT.)(\.|$)`)

// safeFileName spells all but letters, digits and _ # $ . - as % and hex.
func safeFileName(table string) string {
	const longest = 200
	var b []byte
	for i := 0; i < len(table) && len(b) < longest; {
		r, size := utf8.DecodeRuneInString(table[i:])
		isSafe := unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '#' || r == '$' || i > 0 && (r == '.' || r == '-')
		if isSafe && !text.IsControl(r) && (i > 0 || !windowsDevice().MatchString(table)) {
			b, i = append(b, table[i:i+size]...), i+size
		} else {
			b, i = fmt.Appendf(b, "%%%02X", table[i]), i+1
		}
	}
	return string(b)
}
