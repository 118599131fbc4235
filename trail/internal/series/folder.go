package series

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"logdump/trail/internal/source"
)

// IsTrail reports whether the file at path starts like a trail.
type IsTrail func(path string) bool

// SeemsReal tells a file of a trail from one that is only named so, such as the report count_260302.
func (m Member) SeemsReal(isTrail IsTrail) bool {
	return m.Numbered() && len(filepath.Base(m.Prefix())) <= oraclePrefix || isTrail(m.Path)
}

// onlyTrailIn returns the prefix of the one series in a folder or, with none, its one trail file.
func (f *finder) onlyTrailIn(folder string) (string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return "", fmt.Errorf("%s: %w", folder, source.WithoutPath(err))
	}
	var trails, others []string
	for _, entry := range entries {
		switch m := Of(filepath.Join(folder, entry.Name()), f.header); {
		case entry.IsDir():
		case !m.Numbered():
			others = append(others, m.Path)
		case !slices.Contains(trails, m.Prefix()) && m.SeemsReal(f.isTrail):
			trails = append(trails, m.Prefix())
		}
	}
	if len(trails) == 0 {
		trails = slices.DeleteFunc(others, func(path string) bool { return !f.isTrail(path) })
	}
	switch len(trails) {
	case 0:
		return "", fmt.Errorf("%s: not a trail but a directory, and it holds no trail file", folder)
	case 1:
		return trails[0], nil
	}
	names := make([]string, len(trails))
	for i, path := range trails {
		names[i] = filepath.Base(path)
	}
	return "", fmt.Errorf("%s holds %d trails: %s; name one, as in %s", folder, len(trails), strings.Join(names, ", "), trails[0])
}
