package report_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"logdump/trail"
	"logdump/trail/ogg/report"
	"logdump/trail/trailtest"
)

// lines writes messages as a report has them, or with a group as ggserr.log does.
func lines(group, clock string, messages ...string) string {
	var b strings.Builder
	for _, m := range messages {
		severity, rest, _ := strings.Cut(m, " ")
		code, words, _ := strings.Cut(rest, " ")
		if group == "" {
			fmt.Fprintf(&b, "2026-03-02 %s  %-7s OGG-%s  %s\n\n", clock, severity, code, words)
		} else {
			fmt.Fprintf(&b, "2026-03-02T%s.399+0100  %-7s OGG-%s  Oracle GoldenGate Delivery for Oracle, %s.prm:  %s\n", clock, severity, code, group, words)
		}
	}
	return b.String()
}

const (
	now      = "10:05:09"
	opened   = "INFO 02243 Opened trail file /ogg/dirdat/aa000000001 at 2026-03-02 10:00:00.258810."
	aborted  = "WARNING 01004 Aborted grouped transaction on 'DW.ORDERS', Database error 1403 ()."
	toGroup  = "WARNING 01003 Repositioning to rba 4684 in seqno 1."
	noData   = "WARNING 01154 SQL error 1403 mapping SALES.ORDERS to DW.ORDERS No data found."
	toSingle = "WARNING 01003 Repositioning to rba 5,432 in seqno 1."
	mapError = "ERROR 01296 Error mapping from SALES.ORDERS to DW.ORDERS."
	reading  = "INFO 02333 Reading /ogg/dirdat/aa000000001, current RBA 5,675, 2 records, m_file_seqno = 1, m_file_rba = 6,186."
	abending = "ERROR 01668 PROCESS ABENDING."
	batch    = "WARNING 01137 BATCHSQL suspended, continuing in normal mode."
	tooLong  = "ERROR 01163 Bad column length (143) specified for column NOTE in table SALES.ORDERS, maximum allowable length is 25."
	switched = "INFO 02232 Switching to next trail file /ogg/dirdat/aa000000002 at 2026-03-02 10:09:00 due to EOF."
	started  = "INFO 00996 REPLICAT RSALES started."
)

var missingRow = []string{aborted, toGroup, noData, toSingle, mapError, abending}

// facts is what must not depend on how the text was pasted.
func facts(a *report.Abend) string {
	if a == nil {
		return "no abend"
	}
	precision := [...]string{"nowhere", "earlier", "near", "group", "transaction", "record"}[a.Precision]
	s := fmt.Sprintln(a.Group, a.Code, a.Cause, a.Table, a.Column, a.Statement, a.Trail, precision, a.At)
	if a.Limit > 0 {
		s += fmt.Sprint(a.Found, ">", a.Limit)
	}
	if a.LastRead != nil {
		s += fmt.Sprint(" read ", a.LastRead)
	}
	s += [...]string{"", " discarded", " warned"}[a.Outcome] + [...]string{"", " extract", " distribution", " service"}[a.Program]
	if a.NotTheTrail != "" {
		s += " not the trail"
	}
	return strings.Join(strings.Fields(s), " ")
}

