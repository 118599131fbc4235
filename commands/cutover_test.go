package commands

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
)

// expectWords is expect for words that may wrap anywhere.
func expectWords(t *testing.T, line string, status Status, words string) {
	t.Helper()
	expect(t, line, status, strings.ReplaceAll(words, " ", `\s+`))
}

func TestCutoverOnTheSharedTexts(t *testing.T) {
	texts := trailtest.Shared(t, "texts")
	inCopyOfSamples(t)
	from := func(name string) string {
		return fmt.Sprintf("open dirdat/aa; cutover from '%s'", filepath.Join(texts, "info", name))
	}
	expectWords(t, from("two-word-type.txt"), Failure, `Consumed Cannot tell: RHR.*Purge Cannot tell: RHR`)
	expectWords(t, from("distribution-path.txt"), Failure, `Consumed Cannot tell: DP1.*Purge Cannot tell: DP1`)
	expectWords(t, from("distribution-path.txt")+" DP1 2:32682", Success, `Consumed Yes.*finished 2 files`)
	expectWords(t, from("integrated-abended.txt"), Finding, `No command is offered.*SYNCHRONIZE REPLICAT RI`)
	expectWords(t, from("rest-status.json"), Success, `RSALES STOPPED 2:32682.*finished 2 files.*about RSALES only`)
	using := filepath.Join(texts, "sites", "wildcard-exclusion", "*.prm")
	expectWords(t, fmt.Sprintf("open dirdat/aa; cutover RA 2:26598, RB 2:32682 using '%s'", using), Failure, `No command is offered. RA may have changes.*GLOBALS`)
}

func TestCutoverGoesByTheWorstThatTheTextAllows(t *testing.T) {
	inCopyOfSamples(t)
	shown := func(name, status, file, day string, rba int) string {
		return fmt.Sprintf("REPLICAT %s Last Started 2026-03-02 09:00 Status %s\nLog Read Checkpoint File %s\n  %s 11:00:00 RBA %d", name, status, file, day, rba)
	}
	done := shown("RA", "STOPPED", "./dirdat/aa000000002", "2026-03-02", 32682)
	behind := func(name, prefix string) string {
		return shown(name, "ABENDED", prefix+"000000001", "2026-03-02", 5432)
	}
	checkpoint := func(kind string, seqno, rba int) string {
		return fmt.Sprintf("%s Checkpoint (x):\n Sequence #: %d\n RBA: %d\n Extract Trail: ./dirdat/aa\n", kind, seqno, rba)
	}
	const showch = "Read Checkpoint #1\n GGS Log Trail\n"
	if err := os.Mkdir("other", 0o777); err != nil {
		t.Fatal(err)
	}
	trailtest.WriteFile(t, "other/aa000000001", nil)
	const doubt, earliest = `Consumed Cannot tell: RB.*Purge Cannot tell: RB`, `1:5432 .*Consumed No.*No command is offered.*finished 1 file`
	for _, c := range []struct {
		text, typed string
		status      Status
		words       string
	}{
		{done + "\n" + behind("RB", "/mnt/trails/aa"), "", Failure, doubt},
		{done + "\n" + behind("RB", `.\dirdat\AA`), "", Failure, doubt},
		{done + "\n" + behind("RB", "/mnt/trails/aa"), "RB elsewhere", Success, `finished 2 files`},
		{done + "\n" + behind("RB", "/mnt/trails/aa"), "RB 1:5432", Finding, earliest},
		{done + "\n" + behind("RB", "./other/aa"), "", Success, `finished 2 files`},
		{behind("RA", "./dirdat/aa") + "\n" + done, "", Finding, earliest},
		{done + "\n" + behind("RA", "./dirdat/aa"), "", Finding, earliest},
		{done + "\n" + showch + checkpoint("Recovery", 1, 5432) + checkpoint("Current", 2, 32682), "", Finding, earliest},
		{done + "\n" + showch + checkpoint("Recovery", 2, 32682) + checkpoint("Current", 2, 32682), "", Success, `gets just what is left`},
		{strings.Replace(done, "STOPPED", "RUNNING", 1) + "\n" + showch + checkpoint("Current", 1, 5432), "", Finding, earliest},
		{shown("RA", "STOPPED", "./dirdat/aa000000002", "2026-02-20", 32682), "", Failure, `is dated 2026-02-20`},
		{shown("RA", "STOPPED", "./dirdat/aa000000002", "2026-02-20", 969), "", Failure, `is dated 2026-02-20`},
		{shown("RA", "STOPPED", "./dirdat/aa000000002", "2026-03-09", 32682), "", Success, `days after the last change here`},
		{done + "\nSending STATUS request to REPLICAT RA ...\n", "", Success, `RA RUNNING.*No command is offered`},
		{"Sending STOP request to REPLICAT RA ...\nRequest processed.\n" + done, "", Success, `gets just what is left`},
		{strings.Replace(shown("RA", "STOPPED", "./dirdat/aa000000000", "2026-03-02", 0), "Last Started", "Initialized", 1), "", Failure, `cannot tell where it stands`},
		{done + "\nExtract Trail: ./dirdat/aa\nExtract: EX\nSeqno: 0\nRBA: 29272", "EX elsewhere", Failure, `EX writes at 0:29272, behind every reader`},
	} {
		saveText(t, c.text)
		expectWords(t, "open dirdat/aa; cutover from text "+c.typed, c.status, c.words)
	}
}

