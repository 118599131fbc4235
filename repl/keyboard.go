package repl

import (
	"bytes"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

// pasteGap is the longest pause between two pieces of one paste, as over a network.
const pasteGap = 100 * time.Millisecond

// keyboard is a terminal's input. It gives out a line at most, so that
// what was typed ahead is never in its reader's buffer, and can be taken back.
type keyboard struct {
	terminal io.Reader
	waiting  []byte
}

func (k *keyboard) Read(b []byte) (int, error) {
	if len(k.waiting) == 0 {
		err := k.fill()
		if len(k.waiting) == 0 {
			return 0, err
		}
	}
	line := k.waiting
	if end := bytes.IndexAny(line, "\r\n"); end >= 0 {
		line = line[:end+1]
	}
	n := copy(b, line)
	k.waiting = k.waiting[n:]
	return n, nil
}

// fill reads from the terminal. A tab with more text after it was pasted, so it becomes a blank and starts no completion.
func (k *keyboard) fill() error {
	b := make([]byte, 4096)
	n, err := k.terminal.Read(b)
	text := bytes.TrimRight(b[:n], "\t")
	typedTabs := b[len(text):n]
	k.waiting = append(k.waiting, bytes.ReplaceAll(text, []byte("\t"), []byte(" "))...)
	k.waiting = append(k.waiting, typedTabs...)
	return err
}

// TakeTypedAhead implements commands.Keyboard.
func (k *keyboard) TakeTypedAhead() string {
	// Only a raw terminal gives out a line that is not ended.
	if old, err := term.MakeRaw(int(os.Stdin.Fd())); err == nil {
		defer func() { _ = term.Restore(int(os.Stdin.Fd()), old) }()
	}
	if len(k.waiting) > 0 || keysWaiting(0) {
		for keysWaiting(pasteGap) {
			if k.fill() != nil {
				break
			}
		}
	}
	ahead := k.waiting
	k.waiting = nil
	// A Ctrl-D that was typed while a command ran arrives as a zero byte.
	return strings.NewReplacer("\x00", "\x04", "\r", "\n").Replace(string(ahead))
}
