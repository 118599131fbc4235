// Package osfile hides how Windows and Unix differ about files: who may read a
// new one, whether an open one can be deleted, and whether case matters in a name.
package osfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Same reports whether two paths lead to one file, by any name or link.
func Same(a, b string) bool {
	infoA, err := os.Stat(a)
	if err != nil {
		return false
	}
	infoB, err := os.Stat(b)
	return err == nil && os.SameFile(infoA, infoB)
}

// IgnoresCase reports whether the file at path answers to its name in upper and lower case alike.
// It asks the file system, as macOS and Windows can have both kinds, and so can a mount on Linux.
func IgnoresCase(path string) bool {
	folder, name := filepath.Split(path)
	return Same(folder+strings.ToUpper(name), folder+strings.ToLower(name))
}

// Cause returns why a system call failed, for a message that names the file itself.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// IsFolder reports whether a path leads to a folder.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
