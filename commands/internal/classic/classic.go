// Package classic has the commands that work as the original logdump does: those
// that move the cursor and show records, the filter, the switches and the calculators.
package classic

import (
	"slices"

	"logdump/commands/internal/call"
)

// BrowseGroups returns the commands that go through a trail, in the order of HELP.
func BrowseGroups() []call.Group {
	return []call.Group{
		{Title: "Move", Commands: slices.Concat(openCommands(), positionCommands(), beginCommands())},
		{Title: "Read", Commands: slices.Concat(nextCommands(), listCommands(), followCommands(), dumpCommands())},
		{Title: "Search", Commands: scanCommands()},
		{Title: "Filter", Commands: slices.Concat(filterCommands(), whereCommands())},
	}
}

// SettingGroups returns the commands that set how records are read and shown.
func SettingGroups() []call.Group {
	return []call.Group{
		{Title: "Settings", Commands: slices.Concat(displayCommands(), zoneCommands(), showCommands())},
		{Title: "Decoding", Commands: slices.Concat(decodingCommands(), ebcdicCommands())},
	}
}

// ToolGroups returns the commands that need no trail.
func ToolGroups() []call.Group {
	return []call.Group{
		{Title: "System", Commands: slices.Concat(logCommands(), systemCommands())},
		{Title: "Calculators", Commands: calculatorCommands()},
	}
}
