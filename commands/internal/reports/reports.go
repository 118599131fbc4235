// Package reports has the commands that answer a question about a trail, or
// write some of it out. Each has its grammar, its text and its columns here, and
// its logic under trail/query or trail/write.
package reports

import (
	"slices"

	"logdump/commands/internal/call"
)

// Groups returns the commands, in the order of HELP.
func Groups() []call.Group {
	return []call.Group{
		{Title: "Questions", Commands: []call.Command{infoCommand(), tablesCommand(), describeCommand(), rowCommand(), timelineCommand()}},
		{Title: "Transactions", Commands: slices.Concat(transactionCommands(), transactionsCommands(), pendingCommands())},
		{Title: "Reports", Commands: slices.Concat(countCommands(), balanceCommands(), verifyCommands())},
		{Title: "Processes", Commands: slices.Concat(diagnoseCommands(), cutoverCommands())},
		{Title: "Two trails", Commands: slices.Concat(compareCommands(), locateCommands())},
		{Title: "Write", Commands: slices.Concat(exportCommands(), saveCommands(), salvageCommands())},
	}
}