var cases = []struct{ name, text, want string }{
	{"report", "  Oracle GoldenGate Delivery for Oracle\n" + lines("", "09:00:00", "INFO 03059 Operating system character set identified as UTF-8.") +
		"replicat rsales -- sales\nMAP SALES.*, TARGET DW.*;\nReplicat statistics\nOpened trail file ./dirdat/aa000000001 at 2026-03-02 10:00:00\n" +
		lines("", now, missingRow[:5]...) + "Reading ./dirdat/aa000000001, current RBA 5432, 0 records\n" + lines("", now, abending),
		"RSALES OGG-01296 missing_row SALES.ORDERS ./dirdat/aa transaction 1:5432 read 1:5432"},
	{"log", lines("rsales", "10:00:00", opened) + lines("rsales", now, missingRow[:3]...) + lines("other", now, "WARNING 01003 Repositioning to rba 9 in seqno 7.") +
		lines("RSALES", now, missingRow[3:]...) + lines("other", "10:06:00", started),
		"RSALES OGG-01296 missing_row SALES.ORDERS /ogg/dirdat/aa transaction 1:5432"},
	{"microservices", "2026-03-02T10:05:09.399-0300 WARN | WARNING OGG-01003 Oracle GoldenGate Delivery, RSALES.prm: Repositioning to rba 4684 in seqno 1. (main)\n" +
		"2026-03-02T10:05:09.399-0300 ERROR| ERROR OGG-01296 Oracle GoldenGate Delivery, RSALES.prm: Error mapping from shop.auto to dw.customers. (main)\n",
		"RSALES OGG-01296 other shop.auto group 1:4684"},
	{"one repositioning", lines("", now, aborted, toGroup, mapError, reading), "OGG-01296 missing_row SALES.ORDERS /ogg/dirdat/aa group 1:4684 read 1:5675"},
	{"the same repositioning twice", lines("", now, aborted, toGroup, noData, toGroup, mapError), "OGG-01296 missing_row SALES.ORDERS transaction 1:4684"},
	{"two last records", lines("", now, missingRow[:5]...) + "Last log location read:\n  FILE:  /ogg/dirdat/aa000000001\n  SEQNO: 1\n  RBA:   7000\n" + lines("", now, reading, abending),
		"OGG-01296 missing_row SALES.ORDERS /ogg/dirdat/aa transaction 1:5432 read 1:7000"},
	{"a retry earlier", lines("", "09:00:00", aborted, toGroup) + lines("", now, aborted, toSingle, mapError), "OGG-01296 missing_row SALES.ORDERS group 1:5432"},
	{"after BATCHSQL", lines("", now, batch, toGroup, aborted, toSingle, mapError), "OGG-01296 missing_row SALES.ORDERS group 1:5432"},
	{"stale warnings", lines("", "09:00:00", aborted, toGroup, noData, toSingle) + lines("", now, mapError), "OGG-01296 other SALES.ORDERS earlier 1:5432"},
	{"duplicate", lines("", now, `WARNING 00869 OCI Error ORA-00001: unique constraint (SALES.PK) violated (status = 1), SQL <INSERT INTO "DW"."ORDERS"`+"\n(A) VALUES (:a0)>.",
		"WARNING 01004 Aborted grouped transaction on DW.ORDERS, Database error 1 (x).", toGroup, toSingle, `ERROR 01296 Error mapping from PDB."Sales".ORDERS to DW.ORDERS.`),
		"OGG-01296 duplicate_row PDB.Sales.ORDERS INSERT transaction 1:5432"},
	{"other database", lines("", now, "WARNING 01154 SQL error 100 mapping a.b to c.d.", toGroup, "ERROR 01296 Error mapping from a.b to c.d."), "OGG-01296 missing_row a.b group 1:4684"},
	{"other error", lines("", now, "WARNING 01154 SQL error 1400 mapping a.b to c.d ORA-01400: cannot insert NULL.", toGroup, "ERROR 01296 Error mapping from a.b to c.d."), "OGG-01296 other a.b group 1:4684"},
	{"length", lines("r", now, opened, batch, toGroup, tooLong, abending), "R OGG-01163 column_length SALES.ORDERS NOTE /ogg/dirdat/aa earlier 1:4684 143>25"},
	{"length in the target", lines("", now, `WARNING 00869 OCI Error ORA-12899: value too large for column "DW"."ORDERS"."NOTE" (actual: 30, maximum: 25).`, toGroup, toSingle, mapError),
		"OGG-01296 column_length SALES.ORDERS NOTE transaction 1:5432 30>25"},
	{"position of an earlier run", lines("r", "09:00:00", missingRow...) + lines("r", now, started, tooLong), "R OGG-01163 column_length SALES.ORDERS NOTE earlier 1:5432 143>25"},
	{"a later file", lines("r", now, toGroup, `INFO 02243 Opened trail file C:\GGS\DIRDAT\RT000002 at 2026-03-02 10:00:00.`, tooLong),
		"R OGG-01163 column_length SALES.ORDERS NOTE C:/GGS/DIRDAT/RT earlier 2:0 143>25"},
	{"index", "$ grep OGG-01296 x\nOGG-01161 Bad column index (5) specified for table SALES.ORDERS, max columns = 5.\n", "OGG-01161 column_index SALES.ORDERS nowhere 0:0 5>5 warned"},
	{"last location", lines("", now, tooLong) + "Last log location read:\n  FILE:  ./dirdat/u2000001\n  SEQNO: 1\n  RBA:   1750\n" + lines("", now, abending),
		"OGG-01163 column_length SALES.ORDERS NOTE ./dirdat/u2 near 1:1750 143>25 read 1:1750"},
	{"last good record", lines("", now, tooLong) + "Last record for the last committed transaction is the following:\n____\nTrail name :  ./dirdat/aa000001\nHdr-Ind    :     E  (x45)\n\n" +
		"2026-03-02 10:05:04.000000 Insert Len 66 RBA 4821\nName: A.B\n", "OGG-01163 column_length SALES.ORDERS NOTE ./dirdat/aa earlier 1:4821 143>25"},
	{"DDL", lines("", now, "ERROR 00519 Fatal error executing DDL replication: error [Error code [942], ORA-00942: table or view does not exist SQL alter table x"), "OGG-00519 ddl nowhere 0:0"},
	{"bad record", lines("", now, "ERROR 02171 Error reading LCR from data source. Status 509, data source type TrailDataSource.",
		"ERROR 02191 Incompatible record 101 in /ogg/dirdat/aa000000001, rba 5,433 when getting trail header.", abending), "OGG-02191 bad_record /ogg/dirdat/aa record 1:5433"},
	{"a pump", strings.ReplaceAll(lines("pump", now, "ERROR 01028 Incompatible record (101) in ./dirdat/aa000001, rba 5433 (getting header)."), "Delivery", "Capture"),
		"PUMP OGG-01028 bad_record ./dirdat/aa record 1:5433 extract"},
	{"LOB", lines("", now, "ERROR 02188 Unexpected LOB record or record fragment in /ogg/dirdat/aa000000001, rba 1,750."), "OGG-02188 bad_record /ogg/dirdat/aa record 1:1750"},
	{"unknown error", lines("", now, aborted, toGroup, "ERROR 00664 OCI Error beginning session (status = 1017-ORA-01017: invalid username/password)."), "OGG-00664 other near 1:4684 not the trail"},
	{"discard", "Oracle GoldenGate Delivery for Oracle process started, group RSALES discard file opened: 2026-03-02 09:00:00\n" +
		"OCI Error ORA-00001: unique constraint\nOperation failed at seqno 0 rba 9.\nProblem replicating A.B to C.D\n" +
		"OCI Error ORA-01403: no data found, SQL <UPDATE x>\nOperation failed at seqno 1 rba 5,432.\nProblem replicating SALES.ORDERS to DW.ORDERS\n",
		"RSALES missing_row SALES.ORDERS UPDATE record 1:5432 discarded"},
	{"old discard", "Current time: 2026-03-02 10:05:09\nDiscarded record from action ABEND on error 1403\n\nAborting transaction on ./dirdat/aa beginning at seqno 1 rba 5432\n" +
		"      error at seqno 1 rba 5675\nProblem replicating SALES.PAYMENTS to DW.P\nProcess Abending : 2026-03-02 10:05:09\n", "missing_row SALES.PAYMENTS ./dirdat/aa record 1:5675"},
	{"old discard without the record", "Aborting transaction on ./dirdat/aa beginning at seqno 1 rba 5432\nProblem replicating A.B to C.D.\n", "other A.B ./dirdat/aa group 1:5432 discarded"},
	{"discarded", "Operation failed at seqno 1 rba 5432\nDiscarding record on action DISCARD on error 1\nProblem replicating A.B to C.D.\n", "duplicate_row A.B record 1:5432 discarded"},
	{"a retry with no sequel", lines("", now, batch, toGroup), "OGG-01137 other near 1:4684 warned"},
	{"a retry that it got past", lines("", now, batch, toGroup) + lines("", "10:30:00", opened), "no abend"},
	{"a file opened by the rollback", lines("", now, aborted, toGroup, opened), "OGG-01004 missing_row /ogg/dirdat/aa group 1:4684 warned"},
	{"a position after ERROR", lines("", now, aborted, "ERROR 02333 Re"), "OGG-01004 missing_row nowhere 0:0 warned"},
	{"Manager's error", "2026-03-02 10:05:09  ERROR   OGG-01224  Oracle GoldenGate Manager for Oracle, mgr.prm:  Address in use.\n", "Manager OGG-01224 other nowhere 0:0 service"},
	{"Manager's error after an abend", lines("r", now, tooLong) + "2026-03-02 10:09:00  ERROR   OGG-01224  Oracle GoldenGate Manager for Oracle, mgr.prm:  Address in use.\n",
		"R OGG-01163 column_length SALES.ORDERS NOTE nowhere 0:0 143>25"},
	{"started again", lines("r", now, missingRow...) + lines("r", "10:09:00", started, opened), "R OGG-01296 missing_row SALES.ORDERS transaction 1:5432"},
	{"a later file, after a rollback from an unknown one", lines("r", now, aborted, toGroup, mapError, abending) + lines("r", "10:09:00", started, opened, switched), "R OGG-01296 missing_row SALES.ORDERS group 1:4684"},
	{"a later file, after an unknown place", lines("r", now, tooLong) + lines("r", "10:09:00", started, opened, switched), "R OGG-01163 column_length SALES.ORDERS NOTE nowhere 0:0 143>25"},
	{"got to the next file", lines("r", now, opened) + lines("r", now, missingRow...) + lines("r", "10:09:00", started, opened, switched), "no abend"},
	{"stopped further on", lines("r", now, opened) + lines("r", now, missingRow...) + lines("r", "10:09:00", started, reading), "no abend"},
	{"an unknown place, and a start", lines("r", now, tooLong) + lines("r", "10:09:00", started, opened), "R OGG-01163 column_length SALES.ORDERS NOTE nowhere 0:0 143>25"},
	{"an older file after the abend", lines("r", now, missingRow...) + lines("r", "08:00:00", started, switched), "R OGG-01296 missing_row SALES.ORDERS transaction 1:5432"},
	{"an older run after the abend", lines("r", now, tooLong, abending) + lines("r", "08:00:00", started, opened), "R OGG-01163 column_length SALES.ORDERS NOTE nowhere 0:0 143>25"},
	{"an older abend after the last", lines("r", now, missingRow...) + lines("r", "08:00:00", started, tooLong, abending) + lines("r", "07:00:00", started),
		"R OGG-01296 missing_row SALES.ORDERS transaction 1:5432"},
	{"a path that stays down", "2026-03-02 09:00:00  ERROR   OGG-09999  Oracle GoldenGate Distribution Service for Oracle:  The path WEST has failed.\n" +
		"2026-03-02 10:00:00  INFO    OGG-09998  Oracle GoldenGate Distribution Service for Oracle:  A request was served.\n", "Distribution Service OGG-09999 other nowhere 0:0 distribution"},
	{"an older abend that stands", lines("a", "09:00:00", tooLong) + lines("r", now, missingRow...) + lines("r", now, started), "A OGG-01163 column_length SALES.ORDERS NOTE nowhere 0:0 143>25"},
	{"a thread stops normally", lines("r", now, missingRow...) + lines("r", "10:09:00", "INFO 00994 REPLICAT R002 stopped normally."), "R OGG-01296 missing_row SALES.ORDERS transaction 1:5432"},
	{"a warning as it dies", lines("r", now, missingRow...) + lines("r", "10:05:40", "WARNING 01525 Failed to close the trace file."), "R OGG-01296 missing_row SALES.ORDERS transaction 1:5432"},
	{"the coordinator's errors", lines("r", now, missingRow...) + lines("r", "10:05:12", "ERROR 06004 A worker has gone.", abending), "R OGG-01296 missing_row SALES.ORDERS transaction 1:5432"},
	{"the reason minutes before", lines("", "09:45:00", mapError) + lines("", now, "ERROR 09999 The apply stopped.", abending), "OGG-01296 other SALES.ORDERS nowhere 0:0"},
	{"a discarded row before", lines("", now, "WARNING 01154 SQL error 1 mapping A.B to C.D.", "WARNING 01431 Canceled grouped transaction on DW.ORDERS, Mapping error.", toGroup, mapError),
		"OGG-01296 other SALES.ORDERS group 1:4684"},
	{"a retried record that it got past", lines("", now, "WARNING 02544 Unhandled error (x) while processing the record at SEQNO 1, RBA 525 in Integrated mode.", toGroup, noData, toSingle, mapError),
		"OGG-01296 missing_row SALES.ORDERS transaction 1:5432"},
	{"a retried record", lines("", now, "WARNING 01024 Retrying SQL error 60 at rba 5675 in seqno 1, updating DW.ORDERS in 5 seconds.", mapError), "OGG-01296 other SALES.ORDERS record 1:5675"},
	{"an unknown position", lines("", now, "ERROR 09999 The applier gave up near sequence 1, offset 9, that is seqno 1 rba 5,432."), "OGG-09999 other near 1:5432"},
	{"a position in the redo log", lines("", now, "ERROR 01028 Bad header in redo log with seqno 812, rba 4,096."), "OGG-01028 other nowhere 0:0"},
	{"no prefix after a routine message", lines("r", now, started) + "Bad column index (5) specified for table SALES.ORDERS, max columns = 5.\n", "R column_index SALES.ORDERS nowhere 0:0 5>5 warned"},
	{"an error with no code", lines("r", now, started) + "2026-03-02 10:05:10  ERROR  Reading at that RBA failed.\n", "R other nowhere 0:0"},
	{"only a time", lines("r", now, started) + "2026-03-02 10:05:10  Cannot go\n", "R other nowhere 0:0 warned"},
	{"a sound report", "*****\n  Oracle GoldenGate Delivery for Oracle\n\nCopyright (C) 1995. All rights reserved.\n\nREPLICAT r\n-- on error stop\nREPERROR (DEFAULT, ABEND)\n\n" +
		lines("", now, opened, reading) + "From Table A.B to C.D:\n   #  inserts:  3\n", "no abend"},
	{"abended again", lines("r", now, missingRow...) + lines("r", now, aborted, toSingle, mapError, abending, reading),
		"R OGG-01296 missing_row SALES.ORDERS /ogg/dirdat/aa group 1:5432 read 1:5675"},
}

