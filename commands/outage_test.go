package commands

import (
	"fmt"
	"os"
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

func TestCutover(t *testing.T) {
	inCopyOfSamples(t)
	process := func(heading, status, file string, rba int) string {
		return fmt.Sprintf("%s Last Started 2026-03-02 09:00 Status %s\nLog Read Checkpoint File %s\n2026-03-02 10:04:56.568260 RBA %d", heading, status, file, rba)
	}
	const writer = "EXTRACT E Last Started 2026-03-02 09:00 Status RUNNING\nLog Read Checkpoint Oracle Redo Logs\nTrail Name Seqno RBA Max MB Trail Type\n./dirdat/aa 2 32682 500 EXTTRAIL"
	a, b := process("REPLICAT A", "STOPPED", "./dirdat/aa000000002", 32682), process("REPLICAT B", "ABENDED", "/far/dirdat/aa000000002", 32682)
	saveText(t, "info", a, b, writer, process("EXTRACT P", "STOPPED", "./dirdat/le000000000", 0))
	expect(t, "open dirdat/aa; cutover from info", Success, `Yes.*writer E is running.*EXTSEQNO 2, EXTRBA 32682\n.*2 files.*P \(reads ./dirdat/le\)`)
	expect(t, "cutover from info as json", Finding, `/aa","readers":\[{"name":"A".*{"name":"B","seqno":2,"rba":32682,"records":0,"transactions":0,"mid_transaction":false}\],`+
		`"consumed":true,"merge":{"seqno":2,"rba":32682},"purgeable":\["aa000000000","aa000000001"\]}\n.*/le".*"consumed":false`)
	expect(t, "open dirdat/1a; cutover from info", Failure, `no process in the text reads .* A \(reads ./dirdat/aa\)`)
	const redo = "Read Checkpoint #1\nOracle Redo Log\nRecovery Checkpoint (oldest):\nSequence #: 50\nRBA: 8,000\nCurrent Checkpoint (last):\nSequence #: 51\nRBA: 9000"
	saveText(t, "info", strings.Replace(writer, "RUNNING", "STOPPED", 1), redo)
	expect(t, "cutover from info", Success, `EXTSEQNO 51, EXTRBA 9000\n +ALTER EXTRACT <name>, IOEXTSEQNO 50, IOEXTRBA 8000\n`)
	saveText(t, "info", process("REPLICAT I", "ABENDED\nINTEGRATED", "./dirdat/aa000000001", 5432))
	expect(t, "cutover from info", Finding, `EXTRBA 5432\n +But an integrated Replicat that abended \(I\)`)
	saveText(t, "info", a, process("REPLICAT C", "STOPPED", "./dirdat/zz000000002", 0))
	expect(t, "cutover from info", Failure, `Consumed +Yes.*Error: the text names the trail ./dirdat/zz`)

	expect(t, "open dirdat/aa; cutover a 1:5,432,b 1:4994", Finding, `EXTSEQNO 1, EXTRBA 5432\n.*only if none of these is running`)
	expect(t, "open dirdat/aa; cutover a 1:5432, b 1:4821", Finding, `No command.*B must first apply 1 change, up to 1:5432`)
	expect(t, "open dirdat/aa; cutover a 1:5432, rhr 1:4821 using dirprm/*.prm as json", Finding, `"merge":{"seqno":1,"rba":5432}`)
	expect(t, "open dirdat/aa; cutover a 1:5432, rsales 1:4821 using dirprm/rsales.prm, dirprm/rhr.prm as json", Finding, `"merge":null`)
	expect(t, "open dirdat/aa; cutover a 5432", Failure, `needs its sequence number`)
	expect(t, "open dirdat/aa; cutover a 1:5432, A 2:0", Failure, `named twice`)
	expect(t, "open dirdat/aa; cutover dirout/today.txt", Failure, `FROM before it`)
	expect(t, "open dirdat/aa; cutover a 1:5432, b 1:4994 as csv", Finding,
		`trail,name,seqno,rba,records,transactions,mid_transaction,consumed,merge,purgeable\r\n.*aa,A,1,5432,.*aa,B,1,4994,345,82,false,false,1:5432,aa000000000\r\n`)
	expect(t, "open dirdat/aa; cutover", Failure, `give either FROM`)
	if err := os.Remove("dirdat/aa000000001"); err != nil {
		t.Fatal(err)
	}
	expect(t, "open dirdat/aa; cutover a 0:6020, b 2:0 as json", Failure, `"records":null.*"merge":null.*cannot tell all that is pending for A`)
}

func TestCutoverWithGroupsThatHaveNoCheckpoint(t *testing.T) {
	open := openStory(t, "I1a | I2a |")
	t.Chdir(t.TempDir())
	replicat := func(name, file string) string {
		return "REPLICAT " + name + " Last Started 2026-03-02 09:00 Status STOPPED\nLog Read Checkpoint File ./dirdat/" + file + "\nFirst Record RBA 0"
	}
	// The words of a verdict wrap anywhere.
	check := func(line string, status Status, words string) {
		t.Helper()
		expect(t, open+line, status, strings.ReplaceAll(words, " ", `\s+`))
	}
	done := replicat("RA", "aa000000002")
	const listed = "REPLICAT STOPPED RA 00:00:00 00:00:07\nREPLICAT ABENDED RB 00:00:00 01:21:49"
	saveText(t, "ra.prm", "MAP S.*, TARGET T.*;")
	saveText(t, "rb.prm", "MAP H.*, TARGET T.*;")

	saveText(t, "info", done)
	check("cutover from info using *.prm", Success,
		`Yes, by these readers.*also names RB,.*INFO REPLICAT RB.*ALTER.*not take the place of RB,.*Purge Not before you have checked RB,`)
	check("cutover from info using *.prm as json", Success, `also names RB,`)
	check("cutover ra 2:0 using *.prm", Success, `also names RB,.*as in RB seqno:rba`)

	saveText(t, "info", done, listed)
	check("cutover from info", Failure, `Consumed Cannot tell: RB may read.*INFO REPLICAT RB.*not take the place of RB,.*Purge Cannot tell: RB `)
	check("cutover from info using *.prm as json", Failure, `"consumed":null,"merge":{"seqno":2,"rba":0},"purgeable":\[\]`)
	saveText(t, "info", replicat("RA", "aa000000001"), listed)
	check("cutover from info as json", Finding, `"consumed":false,.*"purgeable":\[\]`)
	check("cutover from info as csv", Finding, `cannot tell which files .* RB may read`)
	for line, command := range map[string]string{
		"REPLICAT STOPPED RB 00:00:00 unknown":             "REPLICAT RB",
		"REPLICAT STOPPED RB INTEGRATED 00:00:00 00:00:07": "REPLICAT RB",
	} {
		saveText(t, "info", done, line)
		check("cutover from info", Failure, `Purge Cannot tell.*INFO `+command+` to`)
	}

	saveText(t, "info", done, "EXTRACT STOPPED PUMP 00:00:00 00:00:07")
	check("cutover from info", Success, `also names PUMP,.*INFO EXTRACT PUMP.*Purge Not before you have checked PUMP,`)

	// What the messages ask for settles it.
	saveText(t, "info", done, listed, replicat("RB", "bb000000000"))
	check("cutover from info using *.prm", Success, `Consumed Yes: .*EXTRBA 0 Purge These readers have finished 2 files`)
	saveText(t, "info", done, listed, replicat("RB", "aa000000001"))
	check("cutover from info using *.prm", Finding, `pending for RB.*Purge These readers have finished 1 file`)
}
