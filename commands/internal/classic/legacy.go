package classic

import (
	"fmt"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail"
)

// Legacy is the original's commands that are known by name only.
func Legacy() []call.Command {
	ignored := func(name string) call.Command {
		return call.Command{
			Names: name, Usage: []string{name}, Summary: "has no effect: it tunes the original's internals",
			Run: func(*call.Call, syntax.Statement) error { return nil },
		}
	}
	refused := func(name, why string) call.Command {
		return call.Command{Names: name, Usage: []string{name}, Summary: why, Run: func(_ *call.Call, s syntax.Statement) error {
			return fmt.Errorf("%s %s", strings.ToUpper(s.Name), why)
		}}
	}
	// onlyDefault accepts the setting that is in force anyway. Its role is SetsUp, as a script that asks for the other counts on it.
	onlyDefault := func(name, accepted, other, why string) call.Command {
		return call.Command{
			Names: name, Usage: []string{name + " " + accepted}, Role: call.SetsUp,
			Summary: fmt.Sprintf("%s has no effect; %s %s", accepted, other, why),
			Run: func(_ *call.Call, s syntax.Statement) error {
				words := strings.Fields(strings.ToUpper(s.Text))
				if len(words) == 0 {
					return nil
				}
				switch words[0] {
				case accepted:
					return nil
				case other:
					return fmt.Errorf("%s %s %s", name, other, why)
				}
				return syntax.Errorf("unexpected %s", syntax.Excerpt(s.Text))
			},
		}
	}
	commands := []call.Command{
		ignored("BIO"), ignored("HASHSTATS"), ignored("HASHCLEAR"), ignored("HASHRESET"),
		onlyDefault("TRAILFORMAT", "NEW", "OLD", call.OldFormat), onlyDefault("SAVEFILECOMMENT", "OFF", "ON", call.NoComments),
		onlyDefault("DECRYPT", "OFF", "ON", call.NoCiphers+"; "+trail.PlainCopyHint),
		onlyDefault("ENCRYPT", "OFF", "ON", call.NoCiphers),
		{
			Names: "NOTMF", Usage: []string{"NOTMF"}, Summary: "has no effect, nor has any name that starts so: it switches off what " + call.NonStopOnly,
			Run: func(c *call.Call, s syntax.Statement) error {
				c.Note("%s has no effect: it switches off what %s", strings.ToUpper(s.Name), call.NonStopOnly)
				return nil
			},
		},
		refused("OLDFORMAT", call.OldFormat), refused("COMMENT", call.NoComments),
		refused("DEBUG", "traces the original's internals, which this program does not have"),
		refused("COLUMNDATA", "is not supported: use DETAIL VALUES"),
	}
	for _, name := range []string{
		"ARGETNONDATACHANGES", "ARSTOPNONDATACHANGES", "BULKIOSTATS", "CALCTLFKEY", "DATAFILE", "ESBLOCK",
		"GGSAUDITREAD", "METADATA", "PRINTMXCOLUMNINFO", "TMF",
	} {
		commands = append(commands, refused(name, call.NonStopOnly))
	}
	return commands
}
