//go:build unix

package repl

import (
	"time"

	"golang.org/x/sys/unix"
)

// keysWaiting reports whether stdin has input, or gets some within that time.
func keysWaiting(within time.Duration) bool {
	for {
		var stdin unix.FdSet
		stdin.Set(unix.Stdin)
		// On macOS, poll does not work on a terminal.
		n, err := unix.Select(unix.Stdin+1, &stdin, nil, nil, new(unix.NsecToTimeval(within.Nanoseconds())))
		if err != unix.EINTR {
			return err == nil && n > 0
		}
	}
}
