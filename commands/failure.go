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
func (s *Session) fail(err error, role call.Role, typed string) {
	_, notUnderstood := errors.AsType[*syntax.Error](err)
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
	// Any command that was not understood may have been meant to set something up.
	// Damage, a refusal and a failure that was reported as it happened leave nothing half set up.
	setsUp := role == call.SetsUp || role == call.RunsOthers
	stateIsKnown := damaged || refused || errors.Is(err, call.ErrReported)
	if notUnderstood || setsUp && !stateIsKnown {
		s.state.Script.Mistake = cmp.Or(s.state.Script.Mistake, typed)
	}
}

// dropTypedAhead discards the lines that a person typed or pasted before a command failed, as they count on its success.
// Call it before the failure is shown, so that a line typed in reply is kept, and call report after.
func (s *Session) dropTypedAhead() (report func()) {
	if s.keyboard == nil || s.state.Script != nil {
		return func() {}
	}
	var dropped []string
	leave := false // EXIT and Ctrl-D still count, or a program that drives the terminal would wait for ever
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
