package commands

import (
	"os"
	"strings"
	"testing"

	"logdump/trail/trailtest"
)

func TestAFilteredSaveRefusesToLeaveOutWhatWasListed(t *testing.T) {
	inCopyWithFilterCases(t)
	for _, before := range []string{"where id > 0; list", "where id > 0; list 2; list 1", "list 3; where id > 0"} {
		expect(t, "open midnight; "+before+"; save piece", Failure, `LIST has moved the cursor, .* Type POS 0:0 to take them too`)
	}
	for _, before := range []string{"where id > 0; n 2", "where id > 0; list; pos 0:0", "where id > 0; list all"} {
		expect(t, "open midnight; "+before+"; save piece !", Success, `Saved`)
	}
}

func TestOneFileOfASeriesIsSaidToBeOne(t *testing.T) {
	inCopyOfSamples(t)
	const note = `this covers 1 of the series' 3 files, and OPEN \S+aa takes them all`
	expect(t, "open dirdat/aa000000000; export sql csn 7400576", Success, `-- [^\n]*`+note)
	expect(t, "open dirdat/aa000000001; balance 2", Success, note)
	expect(t, "open dirdat/aa000000001; export json csn 7401049", Success, note)

	// File 2 deletes this order.
	expect(t, "open dirdat/aa000000001; row ORDERS 1016", Success, `Cannot tell how the row ends: .*the files after\snumber 1 were not read`)
	expect(t, "open dirdat/aa000000001; row ORDERS 1016 as json", Success, `cannot tell: .*the files after number 1 were not read`)
	expect(t, "open dirdat/aa000000002; row ORDERS 1016", Success, `As last known, the row is gone`)
}

// File 0 ends in the first half of a transaction, which starts at 0:44775.
func TestPendingDoesNotPlaceACheckpointInATransactionThatLacksItsStart(t *testing.T) {
	inCopyOfSamples(t)
	whole, err := os.ReadFile("dirdat/aa000000000")
	if err != nil {
		t.Fatal(err)
	}
	trailtest.WriteFile(t, "dirdat/aa000000000", whole[:44775])
	out, _ := typed(t, "open dirdat/aa; pending 1:0", false)
	if !strings.Contains(out, "at least") || !strings.Contains(out, "lacks its start") || strings.Contains(out, "inside") {
		t.Errorf("got\n%s", out)
	}
}

// File 1 of the sample is closed, and ends with CSN 7401959 at 11:08:50. File 2 deletes order 1016.
func TestAMissingNewestFileIsSaidWhereItMayMatter(t *testing.T) {
	inCopyOfSamples(t)
	remove := func(path string) {
		if err := os.Remove(path); err != nil {
			t.Fatal(err)
		}
	}
	says := func(script string, want bool) {
		t.Helper()
		const remark = "aa000000001, from 2026/03/02 11:08:50 UTC, the trail goes on in a file that is not here"
		out, status := typed(t, script, false)
		if status != Success || strings.Contains(out, remark) != want || strings.Contains(out, "not here") != want {
			t.Errorf("%q: want the remark %v, got status %d and\n%.1500s", script, want, status, out)
		}
	}
	const undo, incomplete = "export undo table ORDERS from 11:05 until 11:06", "the search for conflicts is incomplete: the file after number 1 is missing"
	says("open dirdat/aa; tables", false)
	says("open dirdat/aa000000001; tables", false)

	trailtest.WriteFile(t, "dirdat/aa000000002", nil)
	expect(t, "open dirdat/aa; tables from 11:20", Success, "aa000000001, from 2026/03/02 11:08:50 UTC, the trail goes on in a file that is empty")
	expect(t, "open dirdat/aa; row ORDERS 1016", Success, `Cannot tell how the row ends: .*the file after\snumber 1 is empty`)
	expect(t, "open dirdat/aa; "+undo+" overwrite", Failure, "the file after number 1 is empty")

	remove("dirdat/aa000000002")
	for question, want := range map[string]bool{
		"list table ORDERS from 11:09 until 11:30":         true,
		"export audit table ORDERS from 11:09 until 11:30": true,
		"list from 11:08 until 11:08:50":                   true,
		"list from 11:08 until 11:08:49":                   false,
		"list csn 7401960":                                 true,
		"list csn 7401320":                                 false,
		"list from 1:44944":                                true,
		"list until 1:21217":                               false,
		"list transaction 1:21217":                         false,
		"list last 1":                                      true,
		"tables":                                           true,
		"row ORDERS 1016":                                  true,
	} {
		says("open dirdat/aa; "+question, want)
	}
	says("open dirdat/aa000000000; tables", false)
	says("open dirdat/aa000000001; tables", true)
	expect(t, "open dirdat/aa; row ORDERS 1016", Success, `Cannot tell how the row ends: it was inserted at 1:21217, but the file after\snumber 1 is missing`)
	expect(t, "open dirdat/aa; "+undo, Success, "-- Note: "+incomplete)
	expect(t, "open dirdat/aa; "+undo+" except conflicts", Failure, incomplete)
	expect(t, "open dirdat/aa; export undo from 1:44944", Success, "-- Note: "+incomplete)
	expect(t, "open dirdat/aa000000000; export undo csn 7400034 overwrite", Failure, incomplete)

	remove("dirdat/aa000000000")
	expect(t, "open dirdat/aa000000001; "+undo+" overwrite", Failure, incomplete)
}

