package commands

import (
	"slices"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/internal/classic"
	"logdump/commands/internal/reports"
)

type commandTable struct {
	groups []call.Group
	// legacy is the original's commands that are known here by name only.
	legacy []call.Command
	byName map[string]*call.Command
	// last is what find was last asked for.
	last struct {
		typed   string
		command *call.Command
	}
}

// newCommandTable lists the families, in the order of HELP and of the reference.
func newCommandTable(s *Session) *commandTable {
	t := &commandTable{legacy: classic.Legacy(), byName: make(map[string]*call.Command, 256), groups: slices.Concat(
		classic.BrowseGroups(),
		reports.Groups(),
		classic.SettingGroups(),
		s.groups(),
		classic.ToolGroups(),
	)}
	for _, g := range append(t.groups, call.Group{Commands: t.legacy}) {
		for i := range g.Commands {
			for name := range strings.FieldsSeq(g.Commands[i].Names) {
				t.byName[name] = &g.Commands[i]
			}
		}
	}
	return t
}

// groups is the commands that need the table or the history, and so cannot stand in a family.
func (s *Session) groups() []call.Group {
	return []call.Group{{Title: "Session", Commands: []call.Command{{
		Names: "HELP ?", Usage: []string{"HELP [command | COMMANDS | CLAUSES | POSITIONS | TIMES | FILTERS | SCRIPTS]"}, Run: call.With(s.help), Takes: call.CommandNames,
		Summary: "says which command answers which question, or explains a command or a topic", Example: "HELP FILTER",
	}, {
		Names: "OBEY O SOURCE", Usage: []string{"OBEY path"}, Run: call.With(s.obey), Role: call.RunsOthers, Takes: call.Paths,
		Summary: "runs a file of commands as a script", Example: "OBEY demo.obey", Help: "Such files nest 16 deep at most, and never in a loop.",
	}, {
		Names: "HISTORY HIST", Usage: []string{"HISTORY [n] [CLEAR]"}, Run: call.With(s.listHistory),
		Summary: "lists this session's last n lines", Example: "HISTORY 10", Help: "On a terminal, CLEAR also empties the history file.",
	}, {
		Names: "FC", Usage: []string{"FC [n | -n | prefix]"}, Run: call.With(s.recall), Role: call.RunsOthers,
		Summary: "puts an earlier line, by default the last, up for editing; in a script, runs it", Example: "FC -1",
	}, {
		Names: "EXIT QUIT Q", Usage: []string{"EXIT"}, Run: call.NoArguments(func(*call.Call) error { return errExit }),
		Summary: "ends the session, as Ctrl-D does", Example: "EXIT",
	}}}}
}

// find returns the command of a name in any letter case, or nil. TMF and NOTMF stand for all names that start so.
func (t *commandTable) find(typed string) *call.Command {
	if typed == t.last.typed { // a script may send a NEXT for every record
		return t.last.command
	}
	name := strings.ToUpper(typed)
	for _, family := range [...]string{"TMF", "NOTMF"} {
		if strings.HasPrefix(name, family) {
			name = family
		}
	}
	t.last.typed, t.last.command = typed, t.byName[name]
	return t.last.command
}
