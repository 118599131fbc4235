package export_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
	"logdump/trail/write/export"
	"logdump/trail/write/sql"
)

var (
	other  = &trailtest.Table{Name: "S.OTHER", Columns: notes.Columns}
	replay = script(sql.Options{Dialect: sql.Postgres})
	undo   = script(sql.Options{Dialect: sql.Postgres, Undo: true, CommitEach: true})
)

func onlyTable(s job, table *trailtest.Table) job {
	s.Filter = trailtest.Taking(func(rec *trail.Record) bool { return rec.Name() == table.Name })
	return s
}

func refusal(t *testing.T, write exporter, s job, want string) {
	t.Helper()
	var out strings.Builder
	if _, err := write(t.Context(), &out, s); err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 {
		t.Errorf("want %q, got %v after %q", want, err, out.String())
	}
}

// plannedTransaction is the model's view of a transaction: its changes by number.
type plannedTransaction struct {
	all, ofNotes []int
	ending       trail.Ending
}

// plannedTrail writes transactions of any size and ending over several files.
// Each change has the text "#n#", and some are updates in two records.
func plannedTrail(t *testing.T, random *rand.Rand) (job, []plannedTransaction) {
	dir, b, n := t.TempDir(), trailtest.NewBuilder(trailtest.Release19, 0), 0
	plan := make([]plannedTransaction, 25)
	for i := range plan {
		tx := &plan[i]
		tx.ending = []trail.Ending{trail.Abandon, trail.CutOff, trail.Commit}[min(random.IntN(10), 2)]
		var records []trailtest.Record
		for range 1 + random.IntN(1+random.IntN(30)) {
			n++
			rec := trailtest.Record{Type: trail.Insert, Table: other, TransInd: trail.Middle, After: trailtest.Values(strconv.Itoa(n), fmt.Sprintf("#%d#", n))}
			if tx.all = append(tx.all, n); random.IntN(8) == 0 {
				rec.Table, tx.ofNotes = notes, append(tx.ofNotes, n)
			}
			if random.IntN(3) == 0 {
				rec.Type = trail.Update
				records = append(records, trailtest.Record{Type: trail.Update, Table: rec.Table, TransInd: trail.Middle, Before: trailtest.Values(strconv.Itoa(n), "old")})
			}
			records = append(records, rec)
		}
		records[0].TransInd, records[0].CSN = trail.First, strconv.Itoa(i+1)
		if last := &records[len(records)-1]; tx.ending == trail.Commit {
			last.TransInd = map[trail.TransInd]trail.TransInd{trail.First: trail.Only, trail.Middle: trail.Last}[last.TransInd]
		} else if tx.ending == trail.Abandon {
			records[0].CSN = "" // or it would be lost, as it does not come again
			records = append(records, trailtest.Record{Type: trail.RestartAbend})
		}
		for _, rec := range records {
			b.Add(rec)
			if random.IntN(60) == 0 {
				b.Save(t, dir)
				b = trailtest.NewBuilder(b.Form, b.Seqno+1)
			}
		}
	}
	b.Save(t, dir)
	return selection(t, filepath.Join(dir, "aa")), plan
}

// expected returns the changes to export, the commits among them, and how many transactions are partial.
func expected(plan []plannedTransaction, s job, isScript bool) (numbers []int, commits, partial int64, isCut bool) {
	counted := int64(0)
	for _, tx := range plan {
		taken := tx.ofNotes
		if s.Whole && taken != nil {
			taken = tx.all
		}
		if taken == nil || tx.ending == trail.Abandon || s.Limit > 0 && counted >= s.Limit {
			continue
		}
		counted += int64(len(taken))
		if isScript && tx.ending != trail.Commit {
			continue
		}
		if s.Limit > 0 && counted >= s.Limit && !s.Whole {
			taken = taken[:int64(len(taken))-(counted-s.Limit)]
			isCut = taken[len(taken)-1] != tx.all[len(tx.all)-1]
		}
		if numbers, commits = append(numbers, taken...), commits+1; len(taken) < len(tx.all) {
			partial++
		}
	}
	return numbers, commits, partial, isCut
}

