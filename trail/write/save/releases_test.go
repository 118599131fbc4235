package save_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/trailtest"
	"logdump/trail/write/save"
)

const maskedFile = "testdata/masked-210239c"

func TestTrailsThatEarlierReleasesSavedOpenWhole(t *testing.T) {
	content := func(rec *trail.Record) string { return rec.Name() + string(rec.Data()) }
	sample := eachChange(t, trailtest.Root()+"/testdata/dirdat/aa", content)
	for path, want := range map[string]struct{ changes, inDoubt int }{
		"testdata/zz000000007":      {changes: 34},
		"testdata/doubtful-53b3468": {changes: 2, inDoubt: 1},
		"testdata/filtered-4a495db": {changes: 8},
		maskedFile:                  {changes: 8},
	} {
		if faults := faultsOf(t, path); faults != nil {
			t.Errorf("%s: faults %v", path, faults)
		}
		decoder, change, inDoubt := row.NewDecoder(row.Settings{}), new(row.Change), 0
		got := eachChange(t, path, func(rec *trail.Record) string {
			decoder.Decode(rec.Change(), change)
			if change.Fault != nil {
				t.Errorf("%s at %s: %v", path, rec.Position, change.Fault)
			}
			if change.Doubtful {
				inDoubt++
			}
			return content(rec)
		})
		if len(got) != want.changes || inDoubt != want.inDoubt {
			t.Errorf("%s: %d changes and %d in doubt, want %+v", path, len(got), inDoubt, want)
		}
		for i, change := range got {
			if slices.Contains(sample, change) == (path == maskedFile) {
				t.Errorf("%s: change %d is wrong", path, i)
			}
		}
		again, _ := mustSave(t, path, save.Options{})
		if !bytes.Equal(trailtest.ReadFile(t, again), trailtest.ReadFile(t, path)) {
			t.Errorf("%s: a copy of it differs", path)
		}
	}
}

func TestAFileThatAnEarlierReleaseMaskedTakesNoRealData(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "new"))
	if err != nil {
		t.Fatal(err)
	}
	source := trail.All(trailtest.Open(t, "testdata/filtered-4a495db"))
	_, err = save.Save(t.Context(), save.Target{File: file, Path: maskedFile}, save.Options{Selection: source, Extend: true})
	if err := errors.Join(err, file.Close()); !errors.Is(err, save.ErrMasked) {
		t.Errorf("got %v", err)
	}
}
