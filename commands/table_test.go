package commands

import (
	"context"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail/trailtest"
)

// Each line runs on Oracle's demo trail and on its twin, once for each name in place of @.
var effects = []struct{ names, line, want string }{
	{"open from logtrail", "@ dirdat/1a000001; @", `1a000001 \n.*1a000001 \n$`},
	{"nexttrail nt", "open dirdat/1a000000; @", `1a000000 closed \nCurrent LogTrail is \S+1a000001 `},
	{"position pos", "@ 2,126; n", `Reading forward from RBA 2126 .* RBA 2126 `},
	{"begin", "@ 2015-11-05 18:45:37; n", `Insert +Len +65 RBA 3286 `},
	{"skip", "filter rectype delete; @ 1 filter; n", `Len +100 RBA 5480 `},
	{"next n record rec", "@ 2", `RBA 0 .* RBA 1414 `},
	{"prev previous", "pos 2126; n; @; n", `RBA 2126 .*RBA 1956 .*RBA 2126 `},
	{"pager", "@; @ off; @", `Pager is ON \nPager is OFF \n$`},
	{"clear cls", "@", `real \n$`},
	{"notmf notmfgetrecaddr", "@; tx 1956", `no effect.*Transaction at`},
	{"list", "pos 5272; @ 1", `\n0:5272 .* b Delete +QASOURCE.TCUSTORD +100 'DAVE',[^\n]*600\n$`},
	{"tail", "@ 1", `\n0:5480 [^\n]* e Delete [^\n]*\nCovered: the last 1\n$`},
	{"and", "where state = 'NY' or state = 'WA'; @ changed(state); where", `WHERE \(state = 'NY' or state = 'WA'\) AND changed\(state\)\n`},
	{"dump", "pos 1956; @ 4", `Dump     4  Bytes at RBA 1956 \n 4701 00aa +\| G...  \n$`},
	{"filter", "@ rectype 134; n", `RBA 4300 .*Filtering suppressed     14 records \n$`},
	{"scanforheader sfh", "pos 3000; @; @ prev", `RBA 3106 .*RBA 2928 `},
	{"scanforendtrans sfet", "@; n", `End of Transaction found at RBA 3106 .*RBA 3286 `},
	{"scanfornexttrans sfnt", "pos 2126; @", `Next Transaction found at RBA 3286 `},
	{"scanfortype sft", "@ update, *.tcustmer", `RBA 5100 `},
	{"scanfortime sfts", "@ 18:45:37, qasource.tcustord", `RBA 3733 `},
	{"scanforrba sfr", "@ 108466, *ord", `RBA 2928 `},
	{"scanformetadata sfmd", "@ tdr 2; pos 0; @ ddr", `RBA 2264 .*RBA 1414 `},
	{"scanforcsn sfcsn", "@ 7824137915; n", `RBA 3733 .*RBA 3733 `},
	{"transaction tx", "@ 4586", `RBA 4300\n.*RBA 5272 `},
	{"transactions", "@ top 1", `Tables\n0:4300 [^\n]* 4 +621 [^\n]*\n$`},
	{"pending", "@ 5660", `Nothing is pending`},
	{"diagnose", "open dirdat/aa; @ dirrpt/RSALES.rpt; list 1", `a row is missing.*\n1:5432 `},
	{"cutover", "@ a 5660, b 0:5660", `ALTER REPLICAT <name>, EXTSEQNO 0, EXTRBA 5660\n`},
	{"count", "pos 5272; @", `has 2 records `},
	{"balance", "@ 1 as extract", `TABLE QASOURCE.TCUSTORD;\nTABLE QASOURCE.TCUSTMER;`},
	{"compare", "@ real", `No differences\n.*5 transactions, CSN 7824137832 to `},
	{"locate", "@ 4300 in real extract PUMP", `ALTER EXTRACT PUMP, EXTSEQNO 0, EXTRBA 4300\n`},
	{"info", "@", `Files +1, real\nGaps +none\n.*5.7 kB.*First change +2015/11/05 18:45:36 UTC, CSN 7824137832\n.*Format +12.2\n`},
	{"tables", "@ tcustord as json", `\n{"table":"QASOURCE.TCUSTORD","records":10,"bytes":\d+,"insert":5,"delete":2,"update":3,.*"key":\["CUST_CODE","ORDER_DATE","PRODUCT_CODE","ORDER_ID"\],"definitions":1,[^\n]*\n$`},
	{"describe desc", "@ tcustmer", `CUST_CODE +VARCHAR\(4\) KEY\n.*STATE +CHAR\(2\)\n`},
	{"row", "open dirdat/aa; @ sales.orders 1004", `Insert.*\n1:25748 .*As last known`},
	{"timeline", "@ 1 as csv", `\n2015-11-05 18:45:00.000000,2015-11-05 18:46:00.000000,16,\d+,QASOURCE.TCUSTORD,10,\d+,true,16\r\n$`},
	{"verify", "@", `No faults in 1 file: 20 records, 5 whole`},
	{"transhist", "@ 1; transreclimit 4; count", `18:45:39.000.000    00:00:00.000, Seq 0, RBA 4300 \n   Bytes/Trans .....        813 `},
	{"transreclimit", "transhist 9; @ 4; count", `at least 4 records or 100000 bytes .*RBA 4300 .*RBA 1956 [^R]*Records[^R]*$`},
	{"transbytelimit", "transhist 9; @ 800; count", `at least 100 records or 800 bytes \n[^\n]*RBA 4300 [^R]*Records[^R]*$`},
	{"export", "@ json 1 record", `"NAME":"BG SOFTWARE CO."[^\n]*\nCovered: the first 1 change\n$`},
	{"save", "@ piece ! 4 records; count piece", `Saved 4 records to .*has 4 records`},
	{"salvage", "@ whole !", `Kept      0:0 to 5660, now RBA 0 to 5660\nWrote 5 whole`},
	{"detail det", "@ data on; pos 1956; n", `Column     3 \(x0003\), Len     4 \(x0004\)  \n 0000 5741 `},
	{"ghdr", "@ on; pos 1956; n; @", `AuditRBA   :     108466 .*Ghdr is ON`},
	{"fileheader", "@ detail; n", `TokenID x31 '1' Compatibility    Info x00  Length    2 \n 0005 .*Instance: ora1120i\n`},
	{"headertoken", "@ on; pos 1956; n", `TokenID x44 'D' Data             Info x00  Length   58 `},
	{"ggstoken", "@ detail on; pos 1956; n", `TokenID x4c 'L' LOGCSN .*\| 7824137832  `},
	{"where", "@ state = 'NY'; @; n; @ off; @", `WHERE state = 'NY'\n.*RBA 5100 .*WHERE is OFF`},
	{"usertoken", "@ detail; open dirdat/aa; filter usertoken tkn-user; n", `GU b .*TKN-USER            : SHOP `},
	{"reclen", "@ 2; n", `Reclen set to 2 .*\n 3000 +\| 0.  \n\n$`},
	{"timeoffset", "@ asia/seoul; pos 1956; n; @ gmt -3:30; n", `2015/11/06 03:45:36.*2015/11/05 15:15:36`},
	{"notify notifyinterval", "@ 10; sft delete", `Scanned        10 records, RBA       3462, 2015/11/05 18:45:39.000.000\n`},
	{"scanscrolling", "notify 10; @ on; sft delete", `Scanned +10 records[^\n]*\r`},
	{"sourcedefs", "@ 1a.def; open dirdat/1a; filter file app.events; export json 1 record", `"after":{"EVENT_ID":1001,`},
	{"charset", "@ JA16SJIS; @", `Charset is JA16SJIS`},
	{"asciidata", "@ off; filter string WILL; count", `has 0 records`},
	{"ebcdicdata", "@ on; filter string <<; count", `has 9 records`},
	{"asciidump", "@ off; pos 2012; dump 4", `\| \.\.<<  `},
	{"ebcdicdump", "@ on; pos 2012; dump 4", `\| \.\.<<  `},
	{"asciiheader", "@ off; pos 1956; n", `Name: é`},
	{"ebcdicheader", "@ on; pos 1956; n", `Name: é`},
	{"help ?", "@ n", `NEXT \[n\].*Example: N 3`},
	{"show sh sho", "@ rectype; @ open; @ filter; @ time; @ env", `\n  5 - Insert\n.*real \nData filters are DISABLED.* GMT\n.*Version`},
	{"env", "n; @", `End of File         : 5660\nCurrent Position    : 0 Forward\nNext Position       : 1414\n`},
	{"log out", "@ to s.log\nctime 1\n@ stop\nx cat s.log", `closed.*opened .*ctime 1\ntimestamp  = 1 `},
	{"writelog", "log w.log; @ it's noted; log stop; x cat w.log", `\nit's noted\n`},
	{"obey o source", "@ demo.obey", `ALTER REPLICAT RSALES`},
	{"history hist", "ghdr on\n\nghdr off\n@ 2", `2> ghdr on\n3> ghdr off\n$`},
	{"fc", "ctime 7\nghdr on\n@ cti\n@ 2\n@ -4", `(timestamp  = 7 .*){4}`},
	{"cd volume vol v", "@ dirdat; open 1a000000; @ ..", `dirdat/1a000000`},
	{"files fi dir fileinfo", "@ re*", `real +5660 .* format 12.2, by ETEST, CSN 7824137832`},
	{"x", `@ echo "a  b" $HOME`, `a  b \$HOME\n`},
	{"exit quit q", "@; n\nn", `real \n$`},
	{"time", "@", `\d GMT\n.*\d LCT\n`},
	{"computetimestamp", "@ 2005-01-01 12:00:00", `\n2005-01-01 12:00:00 is JulianTimestamp 211971340800000000\n`},
	{"interprettimestamp", "timeoffset gmt -8; @ 211976584185800569", `\n2005/03/03 04:29:45.800.569 GMT\n2005/03/02 20:29:45.800.569 LCT\n`},
	{"interpretinterval", "@ 1234567", `\nInterval 1234567 is 0-00:00:01.234.567\n`},
	{"ctime", "@ 1109823330", `\ntimestamp  = 1109823330 \(0x42268f62\)\nlocaltime  = .*\ngmtime     = Thu Mar  3 04:15:30 2005\n`},
	{"float", "@ 2.1; @ 0x40066666 format %.2f; @ 2.1 f32", `\n4000cccccccccccd  2.100000\n40066666  2.10\n40066666  2.100000\n`},
	{"bio hashstats hashclear hashreset", "@ 1", `real \n$`},
	{"trailformat", "@ new", `real \n$`},
	{"savefilecomment decrypt encrypt", "@ off", `real \n$`},
}

