package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"syscall"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail"
)

// fail reports a failed command, and keeps a script from acting on what it left undone.
func (s *Session) fail(err error, r call.Role) {
	_, misread := errors.AsType[*syntax.Error](err)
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
	if misread || (r == call.SetsUp || r == call.RunsOthers) && !damaged && !errors.Is(err, call.ErrReported) {
		s.state.Script.Mistake = cmp.Or(s.state.Script.Mistake, err)
	}
}

// checkStreams ends the session when stdout is gone, and stops a LOG that cannot be written.
func (s *Session) checkStreams() {
	if err := s.state.TakeLogError(); err != nil {
		s.fail(fmt.Errorf("the log is stopped: %w", err), call.Shows)
	}
	if err := s.state.TakeError(); err != nil {
		s.ended = true
		if s.status = ClosedPipe; !isClosedPipe(err) {
			s.state.PrintError(fmt.Errorf("cannot write the output: %w", err))
			s.status = Failure
		}
	}
}

func isClosedPipe(err error) bool {
	const brokenPipe, noData syscall.Errno = 109, 232 // on Windows
	return errors.Is(err, syscall.EPIPE) || runtime.GOOS == "windows" && (errors.Is(err, brokenPipe) || errors.Is(err, noData))
}
