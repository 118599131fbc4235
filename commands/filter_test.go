package commands

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"logdump/trail"
	"logdump/trail/format"
	tt "logdump/trail/trailtest"
)

// inCopyWithFilterCases adds small trails to a copy of the samples. Each has the table S.A of ID and V.
func inCopyWithFilterCases(t *testing.T) {
	inCopyOfSamples(t)
	write := func(name string, form tt.Form, v format.Column, records ...tt.Record) {
		table, b := &tt.Table{Name: "S.A", Columns: []format.Column{tt.Key(tt.Integer("ID", 0)), v}}, tt.NewBuilder(form, 0)
		for _, rec := range records {
			rec.Table = table
			b.Add(rec)
		}
		tt.WriteFile(t, name, b.Bytes)
	}
	insert := func(id, v, csn string, minutes time.Duration) tt.Record {
		return tt.Record{Type: trail.Insert, TransInd: trail.Only, After: tt.Values(id, v), CSN: csn, ID: "1.2." + id, Time: tt.Epoch.Add(minutes * time.Minute)}
	}
	v := tt.Varchar("V", 20)
	write("midnight", tt.Release12, v, insert("0", "x", "100", 0), insert("1", "x", "101", 895), insert("2", "x", "102", 905), insert("3", "x", "103", 1260))
	write("sql-server", tt.Release12, v, insert("1", "x", "0X00000D7E:0000036B:01BD", 0), insert("2", "x", "0X00000D7E:0000036C:0001", 0))
	write("utf-16", tt.Release12, tt.NVarchar("V", 20), insert("1", "中效", "1", 0), insert("2", "Smith", "2", 0))
	v.Charset = 1003 // windows-1252
	write("windows-1252", tt.Release12, v, insert("1", "M\xfcller", "1", 0), insert("2", "Muller", "2", 0))
	write("halves", tt.Release12, v,
		tt.Record{Type: trail.FieldComp, TransInd: trail.First, Before: tt.Values("1", "PAID"), CSN: "1"},
		tt.Record{Type: trail.FieldComp, TransInd: trail.Middle, After: tt.Values("1", "SENT")},
		tt.Record{Type: trail.FieldComp, TransInd: trail.Middle, Before: tt.Values("2", "NEW")},
		tt.Record{Type: trail.FieldComp, TransInd: trail.Last, After: tt.Values("2", "PAID")})
}

func TestFiltersSelectWhatWasMeant(t *testing.T) {
	inCopyWithFilterCases(t)
	for script, want := range map[string]string{
		"open midnight; filter table S.*; filter csn 100; filter scn 102":                    "0 2",
		"open midnight; filter match all\nfilter xid 1.2.1\nfilter transid 1.2.3":            "1 3",
		"open midnight; filter csn 101, 103":                                                 "1 3",
		"open midnight; filter csn <> 101; filter csn <> 103":                                "0 2",
		"open midnight; filter table S.A\nfilter column id = 1\nfilter column id = 2":        "1 2",
		"open midnight; filter rba 1\nfilter csn 101\nfilter match any":                      "1",
		"open midnight; filter csn <= 100; filter csn >= 103; filter match any":              "0 3",
		"open midnight; filter starttime 23:50; filter endtime 2026-03-03 00:10":             "1 2",
		"open midnight; filter starttime 2026-03-02; filter endtime 2026-03-03":              "0 1",
		"open midnight; filter csn >= 101; where id <> 2":                                    "1 3",
		"open midnight; filter csn 101; where id = 2; where id > 2; filter off":              "3",
		"open midnight; where id = 2; filter clear":                                          "0 1 2 3",
		"open midnight; timeoffset gmt +1; where @time between '2026-03-03' and '26/3/3 01'": "1",
		"open midnight; where @table like 's._' and id < 2":                                  "0 1",
		"open midnight; where @table not like 's.%' or id = 3":                               "3",
		"open midnight; where @table like 'S.!_' escape '!' or id = 3":                       "3",
		"open sql-server; filter csn >= 0000003454:0000000875:00445":                         "1 2",
		"open sql-server; filter ggstoken logcsn > 3454:875:445":                             "2",
		`open windows-1252; filter string "Müller"`:                                          "1",
		`open windows-1252; filter string both "MÜLLER", "中"`:                                "1",
		`open windows-1252; filter table S.A; filter string /Mül/, /Mul/`:                    "1 2",
		`open utf-16; filter string "Smith"`:                                                 "2",
		`open utf-16; filter string both smith`:                                              "2",
		`open utf-16; filter string 效`:                                                       "1",
		"open halves; filter column V = PAID":                                                "1 2",
		"open halves; filter exclude column V = SENT":                                        "2",
		"open halves; filter exclude string SENT":                                            "2",
		"open halves; filter string NEW; filter transind 2":                                  "2",
		"open halves; filter transind <> 0":                                                  "2",
	} {
		out, status := typed(t, script+"\nexport json", false)
		var ids []string
		for _, match := range regexp.MustCompile(`"after":{"ID":(\d)`).FindAllStringSubmatch(out, -1) {
			ids = append(ids, match[1])
		}
		if strings.Join(ids, " ") != want || status != Success {
			t.Errorf("%q: want the rows %s, got\n%s", script, want, out)
		}
	}
	for _, line := range []string{"filter column ORDER_ID = 1004; filter column LINE = 1", "where order_id = 1004 and line = 1"} {
		if out, _ := typed(t, "open dirdat/aa; "+line+"; export undo", false); strings.Count(out, "DELETE FROM") != 1 {
			t.Errorf("%s: want one delete, got\n%s", line, out)
		}
	}
	expect(t, "open dirdat/aa; filter rba 1032, 5432; filter rba 840,937; filter", Success, `RBA +: = 1032, 5432\nRBA +: = 840937\n`)
}

