package export_test

import (
	"encoding/csv"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
)

// Names and values of up to some length take a quicker way than the others.
func TestNamesAndValuesOfEveryLengthCanBeReadBack(t *testing.T) {
	table := &trailtest.Table{Name: "S.T"}
	var values []string
	want := map[string]string{}
	for n := 1; n <= 70; n++ {
		for _, letter := range []string{"x", `"`, ","} {
			name, value := "C"+strings.Repeat(letter, n), "v"+strings.Repeat(letter, 70-n)
			table.Columns, values, want[name] = append(table.Columns, trailtest.Varchar(name, 99)), append(values, value), value
		}
	}
	image := trailtest.Values(values...)
	s := selection(t, trailtest.File(t, trailtest.Release19, trailtest.Record{Type: trail.UnifiedUpdate, TransInd: trail.Only, Table: table, Before: image, After: image}))

	out, _ := run(t, asJSON, s)
	var change struct{ Before, After map[string]string }
	if err := json.Unmarshal([]byte(out), &change); err != nil || !maps.Equal(change.Before, want) || !maps.Equal(change.After, want) {
		t.Errorf("JSON is %s: %v", out, err)
	}

	out, _ = run(t, asCSV, s)
	rows, err := csv.NewReader(strings.NewReader(out)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	var before map[string]string
	if err := json.Unmarshal([]byte(rows[1][slices.Index(rows[0], "before")]), &before); err != nil || !maps.Equal(before, want) || !slices.Equal(rows[1][6:6+len(values)], values) {
		t.Errorf("CSV is %s: %v", out, err)
	}
}

// The halves of an update pair up by their columns' names, so each value has the kind that its own definition gives it.
func TestHalvesOfTwoDefinitionsKeepTheirKinds(t *testing.T) {
	old := &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Number("A"), trailtest.Varchar("B", 9)}}
	altered := &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Varchar("A", 9), trailtest.Number("B")}}
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	b.Add(trailtest.Record{Type: trail.Update, TransInd: trail.First, Table: old, Before: trailtest.Values("1", "two")})
	b.Redefine(old, altered)
	b.Add(trailtest.Record{Type: trail.Update, TransInd: trail.Last, Table: altered, After: trailtest.Values("one", "2")})
	b.Add(trailtest.Record{Type: trail.RestartOK}) // the last values of a file never take the quick way
	out, _ := run(t, asJSON, selection(t, b.Save(t, t.TempDir())))
	if want := `"before":{"A":1,"B":"two"},"after":{"A":"one","B":2}}` + "\n"; !strings.HasSuffix(out, want) {
		t.Errorf("got %swant %s", out, want)
	}
}
