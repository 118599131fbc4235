package trail_test

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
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

func TestDemoTrail(t *testing.T) { trailtest.OnDemoTrails(t, testDemoTrail) }

func testDemoTrail(t *testing.T, demo trailtest.Demo) {
	path := demo.Path
	const mer, ord = " QASOURCE.TCUSTMER", " QASOURCE.TCUSTORD"
	want := []string{
		"0:0 FileHeader *FileHeader*", "0:1414 Metadata ", "0:1548 Metadata" + mer, "0:1956 Insert" + mer, "0:2126 Insert" + mer,
		"0:2264 Metadata" + ord, "0:2928 Insert" + ord, "0:3106 Insert" + ord, "0:3286 Insert" + mer, "0:3462 Insert" + mer,
		"0:3600 Insert" + mer, "0:3733 Insert" + ord, "0:3940 Insert" + ord, "0:4120 Insert" + ord,
		"0:4300 GGSUnifiedUpdate" + ord, "0:4586 GGSUnifiedUpdate" + ord, "0:4845 GGSUnifiedUpdate" + ord,
		"0:5100 GGSUnifiedUpdate" + mer, "0:5272 Delete" + ord, "0:5480 Delete" + ord,
	}
	same(t, "forward", walkAll(t, path), want)
	same(t, "reverse", walkBack(t, path), want)

	header := trail.ReadHeader(path)
	csn, _ := header.Field(format.KeyFirstCSN).Text()
	if _, closed := header.FileSize(); header.Compatibility() != 5 || csn != "7824137832" || closed {
		t.Errorf("header: level %d, first CSN %q, closed %v", header.Compatibility(), csn, closed)
	}
}

