package overview

import (
	"testing"
	"time"

	"logdump/trail"
	"logdump/trail/trailtest"
)

func TestSlicesHoldWhatWasWritten(t *testing.T) {
	defer func(usual int) { maxShares = usual }(maxShares)
	g := trailtest.Temp(t, trailtest.Options{Form: trailtest.Release19, Seed: 3, Size: 200_000, FileSize: 50_000, Pace: time.Minute})
	opened := trailtest.Open(t, g.Prefix)
	for i := range 12 {
		maxShares = []int{5, 1000}[i%2] // the first makes for a second pass
		slicing := Slicing{Origin: trailtest.Epoch.Truncate(day), Length: []time.Duration{0, 7 * time.Minute}[i/2%2]}
		ctx := trail.WithChunks(t.Context(), []int{300, 5000, 1 << 20}[i/4], 1+i%3)
		got, err := MakeTimeline(ctx, trail.All(opened), slicing)
		if err != nil || slicing.Length == 0 && (len(got.Slices) > screenful || len(got.Slices) < 4) {
			t.Fatalf("%v, %+v", err, got)
		}
		left := len(g.Entries)
		for n, s := range got.Slices {
			total := Volume{Changes: s.Changes} // which has a test of its own
			tables, most := map[string]int64{}, int64(0)
			for _, e := range g.Entries {
				switch at := trail.TimestampOf(e.Time); {
				case !e.Type.IsChange() && n == 0:
					left--
				case e.Type.IsChange() && s.From <= at && at < s.To:
					total.Add(Volume{Records: 1, Bytes: int64(e.DataLength)})
					left--
					if e.Table != nil {
						tables[e.Table.Name] += int64(e.DataLength)
						most = max(most, tables[e.Table.Name])
					}
				}
			}
			if s.Volume != total || s.Share.Bytes != most || tables[s.Heaviest] != most || s.To.Time().Sub(s.From.Time()) != got.Length {
				t.Fatalf("run %d: got %+v, want %v and %v", i, s, total, tables)
			}
		}
		if left != 0 {
			t.Fatalf("run %d: %d changes are in no slice", i, left)
		}
	}
}
