// Package tools is the commands that need no trail.
package tools

import (
	"slices"

	"logdump/commands/internal/call"
)

// Groups returns the family's commands, in the order of HELP.
func Groups() []call.Group {
	return []call.Group{
		{Title: "System", Commands: slices.Concat(logCommands(), systemCommands())},
		{Title: "Calculators", Commands: calculatorCommands()},
	}
}
