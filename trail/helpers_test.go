package trail_test

import (
	"fmt"
	"io"
	"slices"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
)

var (
	orders = &trailtest.Table{Name: "S.ORDERS", Columns: []format.Column{trailtest.Key(trailtest.Integer("ID", 0)), trailtest.Raw("BODY", 4000)}}
	items  = &trailtest.Table{Name: "S.ITEMS", Columns: orders.Columns}
)

func insert(table *trailtest.Table, place trail.TransInd, body string) trailtest.Record {
	return trailtest.Record{Type: trail.Insert, Table: table, TransInd: place, After: trailtest.Values("1", body)}
}

var open = trailtest.Open

func reader(t testing.TB, tr *trail.Trail, at trail.Cursor) *trail.Reader {
	r := tr.Reader(t.Context(), at)
	t.Cleanup(r.Close)
	return r
}

// walk describes each record and each damage up to the end.
func walk(t testing.TB, r *trail.Reader, reverse bool) (steps []string) {
	t.Helper()
	for {
		rec, err := r.Step(reverse)
		d := trail.AsDamage(err)
		switch {
		case d != nil:
			steps = append(steps, fmt.Sprintf("%s %s %d", d.Position, d.Kind, d.Length))
		case err == io.EOF:
			return steps
		case err != nil:
			t.Fatal(err)
		default:
			steps = append(steps, fmt.Sprintf("%s %s %s", rec.Position, rec.Type, rec.Name()))
		}
	}
}

func walkAll(t testing.TB, path string) []string {
	t.Helper()
	return walk(t, trailtest.Reader(t, path), false)
}

// walkBack returns the reverse walk of a whole trail, in forward order.
func walkBack(t testing.TB, path string) []string {
	t.Helper()
	r := trailtest.Reader(t, path)
	defer r.Close() // thousands of mappings would slow a test that walks that often
	if err := r.SeekEnd(); err != nil {
		t.Fatal(err)
	}
	steps := walk(t, r, true)
	slices.Reverse(steps)
	return steps
}

func same(t testing.TB, what string, got, want []string) {
	t.Helper()
	for i := range max(len(got), len(want)) {
		if i >= len(got) || i >= len(want) || got[i] != want[i] {
			t.Fatalf("%s differs at step %d:\n got %q\nwant %q", what, i, got[i:min(i+3, len(got))], want[i:min(i+3, len(want))])
		}
	}
}

func step(rba int64, rest string) string { return fmt.Sprintf("0:%d %s", rba, rest) }