func read(t *testing.T, r io.Reader, group string) *report.Report {
	t.Helper()
	got, err := report.Read(t.Context(), r, group)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestFormsHoweverPasted(t *testing.T) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			for how, text := range trailtest.PastedForms(c.text) {
				if got := facts(read(t, strings.NewReader(text), "").Abend); got != c.want {
					t.Fatalf("%s:\n got %s\nwant %s\n%s", how, got, c.want, text)
				}
			}
			text := strings.ReplaceAll(c.text, "\n", "\r\n")
			if got := facts(read(t, iotest.OneByteReader(strings.NewReader(text)), "").Abend); got != c.want {
				t.Errorf("a byte at a time: %s", got)
			}
		})
	}
}

func TestLinesRunTogether(t *testing.T) {
	text := strings.ReplaceAll(lines("rsales", now, missingRow...), "\n", " ")
	if a := read(t, strings.NewReader(text), "").Abend; a.At != (trail.Position{Seqno: 1, RBA: 5432}) || a.Precision != report.AtTransaction {
		t.Error(facts(a))
	}
}

func TestAQuotedCodeIsNoMessage(t *testing.T) {
	text := lines("r", now, toGroup, "INFO 01971 The previous message, 'WARNING OGG-01003', repeated 1 times.") + lines("r", "10:30:00", opened)
	if a := read(t, strings.NewReader(text), "").Abend; a != nil {
		t.Error(facts(a))
	}
}

