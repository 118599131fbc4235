package trail

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"logdump/trail/format"
	"logdump/trail/internal/frame"
	"logdump/trail/internal/series"
	"logdump/trail/internal/source"
)

// sources serves all trails, as the temporary folder and standard input are the whole process's.
var sources source.Pool

// Open opens one file or pipe, or as one trail the series that a prefix such as
// "dirdat/aa", a folder or a wildcard names. It fails for a file that is no trail.
func Open(ctx context.Context, path string, more ...string) (*Trail, error) {
	found, err := Find(ctx, append([]string{path}, more...)...)
	if err != nil {
		return nil, err
	}
	t := found.Trails[0]
	if len(found.Trails) > 1 {
		return nil, fmt.Errorf("%s and %s are not one run of one series, so they cannot be read as one trail",
			t.Paths()[0], found.Trails[1].Paths()[0])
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
	case f.isOpaque():
		return f.wholeFault()
	case f.Size() == 0 && source.IsPipe(f.Path):
		return fmt.Errorf("%s: nothing came through the pipe", f.Path)
	case f.Size() == 0:
		return fmt.Errorf("%s: the file is empty", f.Path)
	case f.Header == nil && !f.ordered:
		return f.wholeFault()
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

// Find resolves paths, prefixes, folders and wildcards. One that matches nothing is
// an error. Pipes are read to their end. The files are not checked: a walk
// reports those that are no trail.
func Find(ctx context.Context, paths ...string) (Found, error) {
	paths, err := readPipes(ctx, paths)
	if err != nil {
		return Found{}, err
	}
	all, skipped, err := series.Find(paths, headerSeqno, IsTrail)
	found := Found{Skipped: skipped}
	for _, s := range all {
		found.Trails = append(found.Trails, &Trail{series: s, tables: newRegistry(), indexes: &indexCache{}})
	}
	return found, err
}

func headerSeqno(path string) (int, bool) {
	seqno, ok := ReadHeader(path).Field(format.KeySeqno).Number()
	return max(int(seqno), 0), ok
}

// SeqnoOf returns the sequence number in a trail file's name, if it has one.
func SeqnoOf(path string) (int, bool) {
	m := series.Of(path, headerSeqno)
	return m.Seqno, m.Numbered()
}

// NextPath returns the name of the file that follows path in its series.
func NextPath(path string) (string, bool) {
	m := series.Of(path, headerSeqno)
	if !m.Numbered() {
		return "", false
	}
	return m.Next().Path, true
}

// InSeries reports whether path is named like a file of a series that exists.
func InSeries(path string) bool {
	absolute, _ := filepath.Abs(path) // with no working directory there is no series either
	m := series.Of(absolute, headerSeqno)
	if !m.Numbered() {
		return false
	}
	files, _ := series.List(m.Prefix())
	return slices.ContainsFunc(files, func(file series.Member) bool { return file.SeemsReal(IsTrail) })
}

// WouldTakeIn reports whether the trail is a series of which a file of that name would be a member.
func (t *Trail) WouldTakeIn(path string) bool {
	m, newest := series.Of(path, headerSeqno), t.series.Newest()
	return t.IsSeries() && m.Numbered() && filepath.Base(m.Prefix()) == filepath.Base(newest.Prefix()) && SameFile(filepath.Dir(path), filepath.Dir(newest.Path))
}

// OtherForm returns the file that is the same member of a series as path, which
// does not exist, but plain or compressed otherwise. Only one of the two would be read.
func OtherForm(path string) (other string, exists bool) {
	other, _, _ = source.Locate(path) // which returns path itself if it fails
	return other, other != path && series.Of(other, headerSeqno).Numbered()
}

// SameFile reports whether two paths lead to one file, by any name or link.
func SameFile(a, b string) bool { return series.SameFile(a, b) }

// CompressorOf returns the name of the program that compressed the file at path, or "".
func CompressorOf(path string) string { return source.CompressorOf(path) }

// IsTrail reports whether the file at path, once unpacked, starts with a file header or a record.
func IsTrail(path string) bool {
	start := sources.ReadStart(path, frame.MaxRecord)
	_, hasRecord := frame.OrderOf(start)
	return hasRecord || format.ParseHeader(start) != nil
}

// ReadHeader returns the header of the file at path, or nil if none can be read.
func ReadHeader(path string) *format.Header {
	return format.ParseHeader(sources.ReadStart(path, frame.MaxRecord))
}
