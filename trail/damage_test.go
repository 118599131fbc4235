package trail_test

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/trailtest"
)

func TestCutAtEveryByte(t *testing.T) {
	for _, form := range trailtest.Forms() {
		g := trailtest.Temp(t, trailtest.Options{Form: form, Seed: 4, Size: 2500})
		data, want := trailtest.ReadFile(t, g.Paths[0]), model(g)
		ends := []int64{g.Entries[0].RBA}
		for _, e := range g.Entries {
			ends = append(ends, e.RBA+int64(e.Length))
		}
		for size := int64(len(data)) - 1; size >= 0; size-- {
			if err := os.Truncate(g.Paths[0], size); err != nil {
				t.Fatal(err)
			}
			whole, atBoundary := slices.BinarySearch(ends, size)
			if atBoundary {
				whole++
			}
			tr := open(t, g.Prefix)
			r := tr.Reader(t.Context(), tr.Start())
			same(t, fmt.Sprint("cut at ", size), walk(t, r, false), want[:whole])
			if unfinished := r.Unfinished() != nil; unfinished == (atBoundary || size == 0) {
				t.Fatalf("%s cut at %d: unfinished is %v", form.Release, size, unfinished)
			}
			r.Close()
			same(t, fmt.Sprint("reverse, cut at ", size), walkBack(t, g.Prefix), want[:whole])
		}
	}
}

func TestCutIsDamageOnceTheWriterHasMovedOn(t *testing.T) {
	b := trailtest.NewBuilder(trailtest.Release11, 0)
	first := b.Add(insert(orders, trail.Only, ""))
	second := b.Add(insert(orders, trail.Only, ""))
	lastStep := func(size int64, later bool) string {
		dir := t.TempDir()
		trailtest.WriteFile(t, b.Path(filepath.Join(dir, "aa")), b.Bytes[:size])
		if later {
			trailtest.NewBuilder(trailtest.Release11, 1).Save(t, dir)
		}
		steps := walkAll(t, b.Path(filepath.Join(dir, "aa")))
		return steps[len(steps)-1]
	}
	same(t, "open", []string{lastStep(second+9, false), lastStep(second+9, true)},
		[]string{step(first, "Insert S.ORDERS"), step(second, "cut_short 9")})
	b.Roll()
	same(t, "closed", []string{lastStep(second+9, false), lastStep(second, false)},
		[]string{step(second, "cut_short 9"), step(second, fmt.Sprint("file_size ", second-first))})
}

func TestRecordInsideAColumnIsNeverFound(t *testing.T) {
	for _, form := range trailtest.Forms() {
		inner := trailtest.NewBuilder(form, 0)
		start := inner.Add(insert(items, trail.Only, "fake"))
		fake := string(inner.Bytes[start:])
		for _, value := range []string{fake, fake + fake, "text before " + fake + " and after"} {
			b := trailtest.NewBuilder(form, 0)
			b.Add(insert(orders, trail.Only, ""))
			outer := b.Add(insert(orders, trail.Only, value))
			next := b.Add(insert(orders, trail.Only, ""))
			fakeAt := outer + int64(bytes.Index(b.Bytes[outer:], []byte(fake)))
			for name, harm := range map[string]func([]byte) []byte{
				"none":         func(d []byte) []byte { return d },
				"start":        func(d []byte) []byte { clear(d[outer : outer+20]); return d },
				"end":          func(d []byte) []byte { clear(d[next-4 : next]); return d },
				"both ends":    func(d []byte) []byte { clear(d[outer : outer+8]); clear(d[next-4 : next]); return d },
				"shortened":    func(d []byte) []byte { return slices.Delete(d, int(fakeAt)-9, int(fakeAt)-6) },
				"start gone":   func(d []byte) []byte { return slices.Delete(d, int(outer), int(fakeAt)-4) },
				"cut after it": func(d []byte) []byte { return d[:fakeAt+int64(len(fake))] },
			} {
				if name == "both ends" && !strings.HasPrefix(value, fake) {
					continue // nothing is left to tell it by
				}
				path := filepath.Join(t.TempDir(), "file")
				data := harm(slices.Clone(b.Bytes))
				trailtest.WriteFile(t, path, data)
				steps := walkAll(t, path)
				same(t, name+" in reverse", walkBack(t, path), steps)
				inserts := len(slices.DeleteFunc(steps, func(s string) bool { return !strings.Contains(s, "Insert") }))
				if inserts != cmp.Or(map[string]int{"none": 3, "cut after it": 1}[name], 2) {
					t.Errorf("%s, %s: %d inserts", form.Release, name, inserts)
				}
			}
			tr := open(t, b.Save(t, t.TempDir()))
			same(t, "from the fake", walk(t, reader(t, tr, trail.At(trail.Position{RBA: fakeAt})), false),
				[]string{step(fakeAt, fmt.Sprint("inside_record ", next-fakeAt)), step(next, "Insert S.ORDERS")})
		}
	}
}

