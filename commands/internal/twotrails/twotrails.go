// Package twotrails is the commands that join a trail with a pump's copy of it.
package twotrails

import (
	"slices"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail"
)

// Groups returns the family's commands, in the order of HELP.
func Groups() []call.Group {
	return []call.Group{{Title: "Two trails", Commands: slices.Concat(compareCommands(), locateCommands())}}
}

func open(c *call.Call, path syntax.Path) (*trail.Trail, error) {
	t, err := trail.Open(c.Ctx, path.Value)
	if err == nil {
		c.NoteSkipped(t.Skipped)
		t.SetKeys(c.Decoding.Keys)
	}
	return t, err
}
