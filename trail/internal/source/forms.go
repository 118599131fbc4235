package source

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"logdump/internal/osfile"
)

// suffixes are what compressors add to a name. Where a file is there in
// several forms the first counts, so the plain and the readable ones lead.
var suffixes = []string{"", ".gz", ".zst", ".bz2", ".gzip", ".zstd", ".GZ", ".xz", ".Z", ".z", ".lzma", ".lz", ".lzo", ".lz4", ".br", ".zip", ".7z"}

// Suffix returns what a compressor has added to the name, as ".gz", or "".
func Suffix(path string) string { return path[len(path)-len(suffixes[Rank(path)]):] }

// PlainName returns path without its Suffix.
func PlainName(path string) string { return path[:len(path)-len(Suffix(path))] }

// Rank orders the forms of one file. The lowest is the one to read.
func Rank(path string) int {
	extension := filepath.Ext(path)
	return max(slices.IndexFunc(suffixes, func(suffix string) bool { return strings.EqualFold(suffix, extension) }), 0)
}

// Locate returns path or, if there is no such file, the form in which it is
// on disk, since a file can be archived or restored at any time.
func Locate(path string) (string, fs.FileInfo, error) {
	info, err := statRegular(path)
	if errors.Is(err, fs.ErrNotExist) {
		for _, suffix := range suffixes {
			other := PlainName(path) + suffix
			if info, err := statRegular(other); err == nil {
				return other, info, nil
			}
		}
	}
	return path, info, err
}

// statRegular comes before opening, which would block on a named pipe.
func statRegular(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, osfile.Cause(err)
	case info.IsDir():
		return nil, errors.New("not a trail but a directory")
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file; copy it into one first")
	}
	return info, nil
}
