package export_test

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/trailtest"
)

// columnsOf returns each row of a CSV with just those columns, joined by |.
func columnsOf(t *testing.T, sheet string, names ...string) (lines []string) {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(sheet)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows[1:] {
		var cells []string
		for _, name := range names {
			cells = append(cells, row[slices.Index(rows[0], name)])
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	return lines
}

func TestAuditHasARowForEachColumnThatGetsAnotherValue(t *testing.T) {
	v := trailtest.Values
	by := func(rec trailtest.Record, tokens ...string) trailtest.Record {
		rec.UserTokens = tokens
		return rec
	}
	s := selection(t, trailtest.File(t, trailtest.Release19,
		by(change(trail.Insert, nil, trailtest.Row{trailtest.V("1"), trailtest.Null}), "USER", "=ann"),
		by(change(trail.UnifiedUpdate, trailtest.Row{trailtest.V("1"), trailtest.Null}, v("1", "@a")), "Key", "k", "USER", "bob"),
		change(trail.UnifiedUpdate, v("1", "@a"), v("1", "@a")),
		change(trail.FieldComp, nil, v("1", "")),
		change(trail.PKUpdate, v("1"), v("2")),
		change(trail.Upsert, nil, v("2", "c")),
		change(trail.Delete, v("2"), nil),
		change(trail.Truncate, nil, nil),
		trailtest.Record{Type: trail.DDL, TransInd: trail.Only, Data: trailtest.DDL("S", "NOTES", "DROP", "drop table notes")},
		trailtest.Record{Type: trail.Insert, TransInd: trail.First, Table: notes, Data: []byte{0xca, 0xfe}},
	))
	out, _ := run(t, asAudit, s)
	if header, _, _ := strings.Cut(out, "\r\n"); header != "op_ts,csn,xid,seqno,rba,table,key,op_type,column,old,new,state,_Key,USER" {
		t.Fatalf("the header is %s", header)
	}
	want := []string{
		"S.NOTES|ID = 1|I|ID||1|||'=ann",
		"S.NOTES|ID = 1|I|BODY|||new_null||'=ann",
		"S.NOTES|ID = 1|U|BODY||'@a|old_null|k|bob",
		"S.NOTES|ID = 1|U|BODY|||old_absent||",
		"S.NOTES|ID = 1|U|ID|1|2|||",
		"S.NOTES|ID = 2|I|ID||2|old_absent||",
		"S.NOTES|ID = 2|I|BODY||c|old_absent||",
		"S.NOTES|ID = 2|D|ID|2||||",
		"S.NOTES|ID = 2|D|BODY|||old_absent||",
		"S.NOTES||T||||||",
		"S.NOTES||DDL|||drop table notes|||",
		"S.NOTES||RAW|||0xcafe|undecoded uncommitted||",
	}
	if got := columnsOf(t, out, "table", "key", "op_type", "column", "old", "new", "state", "_Key", "USER"); !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestCSVHasTokensOnlyWhereSomeRowDoes(t *testing.T) {
	signed := insert(trail.Only, "b")
	signed.UserTokens = []string{"USER", "ann"}
	s := selection(t, trailtest.File(t, trailtest.Release19, insert(trail.Only, "a"), signed))
	if out, _ := run(t, asCSV, s); !slices.Equal(columnsOf(t, out, "BODY", "tokens"), []string{"a|", `b|{"USER":"ann"}`}) {
		t.Errorf("got %s", out)
	}
	s.Limit = 1
	if out, _ := run(t, asCSV, s); strings.Contains(out, "tokens") {
		t.Errorf("got %s", out)
	}
}