func TestEveryCommandAndAlias(t *testing.T) { onDemoTrails(t, testEveryCommandAndAlias) }

func testEveryCommandAndAlias(t *testing.T, demo trailtest.Demo) {
	untested := newCommandTable(nil).byName
	delete(untested, "FOLLOW") // it ends only at Ctrl-C, so a test of the program covers it
	for _, e := range effects {
		for name := range strings.FieldsSeq(e.names) {
			expect(t, "open real\n"+demo.Reword(strings.ReplaceAll(e.line, "@", name)), Success, demo.Reword(e.want))
			delete(untested, strings.ToUpper(name))
		}
	}
	for line, why := range map[string]string{
		"decrypt on keyname k": "ciphers", "encrypt on": "ciphers", "oldformat": "not published", "trailformat old": "not published",
		"comment": "not published", "savefilecomment on": "not published", "save f oldformat": "not published", "save f comment": "not published",
		"debug on": "internals", "columndata on": "DETAIL VALUES", "argetnondatachanges": "NonStop", "arstopnondatachanges": "NonStop",
		"bulkiostats": "NonStop", "calctlfkey": "NonStop", "datafile x": "NonStop", "esblock": "NonStop", "ggsauditread": "NonStop",
		"metadata on": "NonStop", "printmxcolumninfo": "NonStop", "tmf": "NonStop", "tmfbeforeimage on": "NonStop",
		"filter process $x": "NonStop", "filter syskey 1": "NonStop", "save f ext (1,2)": "NonStop", "save f megabytes 5": "NonStop",
	} {
		expect(t, line, Failure, "^Error: .*"+why)
		delete(untested, strings.ToUpper(strings.Fields(line)[0]))
	}
	for name := range untested {
		t.Errorf("%s has no test", name)
	}
}

