package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"syscall"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/text"
)

// fail reports a failed command, and keeps a script from acting on what it left undone.
func (s *Session) fail(err error, r call.Role, typed string) {
	_, syntaxErr := errors.AsType[*syntax.Error](err)
	_, refused := errors.AsType[*call.Refusal](err)
	damaged := trail.AsDamage(err) != nil
	interrupted := errors.Is(err, context.Canceled)
	if interrupted {
		err = errors.New("interrupted")
	}
	if !errors.Is(err, call.ErrReported) {
		s.state.PrintError(err)
	}
	if s.state.Script == nil {
		return
	}
	s.state.Script.Failures++
	s.status = Failure
	if interrupted && s.ended {
		s.status = Interrupted
	}
	setsUp := r == call.SetsUp || r == call.RunsOthers
	leftAsItWas := damaged || refused || errors.Is(err, call.ErrReported)
	if syntaxErr || setsUp && !leftAsItWas {
		s.state.Script.Mistake = cmp.Or(s.state.Script.Mistake, typed)
	}
}

// dropTypedAhead treats what was typed or pasted ahead of a failure like the rest of its line.
// It is called before the failure is shown, and what it returns is called after, to say so.
func (s *Session) dropTypedAhead() (report func()) {
	if s.keyboard == nil || s.state.Script != nil {
		return func() {}
	}
	var dropped []string
	leave := false // or a program that drives the terminal would wait for ever
	for line := range strings.Lines(s.keyboard.TakeTypedAhead()) {
		const ctrlD = "\x04"
		typed := strings.TrimSpace(line)
		leave = strings.HasPrefix(line, ctrlD) || s.commandOf(typed) == "EXIT"
		if leave {
			break
		}
		if typed != "" {
			dropped = append(dropped, typed)
		}
	}
	return func() {
		s.ended = s.ended || leave
		if dropped != nil {
			s.state.Note("did not run %s typed ahead, from %s on", text.Count(len(dropped), "line"), syntax.Excerpt(dropped[0]))
		}
	}
}

// checkStreams ends the session when stdout is gone, and stops a LOG that cannot be written.
func (s *Session) checkStreams() {
	if err := s.state.TakeLogError(); err != nil {
		s.fail(fmt.Errorf("the log is stopped: %w", err), call.Shows, "LOG")
	}
	if err := s.state.TakeError(); err != nil {
		s.ended = true
		s.status = ClosedPipe
		if !isClosedPipe(err) {
			s.state.PrintError(fmt.Errorf("cannot write the output: %w", err))
			s.status = Failure
		}
	}
}

func isClosedPipe(err error) bool {
	const brokenPipe, noData syscall.Errno = 109, 232 // on Windows
	if runtime.GOOS == "windows" {
		return errors.Is(err, brokenPipe) || errors.Is(err, noData)
	}
	return errors.Is(err, syscall.EPIPE)
}
