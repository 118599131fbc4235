package commands

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
)

// writeAtTimes writes a trail "aa" with an insert at each time, whose ID and CSN count from 1. It returns their RBAs.
func writeAtTimes(t *testing.T, tables []string, times ...time.Time) (rbas []int64) {
	t.Chdir(t.TempDir())
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	for i, at := range times {
		table := &trailtest.Table{Name: tables[i%len(tables)], Columns: []format.Column{trailtest.Key(trailtest.Integer("ID", 0))}}
		id := strconv.Itoa(i + 1)
		rec := trailtest.Record{Type: trail.Insert, TransInd: trail.Only, Table: table, CSN: id, Time: at, After: trailtest.Values(id)}
		if i%2 == 1 {
			rec.UserTokens = []string{"TKN-USER", "KIM"}
		}
		rbas = append(rbas, b.Add(rec))
	}
	b.Save(t, ".")
	return rbas
}

// expectListed checks the IDs that LIST gives with some clauses or, after "!", a part of its refusal.
func expectListed(t *testing.T, cases map[string]string) {
	t.Helper()
	for clauses, want := range cases {
		out, status := typed(t, "open aa; list "+clauses, false)
		var ids []string
		for _, match := range regexp.MustCompile(`(?m) Insert .* (\d+)$`).FindAllStringSubmatch(out, -1) {
			ids = append(ids, match[1])
		}
		reason, refused := strings.CutPrefix(want, "!")
		if refused != (status == Failure) || refused && !strings.Contains(out, reason) || !refused && strings.Join(ids, " ") != want {
			t.Errorf("%s: want %s, got\n%s", clauses, want, out)
		}
	}
}

func march(day, hour, minute int) time.Time {
	return time.Date(2026, time.March, day, hour, minute, 0, 0, time.UTC)
}

func TestClausesAsPeopleTypeThem(t *testing.T) {
	at := writeAtTimes(t, []string{"S.A", "S.B", "T.B"}, march(2, 9, 0), march(2, 9, 10), march(2, 9, 20).Add(time.Second/2), march(2, 9, 30))
	expectListed(t, map[string]string{
		"from 09:10 until 09:20": "2 3", "since 9:10 to 9:20": "2 3", "until '09:10' from first": "1 2", "2 from 2026-03-02": "1 2",
		"from 2026-03-02 9": "!could be an hour or a count", "from 2026-03-02 30": "1 2 3 4",
		"from 02-MAR-26 09.20.00 AM": "3 4", "from 10:20 +01:00": "3 4", "from csn 2 until csn 3": "2 3", "csn 1,4": "1 4", "scn = 1, 3": "1 3",
		"last 2 table S.*": "2 4", "1 last 2": "3", "table a": "1 4", "table S.B, T.B": "2 3", "where ID > 1 where ID < 4 1": "2",
		"where ID = 1 or ID = 4 until 09:10": "1", "where @token('tkn-user') = 'KIM'": "2 4", "where @token('TKN-USER') is null": "1 3",
		fmt.Sprintf("from 0:%d until 0:%d", at[1], at[3]):     "2 3",
		fmt.Sprintf("from seqno 0 rba %d", at[3]):             "4",
		fmt.Sprintf("transaction aa000000000:%d", at[2]):      "3",
		fmt.Sprintf("from %020d", at[3]):                      "4",
		fmt.Sprintf("from 0:%d,%03d", at[3]/1000, at[3]%1000): "4",

		"from 5432": "!could be a CSN or an RBA", "from rba 5432": "!needs its file", "transaction 09:10": "!takes a position", "transaction 4.32.105": "!WHERE @XID",
		"table B": "!B could be S.B or T.B", "where @table <> 'B'": "!B could be S.B or T.B", "table A table S.B": "!TABLE is typed twice",
		"from 09:30 until 09:10": "!enclose nothing", "from csn 3 until csn 2": "!enclose nothing", "where ID = 1,004": "!numbers without commas",
		"between 09:10 and 09:20": "!the clauses are FROM, UNTIL, TABLE", "from 9 until 10": "!or a time such as 09:30",
		"from 2026-03-02 until 2026-03-02": "!a date alone is its first instant", "transaction zz000000000:0": "!not a file of the open trail",
	})
	for _, path := range []string{"09:30", "5432", "now", "0:900", "csn 3"} {
		expect(t, "open aa; export json to "+path, Failure, "a stretch ends with UNTIL")
	}
	expect(t, `open aa; export json from 09:30 to "5432"; x cat 5432`, Success, `"ID":4`)
	expect(t, "open aa; export sql table A 1 records whole", Success, `-- Covered: TABLE S.A, the first 1 change, widened to whole transactions\.\n`)
	expect(t, "open aa; begin 09:20; list until 09:10", Success, ` 1\n.* 2\nCovered: from FIRST \(not from 0:\d+\) until `)
	expect(t, "open aa; tables last 2", Failure, "LAST is for LIST")
	expect(t, "open aa; export csv > a.csv", Failure, "type export csv TO a.csv")
	expect(t, "open aa; list deletes", Failure, "the clause for that is WHERE @op = 'D'")
	expect(t, "open aa; csn 3", Failure, "try LIST csn 3")
	expect(t, "open aa; where ID > 1\nwhere ID < 4\nand ID > 2\nlist all", Success, `dropped WHERE ID > 1;[^\n]*\n[^\n]* 3\nCovered: WHERE ID < 4 AND ID > 2\n$`)
}

