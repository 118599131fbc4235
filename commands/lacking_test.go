package commands

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
)

// File 1 of the sample runs from 09:58 to 11:08. Here it is copied while its writer stands at RBA 4351, between two transactions.
func TestAnEarlyCopyInTheMiddleIsDamageWhereItMayMatter(t *testing.T) {
	inCopyOfSamples(t)
	const first, middle = "dirdat/aa000000000", "dirdat/aa000000001"
	reopen := func(path string, size int) {
		trailtest.WriteFile(t, path, asEarlyCopy(trailtest.ReadFile(t, path), size))
	}
	reopen(middle, 4351)
	const remark = "the file may lack its last changes"
	for question, want := range map[string]bool{
		"tables":                       true,
		"export json":                  true,
		"list from 10:30 until 10:40":  true,
		"begin 10:30":                  true,
		"list from 2026-03-02 12:30":   false,
		"sfcsn 7401049":                true,
		"tx 2:969 checkpoint 1:4351":   true,
		"tx 2:969 checkpoint 2:969":    false,
		"list last 300":                true,
		"list last 3":                  false,
		"list csn 7400010":             false,
		"list from 0:0 until 1:4351":   false,
		"list csn 7402261":             false,
		"list from 2:0":                false,
		"cutover RA 1:4351, RB 1:4351": true,
	} {
		out, status := typed(t, "open dirdat/aa; "+question, false)
		isSaid := strings.Contains(strings.Join(strings.Fields(out), " "), remark)
		if isSaid != want || (status == Failure) != want {
			t.Errorf("%q: want the damage %v, got status %d and\n%.1500s", question, want, status, out)
		}
	}
	expect(t, "verify dirdat/aa", Finding, `\(1:4351\).*`+remark)
	expect(t, "info dirdat/aa", Success, "Damage +aa000000001: the file may lack")
	expect(t, "count dirdat/aa*", Success, remark) // a script of the original's still succeeds
	expect(t, "open dirdat/aa; cutover RA 1:4351, RB 2:0", Failure, `No command is offered.\s+RA may have changes to apply before 2:0`)
	expect(t, "open dirdat/aa; pending 2:32682", Failure, remark)
	expect(t, "open dirdat/aa; begin 10:30; export sql", Failure, "EXPORT refuses to run")
	expect(t, "open dirdat/aa; salvage whole", Success, remark)
	expect(t, "open dirdat/aa; export sql", Failure, remark)
	expect(t, "open dirdat/aa; locate 2:969 in remote/rt", Failure, `cannot tell whether a reader is to start at .*`+remark)
	expect(t, "open remote/rt; locate 7:48295 in dirdat/aa", Failure, `cannot tell: .*`+remark)

	// SALVAGE is the way to accept the file as it is.
	early := trailtest.ReadFile(t, middle)
	expect(t, "open "+middle+"; salvage accepted", Success, "Left out  1:4351: "+remark)
	trailtest.WriteFile(t, middle, trailtest.ReadFile(t, "accepted"))
	expect(t, "verify dirdat/aa", Success, "No faults in 3 files: ")
	expect(t, "open remote/rt; locate 7:48295 in dirdat/aa", Success, `Lacking +CSN 7401049,.*And +47 more transactions after it`)
	trailtest.WriteFile(t, middle, early)

	// Where no file is closed, that is the writer's way.
	info, err := os.Stat(first)
	if err != nil {
		t.Fatal(err)
	}
	reopen(first, int(info.Size()))
	expect(t, "verify dirdat/aa", Success, "No faults in 3 files: ")
}

