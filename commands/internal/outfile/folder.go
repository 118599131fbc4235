package outfile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"logdump/internal/osfile"
)

// WriteFolder is Write for several files of text, and returns their number. Fill must first call permit with
// their names, and then write them into dir, a temporary folder. They are moved into place when all are complete.
func WriteFolder(ctx context.Context, target Target, fill func(dir string, permit func(names []string) error) error) (int, error) {
	folder := filepath.Clean(target.Path)
	if err := checkNotExcel(folder); err != nil {
		return 0, err
	}
	if info, err := os.Stat(folder); err == nil && !info.IsDir() {
		return 0, fmt.Errorf("%s is not a folder", folder)
	}
	nearest := nearestExisting(folder)
	staging := filepath.Join(nearest, ".logdump."+tempSuffix())
	if err := osfile.Mkdir(staging); err != nil {
		return 0, writeError(target.Path, err)
	}
	defer func() { _ = os.RemoveAll(staging) }()

	var names []string
	err := fill(staging, func(planned []string) error {
		names = planned
		return target.checkFiles(names)
	})
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && filepath.Dir(pathErr.Path) == staging {
		return 0, writeError(filepath.Join(folder, filepath.Base(pathErr.Path)), pathErr)
	}
	if err != nil {
		return 0, err
	}
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	if err := target.checkFiles(names); err != nil { // another program may have made one meanwhile
		return 0, err
	}

	if folderExists := nearest == folder; folderExists {
		err = moveFiles(names, staging, folder)
	} else {
		err = moveFolder(staging, folder)
	}
	if err != nil {
		return 0, writeError(target.Path, err)
	}
	return len(names), nil
}

// checkFiles fails if the target folder has a file of one of those names that must not be replaced.
func (t Target) checkFiles(names []string) error {
	for _, name := range names {
		file := t
		file.Path = filepath.Join(t.Path, name)
		if _, err := os.Lstat(file.Path); err != nil {
			continue
		}
		if _, err := file.check(); err != nil {
			return err
		}
		if err := CheckTextName(file.Path); err != nil {
			return err
		}
	}
	return nil
}

// nearestExisting returns path, or the closest folder above it that is there.
func nearestExisting(path string) string {
	for isMissing(path) && filepath.Dir(path) != path {
		path = filepath.Dir(path)
	}
	return path
}

func moveFiles(names []string, from, to string) error {
	for _, name := range names {
		if err := replace(filepath.Join(from, name), filepath.Join(to, name)); err != nil {
			return err
		}
	}
	return nil
}

func moveFolder(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	return os.Rename(from, to)
}
