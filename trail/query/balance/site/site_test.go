package site_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/query/balance"
	"logdump/trail/query/balance/site"
	"logdump/trail/query/balance/weigh"
	"logdump/trail/trailtest"
)

func newTable(name string) *trailtest.Table {
	return &trailtest.Table{Name: name, Columns: []format.Column{trailtest.Key(trailtest.Integer("ID", 0)), trailtest.Varchar("V", 10)}}
}

func newSite(t *testing.T, names, texts []string) *site.Site {
	t.Helper()
	dir := t.TempDir()
	for i, text := range texts {
		trailtest.WriteFile(t, filepath.Join(dir, names[i]+".prm"), []byte(text))
	}
	s, err := site.Read(filepath.Join(dir, "*.prm"))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func weighFor(t *testing.T, s *site.Site, path string, onlyMapped bool) *weigh.Sample {
	t.Helper()
	tr := trailtest.Open(t, path)
	sample, err := weigh.Trails(t.Context(), []trail.Selection{{Trail: tr, From: tr.Start()}}, weigh.Options{Home: s.Home, OnlyWithHome: onlyMapped})
	if err != nil {
		t.Fatal(err)
	}
	return sample
}

func replan(t *testing.T, s *site.Site, path string, request balance.Request) (*site.Proposal, error) {
	t.Helper()
	return s.Replan(weighFor(t, s, path, true).Load, request)
}

// trailOf writes a transaction for each word, with a row of 23 bytes for each of its letters, which are tables of S.
func trailOf(t *testing.T, words string) string {
	var records []trailtest.Record
	tables := map[rune]*trailtest.Table{'A': newTable("S.A"), 'B': newTable("S.B"), 'C': newTable("S.C"), 'D': newTable("S.D")}
	for word := range strings.FieldsSeq(words) {
		for i, letter := range word {
			place := map[[2]bool]trail.TransInd{{true, true}: trail.Only, {false, true}: trail.Last, {false, false}: trail.Middle}[[2]bool{i == 0, i == len(word)-1}]
			records = append(records, trailtest.Record{Type: trail.Insert, Table: tables[letter], TransInd: place, After: trailtest.Values(strconv.Itoa(len(records)), "x")})
		}
	}
	return trailtest.File(t, trailtest.Release12, records...)
}

// groups makes RA, RB and so on of texts with | between them.
func groups(t *testing.T, texts string) *site.Site {
	return newSite(t, []string{"ra", "rb", "rc"}, strings.Split(texts, "|"))
}

func ranged(source string, n, of int, columns string) string {
	return fmt.Sprintf("MAP %s, TARGET t.*, FILTER (@RANGE (%d, %d%s));", source, n, of, columns)
}

func TestSurveyWeighsGroupsAndCountsSplits(t *testing.T) {
	s := groups(t, "MAP s.a, TARGET t.a;"+ranged("s.c", 1, 2, "")+"|MAP s.b, TARGET t.b;"+ranged("s.c", 2, 2, ", ID"))
	sample := weighFor(t, s, trailOf(t, "AA AB AD C CC CD D"), false)
	v, err := s.Survey(sample.Load, balance.Request{})
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(v.Groups[0].Bytes, v.Groups[1].Bytes, v.Unmapped.Bytes, sample.Splits, v.Faults, v.Doubts); got != "138 69 69 2 [] []" {
		t.Errorf("got %s", got)
	}
}

func TestSurveyFindsRowsAppliedTwiceOrNever(t *testing.T) {
	const a = "MAP s.a, TARGET t.a"
	for texts, want := range map[string]string{
		a + ";|MAP S.*, TARGET T.*;":                                             "fault: RA.*ra.prm:1.*RB.*S.A to T.A.*twice",
		"USERIDALIAS x\n" + a + ";|USERIDALIAS y\n" + a + ";":                    "fault: .*twice, unless their logins",
		a + ";|" + a + ", WHERE (V = 'x');":                                      "fault: .*twice",
		a + ", where (v='x');|" + a + ", WHERE (V = 'x');":                       "fault: .*twice",
		a + ", WHERE (V = 'X');|" + a + ", WHERE (V = 'x');":                     "doubt: .*cannot tell",
		"MAP s.q*, TARGET t.*;|MAP s.quiet, TARGET t.quiet;":                     "fault: .*S.QUIET",
		"MAP q.*, TARGET t.*;|MAP q.*, TARGET t.*;":                              `fault: .*Q.\*`,
		a + ";|" + ranged("s.a", 1, 2, ""):                                       "fault: .*twice",
		ranged("s.a", 1, 2, "") + "|" + ranged("s.a", 1, 2, ""):                  "fault: .*twice",
		ranged("s.a", 1, 3, "") + "|" + ranged("s.a", 3, 3, ""):                  "fault: .*range 2",
		ranged("s.a", 1, 2, "") + "|" + ranged("s.a", 2, 3, ""):                  "fault: .*differ",
		ranged("s.a", 1, 2, ", V") + "|" + ranged("s.a", 2, 2, ""):               "fault: .*differ",
		ranged("s.*", 1, 2, "") + "|MAPEXCLUDE s.x*\n" + ranged("s.*", 2, 2, ""): `fault: .*S.X\*.*range 2`,

		ranged("s.*", 1, 2, "") + "|" + ranged("s.*", 2, 2, ""):                "^$",
		a + ";|MAP s.a, TARGET audit.a;":                                       "^$",
		a + ";|MAPEXCLUDE s.a\nMAP s.*, TARGET t.*;":                           "^$",
		a + ", EXCEPTIONSONLY;|" + a + ", EXCEPTIONSONLY;":                     "^$",
		a + ", EVENTACTIONS (IGNORE, STOP);|" + a + ", EVENTACTIONS (IGNORE);": "^$",
		"IGNOREDELETES\n" + a + ";|IGNOREINSERTS\nIGNOREUPDATES\n" + a + ";":   "^$",
	} {
		s := groups(t, texts)
		v, err := s.Survey(weighFor(t, s, trailOf(t, "A"), false).Load, balance.Request{})
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		if len(v.Faults) > 0 {
			got = "fault: " + v.Faults[0]
		} else if len(v.Doubts) > 0 {
			got = "doubt: " + v.Doubts[0]
		}
		if !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%q: got %q, want %s", texts, got, want)
		}
	}
}

