package filter_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"logdump/filter"
	"logdump/trail"
	tt "logdump/trail/trailtest"
)

// The search looks ahead in the file, where a match may lie in a header or across two records.
func TestSearchFindsWhatContainsDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	text := func(n int) string {
		var b strings.Builder
		for range n {
			b.WriteString([]string{"e", "E", "z", "Z", "ü", "Ü", "ⱥ", "Ⱥ", "\x00"}[r.IntN(9)]) // the cases of ⱥ differ in length
		}
		return b.String()
	}
	b, data := tt.NewBuilder(tt.Release11, 0), map[int64]string{}
	for range 400 {
		value := text([]int{1, 3, 9, 30, 30, 9000}[r.IntN(6)] / (1 + r.IntN(40)))
		data[b.Add(tt.Record{Type: trail.Insert, TransInd: trail.Only, Data: []byte(value)})] = value
	}
	opened := tt.Open(t, b.Save(t, t.TempDir()))
	for range 150 {
		search := filter.TextSearch{Text: text(1 + r.IntN(6)), IgnoreCase: r.IntN(2) == 0}
		if r.IntN(4) == 0 && !search.IgnoreCase {
			search.Within = &filter.Offsets{First: r.IntN(5), Last: 5 + r.IntN(20)}
		}
		var want []int64
		for rba, value := range data {
			if w := search.Within; w != nil {
				value = value[min(w.First, len(value)):min(w.Last+1, len(value))]
			}
			if strings.Contains(value, search.Text) || search.IgnoreCase && strings.Contains(strings.ToLower(value), strings.ToLower(search.Text)) {
				want = append(want, rba)
			}
		}
		slices.Sort(want)
		criterion, _ := search.Criterion()
		var f filter.Filter
		f.Add(&f.Include, 0, criterion)
		if got, err := passed(trail.WithChunks(t.Context(), 5000, 2), opened, f, filter.Options{}); err != nil || !slices.Equal(got, want) {
			t.Fatalf("%s:\n got %v, %v\nwant %v", criterion, got, err, want)
		}
	}
}
