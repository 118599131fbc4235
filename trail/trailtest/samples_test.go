package trailtest_test

import (
	"bytes"
	"path/filepath"
	"testing"

	"logdump/trail"
	"logdump/trail/trailtest"
)

func TestSamplesAreWhatTheGeneratorWrites(t *testing.T) {
	dir := t.TempDir()
	if err := trailtest.WriteSamples(dir); err != nil {
		t.Fatal(err)
	}
	for _, pattern := range []string{"dirdat/*", "*.def"} {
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
