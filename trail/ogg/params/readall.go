package params

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// ReadAll reads the files of several groups. Of those that a pattern such as
// dirprm/*.prm matches, it leaves out Manager's and those that others include.
func ReadAll(patterns ...string) (files []*File, err error) {
	attempts, included := readEach(patterns), map[string]bool{}
	for _, a := range attempts {
		if a.err == nil {
			for _, include := range a.file.Paths[1:] {
				included[absolute(include)] = true
			}
		}
	}
	for _, a := range attempts {
		if a.matched && (included[absolute(a.path)] || errors.Is(a.err, errNoMapping)) {
			continue
		}
		if a.err != nil {
			return nil, a.err
		}
		if i := slices.IndexFunc(files, func(f *File) bool { return f.Group == a.file.Group }); i < 0 {
			files = append(files, a.file)
		} else if other := files[i].Paths[0]; absolute(other) != absolute(a.path) {
			return nil, fmt.Errorf("%s and %s are both for the group %s: name only one", other, a.path, a.file.Group)
		}
	}
	if files == nil && len(patterns) > 0 {
		return nil, fmt.Errorf("no file that %s matches has a MAP, TABLE or SEQUENCE statement", strings.Join(patterns, " or "))
	}
	return files, nil
}

type attempt struct {
	path    string
	matched bool // by a pattern, and not named
	file    *File
	err     error
}

func readEach(patterns []string) (attempts []attempt) {
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(pattern)
		if len(paths) == 0 {
			paths = []string{pattern}
		}
		for _, path := range paths {
			attempts = append(attempts, attempt{path: path, matched: path != pattern})
		}
	}
	var readers sync.WaitGroup
	cores := make(chan struct{}, runtime.GOMAXPROCS(0))
	for i := range attempts {
		cores <- struct{}{}
		readers.Go(func() {
			attempts[i].file, attempts[i].err = Read(attempts[i].path)
			<-cores
		})
	}
	readers.Wait()
	return attempts
}

func absolute(path string) string {
	abs, _ := filepath.Abs(path) // without a working folder, no file has been read
	return abs
}
