package report

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode"

	"logdump/trail/internal/source"
	"logdump/trail/ogg"
	"logdump/trail/text"
)

const (
	// blockSize is how much is read at once, and the length at which a line is cut.
	blockSize = 128 << 10
	// A batch holds blockSize bytes and batchMessages messages at most.
	batchMessages = 1024
	// batches is how many go round between the two goroutines.
	batches = 4
	// maxPrefix is the length of the longest time, severity and code.
	maxPrefix = 72

	// A stream may never end, so it has limits that a file has not.
	maxStreamBytes = 8 << 30
	maxStreamLines = 50_000_000
)

// ErrEndless is the error for a stream that passes its limits.
var ErrEndless = errors.New("a stream may hold 8 GB and 50 million lines at most; name the file itself, or give only its end")

// split gives each message of a text to a function, and returns the length of the longest line.
//
// The text is read and cut on a goroutine of its own, which is half of the work.
// A read of a silent pipe cannot be interrupted, so that goroutine is not waited for.
func split(ctx context.Context, r io.Reader, each func(*message) error) (width int, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := &splitter{ctx: ctx, full: make(chan *batch, batches), free: make(chan *batch, batches)}
	for range batches {
		s.free <- &batch{text: make([]byte, 0, blockSize)}
	}
	s.startBatch(<-s.free)
	var readErr error
	go func() {
		readErr = s.read(r)
		s.full <- s.batch
		close(s.full)
	}()
	for {
		select {
		case <-ctx.Done():
			return 0, ctx.Err()
		case b, more := <-s.full:
			if !more {
				return s.width, readErr
			}
			for i := range b.messages {
				if err := each(&b.messages[i]); err != nil {
					return 0, err
				}
			}
			s.free <- b
		}
	}
}

// batch is messages on their way from one goroutine to the other. Their texts lie in text, one after another.
type batch struct {
	messages []message
	text     []byte
}

// splitter cuts a text into messages.
type splitter struct {
	ctx        context.Context
	batch      *batch
	full, free chan *batch
	// width is the length of the longest line so far. In text that a terminal has cut, it is the terminal's.
	width int

	// current has its text in the room that is left in the batch.
	current message
	prefix  prefix // of the line in hand
	// These tell of the lines before the one in hand.
	lastLength    int
	sentenceEnded bool
	afterBlank    bool
}

func (s *splitter) read(r io.Reader) error {
	isStream := !isRegularFile(r)
	unpacked, err := source.Unpack(r)
	if err != nil {
		return err
	}
	defer func() { _ = unpacked.Close() }() // it only stops the unpacking
	blocks := bufio.NewScanner(text.Decode(unpacked))
	blocks.Buffer(make([]byte, blockSize), blockSize)
	blocks.Split(wholeLines)
	var size, lines int64
	for s.ctx.Err() == nil && blocks.Scan() {
		block := blocks.Bytes()
		if size == 0 && bytes.IndexByte(block[:min(len(block), maxPrefix)], 0) >= 0 {
			return fmt.Errorf("this is not text; %w", ErrNotRecognised)
		}
		size += int64(len(block))
		for line := range bytes.Lines(ogg.Plain(block)) {
			lines++
			s.addLine(line)
		}
		if isStream && (size > maxStreamBytes || lines > maxStreamLines) {
			return ErrEndless
		}
	}
	s.flush()
	return errors.Join(s.ctx.Err(), blocks.Err())
}

