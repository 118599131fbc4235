package commands

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/format"
	tt "logdump/trail/trailtest"
)

// writeInserts makes file seqno of the series aa, with a transaction an hour from the CSN first on.
func writeInserts(t *testing.T, seqno int, table string, first int) {
	b := tt.NewBuilder(tt.Release12, seqno)
	def := &tt.Table{Name: table, Columns: []format.Column{tt.Key(tt.Integer("ID", 0))}}
	for i := range 3 {
		csn := fmt.Sprint(first + i)
		b.Add(tt.Record{Type: trail.Insert, TransInd: trail.Only, Table: def, After: tt.Values(csn), CSN: csn, Time: tt.Epoch.Add(time.Duration(i) * time.Hour)})
	}
	b.Save(t, ".")
}

func TestReportsStartWhereTheUserExpects(t *testing.T) {
	inCopyOfSamples(t)
	const open, note = "open dirdat/aa; ", `Covered: from 2:0`
	alone, _ := typed(t, open+"filter filename SALES.PAYMENTS; export json", false)
	after, _ := typed(t, open+"filter filename SALES.PAYMENTS; list all; export json", false)
	if n := strings.Count(alone, `"op_type"`); n < 2 || strings.Count(after, `"op_type"`) != n {
		t.Errorf("after LIST ALL:\n%s", after)
	}
	expect(t, open+"filter type 100; list all; filter clear; pending", Finding, `Pending from 0:0`)
	for _, report := range []string{"export json", "list all", "transactions", "balance 2", "count as json", "count by @table"} {
		expect(t, open+"pos 2:0; pos 0; "+report, Success, note)
		expect(t, open+"filter rectype nonsense; "+report, Failure, `refuses to run after an earlier failure[^\n]*\n$`)
	}
	expect(t, open+"pos 2:0; count", Success, `from RBA 0 \nLogTrail `)
	expect(t, open+"filter rectype nonsense; list", Failure, `LIST refuses`)
	expect(t, open+"filter rectype nonsense; count", Failure, ` has \d+ records`)
}

func TestASearchBeforeAPurgedSeriesFindsNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	writeInserts(t, 2, "S.A", 150)
	for _, search := range []string{"sfcsn 120", "begin 2026-03-02 08:59"} {
		expect(t, "open aa; "+search+"; export json", Failure, `may be purged.*EXPORT refuses`)
		expect(t, "open aa000000002; "+search+"; export json", Success, `Note: file 2 starts later.*"ID":150`)
	}
	expect(t, "open aa; sfts 2026-03-02 08:59", Success, `may be purged.*Insert`)
	expect(t, "open aa; sfcsn 150; begin 2026-03-02 09:00; export json", Success, `"ID":150`)
	expect(t, "open aa; sfcsn 0X00000D7E:0000036B:01BD", Failure, `cannot be compared with the trail's, such as 150`)
	t.Chdir(t.TempDir())
	writeInserts(t, 0, "S.A", 150)
	expect(t, "open aa; sfcsn 120; begin 2020-01-01; export json", Success, `"ID":150`)
	expect(t, "open aa; sfcsn 0.151; export json 1 record", Success, `"ID":151`)
}