// Earlier releases left the header of a saved or salvaged file open. A transaction goes on from file 0 of the sample into file 1.
func TestSalvageAnywayClosesASavedFileAndLosesNothing(t *testing.T) {
	inCopyOfSamples(t)
	const first = "dirdat/aa000000000"
	sound, _ := typed(t, "open dirdat/aa; export json", false)
	data := trailtest.ReadFile(t, first)
	trailtest.WriteFile(t, first, asEarlyCopy(data, len(data)))
	expect(t, "open "+first+"; salvage careful", Success, "Left out  0:44775 to 0:45155, 2 changes")
	expect(t, "open "+first+"; salvage closed anyway", Success, "Kept +0:0 to 45155, now RBA 0 to 45155")
	trailtest.WriteFile(t, first, trailtest.ReadFile(t, "closed"))
	if got, status := typed(t, "open dirdat/aa; export json", false); status != Success || got != sound {
		t.Errorf("status %d, and another export than that of the sound trail:\n%.1000s", status, got)
	}
}

// zeroInSample damages file 1 of a copy of the sample.
func zeroInSample(t *testing.T, rba, length int) {
	data := trailtest.ReadFile(t, "dirdat/aa000000001")
	clear(data[rba : rba+length])
	trailtest.WriteFile(t, "dirdat/aa000000001", data)
}

// 10:3 is a slip for 10:30, and the others lie beyond a copy that was taken too early.
func TestUntilIsAPlaceThatTheTrailHas(t *testing.T) {
	inCopyOfSamples(t)
	const newest = "dirdat/aa000000002"
	trailtest.WriteFile(t, newest, trailtest.ReadFile(t, newest)[:26598])
	for _, until := range []string{"10:3", "1:3", "2:32682", "3:0"} {
		expect(t, "open dirdat/aa; export sql table ORDERS from 0:0 until "+until, Failure, "UNTIL "+until+" is not the start of a record")
	}
	expect(t, "open dirdat/aa; list from 2:22250 until 2:26598", Success, "2:22250 ")
}

func TestASalvagedFileStillShowsThatTheTrailGoesOn(t *testing.T) {
	inCopyOfSamples(t)
	zeroInSample(t, 13300, 200)
	expect(t, "open dirdat/aa000000001; salvage fixed", Success, "Wrote")
	if err := os.Rename("fixed", "dirdat/aa000000001"); err != nil {
		t.Fatal(err)
	}
	expect(t, "verify dirdat/aa", Success, "No faults in 3 files: ")
	if err := os.Remove("dirdat/aa000000002"); err != nil {
		t.Fatal(err)
	}
	expect(t, "verify dirdat/aa", Success, "the file after number 1 is missing")
}

// The zeros swallow the definition of PAYMENTS, which has four more changes in that file.
func TestDamageBeforeAStretchStillHidesItsChanges(t *testing.T) {
	inCopyOfSamples(t)
	zeroInSample(t, 5500, 300)
	for _, question := range []string{"export sql", "export undo", "export json to out", "save out", "list", "count"} {
		expect(t, "open dirdat/aa; "+question+" table PAYMENTS from 1:8121", Failure, `cannot tell which table 4 of the changes belong to`)
	}
	if _, err := os.Stat("out"); err == nil {
		t.Error("an incomplete file was written")
	}
	expect(t, "open dirdat/aa; export sql table PAYMENTS from 2:0", Success, `INSERT INTO`)
}

func TestARenamedFileHidesNoGap(t *testing.T) {
	inCopyOfSamples(t)
	if err := os.Rename("dirdat/aa000000002", "dirdat/aa000000001"); err != nil {
		t.Fatal(err)
	}
	const remark = `renamed\s+or\s+overwritten`
	for _, question := range []string{"info", "export undo transaction 0:26141"} {
		expect(t, "open dirdat/aa; "+question, Success, remark+"|there is damage at 1:0")
	}
	for _, question := range []string{"count table ORDERS from 10:10 until 10:50", "export json", "row ORDERS 1002"} {
		expect(t, "open dirdat/aa; "+question, Failure, remark)
	}
	expect(t, "open dirdat/aa; export sql", Failure, "no SQL")
	expect(t, "open dirdat/aa; export sql from 1:0", Success, "INSERT INTO")
	expect(t, "open dirdat/aa; pending 1:32682", Failure, "cannot tell whether anything is pending")
	expect(t, "open dirdat/aa; cutover R 1:32682", Failure, `Purge +Cannot tell`)
}

