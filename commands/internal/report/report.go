// Package report is the commands that sum a trail up, and leave the cursor where it is.
package report

import (
	"slices"

	"logdump/commands/internal/call"
)

// Groups returns the family's commands, in the order of HELP.
func Groups() []call.Group {
	return []call.Group{
		{Title: "Transactions", Commands: slices.Concat(transactionCommands(), transactionsCommands(), pendingCommands())},
		{Title: "Reports", Commands: slices.Concat(countCommands(), balanceCommands(), verifyCommands())},
	}
}
