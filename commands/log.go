package commands

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"logdump/commands/syntax"
	"logdump/trail"
)

type logArgs struct {
	Stop bool         `parser:"( @('STOP' | 'OFF')"`
	Path *syntax.Rest `parser:"| 'TO' @@ | @@ )?"`
}

func (s *Session) log(args *logArgs) error {
	switch {
	case args.Stop:
		s.stopLog()
	case args.Path != nil:
		return s.startLog(args.Path.Path())
	case s.streams.log == nil:
		s.out.Linef("No log is open ")
	default:
		s.out.Linef("Logging to %s ", s.streams.log.Name())
	}
	return nil
}

func (s *Session) startLog(path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	if err := refuseTrail(path); err != nil {
		return err
	}
	if s.script.isObeying(path) {
		return fmt.Errorf("%s is being obeyed, so it cannot be the log", path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600) // it will hold rows of any trail opened later
	if err != nil {
		return err
	}
	s.stopLog()
	s.streams.startLog(file)
	s.markLog("opened")
	return nil
}

func (s *Session) stopLog() {
	if s.streams.log != nil {
		s.markLog("closed")
		s.streams.stopLog()
	}
}

func (s *Session) markLog(event string) {
	line := fmt.Sprintf("--- Session log %s %s %s --- ", s.streams.log.Name(), event, s.out.Clock.Format(trail.TimestampOf(time.Now())))
	s.reply("%s", line)
	if s.quiet {
		s.streams.logCommand("", line)
	}
}

func writeLog(s *Session, statement syntax.Statement) error {
	if s.streams.log == nil {
		return errors.New("no log is open; use LOG")
	}
	s.streams.logCommand("", statement.Unquoted())
	return nil
}
