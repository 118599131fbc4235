package filter_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"logdump/filter"
	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	tt "logdump/trail/trailtest"
)

func TestColumnReadsAValueAsItsType(t *testing.T) {
	table := &tt.Table{Name: "S.T", Columns: []format.Column{tt.Date("D"), tt.Integer("N", 2), tt.Char("C", 6), tt.Raw("B", 2), tt.Varchar("c", 10)}}
	b := tt.NewBuilder(tt.Release12, 0)
	var rbas []int64
	for _, values := range []tt.Row{
		tt.Values("2026-03-01 23:59:59", "1004.00", "NEW", "\x00\xff", "2026-03-02"),
		tt.Values("2026-03-02 00:00:00", "-0.50", "NEWER", "\x01", "10"),
		tt.Values("2026-03-02 09:30:00", "9.00", "NÉW", "\x00", "9"),
		{tt.Null, tt.Null, tt.Null, tt.Null, tt.Null},
	} {
		rbas = append(rbas, b.Add(tt.Record{Type: trail.Insert, TransInd: trail.Only, Table: table, After: values}))
	}
	opened := tt.Open(t, b.Save(t, t.TempDir()))
	for criteria, want := range map[string]string{
		"D = 2026-03-02": "12", "D <> 2026/3/2": "0", "D <= 2026-03-02": "012", "D < 2026-03-02": "0", "D > 2026-03-02": "2",
		"D = 2026-03-02 9:30": "2", "D >= 2026-03-02; D <= 2026-03-02": "12", "D = *:59": "0", "D >= 2026-03-02; D < 2026-03-02": "enclose nothing",
		"N = 1,004": "0", "N < 0": "1", "N = -.5; N = 9": "12", "N <> 9; N <> 1004": "1", "N >= 10; N <= 9": "enclose nothing", "N = x": "is not a number",
		"C = NEW": "0", "C = N?W": "02", "C <> NEW*": "2", "B = 00FF": "0", "B > 0x00": "01", "B = xy": "in hex",
		"c = 2026-03-02": "0", "c >= 10; c <= 9": "012", "#4 = 9": "2", "#5 = 9": "no table has",
	} {
		var f filter.Filter
		for criterion := range strings.SplitSeq(criteria, "; ") {
			words := strings.SplitN(criterion, " ", 3)
			f.Add(&f.Include, 1, filter.ColumnValue(filter.ColumnName{Text: words[0]}, filter.Comparison(words[1]), words[2]))
		}
		taken, err := passed(t.Context(), opened, f, filter.Options{})
		var got string
		for _, rba := range taken {
			got += fmt.Sprint(slices.Index(rbas, rba))
		}
		if got != want && (err == nil || want[0] <= '9' || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %q, %v; want %s", criteria, got, err, want)
		}
	}
}

// Without a database record the character set is that of the file's header, and the table is the same in both files.
func TestEachFileIsSearchedInItsOwnCharacterSet(t *testing.T) {
	table, dir := &tt.Table{Name: "S.T", Columns: []format.Column{tt.Varchar("NAME", 9)}}, t.TempDir()
	var want []int64
	for seqno, file := range []struct{ charset, stored string }{{"UTF-8", "\xc3\xa9"}, {"windows-1252", "\xe9"}} {
		form := tt.Release11
		form.Charset, _ = tt.FindCharset(file.charset)
		b := tt.NewBuilder(form, seqno)
		want = append(want, b.Add(tt.Record{Type: trail.Insert, TransInd: trail.Only, Table: table, After: tt.Values("caf" + file.stored)}))
		b.Save(t, dir)
	}
	var options filter.Options
	options.Decoding.Definitions.Add(row.Describe(table.Name, nil, table.Columns))
	search, _ := filter.TextSearch{Text: "café"}.Criterion()
	for _, criterion := range []filter.Criterion{search, filter.ColumnValue(filter.ColumnName{Text: "NAME"}, filter.Equal, "café")} {
		var f filter.Filter
		f.Add(&f.Include, 1, criterion)
		if got, err := passed(trail.WithChunks(t.Context(), 1<<20, 1), tt.Open(t, dir), f, options); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v; want %v", criterion, got, err, want)
		}
	}
}
