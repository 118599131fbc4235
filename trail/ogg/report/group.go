package report

import (
	"bytes"
	"slices"
	"time"
)

const (
	// keptMessages is how many messages an episode keeps after its first error, and at least how many before.
	keptMessages = 24
	keptFailures = 8

	maxParameters = 1 << 20
)

// group is what is kept of one process's messages.
type group struct {
	name    string
	program Program
	// latest takes the messages as they come.
	latest episode
	// failures has the last episodes before latest that had an error, the newest last. Of those with the same
	// codes it has only one, so that a second failure, which AUTORESTART repeats, cannot crowd out the first.
	failures []episode
	// file and place are the last messages that gave a trail file, and a position.
	file, place message
	// seenRunning says that the text has routine messages of the group.
	seenRunning bool
	// parameters is the start of the group's text that is no message. In a report, that has its parameter file.
	parameters []byte
}

// episode is a run of warnings and errors that may tell of one failure.
type episode struct {
	messages []message
	// firstError is an index in messages, if hasError.
	firstError int
	hasError   bool
	// kinds has a bit for the kind of each message.
	kinds uint16
	// wentOn says that the group was seen to run afterwards. That ends a warning, but not an error: see gotPast.
	wentOn bool
	// file and place are those of the group at the first error.
	file, place message
	// values is the columns of a discarded row, a line each.
	values []byte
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
		g.noteWentOn(&g.latest, m)
		if n := len(g.failures); n > 0 {
			g.noteWentOn(&g.failures[n-1], m)
		}
		if m.kind == started {
			g.endEpisode()
		}
		return true
	}
	if g.latest.hasError && g.latest.isOver(m) {
		g.endEpisode()
	}
	if m.isError() && !g.latest.hasError {
		g.latest.file.set(&g.file)
		g.latest.place.set(&g.place)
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
	if m.kind != plain || g.latest.isDiscard() {
		return true
	}
	if len(g.parameters) < maxParameters {
		g.parameters = append(append(g.parameters, words...), '\n')
	}
	isSentence := len(words) > 0 && isLetter(words[0]) && endsSentence(words)
	soundsBad := has("rror ") || has("ORA-") || has("ABENDED")
	return isSentence || soundsBad || m.hasTime()
}

func (m *message) isRoutine() bool {
	if m.severity == noSeverity {
		return m.kind == started || m.kind == openedFile
	}
	return m.severity == information && m.kind != position && m.kind != abending
}

// tellsOfDeath finds the words that Manager has for a group's end, and some that a group logs as mere information.
func (m *message) tellsOfDeath() bool {
	if m.severity == noSeverity {
		return false
	}
	words := m.text
	if words[len(words)-1] == ')' {
		words = bytes.TrimSuffix(words, []byte(" (main)"))
	}
	// One switch on the last eight bytes is cheap enough for every message. Two are the ends of "abnormally." and "terminated.".
	switch string(words[max(len(words)-len("abended."), 0):]) {
	case "abended.", "ABENDED.", "ormally.", "minated.", " killed.":
		return !bytes.HasSuffix(words, []byte(" normally."))
	}
	return false
}

