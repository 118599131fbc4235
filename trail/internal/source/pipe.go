package source

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"

	"logdump/internal/osfile"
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
	earlier := p.pipes[path]
	if earlier != nil && (!isNamed || !earlier.copy.finished) {
		return earlier, nil
	}
	if p.pipes == nil {
		p.pipes = map[string]*Source{}
	}
	s = &Source{pool: p, path: path, holders: 1, copy: &copying{done: make(chan struct{})}}
	p.pipes[path] = s
	go func() {
		freeAll(p.finish(s, s.copyPipe()))
		close(s.copy.done)
	}()
	return s, earlier
}

func (s *Source) copyPipe() (err error) {
	file := os.Stdin
	if s.path != Stdin {
		if file, err = os.Open(s.path); err != nil {
			return osfile.Cause(err)
		}
		defer func() { _ = file.Close() }() // it was only read
	}
	if s.Info, err = file.Stat(); err != nil {
		return osfile.Cause(err)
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

func (p *Pool) finishedPipe(path string) *Source {
	s := p.pipe(path)
	if s == nil {
		return nil
	}
	select {
	case <-s.copy.done:
		return s
	default:
		s.Release()
		return nil
	}
}