func TestWhatWasSaid(t *testing.T) {
	text := lines("rsales", now, missingRow[1:5]...) + "GGSCI (host) 2> info all\n"
	want := []report.Message{
		{Code: "OGG-01154", Text: "SQL error 1403 mapping SALES.ORDERS to DW.ORDERS No data found."},
		{Code: "OGG-01296", Text: "Error mapping from SALES.ORDERS to DW.ORDERS."},
	}
	for _, text := range []string{text, trailtest.CutLines(text, 80), trailtest.CutLines(text, 120)} {
		a := read(t, strings.NewReader(text), "").Abend
		if !reflect.DeepEqual(a.Said, want) || a.Target != "DW.ORDERS" || a.Time != "2026-03-02 10:05:09" {
			t.Errorf("%+v", a)
		}
	}
}

func TestGroups(t *testing.T) {
	text := lines("a", "08:00:00", opened, tooLong, abending, started, switched) + lines("rs001", "09:00:00", tooLong) + lines("c", now, missingRow...) + lines("d", now, started)
	got := read(t, strings.NewReader(text), "")
	if got.Abend.Group != "C" || !reflect.DeepEqual(got.Others, []string{"RS001"}) { // A has got past its abend
		t.Errorf("%+v", got)
	}
	if got := read(t, strings.NewReader(text), "rs").Abend; got.Group != "RS001" {
		t.Error(facts(got))
	}
	if got := read(t, strings.NewReader(text), "d"); got.Abend != nil || len(got.Others) != 2 {
		t.Errorf("%+v", got)
	}
	if _, err := report.Read(t.Context(), strings.NewReader(text), "x"); err == nil || !strings.Contains(err.Error(), "it has A, C, D, RS001") {
		t.Error(err)
	}
	if got := read(t, strings.NewReader(lines("", now, tooLong)), "x").Abend; got.Group != "X" {
		t.Error(facts(got))
	}
}

