package call

import (
	"strings"

	"logdump/commands/syntax"
)

// Group is commands that stand under one title in HELP and in the reference.
type Group struct {
	Title    string
	Commands []Command
}

// Command is an entry of the table, from which help, completion and the reference are made too.
type Command struct {
	// Names is the command's name, then its aliases, with blanks between.
	Names string
	// Usage has keywords in capitals, which Tab offers. Its first line is the one that an error shows.
	Usage []string
	// Summary goes on from the name, as in "NEXT shows ...".
	Summary, Help string
	// Example is run by a test, on the sample trail.
	Example string
	Role    Role
	// ChangesSettings makes the session keep the call's settings, if the command succeeds.
	ChangesSettings bool
	// Live keeps the pager away from output that must be seen as it comes.
	Live bool
	// Takes says what Tab offers besides keywords.
	Takes Argument
	Run   Action
}

// Name returns the command's full name.
func (c *Command) Name() string {
	name, _, _ := strings.Cut(c.Names, " ")
	return name
}

// Aliases returns its other names.
func (c *Command) Aliases() []string { return strings.Fields(c.Names)[1:] }

// Role says how a command bears on the safety of a script.
type Role uint8

// The roles.
const (
	Shows      Role = iota // changes nothing that later commands rely on
	SetsUp                 // sets the position, the filter or the decoding
	Answers                // gives an answer that is acted on, so it refuses to run after a SetsUp command has failed
	RunsOthers             // as OBEY does
)

// Argument is a set of what completion offers.
type Argument uint8

// The kinds of argument.
const (
	Paths Argument = 1 << iota
	Tables
	Types
	CommandNames
	TableFirst // the first argument is a table
	Clauses
	Condition // all that follows the name is a condition, as after WHERE
)

// Why a command or an option of the original is refused.
const (
	NonStopOnly = "exists only for HP NonStop"
	NoCiphers   = "cannot work: Oracle has not published how its ciphers are applied to a trail"
	OldFormat   = "cannot work: the format before release 6 is not published"
	NoComments  = "cannot work: the layout of comment records is not published"
)

// Action is what a command does.
type Action func(*Call, syntax.Statement) error

// With makes an action of a function of parsed arguments, whose type is the grammar.
func With[G any](run func(*Call, *G) error) Action { return withGrammar(&syntax.Grammar[G]{}, run) }

// Browsing is With for a command that reads or moves the cursor.
func Browsing[G any](run func(*Browser, *G) error) Action {
	return With(func(c *Call, args *G) error { return run(c.browser(c), args) })
}

// BrowsingRaw is Browsing for a command that parses its arguments itself.
func BrowsingRaw(run func(*Browser, syntax.Statement) error) Action {
	return func(c *Call, statement syntax.Statement) error { return run(c.browser(c), statement) }
}

// Verbatim is With for arguments that go to another program, so that a last word ON is kept.
func Verbatim[G any](run func(*Call, *G) error) Action {
	return withGrammar(&syntax.Grammar[G]{Verbatim: true}, run)
}

func withGrammar[G any](grammar *syntax.Grammar[G], run func(*Call, *G) error) Action {
	return func(c *Call, statement syntax.Statement) error {
		args, err := grammar.Parse(statement)
		if err != nil {
			return err
		}
		return run(c, args)
	}
}

// NoArguments makes an action that takes no arguments. Like a [syntax.Grammar], it ignores a stray ON.
func NoArguments(run func(*Call) error) Action {
	return func(c *Call, statement syntax.Statement) error {
		if statement.Text != "" && !strings.EqualFold(statement.Text, "ON") {
			return syntax.Errorf("unexpected %s", syntax.Excerpt(statement.Text))
		}
		return run(c)
	}
}

// BrowsingWithNoArguments is NoArguments for a command that reads or moves the cursor.
func BrowsingWithNoArguments(run func(*Browser) error) Action {
	return NoArguments(func(c *Call) error { return run(c.browser(c)) })
}

// CountArg is the grammar of a number that may be left out.
type CountArg struct {
	N *syntax.Number `parser:"@@?"`
}

// TimeArg is the grammar of one time.
type TimeArg struct {
	Time syntax.Time `parser:"@@"`
}

// PathArg is the grammar of one path, which may hold blanks.
type PathArg struct {
	Path syntax.Rest `parser:"@@"`
}