func TestAFileThatWasCopiedOverTheNextIsNotCountedInSilence(t *testing.T) {
	inCopyOfSamples(t)
	trailtest.WriteFile(t, "dirdat/aa000000002", trailtest.ReadFile(t, "dirdat/aa000000001"))
	for _, question := range []string{"tables", "count by @table", "timeline", "transactions"} {
		expect(t, "open dirdat/aa; "+question, Failure, `renamed or overwritten.*the CSN goes back at or before 2:1653`)
	}
}

// The bytes that are lost lay after the position, though the record that shows it starts before.
func TestAPositionAtTheCutOfAFileMeetsTheDamage(t *testing.T) {
	inCopyOfSamples(t)
	trailtest.WriteFile(t, "dirdat/aa000000001", trailtest.ReadFile(t, "dirdat/aa000000001")[:20000])
	for _, question := range []string{
		"export sql from 1:20000", "tables from 1:20000", "pending 1:20000", "cutover RA 1:20000, RB 2:969", "transaction 2:969 checkpoint 1:20000",
	} {
		expect(t, "open dirdat/aa; "+question, Failure, `RBA\s+19819`)
	}
	expect(t, "open dirdat/aa; export sql from 2:0", Success, "INSERT INTO")
}

// CSN 7400921 has two changes in file 0 of the sample, and two in file 1.
func TestATransactionAcrossFilesIsNotTakenForWhole(t *testing.T) {
	inCopyOfSamples(t)
	const allFour = `"rba":44775,.*"rba":45000,.*"rba":1039,.*"rba":1192,`
	expect(t, "open dirdat/aa000000000; export json csn 7400921 whole", Success, allFour)
	expect(t, "open dirdat/aa000000001; export json until csn 7400921 whole", Success, allFour)
	expect(t, "open dirdat/aa000000000; filter csn 7400921; export json whole", Success, "whole transactions within the open files")
	expect(t, "open dirdat/aa000000000; export json csn 7400921", Success, "goes on until 1:1339, in a file that is not open")
	expect(t, "open dirdat/aa; filter table SALES.ORDERS; export json transaction 0:44775", Success, "the filter may leave out a part")
	expect(t, "open dirdat/aa000000000; export undo csn 7400921", Failure, "does not end in the open files")
	expect(t, "info dirdat/aa000000001", Success, "09:57:59 UTC, inside a transaction; the next has CSN\\s+7400958")

	if err := os.Remove("dirdat/aa000000000"); err != nil {
		t.Fatal(err)
	}
	for _, script := range []string{"sql from csn 7400921", "undo table ORDERS from 09:50 until 10:06"} {
		expect(t, "open dirdat/aa; export "+script, Failure, `^[^-]*a part may be purged; to take what is left`)
	}
	expect(t, "open dirdat/aa; export undo table ORDERS from first until 10:06 except conflicts", Success, "UPDATE")
	expect(t, "open dirdat/aa; count table ORDERS until 10:06", Success, `from file 1 \(the oldest here\) until`)
	expect(t, "open dirdat/aa; transaction 1:1653 checkpoint 1:0", Success, "only.*purged or not copied, let Replicat apply it first")
	expect(t, "open dirdat/aa; row ORDERS 999", Success, "From file 1 on, the trail applies no change")
}

func TestAScriptIsNotWrittenOfAStretchThatRunsIntoAMissingFile(t *testing.T) {
	inCopyOfSamples(t)
	if err := os.Remove("dirdat/aa000000002"); err != nil {
		t.Fatal(err)
	}
	for _, scope := range []string{"from 10:35 until 11:30", "from 11:30 until 11:50", "csn 7402261"} {
		expect(t, "open dirdat/aa; export sql table PAYMENTS "+scope, Failure, "may go on beyond the files here")
	}
	for _, scope := range []string{"from 10:35", "from 10:35 until 11:00", "until 1:44222", "csn 7401049"} {
		expect(t, "open dirdat/aa; export sql table PAYMENTS "+scope, Success, "INSERT INTO")
	}
}

