package series

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"logdump/trail/internal/source"
)

// Find resolves paths, prefixes, folders and wildcards into a Series for each run of
// files, and for each other file. Skipped is what a wildcard matched beside
// trail names. A path that matches nothing is an error.
func Find(paths []string, header HeaderSeqno, isTrail IsTrail) (found []Series, skipped []string, err error) {
	f := finder{header: header, isTrail: isTrail}
	var groups [][]Member
	groupOf, growth := map[string]int{}, ""
	for _, path := range paths {
		matched, pattern, err := f.expand(path)
		if err != nil {
			return nil, nil, err
		}
		if len(paths) == 1 {
			growth = pattern
		}
		for _, m := range matched {
			i, seen := groupOf[m.Prefix()]
			if !seen {
				i, groupOf[m.Prefix()] = len(groups), len(groups)
				groups = append(groups, nil)
			}
			groups[i] = append(groups[i], m)
		}
	}
	for _, group := range groups {
		ordered, err := inSequence(group)
		if err != nil {
			return nil, nil, err
		}
		for _, run := range splitRuns(ordered) {
			found = append(found, f.series(run, growth))
		}
	}
	return found, f.skipped, nil
}

type finder struct {
	header  HeaderSeqno
	isTrail IsTrail
	skipped []string
}

func (f *finder) series(files []Member, pattern string) Series {
	if first := &files[0]; !first.Numbered() {
		first.Seqno, _ = f.header(first.Path)
		pattern = ""
	}
	return Series{files, pattern}
}

// expand returns the files that path stands for and, unless it names one
// file, the pattern that files written later must match to join them.
func (f *finder) expand(path string) (matched []Member, pattern string, err error) {
	if path == source.Stdin {
		return []Member{{Path: path}}, "", nil
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, "", err
	}
	info, statErr := os.Stat(absolute)
	if statErr == nil && !info.IsDir() {
		return []Member{Of(absolute, f.header)}, "", nil
	}
	if files, _ := List(absolute); len(files) > 0 {
		return files, "*", nil
	}
	if statErr == nil {
		return f.expandFolder(absolute)
	}
	if archived, exists := Of(absolute, f.header).onDisk(); exists && source.Rank(archived.Path) > source.Rank(absolute) {
		return []Member{Of(archived.Path, f.header)}, "", nil
	}
	if !strings.ContainsAny(path, "*?[") {
		return nil, "", fmt.Errorf("%s: %w", absolute, source.WithoutPath(statErr))
	}
	path = strings.ReplaceAll(path, "[!", "[^") // the shell's spelling
	matched, err = f.glob(path)
	return matched, filepath.Base(path), err
}

func (f *finder) expandFolder(folder string) (matched []Member, pattern string, err error) {
	path, err := f.onlyTrailIn(folder)
	if err != nil {
		return nil, "", err
	}
	if files, _ := List(path); len(files) > 0 {
		return files, "*", nil
	}
	return []Member{Of(path, f.header)}, "", nil
}

// glob takes the path as typed, since the working directory's own name is not a pattern.
func (f *finder) glob(path string) (matched []Member, err error) {
	matches, err := filepath.Glob(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if !strings.HasSuffix(path, "*") {
		// aa00000001? stands for aa000000012.gz too.
		archived, _ := filepath.Glob(path + ".*") // the pattern has passed
		matches = append(matches, slices.DeleteFunc(archived, func(match string) bool {
			fits, _ := filepath.Match(filepath.Base(path), filepath.Base(source.PlainName(match)))
			return source.Suffix(match) == "" || !fits
		})...)
	}
	if len(matches) == 0 {
		return nil, fmt.Errorf("%s matches no file", path)
	}
	for _, match := range matches {
		if match, err = filepath.Abs(match); err != nil {
			return nil, err
		}
		matched = append(matched, Of(match, f.header))
	}
	if !slices.ContainsFunc(matched, Member.Numbered) {
		return matched, nil
	}
	return slices.DeleteFunc(matched, func(m Member) bool {
		if !m.Numbered() {
			f.skipped = append(f.skipped, m.Path)
		}
		return !m.Numbered()
	}), nil
}

// splitRuns cuts a series where files were left out on purpose. Where they
// are not on disk, the run goes on, and a walk reports them as missing.
func splitRuns(files []Member) (runs [][]Member) {
	start := 0
	for i := 1; i < len(files); i++ {
		first, missing := files[i-1].MissingBefore(files[i])
		if missing == 0 {
			continue
		}
		if _, exists := first.onDisk(); exists {
			runs, start = append(runs, files[start:i:i]), i
		}
	}
	return append(runs, files[start:])
}
