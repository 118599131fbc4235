package commands

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"logdump/commands/syntax"
	"logdump/filter/where"
	"logdump/trail"
)

// fail reports a failed command, and keeps a script from acting on what it left undone.
func (s *Session) fail(err error, r role) {
	_, misread := errors.AsType[*syntax.Error](err)
	_, damaged := errors.AsType[*trail.Damage](err)
	interrupted := errors.Is(err, context.Canceled)
	if interrupted {
		err = errors.New("interrupted")
	}
	if !errors.Is(err, errReported) {
		s.printError(err)
	}
	if s.script == nil {
		return
	}
	s.script.failures++
	s.status = Failure
	if interrupted && s.ended {
		s.status = Interrupted
	}
	if misread || (r == steers || r == nests) && !damaged && !errors.Is(err, errReported) {
		s.script.distrust(err)
	}
}

func (s *Session) printError(err error) {
	label := "Error: "
	if d, ok := err.(*trail.Damage); ok && !d.OfWholeFile() {
		label = "" // scripts know the words that it starts with from the original
	}
	if pathErr, ok := err.(*fs.PathError); ok {
		err = fmt.Errorf("%s: %w", pathErr.Path, pathErr.Err) // without the name of the system call
	}
	s.errs.Alertf("%s%s%s", s.script.place(), label, err)
	if mistake, ok := errors.AsType[*where.Mistake](err); ok {
		s.errs.Pointer(mistake.Text, mistake.Offset)
	}
}

// found notes that VERIFY or PENDING has found something.
func (s *Session) found() {
	if s.status == Success && s.script != nil {
		s.status = Finding
	}
}

// checkStreams ends the session when stdout is gone, and stops a LOG that cannot be written.
func (s *Session) checkStreams() {
	if err := s.streams.takeLogError(); err != nil {
		s.fail(fmt.Errorf("the log is stopped: %w", err), reads)
	}
	if err := s.streams.takeError(); err != nil {
		s.ended = true
		if !errors.Is(err, syscall.EPIPE) {
			s.printError(fmt.Errorf("cannot write the output: %w", err))
			s.status = Failure
		}
	}
}
