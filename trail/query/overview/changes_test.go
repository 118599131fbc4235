package overview_test

import (
	"maps"
	"testing"
	"time"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/query/overview"
	"logdump/trail/row"
	"logdump/trail/trailtest"
)

type operations struct{ Inserts, Updates, KeyUpdates, Deletes, DDL, All int64 }

func operationsOf(t *overview.Tally) operations {
	return operations{t.Inserts().Changes, t.Updates().Changes, t.KeyUpdates().Changes, t.Of(trail.Delete).Changes, t.Of(trail.DDL).Changes, t.Changes}
}

func TestEveryQuestionCountsTheSameChanges(t *testing.T) {
	table := &trailtest.Table{Name: "PDB.S.T", Columns: []format.Column{trailtest.Key(trailtest.Integer("ID", 0))}}
	one, two := trailtest.Values("1"), trailtest.Values("2")
	opened := trailtest.Open(t, trailtest.File(t, trailtest.Release19,
		trailtest.Record{Type: trail.Insert, TransInd: trail.First, Table: table, After: one},
		trailtest.Record{Type: trail.RestartAbend},
		trailtest.Record{Type: trail.Insert, TransInd: trail.First, Table: table, After: one},
		trailtest.Record{Type: trail.FieldComp, TransInd: trail.Middle, Table: table, Before: one},
		trailtest.Record{Type: trail.FieldComp, TransInd: trail.Middle, Table: table, After: one},
		trailtest.Record{Type: trail.FieldComp, TransInd: trail.Middle, Table: table, Before: one},
		trailtest.Record{Type: trail.PKUpdate, TransInd: trail.Middle, Table: table, Before: one, After: two},
		trailtest.Record{Type: trail.Delete, TransInd: trail.Last, Table: table, Before: two},
		trailtest.Record{Type: trail.Truncate, TransInd: trail.Only, Table: table},
		trailtest.Record{Type: trail.DDL, TransInd: trail.Only, Data: trailtest.DDL("S", "T", "ALTER", "alter table t")},
		trailtest.Record{Type: trail.DDL, TransInd: trail.Only, Data: trailtest.DDL("S", "GONE", "DROP", "drop table gone")},
		trailtest.Record{Type: trail.DDL, TransInd: trail.Only, Data: []byte(",B3='S',,B4='IX',,B5='INDEX',,C1='drop index ix',")},
	))
	const records, changes = 11, 8
	want := map[string]operations{
		"PDB.S.T": {Inserts: 1, Updates: 1, KeyUpdates: 1, Deletes: 1, DDL: 1, All: 6},
		"S.GONE":  {DDL: 1, All: 1},
		"":        {DDL: 1, All: 1},
	}
	for _, size := range []int{100, 300, 1 << 20} {
		ctx := trail.WithChunks(t.Context(), size, 3)
		listed, coverage, err := overview.ListTables(ctx, row.Settings{}, trail.All(opened))
		got := map[string]operations{}
		for _, table := range listed {
			got[table.Name] = operationsOf(table.Tally)
		}
		if err != nil || !maps.Equal(got, want) || coverage.Abandoned != 1 {
			t.Errorf("tables: got %v, %+v, %+v", err, got, coverage)
		}

		counts, _ := counted(ctx, t, opened.Paths()[0], trail.IOType.IsChange)
		if counts.Changes != changes || counts.Records != records {
			t.Errorf("count: got %+v", counts)
		}
		if len(counts.Intervals) != 1 || counts.Intervals[0].Changes != changes {
			t.Errorf("intervals: got %+v", counts.Intervals)
		}

		timeline, err := overview.MakeTimeline(ctx, trail.All(opened), overview.Slicing{Origin: trailtest.Epoch, Length: time.Hour})
		if err != nil {
			t.Fatal(err)
		}
		if s := timeline.Slices[0]; s.Changes != changes || s.Records != records {
			t.Errorf("timeline: got %+v", s)
		}
	}
}

func TestEveryKindOfUpdateIsCounted(t *testing.T) {
	for kind := range trail.NamedTypes() {
		tally := overview.Tally{Types: []overview.TypeVolume{{Type: kind, Volume: overview.Volume{Records: 1}}}}
		if counted := tally.Updates().Records + tally.KeyUpdates().Records; (counted == 1) != kind.IsUpdate() {
			t.Errorf("%s counts as %d updates", kind, counted)
		}
	}
}
