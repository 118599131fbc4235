// Package filters is the commands that choose records for other commands.
package filters

import (
	"slices"

	"logdump/commands/internal/call"
)

// Groups returns the family's commands, in the order of HELP.
func Groups() []call.Group {
	return []call.Group{
		{Title: "Filter", Commands: slices.Concat(filterCommands(), whereCommands())},
	}
}
