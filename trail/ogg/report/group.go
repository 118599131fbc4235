package report

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"time"

	"logdump/trail/ogg"
	"logdump/trail/text"
)

const (
	maxGroups = 20_000
	// keptMessages is how many messages of an episode are kept before its error, at least, and after it.
	keptMessages = 24
)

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
}

var (
	// writerName matches "Oracle GoldenGate Delivery for Oracle, rsales.prm", once its blanks are gone.
	writerName     = text.LazyRegexp(`^OracleGoldenGate([A-Za-z]+?)(?:for[A-Z][\w/()-]*)?(?:,(?:.*[/\\])?([\w$#-]+)\.(?i:prm))?$`)
	secondWord     = text.LazyRegexp(`\B[A-Z]`)
	discardHeading = ogg.NewPattern("process started,group <word> discard")
)

func (l *log) add(m *message) error {
	if len(l.groups) > maxGroups {
		return errors.New("the text names more than 20,000 groups")
	}
	m.stamp.find(m.text[:min(m.end, len(m.text))])
	l.takeWriter(m)
	switch m.kind {
	case ornament:
		return nil
	case groupName:
		if !l.inReport {
			l.name(namedGroup(m.words()))
			if bytes.HasPrefix(bytes.ToUpper(m.words()), []byte(ogg.Extract)) {
				l.current.program = Extract
			}
		}
		l.inReport = true
		return nil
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
	if l.current.add(m) {
		l.recognised = true
	}
	return nil
}

// takeWriter moves the writer's name, with which ggserr.log starts a message, to the prefix. Its group becomes the current one.
func (l *log) takeWriter(m *message) {
	words := m.words()
	colon := bytes.IndexByte(words[:min(len(words), 200)], ':')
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
	if unnamed := l.groups[""]; unnamed != nil && unnamed.lastAbend() == nil && program < Distribution {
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

// name takes a report's own word for its group, which comes after its first messages.
func (l *log) name(name string) {
	if g := l.current; g != nil && g.name == "" && l.groups[name] == nil {
		delete(l.groups, "")
		g.name, l.groups[name] = name, g
	}
	l.current = l.group(name)
}

// group is what is kept of one process's messages.
type group struct {
	name    string
	program Program
	// latest takes the messages as they come. failed is the last episode before it that had an error.
	latest, failed episode
	// file and place are the last messages that gave a trail file, and a position.
	file, place message
	// seenRunning says that the text has routine messages of the group.
	seenRunning bool
}

// episode is a run of warnings and errors that may tell of one failure.
type episode struct {
	messages []message
	// firstError is an index in messages, if hasError.
	firstError int
	hasError   bool
	// kinds has a bit for the kind of each message.
	kinds uint16
	// overcome says that the group was seen to go on afterwards.
	overcome bool
}

func (e *episode) last() *message { return &e.messages[len(e.messages)-1] }

// main returns the first error, or else the last message.
func (e *episode) main() *message {
	if e.hasError {
		return &e.messages[e.firstError]
	}
	return e.last()
}

func (e *episode) has(k kind) bool { return e.kinds&(1<<k) != 0 }

func (e *episode) isDiscard() bool {
	return e.has(entryTime) || e.has(entryPosition) || e.has(entryTables)
}

// add takes a message, and reports whether it is one of GoldenGate's.
func (g *group) add(m *message) bool {
	if !m.isLogged() && !g.settleBareMessage(m) {
		return false
	}
	switch {
	case m.kind == openedFile:
		g.file.set(m)
	case m.kind == position || m.code == repositioningCode:
		g.place.set(m)
	}
	if m.isRoutine() {
		g.seenRunning = true
		g.noteLife(&g.latest, m)
		g.noteLife(&g.failed, m)
		if m.kind == started {
			g.endEpisode()
		}
		return true
	}
	if g.latest.hasError && g.latest.isOver(m) {
		g.endEpisode()
	}
	g.latest.keep(m)
	return true
}

// settleBareMessage reports whether text with no severity and no code is worth keeping. Reports
// are full of parameters and statistics, but a sentence may be an error that has lost its prefix.
func (g *group) settleBareMessage(m *message) bool {
	words := bytes.TrimSpace(m.words())
	has := func(s string) bool { return bytes.Contains(words, []byte(s)) }
	if bytes.HasPrefix(words, []byte("Reading")) && !has("RBA") && !has("current") {
		m.kind = plain
	}
	if m.kind == entryTime || m.kind == openedFile {
		m.stamp.find(words)
	}
	if m.kind != plain || g.latest.isDiscard() {
		return true
	}
	isSentence := len(words) > 0 && isLetter(words[0]) && endsSentence(words)
	soundsBad := has("rror ") || has("ORA-") || has("ABENDED")
	return isSentence || soundsBad || m.stamp.isSet()
}

func (m *message) isRoutine() bool {
	if m.severity == noSeverity {
		return m.kind == started || m.kind == openedFile
	}
	return m.severity == information && m.kind != position && m.kind != abending
}

func (m *message) isError() bool {
	switch m.kind {
	case position: // even after the word ERROR, which a garbled paste can put there
		return false
	case abending, entryTime, entryPosition, entryTables:
		return true
	}
	return m.severity == failure
}

// noteLife decides whether a routine message shows that the group got over an episode.
// A process that dies may still log a thing or two, and a rollback may open a file again.
func (g *group) noteLife(e *episode, m *message) {
	if e.overcome || len(e.messages) == 0 {
		return
	}
	last := e.last()
	switch {
	case e.isDiscard() && !e.has(abending): // to go on does not bring the change back
	case m.kind == started: // unless it is older, as where reports were joined with the newest first
		e.overcome = e.main().stamp.since(&m.stamp) == 0
	case e.hasError && m.kind != openedFile && g.program != Service:
		// Only a service outlives its errors. The Distribution Service does too, but a path that has failed stays down.
	case m.stamp.since(&last.stamp) > time.Minute:
		e.overcome = true
	case !e.hasError && !last.isLogged():
		e.overcome = m.kind == openedFile
	}
}

// isOver reports whether m cannot belong to this episode, which has an error. Pasted
// text often lacks the lines of the next start, and may lack the times.
func (e *episode) isOver(m *message) bool {
	first, last := e.main(), e.last()
	later := m.stamp.since(&first.stamp)
	switch {
	case e.overcome || later > time.Hour || first.stamp.since(&m.stamp) > time.Hour:
		return true
	case m.kind >= entryTime:
		isSecondPosition := m.kind == entryPosition && e.has(entryPosition)
		startsEntry := m.kind == entryTime || e.has(entryTables) || isSecondPosition
		return e.isDiscard() && startsEntry
	case m.kind == abending:
		return e.has(abending) && m.stamp.since(&last.stamp) > time.Minute
	case m.kind == position || !m.isLogged():
		return false
	}
	sameMoment := m.stamp.isSet() && last.stamp.isSet() && m.stamp.since(&last.stamp) <= 10*time.Second
	repeats := m.code != 0 && m.code == first.code || m.code == repositioningCode
	if !e.has(abending) {
		return repeats && !sameMoment
	}
	// After one thread's last word, its coordinator reports the loss.
	follows := sameMoment || !m.stamp.isSet() && bytes.Contains(m.text, []byte("thread"))
	return repeats || m.severity == warning || !follows
}

// keep adds a message, and bounds their number before the error and after it.
func (e *episode) keep(m *message) {
	e.kinds |= 1 << m.kind
	e.overcome = e.overcome && m.kind == position
	n := len(e.messages)
	switch {
	case e.hasError && n > e.firstError+keptMessages:
		n--
	case !e.hasError && n == 2*keptMessages:
		for i := range keptMessages { // swapped, so that the memory of the older half is used again
			e.messages[i], e.messages[keptMessages+i] = e.messages[keptMessages+i], e.messages[i]
		}
		n = keptMessages
	}
	e.messages = slices.Grow(e.messages[:n], 1)[:n+1]
	e.messages[n].set(m)
	if m.isError() && !e.hasError {
		e.hasError, e.firstError = true, n
	}
}

func (g *group) endEpisode() {
	if g.lastAbend() == &g.latest {
		g.latest, g.failed = g.failed, g.latest
	}
	g.latest = episode{messages: g.latest.messages[:0]}
}

// lastAbend returns the last episode with an error, or nil. Their times count before their order in the text.
func (g *group) lastAbend() *episode {
	switch {
	case !g.latest.hasError && !g.failed.hasError:
		return nil
	case !g.failed.hasError:
		return &g.latest
	case !g.latest.hasError, !g.failed.overcome && g.failed.main().stamp.since(&g.latest.main().stamp) > 0:
		return &g.failed
	}
	return &g.latest
}

// standing returns the episode that the group was not seen to get over, or nil.
func (g *group) standing() *episode {
	if e := g.lastAbend(); e != nil && !e.overcome {
		return e
	}
	// A group that stops normally says where it stands too.
	e := &g.latest
	isNormalStop := e.kinds == 1<<position && g.seenRunning
	if len(e.messages) == 0 || e.overcome || isNormalStop {
		return nil
	}
	return e
}

// urgency sorts the groups: errors that stand come before warnings that stand,
// and those before abends that are past; then readers of trails; then the latest.
func (g *group) urgency() []int64 {
	var state, readsTrail int64
	if g.program != Service {
		readsTrail = 1
	}
	e := g.standing()
	switch {
	case e != nil && e.hasError:
		state = 3
	case e != nil:
		state = 2
	case g.lastAbend() != nil:
		state, e = 1, g.lastAbend()
	default:
		return nil
	}
	return []int64{state, readsTrail, e.last().number}
}

func (g *group) failure(e *episode) Failure {
	m := e.main()
	return Failure{Group: g.name, Time: m.stamp.String(), Code: m.codeText(), WentOn: e.overcome}
}