func TestOnlyTheOriginalsCommandsJudgeHalvesApart(t *testing.T) {
	inCopyWithFilterCases(t)
	for script, want := range map[string]int{
		"filter string SENT; n 9": 1, "filter string SENT; list 9": 2, "filter column V = SENT; n 9": 2, "where V = 'SENT'; n 9": 2,
		"where before.V = 'NEW'; pos eof; pos rev; n 9": 2,
	} {
		if out, _ := typed(t, "open halves; "+script, false); strings.Count(out, "S.A ") != want {
			t.Errorf("%s: want %d records, got\n%s", script, want, out)
		}
	}
	expect(t, "open halves; filter string SENT; count", Success, `has 1 records`)
	expect(t, "open halves; tables as json", Success, `"records":4,.*"update":2,`)
	expect(t, "open halves; filter column V = SENT; count", Success, `has 2 records`)
}

func TestFilterColumnTakesOneValue(t *testing.T) {
	inCopyWithFilterCases(t)
	for _, list := range []string{"= PAID, SENT", "= PAID,SENT", "'PAID','SENT'", "in (PAID, SENT)", "= 1002, 1004"} {
		expect(t, "open halves; filter column V "+list, Failure, `takes one value.*WHERE V IN \(a, b\)`)
	}
	for _, one := range []string{"= 'PAID,SENT'", "IN", "= 1,002"} {
		expect(t, "open halves; filter column V "+one+"; count", Success, `has 0 records`)
	}
}

