package trail_test

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
)

func copyRecords(t testing.TB, source string, keep func(*trail.Record) bool) (string, error) {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "copy"))
	if err != nil {
		t.Fatal(err)
	}
	tr, w := open(t, source), trail.NewWriter(file)
	err = eachRecord(t, tr, func(rec *trail.Record) error {
		if !keep(rec) {
			return nil
		}
		return w.Copy(rec, trail.Edit{})
	})
	return file.Name(), cmp.Or(err, w.Close(), file.Close())
}

func TestCopyIsTheSameBytes(t *testing.T) { trailtest.OnDemoTrails(t, testCopyIsTheSameBytes) }

func testCopyIsTheSameBytes(t *testing.T, demo trailtest.Demo) {
	source := demo.Path
	// With only its changes given, the writer adds what Extract wrote, where Extract wrote it.
	for _, keep := range []func(*trail.Record) bool{
		func(*trail.Record) bool { return true },
		func(rec *trail.Record) bool { return rec.Type.IsChange() },
	} {
		path, err := copyRecords(t, source, keep)
		if err != nil || !bytes.Equal(trailtest.ReadFile(t, path), trailtest.ReadFile(t, source)) {
			t.Errorf("the copy differs: %v", err)
		}
	}
}

func TestCopyAcrossFilesRenumbersDefinitions(t *testing.T) {
	for _, form := range trailtest.Forms() {
		g := trailtest.Temp(t, trailtest.Options{Form: form, Seed: 5, Size: 300_000, FileSize: 30_000, ExtraTables: 16})
		for _, withMetadata := range []bool{false, true} {
			path, err := copyRecords(t, g.Prefix, func(rec *trail.Record) bool {
				return rec.Type.IsChange() && rec.Len()%3 > 0 || withMetadata && rec.Type == trail.Metadata
			})
			if err != nil {
				t.Fatal(err)
			}
			var got, want []string
			for _, e := range g.Entries {
				if e.Type.IsChange() && e.Table != nil && e.DataLength%3 > 0 {
					want = append(want, fmt.Sprintf("%s %x", e.Table.Name, e.Data))
				}
			}
			tr := open(t, path)
			err = eachRecord(t, tr, func(rec *trail.Record) error {
				if rec.Type.IsChange() && rec.Type != trail.DDL {
					got = append(got, fmt.Sprintf("%s %x", rec.Name(), rec.Data()))
				}
				return nil
			})
			if _, closed := trail.ReadHeader(path).FileSize(); err != nil || closed {
				t.Fatalf("error %v, FileSize set %v", err, closed)
			}
			same(t, form.Release, got, want)
		}
	}
}

func TestChangeWithNoDefinitionIsNotCopied(t *testing.T) {
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	lost := len(b.Bytes)
	change := b.Add(insert(orders, trail.Only, ""))
	clear(b.Bytes[lost:change])
	b.Add(insert(items, trail.Only, ""))
	if _, err := copyRecords(t, b.Save(t, t.TempDir()), func(*trail.Record) bool { return true }); err == nil {
		t.Error("it was copied under an index that another table may take")
	}
}

func TestAFileHasOneOrderOfColumnLists(t *testing.T) {
	table, dir := &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Varchar("V", 9)}}, t.TempDir()
	for seqno, form := range []trailtest.Form{trailtest.Release12, trailtest.Release12} {
		form.MixedOrder = seqno == 1
		b := trailtest.NewBuilder(form, seqno)
		b.Add(trailtest.Record{Type: trail.Insert, Table: table, After: trailtest.Values("a")})
		b.Save(t, dir)
	}
	_, err := copyRecords(t, dir+"/aa", func(*trail.Record) bool { return true })
	if !strings.Contains(fmt.Sprint(err), "the columns of the record at 1:") {
		t.Error(err)
	}
}

// eachRecord visits a trail's records.
func eachRecord(t testing.TB, tr *trail.Trail, visit func(*trail.Record) error) error {
	return trail.Walk(t.Context(), trail.Scan{Trail: tr, From: tr.Start()}, func(c *trail.Chunk) error {
		for i := range c.Records {
			if err := visit(&c.Records[i]); err != nil {
				return err
			}
		}
		return nil
	})
}
