// Package settings is the commands that set and show how records are read and displayed.
package settings

import (
	"slices"

	"logdump/commands/internal/call"
)

// Groups returns the family's commands, in the order of HELP.
func Groups() []call.Group {
	return []call.Group{
		{Title: "Settings", Commands: slices.Concat(displayCommands(), zoneCommands(), showCommands())},
		{Title: "Decoding", Commands: slices.Concat(decodingCommands(), ebcdicCommands())},
	}
}
