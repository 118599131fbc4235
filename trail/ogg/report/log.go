package report

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"logdump/trail/ogg"
	"logdump/trail/text"
)

const maxGroups = 20_000

// log hands each message of a text to its group.
type log struct {
	groups map[string]*group
	// current is the group of the messages that name none.
	current *group
	// writers has the group for each way in which the text names a writer.
	writers map[string]*group
	// inReport says that a report has named its group, so that a later line such as "Replicat statistics" does not.
	inReport   bool
	recognised bool
	// unread is the last line so far, if that is not understood.
	unread []byte
}

var (
	// writerName matches "Oracle GoldenGate Delivery for Oracle, rsales.prm", once its blanks are gone.
	writerName     = text.LazyRegexp(`^OracleGoldenGate([A-Za-z]+?)(?:for[A-Z][\w/()-]*)?(?:,(?:.*[/\\])?([\w$#-]+)\.(?i:prm))?$`)
	secondWord     = text.LazyRegexp(`\B[A-Z]`)
	processName    = text.LazyRegexp(`(?i)\b(?:REPLICAT|EXTRACT) (?:group )?([\w$#-]+)`)
	statisticsLine = text.LazyRegexp(`^\W*(#\s+\w+:\s+\d+|From Table .*:)$`)
	discardHeading = ogg.NewPattern("process started,group <word> discard")
)

func (l *log) add(m *message) error {
	if len(l.groups) > maxGroups {
		return errors.New("the text names more than 20,000 groups")
	}
	l.takeWriter(m)
	isKnown := l.handToGroup(m)
	l.recognised = l.recognised || isKnown
	l.noteEnd(m, isKnown)
	return nil
}

// handToGroup gives a message to its group, and reports whether it is one of GoldenGate's.
func (l *log) handToGroup(m *message) bool {
	switch m.kind {
	case ornament:
		if l.current != nil {
			l.current.latest.noteValues(m)
		}
		return false
	case groupName:
		if !l.inReport {
			l.name(namedGroup(m.words()))
			if bytes.HasPrefix(bytes.ToUpper(m.words()), []byte(ogg.Extract)) {
				l.current.program = Extract
			}
		}
		l.inReport = true
		return false
	case heading:
		l.inReport = false
		m.kind = plain
		if found := discardHeading.Find(ogg.Normalize(string(m.text))); found != nil {
			l.name(found.Fields[0].Upper())
			m.kind = started
		}
	case abending:
		l.inReport = false
	}
	if l.current == nil {
		l.current = l.group("")
	}
	g := l.groupInTrouble(m)
	if g == nil {
		return l.current.add(m)
	}
	// A death counts as a warning, but must not hide the group's own error, which has the reason.
	if g.latest.hasError && !g.latest.wentOn {
		return true
	}
	m.severity = warning
	return g.add(m)
}

// groupInTrouble returns the group whose death a message tells of, or that a service's error is about, or nil.
func (l *log) groupInTrouble(m *message) *group {
	isDeath, byService := m.tellsOfDeath(), l.current.program == Service
	isServiceError := byService && m.severity == failure
	if !isDeath && !isServiceError {
		return nil
	}
	if found := processName().FindSubmatch(m.words()); found != nil && byService {
		name := strings.ToUpper(string(found[1]))
		isName := name == string(found[1]) // and not a word, as in "Replicat task"
		if isDeath && (isName || !isServiceError) {
			return l.group(name)
		}
		return l.groups[name]
	}
	if m.severity == failure { // which needs no help to be seen
		return nil
	}
	return l.current
}

// noteEnd looks at the last lines of a message. A process that crashes logs no
// error, so a text that ends in something unknown does not show that all is well.
func (l *log) noteEnd(m *message, isKnown bool) {
	if isKnown && m.text[len(m.text)-1] == '.' {
		l.unread = l.unread[:0]
		return
	}
	for rest := m.text; len(rest) > 0; {
		start := bytes.LastIndexByte(rest, '\n') + 1
		line := rest[start:]
		if isKnown && (start == 0 || endsSentence(line)) {
			l.unread = l.unread[:0]
			return
		}
		if !isFiller(bytes.TrimSpace(line)) {
			l.unread = append(l.unread[:0], line...)
			return
		}
		rest = rest[:max(start-1, 0)]
	}
}

// isFiller finds a rule, a prompt, and a line of a report's statistics. Most lines of
// a discard file come here, so a cheap test spares them the regular expression.
func isFiller(line []byte) bool {
	if !slices.ContainsFunc(line, isLetter) && !slices.ContainsFunc(line, isDigit) {
		return true
	}
	last := line[len(line)-1]
	mayBeStatistics := last == ':' || bytes.IndexByte(line, '#') >= 0
	return strings.IndexByte("$#>", last) >= 0 || mayBeStatistics && statisticsLine().Match(line)
}

// takeWriter moves the writer's name, with which ggserr.log starts a message, to the prefix. Its group becomes the current one.
func (l *log) takeWriter(m *message) {
	words := m.words()
	const longestWriter = 200
	colon := bytes.IndexByte(words[:min(len(words), longestWriter)], ':')
	if colon < 0 {
		return
	}
	g := l.groupOfWriter(words[:colon])
	if g == nil {
		return
	}
	l.current = g
	m.end += colon + 1
	if m.code == 0 {
		m.kind = m.kindOf(trimMargin(m.words()))
	}
}

// groupOfWriter returns nil for words that name no writer.
func (l *log) groupOfWriter(words []byte) *group {
	if g := l.writers[string(words)]; g != nil || !bytes.HasPrefix(trimMargin(words), []byte("O")) {
		return g
	}
	found := writerName().FindStringSubmatch(strings.Join(strings.Fields(string(words)), ""))
	if found == nil {
		return nil
	}
	program, name := Service, secondWord().ReplaceAllString(found[1], " $0")
	switch {
	case found[1] == "Delivery":
		program, name = Replicat, strings.ToUpper(found[2])
	case found[1] == "Capture":
		program, name = Extract, strings.ToUpper(found[2])
	case strings.HasPrefix(found[1], "Distribution"):
		program = Distribution
	}
	isGroup := program == Replicat || program == Extract
	if unnamed := l.groups[""]; unnamed != nil && !unnamed.hasFailed() && isGroup {
		l.name(name) // what came first, such as the output of INFO, is about this group too
	}
	g := l.group(name)
	g.program = program
	if len(l.writers) < maxGroups {
		l.writers[string(words)] = g
	}
	return g
}

func (l *log) group(name string) *group {
	if l.groups[name] == nil {
		l.groups[name] = &group{name: name}
	}
	return l.groups[name]
}

// name makes that group the current one. A report names its group only after its first messages, so an unnamed current group gets the name.
func (l *log) name(name string) {
	if g := l.current; g != nil && g.name == "" && l.groups[name] == nil {
		delete(l.groups, "")
		g.name, l.groups[name] = name, g
	}
	l.current = l.group(name)
}