func TestEveryFormatFollowsTheModelAtAnyChunkSize(t *testing.T) {
	numbered := regexp.MustCompile(`#(\d+)#`)
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 3))
		s, plan := plannedTrail(t, random)
		s = onlyTable(s, notes)
		if s.Whole = seed%2 == 0; seed%4 >= 2 {
			s.Limit = 1 + random.Int64N(25)
		}
		tiny := []int{1, 300}[seed/4] // each with and without WHOLE and a limit
		for name, write := range map[string]exporter{"JSON": asJSON, "CSV": asCSV, "SQL": replay, "UNDO": undo} {
			if name == "CSV" {
				s.Renames = renames(t, "S.*", "S.BOTH")
			}
			isScript := name == "SQL" || name == "UNDO"
			want, commits, partial, isCut := expected(plan, s, isScript)
			if name == "UNDO" {
				slices.Reverse(want)
			}
			var first string
			for _, size := range []int{1 << 20, tiny, 1500} {
				var out strings.Builder
				outcome, err := write(trail.WithChunks(t.Context(), size, 1+size%7), &out, s)
				if all := fmt.Sprint(out.String(), err); first == "" {
					first = all
				} else if all != first {
					t.Fatalf("seed %d, %s: chunks of %d give\n%s\nnot\n%s", seed, name, size, all, first)
				}
				if isScript && isCut && err != nil && strings.Contains(err.Error(), "the stretch cuts") {
					continue
				}
				var got []int
				for _, match := range numbered.FindAllStringSubmatch(out.String(), -1) {
					n, _ := strconv.Atoi(match[1])
					got = append(got, n)
				}
				if err != nil || !slices.Equal(got, want) || isScript && (isCut || outcome.Partial != partial ||
					strings.Count(out.String(), "\nBEGIN;\n") != int(commits) || strings.Count(out.String(), "COMMIT;\n") != int(commits)) {
					t.Fatalf("seed %d, %s: %v: got %v, want %v in %d transactions, %d partial", seed, name, err, got, want, commits, partial)
				}
			}
			s.Renames = nil
		}
	}
}

func TestAPartialTransactionIsAnnounced(t *testing.T) {
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	b.Add(trailtest.Record{Type: trail.Insert, Table: other, After: trailtest.Values("1", "x")})
	second := b.Add(insert(trail.Last, "y"))
	s := onlyTable(selection(t, b.Save(t, t.TempDir())), notes)
	if out, o := run(t, undo, s); o.Partial != 1 || strings.Contains(out, "OTHER") {
		t.Errorf("got %s", out)
	}
	s.From = trail.At(trail.Position{RBA: second})
	refusal(t, undo, s, "the stretch cuts its transaction")
	s.Whole = true
	if out, o := run(t, undo, s); o.Partial != 0 || strings.Count(out, "DELETE") != 2 {
		t.Errorf("with WHOLE: %s", out)
	}
}

func TestAScriptRefusesACSNThatGoesBack(t *testing.T) {
	for transactions, want := range map[string]string{
		"1a 2b 3c 2b 3c 4d": "at #3 is a second copy of the one at #1",
		"5a 4b":             "at #1 comes after one with a higher CSN, at #0",
		"5a 5a":             "at #1",
		"5a 5b 5c 5b 5d":    "at #3",
		"5a 5b 6a 10c":      "",
	} {
		b := trailtest.NewBuilder(trailtest.Release12, 0)
		for i, tx := range strings.Fields(transactions) {
			rec := insert(trail.Only, "x")
			rec.CSN, rec.ID = tx[:len(tx)-1], tx[len(tx)-1:]
			want = strings.ReplaceAll(want, fmt.Sprint("#", i), fmt.Sprint("0:", b.Add(rec)))
		}
		for _, write := range []exporter{replay, undo} {
			if s := selection(t, b.Save(t, t.TempDir())); want != "" {
				refusal(t, write, s, want)
			} else if _, outcome := run(t, write, s); outcome.Changes != 4 {
				t.Errorf("%s: %+v", transactions, outcome)
			}
		}
	}
}

