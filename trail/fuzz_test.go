package trail_test

import (
	"io"
	"path/filepath"
	"slices"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
)

// inspect calls everything that parses a record further.
func inspect(rec *trail.Record) {
	before, after, _ := rec.Images()
	for _, image := range []format.Image{before, after} {
		_ = slices.Collect(image.Fields())
	}
	_ = slices.Collect(rec.Tokens().All())
	for range rec.UserTokens().All() {
	}
	_, _ = rec.DDL()
	_, _ = format.ParseDatabase(rec.Data(), rec.Order())
	rec.File().SeemsEncrypted()
	if rec.Table != nil {
		_, _ = rec.Table.Definition()
	}
	for group := range rec.File().Header.Groups() {
		for field := range group.Fields() {
			field.Text()
			field.Number()
		}
	}
}

// checkWalks holds for any bytes: records and damage cover the file exactly,
// in both directions alike, and what is copied reads back.
func checkWalks(t *testing.T, data []byte) {
	dir := t.TempDir()
	trailtest.WriteFile(t, filepath.Join(dir, "aa000000"), data)
	prefix := filepath.Join(dir, "aa")
	tr := open(t, prefix)
	r := reader(t, tr, tr.Start())
	r.Need = trail.NeedOutcomes
	var covered, records int64
	for rec, err := r.Next(); err != io.EOF; rec, err = r.Next() {
		at, length := int64(0), int64(0)
		if d := trail.AsDamage(err); d != nil && d.Kind == trail.WrongSize {
			continue
		} else if d != nil {
			at, length = d.RBA, d.Length
		} else if err != nil {
			t.Fatal(err)
		} else {
			inspect(rec)
			at, length, records = rec.RBA, int64(len(rec.Bytes())), records+1
		}
		if at != covered || length <= 0 {
			t.Fatalf("%d bytes at %d, after %d were covered", length, at, covered)
		}
		covered += length
	}
	if tail := r.Unfinished(); tail != nil {
		covered += tail.Length
	}
	if covered != int64(len(data)) {
		t.Fatalf("covered %d of %d bytes", covered, len(data))
	}
	checkScans(t, prefix, 0, 100)
	forward, backward := walkAll(t, prefix), walkBack(t, prefix)
	same(t, "reverse", backward, forward[:min(len(forward), max(len(backward), len(forward)-1))]) // FileSize shows only forward
	if path, err := copyRecords(t, prefix, func(*trail.Record) bool { return true }); err == nil && records > 0 {
		if copied := walkAll(t, path); int64(len(copied)) < records {
			t.Fatalf("copied %d records, and read back %q", records, copied)
		}
	}
}

func FuzzRecords(f *testing.F) {
	for _, form := range trailtest.Forms() {
		g := trailtest.Temp(f, trailtest.Options{Form: form, Seed: 2, Size: 1800, ExtraTables: 4})
		data := trailtest.ReadFile(f, g.Paths[0])
		f.Add(data)
		f.Add(data[g.Entries[0].RBA:])
	}
	f.Fuzz(checkWalks)
}

func FuzzFileHeader(f *testing.F) {
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	size := len(b.Bytes)
	b.Add(trailtest.Record{Type: trail.Insert, Table: orders, CSN: "7", TransInd: trail.Only})
	f.Add(b.Bytes[4 : size-4])
	f.Fuzz(func(t *testing.T, groups []byte) {
		total := []byte{byte((len(groups) + 8) >> 8), byte(len(groups) + 8)}
		checkWalks(t, slices.Concat([]byte("F\x00"), total, groups, []byte("Z\x00"), total, b.Bytes[size:]))
	})
}

func FuzzMetadata(f *testing.F) {
	seeds := trailtest.NewBuilder(trailtest.Release12, 0)
	seeds.Written = func(e trailtest.Entry) { f.Add(e.Data, e.Table == nil) }
	seeds.Define(orders, trailtest.Epoch)
	f.Fuzz(func(t *testing.T, data []byte, database bool) {
		b := trailtest.NewBuilder(trailtest.Release12, 0)
		rba := b.Add(trailtest.Record{Type: trail.Metadata, Data: data[:min(len(data), 60_000)]})
		const origNode = 15
		b.Bytes[rba+origNode] = byte(trail.TableMetadata)
		if database {
			b.Bytes[rba+origNode] = byte(trail.DatabaseMetadata)
		}
		checkWalks(t, b.Bytes)
	})
}
