package commands

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
)

var (
	abendTable = &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Key(trailtest.Number("ID"))}}
	otherTable = &trailtest.Table{Name: "S.OTHER", Columns: abendTable.Columns}
)

// saveText writes the file "text".
func saveText(t *testing.T, lines ...string) {
	t.Helper()
	trailtest.WriteFile(t, "text", []byte(strings.Join(lines, "\n")+"\n"))
}

// saveAbend writes a report of a database error in S.T, with two repositionings and the last record read. The last two are left out if 0.
func saveAbend(t *testing.T, code, seqno int, first, second, read int64) {
	t.Helper()
	lines := []string{
		fmt.Sprintf("WARNING OGG-01003 Repositioning to rba %d in seqno %d.", first, seqno),
		fmt.Sprintf("WARNING OGG-01154 SQL error %d mapping S.T to D.T.", code),
		fmt.Sprintf("WARNING OGG-01003 Repositioning to rba %d in seqno %d.", second, seqno),
		"ERROR OGG-01296 Error mapping from S.T to D.T.",
	}
	if second == 0 {
		lines = slices.Delete(lines, 2, 3)
	}
	if read > 0 {
		lines = append(lines, "Last log location read:", "  FILE: ./aa000000000", fmt.Sprint("  SEQNO: ", seqno), fmt.Sprint("  RBA: ", read))
	}
	saveText(t, lines...)
}

// expectDiagnosis matches the answer as one line, so that a pattern need not know where it is wrapped.
func expectDiagnosis(t *testing.T, pattern string) {
	t.Helper()
	out, status := typed(t, "open aa; diagnose text", false)
	want := Success
	if strings.Contains(pattern, "lies outside") { // the clues disagree
		want = Failure
	}
	if status != want || !regexp.MustCompile(pattern).MatchString(strings.Join(strings.Fields(out), " ")) {
		t.Errorf("want %q, got status %d and\n%s", pattern, status, out)
	}
}

func TestDiagnoseWeighsAllPositions(t *testing.T) {
	t.Chdir(t.TempDir())
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	remove := func(table *trailtest.Table, ind trail.TransInd, id string) int64 {
		return b.Add(trailtest.Record{Type: trail.Delete, TransInd: ind, Table: table, Before: trailtest.Values(id)})
	}
	start, before := remove(otherTable, trail.Only, "1"), remove(otherTable, trail.Only, "2")
	a, aEnd := remove(abendTable, trail.First, "1"), remove(otherTable, trail.Last, "3")
	b1, b2, _ := remove(abendTable, trail.First, "2"), remove(abendTable, trail.Middle, "3"), remove(abendTable, trail.Last, "4")
	for range 1000 {
		remove(otherTable, trail.Only, "4")
	}
	remove(abendTable, trail.Only, "5")
	far := remove(abendTable, trail.Only, "6")
	b.Save(t, ".")
	one := fmt.Sprintf(`the transaction at 0:%d\. One change there fits.* START REPLICAT`, a)
	for name, c := range map[string]struct {
		first, second, read int64
		want                string
	}{
		"tried singly":           {start, a, 0, one},
		"read is the rollback's": {start, a, a, one},
		"read on":                {start, a, b2, fmt.Sprintf(`Cannot tell which change failed: the last record read, 0:%d, lies outside`, b2)},
		"read too little":        {start, a, before, `Cannot tell which change failed: .* lies outside`},
		"the group's first":      {a, a, 0, one},
		"read no further":        {a, a, aEnd, one},
		"read a candidate":       {b1, b1, b2, fmt.Sprintf(`3 changes there fit the messages\. \S+ \S+ Delete Len \d+ RBA %d `, b2)},
		"a group":                {start, 0, 0, fmt.Sprintf(`4 changes there fit the messages, in 2 transactions from 0:%d on`, a)},
		"a group, read on":       {a, 0, b1, fmt.Sprintf(` on\. \S+ \S+ Delete Len \d+ RBA %d `, b1)},
		"a group, read none":     {start, 0, before, `4 changes there fit`},
		"a group of over 1,000":  {a, 0, far, fmt.Sprintf(`6 changes there fit the messages, in 4 transactions from 0:%d on\. \S+ \S+ Delete Len \d+ RBA %d `, a, far)},
	} {
		t.Run(name, func(t *testing.T) {
			saveAbend(t, 1403, 0, c.first, c.second, c.read)
			expectDiagnosis(t, c.want)
		})
	}
}