func TestLikelyCauses(t *testing.T) {
	b := trailtest.NewBuilder(trailtest.Release11, 0)
	var at []int
	for range 9 {
		at = append(at, int(b.Add(insert(orders, trail.Only, strings.Repeat("x", 100)))))
	}
	for want, harm := range map[trail.DamageKind]func([]byte) []byte{
		trail.ZeroFill:     func(d []byte) []byte { clear(d[at[2]+70 : at[5]+9]); return d },
		trail.BadFrame:     func(d []byte) []byte { return slices.Delete(d, at[8]+70, at[8]+80) },
		trail.TextTransfer: func(d []byte) []byte { return bytes.ReplaceAll(d, []byte("\r\n"), []byte("\n")) },
	} {
		path := filepath.Join(t.TempDir(), "file")
		trailtest.WriteFile(t, path, harm(slices.Clone(b.Bytes)))
		if steps := strings.Join(walkAll(t, path), "\n"); strings.Count(steps, string(want)) != 1 {
			t.Errorf("want one %s in:\n%s", want, steps)
		}
	}
}

// BenchmarkSearchThroughDamage shows that the time is linear: MB/s stays level as the size grows.
func BenchmarkSearchThroughDamage(b *testing.B) {
	builder := trailtest.NewBuilder(trailtest.Release11, 0)
	start := builder.Add(insert(orders, trail.Only, ""))
	record := builder.Bytes[start:]
	nearMiss := slices.Concat(record[:len(record)-1], []byte{0xff})
	for name, filler := range map[string][]byte{"zeros": {0}, "near-misses": nearMiss} {
		for _, size := range []int{64 << 20, 1 << 30} {
			b.Run(fmt.Sprintf("%s-%dMB", name, size>>20), func(b *testing.B) {
				path := filepath.Join(b.TempDir(), "file")
				trailtest.WriteFile(b, path, slices.Concat(builder.Bytes, bytes.Repeat(filler, size/len(filler)), record))
				b.SetBytes(int64(size))
				for b.Loop() {
					walkAll(b, path)
				}
			})
		}
	}
}

func TestJoinedFilesAreNamedAsTheCause(t *testing.T) {
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	b.Add(insert(orders, trail.Only, ""))
	b.Bytes = slices.Concat(b.Bytes, b.Bytes)
	r := trailtest.Reader(t, b.Save(t, t.TempDir()))
	var err error
	for err == nil {
		_, err = r.Next()
	}
	if d := trail.AsDamage(err); d == nil || d.RBA != int64(len(b.Bytes)/2) || !strings.Contains(d.Cause, "files were joined") {
		t.Errorf("got %v", err)
	}
}

func TestCompletedRecordExcusesNoLoss(t *testing.T) {
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	var starts []int64
	for range 3 {
		starts = append(starts, b.Add(trailtest.Record{Type: trail.DDL, TransInd: trail.Only, Data: []byte("some data")}))
	}
	b.Roll()
	whole := slices.Delete(b.Bytes, int(starts[1]), int(starts[2]))
	cut := len(whole) - 10
	b.Bytes = whole[:cut]
	path := b.Save(t, t.TempDir())
	r := trailtest.Reader(t, path)
	readOn := func() (err error) {
		for err == nil {
			_, err = r.Next()
		}
		return err
	}
	r.AwaitsCopy = true
	if err := readOn(); err != io.EOF || r.Unfinished() == nil {
		t.Fatalf("a copy under way gives %v", err)
	}

	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	if _, err := file.Write(whole[cut:]); err != nil {
		t.Fatal(err)
	}
	r.AwaitsCopy = false
	err = readOn()
	if d := trail.AsDamage(err); d == nil || d.Kind != trail.WrongSize {
		t.Errorf("the lost record gives %v", err)
	}
}
