package commands

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/text"
)

// unreadLine takes the place of the command in Script.Mistake, where a line could not be read.
const unreadLine = "a line that could not be read"

// errExit is what EXIT returns.
var errExit = errors.New("exit")

// Run reads and runs lines until EXIT or the end of the input. First, if not
// empty, is a line from the program's arguments.
func (s *Session) Run(input Input, first string) {
	s.editor, _ = input.(Editor)
	s.keyboard, _ = input.(Keyboard)
	s.reserveStdin()
	if !input.Interactive() {
		s.state.Script = &call.Script{}
	}
	s.runLine(first)
	for !s.ended {
		line, err := s.readLine(input)
		switch {
		case errors.Is(err, text.ErrLongLine):
			s.fail(err, call.SetsUp, unreadLine)
		case err == io.EOF:
			return
		case err != nil:
			s.fail(fmt.Errorf("cannot read commands: %w", err), call.SetsUp, unreadLine)
			s.status = Failure
			return
		default:
			s.runLine(line)
			s.history.add(line)
		}
		s.checkStreams()
	}
}

// reserveStdin keeps commands from reading a trail from stdin, where the session's lines come from.
func (s *Session) reserveStdin() {
	var last, reserved context.Context // Watch gives one context to command after command, so it is wrapped once
	watch := s.state.Console.Watch
	s.state.Console.Watch = func(expected func() int64) (context.Context, func()) {
		ctx, done := watch(expected)
		if ctx != last {
			last, reserved = ctx, trail.WithoutStdin(ctx)
		}
		return reserved, done
	}
}

func (s *Session) readLine(input Input) (string, error) {
	s.prompt = append(strconv.AppendInt(append(s.prompt[:0], "Logdump "...), int64(s.history.next()), 10), " >"...)
	if s.editor != nil {
		s.Flush()
		s.editor.SetPrompt(s.promptState() + string(s.prompt))
	} else {
		s.state.Prompt(s.prompt)
	}
	line, err := input.ReadLine()
	s.state.LogLine(string(s.prompt), line)
	return line, err
}

// promptState is what a person sees before the prompt: what the next command will act on.
func (s *Session) promptState() string {
	words := s.state.PromptWords()
	if s.settings.Filter.Active() {
		words = append(words, "filter")
	}
	if words == nil {
		return ""
	}
	return "[" + strings.Join(words, " ") + "] "
}

// RunLines runs lines as a script, with no prompts and no replies.
func (s *Session) RunLines(lines []string) {
	s.state.Script, s.state.Quiet = &call.Script{}, true
	for line := range strings.Lines(strings.Join(lines, "\n")) {
		line = strings.TrimRight(line, "\r\n")
		s.state.LogLine("> ", line)
		s.runLine(line)
		s.history.add(line)
	}
}

// RunOnce is RunLines for the line from a shell, which ends at a failure.
func (s *Session) RunOnce(line string) {
	s.state.Script, s.state.Quiet = &call.Script{}, true
	for statement := range syntax.Split(line) {
		if s.ended || !s.runStatement(statement) {
			return
		}
	}
}

// RunStartup obeys a person's start-up file, if there is one.
func (s *Session) RunStartup(path string) {
	if _, err := os.Stat(path); err == nil {
		s.runLine("OBEY " + syntax.Quote(path))
		s.status = Success // a failure in that file is shown, but is not the session's
	}
}

// Banner greets a person at a terminal.
func (s *Session) Banner() {
	s.state.Out.Linef("Trail reader for GoldenGate, logdump %s. Type HELP, or press Tab.", s.state.Console.Version)
}

func (s *Session) runLine(line string) {
	s.line++
	for statement := range syntax.Split(line) {
		if s.ended {
			return
		}
		// On a terminal the rest of the line was typed on the assumption that this would work.
		if ok := s.runStatement(statement); !ok && s.state.Script == nil {
			return
		}
	}
}

func (s *Session) runStatement(statement syntax.Statement) (ok bool) {
	c := s.table.find(statement.Name)
	if c == nil {
		defer s.dropTypedAhead()()
		s.fail(s.table.unknown(statement), call.SetsUp, statement.String())
		return false
	}
	var err error
	s.state.Answering = c.Role == call.Answers
	if s.state.Answering {
		err = s.state.Script.CheckMistake(c.Name())
	}
	if err == nil {
		err = s.execute(c, statement)
	}
	s.checkStreams()
	if err != nil && !errors.Is(err, errExit) {
		defer s.dropTypedAhead()()
	}
	switch {
	case err == nil, errors.Is(err, call.ErrNotFound):
	case s.state.StdoutFailed(): // checkStreams has dealt with that
	case errors.Is(err, call.ErrPagerClosed):
		s.state.Errs.Hintf("%s %s", c.Name(), call.ErrPagerClosed)
	case errors.Is(err, errExit):
		s.ended = true
	default:
		if syntaxErr, ok := errors.AsType[*syntax.Error](err); ok {
			err = withUsage(err, syntaxErr, c, statement)
		}
		s.fail(err, c.Role, statement.String())
	}
	return err == nil
}

func (s *Session) execute(command *call.Command, statement syntax.Statement) error {
	if command.Role == call.RunsOthers {
		return command.Run(s.newCall(), statement) // each command inside is watched on its own
	}
	c := &s.running
	*c = *s.newCall()
	c.Command, c.Statement = command.Name(), statement
	var done func()
	c.Ctx, done = c.Console.Watch(s.expected)
	defer done()
	if s.editor != nil && !command.Live {
		defer c.Page()()
	}
	err := c.Run(func() error { return command.Run(c, statement) })
	if err == nil && command.ChangesSettings {
		s.settings = c.Settings
		s.state.Apply(s.settings)
	}
	if errors.Is(err, trail.ErrStdinInUse) {
		err = fmt.Errorf("%w; give the command after the path, as in logdump - count", err)
	}
	if c.Script == nil {
		return err
	}
	if errors.Is(err, trail.ErrStdinInUse) {
		s.endIfUnattended() // or a trail's bytes would be run as commands
	}
	if c.Finding && s.status == Success {
		s.status = Finding
	}
	if c.Ctx.Err() != nil {
		c.Script.Unwinding = true
		s.endIfUnattended()
	}
	return err
}

// endIfUnattended ends the session, unless a person started the script and is to get the prompt back.
func (s *Session) endIfUnattended() {
	if !s.state.Script.OnTerminal {
		s.ended = true
	}
}