func TestDiagnoseProvesThatATransactionCameTwice(t *testing.T) {
	insert := func(ind trail.TransInd, csn, id string) trailtest.Record {
		return trailtest.Record{Type: trail.Insert, TransInd: ind, Table: abendTable, After: trailtest.Values("1"), CSN: csn, ID: id}
	}
	update := trailtest.Record{Type: trail.UnifiedUpdate, TransInd: trail.Only, Table: abendTable, Before: trailtest.Values("1"), After: trailtest.Values("1"), CSN: "11", ID: "1.2"}
	whole := insert(trail.Only, "10", "1.1")
	for name, c := range map[string]struct {
		files  []trailtest.Record // one in each; the last fails
		proved bool
	}{
		"same CSN and id":     {[]trailtest.Record{whole, whole}, true},
		"updated in between":  {[]trailtest.Record{whole, update, update, update, whole}, true},
		"another id":          {[]trailtest.Record{insert(trail.Only, "10", "1.9"), whole}, false},
		"another CSN":         {[]trailtest.Record{insert(trail.Only, "9", "1.1"), whole}, false},
		"no id":               {[]trailtest.Record{insert(trail.Only, "10", ""), insert(trail.Only, "10", "")}, false},
		"no CSN":              {[]trailtest.Record{insert(trail.Only, "", "1.1"), insert(trail.Only, "", "1.1")}, false},
		"first never commits": {[]trailtest.Record{insert(trail.First, "10", "1.1"), whole}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			var at []int64
			for seqno, rec := range c.files {
				b := trailtest.NewBuilder(trailtest.Release12, seqno)
				at = append(at, b.Add(rec))
				b.Save(t, ".")
			}
			last := len(at) - 1
			saveAbend(t, 1, last, at[last], at[last], 0)
			if !c.proved {
				expectDiagnosis(t, `may have come twice`)
				return
			}
			expectDiagnosis(t, fmt.Sprintf(`came twice: the one at 0:%d has the same CSN and id\. Leave the target alone.* VERIFY shows a stretch that came twice`, at[0]))
			expect(t, fmt.Sprintf("open aa; transaction %[1]d:%[2]d checkpoint %[1]d:%[2]d", last, at[last]), Success, `This is a second copy of the transaction`)
		})
	}
}

func TestDiagnoseAllowsForAnotherUniqueIndex(t *testing.T) {
	t.Chdir(t.TempDir())
	table := &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Key(trailtest.Number("ID")), trailtest.Varchar("V", 9)}}
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	b.Add(trailtest.Record{Type: trail.Insert, TransInd: trail.Only, Table: table, After: trailtest.Values("1", "a")})
	at := b.Add(trailtest.Record{Type: trail.UnifiedUpdate, TransInd: trail.First, Table: table, Before: trailtest.Values("1", "a"), After: trailtest.Values("1", "b")})
	b.Add(trailtest.Record{Type: trail.Insert, TransInd: trail.Last, Table: table, After: trailtest.Values("2", "c")})
	b.Save(t, ".")
	for statement, want := range map[string]string{
		`, SQL <UPDATE "D"."T" SET "V" = :a1>`: `One change there fits [^/]*\S+ \S+ GGSUnifiedUpdate.*another unique index\..*Find the target's other row that clashes`,
		`, SQL <INSERT INTO "D"."T">`:          `One change there fits the messages\. \S+ \S+ Insert`,
		"":                                     `1 update there could clash on another unique index\. \S+ \S+ Insert`,
	} {
		back := fmt.Sprintf("WARNING OGG-01003 Repositioning to rba %d in seqno 0.", at)
		saveText(t, back, "WARNING OGG-01154 SQL error 1 mapping S.T to D.T OCI Error ORA-00001: unique constraint (D.U) violated"+statement+".",
			back, "ERROR OGG-01296 Error mapping from S.T to D.T.")
		expectDiagnosis(t, want)
	}
}

func TestDiagnoseMeasuresAValueAsTheTargetDoes(t *testing.T) {
	t.Chdir(t.TempDir())
	table := &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Key(trailtest.Number("ID")), trailtest.NVarchar("CITY", 40)}}
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	insert := func(city string) int64 {
		return b.Add(trailtest.Record{Type: trail.Insert, TransInd: trail.Only, Table: table, After: trailtest.Values("1", city)})
	}
	tokyo, saoPaulo := insert("東京"), insert("São Paulo") // of 4 and 18 bytes in the trail
	b.Save(t, ".")
	only := func(rba int64) string {
		return fmt.Sprintf(`One change there fits the messages, in 1 transaction from 0:%d on`, rba)
	}
	for actual, want := range map[int]string{
		6:  only(tokyo),
		9:  only(saoPaulo),
		10: only(saoPaulo),
		18: only(saoPaulo),
		7:  `2 changes there come closest.* But none is of a kind`,
	} {
		saveText(t, fmt.Sprintf("WARNING OGG-01003 Repositioning to rba %d in seqno 0.", tokyo),
			fmt.Sprintf(`WARNING OGG-01154 SQL error 12899 mapping S.T to D.T ORA-12899: value too large for column "D"."T"."CITY" (actual: %d, maximum: 5).`, actual),
			"ERROR OGG-01296 Error mapping from S.T to D.T.")
		expectDiagnosis(t, want)
	}
}

