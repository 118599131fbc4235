package commands

import (
	"fmt"
	"io"
	"os"
	"slices"

	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/text"
)

const maxObeyDepth = 16

// script is the state of input that nobody is watching. It goes on after a
// failure, as with the original, but then gives no answer that the failure
// could have made wrong. Its methods do nothing on nil, which is a terminal.
type script struct {
	// mistake is the first failure that left the position, the filter or the decoding in doubt.
	mistake  error
	failures int
	// lost says that the last search found nothing, and the cursor has not moved since.
	lost bool
	// unwinding ends every OBEY file at once, after Ctrl-C or runaway nesting.
	unwinding  bool
	saved      []string // the files that its SAVEs have made
	files      []obeyFile
	onTerminal bool // a person started it with OBEY
}

type obeyFile struct {
	path  string
	lines *text.Lines
}

func (s *script) distrust(err error) {
	if s.mistake == nil {
		s.mistake = err
	}
}

func (s *script) loseTrack() {
	if s != nil {
		s.lost = true
	}
}

func (s *script) cursorMoved() {
	if s != nil {
		s.lost = false
	}
}

func (s *script) permitsAnswer(command string) error {
	switch {
	case s == nil:
		return nil
	case s.mistake != nil:
		return fmt.Errorf("%s refuses to run after an earlier failure in this script: %.80s", command, s.mistake.Error())
	case s.lost:
		return fmt.Errorf("%s refuses to run: the last search found nothing, so the cursor is not where the script expects", command)
	}
	return nil
}

// place returns the file and line being obeyed, as the start of a message.
func (s *script) place() string {
	if s == nil || len(s.files) == 0 {
		return ""
	}
	file := s.files[len(s.files)-1]
	return fmt.Sprintf("%s:%d: ", file.path, file.lines.Number)
}

func (s *script) isObeying(path string) bool {
	return s != nil && slices.ContainsFunc(s.files, func(f obeyFile) bool { return trail.SameFile(f.path, path) })
}

func (s *script) hasSaved(path string) bool {
	return s != nil && slices.ContainsFunc(s.saved, func(saved string) bool { return trail.SameFile(saved, path) })
}

type pathArgs struct {
	Path syntax.Rest `parser:"@@"`
}

func (s *Session) obey(args *pathArgs) error {
	path := args.Path.Path()
	if s.script == nil {
		s.script = &script{onTerminal: true}
		defer func() { s.script = nil }()
	}
	script := s.script
	switch {
	case script.isObeying(path):
		return fmt.Errorf("OBEY files form a loop: %s is being obeyed already", path)
	case len(script.files) == maxObeyDepth:
		script.unwinding = true
		return fmt.Errorf("OBEY files are nested more than %d deep", maxObeyDepth)
	case s.streams.isLog(path):
		return fmt.Errorf("%s is the open log", path)
	}
	return readText(path, func(file io.Reader) error { return s.obeyLines(path, text.NewLines(file)) })
}

// readText calls read with a file that is meant to hold text.
func readText(path string, read func(io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a directory", path)
	}
	return read(file)
}

func (s *Session) obeyLines(path string, lines *text.Lines) error {
	script, failures := s.script, s.script.failures
	script.files = append(script.files, obeyFile{path, lines})
	for !s.ended && !script.unwinding {
		line, err := lines.Next()
		if err != nil {
			if err != io.EOF {
				s.fail(err, steers)
			}
			break
		}
		s.streams.logCommand(script.place(), line)
		s.runLine(line)
	}
	script.files = script.files[:len(script.files)-1]
	script.unwinding = script.unwinding && len(script.files) > 0
	if script.failures > failures {
		return errReported
	}
	if script.lost {
		return errNotFound
	}
	return nil
}
