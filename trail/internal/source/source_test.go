package source_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"logdump/trail/internal/source"
	"logdump/trail/trailtest"
)

func words(seed uint64, size int) []byte {
	random := rand.New(rand.NewPCG(seed, 0))
	var b []byte
	for len(b) < size {
		b = fmt.Appendf(b, "row %d\x00\x00\x00", random.IntN(500))
	}
	return b[:size]
}

// large is too much to be kept in memory.
func large() []byte { return bytes.Repeat(words(1, 4099), source.MaxInMemory/4000) }

var filesWritten int

// write gives each content a name of its own, as times are too coarse to tell them apart.
func write(t testing.TB, dir string, data []byte) string {
	filesWritten++
	path := filepath.Join(dir, fmt.Sprint("file", filesWritten))
	trailtest.WriteFile(t, path, data)
	return path
}

func read(t testing.TB, p *source.Pool, path string) (data []byte, fault error) {
	t.Helper()
	s, err := p.Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Release()
	return bytes.Clone(s.Data), s.Fault
}

func TestUnpacksByFirstBytes(t *testing.T) {
	dir, temp := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", temp)
	var p source.Pool
	for suffix := range trailtest.Compressors {
		for _, want := range [][]byte{nil, words(1, 70000), append(make([]byte, source.MaxInMemory+1<<20), 1), append([]byte{1}, make([]byte, source.MaxInMemory+1<<20)...)} {
			half := len(want) / 2
			path := write(t, dir, slices.Concat(trailtest.Compress(t, suffix, want[:half]), trailtest.Compress(t, suffix, want[half:])))
			if got, fault := read(t, &p, path); fault != nil || !bytes.Equal(got, want) {
				t.Errorf("%s: %d bytes for %d: %v", suffix, len(got), len(want), fault)
			}
			if got := p.ReadStart(path, 40000); !bytes.Equal(got, want[:min(len(want), 40000)]) {
				t.Errorf("%s: a start of %d bytes", suffix, len(got))
			}
		}
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 || p.Copies() == 0 {
		t.Errorf("%d copies, and the temporary folder shows %v", p.Copies(), left)
	}
}

func TestWhatFollowsAGzipStream(t *testing.T) {
	var p source.Pool
	want := words(1, 900)
	packed := trailtest.Compress(t, ".gz", want)
	corrupt := slices.Clone(packed)
	corrupt[len(corrupt)-6]++
	for tail, cause := range map[string]string{"\x00\x00\x00": "<nil>", "\x00more": "followed by other bytes", string(corrupt): "what follows RBA 900"} {
		got, fault := read(t, &p, write(t, t.TempDir(), append(slices.Clip(packed), tail...)))
		if !bytes.Equal(got, want) || !strings.Contains(fmt.Sprint(fault), cause) {
			t.Errorf("%d bytes and %v, want %s", len(got), fault, cause)
		}
	}
}

func TestHarmedStreamsGiveNoFalseByte(t *testing.T) {
	var p source.Pool
	dir, want := t.TempDir(), words(2, 1500)
	for suffix, name := range trailtest.Compressors {
		packed := trailtest.Compress(t, suffix, want)
		for at := 4; at < len(packed); at++ {
			got, fault := read(t, &p, write(t, dir, packed[:at]))
			if !bytes.HasPrefix(want, got) || fmt.Sprint(fault) != "the "+name+" stream is cut short" {
				t.Errorf("%s cut at %d of %d: %d bytes, %v", name, at, len(packed), len(got), fault)
			}
			if at == len(packed)-1 && len(got) < len(want) && name == "gzip" {
				t.Errorf("%s: only %d bytes before the cut", name, len(got))
			}
			flipped := slices.Clone(packed)
			flipped[at] ^= 1 << (at % 8)
			if got, fault = read(t, &p, write(t, dir, flipped)); !bytes.HasPrefix(want, got) || fault == nil && len(got) < len(want) {
				t.Errorf("%s flipped at %d of %d: %d bytes, %v", name, at, len(packed), len(got), fault)
			}
		}
	}
}

func TestFewCopiesAreKeptAndUsedAgain(t *testing.T) {
	var p source.Pool
	dir, packed := t.TempDir(), trailtest.Compress(t, ".zst", large())
	for range 2 * source.MaxCopies {
		path := write(t, dir, packed)
		first, _ := p.Open(t.Context(), path)
		first.Release()
		again, _ := p.Open(t.Context(), path)
		again.Release()
		if first == nil || first != again || p.Copies() > source.MaxCopies {
			t.Fatalf("used again: %v, with %d copies", first == again, p.Copies())
		}
	}
	for i := range 2 * source.MaxCopies {
		ahead := p.Prepare(write(t, dir, packed))
		defer ahead.Release()
		started := ahead != nil
		if started != (i < source.MaxCopies) || p.Copies() > source.MaxCopies {
			t.Fatalf("file %d started: %v, with %d copies", i, started, p.Copies())
		}
	}
}

func TestRefusalsLeaveNothing(t *testing.T) {
	dir := t.TempDir()
	path := write(t, dir, trailtest.Compress(t, ".gz", large()))
	refused := func(p *source.Pool, cause string) {
		t.Helper()
		if _, err := p.Open(t.Context(), path); !source.IsRefusal(err) || !strings.Contains(err.Error(), cause) || p.Copies() > 0 {
			t.Errorf("got %v with %d copies, want %q", err, p.Copies(), cause)
		}
	}
	refused(source.PoolWithLimit(source.MaxInMemory+1000), "the limit")
	var p source.Pool
	t.Setenv("TMPDIR", filepath.Join(dir, "absent"))
	refused(&p, "absent: no such file or directory; set TMPDIR")
	t.Setenv("TMPDIR", dir)
	if got, _ := read(t, &p, path); !bytes.Equal(got, large()) {
		t.Error("the refusal has lasted")
	}
}

func TestInterruptStopsTheUnpacking(t *testing.T) {
	var p source.Pool
	path := write(t, t.TempDir(), bytes.Repeat(trailtest.Compress(t, ".bz2", make([]byte, 1<<20)), 7000)) // a minute's work
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := p.Open(ctx, path); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatal(err)
	}
	for range 1000 {
		time.Sleep(10 * time.Millisecond)
		if p.Copies() == 0 {
			return
		}
	}
	t.Error("it goes on")
}

