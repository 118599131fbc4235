package whole_test

import (
	"slices"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
	"logdump/trail/whole"
)

func TestAMatchTakesItsTransactionAtAnyChunkSize(t *testing.T) {
	table := &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Integer("ID", 0)}}
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	var all []int64
	for i := range 40 { // four transactions of ten
		place := []trail.TransInd{trail.First, trail.Middle, trail.Last}[(i%10+7)/8]
		all = append(all, b.Add(trailtest.Record{Type: trail.Insert, Table: table, TransInd: place, After: trailtest.Values("1")}))
	}
	s := trail.Selection{Trail: trailtest.Open(t, b.Save(t, t.TempDir())), From: trail.At(trail.Position{RBA: all[5]}), NewSelector: func() trail.Selector {
		return func(rec *trail.Record) (bool, error) { return rec.RBA == all[9] || rec.RBA == all[20], nil }
	}}
	for _, size := range []int{1, 200, 1 << 20} {
		ctx := trail.WithChunks(t.Context(), size, 3)
		w, err := whole.Select(ctx, s)
		if err != nil {
			t.Fatal(err)
		}
		var got []int64
		err = trail.Walk(ctx, w.Scan(trail.NeedChanges), func(c *trail.Chunk) error {
			for i := range c.Parts {
				if taken, _ := w.Takes(w.Selector(), &c.Parts[i]); taken {
					for change := range c.Parts[i].Changes() {
						got = append(got, change.RBA)
					}
				}
			}
			return nil
		})
		if want := slices.Concat(all[:10], all[20:30]); err != nil || !slices.Equal(got, want) {
			t.Errorf("chunks of %d: %v, %v, want %v", size, got, err, want)
		}
	}
}
