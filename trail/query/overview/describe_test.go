package overview_test

import (
	"fmt"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/query/overview"
	"logdump/trail/row"
	"logdump/trail/trailtest"
)

func TestChangesOfDefinition(t *testing.T) {
	id := trailtest.Key(trailtest.Integer("ID", 0))
	table := func(columns ...format.Column) *trailtest.Table {
		return &trailtest.Table{Name: "PDB.S.T", Columns: columns}
	}
	first, second := table(id, trailtest.Varchar("V", 5), trailtest.Date("D")), table(id, trailtest.Varchar("V", 9), trailtest.Raw("R", 2))
	var records []trailtest.Record
	for i, def := range []*trailtest.Table{first, table(first.Columns...), second, table(first.Columns...)} {
		records = append(records, trailtest.Record{Type: trail.Insert, TransInd: trail.Only, Table: def, After: trailtest.Values("1")},
			trailtest.Record{Type: trail.DDL, TransInd: trail.Only, Data: trailtest.DDL("S", "T", "ALTER", fmt.Sprint("ddl", i))},
			trailtest.Record{Type: trail.DDL, TransInd: trail.Only, Data: trailtest.DDL("S", "U", "ALTER", "other")})
	}
	opened := trailtest.Open(t, trailtest.File(t, trailtest.Release19, records...))
	const want = "[] ddl0 ddl1 [{dropped D DATETIME } {changed V VARCHAR(5) VARCHAR(9)} {added R  VARBINARY(2)}] " +
		"ddl2 [{dropped R VARBINARY(2) } {changed V VARCHAR(9) VARCHAR(5)} {added D  DATETIME}] ddl3"
	for _, size := range []int{100, 1 << 20} {
		found, _, err := overview.Describe(trail.WithChunks(t.Context(), size, 2), opened, row.Settings{}, everyTable)
		if err != nil || len(found) != 1 || len(found[0].LaterDDL) != 1 {
			t.Fatalf("%v, %+v", err, found)
		}
		got := ""
		for _, v := range found[0].Versions {
			for _, s := range v.DDL {
				got += s.Text + " "
			}
			got += fmt.Sprint(v.Differences(), " ")
		}
		got += found[0].LaterDDL[0].Text
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