// Nothing in the newest file shows that it is an early copy.
func TestAStretchBeyondTheEndSaysWhereThatIs(t *testing.T) {
	inCopyOfSamples(t)
	trailtest.WriteFile(t, "dirdat/aa000000002", trailtest.ReadFile(t, "dirdat/aa000000002")[:26598])
	for scope, isBeyond := range map[string]bool{
		"until csn 7402632": true, "until 11:50": true, "csn 7402481, 7402632": true, "until csn 7402481": false, "until 11:43:11": false, "until 10:00": false,
		"from 11:50": true, "from csn 7402632": true, "from 11:43:11": false, "from csn 7402481": false,
	} {
		out, _ := typed(t, "open dirdat/aa; tables "+scope, false)
		if strings.Contains(out, "the last file ends before that, with CSN 7402481 at 2026/03/02 11:43:11") != isBeyond {
			t.Errorf("%s: want the end named %v, got\n%s", scope, isBeyond, out)
		}
	}
}

func TestLocateTellsOfALossAtTheStart(t *testing.T) {
	inCopyOfSamples(t)
	expect(t, "open dirdat/aa; save lt000000000 from 09:10", Success, "Saved")
	expect(t, "open lt; locate 0:0 in dirdat/aa", Success, "EXTRBA 6852.*has earlier transactions, which the open trail never had")
}

// The last seven transactions, from RBA 26598 on, come once more.
func TestAStartOnSecondCopiesIsSaid(t *testing.T) {
	inCopyOfSamples(t)
	if err := os.CopyFS("once", os.DirFS("dirdat")); err != nil {
		t.Fatal(err)
	}
	data := trailtest.ReadFile(t, "dirdat/aa000000002")
	trailtest.WriteFile(t, "dirdat/aa000000002", slices.Concat(data, data[26598:]))
	expect(t, "open dirdat/aa; compare once/aa", Finding, "7 differences: 7 repeated")
	expect(t, "open dirdat/aa; locate 2:32682 in once/aa", Success, "EXTRBA 32682.*the open trail has second copies at that position")
	for _, checkpoint := range []string{"2:32682", "2:969"} {
		expect(t, "open dirdat/aa; pending "+checkpoint, Finding, "the CSN goes back at or before 2:32682")
	}
	expect(t, "open dirdat/aa; pending 2:38372", Finding, "the CSN goes back at or before 2:38372") // the last of them
	for _, question := range []string{"list", "tables", "transactions"} {
		expect(t, "open dirdat/aa; "+question+" from 2:32682", Success, "the CSN goes back at or before 2:32682")
	}
	expect(t, "open dirdat/aa; tail 2", Success, "the CSN goes back at or before 2:38372")
	expect(t, "open dirdat/aa; cutover RA 2:32682, RB 2:38766", Finding, `the CSN goes\s+back,\s+at\s+2:32682`)
}

// A writer that abends does not close its file, so no header shows what it has sent before.
func TestPendingTellsARepeatFromWhatARestartAbandoned(t *testing.T) {
	table := &trailtest.Table{Name: "S.A", Columns: []format.Column{trailtest.Key(trailtest.Integer("ID", 0))}}
	for firstCopy, isRepeat := range map[trail.TransInd]bool{trail.Only: true, trail.First: false} {
		t.Chdir(t.TempDir())
		rec := trailtest.Record{Type: trail.Insert, Table: table, TransInd: firstCopy, CSN: "7", ID: "1.1.1", After: trailtest.Values("1")}
		before, after := trailtest.NewBuilder(trailtest.Release12, 0), trailtest.NewBuilder(trailtest.Release12, 1)
		before.Add(rec)
		before.Save(t, ".")
		after.Add(trailtest.Record{Type: trail.RestartAbend})
		rec.TransInd = trail.Only
		after.Add(rec)
		after.Save(t, ".")
		if out, _ := typed(t, "open aa; pending 1:0", false); strings.Contains(out, "goes back") != isRepeat {
			t.Errorf("want a repeat %v, got\n%s", isRepeat, out)
		}
	}
}

