package call

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"logdump/commands/internal/outfile"
	"logdump/internal/osfile"
	"logdump/trail"
	"logdump/trail/text"
)

// sessionLog is the file that LOG has opened, if any.
type sessionLog struct {
	logFile   *os.File
	logName   string // as typed
	logBuffer *bufio.Writer
	logErr    error
}

// StartLog copies all later output to the end of a file.
func (s *State) StartLog(typed string) error {
	path, err := filepath.Abs(typed)
	if err != nil {
		return err
	}
	if s.Script.IsObeying(path) {
		return fmt.Errorf("%s is being obeyed, so it cannot be the log", path)
	}
	file, err := outfile.OpenLog(path)
	if err != nil {
		return err
	}
	s.StopLog()
	s.logFile, s.logName = file, typed
	s.logBuffer = bufio.NewWriter(file)
	s.markLog("opened")
	return nil
}

// StopLog closes the LOG, if one is open.
func (s *State) StopLog() {
	if s.logFile != nil {
		s.markLog("closed")
		s.closeLog()
	}
}

func (s *State) markLog(event string) {
	line := fmt.Sprintf("--- Session log %s %s %s --- ", s.logName, event, s.Out.Clock.Format(trail.TimestampOf(time.Now())))
	s.Reply("%s", line)
	if s.Quiet {
		s.LogLine("", line)
	}
}

// LogPath returns the open LOG, or "".
func (l *sessionLog) LogPath() string {
	if l.logFile == nil {
		return ""
	}
	return l.logFile.Name()
}

// IsLog reports whether path is the open LOG.
func (l *sessionLog) IsLog(path string) bool {
	return l.logFile != nil && osfile.Same(l.logFile.Name(), path)
}

// LogLine writes a line to the LOG alone.
func (l *sessionLog) LogLine(prompt, line string) {
	if l.logFile != nil {
		l.toLog(append(text.AppendSafe([]byte(prompt), line), '\n'))
	}
}

var colorCode = text.LazyRegexp("\x1b\\[[0-9;]*m")

// toLog copies output without its colours. No other escape can be in it, as a trail's are spelt out.
func (l *sessionLog) toLog(b []byte) {
	if l.logFile != nil {
		_, l.logErr = l.logBuffer.Write(colorCode().ReplaceAll(b, nil))
	}
}

func (l *sessionLog) flushLog() {
	if l.logFile != nil {
		l.logErr = l.logBuffer.Flush()
	}
}

func (l *sessionLog) closeLog() {
	l.logErr = cmp.Or(l.logBuffer.Flush(), l.logFile.Close())
	l.logFile = nil
}

// TakeLogError returns a failure of the log, once, and stops the log.
func (l *sessionLog) TakeLogError() (err error) {
	if l.logErr != nil && l.logFile != nil {
		l.closeLog()
	}
	err, l.logErr = l.logErr, nil
	return err
}
