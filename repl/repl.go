// Package repl connects a session to the outside: a terminal or a pipe,
// Ctrl-C, colour and the progress bar. It knows no command by name.
package repl

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/term"

	"logdump/commands"
	"logdump/commands/render"
	"logdump/trail/text"
)

// Shell is a session on the process's own streams.
type Shell struct {
	*commands.Session
	watcher *watcher
}

// New returns a shell that reports that version.
func New(version string) *Shell {
	w := newWatcher(isTerminal(os.Stderr))
	return &Shell{watcher: w, Session: commands.NewSession(commands.Console{
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, OutMedium: medium(os.Stdout), ErrMedium: medium(os.Stderr),
		Watch: w.watch, Page: w.page, BeforeWrite: w.progress.hide, Version: version,
	})}
}

// Read runs a first line, if there is one, and then the lines of stdin.
func (s *Shell) Read(first string) error {
	interactive := isTerminal(os.Stdin)
	s.watcher.interactive.Store(interactive)
	// On a pipe readline mangles input and is slow, and into a file it writes escape codes.
	switch {
	case !interactive:
		s.Run(newPlainInput(os.Stdin, false, s.Flush), first)
		return nil
	case !isTerminal(os.Stdout):
		keys := &keyboard{terminal: os.Stdin}
		s.Run(plainKeyboard{newPlainInput(keys, true, s.Flush), keys}, first)
		return nil
	}
	editor, err := newEditor(configPath("history"), s.Complete)
	if err != nil {
		return err
	}
	s.Banner()
	s.RunStartup(configPath("startup"))
	s.Run(editor, first)
	return editor.Close()
}

// configPath returns a file in the user's configuration folder, or "" if there is no such folder.
func configPath(name string) string {
	dir, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "logdump", name)
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// medium says what output to f can use. It is asked for stdout and stderr apart, where fatih/color looks only at stdout.
func medium(f *os.File) render.Medium {
	if !isTerminal(f) {
		return render.Medium{}
	}
	locale := strings.ToUpper(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG")))
	return render.Medium{
		Color:   os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb",
		Unicode: strings.Contains(locale, "UTF-8") || strings.Contains(locale, "UTF8"),
		Width: func() int {
			columns, _, _ := term.GetSize(int(f.Fd())) // 0 where it cannot be told
			return cmp.Or(columns, 80)
		},
	}
}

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
