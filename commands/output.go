package commands

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"logdump/commands/syntax"
	"logdump/trail"
)

// outputFile is a file to be written from trails.
type outputFile struct {
	path    string
	replace bool
	sources []string
}

// write is the one way in which results reach a file: under a temporary name,
// synced, then renamed. So the target is complete or untouched.
func (s *Session) write(target outputFile, fill func(*os.File) error) (err error) {
	if resolved, err := filepath.EvalSymlinks(target.path); err == nil {
		target.path = resolved
	}
	mode, err := s.checkTarget(target)
	if err != nil {
		return err
	}
	dir, name := filepath.Split(target.path)
	file, err := os.OpenFile(fmt.Sprintf("%s.%.100s.%08x.tmp", dir, name, rand.Uint32()), os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return writeError(target.path, err)
	}
	defer func() {
		// Also after a fault in a mapping. Both fail, harmlessly, once the file is renamed.
		_, _ = file.Close(), os.Remove(file.Name())
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == file.Name() {
			err = writeError(target.path, pathErr)
		}
	}()
	if err := fill(file); err != nil {
		return err
	}
	if err := cmp.Or(file.Sync(), file.Close(), s.ctx.Err()); err != nil {
		return err
	}
	if _, err := s.checkTarget(target); err != nil { // another program may have made it meanwhile
		return err
	}
	return os.Rename(file.Name(), target.path)
}

// targetPath returns the absolute path of a file to be written.
func targetPath(typed syntax.Path) (string, error) {
	if _, name := filepath.Split(typed.Value); name == "" {
		return "", fmt.Errorf("%s names a directory, not a file", typed.Value)
	}
	return filepath.Abs(typed.Value)
}

func writeError(path string, err error) error {
	return fmt.Errorf("cannot write %s: %w", path, cmp.Or(errors.Unwrap(err), err))
}

// checkTarget returns the mode for the new file: readable by others only if every source is.
func (s *Session) checkTarget(target outputFile) (fs.FileMode, error) {
	mode := fs.FileMode(0o666)
	restrict := func(info fs.FileInfo) {
		if info.Mode()&0o044 != 0o044 {
			mode = 0o600 // the source's group may not be ours
		}
	}
	existing, err := os.Stat(target.path)
	for _, path := range target.sources {
		if source, err := os.Stat(path); err == nil {
			restrict(source)
		}
	}
	if s.trail != nil {
		target.sources = slices.Concat(target.sources, s.trail.Paths())
	}
	switch isTarget := func(path string) bool { return trail.SameFile(path, target.path) }; {
	case err != nil:
		return mode, nil
	case !existing.Mode().IsRegular():
		return 0, fmt.Errorf("%s is not a regular file", target.path)
	case slices.ContainsFunc(target.sources, isTarget) || s.script.isObeying(target.path):
		return 0, fmt.Errorf("%s is being read, so it cannot be the target", target.path)
	case s.streams.isLog(target.path):
		return 0, fmt.Errorf("%s is the open log", target.path)
	case !target.replace:
		return 0, fmt.Errorf("%s exists; add ! to replace it", target.path)
	}
	restrict(existing)
	return mode, nil
}

// refuseTrail keeps text out of a trail, and out of a name that would make it part of one.
func refuseTrail(path string) error {
	if trail.IsTrail(path) || trail.InSeries(path) {
		return fmt.Errorf("%s is a trail, and text must not be written to it", path)
	}
	return nil
}
