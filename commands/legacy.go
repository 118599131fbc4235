package commands

import (
	"fmt"
	"strings"

	"logdump/commands/syntax"
)

// Why a command or an option of the original is refused.
const (
	nonStopOnly = "exists only for HP NonStop"
	noCiphers   = "cannot work: Oracle has not published how its ciphers are applied to a trail"
	oldFormat   = "cannot work: the format before release 6 is not published"
	noComments  = "cannot work: the layout of comment records is not published"
)

// legacyCommands is the original's commands that are known by name only.
func legacyCommands() []command {
	ignored := func(name string) command {
		return command{
			names: []string{name}, usage: []string{name}, summary: "has no effect: it tunes the original's internals",
			run: func(*Session, syntax.Statement) error { return nil },
		}
	}
	refused := func(name, why string) command {
		return command{names: []string{name}, usage: []string{name}, summary: why, run: func(_ *Session, s syntax.Statement) error {
			return fmt.Errorf("%s %s", strings.ToUpper(s.Name), why)
		}}
	}
	// onlyDefault accepts the setting that is in force anyway. Refusing the other leaves the decoding in doubt.
	onlyDefault := func(name, accepted, other, why string) command {
		return command{
			names: []string{name}, usage: []string{name + " " + accepted}, role: steers,
			summary: fmt.Sprintf("%s has no effect; %s %s", accepted, other, why),
			run: func(_ *Session, s syntax.Statement) error {
				switch words := append(strings.Fields(strings.ToUpper(s.Text)), accepted); words[0] {
				case accepted:
					return nil
				case other:
					return fmt.Errorf("%s %s %s", name, other, why)
				}
				return syntax.Errorf("unexpected %s", syntax.Excerpt(s.Text))
			},
		}
	}
	commands := []command{
		ignored("BIO"), ignored("HASHSTATS"), ignored("HASHCLEAR"), ignored("HASHRESET"),
		onlyDefault("TRAILFORMAT", "NEW", "OLD", oldFormat), onlyDefault("SAVEFILECOMMENT", "OFF", "ON", noComments),
		onlyDefault("DECRYPT", "OFF", "ON", noCiphers), onlyDefault("ENCRYPT", "OFF", "ON", noCiphers),
		refused("OLDFORMAT", oldFormat), refused("COMMENT", noComments),
		refused("DEBUG", "traces the original's internals, which this program does not have"),
		refused("COLUMNDATA", "is not supported: use DETAIL VALUES"),
	}
	for _, name := range []string{
		"ARGETNONDATACHANGES", "ARSTOPNONDATACHANGES", "BULKIOSTATS", "CALCTLFKEY", "DATAFILE", "ESBLOCK",
		"GGSAUDITREAD", "METADATA", "PRINTMXCOLUMNINFO", "TMF",
	} {
		commands = append(commands, refused(name, nonStopOnly))
	}
	return commands
}
