package report

import (
	"bytes"
	"time"
)

// code is the number of a message such as OGG-01003. Lines that have none get a negative one.
type code int

// The messages that the course of a run is followed by.
const (
	extractStopped   code = 991
	replicatStarted  code = 996 // and between the two, the others of starting and stopping
	repositioning    code = 1003
	batchSuspended   code = 1137
	abending         code = 1668
	switchedFile     code = 2232
	openedFile       code = 2243
	readingFile      code = 2333
	lastLocation     code = -1
	lastCommitted    code = -2
	groupParameter   code = -3
	discardOpened    code = -4
	discardEntry     code = -5
	discardDetail    code = -6
	operationFailed  code = -7
	abortTransaction code = -8
	discardAbending  code = -9
)

// openings are the starts of the lines that have no prefix, without their blanks.
var openings = []struct {
	letters string
	code    code
}{
	{"openedtrailfile", openedFile}, {"reading", readingFile},
	{"lastloglocationread", lastLocation}, {"lastrecordforthelast", lastCommitted},
	{"replicat", groupParameter}, {"extract", groupParameter},
	{"oraclegoldengatedelivery", discardOpened}, {"currenttime:", discardEntry},
	{"ocierror", discardDetail}, {"problemreplicating", discardDetail},
	{"operationfailedat", operationFailed}, {"abortingtransactionon", abortTransaction},
	{"processabending:", discardAbending},
}

// opening returns the code for a line that has no prefix, or 0.
func opening(line []byte) code {
	var buffer [24]byte
	start := buffer[:0]
	for _, c := range line {
		if c > ' ' && c < 0x7f && (len(start) > 0 || c != '>') {
			if start = append(start, c|0x20); len(start) == len(buffer) {
				break
			}
		}
	}
	for _, o := range openings {
		if len(start) >= len(o.letters) && start[0] == o.letters[0] && string(start[:len(o.letters)]) == o.letters {
			return o.code
		}
	}
	return 0
}

type severity uint8

const (
	noSeverity severity = iota
	information
	warning
	failure
)

// severityAtEnd returns the severity that b ends with, and where its word starts.
func severityAtEnd(b []byte) (severity, int) {
	end := len(b)
	for end > 0 && !isLetter(b[end-1]) && b[end-1]-'0' > 9 {
		end--
	}
	for s, word := range [...]string{information: "INFO", warning: "WARNING", failure: "ERROR"} {
		if at := end - len(word); word != "" && at >= 0 && b[at] == word[0] && string(b[at:end]) == word {
			return severity(s), at
		}
	}
	return noSeverity, end
}

// stamp is a message's time, to the second. Its zero value is none.
type stamp [len(time.DateTime)]byte

func (s stamp) String() string {
	if s[0] == 0 {
		return ""
	}
	s[len(time.DateOnly)] = ' '
	return string(s[:])
}

// since returns the time from an earlier stamp, or 0 if either is unknown or it is not earlier.
func (s stamp) since(earlier stamp) time.Duration {
	if bytes.Compare(s[:], earlier[:]) <= 0 || earlier[0] == 0 {
		return 0
	}
	a, errA := time.Parse(time.DateTime, s.String())
	b, errB := time.Parse(time.DateTime, earlier.String())
	if errA != nil || errB != nil {
		return 0
	}
	return a.Sub(b)
}

// maxMessage is how much of a message is kept. What matters comes first, and SQL can follow without end.
const maxMessage = 2 << 10

// message is one message, not yet parsed.
type message struct {
	prefix
	// text is what follows the prefix, with its line ends.
	text []byte
}

// prefix is a message's line up to the end of its code.
type prefix struct {
	code         code
	prefixLength int // 0 for a line with no code
	severity     severity
	stamp        stamp
}

// read takes the prefix of a line whose code starts there.
func (m *prefix) read(line []byte, at int) {
	*m = prefix{prefixLength: at + codeLength}
	prefix := line[:at]
	for _, digit := range line[at+len("OGG-") : m.prefixLength] {
		m.code = m.code*10 + code(digit-'0')
	}
	m.severity, _ = severityAtEnd(prefix)
	for ; len(prefix) >= len(m.stamp); prefix = prefix[1:] {
		if !startsWithDate(prefix) {
			continue
		}
		// The blanks before the hour may have been doubled or replaced.
		if colon := bytes.IndexByte(prefix[10:], ':') + 10; colon >= 13 && colon+6 <= len(prefix) {
			copy(m.stamp[:], prefix[:10])
			copy(m.stamp[11:], prefix[colon-2:colon+6])
		}
		return
	}
}

func (m *message) add(b []byte) { m.text = append(m.text, b[:min(len(b), maxMessage-len(m.text))]...) }

func (m *message) addLine(line []byte) {
	if m.code != 0 && len(m.text) < maxMessage {
		m.text = append(m.text, '\n')
		m.add(line)
	}
}

// isUnfinished reports whether the next line must be m's own, whatever it starts with.
func (m *message) isUnfinished() bool {
	text := bytes.TrimSpace(m.text)
	return m.prefixLength > 0 && (len(text) == 0 || text[len(text)-1] == ':' || bytes.HasSuffix(text, []byte("Error")))
}

// set makes m a copy of other, in its own memory.
func (m *message) set(other *message) {
	text := append(m.text[:0], other.text...)
	*m = *other
	m.text = text
}
