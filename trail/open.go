package trail

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"logdump/trail/internal/source"
)

// Open opens one file or pipe, or as one trail the series that a prefix such as
// "dirdat/aa", a folder or a wildcard names. It fails for a file that is not a trail.
func Open(ctx context.Context, path string, more ...string) (*Trail, error) {
	trails, skipped, err := Find(ctx, append([]string{path}, more...)...)
	if err != nil {
		return nil, err
	}
	t := trails[0]
	if len(trails) > 1 {
		return nil, fmt.Errorf("%s and %s are not one run of one series, so they cannot be read as one trail",
			t.Paths()[0], trails[1].Paths()[0])
	}
	t.Skipped = skipped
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
	case f.Header == nil && !f.hasOrder:
		return f.wholeFault()
	}
	return nil
}

// Find resolves paths, prefixes, folders and wildcards into a trail for each run of files of one series, and
// for each other file. A path that matches nothing is an error. Pipes are read to their end. The files are not
// checked: a walk reports those that are not trails. Skipped is what a wildcard matched besides, such as aa000012.bak.
func Find(ctx context.Context, paths ...string) (trails []*Trail, skipped []string, err error) {
	return find(ctx, paths, false)
}

// FindAll is Find, but a folder stands for every trail in it and its subfolders, or in those of
// a GoldenGate home's dirdat or a Microservices deployment's var/lib/data.
func FindAll(ctx context.Context, paths ...string) (trails []*Trail, skipped []string, err error) {
	return find(ctx, paths, true)
}

func find(ctx context.Context, paths []string, wholeFolders bool) (trails []*Trail, skipped []string, err error) {
	paths, err = readPipes(ctx, paths)
	if err != nil {
		return nil, nil, err
	}
	found, skipped, err := source.Find(ctx, paths, wholeFolders)
	for _, s := range found {
		trails = append(trails, &Trail{series: s, tables: newRegistry(), indexes: &indexCache{}})
	}
	return trails, skipped, err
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

// readPipes returns the paths, with those of pipes as package source knows them.
func readPipes(ctx context.Context, typed []string) ([]string, error) {
	paths := slices.Clone(typed)
	for i, path := range typed {
		if path == Stdin {
			if ctx.Value(stdinInUseKey{}) != nil {
				return nil, ErrStdinInUse
			}
			path = source.Stdin
		} else {
			path, _ = filepath.Abs(path) // source.Find reports a failure
		}
		if !source.IsPipe(path) {
			continue
		}
		if err := source.Shared.ReadPipe(ctx, path); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		paths[i] = path
	}
	return paths, nil
}
