package trail_test

import (
	"fmt"
	"io"
	"path/filepath"
	"testing"

	"logdump/trail"
	"logdump/trail/trailtest"
)

func describe(tx *trail.Transaction) string {
	return fmt.Sprintf("%s %d csn=%s files=%d", tx.State(), tx.Records, tx.CSN(), tx.End.Seqno-tx.Start.Seqno+1)
}

func transactions(t *testing.T, tr *trail.Trail, from trail.Cursor) (found []string) {
	t.Helper()
	err := trail.Walk(t.Context(), trail.Scan{Trail: tr, From: from, Need: trail.NeedChanges}, func(c *trail.Chunk) error {
		for _, part := range c.Parts {
			found = append(found, describe(part.Transaction))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestTransactionStates(t *testing.T) {
	dir := t.TempDir()
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	add := func(csn string, places ...trail.TransInd) (rba int64) {
		for _, place := range places {
			rec := insert(orders, place, "")
			if place == trail.First || place == trail.Only {
				rec.CSN = csn
			}
			rba = b.Add(rec)
		}
		return rba
	}
	add("", trail.Middle, trail.Last)
	add("1", trail.First)
	b.Add(trailtest.Record{Type: trail.RestartOK, TransInd: trail.Only})
	b.Add(insert(items, trail.Last, "")) // after a definition whose TransInd is 3
	add("2", trail.First, trail.Middle)
	add("3", trail.Only)
	add("4", trail.First)
	hole := add("", trail.Middle)
	add("", trail.Last)
	b.Bytes[hole] = 0
	add("5", trail.First)
	first := b.Save(t, dir)
	b = trailtest.NewBuilder(trailtest.Release12, 1)
	add("", trail.Middle, trail.Last)
	add("6", trail.First, trail.Middle)
	second := b.Save(t, dir)
	b = trailtest.NewBuilder(trailtest.Release12, 2)
	b.Add(trailtest.Record{Type: trail.RestartAbend})
	add("6", trail.First, trail.Middle)
	b.Save(t, dir)

	want := []string{
		"headless 2 csn= files=1", "committed 2 csn=1 files=1", "open 2 csn=2 files=1", "committed 1 csn=3 files=1",
		"open 1 csn=4 files=1", "headless 1 csn= files=1", "committed 3 csn=5 files=2", "abandoned 2 csn=6 files=1", "open 2 csn=6 files=1",
	}
	series := open(t, filepath.Join(dir, "aa"))
	same(t, "the series", transactions(t, series, series.Start()), want)
	same(t, "its first file", transactions(t, open(t, first), series.Start()), want[:7])
	same(t, "its second file", transactions(t, open(t, second), trail.At(trail.Position{Seqno: 1})), want[6:8])

	// Each change, asked on its own, belongs to the same transaction.
	for _, reverse := range []bool{false, true} {
		r := reader(t, series, series.Start())
		if reverse {
			walk(t, r, false)
			r.Seek(r.Cursor().After())
		}
		r.Need = trail.NeedChanges
		var got []string
		for last := (trail.Position{RBA: -1}); ; {
			rec, err := r.Step(reverse)
			if err == io.EOF {
				break
			} else if err != nil || !rec.Type.IsChange() {
				continue
			}
			tx := rec.Transaction()
			if tx.Start != last && reverse {
				got = append([]string{describe(tx)}, got...)
			} else if tx.Start != last {
				got = append(got, describe(tx))
			}
			last = tx.Start
		}
		same(t, fmt.Sprint("by change, reverse ", reverse), got, want)
	}
}
