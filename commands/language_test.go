package commands

import (
	"regexp"
	"strings"
	"testing"

	"logdump/trail/trailtest"
)

// shown returns the RBAs of the records that lines show on the demo trail.
func shown(t *testing.T, lines string) string {
	t.Helper()
	out, status := typed(t, "open real\n"+lines, false)
	var rbas []string
	for _, m := range regexp.MustCompile(`Len +\d+ RBA (\d+) `).FindAllStringSubmatch(out, -1) {
		rbas = append(rbas, m[1])
	}
	if status != Success {
		t.Errorf("%q failed:\n%s", lines, out)
	}
	return strings.Join(rbas, " ")
}

func TestCursor(t *testing.T) { onDemoTrails(t, testCursor) }

func testCursor(t *testing.T, _ trailtest.Demo) {
	for lines, want := range map[string]string{
		"pos 2126; n; pos rev; n":                      "2126 1956",
		"pos eof; pos rev; n; pos for; n":              "5480",
		"pos last; n; pos rev; pos last; n":            "5480 5480",
		"pos 5660; n; pos rev; pos 0; n":               "0",
		"pos 3106; n; sfet; n":                         "3106 3106 3286",
		"sfet; sfet":                                   "3106 3600",
		"pos 3106; sfh; sfh":                           "3106 3286",
		"pos 3000; sfh prev":                           "2928",
		"pos 2126; sft 115; n":                         "2126",
		"skip 3; n; count; verify; n":                  "1956 2126",
		"pos 0000004586; n":                            "4586",
		"pos 00000000000000004586; n":                  "4586",
		"\t POS\t0:4,586 ;; N ; -- a remark; n":        "4586",
		"# a remark\npos 4586 # so is this\nn":         "4586",
		"filter type 5; pos 4120; n; n; n; pos rev; n": "4120 3940",
		"pos eof; pos rev; sfcsn 7824137915; n":        "3733 3733",
		"sft 5 on":                                     "1956",
		"pos eof; pos rev; sfnt; sfnt":                 "5272 4300",
	} {
		if got := shown(t, lines); got != want {
			t.Errorf("%q: got %s, want %s", lines, got, want)
		}
	}
}

func TestCriteria(t *testing.T) { onDemoTrails(t, testCriteria) }

func testCriteria(t *testing.T, demo trailtest.Demo) {
	for criteria, want := range map[string]string{
		"filter include filename QASOURCE.TCUSTMER; filter rectype 5; filter include iotype 134":       "1956 2126 3286 3462 3600 5100",
		"filter filename *mer\nfilter type delete":                                                     "1548 1956 2126 3286 3462 3600 5100 5272 5480",
		"filter match any\nfilter type 3; filter rba 0":                                                "0 5272 5480",
		"filter match all\nfilter type 3, update\nfilter ansiname q*.????????\nfilter exc reclen > 99": "5100",
		`filter file "qasource.tcustmer"`:                                                              "",
		`filter string "NEW YORK"`:                                                                     "5100",
		"filter string both /new york/":                                                                "5100",
		"filter string ANN'S":                                                                          "3600 5100",
		"filter string “ROCKY FLYER”":                                                                  "2126",
		"filter string 'ANN' 8:10":                                                                     "3600",
		`filter string "ANN", 8:10`:                                                                    "3600",
		"filter ggstoken logcsn 7,824,137,914":                                                         "3286",
		"filter column order_id >= 200\nfilter column order_id <= 300":                                 "3106 5480",
		"filter string ANN 8:9":                                                                        "",
		`filter hex "4e45 5720"`:                                                                       "5100",
		"filter hex 0x4a414e45 0:11":                                                                   "2126 3106 5480",
		"filter int32 1,752,000":                                                                       "2928 4845",
		"filter int64 2500000":                                                                         "4586",
		"filter starttime 2015-11-05 18:45:19\nfilter endtime 18:45:36":                                "1956 2126 2928 3106",
		"filter starttime 15/11/05T18:45:38.198.362; filter endtime '2015/11/05 18:45:38.2'":           "1548",
		"filter reclen ge 175\nfilter reclen 179 le":                                                   "4300 4586 4845",
		"filter reclen<54\nfilter reclen>1000":                                                         "0 3600",
		"filter transind 2; filter auditrba == 108466; filter undoflag 0; filter syskeylen != 1":       "3106 3600 4120 5100 5480",
		"filter csn 7824137914":                                                                        "3286 3462 3600",
		"filter logcsn 7,824,137,920 gt":                                                               "5272 5480",
		"filter transid 9.9.479055\npos eof; pos rev":                                                  "5480 5272",
		"filter ggstoken oratag":                                                                       "1956",
		"filter ggstoken orarowid = AAKifQAAKAAAFDHAAE":                                                "3600 5100",
		"filter ggstoken logcsn > 7824137918":                                                          "4300 5272",
		"filter column product_price = 14,000":                                                         "4300",
		"filter column PRODUCT_PRICE>=135000.001":                                                      "",
		"filter column order_date < 1994-09-30 15:33:00":                                               "4120 5272",
		"filter column order_date = 1996/1/1":                                                          "3940 4586",
		"filter column city = 'NEW*'":                                                                  "5100",
		"filter column #3 = TX":                                                                        "",
		"filter column state is not null; filter exclude column state <> CO":                           "2126 3462",
		"filter type 3; filter off; filter on; filter rba 5272; filter clear rba":                      "5272 5480",
		"filter type 3; filter rba 0; filter reset\nfilter type 3\nfilter rba 0":                       "0 5272 5480",
	} {
		if got := shown(t, demo.Reword(criteria)+"\nn 99"); got != want {
			t.Errorf("%q: got %s, want %s", criteria, got, want)
		}
	}
	expect(t, "open real; filter column name = x; filter match all; count", Success, `has 0 records`)
	expect(t, "filter include filename hr.regions; filter rectype delete; filter hex 00004bf6 0:3; filter show", Success,
		`^Data filters are ENABLED\nInclude  Match ALL\nRectypes   : Delete\nFilename-0 : hr.regions\nHEX-0      : \( 4\), Col 0:3\n0000 4BF6\nExclude  Match ANY\n$`)
}

