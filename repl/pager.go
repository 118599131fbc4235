package repl

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"logdump/commands"
	"logdump/commands/render"
)

// holdTime is how long output waits to see whether it will fit the screen.
const holdTime = 500 * time.Millisecond

// pager takes one command's output. It holds that back until it is longer than the
// screen, and then starts the user's pager. What is shorter, or slow to come, goes to the screen.
type pager struct {
	progress      *progress
	columns, rows int

	mutex     sync.Mutex
	held      []byte         // all output so far, until the program runs
	shown     int            // how much of it is on the screen
	lines     int            // that held takes on the screen
	timer     *time.Timer    // nil once holdTime has passed
	program   *exec.Cmd      // the user's pager, once it runs
	input     io.WriteCloser // its stdin
	notes     []byte         // stderr, which waits while the program has the screen
	noProgram bool           // no program can be run, so all goes to the screen
}

func (w *watcher) page() (stdout, stderr io.Writer, done func()) {
	p := &pager{progress: &w.progress}
	p.columns, p.rows, _ = term.GetSize(int(os.Stdout.Fd()))
	p.noProgram = p.columns <= 0 || p.rows <= 0
	p.timer = time.AfterFunc(holdTime, func() {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.timer = nil
		_ = p.show() // the next write meets the same failure
	})
	return p, pagerNotes{p}, p.close
}

func (p *pager) Write(b []byte) (n int, err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	switch {
	case p.noProgram:
		return os.Stdout.Write(b)
	case p.program != nil:
		return len(b), p.feed(b)
	}
	p.held = append(p.held, b...)
	p.lines += screenLines(b, p.columns, p.rows)
	if p.lines >= p.rows { // the prompt needs a row too
		if p.start() {
			return len(b), p.feed(p.held)
		}
		p.noProgram = true
	}
	if p.noProgram || p.timer == nil {
		err = p.show()
	}
	return len(b), err
}

// screenLines counts the lines that text takes on a screen, up to about most.
func screenLines(text []byte, columns, most int) (n int) {
	for line := range bytes.Lines(text) {
		if line[len(line)-1] == '\n' {
			n += max(render.Width(string(line))-1, 0)/columns + 1
		}
		if n >= most {
			break
		}
	}
	return n
}

// show writes to the screen what is held and not yet shown, unless the program has taken over.
func (p *pager) show() (err error) {
	if p.program == nil && p.shown < len(p.held) {
		p.progress.hide()
		_, err = os.Stdout.Write(p.held[p.shown:])
		p.shown = len(p.held)
	}
	return err
}

func (p *pager) feed(b []byte) error {
	if _, err := p.input.Write(b); err != nil {
		return commands.ErrPagerClosed
	}
	return nil
}

func (p *pager) start() bool {
	program := pagerProgram()
	if program == nil {
		return false
	}
	p.progress.stop()
	input, err := program.StdinPipe()
	if err != nil {
		return false
	}
	if err := program.Start(); err != nil {
		return false
	}
	p.program, p.input = program, input
	return true
}

// pagerProgram returns $PAGER or less, or nil if there is no such program.
func pagerProgram() *exec.Cmd {
	line, isSet := os.LookupEnv("PAGER")
	if !isSet && os.Getenv("TERM") != "dumb" {
		line = "less"
	}
	words := strings.Fields(line)
	if len(words) == 0 {
		return nil
	}
	if _, err := exec.LookPath(words[0]); err != nil {
		return nil
	}
	program := exec.Command(words[0], words[1:]...)
	if len(words) > 1 && runtime.GOOS != "windows" {
		program = exec.Command("/bin/sh", "-c", line)
	}
	// With -R, less passes colours on. With -X it leaves its text on the screen, where the next command is often copied from.
	program.Env = append(os.Environ(), "LESS=-R "+cmp.Or(os.Getenv("LESS"), "-X"))
	program.Stdout, program.Stderr = os.Stdout, os.Stderr
	return program
}

// close waits until the user leaves the program.
func (p *pager) close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.timer != nil {
		p.timer.Stop()
	}
	_ = p.show() // the prompt meets the same failure
	if p.program == nil {
		return
	}
	_ = p.input.Close()
	if err := p.program.Wait(); err != nil && p.program.ProcessState.Exited() {
		p.notes = fmt.Appendf(p.notes, "Note: the pager failed (%s); PAGER OFF does without it\n", err)
	}
	_, _ = os.Stderr.Write(p.notes)
}

// pagerNotes is stderr, kept in order with the pager's output.
type pagerNotes struct{ *pager }

func (p pagerNotes) Write(b []byte) (int, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.program != nil {
		p.notes = append(p.notes, b...)
		return len(b), nil
	}
	_ = p.show() // the note is wanted all the same
	return os.Stderr.Write(b)
}
