package overview_test

import (
	"testing"
	"time"

	"logdump/trail"
	"logdump/trail/query/overview"
	"logdump/trail/row"
	"logdump/trail/trailtest"
)

func everyTable(string) bool { return true }

func TestTablesHoldWhatWasWritten(t *testing.T) {
	type facts struct {
		records, bytes int64
		first, last    trail.Timestamp
		definitions    int
	}
	g := trailtest.Temp(t, trailtest.Options{Form: trailtest.Release12, Seed: 5, Size: 300_000, FileSize: 40_000, Pace: time.Minute})
	want, seen := map[string]facts{}, map[*trailtest.Table]bool{}
	for _, e := range g.Entries {
		if e.Table == nil || !e.Type.IsChange() {
			continue
		}
		f, at := want[e.Table.Name], trail.TimestampOf(e.Time)
		if f.records == 0 {
			f.first = at
		}
		if !seen[e.Table] {
			seen[e.Table], f.definitions = true, f.definitions+1
		}
		want[e.Table.Name] = facts{f.records + 1, f.bytes + int64(e.DataLength), min(f.first, at), max(f.last, at), f.definitions}
	}
	opened := trailtest.Open(t, g.Prefix)
	for workers, size := range []int{300, 5000, 1 << 20} {
		list, _, err := overview.ListTables(trail.WithChunks(t.Context(), size, 3-workers), row.Settings{}, trail.All(opened))
		if err != nil || len(list) != len(want) {
			t.Fatalf("%v, %+v", err, list)
		}
		for _, table := range list {
			if got := (facts{table.Records, table.Bytes, table.First, table.Last, table.Definitions(row.Settings{}.Definitions)}); got != want[table.Name] {
				t.Errorf("%s: got %v, want %v", table.Name, got, want[table.Name])
			}
		}
	}
}
