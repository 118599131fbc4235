package call

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"logdump/trail"
)

// StartLog copies all later output to the end of a file.
func (s *State) StartLog(typed string) error {
	path, err := filepath.Abs(typed)
	if err != nil {
		return err
	}
	if err := refuseTrail(path); err != nil {
		return err
	}
	if s.Script.IsObeying(path) {
		return fmt.Errorf("%s is being obeyed, so it cannot be the log", path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600) // it will hold rows of any trail opened later
	if err != nil {
		return err
	}
	s.StopLog()
	s.startLog(file)
	s.logName = typed
	s.markLog("opened")
	return nil
}

// StopLog closes the LOG, if one is open.
func (s *State) StopLog() {
	if s.log != nil {
		s.markLog("closed")
		s.stopLog()
	}
}

func (s *State) markLog(event string) {
	line := fmt.Sprintf("--- Session log %s %s %s --- ", s.logName, event, s.Out.Clock.Format(trail.TimestampOf(time.Now())))
	s.Reply("%s", line)
	if s.Quiet {
		s.LogLine("", line)
	}
}