func TestDiagnoseDoesNotBlameARowForAnotherStatementsError(t *testing.T) {
	t.Chdir(t.TempDir())
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	at := b.Add(trailtest.Record{Type: trail.Delete, TransInd: trail.Only, Table: abendTable, Before: trailtest.Values("1")})
	b.Save(t, ".")
	for _, reason := range []string{
		"ORA-01403: no data found",
		"ORA-00001: unique constraint (D.AUDIT_PK) violated",
		`ORA-01400: cannot insert NULL into ("D"."AUDIT"."WHO")`,
	} {
		back := fmt.Sprintf("WARNING OGG-01003 Repositioning to rba %d in seqno 0.", at)
		saveText(t, back, "WARNING OGG-01154 Error mapping S.T to D.T OCI Error "+reason,
			`ORA-06512: at "D.TRG", line 4`, `ORA-04088: error during execution of trigger 'D.TRG', SQL <DELETE FROM "D"."T">.`,
			back, "ERROR OGG-01296 Error mapping from S.T to D.T.")
		expectDiagnosis(t, `a change could not be applied to D\.T\..* trigger .*One change there fits.*Fix the target or the mapping`)
	}
	for _, reason := range []string{
		`ORA-26786: A row with key ("ID") = (1) exists but has conflicting column(s) "A" in table D.T`,
		"ORA-00604: error occurred at recursive SQL level 1",
	} {
		back := fmt.Sprintf("WARNING OGG-01003 Repositioning to rba %d in seqno 0.", at)
		saveText(t, back, "WARNING OGG-01154 SQL error 1403 mapping S.T to D.T OCI Error "+reason, "ORA-01403: no data found",
			back, "ERROR OGG-01296 Error mapping from S.T to D.T.")
		expectDiagnosis(t, `a change could not be applied to D\.T\..*`+reason[:9]+`.*Fix the target or the mapping`)
	}
}

func TestDiagnoseDoesNotBringBackADeletedRow(t *testing.T) {
	inCopyOfSamples(t)
	table := &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Key(trailtest.Varchar("ID", 9))}}
	b, gone := trailtest.NewBuilder(trailtest.Release12, 0), trailtest.Record{Type: trail.Delete, TransInd: trail.Only, Table: table, Before: trailtest.Values("a; b")}
	b.Add(gone)
	saveText(t, "OCI Error ORA-01403: no data found", fmt.Sprintf("Operation failed at seqno 0 rba %d.", b.Add(gone)), "Problem replicating S.T to D.T")
	b.Save(t, ".")
	expect(t, "open aa; diagnose text", Success, `'a; b' was deleted at.*Leave the target alone.*COMPARE`)
	saveText(t, "OCI Error ORA-00001: unique constraint", "Operation failed at seqno 0 rba 0.", "Problem replicating S.T to D.T", "Process Abending : 2026-03-02 10:00:00")
	expect(t, "open aa; diagnose text", Success, `Fix the target or the mapping`) // a delete makes no duplicate
}

