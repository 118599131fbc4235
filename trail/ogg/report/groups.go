package report

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"logdump/trail/ogg/internal/pasted"
)

const maxGroups = 20_000

// groupLogs follows the runs of each group through a text.
type groupLogs struct {
	groups map[string]*groupLog
	// current is the group of the messages that name none.
	current *groupLog
	// inReport says that a report has named its group, so that a later line such as "Replicat statistics" does not.
	inReport   bool
	recognised bool
	count      int64
	// origins saves reading the same few heads again and again.
	origins map[string]origin
}

// origin is the process that wrote a message.
type origin struct {
	program program
	group   *groupLog // nil if it names none
}

func newGroupLogs() *groupLogs {
	return &groupLogs{groups: map[string]*groupLog{}, origins: map[string]origin{}}
}

var (
	discardHeading = pasted.New("process started,group <word> discard")
	// Without its severity, a code may be part of a command, as in grep OGG-01296.
	fatalCodes = []code{519, 1028, 1161, 1163, 1296, abending, 2171, 2188, 2191}
)

func (logs *groupLogs) add(m *message) error {
	logs.count++
	switch m.code {
	case groupParameter:
		line, _, _ := bytes.Cut(m.text, []byte("\n"))
		line, _, _ = bytes.Cut(line, []byte("--"))
		if words := strings.Fields(strings.ToUpper(strings.TrimLeft(string(line), "> "))); len(words) == 2 && !logs.inReport && (words[0] == "REPLICAT" || words[0] == "EXTRACT") {
			logs.name(words[1])
			logs.current.extract, logs.inReport = words[0] == "EXTRACT", true
		}
		return logs.checkSize()
	case discardOpened:
		heading := discardHeading.Find(pasted.Normalize(string(m.text)))
		if heading == nil { // the banner of a report
			logs.inReport = false
			return nil
		}
		logs.name(heading.Fields[0].Upper())
	}
	if m.severity == noSeverity && slices.Contains(fatalCodes, m.code) && readsAsError(m) {
		m.severity = failure
	}
	logs.recognised = logs.recognised || m.severity != noSeverity || m.code == discardOpened || m.code <= operationFailed
	switch from := logs.originOf(m); {
	case from.program == otherProgram:
		return nil
	case from.group != nil:
		logs.current, from.group.extract = from.group, from.program == extract
	case logs.current == nil:
		logs.current = logs.group("")
	}
	logs.current.add(m, logs.count)
	logs.inReport = logs.inReport && m.code != abending
	return logs.checkSize()
}

func (logs *groupLogs) checkSize() error {
	if len(logs.groups) > maxGroups {
		return errors.New("the text names more than 20,000 groups")
	}
	return nil
}

func (logs *groupLogs) originOf(m *message) origin {
	head := m.head()
	from, known := logs.origins[string(head)]
	if known || m.code < 0 {
		return from
	}
	program, name := parseHead(head)
	if from.program = program; name != "" {
		from.group = logs.group(name)
	}
	if program != unnamed && len(logs.origins) < maxGroups {
		logs.origins[string(head)] = from
	}
	return from
}

func (logs *groupLogs) group(name string) *groupLog {
	if logs.groups[name] == nil {
		logs.groups[name] = &groupLog{name: name}
	}
	return logs.groups[name]
}

// name takes a report's own word for its group, which comes after its first messages.
func (logs *groupLogs) name(name string) {
	if g := logs.current; g != nil && g.name == "" && logs.groups[name] == nil {
		delete(logs.groups, "")
		g.name, logs.groups[name] = name, g
	}
	logs.current = logs.group(name)
}