func TestAmbiguousFiltersAreRefused(t *testing.T) {
	inCopyWithFilterCases(t)
	for _, command := range []string{"n", "list", "count", "export undo", "save f", "transactions", "balance 1", "count by id"} {
		for criteria, want := range map[string]string{
			"filter starttime 23:50; filter endtime 00:10":           `STARTTIME 2026/03/02 23:50:00\S+ and ENDTIME 2026/03/02 00:10:00\S+ enclose nothing`,
			"filter starttime 2026-03-02\nfilter endtime 2026-03-02": `a date alone is its first instant`,
			"filter csn > 102; filter csn < 101":                     `CSN > 102 and CSN < 101 enclose nothing`,
			"filter column id >= 10; filter column id <= 9":          `enclose nothing`,
			"filter csn 0/16B3748":                                   `CSN 0/16B3748 cannot be compared with those of the trail, such as 100`,
			"open dirdat/aa; where line = 1; open halves":            `no table has a column "line"\n  line = 1\n  \^\n`,
		} {
			expect(t, "open midnight; "+criteria+"\n"+command, Failure, want)
		}
	}
	for script, want := range map[string]string{
		"filter table S.A\nfilter csn 101\nexport undo": `FILENAME S.A and CSN = 101 were typed on separate lines.*MATCH ALL[^\n]*\n$`,
		"filter table S.A\nfilter csn 101\nbalance 1":   `separate lines`,
		"filter off; filter csn 101; export undo":       `type FILTER ON to apply it[^\n]*\n$`,
		"count start 2026-03-02 end 2026-03-02":         `a date alone is its first instant`,
		"count start 23:50 end 00:10":                   `enclose nothing`,
		"filter exclude table A":                        `type S.A, or \*.A for any schema`,
		"filter ggstoken marker":                        `the id of the token "marker" is not known`,
		"filter rba > 1, 2":                             `takes one value`,
		"where id = ; export json":                      `refuses to run`,
		"count by v, idd":                               `did you mean ID\?\n  v, idd\n     \^\n`,
	} {
		expect(t, "open midnight; "+script, Failure, want)
	}
	expect(t, "open midnight; filter table S.A\nfilter csn 101\ncount", Success, `has 5 records`)
}

func TestAFilterThatReachesIntoPurgedFilesIsNoted(t *testing.T) {
	inCopyOfSamples(t)
	if err := os.Remove("dirdat/aa000000000"); err != nil {
		t.Fatal(err)
	}
	for script, notes := range map[string]int{
		"filter csn >= 7400383; export json": 1, "filter starttime 2026-03-02; list": 1, "where @csn in (7401049, 7400383); transactions": 1,
		"filter csn 7401049; export json": 0, "filter csn <= 7401049; list": 0, "filter exclude csn 7400383; list": 0, "count start 2026-03-02": 0,
		"filter csn <= 7400383; list": 1, "filter endtime 2026-03-02 09:30; list": 1, "filter csn <> 7400383; list": 0, "count start 2026-03-02 as json": 1,
		"filter csn >= 7400383; filter csn <= 7401049; filter table HR.*, SALES.PAYMENTS; export undo": 1, // as a refusal
	} {
		if out, _ := typed(t, "open dirdat/aa; "+script, false); strings.Count(out, "may be purged") != notes {
			t.Errorf("%s: want %d notes, got\n%.500s", script, notes, out)
		}
	}
}

func TestAnEmptyFileOfValuesMatchesNothing(t *testing.T) {
	inCopyWithFilterCases(t)
	tt.WriteFile(t, "none", []byte("\n"))
	for _, operand := range []string{"id", "v", "length(v)", "@table", "@op", "@time", "@csn", "@xid"} {
		expect(t, "open midnight; where "+operand+" in file 'none'; count as json", Success, `none holds no values.*"records":0,`)
		expect(t, "open midnight; where "+operand+" not in file 'none'; count as json", Success, `none holds no values.*"records":4,`)
	}
}

func TestCountBy(t *testing.T) {
	inCopyWithFilterCases(t)
	for script, want := range map[string]string{
		"open halves; count by v as json":                        `{"values":["SENT"],"records":2,"bytes":52,"changes":1}` + "\n" + `{"values":["PAID"],"records":2,"bytes":51,"changes":1}` + "\n",
		"open halves; count by before.v, length(v) top 1 as csv": "values,records,bytes,changes\r\n" + `"[""PAID"",4]",2,52,1` + "\r\n",
		"open halves; count by v top 1 as csv":                   "values,records,bytes,changes\r\nSENT,2,52,1\r\n",
		"count by @op, v midnight start 2026-03-03 as json":      `{"values":["I","x"],"records":2,"bytes":46,"changes":2}` + "\n",
		"open midnight; where id > 0; count by id top 1": "Changes  Share  Bytes  id\n      1  33.3%     23  1\n" +
			"The commonest 1 of 3 different values in 3 changes\n",
	} {
		expect(t, script, Success, regexp.QuoteMeta(want)+"(Covered: [^\n]*\n)?$")
	}
}