func TestHandBuiltRecordInEitherOrderWithNoHeader(t *testing.T) {
	// 0x0101 bytes long, so that the frame's length does not give the order away.
	const record = "47 00 0101  48 00 %[1]s  45 04 00 41 %[2]s 05 ff %[3]s 0000000000000000 00000000 03 52 00 00 00 01 412e4200" +
		"44 00 %[2]s %[4]s  5a 00 0101"
	for order, fields := range map[format.ByteOrder][]any{
		format.BigEndian:    {"0026", "00cb", "02f24a02fd116400"},
		format.LittleEndian: {"2600", "cb00", "006411fd024af202"},
	} {
		data, err := hex.DecodeString(strings.ReplaceAll(fmt.Sprintf(record, append(fields, strings.Repeat("61", 0xcb))...), " ", ""))
		if err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(t.TempDir(), "extract.dat")
		trailtest.WriteFile(t, path, data)
		tr := open(t, path)
		rec, err := reader(t, tr, tr.Start()).Next()
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprint(rec.Order(), rec.Type, " ", rec.Name(), " ", rec.Len(), " ", rec.Time().Time())
		if want := order.String() + " Insert A.B 203 2015-11-05 18:45:36 +0000 UTC"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func model(g trailtest.Generated) (steps []string) {
	seqno := -1
	for _, e := range g.Entries {
		if e.Seqno != seqno {
			seqno, steps = e.Seqno, append(steps, fmt.Sprintf("%d:0 FileHeader *FileHeader*", e.Seqno))
		}
		name := ""
		if e.Table != nil {
			name = e.Table.Name
		}
		steps = append(steps, fmt.Sprintf("%s %s %s", e.Position, e.Type, name))
	}
	return steps
}

func TestWalksAgreeWithWhatWasWritten(t *testing.T) {
	for seed, form := range trailtest.Forms() {
		g := trailtest.Temp(t, trailtest.Options{
			Form: form, Seed: uint64(seed), Size: 900_000, FileSize: 70_000, ExtraTables: 12, Abends: seed > 0, FirstSeqno: 999_995,
		})
		want := model(g)
		same(t, form.Release+" forward", walkAll(t, g.Prefix), want)
		same(t, form.Release+" reverse", walkBack(t, g.Prefix+"*"), want)

		// From any byte, the next record is the right one and has its name.
		random := rand.New(rand.NewPCG(1, uint64(seed)))
		tr := open(t, g.Prefix)
		for range 200 {
			i := random.IntN(len(g.Entries) - 1)
			from, next := g.Entries[i], g.Entries[i+1]
			r := tr.Reader(t.Context(), trail.At(trail.Position{Seqno: from.Seqno, RBA: from.RBA + 1 + random.Int64N(int64(from.Length)-1)}))
			_, err := r.Next()
			if d := trail.AsDamage(err); d == nil || d.Kind != trail.InsideRecord || d.Previous != from.RBA {
				t.Fatalf("inside the record at %s: %v", from.Position, err)
			}
			rec, err := r.Next()
			if err != nil || next.Seqno == from.Seqno && (rec.Position != next.Position || next.Table != nil && rec.Name() != next.Table.Name) {
				t.Fatalf("after %s: got %v, %v", from.Position, rec.Position, err)
			}
			r.Close()
		}
	}
}

func TestWalkingAllocatesNothingPerRecord(t *testing.T) {
	for _, form := range trailtest.Forms() {
		tr := open(t, trailtest.Temp(t, trailtest.Options{Form: form, Size: 1 << 20}).Prefix)
		r := reader(t, tr, tr.Start())
		walk(t, r, false)
		r.Seek(tr.Start())
		if allocations := testing.AllocsPerRun(3000, func() { _, _ = r.Next() }); allocations > 0 {
			t.Errorf("%s: %v allocations a record", form.Release, allocations)
		}
	}
}

func TestDefinitionInForce(t *testing.T) {
	altered := &trailtest.Table{Name: orders.Name, Columns: append(slices.Clone(orders.Columns), trailtest.Date("ADDED"))}
	twin := &trailtest.Table{Name: "S.TWIN", Columns: orders.Columns, Like: orders}
	b := trailtest.NewBuilder(trailtest.Release19, 0)
	old := b.Add(insert(orders, trail.Only, ""))
	referred := b.Add(insert(twin, trail.Only, ""))
	b.Redefine(orders, altered)
	newer := b.Add(insert(altered, trail.Only, ""))
	stillReferred := b.Add(insert(twin, trail.Only, ""))
	tr := open(t, b.Save(t, t.TempDir()))
	for _, c := range []struct {
		rba  int64
		want string
	}{{newer, "S.ORDERS 3"}, {old, "S.ORDERS 2"}, {stillReferred, "S.TWIN 2"}, {referred, "S.TWIN 2"}} {
		rec, err := reader(t, tr, trail.At(trail.Position{RBA: c.rba})).Next()
		if err != nil {
			t.Fatal(err)
		}
		if def, err := rec.Table.Definition(); err != nil || fmt.Sprint(rec.Name(), " ", len(def.Columns)) != c.want {
			t.Errorf("at %d: %s, %v, %v; want %s", c.rba, rec.Name(), def, err, c.want)
		}
	}
}

func TestReferenceAfterDamageHasNoIndex(t *testing.T) {
	twin := &trailtest.Table{Name: "S.TWIN", Columns: orders.Columns, Like: orders}
	b := trailtest.NewBuilder(trailtest.Release19, 0)
	b.Add(insert(orders, trail.Only, ""))
	lost := len(b.Bytes)
	item := b.Add(insert(items, trail.Only, ""))
	b.Add(insert(twin, trail.Only, ""))
	again := b.Add(insert(items, trail.Only, ""))
	clear(b.Bytes[lost:item])
	// Taking the reference for index 2 would give S.TWIN the rows of S.ITEMS.
	if got := walkAll(t, b.Save(t, t.TempDir())); got[len(got)-1] != step(again, "Insert ") {
		t.Errorf("got %q", got)
	}
}

func TestRecordsWrittenLaterAreSeen(t *testing.T) {
	dir := t.TempDir()
	b := trailtest.NewBuilder(trailtest.Release19, 0)
	b.Add(insert(orders, trail.Only, "one"))
	b.Add(insert(orders, trail.Only, "two"))
	path := b.Save(t, dir)
	want := walkAll(t, path)

	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	tr := open(t, filepath.Join(dir, "aa"))
	r := reader(t, tr, tr.Start())
	var got []string
	for i := range b.Bytes {
		if _, err := file.Write(b.Bytes[i : i+1]); err != nil {
			t.Fatal(err)
		}
		got = append(got, walk(t, r, false)...)
	}
	if err := file.Close(); err != nil {
		t.Fatal(err)
	}
	trailtest.NewBuilder(trailtest.Release19, 1).Save(t, dir)
	same(t, "a byte at a time", append(got, walk(t, r, false)...), append(want, "1:0 FileHeader *FileHeader*"))
}

func TestOpenRefusesWhatIsNoTrail(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{"empty": "", "text": "GGSCI> info all\n", "xz": "\xfd7zXZ\x00", "noise": "\x01\x02\x03G\x00"} {
		trailtest.WriteFile(t, filepath.Join(dir, name), []byte(content))
	}
	for name, want := range map[string]string{
		"empty": "is empty", "text": "a text file", "xz": "compressed with xz", "noise": "not a trail",
		"missing": "no such file", ".": "a directory", "zz*": "matches no file",
	} {
		if _, err := trail.Open(t.Context(), filepath.Join(dir, name)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

func TestSeriesWithAMissingFile(t *testing.T) {
	dir := t.TempDir()
	for _, seqno := range []int{999_999, 0, 2} {
		trailtest.NewBuilder(trailtest.Release11, seqno).Save(t, dir)
	}
	trailtest.WriteFile(t, filepath.Join(dir, "aa000001.bak"), []byte("x"))
	const header = ":0 FileHeader *FileHeader*"
	want := []string{"999999" + header, "0" + header, "1:0 missing_file 0", "2" + header}
	same(t, "forward", walkAll(t, filepath.Join(dir, "aa*")), want)
	same(t, "reverse", walkBack(t, filepath.Join(dir, "aa")), want)
	if skipped := open(t, filepath.Join(dir, "aa*")).Skipped; len(skipped) != 1 {
		t.Errorf("skipped %q", skipped)
	}
}

func TestFileThatChangesDuringAWalk(t *testing.T) {
	for name, c := range map[string]struct {
		change func(path string) error
		want   string
	}{
		"shrinks":            {func(path string) error { return os.Truncate(path, 5000) }, "shrank"},
		"shrinks by a byte":  {func(path string) error { return os.Truncate(path, int64(len(trailtest.ReadFile(t, path))-1)) }, "shrank"},
		"next one is purged": {func(path string) error { return os.Remove(path[:len(path)-1] + "3") }, "no such file"},
	} {
		g := trailtest.Temp(t, trailtest.Options{Form: trailtest.Release12, Size: 500_000, FileSize: 100_000})
		tr := open(t, g.Prefix)
		var reached trail.Position
		err := trail.Walk(trail.WithChunks(t.Context(), 2000, 3), trail.Scan{Trail: tr, From: tr.Start()}, func(chunk *trail.Chunk) error {
			for i := range chunk.Records {
				rec := &chunk.Records[i]
				if rec.Position != reached && rec.Position != (trail.Position{Seqno: reached.Seqno + 1}) {
					t.Errorf("%s: %s follows %s", name, rec.Position, reached)
				}
				if reached = rec.End(); rec.Seqno == 1 && rec.RBA == 0 && c.change(g.Paths[1]) != nil {
					t.Fatal("cannot change the file")
				}
			}
			if chunk.Damage != nil {
				return chunk.Damage
			}
			return nil
		})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestFileThatIsRenamedOver(t *testing.T) {
	for _, idle := range []bool{false, true} {
		for _, table := range []*trailtest.Table{orders, items} {
			path := trailtest.File(t, trailtest.Release12, insert(orders, trail.Only, ""))
			r := trailtest.Reader(t, path)
			walk(t, r, false)
			if idle {
				r.Close()
			}
			if err := os.Rename(trailtest.File(t, trailtest.Release12, insert(table, trail.Only, ""), insert(table, trail.Only, "new")), path); err != nil {
				t.Fatal(err)
			}
			rec, err := r.Next()
			if continues := table == orders; continues && (err != nil || !strings.HasSuffix(string(rec.Data()), "new")) || !continues && !errors.Is(err, trail.ErrChanged) {
				t.Errorf("idle %v, %s: got %v", idle, table.Name, err)
			}
		}
	}
}

func TestAnyPrefixMakesASeries(t *testing.T) {
	for _, prefix := range []string{"x1_y", "a", "ext1", "trail.2026", "ext001"} {
		for _, form := range []trailtest.Form{trailtest.Release11, trailtest.Release12} {
			dir := t.TempDir()
			var first string
			for _, seqno := range []int{385, 384} {
				b := trailtest.NewBuilder(form, seqno)
				first = b.Path(filepath.Join(dir, prefix))
				trailtest.WriteFile(t, first, b.Bytes)
			}
			want := []string{"384:0 FileHeader *FileHeader*", "385:0 FileHeader *FileHeader*"}
			same(t, prefix, walkAll(t, filepath.Join(dir, prefix)), want)
			whole, err := open(t, first).Whole()
			if err != nil {
				t.Fatal(err)
			}
			same(t, first, walk(t, reader(t, whole, whole.Start()), false), want)
		}
	}
	// A date is not a sequence number, where the header has another.
	path := filepath.Join(t.TempDir(), "copy20260302")
	trailtest.WriteFile(t, path, trailtest.NewBuilder(trailtest.Release12, 7).Bytes)
	same(t, path, walkAll(t, path), []string{"7:0 FileHeader *FileHeader*"})
}

func TestCancelledWalkStops(t *testing.T) {
	tr := open(t, trailtest.Temp(t, trailtest.Options{Form: trailtest.Release12, Size: 1 << 20}).Prefix)
	ctx, cancel := context.WithCancel(t.Context())
	r := tr.Reader(trail.WithProgress(ctx, func(int64) { cancel() }), tr.Start())
	defer r.Close()
	var err error
	for err == nil {
		_, err = r.Next()
	}
	if err == io.EOF || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
