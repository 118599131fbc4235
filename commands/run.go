package commands

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/trail"
	"logdump/trail/text"
)

// What an action returns in place of a failure.
var (
	errExit = errors.New("exit")
	// errNotFound is a search that has found nothing and said so.
	errNotFound = errors.New("nothing found")
	// errEnough ends a walk that has found what it came for.
	errEnough = errors.New("enough")
	// errReported is a failure whose causes are on the screen already.
	errReported = errors.New("reported")
)

// lineState is what lasts for one line of commands.
type lineState struct {
	number   int  // counts the lines run
	recalled bool // the line comes from FC
	matchers []*filter.Matcher
}

// Run reads and runs lines until EXIT or the end of the input. First, if not
// empty, is a line from the program's arguments.
func (s *Session) Run(input Input, first string) {
	s.editor, _ = input.(Editor)
	if !input.Interactive() {
		s.script = &script{}
	}
	s.runLine(first)
	for !s.ended {
		line, err := s.readLine(input)
		switch {
		case errors.Is(err, text.ErrLongLine):
			s.fail(err, steers)
		case err == io.EOF:
			return
		case err != nil:
			s.fail(fmt.Errorf("cannot read commands: %w", err), steers)
			s.status = Failure
			return
		default:
			s.runLine(line)
			s.history.add(line)
		}
		s.checkStreams()
	}
}

func (s *Session) readLine(input Input) (string, error) {
	prompt := "Logdump " + strconv.Itoa(s.history.next()) + " >"
	if s.editor != nil {
		s.Flush()
		s.editor.SetPrompt(prompt)
	} else {
		s.streams.prompt(prompt)
	}
	line, err := input.ReadLine()
	s.streams.logCommand(prompt, line)
	return line, err
}

// RunLines runs lines as a script, with no prompts and no replies.
func (s *Session) RunLines(lines []string) {
	s.script, s.quiet = &script{}, true
	for line := range strings.Lines(strings.Join(lines, "\n")) {
		line = strings.TrimRight(line, "\r\n")
		s.streams.logCommand("> ", line)
		s.runLine(line)
		s.history.add(line)
	}
}

// RunStartup obeys a person's start-up file, if there is one.
func (s *Session) RunStartup(path string) {
	if _, err := os.Stat(path); err == nil {
		s.runLine("OBEY " + syntax.Quote(path))
		s.status = Success
	}
}

// Banner greets a person at a terminal.
func (s *Session) Banner() {
	s.out.Linef("Trail reader for GoldenGate, logdump %s. Type HELP, or press Tab.", s.console.Version)
}

func (s *Session) runLine(line string) {
	s.line.number++
	for statement := range syntax.Split(line) {
		if s.ended {
			return
		}
		// On a terminal the rest of the line was typed on the assumption that this would work.
		if ok := s.runStatement(statement); !ok && s.script == nil {
			return
		}
	}
}

func (s *Session) runStatement(statement syntax.Statement) (ok bool) {
	c := s.table.find(statement.Name)
	if c == nil {
		s.fail(s.table.unknown(statement.Name), steers)
		return false
	}
	var err error
	if c.role == answers {
		err = s.script.permitsAnswer(c.names[0])
	}
	if err == nil {
		err = s.execute(c, statement)
	}
	s.reportUntested()
	s.checkStreams()
	switch {
	case err == nil, errors.Is(err, errNotFound), s.streams.failed():
	case errors.Is(err, errExit):
		s.ended = true
	default:
		if _, misread := errors.AsType[*syntax.Error](err); misread {
			err = fmt.Errorf("%w; usage: %s", err, c.usage[0])
		}
		s.fail(err, c.role)
	}
	return err == nil
}

func (s *Session) execute(c *command, statement syntax.Statement) error {
	if c.role == nests {
		return c.run(s, statement) // each command inside is watched on its own
	}
	ctx, done := s.console.Watch(s.expectedBytes)
	defer done()
	s.ctx, s.expected = ctx, nil
	err := trail.Guard(func() error { return c.run(s, statement) })
	if errors.Is(err, trail.ErrChanged) && s.trail != nil {
		s.closeReaders() // their mappings reach past the end of the file
	}
	if ctx.Err() != nil && s.script != nil {
		s.script.unwinding = true
		s.ended = s.ended || !s.script.onTerminal
	}
	return err
}

// expectedBytes returns how much the running command is likely to read.
func (s *Session) expectedBytes() int64 {
	if s.expected != nil {
		return s.expected()
	}
	if s.trail == nil {
		return 0
	}
	before, after := s.trail.BytesAround(s.cursor.Position)
	if s.reverse {
		return before
	}
	return after
}