func TestDiagnoseCannotTellWhereTheCluesDisagree(t *testing.T) {
	inCopyOfSamples(t)
	entry := func(day, prefix, values string) string {
		return fmt.Sprintf("Current time: %s 10:05:11\nDiscarded record from action ABEND on error 1403\nAborting transaction on ./dirdat/%s beginning at seqno 1 rba 4684\n"+
			"  error at seqno 1 rba 5432\nProblem replicating SALES.ORDERS to DW.ORDERS\n*\n%s\n*\n", day, prefix, values)
	}
	const tooLong = " 10:00:00  ERROR   OGG-01163  Bad column length (23) specified for column NOTE in table SALES.ORDERS, maximum allowable length is 22."
	for text, doubt := range map[string]string{
		entry("2026-03-02", "aa", "ORDER_ID = 1002\nSTATUS = LOST"):              "",
		entry("2026-03-02", "aa", "ORDER_ID = 1002.0"):                           "",
		entry("2026-03-02", "aa", "ID = 5"):                                      "",
		entry("2026-03-02", "aa", "ORDER_ID = 5"):                                "has another key",
		entry("2026-03-02", "zz", "ORDER_ID = 1002"):                             "about another trail",
		entry("2026-02-27", "aa", "ORDER_ID = 1002"):                             "committed after the failure",
		"2026-02-27" + tooLong:                                                   "committed after the failure",
		"2026-03-02 10:00:00  INFO    OGG-00996  REPLICAT R started.\nBus error": `the text ends in "Bus error"`,
	} {
		saveText(t, text)
		out, status := typed(t, "open dirdat/aa; diagnose text", false)
		out = strings.Join(strings.Fields(out), " ")
		isSure := doubt == ""
		if (status == Success) != isSure || strings.Contains(out, "Put the row back") != isSure || !strings.Contains(out, doubt) {
			t.Errorf("status %d for\n%s\n%s", status, text, out)
		}
	}
}

func TestDiagnoseLeavesOutWhatCameAfterTheFailure(t *testing.T) {
	inCopyOfSamples(t)
	const all = "1:19452 1:24292 1:24834 1:25748 2:22250 2:26998" // at 10:18, 10:32, 10:35, 10:40, 11:35 and 11:45 UTC
	for when, want := range map[string]struct {
		status     Status
		candidates string
	}{
		"2026-03-02T10:20:00.100+0000": {Success, "1:19452"},
		"2026-03-02T10:15:00.100+0000": {Success, "1:19452"}, // clocks differ a little
		"2026-03-02T05:50:00.100-0500": {Success, "1:19452 1:24292 1:24834 1:25748"},
		"2026-03-02T10:20:00.100+0100": {Failure, all},
		"2026-03-02 10:20:00":          {Success, all},
		"2026-03-01 22:20:00":          {Success, "1:19452"}, // in any zone
	} {
		saveText(t, when+"  WARNING OGG-01003  Repositioning to rba 18774 in seqno 1.",
			when+"  WARNING OGG-01154  SQL error 1403 mapping SALES.ORDERS to DW.ORDERS, SQL <UPDATE x>.",
			when+"  ERROR   OGG-01296  Error mapping from SALES.ORDERS to DW.ORDERS.")
		if status, _, candidates := answerOf(t, "text"); status != want.status || strings.Join(candidates, " ") != want.candidates {
			t.Errorf("%s: status %d with %v", when, status, candidates)
		}
	}
}

func TestDiagnoseFitsOneScreen(t *testing.T) {
	inCopyOfSamples(t)
	if out, _ := typed(t, "diagnose dirrpt/RSALES.rpt", false); strings.Count(out, "\n") > 23 {
		t.Error(out)
	}
}

// answerOf returns the status of DIAGNOSE on the sample trail, its cause and its candidates.
func answerOf(t *testing.T, path string) (status Status, cause string, candidates []string) {
	t.Helper()
	out, status := typed(t, "open dirdat/aa; diagnose "+path+" as csv", false)
	if _, row, found := strings.Cut(out, "candidates\r\n"); found {
		cells := strings.Split(row[:strings.Index(row, "\r\n")], ",")
		cause, candidates = cells[2], strings.Fields(cells[7])
	}
	return status, cause, candidates
}

// ordersWithNoNote is where EXPORT JSON shows such inserts in the sample.
const ordersWithNoNote = "0:5265 0:6020 0:14603 0:15458 0:18533 0:26141 0:34066 0:41276 0:43109 0:43796 0:44775 " +
	"1:16205 1:18774 1:23228 1:23763 1:26122 1:31290 1:32515 1:34883 1:35874 1:38824 1:39740 1:40429 " +
	"2:4754 2:12164 2:13788 2:16316 2:19848 2:21375 2:23025 2:30370"