func TestPlans(t *testing.T) {
	const a, b, c = "MAP s.a, TARGET t.a;", "MAP s.b, TARGET t.b;", "MAP s.c, TARGET t.c;"
	const marker, failed = "TABLE g.marker, EVENTACTIONS (STOP);", "MAP s.a, TARGET t.errors, EXCEPTIONSONLY;"
	hot := strings.Repeat("A ", 20)
	for _, test := range []struct {
		texts, trail string
		n            int
		want         string // the statements, with = before each group, or an error
	}{
		{b + "|" + a, "A B", 2, "=RA " + b + " =RB " + a},
		{a + b + c + "|MAP s.d, TARGET t.d;", "AB C D", 2, "=RA " + a + " " + b + " =RB " + c + " MAP s.d, TARGET t.d;"},
		{a + "|" + b + c, "A B C", 1, "=RB " + a + " " + b + " " + c},
		{a + b, "AD BD", 2, "=RA " + a + " =RA2 " + b}, // nobody maps D, so it ties nothing
		{a + b + marker, "A B", 2, "=RA " + a + " " + marker + " =RA2 " + b + " " + marker},
		{a + failed, hot, 2, "=RA MAP s.a, TARGET t.a, FILTER (@RANGE (1, 2, ID)); " + failed + " =RA2 MAP s.a, TARGET t.a, FILTER (@RANGE (2, 2, ID)); " + failed},
		{ranged("s.a", 2, 2, ", V") + "|" + ranged("s.a", 1, 2, ", V"), hot, 2, "=RA " + ranged("s.a", 2, 2, ", V") + " =RB " + ranged("s.a", 1, 2, ", V")},
		{ranged("s.*", 1, 2, "") + "|" + ranged("s.*", 2, 2, ""), hot, 1, "=RA MAP s.*, TARGET t.*;"},
		{"MAP s.a, TARGET t.a, KEYCOLS (V);", hot, 2, "=RA MAP s.a, TARGET t.a, KEYCOLS (V);"},
		{a + "MAP s.b, TARGET t.a;", "A B", 2, "=RA " + a + " MAP s.b, TARGET t.a;"},
		{"MAP s.*, TARGET t.*;\nMAPEXCLUDE s.a|" + a, "A B B", 1, "=RA MAP s.*, TARGET t.*;"},
		{"EXTTRAIL aa\nTABLE s.*;SEQUENCE q.n;", "A A B", 2, "=RA TABLEEXCLUDE S.B TABLE s.*; SEQUENCE q.n; =RA2 TABLE S.B;"},
		{"MAP s.*, TARGET t.*;", "AA A B C C", 2, "=RA MAP S.A, TARGET t.A; =RA2 MAPEXCLUDE S.A MAP s.*, TARGET t.*;"},
		{"MAP s.*, TARGET t.*;", hot + "B", 2, "=RA MAPEXCLUDE S.B MAP s.*, TARGET t.*; =RA2 MAP S.B, TARGET t.B;"},
		{"MAP s.*, TARGET t.*;", hot + "B", 3, "=RA MAP S.A, TARGET t.A, FILTER (@RANGE (1, 2, ID)); =RA2 MAP S.A, TARGET t.A, FILTER (@RANGE (2, 2, ID)); " +
			"=RA3 MAPEXCLUDE S.A MAP s.*, TARGET t.*;"},
		{"DDL INCLUDE ALL EXCLUDE OBJNAME s.v\n" + a + b, "A B", 2,
			"=RA DDL INCLUDE MAPPED & INCLUDE OTHER & EXCLUDE OBJNAME s.v " + a + " =RA2 DDL INCLUDE MAPPED & EXCLUDE OBJNAME s.v " + b},

		{a + "|" + a, "A", 2, "applied twice"},
		{"MAP s.*, TARGET t.*;\nMAPEXCLUDE s.b*|MAP s.b*, TARGET u.*;", "A B", 1, "needs a group of its own"},
		{ranged("s.a", 1, 2, "") + "|INSERTUPDATES\n" + ranged("s.a", 2, 2, ""), "A", 1, "different clauses or switches"},
		{"SOURCECHARSET utf-8\n" + a + "|" + b, "A B", 1, "ra.prm:1: tables would go from RB to RA, which differ in SOURCECHARSET"},
		{"DDL EXCLUDE ALL\n" + a + "|" + b, "A B", 1, "different DDL"},
		{"DDL INCLUDE OBJNAME s.*\n" + a + b, "A B", 2, "ra.prm:1: cannot tell"},
		{"EXTTRAIL aa\nTABLE s.a;\nEXTTRAIL bb\nTABLE s.b;", "A B", 2, "writes 2 trails"},
	} {
		proposal, err := replan(t, groups(t, test.texts), trailOf(t, test.trail), balance.Request{Processes: test.n})
		if err != nil {
			if !strings.Contains(err.Error(), test.want) {
				t.Errorf("%q: %v", test.texts, err)
			}
			continue
		}
		text, err := proposal.Parameters()
		text = regexp.MustCompile(`-- Process.*: \w+ (\w+),.*`).ReplaceAllString(text, "=$1")
		if got := strings.Join(strings.Fields(regexp.MustCompile(`--.*`).ReplaceAllString(text, "")), " "); err != nil || got != test.want {
			t.Errorf("%q: %v\n got %s\nwant %s", test.texts, err, got, test.want)
		}
	}
}