func TestFileThatCannotBeMapped(t *testing.T) {
	p, want := source.PoolThatCannotMap(), large()
	path := write(t, t.TempDir(), want)
	first, err := p.Open(t.Context(), path)
	if err != nil || !bytes.Equal(first.Data, want) {
		t.Fatal(err)
	}
	defer first.Release()

	want[9]++ // as a writer completes the header
	want = append(want, "more"...)
	trailtest.WriteFile(t, path, want)
	if got, _ := read(t, p, path); !bytes.Equal(got, want) || first.OwnFile() != nil {
		t.Errorf("grown: %d bytes for %d; copied anew: %v", len(got), len(want), first.OwnFile() != nil)
	}
	want = append([]byte("another"), want...)
	trailtest.WriteFile(t, path, want)
	if got, _ := read(t, p, path); !bytes.Equal(got, want) {
		t.Error("overwritten: the copy has old bytes")
	}
}

func FuzzUnpack(f *testing.F) {
	for suffix := range trailtest.Compressors {
		f.Add(trailtest.Compress(f, suffix, words(3, 300)))
	}
	p := source.PoolWithLimit(1 << 20)
	f.Fuzz(func(t *testing.T, data []byte) {
		path := write(t, t.TempDir(), data)
		s, err := p.Open(t.Context(), path)
		defer s.Release()
		if err == nil && s.Fault == nil && !bytes.HasPrefix(s.Data, p.ReadStart(path, 100)) {
			t.Error("the start differs from the whole")
		}
	})
}
