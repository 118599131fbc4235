// Package source gives the bytes of a file, as memory that never changes and
// that any number of goroutines can hold.
package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
)

// Source is what a file held when it was opened. A file that has grown is another Source.
type Source struct {
	Data []byte
	Info fs.FileInfo

	pool    *Pool
	path    string
	file    *os.File
	holders int // guarded by the pool
}

// Pool lets all who read a file at the same time share one Source. The zero value is ready.
type Pool struct {
	mutex sync.Mutex
	held  map[string]*Source
}

// Open returns what the file at path holds now. It must be released. An error does not name the path.
func (p *Pool) Open(_ context.Context, path string) (*Source, error) {
	info, err := statRegular(path)
	if err != nil {
		return nil, err
	}
	if s := p.share(path, info); s != nil {
		return s, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, WithoutPath(err)
	}
	s := &Source{pool: p, path: path, file: file, holders: 1}
	if s.Info, err = file.Stat(); err == nil && s.Info.Size() > 0 {
		s.Data, err = mapFile(file, s.Info.Size())
	}
	if err != nil {
		_ = file.Close() // nothing was written
		return nil, fmt.Errorf("cannot map the file: %w", WithoutPath(err))
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.held == nil {
		p.held = map[string]*Source{}
	}
	p.held[path] = s
	return s, nil
}

func (p *Pool) share(path string, info fs.FileInfo) *Source {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	s := p.held[path]
	if s == nil || !s.isCurrent(info) {
		return nil
	}
	s.holders++
	return s
}

func (s *Source) isCurrent(info fs.FileInfo) bool {
	return os.SameFile(s.Info, info) && s.Info.Size() == info.Size()
}

// Latest returns what the file holds now, which may be s itself. It must be
// released too. A file that was purged meanwhile is read to its end.
func (s *Source) Latest(ctx context.Context) (*Source, error) {
	latest, err := s.pool.Open(ctx, s.path)
	if !errors.Is(err, fs.ErrNotExist) {
		return latest, err
	}
	if info, err := s.file.Stat(); err == nil && s.isCurrent(info) {
		return s.Hold(), nil
	}
	return nil, errors.New("it was written to and removed while it was being read")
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
	if s == nil || !s.pool.drop(s) {
		return
	}
	if s.Data != nil {
		_ = unmap(s.Data) // fails only for an address that is not mapped
	}
	_ = s.file.Close() // nothing was written
}

func (p *Pool) drop(s *Source) (last bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	s.holders--
	if s.holders == 0 && p.held[s.path] == s {
		delete(p.held, s.path)
	}
	return s.holders == 0
}

// ReadStart returns up to n bytes from the start of a file, or none if it cannot be read.
func ReadStart(path string, n int) []byte {
	if _, err := statRegular(path); err != nil {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }() // it was only read
	start := make([]byte, n)
	n, _ = file.ReadAt(start, 0) // a short read is judged by what it holds
	return start[:n]
}

// statRegular comes before opening, which would block on a named pipe.
func statRegular(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, WithoutPath(err)
	case info.IsDir():
		return nil, errors.New("not a trail but a directory")
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file; copy it into one first")
	}
	return info, nil
}

// WithoutPath returns the cause of a failed system call, for a message that names the file itself.
func WithoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