func TestAFileOfAnotherRunIsNotTakenForTheNext(t *testing.T) {
	t.Chdir(t.TempDir())
	table := &trailtest.Table{Name: "S.A", Columns: []format.Column{trailtest.Key(trailtest.Integer("ID", 0))}}
	for seqno, hour := range []int{12, 9} {
		b := trailtest.NewBuilder(trailtest.Release12, seqno)
		b.Add(trailtest.Record{Type: trail.Insert, Table: table, TransInd: trail.Only, CSN: strconv.Itoa(100 + seqno), Time: march(2, hour, 0), After: trailtest.Values("1")})
		b.Roll()
		b.Save(t, ".")
	}
	expect(t, "verify aa", Finding, "it may be of another trail")
	expect(t, "open aa; list from 2026-03-02 15:00", Failure, "it may be of another trail")
}

// File 1 of the sample starts inside a transaction. Cut there and put last, it has no start in the file before it.
func TestInfoGivesTheLastChangeNoOtherTransactionsCSN(t *testing.T) {
	inCopyOfSamples(t)
	trailtest.WriteFile(t, "dirdat/aa000000003", trailtest.ReadFile(t, "dirdat/aa000000001")[:1653])
	expect(t, "info dirdat/aa as json", Success, `"last_csn":null`)
}

// The cut runs from inside CSN 7401060 to inside 7401132, and leaves every frame sound.
func TestRecordsCutFromAFileMayLieAnywhereInIt(t *testing.T) {
	inCopyOfSamples(t)
	data := trailtest.ReadFile(t, "dirdat/aa000000001")
	trailtest.WriteFile(t, "dirdat/aa000000001", slices.Concat(data[:6846], data[9999:]))
	expect(t, "verify dirdat/aa", Finding, `Before it +transaction 0:\d+ to 0:44775,.*the commit time changes inside 1 transaction, as at 1:6186`)
	for _, question := range []string{"export json transaction 1:6186", "export json 12 records from 1:5432", "list 1 from csn 7401061", "list from 1:5432 until 1:6186"} {
		expect(t, "open dirdat/aa; "+question, Failure, "bytes are lost without a trace")
	}
	expect(t, "open dirdat/aa; list 1 from 0:0", Success, "Insert")
	expect(t, "open dirdat/aa; sfcsn 7401061", Failure, "bytes are lost without a trace")
	expect(t, "open dirdat/aa; sfcsn 7401049", Success, "RBA 5432")

	trailtest.WriteFile(t, "dirdat/aa000000001", data[:6186])
	expect(t, "verify dirdat/aa", Finding, `Before it +transaction 1:5432 to 1:6186`)
}

// The newest file has no size in its header, so only the times show this cut.
func TestHalvesOfTwoTransactionsAreSuspected(t *testing.T) {
	inCopyOfSamples(t)
	data := trailtest.ReadFile(t, "dirdat/aa000000002")
	trailtest.WriteFile(t, "dirdat/aa000000002", slices.Concat(data[:12542], data[20624:]))
	const doubt = `2:12164.* may be the halves of two`
	for _, question := range []string{
		"verify", "export undo csn 7402261 anyway", "export json", "transaction 2:12164", "salvage whole", "row ORDERS 1033", "list table ORDERS from 11:30",
	} {
		expect(t, "open dirdat/aa; "+question, Success, doubt)
	}
	expect(t, "open dirdat/aa; export sql from 2:0", Failure, doubt+`[^;]*; ANYWAY`)
	expect(t, "open dirdat/aa; export sql table CUSTOMERS from 2:0", Failure, doubt+`[^;]*; ANYWAY`)
	expect(t, "open dirdat/aa; export undo transaction 1:5432 overwrite", Failure, "search for conflicts is incomplete: changes may be lost at the transaction at 2:12164")
	if out, _ := typed(t, "open dirdat/aa; tables until 11:15", false); strings.Contains(out, "halves") {
		t.Errorf("a stretch before the cut is in doubt:\n%s", out)
	}
}

