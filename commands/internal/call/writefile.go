package call

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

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
// synced, then renamed. So the target is complete or untouched. Only its owner can read a new one.
func (c *Call) WriteFile(target Target, fill func(*os.File) error) (err error) {
	if resolved, err := filepath.EvalSymlinks(target.Path); err == nil {
		target.Path = resolved
	}
	old, err := c.checkTarget(target)
	if err != nil {
		return err
	}
	dir, name := filepath.Split(target.Path)
	file, err := os.OpenFile(fmt.Sprintf("%s.%.100s.%08x.tmp", dir, name, rand.Uint32()), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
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
	if err := cmp.Or(keepAccess(file.Name(), old), file.Sync(), file.Close(), c.Ctx.Err()); err != nil {
		return err
	}
	unlock, err := c.lock(fmt.Sprintf("%s.%.100s.lock", dir, name))
	if err != nil {
		return err
	}
	defer unlock()
	now, err := c.checkTarget(target)
	if err != nil {
		return err
	}
	if now != nil && (old == nil || !os.SameFile(old, now) || old.Size() != now.Size() || !old.ModTime().Equal(now.ModTime())) {
		return fmt.Errorf("another program wrote %s meanwhile, so it is left as that made it; run the command again", target.Path)
	}
	return os.Rename(file.Name(), target.Path)
}

// lock makes the last look at a target and the rename one step, among programs that write it at once.
// It is a file, as not every system and file system has locks.
func (c *Call) lock(path string) (unlock func(), err error) {
	const tries, pause = 100, 20 * time.Millisecond
	for range tries {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			return func() { _, _ = file.Close(), os.Remove(path) }, nil
		} else if !errors.Is(err, fs.ErrExist) || c.Ctx.Err() != nil {
			return nil, cmp.Or(c.Ctx.Err(), err)
		}
		time.Sleep(pause)
	}
	return nil, fmt.Errorf("%s shows that another logdump is writing the file; if none is running, delete it", path)
}

// keepAccess gives a new file the group and the mode of the one that it replaces, if any.
func keepAccess(path string, old fs.FileInfo) error {
	if old == nil {
		return nil
	}
	mode := old.Mode().Perm()
	if !keepGroup(path, old) {
		mode &^= 0o070 // those rights were meant for other people
	}
	return os.Chmod(path, mode)
}

// checkTarget returns the file that would be replaced, or nil.
func (c *Call) checkTarget(target Target) (fs.FileInfo, error) {
	if other, exists := trail.OtherForm(target.Path); exists {
		return nil, fmt.Errorf("%s is the same file of the series as %s, and only one would be read; choose another name", other, filepath.Base(target.Path))
	}
	existing, err := os.Stat(target.Path)
	if c.Trail != nil {
		target.Sources = slices.Concat(target.Sources, c.Trail.Paths())
	}
	switch isTarget := func(path string) bool { return trail.SameFile(path, target.Path) }; {
	case err != nil:
		return nil, nil
	case !existing.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", target.Path)
	case slices.ContainsFunc(target.Sources, isTarget) || c.Script.IsObeying(target.Path):
		return nil, fmt.Errorf("%s is being read, so it cannot be the target", target.Path)
	case c.IsLog(target.Path):
		return nil, fmt.Errorf("%s is the open log", target.Path)
	case !target.Replace:
		return nil, fmt.Errorf("%s exists; add ! to replace it", target.Path)
	}
	return existing, nil
}

// NewTrailPath returns the absolute path of a trail to be written from the open one.
func (c *Call) NewTrailPath(typed syntax.Path) (string, error) {
	if _, name := filepath.Split(typed.Value); name == "" {
		return "", fmt.Errorf("%s names a directory, not a file", typed.Value)
	}
	if typed.Value == "-" {
		return "", errors.New("a trail cannot be written to standard output; name a file")
	}
	path, err := filepath.Abs(typed.Value)
	if _, missing := os.Stat(path); missing != nil && c.Trail.WouldTakeIn(path) {
		return "", fmt.Errorf("%s would become part of the open trail, whose readers would get those changes twice; choose another prefix or folder", path)
	}
	return path, err
}

// writeError names the path that was typed, not the temporary file, and the folder if that is the cause.
func writeError(path string, err error) error {
	folder := filepath.Dir(path)
	if _, missing := os.Stat(folder); errors.Is(missing, fs.ErrNotExist) && errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot write %s: the folder %s does not exist", path, folder)
	}
	return fmt.Errorf("cannot write %s: %w", path, cmp.Or(errors.Unwrap(err), err))
}

// checkTextName keeps text out of a trail, and out of a name that would pass for a trail or an archive.
func checkTextName(path string) error {
	if info, err := os.Stat(path); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		return fmt.Errorf("%s is a pipe, not a regular file", path) // opening it could wait for ever
	}
	if trail.IsTrail(path) || trail.InSeries(path) {
		return fmt.Errorf("%s is a trail, and text must not be written to it", path)
	}
	return trail.CheckPlainName(path)
}
