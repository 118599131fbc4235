// Package source finds the files of a trail, and gives their bytes.
//
// A [Series] knows which files belong together, in what order, and which are missing. A [Source] is
// the bytes of one file, as memory that never changes and that any number of goroutines can hold.
// A plain file is mapped. What cannot be (a compressed file, a pipe, a file on
// a file system that refuses) is first copied, to memory if it is small and
// else to a temporary file without a name.
package source

import (
	"context"
	"errors"
	"io/fs"
	"os"
)

// Source is what a file held when it was opened. A file that has grown is another Source.
type Source struct {
	Data []byte
	// Info describes the file as it is on disk, compressed or not.
	Info fs.FileInfo
	// Fault says why Data is not all that a compressed file should hold, or is nil.
	Fault error

	pool    *Pool
	path    string
	mapped  bool
	file    *os.File // what is mapped: the file itself, or its copy
	copy    *copying // nil if it is the file itself
	holders int      // guarded by the pool
}

func (s *Source) isCurrent(info fs.FileInfo) bool {
	if !os.SameFile(s.Info, info) || s.Info.Size() != info.Size() {
		return false
	}
	// A mapping shows what is overwritten, and a copy does not.
	return s.copy == nil || s.Info.ModTime().Equal(info.ModTime())
}

// Latest returns what the file holds now, which may be s itself. It must be
// released too. A file that was purged or archived meanwhile is read to its end.
func (s *Source) Latest(ctx context.Context) (*Source, error) {
	info, err := os.Stat(s.path)
	if err == nil && s.isCurrent(info) {
		return s.Hold(), nil
	}
	// On Windows, a file that is deleted while it is open may keep its name, and deny all access.
	if (errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)) && s.isComplete() {
		return s.Hold(), nil
	}
	latest, err := s.pool.Open(ctx, s.path)
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("it was written to and removed while it was being read")
	}
	return latest, err
}

// isComplete reports whether s has all of a file that has lost its name.
func (s *Source) isComplete() bool {
	if s.copy != nil {
		_, _, err := Locate(s.path) // only another form of the file, such as its archive, could hold more
		return err != nil
	}
	info, err := s.file.Stat()
	return err == nil && info.Size() == s.Info.Size()
}

// Hold keeps the bytes valid until one more Release. A nil Source has none.
func (s *Source) Hold() *Source {
	if s != nil {
		s.pool.mutex.Lock()
		defer s.pool.mutex.Unlock()
		s.holders++
	}
	return s
}

// Release lets the file go once nobody holds it.
func (s *Source) Release() {
	if s != nil {
		freeAll(s.pool.drop(s))
	}
}

func freeAll(sources []*Source) {
	for _, s := range sources {
		if s.mapped {
			_ = unmap(s.Data) // fails only for an address that is not mapped
		}
		if s.file != nil {
			_ = s.file.Close() // nothing in it is to last
		}
	}
}
