package source

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"
)

// Stdin stands in for the path of standard input. All other paths are absolute.
const Stdin = "standard input"

// IsPipe reports whether path is standard input, a FIFO or a shell's process substitution.
func IsPipe(path string) bool {
	if path == Stdin {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode()&fs.ModeNamedPipe != 0
}

// ReadPipe reads a pipe to its end, after which the pool knows its path as that
// of a file. Only a FIFO with a name can be filled again, and so is read anew.
//
// If ctx ends first, the reading goes on for the next call: to start in the
// middle would give wrong RBAs.
func (p *Pool) ReadPipe(ctx context.Context, path string) error {
	s, replaced := p.beginPipe(path)
	replaced.Release()
	return s.copy.wait(ctx)
}

func (p *Pool) beginPipe(path string) (s, replaced *Source) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	isNamed := path != Stdin && path != "/dev/stdin" && !strings.Contains(path, "/fd/")
	if s = p.pipes[path]; s != nil && (!isNamed || !s.copy.finished) {
		return s, nil
	}
	if p.pipes == nil {
		p.pipes = map[string]*Source{}
	}
	s, replaced = &Source{pool: p, path: path, holders: 1, copy: &copying{done: make(chan struct{})}}, s
	p.pipes[path] = s
	go func() {
		freeAll(p.finish(s, s.copyPipe()))
		close(s.copy.done)
	}()
	return s, replaced
}

func (s *Source) copyPipe() (err error) {
	file := os.Stdin
	if s.path != Stdin {
		if file, err = os.Open(s.path); err != nil {
			return WithoutPath(err)
		}
		defer func() { _ = file.Close() }() // it was only read
	}
	if s.Info, err = file.Stat(); err != nil {
		return WithoutPath(err)
	}
	if s.Info.Mode()&fs.ModeCharDevice != 0 {
		return errors.New("nothing is piped to it")
	}
	return s.fill(context.Background(), file, bufferSize, s.pool.newSpool())
}

// pipe holds what was read from that pipe, or returns nil.
func (p *Pool) pipe(path string) *Source {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	s := p.pipes[path]
	if s != nil {
		s.holders++
	}
	return s
}
