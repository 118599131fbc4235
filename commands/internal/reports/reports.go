// Package reports has the commands that answer a question about a trail, or
// write some of it out. Each has its grammar, its text and its columns here, and
// its logic under trail/query or trail/write.
package reports

import "logdump/commands/internal/call"

// Groups returns the commands, in the order of HELP.
func Groups() []call.Group {
	return []call.Group{
		{Title: "Questions", Commands: []call.Command{infoCommand(), tablesCommand(), describeCommand(), rowCommand(), timelineCommand()}},
		{Title: "Transactions", Commands: []call.Command{transactionCommand(), transactionsCommand(), pendingCommand()}},
		{Title: "Reports", Commands: []call.Command{countCommand(), balanceCommand(), verifyCommand()}},
		{Title: "Processes", Commands: []call.Command{diagnoseCommand(), cutoverCommand()}},
		{Title: "Two trails", Commands: []call.Command{compareCommand(), locateCommand()}},
		{Title: "Write", Commands: []call.Command{exportCommand(), saveCommand(), salvageCommand()}},
	}
}
