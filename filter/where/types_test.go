package where_test

import (
	"slices"
	"strconv"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	tt "logdump/trail/trailtest"
)

// The answers are SQL's, worked out by hand, for a machine with no PostgreSQL to ask.
func TestEachTypeComparesAsInSQL(t *testing.T) {
	table := &tt.Table{Name: "S.T", Columns: []format.Column{
		tt.Key(tt.Integer("ID", 0)), tt.Integer("N", 2), {Name: "F", Type: 143}, tt.Varchar("V", 9), tt.Char("C", 4),
	}}
	b := tt.NewBuilder(tt.Release12, 0)
	var rbas []int64
	for _, values := range []tt.Row{
		tt.Values("0", "0.50", "0.5", "ab", "ab"),
		tt.Values("1", "2.00", "-10", "ab ", "b"),
		tt.Values("2", "2.00", "100.25", "中效x", "ab"),
		{tt.V("3"), tt.Null, tt.Null, tt.Null, tt.Null},
	} {
		rbas = append(rbas, b.Add(tt.Record{Type: trail.Insert, TransInd: trail.Only, Table: table, After: values}))
	}
	opened := tt.Open(t, b.Save(t, t.TempDir()))
	for condition, want := range map[string]string{
		"f = 0.5": "0", "f < 0": "1", "f in (100.25, -10)": "12", "f not in (0.5)": "12",
		"n = f": "0", "n > f": "1", "not n > f": "02", "v = c": "0",
		"v = 'ab'": "0", "c = 'ab'": "02", "c in ('ab ', 'x')": "02", "v in ('ab ', 'x')": "1",
		"n in (2, null)": "12", "n not in (2, null)": "", "n in (id, 0.5)": "02",
		"v like '%b'": "0", "v like '%b_'": "1", "v like '%_x%'": "2", "v like '%_z%'": "", "v not like '%b'": "12",
	} {
		selection, _, err := selected(t, opened, condition)
		got := ""
		for _, rba := range selection {
			got += strconv.Itoa(slices.Index(rbas, rba))
		}
		if err != nil || got != want {
			t.Errorf("%s: got the rows %q, %v, want %q", condition, got, err, want)
		}
	}
}
