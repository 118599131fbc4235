package report

import (
	"bytes"
	"slices"
	"time"
)

// keptMessages is how many messages of a run are kept before its error, at least, and after it.
const keptMessages = 24

// groupLog is a group's present run, and the last one that ended in an abend.
type groupLog struct {
	name       string
	extract    bool
	run, abend run
	ranAgain   bool
}

// run is the last messages of one run of a process.
type run struct {
	messages []message
	// file and place are the last messages that gave a file, and a position in one. They may be from earlier runs.
	file, place message
	fileIsLater bool
	// failedAt counts the text's messages up to the run's error, or is 0. failure is its index in messages.
	failedAt int64
	failure  int
	ended    bool
}

func (m *message) isFailure() bool {
	return m.severity == failure && !m.isOnlyAPosition() || m.code == operationFailed || m.code == abortTransaction
}

// isOnlyAPosition holds even after the word ERROR, which a garbled paste can put there.
func (m *message) isOnlyAPosition() bool {
	return m.code == readingFile || m.code == lastLocation || m.code == lastCommitted
}

func (m *message) startsOrStops() bool {
	return m.code >= extractStopped && m.code <= replicatStarted || m.code == discardOpened
}

func (g *groupLog) add(m *message, count int64) {
	r := &g.run
	if m.startsOrStops() || r.failedAt > 0 && r.isOver(m) {
		g.endRun()
	}
	if g.abend.failedAt > 0 && !g.ranAgain && m.code != discardEntry {
		// A process that dies may still log a thing or two.
		g.ranAgain = m.startsOrStops() || m.code == openedFile || m.stamp.since(g.abend.messages[g.abend.failure].stamp) > 10*time.Second
	}
	switch m.code {
	case openedFile, switchedFile:
		r.file.set(m)
		r.fileIsLater = true
	case readingFile:
		// Other lines start with that word too.
		if m.severity == noSeverity && !bytes.Contains(m.text, []byte("current")) && !bytes.Contains(m.text, []byte("RBA")) {
			return
		}
		fallthrough
	case repositioning:
		r.place.set(m)
		r.fileIsLater = false
	}
	if m.severity == information && m.code != readingFile && m.code != batchSuspended || m.code == openedFile {
		return
	}
	r.keep(m)
	if m.isFailure() && r.failedAt == 0 {
		r.failedAt, r.failure = count, len(r.messages)-1
	}
	r.ended = r.ended || r.failedAt > 0 && (m.code == abending || m.code == discardAbending)
}

// isOver reports whether m cannot belong to this run, which has failed. Pasted
// text often lacks the lines of the next start.
func (r *run) isOver(m *message) bool {
	first := &r.messages[r.failure]
	later := m.stamp.since(first.stamp)
	switch {
	case first.code < 0: // a discard file
		return m.code == first.code || m.code == discardEntry || m.severity != noSeverity && r.ended ||
			m.code == discardDetail && r.hasDetail() && !isProblemLine(m)
	case m.code == abending || m.code == readingFile:
		return later > time.Hour || r.ended && later > time.Minute
	case m.code < 0:
		return false
	case r.ended:
		return true
	case m.severity == failure:
		return later > time.Minute || later > 0 && m.code == first.code
	}
	return later > 0 && (m.code == repositioning || m.code == openedFile) || later > time.Hour
}

func isProblemLine(m *message) bool {
	_, ok := cutWord(m.text, "Problem")
	return ok
}

// hasDetail reports whether a discard file's entry has come to its "Problem replicating".
func (r *run) hasDetail() bool {
	return slices.ContainsFunc(r.messages[r.failure:], func(m message) bool { return isProblemLine(&m) })
}

// keep adds a message, and bounds their number before the error and after it.
func (r *run) keep(m *message) {
	n := len(r.messages)
	switch {
	case r.failedAt > 0 && n > r.failure+keptMessages:
		return
	case r.failedAt == 0 && n == 2*keptMessages:
		for i := range keptMessages { // swapped, so that the memory of the older half is used again
			r.messages[i], r.messages[keptMessages+i] = r.messages[keptMessages+i], r.messages[i]
		}
		n = keptMessages
	}
	r.messages = slices.Grow(r.messages[:n], 1)[:n+1]
	r.messages[n].set(m)
}

func (g *groupLog) endRun() {
	if g.run.failedAt > 0 {
		g.run, g.abend, g.ranAgain = g.abend, g.run, false
		g.run.file.set(&g.abend.file)
		g.run.place.set(&g.abend.place)
		g.run.fileIsLater = g.abend.fileIsLater
	}
	g.run.messages, g.run.failedAt, g.run.ended = g.run.messages[:0], 0, false
}
