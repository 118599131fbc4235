package call

import (
	"bufio"
	"io"
)

// streams is stdout and stderr, kept in order, with their copy in the LOG.
type streams struct {
	out        *bufio.Writer
	errs       io.Writer
	onTerminal bool  // a person is watching, so nothing waits in the buffer
	err        error // of stdout
	errTaken   bool

	sessionLog
}

func newStreams(console Console) *streams {
	s := &streams{out: bufio.NewWriterSize(nil, 64<<10), onTerminal: console.OutMedium.Width != nil}
	s.redirect(console, console.Stdout, console.Stderr)
	return s
}

// redirect sets where output goes. None may be waiting in the buffer.
func (s *streams) redirect(console Console, stdout, stderr io.Writer) {
	clearingBar := func(w io.Writer) io.Writer {
		return writerFunc(func(b []byte) (int, error) {
			console.BeforeWrite()
			return w.Write(b)
		})
	}
	s.errs = clearingBar(stderr)
	if s.onTerminal {
		stdout = clearingBar(stdout)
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
		if s.onTerminal {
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
func (s *streams) Prompt(prompt []byte) { _, s.err = s.out.Write(prompt) }

func (s *streams) flush() {
	s.err = s.out.Flush()
	s.flushLog()
}

// StdoutFailed reports whether the output has nowhere to go.
func (s *streams) StdoutFailed() bool { return s.err != nil }

// TakeError returns a failure of stdout, once.
func (s *streams) TakeError() error {
	if s.err == nil || s.errTaken {
		return nil
	}
	s.errTaken = true
	return s.err
}