func TestAStartThatFailsEarlyLeavesTheAbendStanding(t *testing.T) {
	const (
		starting = "INFO 00995 REPLICAT R starting."
		login    = "ERROR 00664 OCI Error beginning session (status = 1017-ORA-01017: invalid username/password)."
		unknown  = "ERROR 09999 The wallet is closed."
	)
	abend := lines("r", "09:00:00", opened) + lines("r", now, missingRow...)
	failed := func(clock, reason string) string { return lines("r", clock, starting, reason, abending) }
	for name, c := range map[string]struct{ text, abend, later string }{
		"a login":             {abend + failed("10:20:00", login), "OGG-01296", "OGG-00664"},
		"an unknown reason":   {abend + failed("10:20:00", unknown), "OGG-01296", "OGG-09999"},
		"AUTORESTART":         {abend + strings.Repeat(failed("10:20:00", login)+failed("10:20:00", unknown), 50), "OGG-01296", "OGG-09999"},
		"the newest first":    {failed("10:30:00", unknown) + failed("10:20:00", login) + abend, "OGG-01296", "OGG-09999"},
		"no start in a paste": {abend + lines("r", "10:20:00", login, abending), "OGG-01296", "OGG-00664"},
		"nor a last word":     {lines("r", now, missingRow[:5]...) + lines("r", "10:20:00", login), "OGG-01296", ""},
		"only last words": {lines("r", now, aborted, toGroup, abending) + lines("r", "10:20:00", starting, strings.Replace(login, "ERROR", "WARNING", 1), abending),
			"OGG-01668", "OGG-01668"},
		"an unknown abend":   {lines("r", now, opened, "ERROR 08888 It broke.", abending) + failed("10:20:00", unknown), "OGG-08888", "OGG-09999"},
		"it got past":        {abend + lines("r", "10:10:00", started, opened, switched) + failed("10:20:00", login), "OGG-00664", ""},
		"at a change again":  {abend + failed("10:20:00", tooLong), "OGG-01163", ""},
		"two that are early": {failed("10:10:00", login) + failed("10:20:00", unknown), "OGG-09999", ""},
	} {
		got, later := read(t, strings.NewReader(c.text), ""), ""
		if got.Later != nil {
			later = got.Later.Code
		}
		if got.Abend.Code != c.abend || later != c.later {
			t.Errorf("%s: %s, then %s", name, facts(got.Abend), facts(got.Later))
		}
	}
}

