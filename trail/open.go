package trail

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"logdump/trail/internal/series"
	"logdump/trail/internal/source"
)

// sources serves all trails, as the temporary folder and standard input are the whole process's.
var sources source.Pool

// Open opens one file or pipe, or as one trail the series that a prefix such as
// "dirdat/aa", a folder or a wildcard names. It fails for a file that is not a trail.
func Open(ctx context.Context, path string, more ...string) (*Trail, error) {
	found, err := Find(ctx, append([]string{path}, more...)...)
	if err != nil {
		return nil, err
	}
	t := found.Trails[0]
	if len(found.Trails) > 1 {
		return nil, fmt.Errorf("%s and %s are not one run of one series, so they cannot be read as one trail",
			t.Paths()[0], found.Trails[1].Paths()[0])
	}
	t.Skipped = found.Skipped
	if t.IsSeries() {
		return t, nil
	}
	return t, Guard(func() error { return t.checkFirstFile(ctx) })
}

func (t *Trail) checkFirstFile(ctx context.Context) error {
	r := t.Reader(ctx, t.Start())
	defer r.Close()
	f, err := r.File()
	switch {
	case err != nil:
		return err
	case f.isOpaque():
		return f.wholeFault()
	case f.Size() == 0 && source.IsPipe(f.Path):
		return fmt.Errorf("%s: nothing came through the pipe", f.Path)
	case f.Size() == 0:
		return fmt.Errorf("%s: the file is empty", f.Path)
	case f.Header == nil && !f.ordered:
		return f.wholeFault()
	}
	return nil
}

// Found is what a list of paths stands for.
type Found struct {
	// Trails has one entry for each run of files of one series, and for each other file.
	Trails []*Trail
	// Skipped lists what a wildcard matched beside trail names, such as aa000012.bak.
	Skipped []string
}

// Find resolves paths, prefixes, folders and wildcards. One that matches nothing is
// an error. Pipes are read to their end. The files are not checked: a walk
// reports those that are not trails.
func Find(ctx context.Context, paths ...string) (Found, error) { return find(ctx, paths, false) }

// FindAll is Find, but a folder stands for every trail in it and its subfolders, or in those of
// a GoldenGate home's dirdat or a Microservices deployment's var/lib/data.
func FindAll(ctx context.Context, paths ...string) (Found, error) { return find(ctx, paths, true) }

func find(ctx context.Context, paths []string, wholeFolders bool) (Found, error) {
	paths, err := readPipes(ctx, paths)
	if err != nil {
		return Found{}, err
	}
	finder := series.Finder{Ctx: ctx, Header: headerSeqno, IsTrail: IsTrail, WholeFolders: wholeFolders}
	all, err := finder.Find(paths)
	found := Found{Skipped: finder.Skipped}
	for _, s := range all {
		found.Trails = append(found.Trails, &Trail{series: s, tables: newRegistry(), indexes: &indexCache{}})
	}
	return found, err
}

// Stdin is the path that stands for standard input.
const Stdin = "-"

// ErrStdinInUse is what Open and Find return for [Stdin] under [WithoutStdin].
var ErrStdinInUse = errors.New("standard input cannot hold both a trail and commands")

type stdinInUseKey struct{}

// WithoutStdin is for a program that reads its commands from standard input.
func WithoutStdin(ctx context.Context) context.Context {
	return context.WithValue(ctx, stdinInUseKey{}, true)
}

// readPipes returns the paths, with those of pipes as sources knows them.
func readPipes(ctx context.Context, typed []string) ([]string, error) {
	paths := slices.Clone(typed)
	for i, path := range typed {
		if path == Stdin {
			if ctx.Value(stdinInUseKey{}) != nil {
				return nil, ErrStdinInUse
			}
			path = source.Stdin
		} else {
			path, _ = filepath.Abs(path) // the Finder reports a failure
		}
		if !source.IsPipe(path) {
			continue
		}
		if err := sources.ReadPipe(ctx, path); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		paths[i] = path
	}
	return paths, nil
}