func TestLinesAsPeopleTypeThem(t *testing.T) {
	inCopyOfSamples(t)
	t.Setenv("OGG_HOME", ".")
	for plain, others := range map[string][]string{
		"detail off; detail":          {"detail data; DETAIL DATA OFF; detail", "detail values; detail values off; detail"},
		"ggstoken off; ggstoken":      {"ggstoken on; GGSTOKEN DETAIL OFF; ggstoken"},
		"count detail":                {"COUNT, DETAIL", "count,detail"},
		"ghdr on; ghdr":               {"ghdr on ---a remark; ghdr off\nghdr"},
		"pos 842":                     {"pos RBA 842", "pos extrba 842"},
		"pos 1:5432; n":               {"pos seqno 1 rba 5,432; n", "pos aa000000001:5432; n", "pos extseqno 1, extrba 5432; n", "pos dirdat/aa000000001:5,432; n"},
		"pos 1:6043; n":               {"pos File ./dirdat/aa000000001 RBA 6043; n", "pos dirdat/aa000000001, rba 6,043; n"},
		"pos eof; pos first":          {"pos end; pos start"},
		"charset":                     {"charset cp1252; charset off; charset"},
		"tx 1:5432 checkpoint 1:5432": {"tx seqno 1, rba 5432, checkpoint aa000000001:5432"},
		"sft 5":                       {"sfr -1"},
		"transreclimit 2; transbytelimit 100; env": {"TRANSRECLIMIT 2 records; TRANSBYTELIMIT 100 bytes; env"},
		"begin 2026-03-02 10:05:00": {
			"begin 02-MAR-26 10:05:00", "begin 2-mar-2026 10.05.00.000000 AM", "begin 02-Mar-26 10:05", "begin 2026-03-02T10:05:00Z",
			"begin 2026-03-02 19:05:00+09:00", "begin 2026-03-02 07:05:00 PM +0900", "begin '2026-03-02 05:05 -05'", "timeoffset kst-9; begin 2026-03-02 19:05",
			"timeoffset asia/seoul; begin 2026-03-02 10:05:00 UTC",
		},
		"computetimestamp 2026-10-02": {"computetimestamp 02-OCT-26"},
		"open dirdat/le":              {"open $OGG_HOME/dirdat/le", "open ${OGG_HOME}/dirdat/le"},
	} {
		result := func(line string) string {
			out, status := typed(t, "open dirdat/aa\n"+line, false)
			if status != Success {
				t.Errorf("%q failed:\n%s", line, out)
			}
			return out[strings.Index(out, "Julian")+1:]
		}
		for _, line := range others {
			if got, want := result(line), result(plain); got != want {
				t.Errorf("%q: got\n%swant\n%s", line, got, want)
			}
		}
	}
	for line, want := range map[string]string{
		"pos le000000001 rba 5432": `not a file of the open trail`,
		"pos le000000001:5432":     `not a file of the open trail`, "open $NOT_SET/aa": `\$NOT_SET`, "transreclimit 2 bytes": `unexpected "BYTES"`,
		"begin 02-XYZ-26": `not a time`, "begin 14:05 PM": `PM does not go`, "sfr -2": `negative`, ",n": `unknown command`,
	} {
		expect(t, "open dirdat/aa\n"+line, Failure, want)
	}
	expect(t, "log s.log; writelog --- start ---; log stop; x cat s.log", Success, `^--- Session log s.log opened .*\n--- start ---\n`)
}

func TestLayouts(t *testing.T) {
	inCopyOfSamples(t)
	const scanned = `\nScanned        10 records, RBA       \d{4}, 2026/03/02 [\d:.]{16}\n`
	for _, line := range []string{"filter type 100; n", "filter type 3; count", "sft 100"} {
		expect(t, "open dirdat/aa; notify 10; "+line, Success, scanned)
	}
	expect(t, "open dirdat/aa; filter type 5; n", Success, `\nFiltering suppressed      3 records \n$`)
	expect(t, "open dirdat/aa; reclen 4; fileheader detail; n", Success, `\*FileHeader\* \n 3000 [^\n]*\n\nGroupID x30 .*  \n\nTrailInfo\n`)
	expect(t, "open dirdat/aa; fileheader on; n", Success, `\*FileHeader\* \nGroupID x30 `)
	expect(t, "open dirdat/aa; tx 1:5432 checkpoint 1:5432 replicat RS", Success, `ALTER REPLICAT RS, .*\nSTART REPLICAT RS, SKIPTRANSACTION\n.*SYNCHRONIZE REPLICAT RS,`)
	if out, _ := typed(t, "open dirdat/aa; tx 1:5432 checkpoint 1:0", false); strings.Contains(out, "SKIPTRANSACTION") {
		t.Errorf("it would skip another transaction:\n%s", out)
	}
}

func TestDetailChanges(t *testing.T) {
	table := &tt.Table{Name: "S.WIDE", Columns: []format.Column{tt.Key(tt.Integer("ID", 0))}}
	before := tt.Values("7")
	for i := range 299 {
		table.Columns, before = append(table.Columns, tt.Varchar(fmt.Sprint("C", i), 9)), append(before, tt.Null)
	}
	before[9] = tt.V("same")
	after := slices.Clone(before)
	after[201] = tt.V("new")
	path := tt.File(t, tt.Release12,
		tt.Record{Type: trail.Insert, Table: table, After: before},
		tt.Record{Type: trail.UnifiedUpdate, Table: table, TransInd: trail.Middle, Before: before, After: after},
		tt.Record{Type: trail.Update, Table: table, TransInd: trail.Middle, Before: before},
		tt.Record{Type: trail.Update, Table: table, TransInd: trail.Middle, After: after},
		tt.Record{Type: trail.Delete, Table: table, TransInd: trail.Last, Before: after})
	const update = `.*After\n \* ID +7 +7\n>  C200 +NULL +'new'\n   \(298 other columns\)\n`
	expect(t, "open "+path+"; detail changes; sft insert; n 4", Success,
		`ID +7\n   C8 +'same'\n   \(298 other`+update+update+update+`.*ID +7\n   C8 +'same'\n   C200 +'new'\n   \(297 other columns\)\n$`)
}