func isRegularFile(r io.Reader) bool {
	file, ok := r.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

// wholeLines is a bufio.SplitFunc that gives all the lines in hand at once.
func wholeLines(data []byte, atEOF bool) (int, []byte, error) {
	if end := bytes.LastIndexByte(data, '\n') + 1; end > 0 {
		return end, data[:end], nil
	}
	if len(data) == 0 || len(data) < blockSize && !atEOF {
		return 0, nil, nil
	}
	// With no LF in all that, the lines end in CR alone, or there is one vast line.
	if end := bytes.LastIndexByte(data, '\r') + 1; end > 0 {
		data = data[:end]
	}
	return len(data), bytes.ReplaceAll(data, []byte("\r"), []byte("\n")), nil
}

func (s *splitter) addLine(line []byte) {
	for len(line) > 0 && (line[len(line)-1] == '\n' || line[len(line)-1] == '\r') {
		line = line[:len(line)-1]
	}
	if len(trimMargin(line)) == 0 {
		s.afterBlank = true
		return
	}
	length := len(line)
	if s.continuesPrefix(line) {
		line = append(bytes.Clone(s.current.text), line...)
		s.current.text = s.current.text[:0]
	}
	for len(line) > 0 {
		s.prefix.read(line)
		end := endOfMessage(line, &s.prefix)
		s.addPiece(line[:end], &s.prefix)
		line = line[end:]
	}
	s.lastLength = length
	s.width = max(s.width, length)
}

// continuesPrefix reports whether a terminal cut the previous line before the end of its code, which this line completes.
func (s *splitter) continuesPrefix(line []byte) bool {
	start := s.current.text
	if s.current.code != 0 || len(start) >= maxPrefix || !startsWithDate(start) {
		return false
	}
	joined := append(start, line[:min(len(line), maxPrefix-len(start))]...)
	return !s.sentenceEnded && !startsWithDate(line) && findCode(joined) >= 0
}

// endOfMessage finds where a second message starts in a line, as a web page may run them together.
func endOfMessage(line []byte, p *prefix) int {
	if p.code == 0 {
		return len(line)
	}
	words := line[p.end:]
	if at := findCode(words); at >= 0 {
		severity, start := severityAtEnd(words[:at])
		isQuoted := bytes.HasSuffix(words[:start], []byte("'")) // as in: The previous message, 'WARNING OGG-01003', repeated
		if severity != noSeverity && !isQuoted {
			return p.end + start
		}
	}
	return len(line)
}

func (s *splitter) addPiece(line []byte, p *prefix) {
	kind := p.kindOf(line[p.end:])
	m := &s.current
	if len(m.text) == 0 || p.isLogged() || s.startsMessage(line, kind) {
		s.flush()
		m.prefix, m.kind = *p, kind
	} else if len(m.text) < maxMessage {
		m.text = append(m.text, '\n')
	}
	m.text = append(m.text, line[:min(len(line), maxMessage-len(m.text))]...)
	s.afterBlank = false
	s.sentenceEnded = line[len(line)-1] == '.' || endsSentence(line)
}

// endsSentence allows for the thread's name that some logs put after a message.
func endsSentence(line []byte) bool {
	line = bytes.TrimSpace(line)
	return bytes.HasSuffix(line, []byte(".")) || bytes.HasSuffix(line, []byte(". (main)"))
}

// startsMessage judges a line that has no severity and no code.
//
// GoldenGate's messages end in a full stop, so what follows one is a message
// of its own, which may have lost its prefix. Reports and discard files also
// have lines with no stop, which end at a blank line or at a known opening.
func (s *splitter) startsMessage(line []byte, kind kind) bool {
	m := &s.current
	switch {
	case m.kind == entryTime || m.kind == groupName:
		return true
	case m.kind == plain && !m.isLogged() && len(m.text)+len(line) >= maxMessage: // so that no parameter is lost
		return true
	case s.sentenceEnded && m.kind != ornament && !s.mayBeCut(line):
		return true
	case kind != plain:
		return s.afterBlank || !m.isLogged()
	}
	return s.afterBlank && m.kind != position && unicode.IsUpper(rune(trimMargin(line)[0]))
}

// mayBeCut reports whether the stop that ended the last line may be the dot of a name, where a terminal cut it.
func (s *splitter) mayBeCut(line []byte) bool {
	if s.afterBlank || s.lastLength < s.width || startsWithDate(line) {
		return false
	}
	// An error that has lost its prefix must never be taken for the rest of a harmless message.
	start := trimMargin(line)
	if unicode.IsUpper(rune(start[0])) && s.current.severity == information {
		return false
	}
	startsSentence := len(start) > 1 && unicode.IsUpper(rune(start[0])) && unicode.IsLower(rune(start[1]))
	return !startsSentence && (len(line) >= s.width-1 || bytes.Contains(line, []byte(".")))
}

// flush ends the current message, and hands the batch over if that has no room for another.
func (s *splitter) flush() {
	b, m := s.batch, &s.current
	if len(m.text) == 0 {
		return
	}
	m.number++
	b.messages = append(b.messages, *m)
	m.text = m.text[len(m.text):]
	if cap(m.text) >= maxMessage && len(b.messages) < batchMessages {
		return
	}
	select {
	case next := <-s.free:
		s.full <- b
		s.startBatch(next)
	case <-s.ctx.Done():
		s.startBatch(b) // nobody waits for these any more
	}
}

func (s *splitter) startBatch(b *batch) {
	b.messages = b.messages[:0]
	s.batch, s.current.text = b, b.text
}