// In the newest file of the sample, six transactions lie from RBA 26598 on, and the last has records at 32288 and 32535.
func TestATransactionWithNoStartOrEndShowsALoss(t *testing.T) {
	for name, cut := range map[string]struct {
		from, to int
		start    string
	}{"no start": {26598, 32535, "2:26598"}, "no end": {26384, 32288, "2:24013"}} {
		t.Run(name, func(t *testing.T) {
			inCopyOfSamples(t)
			data := trailtest.ReadFile(t, "dirdat/aa000000002")
			trailtest.WriteFile(t, "cut000000002", slices.Concat(data[:cut.from], data[cut.to:]))
			loss := "the transaction at " + cut.start + " lacks its start or its end"
			for _, question := range []string{"tables", "export json table PAYMENTS", "list from 11:45", "row ORDERS 1035", "export sql table PAYMENTS from 11:40 anyway"} {
				expect(t, "open cut000000002; "+question, Success, loss)
			}
			expect(t, "open cut000000002; export sql table PAYMENTS from 11:40", Failure, "nothing was written, as "+loss)
			expect(t, "open cut000000002; export sql table PAYMENTS from 11:20 until 11:42", Success, "INSERT INTO")
			if out, status := typed(t, "compare dirdat/aa000000002 cut000000002", false); status == Success {
				t.Errorf("COMPARE takes the loss for lag:\n%s", out)
			}
		})
	}
}

func TestCompareKnowsHowFarAWriterHasGotByItsOpenTransaction(t *testing.T) {
	inCopyOfSamples(t)
	data := trailtest.ReadFile(t, "dirdat/aa000000002")
	trailtest.WriteFile(t, "cut000000002", slices.Concat(data[:26598], data[32288:32535]))
	expect(t, "compare dirdat/aa000000002 cut000000002", Finding, "6 differences: 6 missing")
}

func TestTheLastChangesAreNotTakenFromAFileThatIsOutOfPlace(t *testing.T) {
	inCopyOfSamples(t)
	trailtest.WriteFile(t, "dirdat/aa000000002", trailtest.ReadFile(t, "dirdat/aa000000000"))
	for _, question := range []string{"tail 2", "export csv table ORDERS last 1", "pending 2:45155", "locate 2:6852 in remote/rt"} {
		expect(t, "open dirdat/aa; "+question, Failure, "renamed or overwritten")
	}
}

func TestAFailedExportSaysThatItsFileWasNotWritten(t *testing.T) {
	inCopyOfSamples(t)
	zeroInSample(t, 5500, 300)
	expect(t, "open dirdat/aa; export json to out", Failure, "Bad record found.*out was not written")
}

func TestLocateAtACutDoesNotCallWhatTheReaderHasHadLost(t *testing.T) {
	inCopyOfSamples(t)
	trailtest.WriteFile(t, "dirdat/aa000000001", trailtest.ReadFile(t, "dirdat/aa000000001")[:5432])
	expect(t, "open dirdat/aa; locate 1:5432 in remote/rt", Success, `EXTRBA 48295.*A\s+reader\s+has\s+had\s+that\s+one`)
}

// Order 1003 is inserted at 09:12:32.
func TestSavesThatOverlapSaySo(t *testing.T) {
	inCopyOfSamples(t)
	for from, overlaps := range map[string]bool{"09:12": true, "09:13": false} {
		out, _ := typed(t, "open dirdat/aa; save out ! table ORDERS until 09:13; save out table ORDERS until 09:20 from "+from, false)
		if strings.Contains(out, "twice or out of order") != overlaps {
			t.Errorf("from %s: want an overlap %v, got\n%s", from, overlaps, out)
		}
	}
}

