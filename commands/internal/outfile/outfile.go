// Package outfile writes files that are complete or untouched.
//
// A result is written under a temporary name beside its target, synced, and then
// renamed. A failure or a signal on the way removes it. Only its owner can read
// a new file; one that replaces another is open to the same people as that was.
package outfile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"logdump/internal/osfile"
	"logdump/trail"
)

// Target is a file or a folder to be written.
type Target struct {
	Path    string
	Replace bool
	// Sources is the files that are being read, and Log the open log or "". Neither is ever replaced.
	Sources []string
	Log     string
}

// Write makes the target what fill writes, unless that fails or ctx ends.
func Write(ctx context.Context, target Target, fill func(*os.File) error) error {
	if err := checkNotExcel(target.Path); err != nil {
		return err
	}
	if resolved, err := filepath.EvalSymlinks(target.Path); err == nil {
		target.Path = resolved
	}
	old, err := target.check()
	if err != nil {
		return err
	}
	file, err := osfile.Create(hiddenBeside(target.Path, tempSuffix()))
	if err != nil {
		return writeError(target.Path, err)
	}
	// Deferred, this also runs after the panic of a trail file that is cut while mapped.
	// Both calls fail, harmlessly, once the file is renamed.
	defer func() {
		_ = file.Close()
		_ = os.Remove(file.Name())
	}()

	err = fill(file)
	if err == nil {
		err = target.commit(ctx, file, old)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == file.Name() {
		return writeError(target.Path, pathErr)
	}
	return err
}

// commit puts a finished file in the target's place, unless the target has been written since check returned old.
func (t Target) commit(ctx context.Context, file *os.File, old fs.FileInfo) error {
	if err := file.Sync(); err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	unlock, err := lock(ctx, hiddenBeside(t.Path, "lock"))
	if err != nil {
		return err
	}
	defer unlock()
	now, err := t.check()
	if err != nil {
		return err
	}
	if now != nil && !isUnchanged(old, now) {
		return fmt.Errorf("another program wrote %s meanwhile, so it is left as that made it; run the command again", t.Path)
	}
	return replace(file.Name(), t.Path)
}

func isUnchanged(old, now fs.FileInfo) bool {
	if old == nil || !os.SameFile(old, now) {
		return false
	}
	return old.Size() == now.Size() && old.ModTime().Equal(now.ModTime())
}

// replace renames a file, which takes over the access rights of the one in its way.
func replace(from, to string) error {
	if old, err := os.Lstat(to); err == nil && old.Mode().IsRegular() {
		if err := osfile.CopyAccess(from, to); err != nil {
			return err
		}
	}
	return os.Rename(from, to)
}

// lock makes the last look at a target and the rename one step, among programs that write it at once.
// It is a file, as not every system and file system has locks.
func lock(ctx context.Context, path string) (unlock func(), err error) {
	const tries, pause = 100, 20 * time.Millisecond
	for range tries {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		file, err := osfile.Create(path)
		if err == nil {
			_ = file.Close() // it is empty
			return func() { _ = os.Remove(path) }, nil
		}
		if !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		time.Sleep(pause)
	}
	return nil, fmt.Errorf("%s shows that another logdump is writing the file; if none is running, delete it", path)
}

// hiddenBeside returns .name.suffix in the folder of path. It shortens a long name, so that the suffix fits.
func hiddenBeside(path, suffix string) string {
	folder, name := filepath.Split(path)
	return fmt.Sprintf("%s.%.100s.%s", folder, name, suffix)
}

func tempSuffix() string { return fmt.Sprintf("%08x.tmp", rand.Uint32()) }

// check fails if the target must not be written. It returns the file that would be replaced, or nil.
func (t Target) check() (fs.FileInfo, error) {
	if other, exists := trail.OtherForm(t.Path); exists {
		return nil, fmt.Errorf("%s is the same file of the series as %s, and only one would be read; choose another name", other, filepath.Base(t.Path))
	}
	isTarget := func(path string) bool { return osfile.Same(path, t.Path) }
	existing, err := os.Stat(t.Path)
	switch {
	case err != nil:
		return nil, nil
	case !existing.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", t.Path)
	case slices.ContainsFunc(t.Sources, isTarget):
		return nil, fmt.Errorf("%s is being read, so it cannot be the target", t.Path)
	case isTarget(t.Log):
		return nil, fmt.Errorf("%s is the open log", t.Path)
	case !t.Replace:
		return nil, fmt.Errorf("%s exists; add ! to replace it", t.Path)
	}
	return existing, nil
}

// OpenLog opens a file to which text is added as it comes.
func OpenLog(path string) (*os.File, error) {
	if err := CheckTextName(path); err != nil {
		return nil, err
	}
	file, err := osfile.Append(path)
	if err != nil {
		return nil, writeError(path, err)
	}
	return file, nil
}

// CheckTextName keeps text out of a trail, and out of a name that would pass for a trail, an archive or a workbook.
func CheckTextName(path string) error {
	if info, err := os.Stat(path); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		return fmt.Errorf("%s is a pipe, not a regular file", path) // opening it could wait for ever
	}
	if trail.IsTrail(path) || trail.InSeries(path) {
		return fmt.Errorf("%s is a trail, and text must not be written to it", path)
	}
	if err := checkNotExcel(path); err != nil {
		return err
	}
	return trail.CheckPlainName(path)
}

func checkNotExcel(path string) error {
	suffix := filepath.Ext(path)
	if strings.EqualFold(suffix, ".xlsx") || strings.EqualFold(suffix, ".xls") {
		return fmt.Errorf("%s would not be an Excel workbook; logdump writes none, but Excel opens CSV", path)
	}
	return nil
}

// NewTrailPath returns the absolute path of a trail that is to be written from another.
func NewTrailPath(typed string, from *trail.Trail) (string, error) {
	if _, name := filepath.Split(typed); name == "" {
		return "", fmt.Errorf("%s names a directory, not a file", typed)
	}
	if typed == "-" {
		return "", errors.New("a trail cannot be written to standard output; name a file")
	}
	path, err := filepath.Abs(typed)
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(path); err != nil && from.WouldTakeIn(path) {
		return "", fmt.Errorf("%s would become part of the open trail, whose readers would get those changes twice; choose another prefix or folder", path)
	}
	return path, nil
}

// writeError names the path that was typed, not the temporary file, and the folder if that is the cause.
func writeError(path string, err error) error {
	folder := filepath.Dir(path)
	if errors.Is(err, fs.ErrNotExist) && isMissing(folder) {
		return fmt.Errorf("cannot write %s: the folder %s does not exist", path, folder)
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}
