// Package twotrails is the commands that join a trail with a pump's copy of it.
package twotrails

import (
	"slices"

	"logdump/commands/internal/call"
)

// Groups returns the family's commands, in the order of HELP.
func Groups() []call.Group {
	return []call.Group{{Title: "Two trails", Commands: slices.Concat(compareCommands(), locateCommands())}}
}
