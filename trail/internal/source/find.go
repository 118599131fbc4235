package source

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"logdump/internal/osfile"
)

// finder turns what people type into series.
type finder struct {
	ctx          context.Context
	wholeFolders bool
	skipped      []string
}

// Find resolves paths, prefixes, folders and wildcards into a Series for each run of files, and for
// each other file. A path that matches nothing is an error. With wholeFolders a folder stands for every
// trail in it; otherwise it must hold just one. Skipped is what wildcards matched beside the names of trails.
func Find(ctx context.Context, paths []string, wholeFolders bool) (found []Series, skipped []string, err error) {
	f := finder{ctx: ctx, wholeFolders: wholeFolders}
	var files []Member
	var pattern string
	for _, path := range paths {
		matched, ownPattern, err := f.expand(path)
		if err != nil {
			return nil, nil, err
		}
		files = append(files, matched...)
		if len(paths) == 1 { // a list of paths takes in no new files
			pattern = ownPattern
		}
	}
	if !wholeFolders {
		files = f.skipCopies(files)
	}
	for _, group := range byPrefix(files) {
		if first := group[0]; !first.Numbered() {
			first.Seqno, _ = headerSeqno(first.Path)
			found = append(found, Series{Files: []Member{first}})
			continue
		}
		ordered, err := inSequence(group)
		if err != nil {
			return nil, nil, err
		}
		for _, run := range splitRuns(ordered) {
			found = append(found, Series{run, pattern})
		}
	}
	return found, f.skipped, nil
}

// skipCopies leaves out files such as aa000012.bak beside those of their series. A shell's wildcard lists them, and they would count twice.
func (f *finder) skipCopies(files []Member) []Member {
	hasSeries := map[string]bool{}
	for _, m := range files {
		hasSeries[m.Prefix()] = m.Numbered()
	}
	return slices.DeleteFunc(files, func(m Member) bool {
		if m.Numbered() {
			return false
		}
		for end := len(m.Path) - 1; end > len(filepath.Dir(m.Path)); end-- {
			if original, _ := byName(m.Path[:end]); original.Numbered() && hasSeries[original.Prefix()] {
				f.skipped = append(f.skipped, m.Path)
				return true
			}
		}
		return false
	})
}

// expand returns the files that path stands for and, unless it names one
// file, the pattern that files written later must match to join them.
func (f *finder) expand(path string) (matched []Member, pattern string, err error) {
	if path == Stdin {
		return []Member{{Path: path}}, "", nil
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, "", err
	}
	info, statErr := os.Stat(absolute)
	if statErr == nil && !info.IsDir() {
		return []Member{MemberAt(absolute)}, "", nil
	}
	if files, _ := withPrefix(absolute); len(files) > 0 {
		return files, "*", nil
	}
	if statErr == nil && f.wholeFolders {
		trails, err := f.allTrailsIn(absolute)
		return slices.Concat(trails...), "*", err
	}
	if statErr == nil {
		files, err := f.onlyTrailIn(absolute)
		return files, "*", err
	}
	// A plain name stands for its compressed form too, but not the other way round.
	archived, exists := MemberAt(absolute).onDisk()
	if exists && rank(archived.Path) > rank(absolute) {
		return []Member{MemberAt(archived.Path)}, "", nil
	}
	if !strings.ContainsAny(path, "*?[") {
		return nil, "", fmt.Errorf("%s: %w", absolute, osfile.Cause(statErr))
	}
	path = strings.ReplaceAll(path, "[!", "[^") // the shell's spelling
	matched, err = f.glob(path)
	return matched, filepath.Base(path), err
}

// glob takes the path as typed, since the working directory's own name is not a pattern.
func (f *finder) glob(path string) ([]Member, error) {
	folder, pattern := filepath.Split(path)
	if _, err := filepath.Match(pattern, ""); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	candidates, err := filepath.Glob(folder + "*")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var numbered, others []Member
	for _, candidate := range candidates {
		if !matches(pattern, candidate) {
			continue
		}
		absolute, err := filepath.Abs(candidate)
		if err != nil {
			return nil, err
		}
		if m := MemberAt(absolute); m.Numbered() {
			numbered = append(numbered, m)
		} else {
			others = append(others, m)
		}
	}
	if numbered == nil && others == nil {
		return nil, fmt.Errorf("%s matches no file", path)
	}
	if numbered == nil {
		return others, nil
	}
	for _, m := range others {
		f.skipped = append(f.skipped, m.Path)
	}
	return numbered, nil
}

// matches reports whether a file's name fits a valid pattern. aa00000001? stands for aa000000012.gz too.
func matches(pattern, path string) bool {
	fits := func(pattern, name string) bool {
		whole, _ := filepath.Match(pattern, name)
		plain, _ := filepath.Match(pattern, PlainName(name))
		return whole || plain
	}
	name := filepath.Base(path)
	if fits(pattern, name) {
		return true
	}
	return fits(strings.ToLower(pattern), strings.ToLower(name)) && osfile.IgnoresCase(path)
}

// byPrefix groups the files of each series, in the order in which the series first appear. A file with no number is alone.
func byPrefix(files []Member) (groups [][]Member) {
	type key struct {
		prefix   string
		numbered bool
	}
	groupOf := map[key]int{}
	for _, m := range files {
		exact := key{m.Prefix(), m.Numbered()}
		i, known := groupOf[exact]
		if !known {
			canonical := exact
			if osfile.IgnoresCase(m.Path) {
				folder, name := filepath.Split(exact.prefix)
				canonical.prefix = folder + strings.ToLower(name)
			}
			i, known = groupOf[canonical]
			if !known {
				i = len(groups)
				groups = append(groups, nil)
			}
			groupOf[exact] = i
			groupOf[canonical] = i
		}
		groups[i] = append(groups[i], m)
	}
	return groups
}

// splitRuns cuts a series at each file that is on disk but was not asked for. Where
// a file is not on disk, the run goes on, and a walk reports it as missing.
func splitRuns(files []Member) (runs [][]Member) {
	start := 0
	for i := 1; i < len(files); i++ {
		first, missing := files[i-1].MissingBefore(files[i])
		if missing == 0 {
			continue
		}
		if _, exists := first.onDisk(); exists {
			runs = append(runs, files[start:i:i])
			start = i
		}
	}
	return append(runs, files[start:])
}
