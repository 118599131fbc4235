// Package browse is the commands that open a trail, move the cursor and show records.
package browse

import (
	"slices"

	"logdump/commands/internal/call"
)

// Groups returns the family's commands, in the order of HELP.
func Groups() []call.Group {
	return []call.Group{
		{Title: "Move", Commands: slices.Concat(openCommands(), positionCommands(), beginCommands())},
		{Title: "Read", Commands: slices.Concat(nextCommands(), listCommands(), followCommands(), dumpCommands())},
		{Title: "Search", Commands: scanCommands()},
	}
}