func TestAScriptSaysWhatItLacksOfWhatWasNamed(t *testing.T) {
	b, _ := withCSNs("1", "3")
	table := &trailtest.Table{Name: "S.U", Columns: []format.Column{trailtest.Key(trailtest.Integer("ID", 0))}}
	insert := trailtest.Record{Type: trail.Insert, Table: table, TransInd: trail.First, CSN: "4", After: trailtest.Values("4")}
	abandoned := b.Add(insert)
	b.Add(trailtest.Record{Type: trail.RestartAbend})
	insert.TransInd = trail.Only
	b.Add(insert)
	t.Chdir(t.TempDir())
	open := "open " + b.Save(t, ".") + "; "
	expect(t, open+"export undo csn 1, 2, 3", Success, `-- Note: the script has no change with CSN 2\.`)
	expect(t, open+fmt.Sprintf("export undo transaction 0:%d", abandoned), Failure, "a restart abandoned that transaction")
}

// An Extract that was added again writes file 0, and the old files 1 and 2 are still there.
func TestAFileThatIsNewerThanTheNextIsNotPurged(t *testing.T) {
	inCopyOfSamples(t)
	table := &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Key(trailtest.Integer("ID", 0))}}
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	later := time.Date(2026, 3, 2, 13, 0, 0, 0, time.UTC)
	b.Add(trailtest.Record{Type: trail.Insert, Table: table, TransInd: trail.Only, CSN: "7405000", Time: later, After: trailtest.Values("1")})
	b.Save(t, "dirdat")
	expectWords(t, "open dirdat/aa; cutover A 2:32682", Failure, "No command is offered.*Purge Cannot tell: .*begun long before")
	expectWords(t, "open dirdat/aa; pending 2:32682", Failure, "cannot tell whether anything is pending.*begun long before")
	expectWords(t, "open dirdat/aa; tail 1", Success, "the last file is older than the first")

	// The same across a gap.
	if err := os.Remove("dirdat/aa000000001"); err != nil {
		t.Fatal(err)
	}
	expectWords(t, "open dirdat/aa; cutover A 2:32682", Failure, "Purge Cannot tell: .*begun long before")
}

func TestInfoSeesThatAGzipFileIsCut(t *testing.T) {
	inCopyOfSamples(t)
	const middle = "dirdat/aa000000001"
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(trailtest.ReadFile(t, middle))
	if err := errors.Join(err, w.Close(), os.Remove(middle)); err != nil {
		t.Fatal(err)
	}
	trailtest.WriteFile(t, middle+".gz", packed.Bytes())
	expect(t, "info dirdat/aa maxlag 100000h", Success, "123 kB")
	trailtest.WriteFile(t, middle+".gz", packed.Bytes()[:3000])
	expect(t, "info dirdat/aa maxlag 100000h", Finding, `Size +[89]\d kB.*Damage`)
}

// The lost record is the later update of the row that is undone.
func TestTheSearchForConflictsSeesATransactionWithNoStart(t *testing.T) {
	inCopyOfSamples(t)
	const newest = "dirdat/aa000000002"
	trailtest.WriteFile(t, newest, slices.Delete(trailtest.ReadFile(t, newest), 26998, 27221))
	expectWords(t, "open dirdat/aa; row ORDERS 1032", Success, `changes may be lost at 2:26998.*\? STATUS`)
	expect(t, "open dirdat/aa; export undo transaction 2:16316", Success, "-- Note: the search for conflicts is incomplete: changes may be lost at the transaction at 2:26998")
}

func TestATrailThatEndsInARepeatIsNotSaidToEndThere(t *testing.T) {
	inCopyOfSamples(t)
	const newest = "dirdat/aa000000002"
	data := trailtest.ReadFile(t, newest)
	trailtest.WriteFile(t, newest, slices.Concat(data, data[26598:27364]))
	expect(t, "open dirdat/aa; list csn 7402632", Success, "Note: the CSN goes back at the trail's end, to 7402507")
	expect(t, "open dirdat/aa; export undo transaction 2:26998", Success, "-- Note: this stretch comes again from 2:33082 on")
}

func TestCutoverTellsOfALossAhead(t *testing.T) {
	inCopyOfSamples(t)
	const newest = "dirdat/aa000000002"
	trailtest.WriteFile(t, newest, slices.Delete(trailtest.ReadFile(t, newest), 7645, 9113))
	expectWords(t, "open dirdat/aa; cutover A 2:0", Finding, "the transaction at 2:6341 lacks its start or its end")
}

