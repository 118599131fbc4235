// Package write is the commands that write changes or records out.
package write

import (
	"slices"

	"logdump/commands/internal/call"
)

// Groups returns the family's commands, in the order of HELP.
func Groups() []call.Group {
	return []call.Group{
		{Title: "Write", Commands: slices.Concat(exportCommands(), saveCommands(), salvageCommands())},
	}
}
