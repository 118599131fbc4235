package overview_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"logdump/filter"
	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/query/overview"
	tt "logdump/trail/trailtest"
)

func TestTopAgreesWithAMap(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	table := &tt.Table{Name: "S.T", Columns: []format.Column{tt.Number("N"), tt.Char("C", 3)}}
	b, counts := tt.NewBuilder(tt.Release19, 0), map[string]int64{}
	var met []string
	for range 5000 {
		n, c := r.IntN(1+r.IntN(400)), []string{"", "a", "abc"}[r.IntN(3)]
		b.Add(tt.Record{Type: trail.Insert, TransInd: trail.Only, Table: table, After: tt.Values(fmt.Sprint(n)+[]string{"", ".00"}[r.IntN(2)], c)})
		key := fmt.Sprint(n, "/", c)
		counts[key]++
		if counts[key] == 1 {
			met = append(met, key)
		}
	}
	slices.SortStableFunc(met, func(a, b string) int { return int(counts[b] - counts[a]) })

	opened := tt.Open(t, b.Save(t, t.TempDir()))
	var options filter.Options
	for _, name := range []string{"N", "C"} {
		options.Reads = append(options.Reads, filter.ColumnOperand(filter.ColumnName{Text: name}, filter.Latest))
	}
	program, err := filter.Compile(options, filter.Filter{})
	if err != nil {
		t.Fatal(err)
	}
	for workers, n := range []int{1, 20, 300, 5000} {
		var counter overview.ValueCounter
		if _, err := counter.Count(trail.WithChunks(t.Context(), 2000, 1+workers), trail.All(opened), program); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, g := range counter.Top(n) {
			key := fmt.Sprintf("%s/%s", g.Values[0].Bytes, g.Values[1].Bytes)
			if got = append(got, key); g.Records != counts[key] {
				t.Errorf("%s has %d records, want %d", key, g.Records, counts[key])
			}
		}
		if want := met[:min(n, len(met))]; !slices.Equal(got, want) || counter.Len() != len(met) {
			t.Errorf("top %d of %d:\n got %v\nwant %v", n, counter.Len(), got, want)
		}
	}
}
