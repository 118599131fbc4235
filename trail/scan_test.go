package trail_test

import (
	"context"
	"errors"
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

// line says all that a walk with that need knows of a record.
func line(rec *trail.Record, need trail.Need) string {
	text := fmt.Sprint(rec.Position, " ", rec.Type, " ", rec.Name(), " ", rec.DefinitionInDoubt())
	if need == trail.NeedRecords || !rec.IsChange() {
		return text
	}
	tx, change := rec.Transaction(), rec.Change()
	text += fmt.Sprint(" ", change.Position, change.Last().Position, tx.Start, tx.HasStart, tx.CSN(), tx.Time)
	if need == trail.NeedOutcomes {
		text += fmt.Sprint(" ", tx.End, tx.Ending, tx.Records, tx.Bytes, tx.LastTime)
	}
	return text
}

func stepLines(t testing.TB, tr *trail.Trail, from trail.Cursor, need trail.Need) (lines []string) {
	r := tr.Reader(t.Context(), from)
	defer r.Close()
	for r.Need = need; ; {
		switch rec, err := r.Next(); {
		case err == io.EOF && r.Unfinished() != nil:
			return append(lines, "unfinished")
		case err == io.EOF:
			return lines
		case trail.AsDamage(err) != nil:
			lines = append(lines, err.Error())
		case err != nil:
			t.Fatal(err)
		default:
			lines = append(lines, line(rec, need))
		}
	}
}

// scanLines also checks that the parts add up to whole transactions.
func scanLines(ctx context.Context, t testing.TB, scan trail.Scan) (lines []string, marks []trail.Mark) {
	var changes int64
	describe := func() trail.Work[[]string] {
		return func(c *trail.Chunk, lines *[]string) error {
			*lines = (*lines)[:0]
			for i := range c.Records {
				*lines = append(*lines, line(&c.Records[i], scan.Need))
			}
			return nil
		}
	}
	_, err := trail.Read(ctx, scan, describe, func(c *trail.Chunk, result *[]string) error {
		lines, marks = append(lines, *result...), append(marks, c.Mark())
		if c.Damage != nil {
			lines = append(lines, c.Damage.Error())
		}
		if c.Unfinished != nil && slices.Contains(scan.Trail.Paths(), c.Unfinished.Path) {
			lines = append(lines, "unfinished")
		}
		for _, part := range c.Parts {
			if part.Opens != (changes == 0) && scan.Again == nil {
				return fmt.Errorf("the part at %s opens: %v", part.Records[0].Position, part.Opens)
			}
			for i := range part.Records {
				if part.Records[i].IsChange() {
					changes++
				}
			}
			if part.Closes && (changes != part.Transaction.Records && scan.Again == nil || part.End != part.Records[len(part.Records)-1].End()) {
				return fmt.Errorf("%d changes in the parts of %+v", changes, part.Transaction)
			} else if part.Closes {
				changes = 0
			}
		}
		return nil
	})
	if err != nil || changes > 0 && scan.Again == nil {
		t.Fatalf("%v, with %d changes in an open part", err, changes)
	}
	return lines, marks
}

// checkScans holds for any bytes: scans see what the cursor sees, however they are cut.
func checkScans(t testing.TB, path string, from int64, sizes ...int) {
	t.Helper()
	for need := range trail.NeedOutcomes + 1 {
		tr := open(t, path)
		start := trail.At(trail.Position{Seqno: tr.Start().Seqno, RBA: from})
		want := stepLines(t, tr, start, need)
		for i, size := range sizes {
			ctx, what := trail.WithChunks(t.Context(), size, 1+(i+int(need))%4), fmt.Sprintf("%s from %d, need %d, size %d", path, from, need, size)
			scan := trail.Scan{Trail: open(t, path), From: start, Need: need}
			got, marks := scanLines(ctx, t, scan)
			same(t, what, got, want)

			slices.Reverse(marks)
			scan.Again = append([]trail.Mark{}, marks...)
			got, _ = scanLines(ctx, t, scan)
			same(t, what+" again", slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
		}
	}
}

func TestScanIsTheSameAtAnyChunkSizeAndCoreCount(t *testing.T) {
	for seed := range uint64(12) {
		prefix, starts := trailtest.Unruly(t, seed, true)
		checkScans(t, prefix, 0, 1<<20, 3000, 700, 90)
		for path, rbas := range starts {
			if len(rbas) > 0 {
				checkScans(t, path, rbas[len(rbas)/2], 500+int(seed)*200)
			}
		}
	}
}

func TestOtherRecordsDoNotPileUpInAnOpenTransaction(t *testing.T) {
	idle := slices.Repeat([]trailtest.Record{{Type: trail.RestartOK}}, 2500)
	before, after := insert(orders, trail.First, ""), insert(orders, trail.Last, "")
	before.Type, before.Before, before.After, after.Type = trail.FieldComp, before.After, nil, trail.FieldComp
	path := trailtest.File(t, trailtest.Release12, slices.Concat([]trailtest.Record{before}, idle, []trailtest.Record{after, before}, idle,
		[]trailtest.Record{before}, idle[:1000], []trailtest.Record{after, before}, idle)...)
	checkScans(t, path, 0, 5000, 1<<20)
	tr := open(t, path)
	err := trail.Walk(trail.WithChunks(t.Context(), 5000, 2), trail.Scan{Trail: tr, From: tr.Start(), Need: trail.NeedChanges}, func(c *trail.Chunk) error {
		if len(c.Records) > 1200 {
			return fmt.Errorf("a chunk of %d records", len(c.Records))
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}

func TestHalvesArePairedByTableAndKey(t *testing.T) {
	half := func(table *trailtest.Table, before bool, id string) trailtest.Record {
		rec := trailtest.Record{Type: trail.FieldComp, Table: table, TransInd: trail.Middle, After: trailtest.Values(id, "")}
		if before {
			rec.Before, rec.After = rec.After, nil
		}
		return rec
	}
	keyUpdate := trailtest.Record{Type: trail.PKUpdate, Table: orders, TransInd: trail.Middle, Before: trailtest.Values("1"), After: trailtest.Values("2")}
	for _, form := range trailtest.Forms() {
		tr := open(t, trailtest.File(t, form, half(orders, true, "1"), half(orders, false, "1"), half(orders, true, "1"), half(orders, false, "2"),
			half(orders, true, "1"), half(items, false, "1"), half(orders, true, "1"), half(orders, true, "1"), keyUpdate))
		tr.SetKeys(func(string) []int { return []int{0} })
		var got []bool
		err := trail.Walk(t.Context(), trail.Scan{Trail: tr, From: tr.Start(), Need: trail.NeedChanges}, func(c *trail.Chunk) error {
			for change := range c.Changes() {
				got = append(got, change.Second != nil)
			}
			return nil
		})
		if want := []bool{true, false, false, false, false, false, true}; err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", form.Release, got, err)
		}
	}
}

func TestScanStopsInOrderAtAnErrorOrWhenCancelled(t *testing.T) {
	g := trailtest.Temp(t, trailtest.Options{Form: trailtest.Release12, Size: 200_000})
	tr, victim, failure := open(t, g.Prefix), g.Entries[500], errors.New("failure")
	var merged int
	_, err := trail.Read(trail.WithChunks(t.Context(), 1000, 4), trail.Scan{Trail: tr, From: tr.Start()}, func() trail.Work[int] {
		return func(c *trail.Chunk, n *int) error {
			for *n = 0; *n < len(c.Records); *n++ {
				if c.Records[*n].RBA >= victim.RBA {
					return failure
				}
			}
			return nil
		}
	}, func(_ *trail.Chunk, n *int) error { merged += *n; return nil })
	if err != failure || merged != 501 {
		t.Errorf("got %v after %d records", err, merged)
	}

	ctx, cancel := context.WithCancel(trail.WithChunks(t.Context(), 1000, 4))
	if err := trail.Walk(ctx, trail.Scan{Trail: tr, From: tr.Start()}, func(*trail.Chunk) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	cancel()
	if maps, err := os.ReadFile("/proc/self/maps"); err == nil && strings.Contains(string(maps), g.Paths[0]) {
		t.Error("the file is still mapped")
	}
}

func TestFarJumpFindsTheSameRecordAsAWalk(t *testing.T) {
	g := trailtest.Temp(t, trailtest.Options{Form: trailtest.Release19, Size: 6 << 20, ExtraTables: 300})
	tr := open(t, g.Prefix)
	for _, e := range []trailtest.Entry{g.Entries[len(g.Entries)-3], g.Entries[len(g.Entries)/2]} {
		rec, err := reader(t, tr, trail.At(e.Position)).Next()
		if err != nil || rec.Position != e.Position || rec.Name() != e.Table.Name {
			t.Errorf("at %s: got %v, %v", e.Position, rec, err)
		}
	}
}

func TestScanThroughARollover(t *testing.T) {
	for pattern, wantFiles := range map[string]int{"aa": 2, "aa00000000?": 1} {
		dir := t.TempDir()
		first, second := trailtest.NewBuilder(trailtest.Release12, 0), trailtest.NewBuilder(trailtest.Release12, 1)
		for range 200 {
			first.Add(insert(orders, trail.Only, ""))
		}
		first.Add(insert(orders, trail.First, ""))
		second.Add(insert(orders, trail.Last, ""))
		first.Save(t, dir)
		tr, ctx := open(t, filepath.Join(dir, pattern)), trail.WithChunks(t.Context(), 500, 1)
		scan := trail.Scan{Trail: tr, From: tr.Start(), Need: trail.NeedOutcomes}
		var marks []trail.Mark
		var last trail.Record
		visit := func(c *trail.Chunk) error {
			if marks = append(marks, c.Mark()); len(marks) == 1 {
				second.Save(t, dir)
			}
			if n := len(c.Records); n > 0 {
				last = c.Records[n-1]
			}
			if tr.HasFile(1) != (wantFiles == 2) {
				t.Errorf("%s: HasFile disagrees with the records", pattern)
			}
			return nil
		}
		for range 2 {
			if err := trail.Walk(ctx, scan, visit); err != nil || last.Seqno != wantFiles-1 || len(tr.Paths()) != wantFiles {
				t.Errorf("%s: read up to %s of %v: %v", pattern, last.Position, tr.Paths(), err)
			}
			scan.Again = slices.Clone(marks)
		}
	}
}
