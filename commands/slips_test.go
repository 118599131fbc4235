package commands

import (
	"fmt"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
)

func expectNoNote(t *testing.T, script, note string) {
	t.Helper()
	if out, status := typed(t, script, false); status != Success || strings.Contains(out, note) {
		t.Errorf("%q: want success without %q, got %d and\n%.1500s", script, note, status, out)
	}
}

func TestAnAnswerThatMayMisleadSaysSo(t *testing.T) {
	t.Chdir(t.TempDir())
	table := &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Key(trailtest.Integer("ID", 0)), trailtest.Varchar("V", 9)}}
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	first := b.Add(trailtest.Record{Type: trail.Insert, TransInd: trail.Only, Table: table, CSN: "1", ID: "4.32.1057292", After: trailtest.Values("1", "a")})
	b.Add(trailtest.Record{Type: trail.UnifiedPKUpdate, TransInd: trail.Only, Table: table, CSN: "2", Before: trailtest.Values("1", "a"), After: trailtest.Values("2", "b")})
	b.Add(trailtest.Record{Type: trail.Insert, TransInd: trail.First, Table: table, CSN: "3", After: trailtest.Values("3", "c")})
	b.Add(trailtest.Record{Type: trail.RestartAbend, TransInd: trail.Only})
	b.Add(trailtest.Record{Type: trail.Insert, TransInd: trail.Only, Table: table, CSN: "3", After: trailtest.Values("3", "c")})
	open := "open " + b.Save(t, ".") + "; "

	for note, scripts := range map[string]struct{ with, without []string }{
		"that a restart abandoned": {[]string{"count by ID", "where ID = 3; list all"}, []string{"where ID = 2; count by ID"}},
		"typed on separate lines": {
			[]string{"filter table S.T\nfilter csn 1\nlist", "filter table S.T\nfilter csn 1\nsave either"},
			[]string{"filter table S.T; filter csn 1\ntables", "filter table S.T\nfilter csn 1\ncount"},
		},
		"stay in the zone": {
			[]string{"filter starttime 9:00; timeoffset +01:00", "where @time > '9:00'; timeoffset +01:00"},
			[]string{"where ID = 1; timeoffset +01:00", "timeoffset +01:00; filter starttime 9:00; timeoffset +01:00"},
		},
		"only the midnight at which that day begins":          {[]string{"filter endtime 2026-03-02"}, []string{"filter endtime 2026-03-02 00:00", "filter starttime 2026-03-02"}},
		fmt.Sprintf("starts after the record at 0:%d", first): {[]string{"sft insert; save scanned"}, []string{"sfcsn 1; save found"}},
	} {
		for _, script := range scripts.with {
			expect(t, open+script, Success, note)
		}
		for _, script := range scripts.without {
			expectNoNote(t, open+script, note)
		}
	}
	expect(t, open+"filter xid 0X0004.020.0010220C; count", Success, `has 1 records`)
	expect(t, open+"filter rectype pkupdate; count", Success, `has 1 records`)
	expect(t, open+"n 4; balance 1 as replicat", Failure, `say where BALANCE is to start`)
	expect(t, open+"n 4; pos first; balance 1 as replicat", Success, `MAP S\.`)
	expect(t, open+"begin 2030-01-01; count by ID", Failure, `COUNT refuses to run: the last search found nothing`)
	expect(t, open+"begin 2030-01-01; count by ID aa000000000", Success, `3 different values`)
}

func TestDamageJustBeyondAnAnswerIsNamed(t *testing.T) {
	b, at := withCSNs("1", "2", "3", "4")
	clear(b.Bytes[at[2]:at[3]])
	t.Chdir(t.TempDir())
	open := "open " + b.Save(t, ".") + "; "
	expect(t, open+fmt.Sprintf("transaction 0:%d checkpoint 0:%[1]d", at[1]), Success, fmt.Sprintf(`EXTRBA %d.*leads straight to damage.*RBA %[1]d`, at[2]))
	expectNoNote(t, open+fmt.Sprintf("transaction 0:%d checkpoint 0:%[1]d", at[0]), "damage")
	expect(t, open+fmt.Sprintf("cutover A 0:%d, B 0:%d", at[0], len(b.Bytes)), Failure, `A must first apply at least 3 changes`)
}

func TestNoMergeIsOfferedBeforeASecondCopy(t *testing.T) {
	b, at := withCSNs("1", "2", "3", "4", "2", "3", "5")
	t.Chdir(t.TempDir())
	open := "open " + b.Save(t, ".") + "; "
	for i, isSafe := range []bool{true, true, false, false, false, false, true} {
		want := fmt.Sprintf(`gets just what is left.*EXTRBA %d`, at[i])
		if !isSafe {
			want = `No command is offered.*came\s+before\s+the\s+checkpoint\s+too`
		}
		expect(t, open+fmt.Sprintf("cutover A 0:%d, B 0:%[1]d", at[i]), Finding, want)
	}
}