func TestATimeWithNoDateIsOnTheOneDayThatMeetsTheTrail(t *testing.T) {
	writeAtTimes(t, []string{"S.A"}, march(2, 22, 0), march(2, 23, 55), march(3, 0, 5), march(3, 6, 0))
	expectListed(t, map[string]string{
		"from 23:50 until 00:10": "2 3", "from 00:00": "3 4", "until 23:00": "1", "where @time between '23:50' and '00:10'": "2 3",
		"from 2026-03-02 23:50 until 00:10": "2 3", "from 23:50 until 2026-03-03 00:10": "2 3", "where @time > '05:00'": "4",
		"from 12:00": "!the trail runs from 2026-03-02 22:00:00 to 2026-03-03 06:00:00", "from 2026-03-02 11:00 until 10:00": "!enclose nothing",
	})
	writeAtTimes(t, []string{"S.A"}, march(2, 9, 0), march(4, 9, 0))
	expectListed(t, map[string]string{"from 10:00": "!needs a date", "where @time > '10:00'": "!needs a date"})
}

func TestTimesByTheClock(t *testing.T) {
	now := time.Now().UTC()
	writeAtTimes(t, []string{"S.A"}, now.AddDate(0, 0, -5), now.Add(-3*time.Hour), now.Add(-time.Hour), now.AddDate(0, 0, 3))
	expectListed(t, map[string]string{
		"from 2 hours ago until now": "3", "from 200m ago to 1h30m ago": "2", "from 1 week ago until yesterday 09:00": "1", "from yesterday": "2 3 4",
		"where @time > 2 hours ago and @time < now": "3", "where @time between '4 hours ago' and now": "2 3", "from 2 ago": "!not a time",
	})
	expect(t, "open aa; begin 2 hours ago; list 1; filter starttime now; list 2", Success, `Insert [^\n]* 3\n.*Insert [^\n]* 4\n`)
}

func TestFilesOfValuesHaveOneLimitTogether(t *testing.T) {
	writeAtTimes(t, []string{"S.A"}, march(2, 9, 0))
	trailtest.WriteFile(t, "ids", []byte(strings.Repeat("1\n", 400_000)))
	expectListed(t, map[string]string{
		"where ID in file 'ids' or ID in file 'ids'":                           "1",
		"where ID in file 'ids'" + strings.Repeat(" or ID in file 'ids'", 200): "!a million values",
	})
}

func TestATimeWithNoDateFailsOnAColumnThatHasOne(t *testing.T) {
	t.Chdir(t.TempDir())
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	table := &trailtest.Table{Name: "S.A", Columns: []format.Column{trailtest.Key(trailtest.Integer("ID", 0)), trailtest.Date("DUE")}}
	b.Add(trailtest.Record{Type: trail.Insert, TransInd: trail.Only, Table: table, CSN: "1", Time: march(2, 9, 0), After: trailtest.Values("1", "2026-03-02:10:30:00")})
	b.Save(t, ".")
	expectListed(t, map[string]string{
		"where DUE > '10:00'": "!with no date", "where DUE in ('10:30')": "!with no date", "where DUE not in ('10:30')": "!with no date",
		"where DUE > '2026-03-02 10:00'": "1", "where DUE in ('2026-03-02 10:30')": "1", "where DUE in ('2026-03-01', '2026-03-02 10:30')": "1",
		"where DUE not in ('2026-03-02 10:30')": "",
	})
}
