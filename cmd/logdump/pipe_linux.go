package main

import "golang.org/x/sys/unix"

// enlargeStdoutPipe lets a chunk's output go into a pipe at once. Through the usual 64 KB, an export takes a quarter longer.
func enlargeStdoutPipe() {
	_, _ = unix.FcntlInt(uintptr(unix.Stdout), unix.F_SETPIPE_SZ, 1<<20) // it fails, harmlessly, on what is no pipe
}
