package trailtest

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"logdump/trail"
)

// Root returns the top folder of the project.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Dir(filepath.Dir(filepath.Dir(file)))
}

// Shared returns the path of reference material that is kept beside the
// project, such as a trail that Oracle wrote.
func Shared(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(filepath.Dir(Root()), "shared", filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		Unavailable(t, err.Error())
	}
	return path
}

// RealTrail returns the path of the trail that Oracle's Extract 12.2 wrote.
func RealTrail(t testing.TB) string {
	t.Helper()
	return Shared(t, "trails/oracle-12.2/tr000000000")
}

// Unavailable skips a test that lacks something, or fails it under CI=true.
func Unavailable(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(why)
	}
	t.Skip(why)
}

// Save writes the file into dir, in the series "aa", and returns its path.
func (b *Builder) Save(t testing.TB, dir string) string {
	t.Helper()
	path := b.Path(filepath.Join(dir, "aa"))
	WriteFile(t, path, b.Bytes)
	return path
}

// WriteFile is os.WriteFile for tests.
func WriteFile(t testing.TB, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
}

// ReadFile is os.ReadFile for tests.
func ReadFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Generated is a series in a temporary folder, with a list of what it holds.
type Generated struct {
	Series
	Prefix  string
	Entries []Entry
}

// Temp generates a series that is removed when the test ends.
func Temp(t testing.TB, o Options) Generated {
	t.Helper()
	g := Generated{Prefix: filepath.Join(t.TempDir(), "aa")}
	if o.Written == nil {
		o.Written = func(e Entry) { g.Entries = append(g.Entries, e) }
	}
	var err error
	if g.Series, err = Generate(g.Prefix, o); err != nil {
		t.Fatal(err)
	}
	return g
}

// Open is trail.Open for tests.
func Open(t testing.TB, path string) *trail.Trail {
	t.Helper()
	opened, err := trail.Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	return opened
}

// Reader returns a reader at the start of a trail, which is closed when the test ends.
func Reader(t testing.TB, path string) *trail.Reader {
	t.Helper()
	opened := Open(t, path)
	r := opened.Reader(t.Context(), opened.Start())
	t.Cleanup(r.Close)
	return r
}

// File writes those records to a temporary file, and returns its path.
func File(t testing.TB, form Form, records ...Record) string {
	t.Helper()
	b := NewBuilder(form, 0)
	for _, rec := range records {
		b.Add(rec)
	}
	return b.Save(t, t.TempDir())
}

// Repeat makes a long series at no cost, of links to a series' only file, and returns its prefix.
func Repeat(t testing.TB, first string, files int) string {
	t.Helper()
	for path, n := first, 1; n < files; n++ {
		path, _ = trail.NextPath(path)
		if err := os.Link(first, path); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(filepath.Dir(first), filepath.Base(first)[:2])
}

// Compressors are the programs whose files can be read, by the suffix that they add.
var Compressors = map[string]string{".gz": "gzip", ".zst": "zstd", ".bz2": "bzip2"}

// Compress returns what the real program for that suffix makes of data.
func Compress(t testing.TB, suffix string, data []byte) []byte {
	t.Helper()
	program, err := exec.LookPath(Compressors[suffix])
	if err != nil {
		Unavailable(t, err.Error())
	}
	cmd := exec.CommandContext(t.Context(), program, "-1", "-c")
	cmd.Stdin = bytes.NewReader(data)
	packed, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v", filepath.Base(program), err)
	}
	return packed
}

// Archive replaces a file by its compressed form, and returns the new path.
func Archive(t testing.TB, path, suffix string) string {
	t.Helper()
	WriteFile(t, path+suffix, Compress(t, suffix, ReadFile(t, path)))
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	return path + suffix
}

// Taking is a filter that takes the records for which it holds. Any goroutine may call it.
type Taking func(*trail.Record) bool

// Need lets the function look at a record's change and transaction.
func (Taking) Need() trail.Need { return trail.NeedChanges }

// MayTake is always true, so that no file is passed over.
func (Taking) MayTake(trail.Bounds) bool { return true }

// NewTest returns a test that is never in doubt.
func (takes Taking) NewTest() trail.Test {
	return func(rec *trail.Record) (bool, trail.Doubt, error) { return takes(rec), "", nil }
}