func TestASecondCopyThatHasNotEndedIsSaid(t *testing.T) {
	inCopyOfSamples(t)
	const newest = "dirdat/aa000000002"
	data := trailtest.ReadFile(t, newest)
	trailtest.WriteFile(t, newest, slices.Concat(data, data[20932:21166]))
	for _, question := range []string{"list csn 7402426", "export json csn 7402426", "count table EVENTS"} {
		expect(t, "open dirdat/aa; "+question, Success, "Note: .*the CSN goes back at or before 2:32682")
	}
	// Here the first copy is the one that is cut.
	trailtest.WriteFile(t, newest, slices.Concat(data[:20073], data[19487:]))
	expect(t, "open dirdat/aa; list csn 7402380", Success, "Note: the transaction at 2:19848 lacks its start or its end")
}

// The damage takes the transaction that the pump lost.
func TestLocateTellsOfDamageJustBeforeItsAnswer(t *testing.T) {
	inCopyOfSamples(t)
	zeroInSample(t, 4821, 173)
	expect(t, "open remote/rt; locate 7:48295 in dirdat/aa", Success, "damage just before 1:5432 may hide")
}

func TestALongerFileWithOtherDigitsShowsAnEarlyCopy(t *testing.T) {
	inCopyOfSamples(t)
	trailtest.WriteFile(t, "dirdat/aa000002", trailtest.ReadFile(t, "dirdat/aa000000002")[:26598])
	expect(t, "open dirdat/aa??????; pending 2:26598", Failure, "seems to be an early copy")
}

func TestAPurgeIsNoLossToPending(t *testing.T) {
	inCopyOfSamples(t)
	if err := os.Remove("dirdat/aa000000000"); err != nil {
		t.Fatal(err)
	}
	if out, status := typed(t, "open dirdat/aa; pending 1:0", false); status != Finding || strings.Contains(out, "may be lost") {
		t.Errorf("got status %d and\n%s", status, out)
	}
}

// The block has definitions, which give the indexes of file 1 other tables.
func TestABlockOfAnotherFileGivesLaterChangesNoTable(t *testing.T) {
	inCopyOfSamples(t)
	const middle = "dirdat/aa000000001"
	data := trailtest.ReadFile(t, middle)
	sound := slices.Clone(data)
	copy(data[2048:6144], trailtest.ReadFile(t, "dirdat/aa000000000")[2048:])
	trailtest.WriteFile(t, middle, data)
	for _, question := range []string{"export sql table PAYMENTS from 1:8121", "list table PAYMENTS from 1:8121 until 2:0"} {
		expect(t, "open dirdat/aa; "+question, Failure, "")
	}
	expect(t, "open dirdat/aa; list from 1:19676 until 1:19819", Success, `1:19676 .*\(no definition\)`)

	// This block starts with a file's header, which is mostly zeros.
	trailtest.WriteFile(t, middle, sound)
	data = trailtest.ReadFile(t, "dirdat/aa000000000")
	copy(data[6*4096:7*4096], trailtest.ReadFile(t, middle))
	trailtest.WriteFile(t, "dirdat/aa000000000", data)
	expect(t, "open dirdat/aa; list from 0:29752 until 0:29897", Success, `0:29752 .*\(no definition\)`)
}

// The block has CSN 7400595, a heartbeat, whose table index is that of APP.EVENTS in file 1.
func TestSalvageKeepsNoTransactionOfAnotherFile(t *testing.T) {
	inCopyOfSamples(t)
	const middle = "dirdat/aa000000001"
	data := trailtest.ReadFile(t, middle)
	copy(data[7*4096:8*4096], trailtest.ReadFile(t, "dirdat/aa000000000")[7*4096:])
	trailtest.WriteFile(t, middle, data)
	expectWords(t, "open "+middle+"; salvage kept", Success, "CSN 7400595: it follows damage.*block of another file")
	expectWords(t, "open kept; list until csn 7400900", Success, "found nothing")
}
