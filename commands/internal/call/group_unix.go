//go:build unix

package call

import (
	"io/fs"
	"os"
	"syscall"
)

// keepGroup gives a file the group of another, and reports whether that worked.
func keepGroup(path string, old fs.FileInfo) bool {
	stat, ok := old.Sys().(*syscall.Stat_t)
	return ok && os.Chown(path, -1, int(stat.Gid)) == nil
}
