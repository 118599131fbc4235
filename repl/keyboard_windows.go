package repl

import (
	"time"

	"golang.org/x/sys/windows"
)

// keysWaiting discards the console's input, and so reports none. Reading it
// could wait for ever, as it also holds events that are not keys.
func keysWaiting(time.Duration) bool {
	_ = windows.FlushConsoleInputBuffer(windows.Stdin) // fails only where there is no console
	return false
}
