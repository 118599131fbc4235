//go:build unix

package source

import (
	"os"

	"golang.org/x/sys/unix"
)

// tempVariable names the temporary folder.
const tempVariable = "TMPDIR"

func mapFile(file *os.File, size int64) ([]byte, error) {
	data, err := unix.Mmap(int(file.Fd()), 0, int(size), unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		// FUSE with direct_io, as DBFS is mounted, allows only this kind.
		return unix.Mmap(int(file.Fd()), 0, int(size), unix.PROT_READ, unix.MAP_PRIVATE)
	}
	return data, nil
}

func unmap(data []byte) error { return unix.Munmap(data) }

// createTemp returns a file that has no name, so that it is gone however the program ends.
func createTemp() (*os.File, error) {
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