func TestDiagnoseOnTheReferenceTexts(t *testing.T) {
	folder := trailtest.Shared(t, "texts/reports")
	inCopyOfSamples(t)
	for name, want := range map[string]struct {
		status            Status
		cause, candidates string
		says              string
	}{
		"release-23":    {Success, "missing_row", "1:5432", "No data found"},
		"coordinated":   {Success, "missing_row", "1:5432", "No data found"},
		"warnings-only": {Success, "missing_row", "1:5432", "no ERROR line"},
		"integrated":    {Success, "missing_row", "1:24834", "ORA-01403"},
		"last-read":     {Failure, "other", "1:5432 1:6043", "PARALLELISM 1"},
		"java-handler":  {Failure, "other", "1:5432 1:6043", "its own log, in dirrpt"},
		"sql-verb":      {Success, "other", "1:19452 1:24292 1:24834 1:25748 2:22250 2:26998", "ORA-26945"},
		"null-column":   {Success, "null_column", ordersWithNoNote, "NOTE must not be NULL"},
		"no-code":       {Failure, "duplicate_row", "", "already in PDB1.CRM.CUSTOMERS"},
		"discarded-ddl": {Success, "ddl", "1:25553", "ORA-00942"},
		"two-discards":  {Failure, "missing_row", "", "ORA-01403"},
		"initial-load":  {Success, "other", "", "does not exist in target database"},
		"distribution":  {Success, "other", "", "Connection timed out"},
		"pump-length":   {Success, "column_length", "2:26598 2:32288", "PASSTHRU"},
		"file-size":     {Failure, "bad_record", "", "finds no fault"},
	} {
		path := filepath.Join(folder, name+".txt")
		status, cause, candidates := answerOf(t, path)
		out, _ := typed(t, "open dirdat/aa; diagnose "+path, false)
		got := want
		got.status, got.cause, got.candidates = status, cause, strings.Join(candidates, " ")
		if got != want || !strings.Contains(strings.Join(strings.Fields(out), " "), want.says) {
			t.Errorf("%s: got %v, want %v\n%s", name, got, want, out)
		}
	}
	file := trailtest.ReadFile(t, "dirdat/aa000000001")
	trailtest.WriteFile(t, "dirdat/aa000000001", append(file, file[4351:4524]...))
	expect(t, "open dirdat/aa; diagnose "+filepath.Join(folder, "file-size.txt"), Success, "173 bytes longer than its header says")
}

// logLine is a message in its parts, each of which may be lost.
type logLine struct{ time, severity, code, writer, words string }

// garble changes a message as a release that is not known, or a careless paste, might.
func garble(r *rand.Rand, m *logLine) {
	words := strings.Fields(m.words)
	i := r.IntN(len(words))
	switch r.IntN(9) {
	case 0:
		m.time = ""
	case 1:
		m.severity = ""
	case 2:
		m.code = ""
	case 3:
		*m = logLine{words: m.words}
	case 4:
		m.code = "OGG-30001"
	case 5:
		m.words = "Something new has happened here."
	case 6:
		m.words = strings.Join(slices.Insert(words, i, "Now"), " ")
	default:
		if i < len(words)-1 {
			words[i] = "Something"
		}
		m.words = strings.Join(words, " ")
	}
}

// Whatever becomes of the messages, a status of 0 comes with the change that failed.
func TestDiagnoseNeverDismissesAFailure(t *testing.T) {
	inCopyOfSamples(t)
	const (
		grouped  = "WARNING 01004 Canceled grouped transaction on table DW.ORDERS. Database error 1403, (No data found)."
		toGroup  = "WARNING 01003 Repositioning to rba 4684 in seqno 1."
		missing  = "WARNING 01154 SQL error 1403 mapping SALES.ORDERS to DW.ORDERS No data found."
		toSingle = "WARNING 01003 Repositioning to rba 5432 in seqno 1."
		mapping  = "ERROR 01296 Error mapping from SALES.ORDERS to DW.ORDERS."
		abending = "ERROR 01668 PROCESS ABENDING."
		network  = "WARNING 01223 TCP/IP error 111 (Connection refused), retrying."
	)
	failures := []struct {
		change   string
		messages []string
	}{
		{"1:5432", []string{grouped, toGroup, missing, toSingle, mapping, abending}},
		{"1:5432", []string{grouped, toGroup, missing, toSingle}},
		{"1:5432", []string{network, missing, toSingle, mapping, abending, "ERROR 06004 Coordinated Replicat thread R002 exited unexpectedly.", abending}},
		{"1:24834", []string{"WARNING 02544 Unhandled error (ORA-01403: no data found) while processing the record at SEQNO 1, RBA 24834 in Integrated mode.", missing, mapping}},
		{"2:26598", []string{network, "ERROR 01163 Bad column length (23) specified for column NOTE in table SALES.ORDERS, maximum allowable length is 22.", abending}},
		{"1:5432", []string{"ERROR 02191 Incompatible record 101 in ./dirdat/aa000000001, rba 5,433 when getting trail header."}},
		{"1:5432", []string{mapping}},
	}
	r := rand.New(rand.NewPCG(22, 1))
	right := 0
	for range 700 {
		failure := failures[r.IntN(len(failures))]
		writer := []string{"", "Oracle GoldenGate Delivery for Oracle, r.prm:"}[r.IntN(2)]
		var lines []string
		if r.IntN(2) == 0 {
			lines = append(lines, "2026-03-02 09:00:00  INFO  OGG-00996  "+writer+"  REPLICAT R started.")
		}
		for _, message := range failure.messages {
			parts := strings.SplitN(message, " ", 3)
			m := logLine{"2026-03-02 10:05:11", parts[0], "OGG-" + parts[1], writer, parts[2]}
			for r.IntN(5) < 2 {
				garble(r, &m)
			}
			lines = append(lines, strings.Join([]string{m.time, m.severity, m.code, m.writer, m.words}, "  "))
		}
		saveText(t, lines...)
		status, _, candidates := answerOf(t, "text")
		switch {
		case status == Success && slices.Contains(candidates, failure.change):
			right++
		case status != Failure:
			t.Errorf("status %d with %v, want %s:\n%s", status, candidates, failure.change, strings.Join(lines, "\n"))
		}
	}
	if right < 350 {
		t.Errorf("only %d answers were right; the rest could not tell", right)
	}
}