func TestZones(t *testing.T) {
	for clock, want := range map[string]string{"T10:05:09.399-0330": "-0330", "T10:05:09+05:45": "+0545", "T10:05:09Z": "+0000", " 10:05:09": ""} {
		a := read(t, strings.NewReader("2026-03-02"+clock+"  ERROR   OGG-09999  It failed at 01:00:00+0900 there.\n"), "").Abend
		got := ""
		if a.Zone != nil {
			got = time.Unix(0, 0).In(a.Zone).Format("-0700")
		}
		if got != want || a.Time != "2026-03-02 10:05:09" {
			t.Errorf("%s: %s in %q", clock, a.Time, got)
		}
	}
}

func TestADeathWithNoErrorOfItsOwn(t *testing.T) {
	const manager = "2026-03-02 10:30:00  WARNING OGG-00946  Oracle GoldenGate Manager for Oracle, mgr.prm:  REPLICAT R abended.\n"
	for text, want := range map[string]string{
		lines("r", now, started) + manager:                                    "R OGG-00946 other nowhere 0:0 warned",
		lines("r", now, started, "INFO 00991 REPLICAT R stopped abnormally."): "R OGG-00991 other nowhere 0:0 warned",
		lines("r", now, started, "INFO 00994 REPLICAT R stopped normally."):   "no abend",
		lines("r", now, missingRow...) + manager:                              "R OGG-01296 missing_row SALES.ORDERS transaction 1:5432",
		lines("r", now, missingRow...) + lines("r", now, started) + manager:   "R OGG-01296 missing_row SALES.ORDERS transaction 1:5432",
	} {
		if got := facts(read(t, strings.NewReader(text), "r").Abend); got != want {
			t.Errorf("got %s, want %s for\n%s", got, want, text)
		}
	}
}

