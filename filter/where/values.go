package where

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"logdump/filter"
	"logdump/trail/text"
)

// The limits on the files of a condition's IN FILEs, together.
const (
	MaxValues    = 1_000_000
	MaxFileBytes = 256 << 20
)

// ReadValues reads a value a line. Blanks around a value, and quotes around
// all of it, are not part of it. Name is that of the file.
func ReadValues(r io.Reader, name string) (*filter.Values, error) {
	values, lines := &filter.Values{Source: name}, text.NewLines(r)
	for size := 0; ; {
		line, err := lines.Next()
		size += len(line) + 1
		switch {
		case err == io.EOF:
			return values, nil
		case err != nil:
			return nil, fmt.Errorf("%s, line %d: %w", name, max(lines.Number, 1), err)
		case !utf8.ValidString(line):
			return nil, fmt.Errorf("%s, line %d: this is not UTF-8; save the file in that encoding", name, lines.Number)
		case size > MaxFileBytes:
			return nil, fmt.Errorf("%s is larger than %d MB", name, MaxFileBytes>>20)
		}
		values.Add(bareValue(line))
		if values.Len() > MaxValues {
			return nil, fmt.Errorf("%s has more than a million values", name)
		}
	}
}

func bareValue(line string) string {
	line = strings.TrimFunc(line, text.IsBlank)
	for _, quote := range [...]string{`"`, "'"} {
		if len(line) >= 2 && strings.HasPrefix(line, quote) && strings.HasSuffix(line, quote) {
			return strings.ReplaceAll(line[1:len(line)-1], quote+quote, quote)
		}
	}
	return line
}