func TestCutoverTellsOfWhatComesTwiceOrLate(t *testing.T) {
	b, at := withCSNs("1", "3", "4", "3", "2", "5")
	t.Chdir(t.TempDir())
	open := "open " + b.Save(t, ".") + "; "
	expectWords(t, open+fmt.Sprintf("cutover A 0:%d", at[1]), Finding, fmt.Sprintf(`EXTRBA %d.*the second time at 0:%d`, at[1], at[3]))
	expectWords(t, open+fmt.Sprintf("cutover A 0:%d", at[4]), Finding, fmt.Sprintf(`EXTRBA %d That holds`, at[4]))

	// Where older files are purged, a late transaction may be a second copy.
	if err := os.Rename("aa000000000", "aa000000005"); err != nil {
		t.Fatal(err)
	}
	expectWords(t, fmt.Sprintf("open aa000000005; cutover A 5:%d", at[4]), Finding, `No command is offered.*in a purged file`)
}

// The reader has read all, and a pump that was set back has caught up, or not.
func TestNoStartIsOfferedWhileAStretchIsStillComingAgain(t *testing.T) {
	for csns, isCaughtUp := range map[string]bool{
		"1 2 3 4 2":       false,
		"1 2 3 4 2 3":     false,
		"1 2 4 2 3":       false,
		"1 2 3 4 2 3 4":   true,
		"1 2 4 2 3 4":     true,
		"1 2 4 3":         true,
		"1 2 3 2 4":       true,
		"1 2 3 4 2 3 4 3": false,
	} {
		t.Chdir(t.TempDir())
		source, _ := withCSNs("1", "2", "3", "4")
		remote, _ := withCSNs(strings.Fields(csns)...)
		if err := os.Mkdir("remote", 0o700); err != nil {
			t.Fatal(err)
		}
		for _, line := range []string{
			fmt.Sprintf("open %s; cutover A 0:%d", remote.Save(t, "remote"), len(remote.Bytes)),
			fmt.Sprintf("open %s; locate 0:%d in remote/aa replicat A", source.Save(t, "."), len(source.Bytes)),
		} {
			out, _ := typed(t, line, false)
			isOffered := strings.Contains(out, fmt.Sprint("EXTRBA ", len(remote.Bytes)))
			if isOffered != isCaughtUp {
				t.Errorf("%s: %s: got\n%s", csns, line, out)
			}
		}
	}
}

// The headers of the first files give their CSNs, so that only the last two need be read.
func TestARepeatAtTheEndIsSeenFromFilesAway(t *testing.T) {
	t.Chdir(t.TempDir())
	table := &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Key(trailtest.Integer("ID", 0))}}
	var b *trailtest.Builder
	for seqno, csn := range []string{"1", "2", "3", "4", "1"} {
		if b != nil {
			b.Roll()
			b.Save(t, ".")
		}
		b = trailtest.NewBuilder(trailtest.Release12, seqno)
		b.Add(trailtest.Record{Type: trail.Insert, Table: table, TransInd: trail.Only, CSN: csn, After: trailtest.Values(csn)})
	}
	b.Save(t, ".")
	expectWords(t, fmt.Sprintf("open aa; cutover A 4:%d", len(b.Bytes)), Success, `No command is offered.*being sent again`)
}

func TestCutoverLooksAheadAlsoPastChangesThatAreNotMapped(t *testing.T) {
	b, at := withCSNs("1", "2", "3", "2", "4")
	t.Chdir(t.TempDir())
	trailtest.WriteFile(t, "a.prm", []byte("REPLICAT A\nMAP X.Y, TARGET Z.Y;\n"))
	line := fmt.Sprintf("open %s; cutover A 0:%d, B 0:%d using a.prm", b.Save(t, "."), at[0], at[3])
	expectWords(t, line, Finding, `No command is offered.*came before the checkpoint too`)
}

func TestWhatBecameOfAnAbandonedTransaction(t *testing.T) {
	for _, c := range []struct{ next, pending, transaction string }{
		{"10", "by a restart\n", "again at 0:"},
		{"11", "was never sent again", "is lost"},
		{"9", "has not sent it again yet", "has not sent it again yet"},
	} {
		b, _ := withCSNs("8")
		cut := trailtest.Record{Type: trail.Insert, TransInd: trail.First, CSN: "10", Table: oneColumn, After: trailtest.Values("1")}
		start := b.Add(cut)
		b.Add(trailtest.Record{Type: trail.RestartAbend})
		cut.TransInd, cut.CSN = trail.Only, c.next
		b.Add(cut)
		t.Chdir(t.TempDir())
		open := "open " + b.Save(t, ".") + "; "
		expect(t, open+"pending", Finding, `2 changes in 2 transactions.*Abandoned +1 change more.*`+c.pending)
		expect(t, open+fmt.Sprint("transaction ", start), Success, `Incomplete .*`+strings.ReplaceAll(c.transaction, " ", `\s+`)+`.*0 changes in 1 record`)
		if out, _ := typed(t, open+"cutover A 0:0 as json", false); strings.Contains(out, "is lost") != (c.next == "11") {
			t.Errorf("with %s next: %s", c.next, out)
		}
		expect(t, open+"transactions as csv", Success, `,abandoned,0\r\n.*,committed,1\r\n`)
	}
}

