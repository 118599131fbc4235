package report

import (
	"bytes"
	"fmt"
	"strings"
	"time"

	"logdump/trail/ogg"
	"logdump/trail/text"
)

// maxMessage is how much of a message is kept. What matters comes first, and SQL can follow without end.
const maxMessage = 2 << 10

// message is one message, not yet parsed.
type message struct {
	prefix
	kind kind
	// text has its lines as they were, with the prefix.
	text []byte
	// number counts the text's messages up to this one.
	number int64
}

// prefix is a message's severity and code, which follow its time. People may leave out any of them.
type prefix struct {
	severity severity
	code     int // 1003 for OGG-01003
	// end is where the message's own words start.
	end int
}

type severity uint8

const (
	noSeverity severity = iota
	information
	warning
	failure
)

// kind is the part that a message plays in the course of a run.
type kind uint8

const (
	plain      kind = iota
	started         // the process starts
	openedFile      // it turns to a trail file
	position        // it says where it stands
	abending        // its last word, which gives no reason
	heading         // a report's or a discard file's, or the writer's name before a message
	groupName       // the parameter that names the group
	ornament        // a row of stars with what follows it, such as a discarded row's values

	// The lines of an entry in a discard file.
	entryTime
	entryError
	entryPosition
	entryTables
)

func (k kind) isOfEntry() bool { return k >= entryTime }

const repositioningCode = 1003

// A code is its mark and five digits, as in OGG-01003.
const (
	codeMark   = "OGG-"
	codeDigits = 5
	codeLength = len(codeMark) + codeDigits
)

// kindOf returns the kind of a message with that prefix and those first words.
func (p *prefix) kindOf(words []byte) kind {
	switch p.code {
	case 0:
		kind := kindOfLine(words)
		if p.severity >= warning && kind != abending {
			return plain // however harmless its first words look
		}
		return kind
	case 992, 993, 995, 996: // not "stopped normally", which threads say after another has abended
		return started
	case 2232, 2243:
		return openedFile
	case 2333:
		return position
	case 1668:
		return abending
	}
	return plain
}

// openings are the starts of the lines that have no code, in small letters and without blanks.
var openings = []struct {
	letters string
	kind    kind
}{
	{"openedtrailfile", openedFile}, {"switchingtonexttrail", openedFile},
	{"reading", position}, {"lastloglocationread", position}, {"lastrecordforthelast", position}, {"logreadcheckpoint", position},
	{"processabending", abending}, {"oraclegoldengate", heading}, {"replicat", groupName}, {"extract", groupName}, {"copyright", ornament},
	{"currenttime:", entryTime}, {"ocierror", entryError}, {"problemreplicating", entryTables},
	{"operationfailedat", entryPosition}, {"abortingtransactionon", entryPosition},
}

func kindOfLine(line []byte) kind {
	if len(line) > 0 && len(bytes.TrimLeft(line, "*")) == 0 {
		return ornament
	}
	start := make([]byte, 0, 24) // spelt as openings are, and long enough for each
	for _, c := range line[:min(len(line), 40)] {
		if c > ' ' && len(start) < cap(start) {
			start = append(start, c|0x20)
		}
	}
	for _, o := range openings {
		if len(start) < len(o.letters) || string(start[:len(o.letters)]) != o.letters {
			continue
		}
		if o.kind == groupName && namedGroup(line) == "" {
			return plain
		}
		return o.kind
	}
	return plain
}

// namedGroup reads a parameter such as "REPLICAT rsales -- sales", or returns "".
func namedGroup(line []byte) string {
	parameter, _, _ := strings.Cut(strings.ToUpper(string(line)), "--")
	words := strings.Fields(parameter)
	if len(words) != 2 || !ogg.IsGroupName(words[1]) {
		return ""
	}
	if kind := ogg.Kind(words[0]); kind != ogg.Replicat && kind != ogg.Extract {
		return ""
	}
	return words[1]
}

// isLogged reports whether a message has a severity or a code, as those of a log have.
func (p *prefix) isLogged() bool { return p.severity != noSeverity || p.code != 0 }

func (p *prefix) codeText() string {
	if p.code == 0 {
		return ""
	}
	return fmt.Sprintf("OGG-%05d", p.code)
}

// read takes a line's prefix, in place of that of the line before. It runs for every line of a log, so it uses no regular expression.
func (p *prefix) read(line []byte) {
	// A log has its codes in one column. To look there first saves a tenth of the time.
	at := p.end - codeLength
	*p = prefix{severity: severityInColumn(line, at)}
	if p.severity == noSeverity {
		at = findCode(line)
		p.severity, _ = severityAtEnd(line[:max(at, 0)])
	}
	// With no severity, a code after other words is only mentioned, as in "grep OGG-01296".
	if at < 0 || p.severity == noSeverity && bytes.ContainsAny(line[:at], "abcdefghijklmnopqrstuvwxyz") {
		p.readWithoutCode(line)
		return
	}
	p.end = at + codeLength
	for _, digit := range line[at+len(codeMark) : p.end] {
		p.code = p.code*10 + int(digit-'0')
	}
}

// severityInColumn returns INFO or WARNING for a line in GoldenGate's own layout whose code starts at that offset.
func severityInColumn(line []byte, at int) severity {
	followsTime := at > len(time.DateTime) && at < maxPrefix && startsWithDate(line)
	digits := at + len(codeMark)
	if !followsTime || len(line) < digits || !startsWithDigits(line[digits:], codeDigits) {
		return noSeverity
	}
	switch string(line[at-len(" WARNING ") : digits]) {
	case " INFO    OGG-":
		return information
	case " WARNING OGG-":
		return warning
	}
	return noSeverity
}

