//go:build unix

package osfile

import (
	"os"
	"syscall"
)

// Open opens a file for reading. Others can still write, rename and delete it.
// Unlike os.Open, it does not try to set the file up for polling, which takes longer than reading a trail's header.
func Open(path string) (*os.File, error) {
	for {
		fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
		if err == nil {
			return os.NewFile(uintptr(fd), path), nil
		}
		if err != syscall.EINTR {
			return nil, &os.PathError{Op: "open", Path: path, Err: err}
		}
	}
}

// Create makes a file that only its owner can read. It fails if there is one.
func Create(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
}

// Append opens a file for writing at its end. If it is new, only its owner can read it.
func Append(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}

// MakePrivate takes from all but its owner the right to use a regular file.
func MakePrivate(file *os.File) error {
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Mode()&0o077 == 0 {
		return err
	}
	return file.Chmod(0o600)
}

// Mkdir makes a folder whose files only its owner can read.
func Mkdir(path string) error { return os.Mkdir(path, 0o700) }

// CreateTemp makes a file in the temporary folder that is gone however the program ends.
func CreateTemp() (*os.File, error) {
	file, err := os.CreateTemp("", "logdump")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		_ = file.Close() // nothing was written
		return nil, err
	}
	return file, nil
}

// TempVariable is the environment variable that names the temporary folder.
const TempVariable = "TMPDIR"

// CopyAccess gives the file at path the access rights of the file old, which it is to replace.
func CopyAccess(path, old string) error {
	info, err := os.Stat(old)
	if err != nil {
		return err
	}
	mode := info.Mode().Perm()
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok || os.Chown(path, -1, int(stat.Gid)) != nil {
		mode &^= 0o070 // those rights were meant for another group
	}
	return os.Chmod(path, mode)
}
