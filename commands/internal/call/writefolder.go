package call

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"logdump/trail/text"
)

// WriteFolder is WriteFile for several files. Fill writes them into a temporary
// folder, once permit has passed their names, and they are moved when all are complete.
func (c *Call) WriteFolder(target Target, fill func(dir string, permit func(names []string) error) error) error {
	folder := filepath.Clean(target.Path)
	info, err := os.Stat(folder)
	exists, near := err == nil, folder
	if !exists {
		near = nearestExisting(folder)
	} else if !info.IsDir() {
		return fmt.Errorf("%s is not a folder", folder)
	}
	staging, err := os.MkdirTemp(near, ".logdump.*.tmp")
	if err != nil {
		return writeError(target.Path, err)
	}
	defer func() { _ = os.RemoveAll(staging) }()

	var names []string
	permit := func(files []string) error {
		names = files
		for _, name := range names {
			path := filepath.Join(folder, name)
			if _, err := os.Lstat(path); err != nil {
				continue
			}
			if _, err := c.checkTarget(Target{path, target.Replace, target.Sources}); err != nil {
				return err
			}
			if err := checkTextName(path); err != nil {
				return err
			}
		}
		return nil
	}
	err = fill(staging, permit)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && filepath.Dir(pathErr.Path) == staging {
		return writeError(filepath.Join(folder, filepath.Base(pathErr.Path)), pathErr)
	}
	if err := cmp.Or(err, c.Ctx.Err(), permit(names)); err != nil { // another program may have made one meanwhile
		return err
	}
	if exists {
		err = moveFiles(names, staging, folder)
	} else if err = os.MkdirAll(filepath.Dir(folder), 0o700); err == nil {
		err = os.Rename(staging, folder)
	}
	if err != nil {
		return writeError(target.Path, err)
	}
	c.Reply("Wrote %s to %s ", text.Count(len(names), "file"), target.Path)
	return nil
}

// nearestExisting returns the closest folder above path that is there.
func nearestExisting(path string) string {
	parent := filepath.Dir(path)
	if _, err := os.Stat(parent); errors.Is(err, fs.ErrNotExist) && parent != path {
		return nearestExisting(parent)
	}
	return parent
}

// moveFiles keeps the mode of each file that it replaces.
func moveFiles(names []string, from, to string) error {
	for _, name := range names {
		source, target := filepath.Join(from, name), filepath.Join(to, name)
		if old, err := os.Lstat(target); err == nil && old.Mode().IsRegular() {
			if err := keepAccess(source, old); err != nil {
				return err
			}
		}
		if err := os.Rename(source, target); err != nil {
			return err
		}
	}
	return nil
}
