package call

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"logdump/commands/syntax"
	"logdump/trail"
)

// Target is a file to be written from trails.
type Target struct {
	Path    string
	Replace bool
	// Sources is the files being read, which it must not be.
	Sources []string
}

// WriteFile is the one way in which results reach a file: under a temporary name,
// synced, then renamed. So the target is complete or untouched.
func (c *Call) WriteFile(target Target, fill func(*os.File) error) (err error) {
	if resolved, err := filepath.EvalSymlinks(target.Path); err == nil {
		target.Path = resolved
	}
	mode, err := c.checkTarget(target)
	if err != nil {
		return err
	}
	dir, name := filepath.Split(target.Path)
	file, err := os.OpenFile(fmt.Sprintf("%s.%.100s.%08x.tmp", dir, name, rand.Uint32()), os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return writeError(target.Path, err)
	}
	defer func() {
		// Also after a fault in a mapping. Both fail, harmlessly, once the file is renamed.
		_, _ = file.Close(), os.Remove(file.Name())
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == file.Name() {
			err = writeError(target.Path, pathErr)
		}
	}()
	if err := fill(file); err != nil {
		return err
	}
	if err := cmp.Or(file.Sync(), file.Close(), c.Ctx.Err()); err != nil {
		return err
	}
	if _, err := c.checkTarget(target); err != nil { // another program may have made it meanwhile
		return err
	}
	return os.Rename(file.Name(), target.Path)
}

// TargetPath returns the absolute path of a file to be written.
func TargetPath(typed syntax.Path) (string, error) {
	if _, name := filepath.Split(typed.Value); name == "" {
		return "", fmt.Errorf("%s names a directory, not a file", typed.Value)
	}
	return filepath.Abs(typed.Value)
}

func writeError(path string, err error) error {
	return fmt.Errorf("cannot write %s: %w", path, cmp.Or(errors.Unwrap(err), err))
}

// checkTarget returns the mode for the new file: readable by others only if every source is.
func (c *Call) checkTarget(target Target) (fs.FileMode, error) {
	mode := fs.FileMode(0o666)
	restrict := func(info fs.FileInfo) {
		if info.Mode()&0o044 != 0o044 {
			mode = 0o600 // the source's group may not be ours
		}
	}
	if other, exists := trail.OtherForm(target.Path); exists {
		return 0, fmt.Errorf("%s is the same file of the series as %s, and only one would be read; choose another name", other, filepath.Base(target.Path))
	}
	existing, err := os.Stat(target.Path)
	for _, path := range target.Sources {
		if source, err := os.Stat(path); err == nil {
			restrict(source)
		}
	}
	if c.Trail != nil {
		target.Sources = slices.Concat(target.Sources, c.Trail.Paths())
	}
	switch isTarget := func(path string) bool { return trail.SameFile(path, target.Path) }; {
	case err != nil:
		return mode, nil
	case !existing.Mode().IsRegular():
		return 0, fmt.Errorf("%s is not a regular file", target.Path)
	case slices.ContainsFunc(target.Sources, isTarget) || c.Script.IsObeying(target.Path):
		return 0, fmt.Errorf("%s is being read, so it cannot be the target", target.Path)
	case c.IsLog(target.Path):
		return 0, fmt.Errorf("%s is the open log", target.Path)
	case !target.Replace:
		return 0, fmt.Errorf("%s exists; add ! to replace it", target.Path)
	}
	restrict(existing)
	return mode, nil
}

// RefuseTrail keeps text out of a trail, and out of a name that would make it part of one.
func RefuseTrail(path string) error {
	if trail.IsTrail(path) || trail.InSeries(path) {
		return fmt.Errorf("%s is a trail, and text must not be written to it", path)
	}
	return nil
}

// ReadText calls read with a file that is meant to hold text.
func ReadText(path string, read func(io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a directory", path)
	}
	return read(file)
}
