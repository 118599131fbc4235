package source

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync"

	"logdump/internal/osfile"
)

// MaxCopies is how many copies a Pool keeps or makes ahead. It has more only while more are being read.
const MaxCopies = 4

// Shared serves all trails, as the temporary folder and standard input are the whole process's.
var Shared Pool

// Pool lets all who read a file share one Source, and keeps the last few copies
// for whoever comes next. The zero value is ready.
//
// Each Source counts its holders. A mapped file is let go with its last holder. A copy is
// costly to make, so it stays in copies until newer ones push it out, or its file changes;
// one that loses its last holder while it is being made is cancelled. Unmapping is slow,
// so the methods that lock return the sources that are now unused, for the caller to free.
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
		if err == nil {
			err = s.copy.wait(ctx)
		}
		if err == nil {
			return s, nil
		}
		s.Release()
		if !lacksRoom(err) || !p.dropUnused() {
			return nil, err
		}
	}
}

// Prepare starts to unpack a file that will soon be opened, or returns nil if there are copies enough.
// The result is only to be released, which cancels the work if nobody else holds it. Open gives the bytes.
func (p *Pool) Prepare(path string) *Source {
	s, _ := p.begin(path, true) // Open will report any error
	return s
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
	file, err := osfile.Open(path)
	if err != nil {
		return nil, osfile.Cause(err)
	}
	s, err := p.mapOrCopy(path, file, ahead)
	return s, osfile.Cause(err)
}

// mapOrCopy takes the file over. With ahead, it returns nil if there are copies enough.
func (p *Pool) mapOrCopy(path string, file *os.File, ahead bool) (*Source, error) {
	info, err := file.Stat()
	if err != nil {
		_ = file.Close() // it was only read
		return nil, err
	}
	s := &Source{pool: p, path: path, holders: 1, Info: info}
	packed := compressionOfFile(file).isReadable()
	if !packed && !p.refusesToMap {
		if info.Size() > 0 {
			s.Data, err = mapFile(file, info.Size())
			s.mapped = err == nil
		}
		if err == nil {
			s.file = file
			p.mutex.Lock()
			defer p.mutex.Unlock()
			p.register(s)
			return s, nil
		}
		if errors.Is(err, errNoAddressSpace) { // a copy would need as much
			_ = file.Close()
			return nil, err
		}
	}
	started, unused := p.startCopy(s, file, packed, ahead)
	freeAll(unused)
	if started != s {
		_ = file.Close()
	}
	return started, nil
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

// startCopy returns s, or the same copy that another goroutine has begun, or nil if it is asked for ahead and there are copies enough.
func (p *Pool) startCopy(s *Source, file *os.File, packed, ahead bool) (started *Source, unused []*Source) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if other := p.holdCurrent(s.path, s.Info); other != nil {
		return other, nil
	}
	if ahead && p.count((*Source).isBusy) >= MaxCopies {
		return nil, nil
	}
	// A plain file that has grown takes over its earlier copy, so that only the new bytes are copied.
	to := p.newSpool()
	if earlier := p.latest[s.path]; !packed && earlier.canGrowInto(s) {
		to.file = earlier.file
		to.size = int64(len(earlier.Data))
		earlier.file = nil // its mapping stays valid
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
	if s == nil || s.copy == nil {
		return false
	}
	isPlainOnDisk := s.copy.finished && !s.copy.packed && s.file != nil
	return isPlainOnDisk && os.SameFile(s.Info, later.Info) && s.Info.Size() < later.Info.Size()
}

func (p *Pool) finish(s *Source, err error) (unused []*Source) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	s.copy.finished, s.copy.err = true, err
	// A file that is too large will stay so, and that error is kept. After any other, the next Open tries again.
	if err != nil && !errors.Is(err, errTooLarge) {
		p.forget(s)
	}
	return p.trim(MaxCopies)
}

// drop takes one holder from s.
func (p *Pool) drop(s *Source) (unused []*Source) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	s.holders--
	if s.holders > 0 {
		return nil
	}
	i := slices.Index(p.copies, s)
	if i < 0 { // no copy of a file, so not worth keeping
		p.forget(s)
		return []*Source{s}
	}
	if !s.copy.finished {
		s.copy.cancel()
		p.forget(s)
	}
	p.copies = append(slices.Delete(p.copies, i, i+1), s) // it is now the one used last
	return p.trim(MaxCopies)
}

func (p *Pool) forget(s *Source) {
	if p.latest[s.path] == s {
		delete(p.latest, s.path)
	}
}

func (p *Pool) count(is func(*Source) bool) (copies int) {
	for _, s := range p.copies {
		if is(s) {
			copies++
		}
	}
	return copies
}

// isBusy reports whether a copy is being made, or read from disk. Those in memory do not count: a scan of small files holds many.
func (s *Source) isBusy() bool { return !s.copy.finished || s.holders > 0 && s.mapped }

func (s *Source) isUnused() bool { return s.holders == 0 && s.copy.finished }

// trim takes out the unused copies that are out of date, and the oldest of those beyond keep.
func (p *Pool) trim(keep int) (unused []*Source) {
	excess := p.count((*Source).isBusy) + p.count((*Source).isUnused) - keep
	p.copies = slices.DeleteFunc(p.copies, func(s *Source) bool {
		isWorthKeeping := excess <= 0 && p.latest[s.path] == s
		if !s.isUnused() || isWorthKeeping {
			return false
		}
		p.forget(s)
		unused = append(unused, s)
		excess--
		return true
	})
	return unused
}

// dropUnused frees all unused copies, and reports whether that has made room on disk and in the address space.
func (p *Pool) dropUnused() bool {
	p.mutex.Lock()
	unused := p.trim(0)
	p.mutex.Unlock()
	freeAll(unused)
	return slices.ContainsFunc(unused, func(s *Source) bool { return s.mapped })
}