func TestWhatATypedTimeLeavesOpenIsSaid(t *testing.T) {
	inCopyWithFilterCases(t)
	const day, second = "a time with no date is on 2026-03-02", "could not test 2 changes: @TIME lies later in the very second"
	// The transaction at 1:5432 has two changes, at 10:05:09.399166.
	for script, want := range map[string]string{
		"open midnight; filter starttime 00:00":                                    day,
		"open midnight; where @time > '2026-03-03 00:00'":                          "",
		"open dirdat/aa; where @time = '10:05:09'":                                 second,
		"open dirdat/aa; where @time between '10:05:05' and '10:05:09'":            second,
		"open dirdat/aa; where @time between '10:05:05' and '10:05:09.999999'":     "",
		"open dirdat/aa; where @table = 'SALES.ORDERS' and @time <= '11:06'":       "@TIME lies later in the very second",
		"open dirdat/aa; where @time <= '10:05:09.0'":                              "",
		"open dirdat/aa; where @time < '10:05:09'":                                 "",
		"open dirdat/aa; where @op = 'D' and @table = 'HR.EMPLOYEES' and @csn = 1": "",
	} {
		out, status := typed(t, script+"; list all", false)
		if status != Success || !strings.Contains(out, want) || want == "" && strings.Contains(out, "could not") {
			t.Errorf("%s: want %q, got\n%.800s", script, want, out)
		}
	}
}

func TestABoundThatFormsNoRangeIsRefused(t *testing.T) {
	inCopyWithFilterCases(t)
	const stray = `does not replace or narrow the other bounds`
	for _, bounds := range []string{"csn >= 101; csn <= 103; csn <= 102", "csn >= 100; csn >= 101; csn <= 102", "starttime 10:00; starttime 11:00", "endtime 23:00; starttime 10:00; endtime 12:00"} {
		script := "open midnight; filter " + strings.ReplaceAll(bounds, "; ", "\nfilter ")
		expect(t, script+"; export undo", Failure, stray)
		expect(t, script+"; save piece !", Success, stray)
	}
	expect(t, "open midnight; filter csn >= 101; filter csn <= 103; filter csn <= 102; filter match all; export csv", Success, `data\r\n(I,[^\n]*\n){2}Covered`)
	expect(t, "open midnight; filter csn >= 100; filter csn <= 100; filter csn <= 103; filter csn >= 103; export csv", Success, `data\r\n(I,[^\n]*\n){2}Covered`)
}

func TestASlipInATableNameIsPointedOut(t *testing.T) {
	inCopyOfSamples(t)
	for script, want := range map[string]string{
		"filter filename SALES.ORDERS, SALES.CUSTOMER; compare remote/rt":      `matches SALES.CUSTOMER \(SALES.CUSTOMERS\?\)`,
		"filter exclude filename HR.EMPLOYEE; export json":                     `\(HR.EMPLOYEES\?\)`,
		"where @table in ('SALES.ORDERS', 'SALES.ORDERLINES'); count by @op":   `\(SALES.ORDER_LINES\?\)`,
		"filter filename SALES.ORDERS, SALES.REFUNDS; export csv to out.csv !": `matches SALES.REFUNDS`,
	} {
		expect(t, "open dirdat/aa; "+script, Success, want)
	}
}