func TestDiagnosePointsOutAChangeThatLacksItsKey(t *testing.T) {
	t.Chdir(t.TempDir())
	table := &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Key(trailtest.Number("ID")), trailtest.Varchar("V", 9)}}
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	start := b.Add(trailtest.Record{Type: trail.FieldComp, TransInd: trail.First, Table: table, After: trailtest.Values("1", "a")})
	for range 6 {
		b.Add(trailtest.Record{Type: trail.FieldComp, TransInd: trail.Middle, Table: table, After: trailtest.Values("2", "b")})
	}
	keyless := b.Add(trailtest.Record{Type: trail.FieldComp, TransInd: trail.Last, Table: table, After: append(trailtest.Row{{}}, trailtest.Values("c")...)})
	b.Save(t, ".")
	saveAbend(t, 1403, 0, start, start, 0)
	expectDiagnosis(t, fmt.Sprintf(`transaction at 0:%d\. 8 changes there fit the messages\. \S+ \S+ FieldComp Len \d+ RBA %d [^/]* This change lacks its key`, start, keyless))
}

// The sample has two notes of 23 bytes, committed at 11:45:30 and 11:52:47. Replicat may have been set past the first.
func TestDiagnoseFindsEveryValueThatFitsUpToTheFailure(t *testing.T) {
	inCopyOfSamples(t)
	for clock, want := range map[string]string{"11:45:31": "2:26598", "11:52:49": "2:26598 2:32288"} {
		saveText(t, "2026-03-02T"+clock+".000+0000 ERROR OGG-01163 Oracle GoldenGate Delivery for Oracle, ra.prm: "+
			"Bad column length (23) specified for column NOTE in table SALES.ORDERS, maximum allowable length is 22.")
		status, _, candidates := answerOf(t, "text")
		if got := strings.Join(candidates, " "); status != Success || got != want {
			t.Errorf("at %s: got status %d and %s, want %s", clock, status, got, want)
		}
	}
}

func TestDiagnoseOffersNoSkipWhereTheChangeIsNotToBlame(t *testing.T) {
	inCopyOfSamples(t)
	for said, meaning := range map[string]string{
		"1653 mapping SALES.ORDERS to DW.ORDERS ORA-01653: unable to extend table DW.ORDERS by 8192 in tablespace DW.": "has run out of space",
		"60 mapping SALES.ORDERS to DW.ORDERS ORA-00060: deadlock detected while waiting for resource.":                "in a deadlock",
	} {
		saveText(t, "WARNING OGG-01003 Repositioning to rba 5432 in seqno 1.",
			"WARNING OGG-01154 SQL error "+said,
			"ERROR OGG-01296 Error mapping from SALES.ORDERS to DW.ORDERS.")
		status, _, candidates := answerOf(t, "text")
		if status != Success || len(candidates) > 0 {
			t.Errorf("got status %d and the candidates %v", status, candidates)
		}
		expectWords(t, "open dirdat/aa; diagnose text", Success, meaning+".*does not come from the trail")
	}
}

