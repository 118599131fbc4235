package report

import (
	"bytes"
	"context"
	"io"
)

// maxPrefix is the length of the longest time, severity and code.
const maxPrefix = 72

// splitter joins lines into messages. One starts at a code such as OGG-01003,
// or at a line that has a known opening, and runs to the next.
type splitter struct {
	each func(*message) error
	// longest is the length of the longest line, which in pasted text is the terminal's width.
	longest int
	// binary says that the first line holds a NUL.
	binary bool

	current message
	// dated is a short line that starts with a time. It may be a prefix that was cut.
	dated []byte
	err   error
}

func (s *splitter) run(ctx context.Context, r io.Reader) error {
	if err := eachLine(ctx, r, s.line); err != nil {
		return err
	}
	s.current.addLine(s.dated)
	s.flush()
	return s.err
}

func (s *splitter) line(l *line) error {
	if s.longest == 0 {
		s.binary = bytes.IndexByte(l.text, 0) >= 0
	}
	s.longest = max(s.longest, len(l.text))
	if dated := s.dated; len(dated) > 0 {
		s.dated = s.dated[:0]
		if joined := append(dated, l.text...); !startsWithDate(l.text) && findCode(joined[:min(len(joined), maxPrefix)]) >= 0 {
			l.set(joined)
		} else {
			s.current.addLine(dated)
		}
	}
	if l.prefixLength == 0 {
		s.lineWithoutCode(l.text)
	}
	for l.prefixLength > 0 {
		s.flush()
		s.current.prefix = l.prefix
		text := l.text[l.prefixLength:]
		if l.hasSecondCode { // a web page may have run the lines together
			if severity, at := severityAtEnd(text[:findCode(text)]); severity != noSeverity {
				s.current.add(text[:at])
				l.set(text[at:])
				continue
			}
		}
		s.current.add(text)
		break
	}
	return s.err
}

func (s *splitter) lineWithoutCode(text []byte) {
	if len(text) < maxPrefix && startsWithDate(text) {
		s.dated = append(s.dated, text...)
	} else if code := opening(text); code != 0 && !s.current.isUnfinished() {
		s.flush()
		s.current.code = code
		s.current.add(text)
	} else {
		s.current.addLine(text)
	}
}

func (s *splitter) flush() {
	if s.current.code != 0 && s.err == nil {
		s.err = s.each(&s.current)
	}
	s.current.prefix, s.current.text = prefix{}, s.current.text[:0]
}
