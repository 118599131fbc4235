package repl

import (
	"io"

	"logdump/trail/text"
)

// plainInput reads lines with no editing.
type plainInput struct {
	lines       *text.Lines
	interactive bool
}

// plainKeyboard is a person's lines while the output is not on the terminal.
type plainKeyboard struct {
	plainInput
	*keyboard
}

// flushingReader has the prompt written only when no input is waiting, so
// that a script of a line for every record costs no system call for each.
type flushingReader struct {
	io.Reader
	flush func()
}

func (r flushingReader) Read(b []byte) (int, error) {
	r.flush()
	return r.Reader.Read(b)
}

func newPlainInput(r io.Reader, interactive bool, flush func()) plainInput {
	return plainInput{text.NewLines(flushingReader{r, flush}), interactive}
}

func (p plainInput) ReadLine() (string, error) { return p.lines.Next() }

func (p plainInput) Interactive() bool { return p.interactive }
