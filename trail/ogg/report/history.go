package report

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"time"

	"logdump/trail/ogg/internal/pasted"
)

const (
	maxGroups = 20_000
	// keptMessages is how many messages of a run are kept before its error, at least, and after it.
	keptMessages = 24
)

// history follows the runs of each group through a text.
type history struct {
	groups map[string]*groupLog
	// current is the group of the messages that name none.
	current *groupLog
	// inReport says that a report has named its group, so that a later line such as "Replicat statistics" does not.
	inReport   bool
	recognised bool
	count      int64
	// writers saves reading the same few heads again and again.
	writers map[string]writer
}

type writer struct {
	program program
	group   *groupLog // nil if it names none
}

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

func newHistory() *history {
	return &history{groups: map[string]*groupLog{}, writers: map[string]writer{}}
}

var (
	discardHeading = pasted.New("process started,group <word> discard")
	// Without its severity, a code may be part of a command, as in grep OGG-01296.
	fatalCodes = []code{519, 1028, 1161, 1163, 1296, abending, 2171, 2188, 2191}
)

func (h *history) add(m *message) error {
	h.count++
	switch m.code {
	case groupParameter:
		line, _, _ := bytes.Cut(m.text, []byte("\n"))
		line, _, _ = bytes.Cut(line, []byte("--"))
		if words := strings.Fields(strings.ToUpper(strings.TrimLeft(string(line), "> "))); len(words) == 2 && !h.inReport && (words[0] == "REPLICAT" || words[0] == "EXTRACT") {
			h.name(words[1])
			h.current.extract, h.inReport = words[0] == "EXTRACT", true
		}
		return h.check()
	case discardOpened:
		heading := discardHeading.Find(pasted.Normalize(string(m.text)))
		if heading == nil { // the banner of a report
			h.inReport = false
			return nil
		}
		h.name(heading.Fields[0].Upper())
	}
	if m.severity == noSeverity && slices.Contains(fatalCodes, m.code) && readsAsError(m) {
		m.severity = failure
	}
	h.recognised = h.recognised || m.severity != noSeverity || m.code == discardOpened || m.code <= operationFailed
	switch w := h.writerOf(m); {
	case w.program == otherProgram:
		return nil
	case w.group != nil:
		h.current, w.group.extract = w.group, w.program == extract
	case h.current == nil:
		h.current = h.group("")
	}
	h.current.add(m, h.count)
	h.inReport = h.inReport && m.code != abending
	return h.check()
}

func (h *history) check() error {
	if len(h.groups) > maxGroups {
		return errors.New("the text names more than 20,000 groups")
	}
	return nil
}

func (h *history) writerOf(m *message) writer {
	head := m.head()
	w, known := h.writers[string(head)]
	if known || m.code < 0 {
		return w
	}
	program, name := writerOf(head)
	if w.program = program; name != "" {
		w.group = h.group(name)
	}
	if program != unnamed && len(h.writers) < maxGroups {
		h.writers[string(head)] = w
	}
	return w
}

func (h *history) group(name string) *groupLog {
	if h.groups[name] == nil {
		h.groups[name] = &groupLog{name: name}
	}
	return h.groups[name]
}

// name takes a report's own word for its group, which comes after its first messages.
func (h *history) name(name string) {
	if g := h.current; g != nil && g.name == "" && h.groups[name] == nil {
		delete(h.groups, "")
		g.name, h.groups[name] = name, g
	}
	h.current = h.group(name)
}

func (m *message) isFailure() bool {
	return m.severity == failure || m.code == operationFailed || m.code == abortTransaction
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