func TestAnEndThatIsNotUnderstood(t *testing.T) {
	for end, want := range map[string]string{
		"":                        "",
		"GGSCI (h) 2>\n[o@h ~]$ ": "",
		"From Table A.B to C.D:\n   #  inserts:  3\n*****\n": "",
		"Bus error\n[o@h ~]$ ":                               "Bus error",
		"Killed: 9\n":                                        "Killed: 9",
		"--More--(12%)":                                      "--More--(12%)",
		"Reading ./dirdat/aa000000001, current RBA 5, 0 records\nAborted\n": "Aborted",
		"Aborted\n" + lines("", now, started):                               "",
	} {
		if got := read(t, strings.NewReader(lines("", now, opened)+end), ""); got.Unread != want || got.Abend != nil {
			t.Errorf("%q: %+v", end, got)
		}
	}
}

func TestAReportInJSON(t *testing.T) {
	text := `{"lines":["` + strings.ReplaceAll(lines("", now, noData, toSingle, mapError), "\n", `","`) + `"]}`
	if a := read(t, strings.NewReader(text), "").Abend; a.Target != "DW.ORDERS" {
		t.Error(a.Target)
	}
}

func TestNothingRecognised(t *testing.T) {
	for _, text := range []string{"", "Reading is fun\n", "$ grep OGG-01296 ggserr.log\n", strings.Repeat("\x00", 1<<20)} {
		if _, err := report.Read(t.Context(), strings.NewReader(text), ""); !errors.Is(err, report.ErrNotRecognised) {
			t.Errorf("%.20q: %v", text, err)
		}
	}
}