func TestWhatCannotBeTestedIsSaid(t *testing.T) {
	inCopyOfSamples(t)
	expect(t, "open dirdat/aa; filter column name = x; list", Success, `could not test \d+ records: the change leaves the column out`)
	expect(t, "open dirdat/aa; filter filename sales.order; list", Success, `no table that was read matches`)
	expect(t, "open dirdat/aa; pos 1:6043; export json 1 record", Success, `starts earlier, at 1:5432`)
	expect(t, "cd dirdat; x rm aa000000000; open aa; filter csn > 1; count", Success, `could not test 2 records: the start of the transaction is missing`)
	expect(t, "open 1a; filter column order_id = 1", Failure, `SOURCEDEFS`)
	expect(t, "filter column no_such = 1; count aa", Failure, `no table has a column "no_such"`)
}

func TestAMistakeGetsOneLineThatNamesTheWord(t *testing.T) {
	inCopyOfSamples(t)
	for line, want := range map[string]string{
		"ghr on": `"ghr"; did you mean GHDR\?`, "conut": `COUNT\?`, "pos abc": `"abc"; usage: POS`, "pos 12x": `"12x"`, "pos 1,23": `"1,23"`,
		"filter rectype nonsense": `"nonsense" is not a record type`, "reclen -1": `"-1" is negative`, `filter string "open`: `"open is not closed`,
		"begin 2026-02-30": `"2026-02-30" does not exist`, "n 99999999999999999999": `"99999999999999999999" is too large`,
		"filter hex abc": `"abc"`, "filter int16 70000": `70000`, "filter reclen > 1 <": `"<"`, "save": `missing`, "save f 2": `missing after "2"`,
		"count as xml": `"XML"`, "balance 0": `"0" is too small`, "balance limit 5XB": `"5XB"`, "timeoffset mars/base": `"mars/base"`,
		"pos 999999": `RBA 999999 is beyond the end`, "pos 9:0": `no file with sequence number 9`, "tx 1 2": `"2"`, "ghdr detail": `"detail"`,
		"timeoffset europe/berlin; begin 2026-10-25 02:30": `occurs twice`, "balance 2 together (a.b)": `"a.b", .* matches no table`,
		"save f 1 record 9 bytes": `"9" is a second limit`, "filter column ordered = 01-JAN-96": `"01-JAN-96" is not a time`,
		"balance limit 1kB": `the cluster of 3 tables .* exceeds the limit of 1000`, "balance 2 until 08:00": `no changes to balance`,
	} {
		expect(t, "open dirdat/aa\n"+line, Failure, `trail[^\n]*\n(Reading[^\n]*\n|Current[^\n]*\n)*Error: [^\n]*`+want+`[^\n]*\n$`)
	}
}

func TestAFailedMoveLeavesAScriptNothingToActOn(t *testing.T) {
	inCopyOfSamples(t)
	trailtest.WriteFile(t, "unnumbered", trailtest.ReadFile(t, "dirdat/aa000000000"))
	expect(t, "open unnumbered; nexttrail; export json", Failure, `no sequence number in its name\nError: no trail is open; use OPEN\n$`)
	expect(t, "open dirdat/aa; filter string nowhere; skip 1 filter; filter clear; export json", Failure, `EXPORT refuses to run: the last search found nothing[^\n]*\n$`)
}

func TestAScriptGivesNoAnswerAfterAMistake(t *testing.T) {
	inCopyOfSamples(t)
	for _, mistake := range []string{"fitler rectype 5", "filter rectype x", "pos 99999999", "sourcedefs missing", "obey missing", "decrypt on"} {
		for _, answer := range []string{"save f", "salvage f", "export json", "tx", "pending", "balance 2"} {
			expect(t, "open dirdat/aa\n"+mistake+"\npos 0; n; "+answer, Failure, `RBA 0 .*refuses to run`)
		}
	}
	expect(t, "open dirdat/aa; sft 100; pending", Failure, `Found no.*refuses to run`)
	expect(t, "open dirdat/aa; filter type 100; n; pending", Failure, `refuses to run`)
	expect(t, "open dirdat/aa; sft 100; pos 0; pending", Finding, `Pending from`)
	expect(t, "open dirdat/aa; open missing; count", Failure, `no trail is open`)
	expect(t, "open dirdat/aa; pos 1; n; sfh; tx", Failure, `Bad record found at RBA 1 .*Transaction at`)

	// A person sees the mistake, so only the rest of its line is dropped.
	out, status := typed(t, "open dirdat/aa\npos x; ctime 1\nsft 100; ctime 2\nfilter type 3\nfilter rba 1\ntx", true)
	if status != Success || strings.Contains(out, "timestamp") || !strings.Contains(out, "MATCH ALL") || !strings.Contains(out, "Transaction at") {
		t.Errorf("on a terminal: status %d and\n%s", status, out)
	}
}
