package analyze_test

import (
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"logdump/trail"
	"logdump/trail/analyze"
	"logdump/trail/trailtest"
)

func pending(t *testing.T, path string, from trail.Position) *analyze.Pending {
	t.Helper()
	whole, err := open(t, path).Whole()
	if err != nil {
		t.Fatal(err)
	}
	p, err := analyze.FindPending(t.Context(), whole, trail.At(from))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestPendingAgreesWithAModel(t *testing.T) {
	g := trailtest.Temp(t, trailtest.Options{Form: trailtest.Release19, Seed: 6, Size: 80_000, FileSize: 4000, Abends: true})
	random := rand.New(rand.NewPCG(1, 1))
	for range 60 {
		i := random.IntN(len(g.Entries))
		rest := slices.DeleteFunc(slices.Clone(g.Entries[i:]), func(e trailtest.Entry) bool { return !e.Type.IsChange() })
		var bytes, transactions int64
		for n, e := range rest {
			bytes += int64(e.DataLength)
			if n == 0 || e.CSN != "" {
				transactions++
			}
		}
		from := g.Entries[i]
		p := pending(t, g.Paths[from.Seqno], from.Position)
		if p.Records != int64(len(rest)) || p.Bytes != bytes || p.Transactions != transactions || (p.Inside != nil) != (rest[0].CSN == "") || p.More != nil {
			t.Fatalf("from %s: got %+v, want %d records, %d bytes, %d transactions", from.Position, p, len(rest), bytes, transactions)
		}
	}
}

func TestPendingIsNeverSureOfNothingWhereItCannotBe(t *testing.T) {
	for name, change := range map[string]func(b *trailtest.Builder, dir string){
		"sure":                func(*trailtest.Builder, string) {},
		"an unfinished tail":  func(b *trailtest.Builder, _ string) { b.Bytes = append(b.Bytes, 'G', 1) },
		"zero fill":           func(b *trailtest.Builder, _ string) { b.Bytes = append(b.Bytes, make([]byte, 512)...) },
		"the writer moved on": func(b *trailtest.Builder, _ string) { b.Roll() },
		"a missing file":      func(b *trailtest.Builder, dir string) { trailtest.NewBuilder(b.Form, 2).Save(t, dir) },
		"an empty next file":  func(_ *trailtest.Builder, dir string) { trailtest.WriteFile(t, dir+"/aa000001", nil) },
		"a packed next file":  func(_ *trailtest.Builder, dir string) { trailtest.WriteFile(t, dir+"/aa000001.gz", nil) },
	} {
		b, dir := trailtest.NewBuilder(trailtest.Release11, 0), t.TempDir()
		b.Add(insert(trail.Only, ""))
		end := trail.Position{RBA: int64(len(b.Bytes))}
		change(b, dir)
		p := pending(t, b.Save(t, dir), end)
		if sure := p.More == nil && p.Damages.Count == 0; p.Records != 0 || sure != (name == "sure") {
			t.Errorf("%s: got %+v", name, p)
		}
	}
}

func TestSkipIsOfferedOnlyWhereItLosesNothingElse(t *testing.T) {
	dir := t.TempDir()
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	innocent := trail.Position{RBA: b.Add(insert(trail.Only, ""))}
	endOfFile := trail.Position{RBA: int64(len(b.Bytes))}
	b.Save(t, dir)
	trailtest.NewBuilder(trailtest.Release12, 1).Save(t, dir)
	b = trailtest.NewBuilder(trailtest.Release12, 2)
	at := func(place trail.TransInd) trail.Position {
		return trail.Position{Seqno: 2, RBA: b.Add(insert(place, ""))}
	}
	start, middle, unended := at(trail.First), at(trail.Last), at(trail.First)
	b.Save(t, dir)

	safe := func(failed, checkpoint trail.Position) bool {
		tr := open(t, dir+"/aa")
		tx, err := analyze.Inspect(t.Context(), tr, trail.At(failed))
		if err != nil {
			t.Fatal(err)
		}
		skip, err := analyze.PlanSkip(t.Context(), tr, tx.Transaction, checkpoint)
		if err != nil {
			t.Fatal(err)
		}
		return skip.Safe()
	}
	got := []bool{safe(middle, start), safe(middle, endOfFile), safe(middle, innocent), safe(middle, middle), safe(unended, unended)}
	if err := os.Remove(dir + "/aa000000001"); err != nil {
		t.Fatal(err)
	}
	got = append(got, safe(middle, endOfFile))
	if !slices.Equal(got, []bool{true, true, false, false, false, false}) {
		t.Errorf("got %v", got)
	}
}

func TestLargestKeepsTheLargestInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	largest, all := analyze.Largest{N: 7}, []*trail.Transaction{}
	for i := range int64(500) {
		all = append(all, &trail.Transaction{Start: trail.Position{RBA: i}, Bytes: random.Int64N(100)})
		largest.Offer(analyze.Summary{Transaction: all[i]})
	}
	slices.SortStableFunc(all, func(a, b *trail.Transaction) int { return int(b.Bytes - a.Bytes) })
	if !slices.EqualFunc(largest.Sorted(), all[:7], func(got analyze.Summary, want *trail.Transaction) bool { return got.Start == want.Start }) {
		t.Errorf("got %v", largest.Sorted())
	}
}
