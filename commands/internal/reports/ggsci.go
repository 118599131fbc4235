package reports

import (
	"cmp"
	"fmt"

	"logdump/trail"
	"logdump/trail/ogg"
	"logdump/trail/ogg/info"
)

// The commands that reports offer for GGSCI and the Admin Client.

// anyGroup stands for a group whose name is not known.
const anyGroup = "<name>"

// alterCommand sets a Replicat or a pump to a position.
func alterCommand(kind ogg.Kind, group string, at trail.Position) string {
	return fmt.Sprintf("ALTER %s %s, EXTSEQNO %d, EXTRBA %d", kind, cmp.Or(group, anyGroup), at.Seqno, at.RBA)
}

// alterExtractCommands give a new primary Extract the checkpoints of those threads.
func alterExtractCommands(threads []info.Thread) (commands []string) {
	alter := func(prefix string, at info.LogPosition, thread int) {
		command := fmt.Sprintf("ALTER EXTRACT %s, %sEXTSEQNO %d, %sEXTRBA %d", anyGroup, prefix, at.Sequence, prefix, at.RBA)
		if len(threads) > 1 {
			command += fmt.Sprintf(", THREAD %d", thread)
		}
		commands = append(commands, command)
	}
	// The first sets the recovery checkpoint too, so the order matters.
	for _, t := range threads {
		alter("", t.Current, t.Number)
	}
	for _, t := range threads {
		alter("IO", t.Recovery, t.Number)
	}
	return commands
}
