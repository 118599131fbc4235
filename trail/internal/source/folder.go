package source

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"logdump/internal/osfile"
)

// dataFolders returns where a GoldenGate home or a Microservices deployment keeps its trails, or nil for any other folder.
// A site with a second disk for trails has a dirdat2 or the like.
func dataFolders(folder string, own listing) (found []string) {
	for _, path := range own.subfolders {
		if isDataFolder(path) {
			found = append(found, path)
		}
	}
	if path := filepath.Join(folder, "var/lib/data"); osfile.IsFolder(path) {
		found = append(found, path)
	}
	return found
}

func isDataFolder(path string) bool {
	return strings.HasPrefix(strings.ToLower(filepath.Base(path)), "dirdat")
}

// onlyTrailIn returns the files of a folder's one trail. Its subfolders count only if it has none of its own.
func (f *finder) onlyTrailIn(folder string) ([]Member, error) {
	own, err := f.list(folder)
	if err != nil {
		return nil, err
	}
	trails := own.trails()
	if len(trails) == 0 {
		trails, err = f.allTrailsIn(folder)
		if err != nil {
			return nil, err
		}
	}
	if len(trails) == 1 {
		return trails[0], nil
	}
	var names []string
	for _, files := range trails {
		name, _ := filepath.Rel(folder, files[0].Prefix()) // it was found below the folder
		names = append(names, name)
	}
	return nil, fmt.Errorf("%s holds %d trails: %s; name one, as in %s", folder, len(trails), strings.Join(names, ", "), trails[0][0].Prefix())
}

// allTrailsIn returns the files of each trail in a folder and below it. Of the
// subfolders of a GoldenGate home it searches only the dataFolders, as the rest is programs and reports.
func (f *finder) allTrailsIn(folder string) ([][]Member, error) {
	own, err := f.list(folder)
	if err != nil {
		return nil, err
	}
	waiting := dataFolders(folder, own)
	isHome := waiting != nil
	deadLinks := slices.DeleteFunc(slices.Clone(own.deadLinks), func(path string) bool { return isHome && !isDataFolder(path) })
	trails := own.series
	if !isHome {
		trails = own.trails()
		waiting = own.subfolders
	}

	// Sites link their folders to other disks, so links are followed, but to no folder twice.
	seen := map[string]bool{withoutLinks(folder): true}
	for len(waiting) > 0 {
		next := waiting[0]
		waiting = waiting[1:]
		target := withoutLinks(next)
		if seen[target] {
			continue
		}
		seen[target] = true
		below, err := f.list(next)
		if err != nil {
			return nil, err
		}
		trails = append(trails, below.series...)
		waiting = append(waiting, below.subfolders...)
		deadLinks = append(deadLinks, below.deadLinks...)
	}
	if len(deadLinks) > 0 {
		return nil, fmt.Errorf("cannot tell which trails %s holds: the link %s leads nowhere", folder, deadLinks[0])
	}
	if len(trails) == 0 {
		return nil, fmt.Errorf("%s: not a trail but a directory, and it holds no trail file", folder)
	}
	return trails, nil
}

// listing is what one folder holds.
type listing struct {
	series     [][]Member
	unnumbered []Member
	subfolders []string
	// deadLinks lead nowhere, as to a disk that is not mounted.
	deadLinks []string
}

func (f *finder) list(folder string) (listing, error) {
	if err := f.ctx.Err(); err != nil {
		return listing{}, err
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return listing{}, fmt.Errorf("%s: %w", folder, osfile.Cause(err))
	}
	var l listing
	var numbered []Member
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		isLink := entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0 // a junction on Windows is irregular
		if entry.IsDir() || isLink && osfile.IsFolder(path) {
			if !isSystemFolder(entry.Name()) {
				l.subfolders = append(l.subfolders, path)
			}
			continue
		}
		if isLink && !MemberAt(path).Numbered() {
			if _, err := os.Stat(path); err != nil {
				l.deadLinks = append(l.deadLinks, path)
			}
		}
		if m := MemberAt(path); m.Numbered() {
			numbered = append(numbered, m)
		} else {
			l.unnumbered = append(l.unnumbered, m)
		}
	}
	for _, files := range byPrefix(numbered) {
		if isTrailSeries(files) {
			l.series = append(l.series, files)
		}
	}
	return l, nil
}

// trails returns a folder's series or, with none, its other trail files. Beside a series those are copies and saved pieces.
func (l listing) trails() [][]Member {
	if len(l.series) > 0 {
		return l.series
	}
	var trails [][]Member
	for _, m := range l.unnumbered {
		if IsTrail(m.Path) {
			trails = append(trails, []Member{m})
		}
	}
	return trails
}

// isTrailSeries tells the files of a trail from those that are only named so, such as the reports count_260302 and count_260303.
func isTrailSeries(files []Member) bool {
	return slices.ContainsFunc(files, func(m Member) bool {
		return len(filepath.Base(m.Prefix())) <= oraclePrefix || IsTrail(m.Path)
	})
}

// isSystemFolder knows those that come with a mounted disk. They hold snapshots, as .snapshot does, or are closed to all but root.
func isSystemFolder(name string) bool {
	return strings.HasPrefix(name, ".") || slices.Contains([]string{"lost+found", "System Volume Information", "$RECYCLE.BIN"}, name)
}

func withoutLinks(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
