package trail

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"logdump/trail/internal/source"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// ErrStdinInUse is what Open and Find return for [Stdin] under [WithoutStdin].
var ErrStdinInUse = errors.New("standard input cannot hold both a trail and commands; give the commands with -c, as in logdump - -c count")

type stdinInUseKey struct{}

// WithoutStdin is for a program that reads its commands from standard input.
func WithoutStdin(ctx context.Context) context.Context {
	return context.WithValue(ctx, stdinInUseKey{}, true)
}

// readPipes returns the paths, with those of pipes as sources knows them.
func readPipes(ctx context.Context, typed []string) ([]string, error) {
	paths := slices.Clone(typed)
	for i, path := range typed {
		switch {
		case path != Stdin:
			path, _ = filepath.Abs(path) // series.Find reports a failure
		case ctx.Value(stdinInUseKey{}) != nil:
			return nil, ErrStdinInUse
		default:
			path = source.Stdin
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
