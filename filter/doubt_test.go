package filter_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"logdump/filter"
	"logdump/trail"
	"logdump/trail/format"
	tt "logdump/trail/trailtest"
)

func TestWhatCannotBeTestedIsNeverPassedOverInSilence(t *testing.T) {
	const cp737 = 1013 // which has no decoder
	table := &tt.Table{Name: "S.T", Columns: []format.Column{tt.Varchar("A", 9), tt.Varchar("B", 9)}}
	column := filter.ColumnValue(filter.ColumnName{Text: "B"}, filter.Equal, "é")
	search, _ := filter.TextSearch{Text: "é"}.Criterion()
	for _, c := range []struct {
		criterion filter.Criterion
		charset   format.Charset
		rec       tt.Record
		want      string
	}{
		{column, tt.UTF8, tt.Record{Type: trail.FieldComp, After: tt.Values("a")}, "the change leaves the column out"},
		{column, tt.UTF8, tt.Record{Type: trail.Truncate}, "it may remove any row"},
		{column, tt.UTF8, tt.Record{Type: trail.DDL, Data: []byte(",B5='TABLE',C1='truncate table t',")}, "it may remove any row"},
		{column, tt.UTF8, tt.Record{Type: trail.LargeObject, Data: []byte("é")}, "the record is a piece of a large value"},
		{column, tt.UTF8, tt.Record{Type: trail.Insert, After: tt.Values("a", "\xff")}, "not valid UTF-8"},
		{column, tt.UTF8, tt.Record{Type: trail.Insert, Data: []byte{0, 9, 0, 2, 0, 0}}, "cannot test column B of the record at 0:"},
		{column, cp737, tt.Record{Type: trail.Insert, After: tt.Values("a", "\x80")}, "character set CP737 has no decoder"},
		{search, cp737, tt.Record{Type: trail.Insert, After: tt.Values("a", "\x80")}, "the text cannot be written in the table's character set"},
		{search, tt.UTF8, tt.Record{Type: trail.Insert, Data: bytes.Repeat([]byte("é\x97"), 9)}, "the data seems to be encrypted"},
		{filter.CommitNumber(filter.Equal, "7"), tt.UTF8, tt.Record{Type: trail.Insert, TransInd: trail.Last}, "the start of the transaction is missing"},
	} {
		form := tt.Release12
		form.Charset, c.rec.Table = c.charset, table
		var f filter.Filter
		f.Add(&f.Include, 1, c.criterion)
		p, err := filter.Compile(filter.Options{}, f)
		if err != nil {
			t.Fatal(err)
		}
		r := tt.Reader(t, tt.File(t, form, c.rec))
		r.Need = p.Need()
		rec, err := r.StepTo((*trail.Record).IsChange, false)
		if err != nil {
			t.Fatal(err)
		}
		taken, doubt, err := p.NewTest()(rec)
		if got := fmt.Sprint(doubt, err); taken || !strings.Contains(got, c.want) {
			t.Errorf("%s: got %v, %s; want %s", c.criterion, taken, got, c.want)
		}
	}
}
