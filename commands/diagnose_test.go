package commands

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
)

var (
	abendTable = &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Key(trailtest.Number("ID"))}}
	otherTable = &trailtest.Table{Name: "S.OTHER", Columns: abendTable.Columns}
)

// saveAbend writes a report of a database error in S.T, with two repositionings and the last record read. The last two are left out if 0.
func saveAbend(t *testing.T, code, seqno int, first, second, read int64) {
	t.Helper()
	lines := []string{
		fmt.Sprintf("WARNING OGG-01003 Repositioning to rba %d in seqno %d.", first, seqno),
		fmt.Sprintf("WARNING OGG-01154 SQL error %d mapping S.T to D.T.", code),
		fmt.Sprintf("WARNING OGG-01003 Repositioning to rba %d in seqno %d.", second, seqno),
		"ERROR OGG-01296 Error mapping from S.T to D.T.",
	}
	if second == 0 {
		lines = slices.Delete(lines, 2, 3)
	}
	if read > 0 {
		lines = append(lines, "Last log location read:", "  FILE: ./aa000000000", fmt.Sprint("  SEQNO: ", seqno), fmt.Sprint("  RBA: ", read))
	}
	saveText(t, "text", lines...)
}

// expectDiagnosis matches the answer as one line, so that a pattern need not know where it is wrapped.
func expectDiagnosis(t *testing.T, pattern string) {
	t.Helper()
	out, status := typed(t, "open aa; diagnose text", false)
	if status != Success || !regexp.MustCompile(pattern).MatchString(strings.Join(strings.Fields(out), " ")) {
		t.Errorf("want %q, got status %d and\n%s", pattern, status, out)
	}
}

func TestDiagnoseWeighsAllPositions(t *testing.T) {
	t.Chdir(t.TempDir())
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	remove := func(table *trailtest.Table, ind trail.TransInd, id string) int64 {
		return b.Add(trailtest.Record{Type: trail.Delete, TransInd: ind, Table: table, Before: trailtest.Values(id)})
	}
	start, before := remove(otherTable, trail.Only, "1"), remove(otherTable, trail.Only, "2")
	a, aEnd := remove(abendTable, trail.First, "1"), remove(otherTable, trail.Last, "3")
	b1, b2, _ := remove(abendTable, trail.First, "2"), remove(abendTable, trail.Middle, "3"), remove(abendTable, trail.Last, "4")
	for range 1000 {
		remove(otherTable, trail.Only, "4")
	}
	remove(abendTable, trail.Only, "5")
	far := remove(abendTable, trail.Only, "6")
	b.Save(t, ".")
	for name, c := range map[string]struct {
		first, second, read int64
		want                string
	}{
		"tried singly":           {start, a, 0, `failed\. The cause is its only`},
		"read is the rollback's": {start, a, a, `failed\. The cause is its only`},
		"read on":                {start, a, b2, fmt.Sprintf(`failed\. Replicat had read on to 0:%d, so check with the discard file.* The one candidate`, b2)},
		"read too little":        {start, a, before, `positions disagree\. .* lies before every candidate\. The one candidate`},
		"the group's first":      {a, a, 0, `failed\. The cause is its only`},
		"read no further":        {a, a, aEnd, `failed\. The cause is its only`},
		"read a candidate":       {b1, b1, b2, fmt.Sprintf(`not say on which change\. The last record read, 0:%d, is a candidate, but need not .* 3 candidates:`, b2)},
		"a group":                {start, 0, 0, fmt.Sprintf(`cannot tell which failed\. There are 4 candidates in 2 transactions, from 0:%d on`, a)},
		"a group, read on":       {a, 0, b1, fmt.Sprintf(`cannot tell which failed\. The last record read, 0:%d, is a candidate.*ROW S.T 2$`, b1)},
		"a group, read none":     {start, 0, before, `lies before every candidate\. There are 4 candidates`},
		"a group of over 1,000":  {a, 0, far, fmt.Sprintf(`6 candidates in 4 transactions, from 0:%d on: \S+ \S+ Delete Len \d+ RBA %d `, a, far)},
	} {
		t.Run(name, func(t *testing.T) {
			saveAbend(t, 1403, 0, c.first, c.second, c.read)
			expectDiagnosis(t, c.want)
		})
	}
}