var oneColumn = &trailtest.Table{Name: "S.ONE", Columns: []format.Column{trailtest.Key(trailtest.Number("ID"))}}

// The copy ends where RSALES stands, and the writer has gone on.
func TestAWritersPositionCountsInEveryForm(t *testing.T) {
	inCopyOfSamples(t)
	const newest = "dirdat/aa000000002"
	trailtest.WriteFile(t, newest, trailtest.ReadFile(t, newest)[:26598])
	const (
		reader = "REPLICAT RSALES Last Started 2026-03-02 09:00 Status STOPPED\n" +
			"Log Read Checkpoint File ./dirdat/aa000000002\n2026-03-02 11:43:11.000000 RBA 26598\n"
		extract = "EXTRACT EXTSALES Last Started 2026-03-02 09:00 Status STOPPED\n" +
			"Log Read Checkpoint Oracle Integrated Redo Logs\n2026-03-02 11:52:47\n"
		ofTrails = "Extract Trail: ./dirdat/zz\nExtract: EXTSALES\nSeqno: 90\nRBA: 1\nFile Size: 500M\n" +
			"Extract Trail: ./dirdat/aa\nSeqno Length: 9\nFlip Seqno Length: no\nExtract: EXTSALES\nSeqno: 2\nRBA: %d\nFile Size: 500M\n"
		sent = "EXTRACT EXTSALES (PID 4711)\nCurrent status: Recovery complete: At EOF\n" +
			"Current read position:\nSequence #: 51\nRBA: 9000\nTimestamp: 2026-03-02 11:52:47.000000\n" +
			"Current write position:\nSequence #: 2\nRBA: %d\nTimestamp: 2026-03-02 11:52:47.000000\nExtract Trail: ./dirdat/aa\n"
	)
	for _, form := range []string{ofTrails, sent} {
		for text, typed := range map[string]string{
			reader + extract + form: "",
			form + extract + reader: "",
			reader + form:           ", EXTSALES elsewhere",
		} {
			line := "open dirdat/aa; cutover from info.txt" + typed
			trailtest.WriteFile(t, "info.txt", fmt.Appendf(nil, text, 32682))
			expectWords(t, line, Failure, "EXTSALES has written up to 2:32682")
			trailtest.WriteFile(t, "info.txt", fmt.Appendf(nil, text, 26598))
			expectWords(t, line, Success, "Consumed Yes")
		}
	}
}

func TestCutoverNamesAFaultyFileBeforeItIsPurged(t *testing.T) {
	inCopyOfSamples(t)
	const middle = "dirdat/aa000000001"
	sound := trailtest.ReadFile(t, middle)
	trailtest.WriteFile(t, middle, sound[:44944])
	expectWords(t, "open dirdat/aa; cutover A 2:32682", Success, "aa000000001 has another size than its header says")
	trailtest.WriteFile(t, middle, asEarlyCopy(sound, 4351))
	expectWords(t, "open dirdat/aa; cutover A 2:32682", Failure, "Purge Cannot tell: .*never closed")
}

// The damage takes the definitions of the two changes between the checkpoints. RHR maps neither table.
func TestAChangeWithNoNameMayOrMayNotBeAReaders(t *testing.T) {
	inCopyOfSamples(t)
	zeroInSample(t, 6*4096, 4096)
	expectWords(t, "open dirdat/aa; cutover RHR 1:44414, RSALES 2:969 using dirprm/rsales.prm dirprm/rhr.prm", Failure,
		"No command is offered. RHR may have changes to apply first: changes between have lost their table's name")
}

// The open trail is a copy, and RB reads the live one under another folder's name.
func TestAReaderOfTheSameFilesElsewhereIsNotDropped(t *testing.T) {
	inCopyOfSamples(t)
	if err := os.CopyFS("trails", os.DirFS("dirdat")); err != nil {
		t.Fatal(err)
	}
	const shown = "REPLICAT %s Last Started 2026-03-02 09:00 Status STOPPED\nLog Read Checkpoint File %s\n2026-03-02 09:50:14.000000 RBA %d"
	saveText(t, fmt.Sprintf(shown, "RA", "./dirdat/aa000000002", 32682), fmt.Sprintf(shown, "RB", "./trails/aa000000000", 35774))
	expectWords(t, "open dirdat/aa; cutover from text", Failure, "Purge Cannot tell: RB may read this trail")
}