func TestExamplesInTheHelpRun(t *testing.T) {
	for _, g := range newCommandTable(nil).groups {
		for _, c := range g.Commands {
			inCopyOfSamples(t)
			if out, status := typed(t, "open dirdat/aa\n"+strings.TrimSuffix(c.Example, "; FOLLOW"), false); status == Failure || strings.Contains(out, "Found no") {
				t.Errorf("%s: %s", c.Example, out)
			}
		}
	}
}

func TestCompletion(t *testing.T) {
	inCopyOfSamples(t)
	s := newTestSession(t.Context(), io.Discard)
	s.RunLines([]string{"open dirdat/aa"})
	defer s.Close()
	for line, want := range map[string]string{
		"gh": "ghdr ", "n; SCANFORE": "SCANFORENDTRANS ", "detail v": "values ", "help ver": "verify ", "help scr": "scripts ", "open DIRD": "dirdat/",
		"count to dirdat/L": "dirdat/le000000000 ", "filter rectype 5, ins": "Insert ", "sft del": "Delete ", "sft 3, app.s": "APP.SESSIONS ",
		"filter inc filename sales.ord": "SALES.ORDERS |SALES.ORDER_LINES ", "filter column stat": "STATUS ",
		"balance 2 together (app.h": "APP.HEARTBEAT ", `obey "de`: `"demo.obey" `, "nonsense x": "",
		"row app.h": "APP.HEARTBEAT ", "desc hr": "HR.EMPLOYEES ", "tables app.events a": "as ",
		"list tab": "table ", "list table ORDERS, cust": "CUSTOMERS ", "export undo table sales.p": "SALES.PAYMENTS ", "list from y": "yesterday ", "count transaction ": "here ",
		"list where stat": "STATUS ", "list where STATUS = 'A' u": "until ", "list where STATUS = 'A' table hr": "HR.EMPLOYEES ", "where @token('tkn-u": "'TKN-USER') ",
	} {
		if _, got := s.Complete(line); strings.Join(got, "|") != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

func FuzzCommandLine(f *testing.F) {
	for _, g := range newCommandTable(nil).groups {
		for _, c := range g.Commands {
			f.Add(c.Example)
		}
	}
	f.Add(`filter exc string both /a;b/ 0:9; filter hex "00 ff"; filter column #1 is not null; filter csn>=1,000; n`)
	// Commands that write elsewhere or run programs are left out: the fuzzer would choose which.
	unsafe := regexp.MustCompile(`(?i)\bto\b`)
	f.Fuzz(func(t *testing.T, line string) {
		t.Chdir(t.TempDir()) // SAVE may write there
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var out strings.Builder
		s := newTestSession(ctx, &out)
		defer s.Close()
		for statement := range syntax.Split(line) {
			c := s.table.find(statement.Name)
			if c != nil && (c.Takes == call.Paths || c.Role == call.RunsOthers || c.Name() == "FOLLOW" || c.Takes&call.Paths != 0 && strings.ContainsAny(line, "/~")) || unsafe.MatchString(line) {
				t.Skip()
			}
		}
		s.RunLines([]string{"open " + syntax.Quote(filepath.Join(trailtest.Root(), "testdata/dirdat/le")), line})
		s.Complete(line)
		s.Flush()
		if strings.Contains(out.String(), "\x1b") {
			t.Errorf("an escape reached the output: %q", out.String())
		}
	})
}

func TestHelpFitsOneScreen(t *testing.T) {
	for _, topic := range append(slices.Collect(maps.Keys(topics)), "") {
		out, _ := typed(t, "help "+topic, false)
		if lines := strings.Split(out, "\n"); len(lines) > 24 || slices.ContainsFunc(lines, func(line string) bool { return len(line) > 79 }) {
			t.Errorf("got\n%s", out)
		}
	}
}

func TestHelpNamesEveryCommandAndOnlyThose(t *testing.T) {
	table := newCommandTable(nil)
	overview, _ := typed(t, "help", false)
	all, _ := typed(t, "help commands", false)
	for _, g := range table.groups {
		for _, c := range g.Commands {
			if word := regexp.MustCompile(`\b` + c.Name() + `\b`); !word.MatchString(overview) || !word.MatchString(all) {
				t.Errorf("HELP lacks %s", c.Name())
			}
		}
	}
	for _, q := range questions {
		for statement := range syntax.Split(q.typed) {
			if table.find(statement.Name) == nil {
				t.Errorf("HELP names %s", statement.Name)
			}
		}
	}
}
