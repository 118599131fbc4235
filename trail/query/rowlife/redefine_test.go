package rowlife_test

import (
	"slices"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/query/rowlife"
	"logdump/trail/trailtest"
)

func TestARowFollowsDefinitionsThatComeWithNoChangeToIt(t *testing.T) {
	id, total := trailtest.Key(trailtest.Integer("ID", 0)), trailtest.Integer("TOTAL", 0)
	wide, narrow := &trailtest.Table{Name: "S.T", Columns: []format.Column{id, total}}, &trailtest.Table{Name: "S.T", Columns: []format.Column{id}}
	for name, c := range map[string]struct {
		later []*trailtest.Table // one for each file
		want  []string
	}{
		"repeated":          {[]*trailtest.Table{wide, wide, wide}, []string{"ID=1", "TOTAL=7"}},
		"dropped":           {[]*trailtest.Table{wide, narrow, narrow}, []string{"ID=1"}},
		"dropped and added": {[]*trailtest.Table{wide, narrow, wide}, []string{"ID=1", "TOTAL="}},
	} {
		dir, b := t.TempDir(), trailtest.NewBuilder(trailtest.Release12, 0)
		for _, key := range []string{"1", "2"} {
			b.Add(trailtest.Record{Type: trail.Insert, TransInd: trail.Only, Table: wide, After: trailtest.Values(key, "7")})
		}
		for i, table := range c.later {
			b.Roll()
			b.Save(t, dir)
			b = trailtest.NewBuilder(trailtest.Release12, i+1)
			for range 3 { // so that each definition has a chunk of its own
				b.Add(trailtest.Record{Type: trail.Insert, TransInd: trail.Only, Table: &trailtest.Table{Name: "S.OTHER", Columns: narrow.Columns}, After: trailtest.Values("1")})
			}
			b.Define(table, trailtest.Epoch)
		}
		b.Save(t, dir)
		ctx := trail.WithChunks(t.Context(), 100, 2)
		search, err := rowlife.Question{
			Trail: trailtest.Open(t, dir), Match: func(name string) bool { return name == "S.T" }, Key: []rowlife.Typed{{Text: "1"}},
		}.Find(ctx)
		if err != nil {
			t.Fatal(err)
		}
		outcome, err := search.Follow(ctx, func(*rowlife.Step) error { return nil })
		if err != nil || len(outcome.Rows) != 1 {
			t.Fatalf("%s: %+v, %v", name, outcome, err)
		}
		var got []string
		for _, cell := range outcome.Rows[0].Cells {
			got = append(got, cell.Column+"="+string(cell.Bytes))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: the row is %v, want %v", name, got, c.want)
		}
	}
}
