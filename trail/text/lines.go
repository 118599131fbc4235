package text

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxLine is the length of the longest line that Lines returns.
const MaxLine = 1 << 20

// Errors for one line. Reading can go on after them.
var (
	ErrLongLine = errors.New("the line is longer than 1 MB")
	ErrNotText  = errors.New("the line holds a NUL: this is not text, or it is UTF-16 without a byte-order mark")
)

// Lines reads a text file as an editor may have saved it: with any kind of
// line end, and in UTF-8 or UTF-16 with a byte-order mark. It never waits for
// more input than the line that it returns.
type Lines struct {
	// Number is that of the last line read.
	Number int

	source   io.Reader
	scanner  *bufio.Scanner
	afterCR  bool
	skipping bool // through the rest of a long line
}

// NewLines returns a reader of r's lines.
func NewLines(r io.Reader) *Lines { return &Lines{source: r} }

// Next returns the next line without its end, or io.EOF.
func (l *Lines) Next() (string, error) {
	if l.scanner == nil {
		l.start()
	}
	if !l.scanner.Scan() {
		if err := l.scanner.Err(); err != nil {
			return "", err
		}
		return "", io.EOF
	}
	l.Number++
	switch {
	case len(l.scanner.Bytes()) > MaxLine:
		return "", ErrLongLine
	case bytes.IndexByte(l.scanner.Bytes(), 0) >= 0:
		return "", ErrNotText
	}
	return l.scanner.Text(), nil
}

// Decode returns r's text as UTF-8, by its byte-order mark if it has one.
func Decode(r io.Reader) io.Reader {
	buffered := bufio.NewReader(r)
	// BOMOverride waits for three bytes, and would hang on a short line from a pipe. So it is used only where a mark may start.
	const lowestMarkStart = 0xef // of EF BB BF, FE FF and FF FE
	if first, _ := buffered.Peek(1); len(first) == 1 && first[0] >= lowestMarkStart {
		return transform.NewReader(buffered, unicode.BOMOverride(transform.Nop))
	}
	return buffered
}

func (l *Lines) start() {
	l.scanner = bufio.NewScanner(Decode(l.source))
	l.scanner.Buffer(make([]byte, 64<<10), 4*MaxLine)
	l.scanner.Split(l.split)
}

// split ends a line at a CR at once, and drops an LF that turns out to follow. It returns the
// start of a line that is too long, for Next to refuse, and skips the rest.
func (l *Lines) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	for {
		rest := data[advance:]
		if l.afterCR && len(rest) > 0 {
			l.afterCR = false
			if rest[0] == '\n' {
				rest = rest[1:]
				advance++
			}
		}
		end := bytes.IndexAny(rest, "\r\n")
		switch {
		case end >= 0:
			advance += end + 1
			l.afterCR = rest[end] == '\r'
			if !l.skipping {
				return advance, rest[:end], nil
			}
			l.skipping = false
		case l.skipping:
			return len(data), nil, nil
		case len(rest) > MaxLine || atEOF && len(rest) > 0:
			l.skipping = !atEOF
			return len(data), rest, nil
		default:
			return advance, nil, nil
		}
	}
}
