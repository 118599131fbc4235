package call

import (
	"slices"

	"logdump/commands/internal/outfile"
)

// Target describes a file to be written. It protects the sources, and every file that the session is using.
func (c *Call) Target(path string, replace bool, sources []string) outfile.Target {
	sources = slices.Clone(sources)
	if c.Trail != nil {
		sources = append(sources, c.Trail.Paths()...)
	}
	if c.Script != nil {
		for _, file := range c.Script.Files {
			sources = append(sources, file.Path)
		}
	}
	return outfile.Target{Path: path, Replace: replace, Sources: sources, Log: c.LogPath()}
}
