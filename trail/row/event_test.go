package row_test

import (
	"fmt"
	"slices"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/trailtest"
)

func TestEventsSayWhatEachChangeDoesToWhichKey(t *testing.T) {
	columns := []format.Column{trailtest.Key(trailtest.Number("ID")), trailtest.Varchar("V", 9)}
	watched := &trailtest.Table{Name: "S.A", Columns: columns}
	other := &trailtest.Table{Name: "S.B", Columns: columns}
	twin := &trailtest.Table{Name: "P1.S.C", Columns: columns}
	namesake := &trailtest.Table{Name: "P2.S.C", Columns: columns}
	values := trailtest.Values
	ddl := func(table, operation, statement string) trailtest.Record {
		return trailtest.Record{Type: trail.DDL, TransInd: trail.Only, Data: trailtest.DDL("S", table, operation, statement)}
	}
	opened := trailtest.Open(t, trailtest.File(t, trailtest.Release12,
		trailtest.Record{Type: trail.Insert, TransInd: trail.First, Table: watched, After: values("1", "a")},
		trailtest.Record{Type: trail.Insert, TransInd: trail.Middle, Table: other, After: values("1", "a")},
		trailtest.Record{Type: trail.Insert, TransInd: trail.Middle, Table: namesake, After: values("1", "a")},
		trailtest.Record{Type: trail.FieldComp, TransInd: trail.Middle, Table: watched, Before: values("1", "a")},
		trailtest.Record{Type: trail.FieldComp, TransInd: trail.Middle, Table: watched, After: values("1", "b")},
		trailtest.Record{Type: trail.PKUpdate, TransInd: trail.Middle, Table: watched, Before: values("1"), After: values("2")},
		trailtest.Record{Type: trail.Delete, TransInd: trail.Middle, Table: watched, Before: values("2")},
		trailtest.Record{Type: trail.Insert, TransInd: trail.Last, Table: watched, Data: []byte("junk")},
		trailtest.Record{Type: trail.Insert, TransInd: trail.First, Table: watched, After: values("3", "abandoned")},
		trailtest.Record{Type: trail.RestartAbend},
		trailtest.Record{Type: trail.Truncate, TransInd: trail.Only, Table: watched},
		ddl("A", "TRUNCATE", "truncate table a"),
		ddl("A", "ALTER", "alter table a drop partition p1"),
		ddl("A", "ALTER", "alter table a rename column v to w"),
		ddl("B", "TRUNCATE", "truncate table b"),
		ddl("C", "TRUNCATE", "truncate table c"),
	))
	scan := trail.Scan{Trail: opened, From: opened.Start(), Need: trail.NeedOutcomes}
	spell := func(table string, effect row.Effect, keys ...string) string { return fmt.Sprint(table, effect, keys) }
	var got []string
	err := trail.Walk(t.Context(), scan, func(c *trail.Chunk) error {
		for e := range row.NewEventReader(opened, row.Settings{}, watched.Name, twin.Name).Events(c) {
			var keys []string
			for _, cell := range slices.Concat(e.Old, e.New) {
				keys = append(keys, string(cell.Bytes))
			}
			got = append(got, spell(e.Table, e.Effect, keys...))
		}
		return nil
	})
	want := []string{
		spell("S.A", row.Redefines), spell("S.A", row.Inserts, "1"), spell("S.A", row.Updates, "1", "1"),
		spell("S.A", row.Rekeys, "1", "2"), spell("S.A", row.Deletes, "2"), spell("S.A", row.Undecodable),
		spell("S.A", row.Truncates), spell("S.A", row.Truncates), spell("S.A", row.MayMoveRows), spell("S.A", row.OtherDDL),
		spell("P1.S.C", row.MayMoveRows),
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v\nwant %q", got, err, want)
	}
}
