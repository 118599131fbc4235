package balance

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/trailtest"
)

// newSite writes a file for each name, and a GLOBALS.
func newSite(t *testing.T, globals string, names, texts []string) *Site {
	t.Helper()
	s, err := readSite(t, globals, names, texts)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func readSite(t *testing.T, globals string, names, texts []string) (*Site, error) {
	t.Helper()
	dir := t.TempDir()
	trailtest.WriteFile(t, filepath.Join(dir, "GLOBALS"), []byte(globals))
	for i, text := range texts {
		trailtest.WriteFile(t, filepath.Join(dir, names[i]+".prm"), []byte(text))
	}
	return ReadSite(t.Context(), "", filepath.Join(dir, "*.prm"))
}

func ask(t *testing.T, s *Site, path string, request Request) (*Result, error) {
	t.Helper()
	return Answer(t.Context(), Question{Selections: []trail.Selection{trail.All(trailtest.Open(t, path))}, Site: s, Request: request})
}

// trailOf writes a transaction for each word, with a row of 23 bytes for each of its letters, which are tables of S.
func trailOf(t *testing.T, words string) string {
	var records []trailtest.Record
	tables := map[rune]*trailtest.Table{'A': newTable("S.A", 0), 'B': newTable("S.B", 0), 'C': newTable("S.C", 0), 'D': newTable("S.D", 0)}
	for word := range strings.FieldsSeq(words) {
		for i, letter := range word {
			place := map[[2]bool]trail.TransInd{{true, true}: trail.Only, {false, true}: trail.Last, {false, false}: trail.Middle}[[2]bool{i == 0, i == len(word)-1}]
			records = append(records, trailtest.Record{Type: trail.Insert, Table: tables[letter], TransInd: place, After: trailtest.Values(strconv.Itoa(len(records)), "x")})
		}
	}
	return trailtest.File(t, trailtest.Release12, records...)
}

// groups makes RA, RB and so on of texts with | between them.
func groups(t *testing.T, texts string) *Site {
	return newSite(t, "", []string{"ra", "rb", "rc"}, strings.Split(texts, "|"))
}

func ranged(source string, n, of int, columns string) string {
	return fmt.Sprintf("MAP %s, TARGET t.*, FILTER (@RANGE (%d, %d%s));", source, n, of, columns)
}

func TestSurveyWeighsGroupsAndCountsSplits(t *testing.T) {
	s := groups(t, "MAP s.a, TARGET t.a;"+ranged("s.c", 1, 2, "")+"|MAP s.b, TARGET t.b;"+ranged("s.c", 2, 2, ", ID"))
	result, err := ask(t, s, trailOf(t, "AA AB AD C CC CD D"), Request{})
	if err != nil {
		t.Fatal(err)
	}
	v := result.Survey
	if got := fmt.Sprint(v.Groups[0].Bytes, v.Groups[1].Bytes, v.Groups[2].Bytes, result.Splits, v.Faults, v.Doubts); got != "138 69 69 2 [] []" {
		t.Errorf("got %s", got)
	}
}

func TestSurveyFindsRowsAppliedTwiceOrNever(t *testing.T) {
	const a = "MAP s.a, TARGET t.a"
	for texts, want := range map[string]string{
		a + ";|MAP S.*, TARGET T.*;":                                             "fault: RA.*ra.prm:1.*RB.*S.A to T.A.*twice",
		"USERIDALIAS x\n" + a + ";|USERIDALIAS y\n" + a + ";":                    "fault: .*twice, unless the two work on different databases",
		a + ";|" + a + ", WHERE (V = 'x');":                                      "fault: .*twice",
		a + ", where (v='x');|" + a + ", WHERE (V = 'x');":                       "fault: .*twice",
		a + ", WHERE (V = 'X');|" + a + ", WHERE (V = 'x');":                     "doubt: .*cannot tell",
		a + ";MAP s.*, TARGET t.*;":                                              "doubt: .*abends, or ignores the second",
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
		result, err := ask(t, groups(t, texts), trailOf(t, "A"), Request{})
		if err != nil {
			t.Fatal(err)
		}
		v := result.Survey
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

func TestAnExtractIsNotSaidToDoubleItsPump(t *testing.T) {
	const table, log = "\nTABLE s.a;", "TRANLOGOPTIONS X"
	for texts, want := range map[string]string{
		"EXTTRAIL aa" + table + "|EXTTRAIL bb" + table: "cannot tell whether one is the other's pump",
		log + table + "|EXTTRAIL bb" + table:           "cannot tell whether one is the other's pump",
		"RMTTRAIL aa" + table + "|RMTTRAIL bb" + table: "cannot tell whether one is the other's pump",
		log + table + "|" + log + table:                "applied twice",
		"PASSTHRU" + table + "|PASSTHRU" + table:       "applied twice",
		"EXTTRAIL aa" + table + "|PASSTHRU" + table:    "rb.prm (seems to be for a pump)",
		"EXTTRAIL aa" + table + "|RMTTRAIL bb" + table: "rb.prm (seems to be for a pump)",
	} {
		result, err := ask(t, groups(t, texts), trailOf(t, "A"), Request{})
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(result.Survey.Faults, result.Notes)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", texts, got, want)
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

		// DDL is as written, and only a sequence gets SEQUENCE.
		{"DDL INCLUDE MAPPED OPTYPE CREATE, RENAME\nTABLE s.*;SEQUENCE s.*;", "A A B", 2,
			"=RA DDL INCLUDE MAPPED OPTYPE CREATE, RENAME TABLEEXCLUDE S.B TABLE s.*; SEQUENCE s.*; =RA2 DDL INCLUDE MAPPED OPTYPE CREATE, RENAME TABLE S.B;"},
		{"DDL EXCLUDE ALL\nVAM x.dll\nTABLE s.a;TABLE s.b;", "A B", 2, "=RA DDL EXCLUDE ALL TABLE s.a; =RA2 DDL EXCLUDE ALL TABLE s.b;"},
		{"DDL AUTOSCHEMA INCLUDE OBJNAME s.* EXCLUDE OBJTYPE 'INDEX'\n" + a + b, "A B", 2,
			"=RA DDL AUTOSCHEMA INCLUDE MAPPED OBJNAME s.* & EXCLUDE OBJTYPE 'INDEX' " + a + " =RA2 DDL AUTOSCHEMA INCLUDE MAPPED OBJNAME s.* & EXCLUDE OBJTYPE 'INDEX' " + b},
		// REPERROR goes with the statements after it. What is harmless may differ, and stand anywhere.
		{a + "\nREPERROR (1, IGNORE)\n" + b, "A B", 2, "=RA " + a + " =RA2 REPERROR (1, IGNORE) " + b},
		{"REPERROR (1, IGNORE)\n" + a + "\nREPERROR (2, IGNORE)\n" + b + "|" + c, "A B C", 1,
			"=RA REPERROR (1, IGNORE) " + a + " REPERROR (2, IGNORE) " + b + " REPERROR RESET " + c},
		{"NOVELTY 1\nDISCARDFILE a\n" + a + "\nBATCHSQL\n" + b + "|novelty 1\nDISCARDFILE b\n" + c, "A B C", 1, "=RA " + a + " " + b + " " + c},
		// The site's columns stay, also for tables that transactions tie.
		{ranged("s.a", 1, 2, ", V") + "|" + ranged("s.a", 2, 2, ", V"), hot, 3,
			"=RA " + ranged("s.a", 1, 3, ", V") + " =RB " + ranged("s.a", 2, 3, ", V") + " =RA2 " + ranged("s.a", 3, 3, ", V")},
		{ranged("s.a", 1, 2, ", V") + ranged("s.b", 1, 2, ", V") + "|" + ranged("s.a", 2, 2, ", V") + ranged("s.b", 2, 2, ", V"), strings.Repeat("AB ", 9), 3,
			"=RA " + ranged("s.a", 1, 3, ", V") + " " + ranged("s.b", 1, 3, ", V") + " =RB " + ranged("s.a", 2, 3, ", V") + " " + ranged("s.b", 2, 3, ", V") +
				" =RA2 " + ranged("s.a", 3, 3, ", V") + " " + ranged("s.b", 3, 3, ", V")},
		// An exclusion that lacks the catalog is not lost.
		{"MAPEXCLUDE q.old\nMAP p.q.*, TARGET t.*;" + a, "A", 1, "=RA MAPEXCLUDE q.old MAP p.q.*, TARGET t.*; " + a},
		// A group that maps nothing of this trail may read another, so it gives and gets nothing.
		{a + b + "|MAP q.x, TARGET t.x;", "A B", 2, "=RA " + a + " =RA2 " + b},

		{a + "|" + a, "A", 2, "applied twice"},
		{"MAP s.*, TARGET t.*;\nMAPEXCLUDE s.b*|MAP s.b*, TARGET u.*;", "A B", 1, "needs a group of its own"},
		{ranged("s.a", 1, 2, "") + "|INSERTUPDATES\n" + ranged("s.a", 2, 2, ""), "A", 1, "different clauses or switches"},
		{"SOURCECHARSET utf-8\n" + a + "|" + b, "A B", 1, "from RB to RA, whose files differ in SOURCECHARSET at"},
		{"NOVELTY 1\n" + a + "|NOVELTY 2\n" + b, "A B", 1, "differ in NOVELTY at"},
		{"USERIDALIAS x\n" + a + "|USERIDALIAS y\n" + b, "A B", 1, "differ in USERIDALIAS at"},
		{a + "\nNOVELTY\n" + b, "A B", 2, "ra.prm:2 stands between statements"},
		{a + "MAP s.*, TARGET t.*;", "A B", 2, "abends, or ignores the second"},
		{a + "|" + b, "AB", 2, "has 100.0% of the load, and today's has 50.0%"},
		{"DDL INCLUDE MAPPED\nGETTRUNCATES\n" + a + b, "A B", 2, "ra.prm:3: this statement is under GETTRUNCATES"},
		{"DDL EXCLUDE ALL\n" + a + "|" + b, "A B", 1, "different DDL"},
		{"DDL SOMEHOW INCLUDE MAPPED\n" + a + b, "A B", 2, "ra.prm:1: cannot tell"},
		{"EXTTRAIL aa\nTABLE s.a;\nEXTTRAIL bb\nTABLE s.b;", "A B", 2, "writes 2 trails"},
	} {
		result, err := ask(t, groups(t, test.texts), trailOf(t, test.trail), Request{Count: test.n})
		if err != nil {
			if !strings.Contains(err.Error(), test.want) {
				t.Errorf("%q: %v", test.texts, err)
			}
			continue
		}
		text, err := result.Proposal.Parameters()
		text = regexp.MustCompile(`-- Process.*: \w+ (\w+),.*`).ReplaceAllString(text, "=$1")
		if got := strings.Join(strings.Fields(regexp.MustCompile(`--.*`).ReplaceAllString(text, "")), " "); err != nil || got != test.want {
			t.Errorf("%q: %v\n got %s\nwant %s", test.texts, err, got, test.want)
		}
	}
}

func TestLargeSitesArePlannedOrRefusedByALimit(t *testing.T) {
	repeat := func(n int, form string) string {
		var lines strings.Builder
		for i := range n {
			lines.WriteString(strings.ReplaceAll(form, "#", strconv.Itoa(i)) + "\n")
		}
		return lines.String() + "MAP s.a, TARGET t.a;MAP s.b, TARGET t.b;"
	}
	for text, want := range map[string]string{
		repeat(100_000, "MAP s.t#, TARGET t.t#;"):                 "<nil>",
		repeat(3000, "MAP s#.*, TARGET t#.*;MAPEXCLUDE s#.tmp*"):  "<nil>",
		repeat(3000, "MAP s.t#_*, TARGET t.*;MAPEXCLUDE s.t#_x*"): "limit of 1000 wildcards",
		repeat(3000, "MAP s.a, TARGET t.t#;"):                     "limit of 2000 statements",
	} {
		s, err := readSite(t, "", []string{"ra"}, []string{text})
		if err == nil {
			_, err = ask(t, s, trailOf(t, "A B"), Request{Count: 2})
		}
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.60q: got %v, want %s", text, err, want)
		}
	}
}

func TestPlanningForASiteCanBeInterrupted(t *testing.T) {
	s := groups(t, "MAP s.*, TARGET t.*;")
	_, sample := weighAll(t.Context(), t, trailOf(t, "A B"))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, readErr := ReadSite(ctx, "", s.Files[0].Paths[0])
	_, planErr := s.survey(ctx, sample.Load, nil)
	if !errors.Is(readErr, context.Canceled) || !errors.Is(planErr, context.Canceled) {
		t.Errorf("got %v and %v", readErr, planErr)
	}
}
