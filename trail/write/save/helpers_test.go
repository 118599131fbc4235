package save_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"logdump/trail"
	"logdump/trail/query/verify"
	"logdump/trail/row"
	"logdump/trail/trailtest"
	"logdump/trail/write/save"
)

// atEveryChunkSize writes a file, and checks that neither it nor the report depends on the chunks.
func atEveryChunkSize(t *testing.T, write func(context.Context, save.Target) (report string, err error)) (path string, err error) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "new")
	var first []byte
	for i, size := range []int{1 << 19, 900, 100} {
		file, createErr := os.Create(path)
		if createErr != nil {
			t.Fatal(createErr)
		}
		var report string
		report, err = write(trail.WithChunks(t.Context(), size, i+1), save.Target{File: file, Path: path})
		err = cmp.Or(err, file.Close())
		if all := fmt.Append(trailtest.ReadFile(t, path), report, err); i == 0 {
			first = all
		} else if !bytes.Equal(all, first) {
			t.Fatalf("the result differs with chunks of %d bytes: %s, %v", size, report, err)
		}
	}
	return path, err
}

func saveOf(t *testing.T, source string, o save.Options) (path string, outcome *save.Outcome, err error) {
	t.Helper()
	o.Trail = trailtest.Open(t, source)
	o.From = cmp.Or(o.From, o.Trail.Start())
	path, err = atEveryChunkSize(t, func(ctx context.Context, target save.Target) (string, error) {
		outcome, err = save.Save(ctx, target, o)
		return fmt.Sprint(outcome), err
	})
	return path, outcome, err
}

func mustSave(t *testing.T, source string, o save.Options) (string, *save.Outcome) {
	t.Helper()
	path, outcome, err := saveOf(t, source, o)
	if err != nil {
		t.Fatal(err)
	}
	return path, outcome
}

func faultsOf(t *testing.T, path string) (faults []verify.Fault) {
	t.Helper()
	_, err := verify.Verify(t.Context(), trailtest.Open(t, path), row.Settings{}, func(f *verify.Fault) error {
		faults = append(faults, *f)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return faults
}

// eachChange describes the changes of a trail that has no damage.
func eachChange[T any](t *testing.T, path string, describe func(*trail.Record) T) (list []T) {
	t.Helper()
	opened := trailtest.Open(t, path)
	err := trail.Walk(t.Context(), trail.Scan{Trail: opened, From: opened.Start()}, func(c *trail.Chunk) error {
		for i := range c.Records {
			if c.Records[i].IsChange() {
				list = append(list, describe(&c.Records[i]))
			}
		}
		if c.Damage != nil {
			return c.Damage
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return list
}

func changes(t *testing.T, path string) []string {
	t.Helper()
	return eachChange(t, path, func(rec *trail.Record) string { return fmt.Sprintf("%s %d %x", rec.Name(), rec.TransInd(), rec.Data()) })
}