// The update at 1:5432 is of a row that is there, and 1:8121 is the next insert.
func TestDiagnoseTakesAnyOperationWhereTheParametersConvertIt(t *testing.T) {
	inCopyOfSamples(t)
	const both, insert = "1:5432 1:8121", "1:8121"
	for parameters, want := range map[string]string{
		"INSERTALLRECORDS": both,
		"IGNOREDELETES":    both,
		"map sales.orders, target dw.orders, insertallrecords; -- history": both,
		strings.Repeat("MAP S.T, TARGET D.T;\n", 200) + "INSERTUPDATES":    both,
		"-- INSERTALLRECORDS\nNOHANDLECOLLISIONS":                          insert,
	} {
		saveText(t, "REPLICAT R1", parameters,
			`WARNING OGG-01004 Aborted grouped transaction on DW.ORDERS, Database error 1 (ORA-00001: unique constraint (DW.PK) violated, SQL <INSERT INTO "DW"."ORDERS">).`,
			"WARNING OGG-01003 Repositioning to rba 5432 in seqno 1.",
			"ERROR OGG-01296 Error mapping from SALES.ORDERS to DW.ORDERS.",
			"Reading ./dirdat/aa000000001, current RBA 8121, 0 records")
		if _, _, candidates := answerOf(t, "text"); strings.Join(candidates, " ") != want {
			t.Errorf("with %.40q: got %v, want %s", parameters, candidates, want)
		}
	}
}

func TestDiagnoseClaimsNoTroubleFromAParameterFile(t *testing.T) {
	inCopyOfSamples(t)
	expect(t, "open dirdat/aa; diagnose dirprm/rsales.prm", Failure, `RSALES may have reported trouble`)
}

func TestEachGroupThatFailsHasItsOwnRepositionings(t *testing.T) {
	inCopyOfSamples(t)
	saveText(t, "WARNING OGG-01004 Aborted grouped transaction on DW.ORDERS, Database error 60 (ORA-00060 deadlock).",
		"WARNING OGG-01003 Repositioning to rba 5432 in seqno 1.",
		"WARNING OGG-01004 Aborted grouped transaction on DW.ORDERS, Database error 1403 (No data found).",
		"WARNING OGG-01003 Repositioning to rba 19452 in seqno 1.",
		"ERROR OGG-01296 Error mapping from SALES.ORDERS to DW.ORDERS.")
	expectWords(t, "open dirdat/aa; diagnose text", Success, "a group of transactions that starts at 1:19452")
}

// The product at 0:34291 is "Filter papers", which has 13 bytes.
func TestDiagnoseAllowsForWhatTheTargetGetsBesidesTheTrail(t *testing.T) {
	inCopyOfSamples(t)
	saveText(t, "REPLICAT R1", "MAP SALES.ORDER_LINES, TARGET DW.L, COLMAP (USEDEFAULTS,", "  PRODUCT = @STRCAT(PRODUCT, '-EU'));",
		`WARNING OGG-01004 Aborted grouped transaction on DW.L, Database error 12899 (ORA-12899: value too large for column "DW"."L"."PRODUCT" (actual: 16, maximum: 15)).`,
		"WARNING OGG-01003 Repositioning to rba 34066 in seqno 0.",
		"ERROR OGG-01296 Error mapping from SALES.ORDER_LINES to DW.L.")
	if _, _, candidates := answerOf(t, "text"); !slices.Contains(candidates, "0:34291") {
		t.Errorf("got the candidates %v", candidates)
	}
	saveText(t, "WARNING OGG-01003 Repositioning to rba 6020 in seqno 0.",
		`WARNING OGG-01154 SQL error 1400 mapping SALES.ORDERS to DW.ORDERS ORA-01400: cannot insert NULL into ("DW"."ORDERS"."REGION").`,
		"WARNING OGG-01003 Repositioning to rba 6020 in seqno 0.",
		"ERROR OGG-01296 Error mapping from SALES.ORDERS to DW.ORDERS.")
	expectWords(t, "open dirdat/aa; diagnose text", Success, "One change there fits the messages.*give it a value with COLMAP")
}

func TestAGroupIsAsLargeAsTheReportSays(t *testing.T) {
	b, at := withCSNs(slices.Repeat([]string{"1"}, 1500)...)
	t.Chdir(t.TempDir())
	b.Save(t, ".")
	for parameter, want := range map[string]string{
		"GROUPTRANSOPS 1200":    `1200 changes there .* If GROUPTRANSOPS is over 1200,`,
		"-- GROUPTRANSOPS 1200": `1000 changes there .* If GROUPTRANSOPS is over 1000,`,
		"GROUPTRANSOPS 5000":    `1500 changes there [^I]*Insert`,
	} {
		saveText(t, "REPLICAT R1", parameter,
			"WARNING OGG-01004 Aborted grouped transaction on D.T, Database error 1 ().",
			fmt.Sprintf("WARNING OGG-01003 Repositioning to rba %d in seqno 0.", at[0]),
			"ERROR OGG-01296 Error mapping from S.T to D.T.")
		expectWords(t, "open aa; diagnose text", Success, want)
	}
}