func (p *prefix) readWithoutCode(line []byte) {
	rest := trimMargin(line)
	if startsWithDate(rest) {
		_, rest = cutWord(bytes.TrimLeft(rest, "0123456789- \t"))
	}
	word, after := cutWord(rest)
	p.severity = severityOf(bytes.TrimRight(word, "|"))
	if p.severity != noSeverity {
		rest = after
	}
	p.end = len(line) - len(rest)
}

// cutWord cuts b at its first run of blanks.
func cutWord(b []byte) (word, rest []byte) {
	end := bytes.IndexAny(b, " \t")
	if end < 0 {
		return b, nil
	}
	return b[:end], trimMargin(b[end:])
}

// trimMargin drops the blanks at a line's start, and the marks of a quoted mail.
func trimMargin(b []byte) []byte {
	for len(b) > 0 && (b[0] <= ' ' || b[0] == '>') {
		b = b[1:]
	}
	return b
}

func severityOf(word []byte) severity {
	switch string(word) {
	case "INFO":
		return information
	case "WARNING", "WARN":
		return warning
	case "ERROR", "FATAL":
		return failure
	}
	return noSeverity
}

// severityAtEnd returns the severity that is the last word of b, and where that word starts.
func severityAtEnd(b []byte) (severity, int) {
	end := len(b)
	for end > 0 && !isLetter(b[end-1]) && !isDigit(b[end-1]) {
		end--
	}
	start := end
	for start > 0 && isLetter(b[start-1]) {
		start--
	}
	return severityOf(b[start:end]), start
}

// findCode returns where the first code such as OGG-01003 starts, or -1.
func findCode(line []byte) int {
	from := len("OGG")
	if startsWithDate(line) {
		from = len(time.DateOnly)
	}
	for from < len(line) {
		i := bytes.IndexByte(line[from:], '-')
		if i < 0 {
			break
		}
		from += i + 1
		if at := from - len(codeMark); string(line[at:from]) == codeMark && startsWithDigits(line[from:], codeDigits) {
			return at
		}
	}
	return -1
}

func startsWithDate(b []byte) bool {
	if len(b) < len(time.DateOnly) {
		return false
	}
	return b[4] == '-' && b[7] == '-' && startsWithDigits(b, 2)
}

func startsWithDigits(b []byte, n int) bool {
	if len(b) < n {
		return false
	}
	for _, c := range b[:n] {
		if !isDigit(c) {
			return false
		}
	}
	return true
}

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return c|0x20-'a' < 26 }

// stamp is a time as 2006-01-02 15:04:05. Its zero value is none.
type stamp [len(time.DateTime)]byte

// stamp returns the message's time, whatever stands between its date and its hour. Few messages are ever asked for it.
func (m *message) stamp() (s stamp) {
	b := m.text
	timeFollows := !m.isLogged() && (m.kind == entryTime || m.kind == openedFile)
	if !timeFollows {
		b = b[:min(m.end, len(b))]
	}
	for len(b) >= len(s) && !startsWithDate(b) {
		b = b[1:]
	}
	for colon := len("2006-01-02 15"); colon+len(":04:05") <= len(b); colon++ {
		if b[colon] == ':' {
			s = stamp(b[colon-len("2006-01-02 15"):])
			copy(s[:len(time.DateOnly)], b)
			s[len(time.DateOnly)] = ' '
			break
		}
	}
	return s
}

func (m *message) hasTime() bool { return m.stamp() != stamp{} }

// since returns the time from an earlier message, or 0 if either has no time or it is not earlier.
func (m *message) since(earlier *message) time.Duration {
	to, from := m.stamp(), earlier.stamp()
	if from[0] == 0 || bytes.Compare(to[:], from[:]) <= 0 {
		return 0
	}
	return to.time().Sub(from.time())
}

// isOlderThan is false if either message has no time.
func (m *message) isOlderThan(other *message) bool { return other.since(m) > 0 }

// time is many times faster than time.Parse, which would take a third of the time for a log.
func (s *stamp) time() time.Time {
	number := func(at int) int { return int(s[at]-'0')*10 + int(s[at+1]-'0') }
	return time.Date(number(0)*100+number(2), time.Month(number(5)), number(8), number(11), number(14), number(17), 0, time.UTC)
}

var zoneAfterTime = text.LazyRegexp(`:\d\d(?:\.\d+)?(Z|[+-]\d\d:?\d\d)\s`)

// when returns the message's time or "", and its zone or nil.
func (m *message) when() (string, *time.Location) {
	s := m.stamp()
	offset := firstGroup(zoneAfterTime().FindStringSubmatch(string(m.text[:min(m.end, len(m.text))])))
	zoned, err := time.Parse("Z0700", strings.ReplaceAll(offset, ":", ""))
	if err != nil {
		return strings.TrimRight(string(s[:]), "\x00"), nil
	}
	_, seconds := zoned.Zone()
	return string(s[:]), time.FixedZone(offset, seconds)
}

// words returns the text without its prefix.
func (m *message) words() []byte { return m.text[min(m.end, len(m.text)):] }

// set makes m a copy of other, in its own memory.
func (m *message) set(other *message) {
	text := append(m.text[:0], other.text...)
	*m = *other
	m.text = text
}
