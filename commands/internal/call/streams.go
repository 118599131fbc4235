package call

import (
	"bufio"
	"cmp"
	"io"
	"os"
	"regexp"

	"logdump/trail"
	"logdump/trail/text"
)

// streams is stdout and stderr, kept in order, with their copy in the LOG.
type streams struct {
	out      *bufio.Writer
	errs     io.Writer
	eager    bool // a person is watching, so nothing waits in the buffer
	err      error
	reported bool

	log      *os.File
	logName  string // as typed
	logged   *bufio.Writer
	logError error
	colors   *regexp.Regexp
}

func newStreams(console Console) *streams {
	s := &streams{out: bufio.NewWriterSize(nil, 64<<10), eager: console.OutMedium.Width != nil}
	s.direct(console, console.Stdout, console.Stderr)
	return s
}

// direct sets where output goes. None may be waiting in the buffer.
func (s *streams) direct(console Console, stdout, stderr io.Writer) {
	cleared := func(w io.Writer) io.Writer {
		return writerFunc(func(b []byte) (int, error) {
			console.BeforeWrite()
			return w.Write(b)
		})
	}
	if s.errs = cleared(stderr); s.eager {
		stdout = cleared(stdout)
	}
	s.out.Reset(stdout)
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(b []byte) (int, error) { return f(b) }

// Stdout is for results that are laid out already.
func (s *streams) Stdout() io.Writer {
	return writerFunc(func(b []byte) (n int, err error) {
		s.toLog(b)
		n, s.err = s.out.Write(b)
		if s.eager {
			s.flush()
		}
		return n, s.err
	})
}

func (s *streams) stderr() io.Writer {
	return writerFunc(func(b []byte) (int, error) {
		s.toLog(b)
		s.flush()
		return s.errs.Write(b)
	})
}

// Prompt writes what stands before a line of input.
func (s *streams) Prompt(prompt string) { _, s.err = s.out.WriteString(prompt) }

func (s *streams) flush() {
	s.err = s.out.Flush()
	if s.log != nil {
		s.logError = s.logged.Flush()
	}
}

// StdoutFailed reports whether the output has nowhere to go.
func (s *streams) StdoutFailed() bool { return s.err != nil }

// TakeError returns a failure of stdout, once.
func (s *streams) TakeError() error {
	if s.err == nil || s.reported {
		return nil
	}
	s.reported = true
	return s.err
}

func (s *streams) startLog(file *os.File) {
	s.log, s.logged, s.colors = file, bufio.NewWriter(file), regexp.MustCompile("\x1b\\[[0-9;]*m")
}

// IsLog reports whether path is the open LOG.
func (s *streams) IsLog(path string) bool { return s.log != nil && trail.SameFile(s.log.Name(), path) }

// toLog copies output without its colours. No other escape can be in it, as a trail's are spelt out.
func (s *streams) toLog(b []byte) {
	if s.log != nil {
		_, s.logError = s.logged.Write(s.colors.ReplaceAll(b, nil))
	}
}

// LogLine writes a line to the LOG alone.
func (s *streams) LogLine(prompt, line string) {
	if s.log != nil {
		s.toLog(append(text.AppendSafe([]byte(prompt), line), '\n'))
	}
}

func (s *streams) stopLog() {
	s.logError = cmp.Or(s.logged.Flush(), s.log.Close())
	s.log = nil
}

// TakeLogError returns a failure of the log, once, and stops the log.
func (s *streams) TakeLogError() (err error) {
	if s.logError != nil && s.log != nil {
		s.stopLog()
	}
	err, s.logError = s.logError, nil
	return err
}

// LogPath returns the open LOG, or "".
func (s *streams) LogPath() string {
	if s.log == nil {
		return ""
	}
	return s.log.Name()
}