// Order 1001 is inserted at 0:5265, and updated at 0:6852.
func TestARowThatWasRolledBackIsNotToBePutBack(t *testing.T) {
	inCopyOfSamples(t)
	for first, want := range map[string]string{
		"5265": "inserted at 0:5265.* Replicat may apply it again.*Fix the target or the mapping",
		"6020": "inserted at 0:5265.* So the target never got the row.*Put the row back",
	} {
		saveText(t, "WARNING OGG-01003 Repositioning to rba "+first+" in seqno 0.",
			"WARNING OGG-01154 SQL error 1403 mapping SALES.ORDERS to DW.ORDERS No data found.",
			"WARNING OGG-01003 Repositioning to rba 6852 in seqno 0.",
			"ERROR OGG-01296 Error mapping from SALES.ORDERS to DW.ORDERS.")
		expectWords(t, "open dirdat/aa; diagnose text", Success, want)
	}
}

func TestWhatManagerSaysOfAGroupCountsForThatGroup(t *testing.T) {
	inCopyOfSamples(t)
	const started = "2026-03-02T09:00:01.104+0000 INFO OGG-00996 Oracle GoldenGate Delivery for Oracle, rx.prm: REPLICAT RX started."
	byManager := func(severity, words string) string {
		return "2026-03-02T11:58:00.000+0000 " + severity + " OGG-00946 Oracle GoldenGate Manager for Oracle, mgr.prm: " + words
	}
	for _, said := range []string{byManager("INFO", "REPLICAT RX abended."), byManager("ERROR", "REPLICAT RX abended."), byManager("ERROR", "Cannot restart REPLICAT RX again.")} {
		saveText(t, started, said)
		expectWords(t, "open dirdat/aa; diagnose text replicat RX", Failure, "RX .*at 2026-03-02 11:58:00")
	}
	saveText(t, string(trailtest.ReadFile(t, "dirrpt/ggserr.log")), byManager("ERROR", "REPLICAT RX abended."))
	if out, _ := typed(t, "open dirdat/aa; diagnose text", false); !regexp.MustCompile(`Also abended: .*RX`).MatchString(out) {
		t.Errorf("RX is not named in\n%s", out)
	}
}

func TestDiagnoseDoesNotBlameARowThatMayBeSound(t *testing.T) {
	inCopyOfSamples(t)
	report := string(trailtest.ReadFile(t, "dirrpt/RSALES.rpt"))
	edit := func(pairs ...string) { saveText(t, strings.NewReplacer(pairs...).Replace(report)) }
	const line = "open dirdat/aa; diagnose text"

	edit("error 1403", "error 1", "No data found", `ORA-00001: unique constraint (DW.UK) violated, SQL <UPDATE "DW"."ORDERS" SET "STATUS" = :a0>`)
	expectWords(t, line, Success, "This update keeps its key.*Find the target's other row")
	edit("TARGET DW.*", "TARGET DW.*, COMPARECOLS (ON UPDATE ALL)")
	expectWords(t, line, Success, "could not be applied to DW.ORDERS.*Fix the target or the mapping")

	zeroInSample(t, 6100, 40)
	edit("ORDERS", "PAYMENTS", "error 1403", "error 1400", "No data found", `ORA-01400: cannot insert NULL into ("DW"."PAYMENTS"."AMOUNT")`)
	expectWords(t, line, Failure, "the change at 1:6043 cannot be decoded")
}

// The transactions from 0:34066 on insert an order, and then delete one.
func TestAForeignKeyErrorRulesOutAnOperation(t *testing.T) {
	inCopyOfSamples(t)
	for code, want := range map[string]string{"02292": "0:35774", "02291": "0:34066"} {
		saveText(t, "WARNING OGG-01004 Aborted grouped transaction on DW.ORDERS, ORA-"+code+": integrity constraint (DW.FK) violated.",
			"WARNING OGG-01003 Repositioning to rba 34066 in seqno 0.",
			"ERROR OGG-01296 Error mapping from SALES.ORDERS to DW.ORDERS.")
		_, _, candidates := answerOf(t, "text")
		if candidates[0] != want || slices.Contains(candidates, "0:35774") != (code == "02292") {
			t.Errorf("ORA-%s: got %v", code, candidates)
		}
	}
}
