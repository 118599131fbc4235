package commands

import (
	"strings"

	"github.com/agnivade/levenshtein"

	"logdump/commands/syntax"
)

// command is an entry of the table, from which help, completion and the reference are made too.
type command struct {
	// names is the command's name, then its aliases.
	names   []string
	usage   []string
	summary string
	help    string
	example string
	role    role
	takes   argument
	run     action
}

// role says how a command bears on the safety of a script.
type role uint8

const (
	reads   role = iota
	steers       // sets the position, the filter or the decoding
	answers      // is acted on, so it refuses to run after one that steers has failed
	nests        // runs other commands
)

// argument is a set of what completion offers besides keywords.
type argument uint8

const (
	paths argument = 1 << iota
	tables
	types
	commandNames
	condition
)

type action func(*Session, syntax.Statement) error

// with makes an action of a function of parsed arguments, whose type is the grammar.
func with[G any](run func(*Session, *G) error) action { return withGrammar(&syntax.Grammar[G]{}, run) }

// verbatim is with for arguments that are not ours to tidy.
func verbatim[G any](run func(*Session, *G) error) action {
	return withGrammar(&syntax.Grammar[G]{Verbatim: true}, run)
}

func withGrammar[G any](grammar *syntax.Grammar[G], run func(*Session, *G) error) action {
	return func(s *Session, statement syntax.Statement) error {
		args, err := grammar.Parse(statement)
		if err != nil {
			return err
		}
		return run(s, args)
	}
}

// alone makes an action that takes no arguments.
func alone(run func(*Session) error) action {
	return func(s *Session, statement syntax.Statement) error {
		if statement.Text != "" && !strings.EqualFold(statement.Text, "ON") {
			return syntax.Errorf("unexpected %s", syntax.Excerpt(statement.Text))
		}
		return run(s)
	}
}

type group struct {
	title    string
	commands []command
}

type commandTable struct {
	groups []group
	// legacy is the original's commands that are known here by name only.
	legacy []command
	byName map[string]*command
}

func newCommandTable() *commandTable {
	t := &commandTable{groups: commandGroups(), legacy: legacyCommands(), byName: make(map[string]*command, 256)}
	for _, g := range append(t.groups, group{commands: t.legacy}) {
		for i := range g.commands {
			for _, name := range g.commands[i].names {
				t.byName[name] = &g.commands[i]
			}
		}
	}
	return t
}

func (t *commandTable) find(name string) *command {
	name = strings.ToUpper(name)
	if strings.HasPrefix(name, "TMF") {
		name = "TMF"
	}
	return t.byName[name]
}

// unknown returns the error for a word that is no command, with the nearest one's name.
func (t *commandTable) unknown(typed string) error {
	word := strings.ToUpper(typed[:min(len(typed), 40)])
	nearest, least := "", 1+max(len(word)/3, 1)
	for _, g := range t.groups {
		for _, c := range g.commands {
			for _, name := range c.names {
				distance := levenshtein.ComputeDistance(word, name)
				if len(word) > 2 && strings.HasPrefix(name, word) || sameLetters(word, name) {
					distance = 1
				}
				if distance < least && len(name) > 2 {
					nearest, least = name, distance
				}
			}
		}
	}
	if nearest == "" {
		return syntax.Errorf("unknown command %s; HELP lists them", syntax.Excerpt(typed))
	}
	return syntax.Errorf("unknown command %s; did you mean %s?", syntax.Excerpt(typed), nearest)
}

// sameLetters catches two letters swapped, which counts as two edits.
func sameLetters(a, b string) bool {
	return len(a) == len(b) && strings.Trim(a, b) == "" && strings.Trim(b, a) == "" && levenshtein.ComputeDistance(a, b) == 2
}