const busyLogsAbend = "RSALES OGG-01163 column_length SALES.ORDERS NOTE /ogg/dirdat/aa earlier 1:0 143>25"

func busyLog(repeats int) string {
	noise := lines("other", now, batch, toGroup, opened, reading, "INFO 01021 Command received from GGSCI: STATS.") + lines("rsales", now, "WARNING 06439 No unique key is defined.")
	return lines("rsales", "09:00:00", opened) + strings.Repeat(noise, repeats) + lines("rsales", now, tooLong) + strings.Repeat(noise, repeats)
}

func TestLongLogInFlatMemory(t *testing.T) {
	allocations := func(text string) float64 {
		return testing.AllocsPerRun(1, func() {
			if got := facts(read(t, strings.NewReader(text), "").Abend); got != busyLogsAbend {
				t.Error(got)
			}
		})
	}
	if short, long := allocations(busyLog(100)), allocations(busyLog(5000)); long > short+5000 {
		t.Errorf("%v allocations, then %v", short, long)
	}
}

func TestCompressedLog(t *testing.T) {
	text := []byte(busyLog(500)) // several blocks
	for suffix, program := range trailtest.Compressors {
		t.Run(program, func(t *testing.T) {
			packed := trailtest.Compress(t, suffix, text)
			if got := facts(read(t, bytes.NewReader(packed), "").Abend); got != busyLogsAbend {
				t.Error(got)
			}
			// What is lost may hold a later abend, so the one before the cut is no answer.
			flipped := bytes.Clone(packed)
			flipped[len(flipped)-3] ^= 0xff
			for _, bad := range [][]byte{packed[:len(packed)-9], flipped} {
				if _, err := report.Read(t.Context(), bytes.NewReader(bad), ""); err == nil || !strings.Contains(err.Error(), program+" stream is cut short or corrupt") {
					t.Error(err)
				}
			}
		})
	}
	if _, err := report.Read(t.Context(), strings.NewReader("\xfd7zXZ\x00"), ""); err == nil || !strings.Contains(err.Error(), "compressed with xz") {
		t.Error(err)
	}
}

// endless repeats a block for ever.
type endless []byte

func (e endless) Read(p []byte) (int, error) { return copy(p, e), nil }

func TestEndlessStream(t *testing.T) {
	if _, err := report.Read(t.Context(), endless(bytes.Repeat([]byte("\n"), 1<<16)), ""); !errors.Is(err, report.ErrEndless) {
		t.Error(err)
	}
	if _, err := report.Read(t.Context(), endless(make([]byte, 1<<16)), ""); !errors.Is(err, report.ErrNotRecognised) {
		t.Error(err)
	}
}

func BenchmarkRead(b *testing.B) {
	text := busyLog(20_000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := report.Read(b.Context(), strings.NewReader(text), ""); err != nil {
			b.Fatal(err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range cases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := report.Read(context.Background(), strings.NewReader(text), "")
		if err == nil && got.Abend != nil && (len(got.Abend.Said) == 0 || got.Abend.At.RBA < 0 || got.Abend.At.Seqno < 0) {
			t.Errorf("%+v", got.Abend)
		}
	})
}