func TestUntestedRecordsDoNotDependOnTheScan(t *testing.T) {
	t.Chdir(t.TempDir())
	// Before each of ten rows that match, ten updates of two records leave the column out.
	table, b := &tt.Table{Name: "S.A", Columns: []format.Column{tt.Key(tt.Integer("ID", 0)), tt.Varchar("V", 9), tt.Varchar("W", 9)}}, tt.NewBuilder(tt.Release12, 0)
	for i := range 100 {
		id := fmt.Sprint(i)
		b.Add(tt.Record{Type: trail.FieldComp, TransInd: trail.First, Table: table, CSN: fmt.Sprint(2 * i), Before: tt.Values(id, "a")})
		b.Add(tt.Record{Type: trail.FieldComp, TransInd: trail.Last, Table: table, After: tt.Values(id, "b")})
		if i%10 == 9 {
			b.Add(tt.Record{Type: trail.Insert, TransInd: trail.Only, Table: table, CSN: fmt.Sprint(2*i + 1), After: tt.Values(id, "a", "x")})
		}
	}
	b.Save(t, ".")
	for command, want := range map[string]int{
		// The original's commands count records, and all others changes.
		"count": 200, "transhist 3; count": 200, "n": 20, "n 2": 40, "pos eof; pos rev; n 2": 20,
		"count by v": 100, "transactions": 100, "list all": 100, "save f!": 100,
		"export json": 100, "export csv": 100, "export sql": 100, "export undo": 100, "export json whole": 100,
		"list 2": 20, "export json 2 records": 20, "export undo 2 records": 20, "save f! 2 records": 20,
	} {
		for _, size := range [][2]int{{1 << 20, 1}, {300, 1}, {300, 4}, {5000, 2}} {
			var out strings.Builder
			s := newTestSession(trail.WithChunks(t.Context(), size[0], size[1]), &out)
			s.RunLines([]string{"open aa; where w = 'x'", command})
			s.Close()
			said := regexp.MustCompile(`(?m)^-- .*`).ReplaceAllString(out.String(), "") // a script's head repeats it
			if got := regexp.MustCompile(`could not test \d+`).FindAllString(said, -1); fmt.Sprint(got) != fmt.Sprintf("[could not test %d]", want) {
				t.Errorf("%s, with chunks and cores %v: got %s, want %d", command, size, got, want)
			}
		}
	}
}

func TestCompletionInWhere(t *testing.T) {
	inCopyOfSamples(t)
	s := newTestSession(t.Context(), io.Discard)
	s.RunLines([]string{"open dirdat/aa"})
	defer s.Close()
	for line, want := range map[string]string{
		"where stat": "STATUS ", "where (a=1 or changed(stat": "STATUS ", "WHERE BEFORE.STAT": "STATUS ", "where @ta": "@table ", "where status is n": "not |null ",
		"where status not b": "between ", "where a = 1 o": "or ", `where "stat`: `"STATUS" `, "where @op = 'D": "'D' |'DDL' ", "count by stat": "STATUS ",
		"where @table in ('X', 'sales.order_": "'SALES.ORDER_LINES' ", "where a in file 'dem": "'demo.obey' ",
	} {
		if _, got := s.Complete(line); strings.Join(got, "|") != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

func TestARangeIsNotSaidToMatchAny(t *testing.T) {
	inCopyOfSamples(t)
	const open = "open dirdat/aa; filter starttime 09:10; filter endtime 09:20; "
	expect(t, open+"tables", Success, `ENDTIME 2026/03/02 09:20:00.999.999, with`)
	expect(t, open+"filter starttime 10:10; filter endtime 10:20; tables", Success, `\(MATCH ANY\)`)
}

// The transaction at 1:5432 has the id 4.32.1057292.
func TestAnIDCanBeTypedAsOracleShowsIt(t *testing.T) {
	inCopyOfSamples(t)
	for _, id := range []string{"040020000C221000", "000400200010220C", "0x040020000c221000"} {
		expect(t, "open dirdat/aa; list where @xid = '"+id+"'", Success, "1:5432 .*1:6043 ")
	}
}