func (e *episode) noteValues(m *message) {
	if e.isDiscard() && len(e.values) == 0 && bytes.Contains(m.text, []byte("=")) {
		e.values = append(e.values, m.text...)
	}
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

// noteWentOn decides whether a routine message shows that the group ran after an episode.
// A process that dies may still log a thing or two, and a rollback may open a file again.
func (g *group) noteWentOn(e *episode, m *message) {
	if e.wentOn || len(e.messages) == 0 {
		return
	}
	last := e.last()
	switch {
	case e.isDiscard() && !e.has(abending): // the change stays discarded, though the group goes on
	case m.kind == started:
		e.wentOn = !m.isOlderThan(e.main()) // reports may be joined with the newest first
	case e.hasError && m.kind != openedFile && g.program != Service:
		// Only a service outlives its errors. The Distribution Service does too, but a path that has failed stays down.
	case m.since(last) > time.Minute:
		e.wentOn = true
	case !e.hasError && !last.isLogged():
		e.wentOn = m.kind == openedFile
	}
}

// isOver reports whether m cannot belong to this episode, which has an error. Pasted
// text often lacks the lines of the next start, and may lack the times.
func (e *episode) isOver(m *message) bool {
	first, last := e.main(), e.last()
	later := m.since(first)
	switch {
	case e.wentOn || later > time.Hour || first.since(m) > time.Hour:
		return true
	case m.kind.isOfEntry():
		isSecondPosition := m.kind == entryPosition && e.has(entryPosition)
		startsEntry := m.kind == entryTime || e.has(entryTables) || isSecondPosition
		return e.isDiscard() && startsEntry
	case m.kind == abending:
		return e.has(abending) && m.since(last) > time.Minute
	case m.kind == position || !m.isLogged():
		return false
	}
	sameMoment := m.hasTime() && last.hasTime() && m.since(last) <= 10*time.Second
	repeats := m.code != 0 && m.code == first.code || m.code == repositioningCode
	if !e.has(abending) {
		return repeats && !sameMoment
	}
	// After one thread's last word, its coordinator reports the loss.
	follows := sameMoment || !m.hasTime() && bytes.Contains(m.text, []byte("thread"))
	return repeats || m.severity == warning || !follows
}

// keep adds a message, and bounds their number before the error and after it.
func (e *episode) keep(m *message) {
	e.kinds |= 1 << m.kind
	e.wentOn = e.wentOn && m.kind == position
	n := len(e.messages)
	switch {
	case e.hasError && n > e.firstError+keptMessages:
		n-- // the newest replaces the last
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

func (g *group) hasFailed() bool { return g.latest.hasError || len(g.failures) > 0 }

func (g *group) endEpisode() {
	spare := g.latest // whose memory is used again
	if g.latest.hasError {
		spare = g.keepFailure()
	}
	g.latest = episode{messages: spare.messages[:0], file: spare.file, place: spare.place, values: spare.values[:0]}
}

// keepFailure adds the latest episode to the failures, and returns the one that makes room for it, if any.
func (g *group) keepFailure() (dropped episode) {
	// Reports may be joined with the newest first, so times count before the order in the text.
	at := len(g.failures)
	for at > 0 && g.latest.main().isOlderThan(g.failures[at-1].main()) {
		at--
	}
	g.failures = slices.Insert(g.failures, at, g.latest)
	drop := len(g.failures) - keptFailures - 1 // the oldest, or negative while there is room
	for i := range g.failures {
		if i != at && g.failures[i].isLike(&g.latest) {
			drop = min(i, at)
		}
	}
	if drop >= 0 {
		dropped = g.failures[drop]
		g.failures = slices.Delete(g.failures, drop, drop+1)
	}
	return dropped
}

// isLike compares the codes of two errors and, as "PROCESS ABENDING" fits any failure, of the messages before them.
func (e *episode) isLike(other *episode) bool {
	previousCode := func(e *episode) int { return e.messages[max(e.firstError-1, 0)].code }
	if e.main().code == 0 {
		return e.isDiscard() && other.isDiscard()
	}
	return e.main().code == other.main().code && previousCode(e) == previousCode(other)
}

// gotPast reports whether the group was seen beyond the place of an error. A start
// proves nothing, nor does opening the same file: under AUTORESTART it does both, and fails again.
// Nor does a later file, unless the text names the one that it failed in: a rollback may have gone back to the file before.
func (g *group) gotPast(e *episode) bool {
	if !e.wentOn || g.program == Service {
		return e.wentOn
	}
	const lastWarnings = 3
	ofFailure := append([]message{e.file, e.place}, e.messages[max(e.firstError-lastWarnings, 0):]...)
	failedAt, namesFile := furthestOf(ofFailure...)
	if !namesFile {
		return false
	}
	for _, m := range []message{g.file, g.place} {
		isLater := m.number > e.last().number && !m.isOlderThan(e.main())
		reached, _ := furthestOf(m)
		if isLater && reached != nil && isBefore(*failedAt, *reached) {
			return true
		}
	}
	return false
}

// standing returns the episodes that the group was not seen to get over, the newest last. The text must have ended.
func (g *group) standing() []episode {
	if g.latest.hasError {
		g.endEpisode()
	}
	first := len(g.failures)
	for first > 0 && !g.gotPast(&g.failures[first-1]) {
		first--
	}
	// A group that stops normally says where it stands too.
	e := g.latest
	isNormalStop := e.kinds == 1<<position && g.seenRunning
	isHarmless := len(e.messages) == 0 || e.wentOn || isNormalStop
	if first < len(g.failures) || isHarmless {
		return g.failures[first:]
	}
	return []episode{e}
}
