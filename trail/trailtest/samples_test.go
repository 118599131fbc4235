package trailtest_test

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"logdump/trail"
	"logdump/trail/trailtest"
)

func TestSamplesAreWhatTheGeneratorWrites(t *testing.T) {
	dir := t.TempDir()
	if err := trailtest.WriteSamples(dir); err != nil {
		t.Fatal(err)
	}
	for _, pattern := range []string{"dirdat/*", "remote/*", "bank/*", "*.def"} {
		made, _ := filepath.Glob(filepath.Join(dir, pattern))
		kept, _ := filepath.Glob(filepath.Join(trailtest.Root(), "testdata", pattern))
		if len(made) == 0 || len(made) != len(kept) {
			t.Fatalf("%d files made and %d kept; run make samples", len(made), len(kept))
		}
		for i := range made {
			if !bytes.Equal(trailtest.ReadFile(t, made[i]), trailtest.ReadFile(t, kept[i])) {
				t.Errorf("%s is stale; run make samples", kept[i])
			}
		}
	}
}

func TestWorkloadHasEveryKindOfChange(t *testing.T) {
	seen := map[trail.IOType]bool{}
	for _, e := range trailtest.Temp(t, trailtest.Options{Form: trailtest.Release12, Size: 2 << 20, Abends: true}).Entries {
		seen[e.Type] = true
	}
	for _, want := range []trail.IOType{
		trail.Insert, trail.Delete, trail.Update, trail.FieldComp, trail.PKUpdate, trail.UnifiedUpdate, trail.UnifiedPKUpdate, trail.DDL, trail.RestartAbend,
	} {
		if !seen[want] {
			t.Errorf("no %s", want)
		}
	}
}

func TestShapesAreWhatTheyClaim(t *testing.T) {
	tally := func(o trailtest.Options) (changes, bytes, unified, begins, ends int, widths map[string]int) {
		o.Form, o.Size, widths = trailtest.Release19, 2<<20, map[string]int{}
		for _, e := range trailtest.Temp(t, o).Entries {
			if !e.Type.IsChange() {
				continue
			}
			changes, bytes, widths[e.Table.Name] = changes+1, bytes+e.Length, len(e.Table.Columns)
			if e.Type == trail.UnifiedUpdate {
				unified++
			}
			if e.TransInd == trail.First || e.TransInd == trail.Only {
				begins++
			}
			if e.TransInd >= trail.Last {
				ends++
			}
		}
		return changes, bytes, unified, begins, ends, widths
	}
	if changes, bytes, _, _, _, widths := tally(trailtest.Options{Shape: trailtest.Narrow}); bytes/changes/10 != 18 || len(widths) != 2 {
		t.Errorf("narrow: %d bytes a record, %d tables", bytes/changes, len(widths))
	}
	changes, _, unified, _, _, widths := tally(trailtest.Options{Shape: trailtest.Mixed})
	sorted := slices.Sorted(maps.Values(widths))
	if share := 100 * unified / changes; share < 36 || share > 43 || len(sorted) != 60 || sorted[0] != 4 || sorted[59] != 45 {
		t.Errorf("mixed: %d%% unified updates, tables of %v columns", share, sorted)
	}
	_, _, _, begins, ends, widths := tally(trailtest.Options{Shape: trailtest.Mixed, Tables: 3, Columns: 300, OneTransaction: true})
	if begins != 1 || ends != 1 || len(widths) != 3 || widths["MIX.T00003"] != 300 {
		t.Errorf("%d transactions begin and %d end, in tables %v", begins, ends, widths)
	}
}