func TestJSONAndCSVCountWhatGoesBack(t *testing.T) {
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	var starts []int64
	for _, csn := range strings.Fields("1 2 3 2 3 4") {
		first := insert(trail.First, "x")
		first.CSN, first.ID = csn, "id"+csn
		starts = append(starts, b.Add(first))
		for range 2000 { // more than a chunk
			b.Add(insert(trail.Middle, strings.Repeat("x", 100)))
		}
		b.Add(insert(trail.Last, "x"))
	}
	for _, write := range []exporter{asJSON, asCSV} {
		if _, o := run(t, write, selection(t, b.Save(t, t.TempDir()))); o.Changes != 6*2002 || o.GoingBack.Changes != 2*2002 || o.GoingBack.First.RBA != starts[3] {
			t.Errorf("got %+v", o)
		}
	}
}

func TestTheCursorOnAnAfterImageTakesTheWholeUpdate(t *testing.T) {
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	b.Add(trailtest.Record{Type: trail.Update, Table: notes, Before: trailtest.Values("1", "old")})
	after := b.Add(trailtest.Record{Type: trail.Update, Table: notes, After: trailtest.Values("1", "new"), TransInd: trail.Last})
	s := selection(t, b.Save(t, t.TempDir()))
	s.From = trail.At(trail.Position{RBA: after})
	if out, outcome := run(t, asJSON, s); !strings.Contains(out, `"before":{"ID":1,"BODY":"old"},"after":{"ID":1,"BODY":"new"}`) || outcome.Cut != nil {
		t.Errorf("got %s%+v", out, outcome)
	}
	if out, _ := run(t, undo, s); !strings.Contains(out, `UPDATE "S"."NOTES" SET "BODY" = 'old' WHERE "ID" = 1 AND "BODY" = 'new';`) {
		t.Errorf("got %s", out)
	}
}

func TestOpenTransactionsAndUpsertsAreMarked(t *testing.T) {
	upsert := insert(trail.Only, "a")
	upsert.Type = trail.Upsert
	s := selection(t, trailtest.File(t, trailtest.Release19, upsert, insert(trail.First, "b")))
	out, _ := run(t, asJSON, s)
	if got := objects(t, out); got[0]["op_type"] != "I" || got[0]["upsert"] != true || got[0]["tx_state"] != nil || got[1]["upsert"] != nil || got[1]["tx_state"] != "open" {
		t.Errorf("got %s", out)
	}
	if out, _ = run(t, asCSV, s); !regexp.MustCompile(",data,tx_state\r\nI,.*,upsert,\r\nI,.*,,open\r\n$").MatchString(out) {
		t.Errorf("got %s", out)
	}
}

func renames(t *testing.T, pairs ...string) (list []export.Rename) {
	for pair := range slices.Chunk(pairs, 2) {
		r, err := export.NewRename(pair[0], func(name string) bool { ok, _ := filepath.Match(pair[0], name); return ok }, pair[1])
		if err != nil {
			t.Fatal(err)
		}
		list = append(list, r)
	}
	return list
}

