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

var errTooMany = fmt.Errorf("the files of one condition have a million values at most, and %d MB", MaxFileBytes>>20)

// ReadValues reads a value a line. Blanks around a value, and quotes around
// all of it, are not part of it. Name is that of the file.
func ReadValues(r io.Reader, name string) (filter.Values, error) {
	var values strings.Builder
	var count, size int
	lines := text.NewLines(r)
	for {
		line, err := lines.Next()
		size += len(line) + 1
		switch {
		case err == io.EOF:
			return filter.Values(values.String()), nil
		case err != nil:
			return "", fmt.Errorf("%s, line %d: %w", name, max(lines.Number, 1), err)
		case !utf8.ValidString(line):
			return "", fmt.Errorf("%s, line %d: this is not UTF-8; save the file in that encoding", name, lines.Number)
		}
		if value := bareValue(line); value != "" {
			values.WriteByte(0)
			values.WriteString(value)
			count++
		}
		if count > MaxValues || size > MaxFileBytes {
			return "", errTooMany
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
