package trail

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Open opens one file, or as one trail the series that a prefix such as
// "dirdat/aa" or a wildcard names. It fails for a file that is no trail.
func Open(ctx context.Context, path string, more ...string) (*Trail, error) {
	found, err := Find(append([]string{path}, more...)...)
	if err != nil {
		return nil, err
	}
	t := found.Trails[0]
	if len(found.Trails) > 1 {
		return nil, fmt.Errorf("%s and %s are not one run of one series, so they cannot be read as one trail",
			t.files[0].path, found.Trails[1].files[0].path)
	}
	t.Skipped = found.Skipped
	if t.IsSeries() {
		return t, nil
	}
	return t, Guard(func() error { return t.checkFirstFile(ctx) })
}

func (t *Trail) checkFirstFile(ctx context.Context) error {
	r := t.Reader(ctx, t.Start())
	defer r.Close()
	f, err := r.File()
	switch {
	case err != nil:
		return err
	case f.unreadable != nil:
		return fmt.Errorf("%s: %w", f.Path, f.unreadable)
	case f.Size() == 0:
		return fmt.Errorf("%s: the file is empty", f.Path)
	case f.Header == nil && !f.index.ordered:
		return fmt.Errorf("%s: %s", f.Path, f.damage(0, f.Size()).Cause)
	}
	return nil
}

// Found is what a list of paths stands for.
type Found struct {
	// Trails has one entry for each run of files of one series, and for each other file.
	Trails []*Trail
	// Skipped lists what a wildcard matched beside trail names, such as aa000012.bak.
	Skipped []string
}

// Find resolves paths, prefixes and wildcards. One that matches nothing is an
// error. The files are not checked: a walk reports those that are no trail.
func Find(paths ...string) (Found, error) {
	var found Found
	var groups [][]member
	groupOf := map[string]int{}
	growth := ""
	for _, path := range paths {
		matched, pattern, err := found.expand(path)
		if err != nil {
			return Found{}, err
		}
		if len(paths) == 1 {
			growth = pattern
		}
		for _, m := range matched {
			i, seen := groupOf[m.prefix()]
			if !seen {
				i, groupOf[m.prefix()] = len(groups), len(groups)
				groups = append(groups, nil)
			}
			groups[i] = append(groups[i], m)
		}
	}
	for _, group := range groups {
		ordered, err := inSequence(group)
		if err != nil {
			return Found{}, err
		}
		for _, run := range splitRuns(ordered) {
			found.Trails = append(found.Trails, newTrail(run, growth))
		}
	}
	return found, nil
}

// expand returns the files that path stands for and, unless it names one
// file, the pattern that files written later must match to join them.
func (found *Found) expand(path string) (matched []member, pattern string, err error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, "", err
	}
	info, statErr := os.Stat(absolute)
	if statErr == nil && !info.IsDir() {
		return []member{memberOf(absolute)}, "", nil
	}
	if series, _ := listSeries(absolute); len(series) > 0 {
		return series, "*", nil
	}
	if statErr == nil {
		return nil, "", fmt.Errorf("%s: not a trail but a directory", absolute)
	}
	if !strings.ContainsAny(path, "*?[") {
		return nil, "", fmt.Errorf("%s: %w", absolute, withoutPath(statErr))
	}
	path = strings.ReplaceAll(path, "[!", "[^") // the shell's spelling
	// Not the absolute path: the working directory's own name is no pattern.
	matches, err := filepath.Glob(path)
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", path, err)
	}
	if len(matches) == 0 {
		return nil, "", fmt.Errorf("%s matches no file", path)
	}
	numbered := slices.ContainsFunc(matches, func(match string) bool { return memberOf(match).digits > 0 })
	for _, match := range matches {
		if match, err = filepath.Abs(match); err != nil {
			return nil, "", err
		}
		if m := memberOf(match); numbered && m.digits == 0 {
			found.Skipped = append(found.Skipped, match)
		} else {
			matched = append(matched, m)
		}
	}
	return matched, filepath.Base(path), nil
}

// listSeries returns the files on disk with that prefix, in no particular order.
func listSeries(prefix string) ([]member, error) {
	dir, base := filepath.Split(prefix)
	if len(base) != prefixLength {
		return nil, nil
	}
	entries, err := os.ReadDir(dir)
	var series []member
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), base) {
			continue
		}
		if m := memberOf(dir + entry.Name()); m.digits > 0 {
			series = append(series, m)
		}
	}
	return series, err
}

// inSequence sorts the files of one series from oldest to newest.
func inSequence(files []member) ([]member, error) {
	slices.SortStableFunc(files, func(a, b member) int { return cmp.Compare(a.seqno, b.seqno) })
	files = slices.CompactFunc(files, func(a, b member) bool {
		return a.seqno == b.seqno && (a.path == b.path || SameFile(a.path, b.path))
	})
	oldest := 0
	for i := 1; i < len(files); i++ {
		a, b := files[i-1], files[i]
		if a.seqno == b.seqno {
			return nil, fmt.Errorf("%s and %s have the same sequence number; choose with a wildcard such as %s??????",
				a.path, filepath.Base(b.path), a.prefix())
		}
		if b.digits == shortDigits && b.seqno-a.seqno > shortSeqnos/2 {
			oldest = i // six digits wrap from 999999 to 0
		}
	}
	return slices.Concat(files[oldest:], files[:oldest]), nil
}

// splitRuns cuts a series where files were left out on purpose. Where they
// are not on disk, the run goes on, and a walk reports them as missing.
func splitRuns(files []member) (runs [][]member) {
	start := 0
	for i := 1; i < len(files); i++ {
		if files[i-1].missingBefore(files[i]) > 0 && exists(files[i-1].successor().path) {
			runs, start = append(runs, files[start:i:i]), i
		}
	}
	return append(runs, files[start:])
}

// SameFile reports whether two paths lead to one file, by any name or link.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// IsTrail reports whether the file at path starts with a file header or a record.
func IsTrail(path string) bool {
	start := readStart(path)
	return parseHeader(start) != nil || recordLength(start, BigEndian) > 0 || recordLength(start, LittleEndian) > 0
}

// InSeries reports whether path is named like a file of a series that exists.
func InSeries(path string) bool {
	absolute, _ := filepath.Abs(path) // with no working directory there is no series either
	m := memberOf(absolute)
	if m.digits == 0 {
		return false
	}
	series, _ := listSeries(m.prefix())
	return len(series) > 0
}

// ReadHeader returns the header of the file at path, or nil if none can be read.
func ReadHeader(path string) *Header { return parseHeader(readStart(path)) }

func readStart(path string) []byte {
	f := File{Path: path}
	if f.open() != nil {
		return nil
	}
	defer f.close()
	start := make([]byte, maxRecord)
	n, _ := f.handle.ReadAt(start, 0) // a short read is judged by what it holds
	return start[:n]
}