func TestCompletionKnowsTheTablesOfEveryFile(t *testing.T) {
	t.Chdir(t.TempDir())
	writeInserts(t, 0, "S.EARLY", 1)
	writeInserts(t, 1, "S.LATE", 4)
	s := newTestSession(t.Context(), io.Discard)
	defer s.Close()
	s.RunLines([]string{"open aa"})
	if _, got := s.Complete("filter filename s."); !slices.Equal(got, []string{"S.EARLY ", "S.LATE "}) {
		t.Errorf("got %q", got)
	}
}

func TestAnIdlePromptHoldsNoFile(t *testing.T) {
	if _, err := os.Stat("/proc/self/maps"); err != nil {
		t.Skip("the system does not list a process's mappings")
	}
	inCopyOfSamples(t)
	dir, _ := os.Getwd()
	s := newTestSession(t.Context(), io.Discard)
	defer s.Close()
	s.RunLines([]string{"open dirdat/aa; detail values; filter csn > 1; n 50; count; begin 09:30; list all; n"})
	s.Complete("filter filename s")
	s.Flush()
	held := string(tt.ReadFile(t, "/proc/self/maps"))
	descriptors, _ := os.ReadDir("/proc/self/fd")
	for _, fd := range descriptors {
		path, _ := os.Readlink("/proc/self/fd/" + fd.Name())
		held += path
	}
	if strings.Contains(held, dir) {
		t.Errorf("it holds a file of %s:\n%s", dir, held)
	}
}

// cancelAt is output that ends a command once some text has been written.
type cancelAt struct {
	text   string
	cancel context.CancelFunc
}

func (c cancelAt) Write(b []byte) (int, error) {
	if strings.Contains(string(b), c.text) {
		c.cancel()
	}
	return len(b), nil
}

func TestFollowEndsReadingForwardInAnyFile(t *testing.T) {
	t.Chdir(t.TempDir())
	writeInserts(t, 0, "S.EARLY", 1)
	writeInserts(t, 1, "S.LATE", 4)
	for _, path := range []string{"aa", "aa000000000"} {
		ctx, cancel := context.WithCancel(t.Context())
		s := newTestSession(ctx, cancelAt{"S.LATE", cancel})
		s.RunLines([]string{"open " + path + "; pos rev; follow"})
		if at := s.state.PromptWords(); len(at) != 1 || !strings.HasPrefix(at[0], "1:") || s.Close() != Success {
			t.Errorf("%s: the cursor is at %s", path, at)
		}
	}
}

func TestASearchThatEndsJustAfterDamageIsNotActedOn(t *testing.T) {
	t.Chdir(t.TempDir())
	writeInserts(t, 0, "S.A", 1)
	writeInserts(t, 2, "S.A", 7)
	expect(t, "open aa; sfcsn 5; export json", Failure, `missing.*EXPORT refuses to run: the last search ended just after damage`)
	expect(t, "open aa; sfcsn 8; export json", Failure, `missing.*"ID":8`)
	expect(t, "open aa; sfcsn 7; export json", Failure, `missing.*"ID":7`)
	inCopyOfSamples(t)
	if err := os.Remove("dirdat/aa000000001"); err != nil {
		t.Fatal(err)
	}
	for _, search := range []string{"begin", "sfts"} {
		expect(t, "open dirdat/aa; "+search+" 10:30; save f", Failure, `SAVE refuses`)
		expect(t, "open dirdat/aa; "+search+" 11:30; save f!", Failure, `Saved`)
	}
}

// closedFile returns the sample's second file, whose header gives its size, and the RBA of its last record.
func closedFile(t *testing.T) (whole []byte, last int) {
	whole = tt.ReadFile(t, tt.Root()+"/testdata/dirdat/aa000000001")
	t.Chdir(t.TempDir())
	return whole, 44944
}

