package commands

import (
	"strings"
	"testing"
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