func TestRename(t *testing.T) {
	for _, c := range [][3]string{
		{"S.T", "dw.*", "dw.T"}, {"PDB.S.T", "DW.OLD_*", "DW.OLD_T"}, {"PDB.S.T", "*.DW.*", "PDB.DW.T"}, {"S.T", "*.*.X", "S.X"},
		{`S."a.b"`, "DW.*", `DW."a.b"`}, {"S.T", `"x y".U`, "x y.U"}, {"S.T", "*", "T"},
	} {
		s := selection(t, trailtest.File(t, trailtest.Release12,
			trailtest.Record{Type: trail.Truncate, TransInd: trail.Only, Table: &trailtest.Table{Name: c[0], Columns: notes.Columns}}))
		s.Renames = renames(t, "*", c[1], "*", "NOT.THIS")
		if out, _ := run(t, asJSON, s); objects(t, out)[0]["table"] != c[2] {
			t.Errorf("%q: %s", c, out)
		}
	}
	for _, to := range []string{"", "A.", "A.B.C.D", "A.?", "A.**"} {
		if _, err := export.NewRename("*", nil, to); err == nil {
			t.Errorf("%q is taken", to)
		}
	}

	s := selection(t, trailtest.File(t, trailtest.Release12, insert(trail.Only, "x"),
		trailtest.Record{Type: trail.DDL, TransInd: trail.Only, Data: trailtest.DDL("S", "NOTES", "DROP", "DROP TABLE S.NOTES")}))
	s.Renames = renames(t, "S.*", "DW.*")
	refusal(t, replay, s, "names inside DDL cannot")
	s.Limit = 1
	if out, _ := run(t, replay, s); !strings.Contains(out, `INSERT INTO "DW"."NOTES"`) {
		t.Errorf("got %s", out)
	}
	s.Renames = renames(t, "SS.*", "DW.*")
	refusal(t, replay, s, "SS.* matches no table")

	// A pattern for a table that the filter leaves out is not a slip.
	s = onlyTable(selection(t, trailtest.File(t, trailtest.Release12, insert(trail.Only, "x"),
		trailtest.Record{Type: trail.Truncate, TransInd: trail.Only, Table: other})), notes)
	s.Renames = renames(t, "S.OTHER", "DW.*")
	if out, _ := run(t, replay, s); !strings.Contains(out, `INSERT INTO "S"."NOTES"`) {
		t.Errorf("got %s", out)
	}
}

func TestCSVFilesEqualTheCSVOfEachTable(t *testing.T) {
	files := map[string]string{
		"S.A": "S.A.csv", "S.a": "S.a~2.csv", "../../x": "%2E.%2F..%2Fx.csv", `S.b\c~2`: "S.b%5Cc%7E2.csv", "CON.T": "%43ON.T.csv", "-S.表": "%2DS.表.csv",
		strings.Repeat("n", 300): strings.Repeat("n", 200) + ".csv",
	}
	var tables []*trailtest.Table
	for name := range files {
		tables = append(tables, &trailtest.Table{Name: name, Columns: notes.Columns})
	}
	slices.SortFunc(tables, func(a, b *trailtest.Table) int { return strings.Compare(a.Name, b.Name) })
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	for i := range 2000 { // more than is held in memory
		b.Add(trailtest.Record{Type: trail.Insert, TransInd: trail.Only, Table: tables[i%len(tables)], After: trailtest.Values(strconv.Itoa(i), strings.Repeat("x", 4000))})
	}
	altered := &trailtest.Table{Name: "S.A", Columns: []format.Column{trailtest.Varchar("NEW", 9), notes.Columns[0]}}
	b.Add(trailtest.Record{Type: trail.Insert, TransInd: trail.Only, Table: altered, After: trailtest.Values("new", "5")})
	s, dir := selection(t, b.Save(t, t.TempDir())), t.TempDir()
	if _, err := export.CSVFiles(t.Context(), dir, s.Job, func([]string) error { return io.EOF }); err != io.EOF {
		t.Fatal(err)
	}
	if _, err := export.CSVFiles(t.Context(), dir, s.Job, func([]string) error { return nil }); err != nil {
		t.Fatal(err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != len(tables) {
		t.Errorf("got %v", entries)
	}
	for _, table := range tables {
		want, _ := run(t, asCSV, onlyTable(s, table))
		if got := string(trailtest.ReadFile(t, filepath.Join(dir, files[table.Name]))); got != want {
			t.Errorf("%s differs", table.Name)
		}
		if table.Name == "S.A" && (!strings.Contains(want, "xid,ID,BODY,NEW,null") || !strings.HasSuffix(want, ",5,,new,,BODY,,\r\n")) {
			t.Errorf("the altered table ends with %q", want[len(want)-60:])
		}
	}
}
