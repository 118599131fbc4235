//go:build unix

package source

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

func mapFile(file *os.File, size int64) ([]byte, error) {
	data, err := unix.Mmap(int(file.Fd()), 0, int(size), unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		// FUSE with direct_io, as DBFS is mounted, allows only this kind.
		data, err = unix.Mmap(int(file.Fd()), 0, int(size), unix.PROT_READ, unix.MAP_PRIVATE)
	}
	if err == unix.ENOMEM {
		return nil, errNoAddressSpace
	}
	return data, err
}

// mapZeros puts the system's one page of zeros behind a part of a mapping, which must start at a page.
// Where the system refuses, the file's own zeros are read.
func mapZeros(part []byte) {
	const flags = unix.MAP_PRIVATE | unix.MAP_ANON | unix.MAP_FIXED
	_, _ = unix.MmapPtr(-1, 0, unsafe.Pointer(&part[0]), uintptr(len(part)), unix.PROT_READ, flags)
}

func unmap(data []byte) error { return unix.Munmap(data) }
