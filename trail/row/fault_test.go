//go:build unix

package row_test

import (
	"errors"
	"os"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/trailtest"
)

// A session keeps its decoder when a file is cut under a command.
func TestAFaultLeavesNoColumnPicked(t *testing.T) {
	table := &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Number("A"), trailtest.Number("B")}}
	read := func() trail.Change {
		path := trailtest.File(t, trailtest.Release12, trailtest.Record{Type: trail.Insert, Table: table, After: trailtest.Values("1", "2")})
		rec, err := trailtest.Reader(t, path).StepTo((*trail.Record).IsChange, false)
		if err != nil {
			t.Fatal(err)
		}
		return trail.Change{Record: rec}
	}
	d, cut, c := row.NewDecoder(row.Settings{}), read(), new(row.Change)
	_, err := d.Schema(cut.Record)
	if err := errors.Join(err, os.Truncate(cut.File().Path, 0)); err != nil {
		t.Fatal(err)
	}
	if trail.Guard(func() error { d.Pick(cut, []int{1}, c); return nil }) == nil {
		t.Skip("this system reads past the end of a file")
	}
	d.Pick(read(), []int{0}, c)
	if len(c.After) != 1 || string(c.After[0].Bytes) != "1" {
		t.Errorf("got %v", c.After)
	}
}