func TestPosLastNamesTheDamageThatItPasses(t *testing.T) {
	whole, last := closedFile(t)
	for cause, file := range map[string][]byte{
		"ends 50 bytes into a record": whole[:last+50], "lost without a trace": whole[:last],
		"zero fill": append(whole[:last:last], make([]byte, len(whole)-last)...),
	} {
		tt.WriteFile(t, "aa000000001", file)
		expect(t, "open aa; pos last; list 1", Success, `\nNote: passed over damage at 1:44944: [^\n]*`+cause+`[^\n]*\nReading forward from RBA 44798 `)
	}
}

// onWait is a context that acts each time FOLLOW waits.
type onWait struct {
	context.Context
	act func()
}

func (c onWait) Done() <-chan struct{} {
	c.act()
	return c.Context.Done()
}

func TestFollowWaitsForACopyOfAClosedFile(t *testing.T) {
	whole, last := closedFile(t)
	follow := func(line string, cut int) string {
		tt.WriteFile(t, "aa000000001", whole[:cut])
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var out strings.Builder
		steps := []func(){func() { tt.WriteFile(t, "copy", whole); _ = os.Rename("copy", "aa000000001") }, cancel}
		s := newTestSession(onWait{ctx, func() {
			if len(steps) > 0 {
				steps[0]()
				steps = steps[1:]
			}
		}}, &out)
		s.RunLines([]string{"open aa; " + line})
		if s.Close() != Success {
			t.Errorf("%s, cut at %d: %s", line, cut, &out)
		}
		return out.String()
	}
	for _, cut := range []int{last, last + 50} {
		if got := follow("pos eof; follow", cut); !strings.HasPrefix(got, "1:44944 ") {
			t.Errorf("cut at %d: got %q", cut, got)
		}
	}
	// These cuts lie in a transaction of two changes.
	want := follow("pos 5432; follow as json", len(whole))
	for _, cut := range []int{6043, 6100} {
		if got := follow("pos 5432; follow as json", cut); got != want || !strings.Contains(got, `"rba":6043`) {
			t.Errorf("cut at %d: got %.500s", cut, got)
		}
	}
}

func TestSlipsGetAHint(t *testing.T) {
	inCopyOfSamples(t)
	for line, want := range map[string]string{
		"ls": `try FILES\n`, "filter filname SALES.ORDERS": `did you mean FILENAME\?`, "save f masked": `did you mean MASK\?`, "save f 1 page": `HELP SAVE has the rest`,
		"pos 1 2; list": `in this script, of "pos 1 2"\n`, "begin 02/03/26 10:00": `would be in 2002, and the trail is of 2026`, "filter starttime 03-02-26": `would be in 2003`,
	} {
		expect(t, "open dirdat/aa\n"+line, Failure, want)
	}
	expect(t, "open dirdat/aa; begin 26/03/02 10:00; begin 26-FEB-25; begin 25-03-02; pos eof rev; sfts 10:00", Success, `RBA 4351 .*BEGIN goes to the first`)
	for _, meant := range synonyms {
		for statement := range syntax.Split(meant) {
			if newCommandTable(nil).find(statement.Name) == nil {
				t.Errorf("%s is no command", statement.Name)
			}
		}
	}
}

func TestNotifyLeavesResultsAlone(t *testing.T) {
	inCopyOfSamples(t)
	var out, errs strings.Builder
	s := NewSession(Console{Stdout: &out, Stderr: &errs, BeforeWrite: func() {}, Watch: func(func() int64) (context.Context, func()) { return t.Context(), func() {} }})
	s.RunLines([]string{"open dirdat/aa; notify 100; count"})
	if s.Close() != Success || strings.Contains(out.String(), "Scanned") || strings.Count(errs.String(), "Scanned") != 6 {
		t.Errorf("stdout has %s, and stderr %s", &out, &errs)
	}
}

func TestScanForCSNSaysWhenItShowsAnother(t *testing.T) {
	inCopyOfSamples(t)
	expect(t, "open remote/rt; sfcsn 7401047", Success, "this has CSN 7401049, the first above 7401047")
	expect(t, "open remote/rt; sfcsn 7401049", Success, `^[^;]*RBA 48295 [^;]*$`)
}
