package rowlife_test

import (
	"math/rand/v2"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/query/rowlife"
	"logdump/trail/trailtest"
)

func TestTwinsAgreeWithACount(t *testing.T) {
	table, keys := &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Key(trailtest.Integer("ID", 0))}}, []string{"1", "2", "3"}
	for seed := range uint64(200) {
		random, b, rows := rand.New(rand.NewPCG(seed, 1)), trailtest.NewBuilder(trailtest.Release12, 0), map[string]int64{}
		for range 25 {
			rec, from, to := trailtest.Record{Table: table, TransInd: trail.Only}, keys[random.IntN(3)], keys[random.IntN(3)]
			switch choice := random.IntN(30); {
			case choice == 0:
				rec.Type, rec.Data = trail.Truncate, []byte{}
				clear(rows)
			case choice < 10 || rows[from] == 0:
				rec.Type, rec.After = trail.Insert, trailtest.Values(to)
				rows[to]++
			case choice < 18:
				rec.Type, rec.Before = trail.Delete, trailtest.Values(from)
				rows[from]--
			default:
				rec.Type, rec.Before, rec.After = trail.PKUpdate, trailtest.Values(from), trailtest.Values(to)
				rows[from]--
				rows[to]++
			}
			b.Add(rec)
		}
		search, err := rowlife.Question{
			Trail: trailtest.Open(t, b.Save(t, t.TempDir())), Match: func(string) bool { return true }, Key: []rowlife.Typed{{Text: "1"}},
		}.Find(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		outcome, err := search.Follow(t.Context(), func(step *rowlife.Step) error {
			if step.Conflict != nil && step.Conflict.Doubt == "" {
				t.Errorf("seed %d: a conflict at %s", seed, step.Position)
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		var left int64
		for _, r := range outcome.Rows {
			if r.Asked && r.Last.LeavesRow() {
				left += r.Twins + 1
			}
		}
		if left != rows["1"] {
			t.Errorf("seed %d: %d rows are left, want %d", seed, left, rows["1"])
		}
	}
}