func TestDiagnoseProvesThatATransactionCameTwice(t *testing.T) {
	insert := func(ind trail.TransInd, csn, id string) trailtest.Record {
		return trailtest.Record{Type: trail.Insert, TransInd: ind, Table: abendTable, After: trailtest.Values("1"), CSN: csn, ID: id}
	}
	update := trailtest.Record{Type: trail.UnifiedUpdate, TransInd: trail.Only, Table: abendTable, Before: trailtest.Values("1"), After: trailtest.Values("1"), CSN: "11", ID: "1.2"}
	whole := insert(trail.Only, "10", "1.1")
	for name, c := range map[string]struct {
		files  []trailtest.Record // one in each; the last fails
		proved bool
	}{
		"same CSN and id":     {[]trailtest.Record{whole, whole}, true},
		"updated in between":  {[]trailtest.Record{whole, update, update, update, whole}, true},
		"another id":          {[]trailtest.Record{insert(trail.Only, "10", "1.9"), whole}, false},
		"another CSN":         {[]trailtest.Record{insert(trail.Only, "9", "1.1"), whole}, false},
		"no id":               {[]trailtest.Record{insert(trail.Only, "10", ""), insert(trail.Only, "10", "")}, false},
		"no CSN":              {[]trailtest.Record{insert(trail.Only, "", "1.1"), insert(trail.Only, "", "1.1")}, false},
		"first never commits": {[]trailtest.Record{insert(trail.First, "10", "1.1"), whole}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			var at []int64
			for seqno, rec := range c.files {
				b := trailtest.NewBuilder(trailtest.Release12, seqno)
				at = append(at, b.Add(rec))
				b.Save(t, ".")
			}
			last := len(at) - 1
			saveAbend(t, 1, last, at[last], at[last], 0)
			if !c.proved {
				expectDiagnosis(t, `may have come twice`)
				return
			}
			expectDiagnosis(t, fmt.Sprintf(`came twice: the one at 0:%d has the same CSN and id\. Leave the target alone.* VERIFY shows the whole stretch`, at[0]))
			expect(t, fmt.Sprintf("open aa; transaction %[1]d:%[2]d checkpoint %[1]d:%[2]d", last, at[last]), Success, `This is a second copy of the transaction`)
		})
	}
}

func TestDiagnoseAllowsForAnotherUniqueIndex(t *testing.T) {
	t.Chdir(t.TempDir())
	table := &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Key(trailtest.Number("ID")), trailtest.Varchar("V", 9)}}
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	b.Add(trailtest.Record{Type: trail.Insert, TransInd: trail.Only, Table: table, After: trailtest.Values("1", "a")})
	at := b.Add(trailtest.Record{Type: trail.UnifiedUpdate, TransInd: trail.First, Table: table, Before: trailtest.Values("1", "a"), After: trailtest.Values("1", "b")})
	b.Add(trailtest.Record{Type: trail.Insert, TransInd: trail.Last, Table: table, After: trailtest.Values("2", "c")})
	b.Save(t, ".")
	for statement, want := range map[string]string{
		`, SQL <UPDATE "D"."T" SET "V" = :a1>`: `its only update in S.T.*clash only with another row, on another unique index\. Find the target's other row`,
		`, SQL <INSERT INTO "D"."T">`:          `The cause is its only insert in S.T`,
		"":                                     `The likely cause is its only new key in S.T, though 1 update there could clash`,
	} {
		back := fmt.Sprintf("WARNING OGG-01003 Repositioning to rba %d in seqno 0.", at)
		saveText(t, "text", back, "WARNING OGG-01154 SQL error 1 mapping S.T to D.T OCI Error ORA-00001: unique constraint (D.U) violated"+statement+".",
			back, "ERROR OGG-01296 Error mapping from S.T to D.T.")
		expectDiagnosis(t, want)
	}
}
