package export_test

import (
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/trailtest"
	"logdump/trail/write/export"
)

func TestUndoNamesLaterChangesToItsRows(t *testing.T) {
	random, noted := rand.New(rand.NewPCG(1, 2)), 0
	for range 40 {
		b := trailtest.NewBuilder(trailtest.Release12, 0)
		selected, since := map[int64]bool{}, map[string]int64{}
		var want export.Later
		for range 30 {
			table, id := []*trailtest.Table{notes, other}[random.IntN(2)], strconv.Itoa(random.IntN(12))
			rec, newID := trailtest.Record{TransInd: trail.Only, Table: table}, id
			switch random.IntN(4) {
			case 0:
				rec.Type, rec.After = trail.Insert, trailtest.Values(id, "a")
			case 1:
				rec.Type, rec.Before = trail.Delete, trailtest.Values(id, "a")
			case 2:
				newID = strconv.Itoa(random.IntN(12))
				fallthrough
			default:
				rec.Type, rec.Before, rec.After = trail.UnifiedPKUpdate, trailtest.Values(id, "a"), trailtest.Values(newID, "a")
			}
			rba := b.Add(rec)
			if selected[rba] = random.IntN(8) == 0; selected[rba] && since[table.Name+newID] == 0 {
				since[table.Name+newID] = rba
			} else if reverted := since[table.Name+id]; !selected[rba] && reverted > 0 {
				if want.Changes++; want.Changes == 1 {
					want.First.RBA, want.Reverted.RBA = rba, reverted
				}
			}
		}
		s := selection(t, b.Save(t, t.TempDir()))
		s.NewSelector = func() trail.Selector { return func(rec *trail.Record) (bool, error) { return selected[rec.RBA], nil } }
		var out strings.Builder
		outcome, err := undo(trail.WithChunks(t.Context(), 200+random.IntN(2000), 3), &out, s)
		isNoted := strings.HasPrefix(out.String(), "-- Note: the trail has")
		if err != nil || outcome.Later != want || isNoted != (want.Changes > 0) {
			t.Fatalf("got %+v and %v, want %+v, in\n%s", outcome.Later, err, want, &out)
		}
		if isNoted {
			noted++
		}
	}
	if noted < 10 {
		t.Errorf("only %d scripts had a later change", noted)
	}
}

func TestUndoUnderAWildcardLeavesOutWhatEndsInAFileThatCameMeanwhile(t *testing.T) {
	dir, first, second := t.TempDir(), trailtest.NewBuilder(trailtest.Release12, 0), trailtest.NewBuilder(trailtest.Release12, 1)
	first.Add(insert(trail.Only, "a"))
	first.Add(insert(trail.First, strings.Repeat("b", 1500)))
	first.Add(insert(trail.Middle, strings.Repeat("c", 1500)))
	second.Add(insert(trail.Last, "d"))
	first.Save(t, dir)
	s := onlyTable(selection(t, filepath.Join(dir, "aa00000000?")), notes)
	s.NewMainSelector = func() trail.Selector { second.Save(t, dir); return nil } // once the first pass has its files
	var out strings.Builder
	outcome, err := undo(trail.WithChunks(t.Context(), 3000, 1), &out, s)
	t.Log(s.Trail.Paths(), out.String(), outcome)
	if err != nil || outcome.Unended != 2 || strings.Count(out.String(), "DELETE FROM") != 1 {
		t.Errorf("got %+v and %v, in\n%s", outcome, err, &out)
	}
}
