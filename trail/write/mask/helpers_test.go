package mask_test

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/query/verify"
	"logdump/trail/row"
	"logdump/trail/trailtest"
	"logdump/trail/write/mask"
	"logdump/trail/write/save"
)

// saved writes the trail under that mask, which may be nil.
func saved(t testing.TB, source string, m *mask.Mask, chunk int) (string, *save.Outcome, error) {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "new"))
	if err != nil {
		t.Fatal(err)
	}
	opened := trailtest.Open(t, source)
	outcome, err := save.Save(trail.WithChunks(t.Context(), chunk, 3), save.Target{File: file, Path: file.Name()},
		save.Options{Selection: trail.Selection{Trail: opened, From: opened.Start()}, Mask: m})
	return file.Name(), outcome, cmp.Or(err, file.Close())
}

func masked(t *testing.T, source string, keep ...string) (string, *save.Outcome) {
	t.Helper()
	path, outcome, err := saved(t, source, mask.New(row.Settings{}, keep), 4096)
	if err != nil {
		t.Fatal(err)
	}
	return path, outcome
}

// decoded is a record with its values.
type decoded struct {
	rba, length int64
	name        string
	op          row.Operation
	csn         format.CSN
	time        trail.Timestamp
	kinds       []row.Kind
	values      []string
}

func decode(t *testing.T, path string, settings row.Settings) (all []decoded) {
	t.Helper()
	opened, decoder := trailtest.Open(t, path), row.NewDecoder(settings)
	var c row.Change
	err := trail.Walk(t.Context(), trail.Scan{Trail: opened, From: opened.Start()}, func(chunk *trail.Chunk) error {
		for i := range chunk.Records {
			if rec := &chunk.Records[i]; rec.IsChange() {
				decoder.Decode(rec.Change(), &c)
				d := decoded{rba: rec.RBA, length: rec.End().RBA - rec.RBA, name: c.Name, op: c.Op, csn: rec.CSN(), time: c.Time}
				for _, cell := range slices.Concat(c.Before, c.After) {
					d.kinds, d.values = append(d.kinds, cell.Kind), append(d.values, string(cell.Bytes))
				}
				all = append(all, d)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func faults(t *testing.T, path string, settings row.Settings) int64 {
	t.Helper()
	v, err := verify.Verify(t.Context(), trailtest.Open(t, path), settings, func(*verify.Fault) error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	return v.Faults
}

func typed(dataType, subType, length int) format.Column {
	c := trailtest.Char("C", length)
	c.Type, c.SubType = dataType, subType
	return c
}

// list returns a big-endian column list of stored values.
func list(values ...string) (data []byte) {
	for i, v := range values {
		data = append(append(data, 0, byte(i), byte((len(v)+2)>>8), byte(len(v)+2), 0, 0), v...)
	}
	return data
}

func counted(s string) string { return string([]byte{byte(len(s) >> 8), byte(len(s))}) + s }
