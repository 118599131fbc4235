package source

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync"
)

// MaxCopies is how many copies a Pool keeps or makes ahead. Only those that are being read can add to it.
const MaxCopies = 4

// Pool lets all who read a file share one Source, and keeps the last few copies
// for whoever comes next. The zero value is ready.
type Pool struct {
	mutex  sync.Mutex
	latest map[string]*Source
	copies []*Source // of files; the one used last is at the end
	pipes  map[string]*Source

	// Tests set these.
	limit        int64
	refusesToMap bool
}

// Open returns what the file at path holds now, in whichever form it is on
// disk. It must be released. An error does not name the path.
func (p *Pool) Open(ctx context.Context, path string) (*Source, error) {
	for {
		s, err := p.begin(path, false)
		if err != nil {
			return nil, err
		}
		if err = s.copy.wait(ctx); err == nil {
			return s, nil
		}
		s.Release()
		if !errors.Is(err, errNoRoom) || !p.dropUnused() {
			return nil, err
		}
	}
}

// Prepare starts to unpack a file that will soon be opened, unless there are
// copies enough. Calling done ends the interest in it, and with that the work.
func (p *Pool) Prepare(path string) (done func(), started bool) {
	s, _ := p.begin(path, true) // Open reports it
	return s.Release, s != nil
}

// begin returns a Source whose copy may still be in the making.
func (p *Pool) begin(path string, ahead bool) (*Source, error) {
	if s := p.pipe(path); s != nil {
		return s, nil
	}
	path, info, err := Locate(path)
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
	s := &Source{pool: p, path: path, holders: 1}
	if s.Info, err = file.Stat(); err != nil {
		_ = file.Close() // nothing was written
		return nil, WithoutPath(err)
	}
	packed := formatOfFile(file).isReadable()
	if !packed && p.mapInto(s, file) {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.register(s)
		return s, nil
	}
	started, unused := p.startCopy(s, file, packed, ahead)
	if freeAll(unused); started != s {
		_ = file.Close() // nothing was written
	}
	return started, nil
}

func (p *Pool) mapInto(s *Source, file *os.File) bool {
	if s.Info.Size() > 0 && (p.refusesToMap || s.mapAll(file, s.Info.Size()) != nil) {
		return false
	}
	s.file = file
	return true
}

func (s *Source) mapAll(file *os.File, size int64) (err error) {
	s.Data, err = mapFile(file, size)
	s.mapped = err == nil
	return err
}

func (p *Pool) share(path string, info fs.FileInfo) *Source {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.holdCurrent(path, info)
}

func (p *Pool) holdCurrent(path string, info fs.FileInfo) *Source {
	s := p.latest[path]
	if s == nil || !s.isCurrent(info) {
		return nil
	}
	s.holders++
	return s
}

func (p *Pool) register(s *Source) {
	if p.latest == nil {
		p.latest = map[string]*Source{}
	}
	p.latest[s.path] = s
}

// startCopy returns s, or the same copy that another goroutine has begun, or nil if it can wait.
func (p *Pool) startCopy(s *Source, file *os.File, packed, ahead bool) (started *Source, unused []*Source) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if other := p.holdCurrent(s.path, s.Info); other != nil {
		return other, nil
	}
	if ahead && p.countCopies(false) >= MaxCopies {
		return nil, nil
	}
	to := p.newSpool()
	if earlier := p.latest[s.path]; !packed && earlier.canGrowInto(s) {
		to.file, to.size, earlier.file = earlier.file, int64(len(earlier.Data)), nil // its mapping stays valid
	}
	ctx, cancel := context.WithCancel(context.Background())
	s.copy = &copying{done: make(chan struct{}), cancel: cancel, packed: packed}
	p.register(s)
	p.copies = append(p.copies, s)
	go func() {
		err := s.copyFile(ctx, file, to)
		_ = file.Close() // it was only read
		freeAll(p.finish(s, err))
		close(s.copy.done)
	}()
	return s, p.trim(MaxCopies)
}

func (p *Pool) newSpool() *spool { return &spool{limit: cmp.Or(p.limit, maxSize)} }

// canGrowInto reports whether s is the finished copy, on disk, of a shorter state of the same plain file.
func (s *Source) canGrowInto(later *Source) bool {
	return s != nil && s.copy != nil && s.copy.finished && !s.copy.packed && s.file != nil &&
		os.SameFile(s.Info, later.Info) && s.Info.Size() < later.Info.Size()
}

func (p *Pool) finish(s *Source, err error) (unused []*Source) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	s.copy.finished, s.copy.err = true, err
	// A file stays too large, but other failures may pass.
	if err != nil && !errors.Is(err, errTooLarge) {
		p.forget(s)
	}
	return p.trim(MaxCopies)
}

func (p *Pool) drop(s *Source) (unused []*Source) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if s.holders--; s.holders > 0 {
		return nil
	}
	i := slices.Index(p.copies, s)
	if i < 0 {
		p.forget(s)
		return []*Source{s}
	}
	if !s.copy.finished {
		s.copy.cancel()
		p.forget(s)
	}
	p.copies = append(slices.Delete(p.copies, i, i+1), s)
	return p.trim(MaxCopies)
}

func (p *Pool) forget(s *Source) {
	if p.latest[s.path] == s {
		delete(p.latest, s.path)
	}
}

// countCopies leaves out those that are being read from memory: a scan of small files holds many.
func (p *Pool) countCopies(unusedToo bool) (n int) {
	for _, s := range p.copies {
		if s.isUnused() && unusedToo || !s.copy.finished || s.holders > 0 && s.mapped {
			n++
		}
	}
	return n
}

func (s *Source) isUnused() bool { return s.holders == 0 && s.copy.finished }

// trim takes out the unused copies that are out of date, and the oldest of those beyond keep.
func (p *Pool) trim(keep int) (unused []*Source) {
	excess := p.countCopies(true) - keep
	p.copies = slices.DeleteFunc(p.copies, func(s *Source) bool {
		if !s.isUnused() || excess <= 0 && p.latest[s.path] == s {
			return false
		}
		p.forget(s)
		unused, excess = append(unused, s), excess-1
		return true
	})
	return unused
}

// dropUnused reports whether that has made room on disk.
func (p *Pool) dropUnused() bool {
	p.mutex.Lock()
	unused := p.trim(0)
	p.mutex.Unlock()
	freeAll(unused)
	return slices.ContainsFunc(unused, func(s *Source) bool { return s.mapped })
}
