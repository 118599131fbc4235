package trail_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
)

// scanned describes what a scan gives, as walk does.
func scanned(t testing.TB, tr *trail.Trail, size, workers int) (steps []string) {
	t.Helper()
	err := trail.Walk(trail.WithChunks(t.Context(), size, workers), trail.Scan{Trail: tr, From: tr.Start(), Need: trail.NeedOutcomes}, func(c *trail.Chunk) error {
		for i := range c.Records {
			rec := &c.Records[i]
			steps = append(steps, fmt.Sprintf("%s %s %s", rec.Position, rec.Type, rec.Name()))
		}
		if d := c.Damage; d != nil {
			steps = append(steps, fmt.Sprintf("%s %s %d", d.Position, d.Kind, d.Length))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return steps
}

func sameEveryWay(t testing.TB, path string, want []string) {
	t.Helper()
	same(t, "forward", walkAll(t, path), want)
	same(t, "in reverse", walkBack(t, path), want)
	same(t, "scanned", scanned(t, open(t, path), 900, 8), want)
}

func TestCompressedMembersReadAsPlainOnes(t *testing.T) {
	suffixes := slices.Sorted(maps.Keys(trailtest.Compressors))
	for seed, form := range trailtest.Forms() {
		g := trailtest.Temp(t, trailtest.Options{Form: form, Seed: uint64(seed), Size: 90_000, FileSize: 9000})
		want, random := walkAll(t, g.Prefix), rand.New(rand.NewPCG(uint64(seed), 1))
		for _, path := range g.Paths {
			if n := random.IntN(4); n < len(suffixes) {
				trailtest.WriteFile(t, trailtest.Archive(t, path, suffixes[n])+".bak", nil)
			} else {
				trailtest.WriteFile(t, path+".gz", []byte("\x1f\x8b gzip has only begun"))
			}
		}
		sameEveryWay(t, g.Prefix, want)
		for _, path := range []string{g.Prefix + "*", g.Paths[0][:len(g.Paths[0])-2] + "??", filepath.Dir(g.Prefix)} {
			same(t, path, walkAll(t, path), want)
		}
	}
}

func threeFiles(t testing.TB) (g trailtest.Generated, before, middle, after []string) {
	g = trailtest.Temp(t, trailtest.Options{Form: trailtest.Release19, Seed: 1, Size: 50_000, FileSize: 20_000})
	return g, walkAll(t, g.Paths[0]), walkAll(t, g.Paths[1]), walkAll(t, g.Paths[2])
}

func TestMemberThatCannotBeUnpackedIsDamage(t *testing.T) {
	g, before, _, after := threeFiles(t)
	plain := trailtest.ReadFile(t, g.Paths[1])
	corrupt := trailtest.Compress(t, ".gz", plain)
	corrupt[len(corrupt)-6]++ // the checksum
	archive := slices.Concat(make([]byte, 257), []byte("ustar"), make([]byte, 250), plain)
	if err := os.Remove(g.Paths[1]); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		suffix, data, cause string
		length              int
	}{
		{".br", "\x01\x02\x03", "compressed in an unknown way", 3},
		{".Z", "\x1f\x9d\x90", "compressed with compress", 3},
		{".xz", "\xfd7zXZ\x00" + string(plain), "compressed with xz", 6 + len(plain)},
		{".zst", string(trailtest.Compress(t, ".zst", archive)), "a tar archive", len(archive)},
		{".gz", string(corrupt), "gzip stream is corrupt (gzip: invalid checksum)", 0},
	} { // each ranks above those before
		trailtest.WriteFile(t, g.Paths[1]+c.suffix, []byte(c.data))
		sameEveryWay(t, g.Prefix, slices.Concat(before, []string{fmt.Sprint("1:0 compressed ", c.length)}, after))
		if _, err := trail.Open(t.Context(), g.Paths[1]); !strings.Contains(fmt.Sprint(err), c.cause) {
			t.Errorf("%s: got %v", c.suffix, err)
		}
	}
}

func TestCutStreamIsDamageAfterWhatCameBefore(t *testing.T) {
	for _, into := range []int64{0, 9} {
		g, before, middle, _ := threeFiles(t)
		first := slices.IndexFunc(g.Entries, func(e trailtest.Entry) bool { return e.Seqno == 2 })
		cut := g.Entries[first+5].RBA
		want := slices.DeleteFunc(walkAll(t, g.Paths[2]), func(step string) bool {
			var rba int64
			_, err := fmt.Sscanf(step, "2:%d", &rba)
			return err != nil || rba >= cut
		})
		damage := fmt.Sprintf("2:%d %s %d", cut, map[int64]trail.DamageKind{0: trail.Compressed, 9: trail.CutShort}[into], into)
		want = slices.Concat(before, middle, want, []string{damage})

		packed := trailtest.Compress(t, ".gz", trailtest.ReadFile(t, g.Paths[2])[:cut+into])
		trailtest.WriteFile(t, g.Paths[2], packed[:len(packed)-8])
		same(t, "the newest file", walkAll(t, g.Prefix), want) // it is not a record still being written
		trailtest.NewBuilder(trailtest.Release19, 3).Save(t, filepath.Dir(g.Prefix))
		sameEveryWay(t, g.Prefix, append(want, "3:0 FileHeader *FileHeader*"))
	}
}

func TestFilesArchivedDuringAWalk(t *testing.T) {
	g, before, middle, after := threeFiles(t)
	whole := trailtest.ReadFile(t, g.Paths[0])
	if err := os.Truncate(g.Paths[0], g.Entries[3].RBA); err != nil {
		t.Fatal(err)
	}
	r := trailtest.Reader(t, g.Prefix)
	if _, err := r.Next(); err != nil {
		t.Fatal(err)
	}
	trailtest.WriteFile(t, g.Paths[0], whole)
	for _, path := range g.Paths {
		trailtest.Archive(t, path, ".gz")
	}
	same(t, "the rest", walk(t, r, false), slices.Concat(before[1:], middle, after))
}

func TestCompressedFilesByPath(t *testing.T) {
	g, _, _, _ := threeFiles(t)
	_, size := open(t, g.Prefix).BytesAround(trail.Position{})
	packed := trailtest.Archive(t, g.Paths[1], ".gz")
	next, _ := trail.NextPath(g.Paths[0])
	last, _ := trail.NextPath(packed)
	seqno, _ := trail.ReadHeader(packed).Field(format.KeySeqno).Number()
	_, sizeNow := open(t, g.Prefix).BytesAround(trail.Position{})
	same(t, "answers",
		[]string{next, last, fmt.Sprint(seqno, sizeNow, trail.IsTrail(packed), trail.InSeries(g.Paths[1])), trail.CompressorOf(packed), fmt.Sprint(open(t, g.Paths[0]).HasLaterFile())},
		[]string{packed, g.Paths[2], fmt.Sprint(1, size, true, true), "gzip", "true"})
}

func TestOpenOfAFolder(t *testing.T) {
	dir := t.TempDir()
	opened := func() string {
		tr, err := trail.Open(t.Context(), dir)
		if err != nil {
			return strings.ReplaceAll(err.Error(), dir, "DIR")
		}
		return filepath.Base(tr.Name())
	}
	b := trailtest.NewBuilder(trailtest.Release19, 0)
	var got []string
	for _, name := range []string{"count_260302", "sample.trail", "aa000000000", "bb000000000.gz"} {
		data := b.Bytes
		if len(got) == 0 {
			data = []byte("a report")
		}
		trailtest.WriteFile(t, filepath.Join(dir, name), data)
		got = append(got, opened())
	}
	same(t, "opened", got, []string{"DIR: not a trail but a directory, and it holds no trail file", "sample.trail", "aa*",
		"DIR holds 2 trails: aa, bb; name one, as in " + filepath.Join("DIR", "aa")})
}
