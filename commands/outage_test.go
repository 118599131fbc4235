package commands

import (
	"fmt"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
)

func saveText(t *testing.T, path string, lines ...string) {
	t.Helper()
	trailtest.WriteFile(t, path, []byte(strings.Join(lines, "\n")+"\n"))
}

func TestDiagnose(t *testing.T) {
	inCopyOfSamples(t)
	const mapping = "ERROR OGG-01296 Error mapping from SALES.ORDERS to DW.ORDERS."
	const missing = "WARNING OGG-01154 SQL error 1403 mapping SALES.ORDERS to DW.ORDERS No data found."
	to := func(rba int) string { return fmt.Sprintf("WARNING OGG-01003 Repositioning to rba %d in seqno 1.", rba) }
	for _, c := range []struct {
		text   []string
		status Status
		want   string
	}{
		{[]string{to(4684), missing, to(5432), mapping}, Success, `The cause is.*ORDER_ID = 1002 was inserted at 0:6020.*TRANSACTION 1:5432 CHECKPOINT.*: ROW SALES.ORDERS 1002\n1:5432 `},
		{[]string{"> REPLICAT rq", "> " + to(4684), "> " + missing, "> " + to(5432), "> " + mapping}, Success, `RQ abended`},
		{[]string{"Operation failed at seqno 1 rba 5432.", "Problem replicating SALES.ORDERS to DW.ORDERS"}, Success, `points at this change`},
		{[]string{"Operation failed at seqno 1 rba 6043.", "Problem replicating SALES.ORDERS to DW.ORDERS"}, Success, `The transaction at 1:5432 .* failed`},
		{[]string{"ERROR OGG-00519 Fatal error executing DDL replication: error [SQL alter table foo add x]"}, Success, `Cannot\s+tell\s+which\s+statement.*it reads.\n1:25553 `},
		{[]string{"ERROR OGG-02191 Incompatible record 101 in /x/zz000000001, rba 5,433 when"}, Failure, `/x/zz.*another trail: this one has another name`},
		{[]string{missing, to(4684), mapping}, Success, `cannot\s+tell\s+which\s+failed.*Further candidates.*GROUPTRANSOPS 1.*\n1:5432 `},
		{[]string{to(4684), missing, to(4821), mapping}, Failure, `another trail: the transaction at 1:4821 does not change SALES.ORDERS`},
		{[]string{missing, mapping}, Failure, `Cannot tell which change failed`},
		{[]string{to(4684)}, Success, `has no abend`},
		{[]string{to(5432), mapping, "INFO OGG-00996 REPLICAT R started."}, Success, `has run since`},
		{[]string{"\x1f\x8b\x08\x00"}, Failure, `text: the gzip stream is cut short`},
		{[]string{"G\x00\x05\xfe"}, Failure, `this is not text`},
		{[]string{"hello"}, Failure, `text: nothing .* looked for`},
		{[]string{"ERROR OGG-00664 OCI \x1b[2J\xff."}, Success, `OCI \\x1b\[2J.*nothing to add`},
		{[]string{"ERROR OGG-02191 Incompatible record 101 in /x/aa000000001, rba 5,433 when"}, Success, `inside a record.*RBA 5432\n.*RBA 5655\n`},
		{[]string{"ERROR OGG-01161 Bad column index (5) specified for table SALES.ORDERS, max columns = 5."}, Success, `began at 0:0 \(the cursor\).*ORDER_ID +1001`},
		{[]string{"ERROR OGG-01161 Bad column index (9) specified for table SALES.ORDERS, max columns = 9."}, Failure, `there is no change`},
	} {
		saveText(t, "text", c.text...)
		expect(t, "open dirdat/aa; diagnose text; list 1", c.status, c.want)
	}
	saveText(t, "text", to(4684))
	expect(t, "diagnose text as json", Success, `"cause":null.*"candidates":\[\]}\nNote: The text has no abend`)
	expect(t, "open dirdat/aa; diagnose text; export json", Failure, `EXPORT refuses`)
	expect(t, "diagnose -", Failure, `standard input holds the commands`)
	expect(t, "diagnose dirrpt/RSALES.rpt to dirrpt/RSALES.rpt !", Failure, `RSALES.rpt`)
	expect(t, "open dirdat/aa000000002; diagnose dirrpt/RSALES.rpt as csv; list 1", Success, `missing_row,SALES.ORDERS,,1,5432,1:5432\r\n1:5432 `)
	expect(t, "cd dirprm; diagnose ../dirrpt/ggserr.log group rcrm as json", Success,
		`{"group":"RCRM","code":"OGG-01296","cause":"duplicate_row","table":"SALES.CUSTOMERS","column":null,"seqno":1,"rba":4524,"candidates":\[{"seqno":1,"rba":4524}\]}\n.*RAUDIT`)
}

func TestDiagnoseDoesNotBringBackADeletedRow(t *testing.T) {
	inCopyOfSamples(t)
	table := &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Key(trailtest.Varchar("ID", 9))}}
	b, gone := trailtest.NewBuilder(trailtest.Release12, 0), trailtest.Record{Type: trail.Delete, TransInd: trail.Only, Table: table, Before: trailtest.Values("a; b")}
	b.Add(gone)
	saveText(t, "text", "OCI Error ORA-01403: no data found", fmt.Sprintf("Operation failed at seqno 0 rba %d.", b.Add(gone)), "Problem replicating S.T to D.T")
	b.Save(t, ".")
	expect(t, "open aa; diagnose text", Success, `was deleted at.*Leave the target alone.*COMPARE.*: ROW S.T 'a; b'\n`)
	saveText(t, "text", "OCI Error ORA-00001: unique constraint", "Operation failed at seqno 0 rba 0.", "Problem replicating S.T to D.T")
	expect(t, "open aa; diagnose text", Success, `Fix the target or the mapping`) // a delete makes no duplicate
}

func TestDiagnoseFitsOneScreen(t *testing.T) {
	inCopyOfSamples(t)
	if out, _ := typed(t, "diagnose dirrpt/RSALES.rpt", false); strings.Count(out, "\n") > 23 {
		t.Error(out)
	}
}
