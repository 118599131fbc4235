package report

import (
	"bytes"
	"context"
	"io"
	"slices"

	"logdump/trail/internal/source"
	"logdump/trail/text"
)

// blockSize is also the length at which a line is cut.
const blockSize = 256 << 10

// block is a piece of the text, cut into lines.
type block struct {
	data  []byte
	lines []line
	// err follows the lines. It is io.EOF for the last block.
	err error
}

// line is a line without its end. Its prefix is zero if it has no code.
type line struct {
	prefix
	text          []byte
	hasSecondCode bool
}

// eachLine reads and cuts on one core, while each runs on another. It does not
// wait for a read once ctx is done, so a silent pipe can be interrupted.
func eachLine(ctx context.Context, r io.Reader, each func(*line) error) error {
	const blocks = 4
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	free, full := make(chan *block, blocks), make(chan *block, blocks)
	for range blocks {
		free <- &block{}
	}
	go fill(ctx, r, free, full)
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case b := <-full:
			for i := range b.lines {
				if err := each(&b.lines[i]); err != nil {
					return err
				}
			}
			if b.err == io.EOF {
				return nil
			} else if b.err != nil {
				return b.err
			}
			free <- b
		}
	}
}

func fill(ctx context.Context, r io.Reader, free <-chan *block, full chan<- *block) {
	plain, err := source.Unpack(r)
	if err != nil {
		full <- &block{err: err}
		return
	}
	defer func() { _ = plain.Close() }() // it only stops the unpacking
	r = text.Decode(plain)
	var rest []byte
	for err == nil {
		var b *block
		select {
		case <-ctx.Done():
			return
		case b = <-free:
		}
		if b.data == nil {
			b.data = make([]byte, blockSize)
		}
		kept, n := copy(b.data, rest), 0
		n, err = r.Read(b.data[kept:])
		b.lines, b.err = b.lines[:0], err
		if rest = b.cut(b.data[:kept+n], kept); err != nil || len(rest) == blockSize {
			b.add(rest)
			rest = nil
		}
		full <- b
	}
}

// cut takes the whole lines of data, and returns the rest. None ends before from.
func (b *block) cut(data []byte, from int) []byte {
	from = max(from-1, 0) // a CR may have waited for its LF
	for rest := data[from:]; ; {
		i := bytes.IndexByte(rest, '\r')
		if i < 0 || i == len(rest)-1 {
			break
		}
		if rest[i+1] != '\n' {
			rest[i] = '\n'
		}
		rest = rest[i+1:]
	}
	for {
		i := bytes.IndexByte(data[from:], '\n')
		if i < 0 {
			return data
		}
		b.add(data[:from+i])
		data, from = data[from+i+1:], 0
	}
}

func (b *block) add(text []byte) {
	if n := len(text); n > 0 && text[n-1] == '\r' {
		text = text[:n-1]
	}
	b.lines = slices.Grow(b.lines, 1)[:len(b.lines)+1]
	b.lines[len(b.lines)-1].set(text)
}

func (l *line) set(text []byte) {
	*l = line{text: text}
	if at := findCode(text); at >= 0 {
		l.read(text, at)
		l.hasSecondCode = findCode(text[l.prefixLength:]) >= 0
	}
}

const codeLength = len("OGG-01003")

// findCode returns where the first code starts, or -1.
func findCode(text []byte) int {
	from := 3
	if startsWithDate(text) {
		from = len("2006-01-02")
	}
	for from < len(text) {
		i := bytes.IndexByte(text[from:], '-')
		if i < 0 {
			break
		}
		from += i + 1
		if string(text[from-4:from-1]) == "OGG" && len(text) >= from+5 && isDigits(text[from:from+5]) {
			return from - 4
		}
	}
	return -1
}

func startsWithDate(b []byte) bool {
	return len(b) >= len("2006-01-02") && b[4] == '-' && b[7] == '-' && isDigits(b[:2])
}

func isDigits(b []byte) bool {
	for _, c := range b {
		if c-'0' > 9 {
			return false
		}
	}
	return true
}

func isLetter(c byte) bool { return c|0x20-'a' < 26 }
