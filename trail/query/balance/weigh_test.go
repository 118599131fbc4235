package balance

import (
	"context"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
)

func weighAll(ctx context.Context, t *testing.T, path string) ([]trail.Selection, *Sample) {
	t.Helper()
	tr := trailtest.Open(t, path)
	selections := []trail.Selection{{Trail: tr, From: tr.Start()}}
	sample, err := weigh(ctx, Question{Selections: selections, Request: Request{Uncoupled: true}}, Question{}.homeOf)
	if err != nil {
		t.Fatal(err)
	}
	return selections, sample
}

func TestPlansSplitOnlyTheTransactionsThatTheySay(t *testing.T) {
	g := trailtest.Temp(t, trailtest.Options{Form: trailtest.Release12, Seed: 8, Size: 600_000, FileSize: 20_000})
	sources, sample := weighAll(t.Context(), t, g.Prefix)
	for _, uncoupled := range []bool{false, true} {
		plan, err := makePlan(sample.Load, Request{Count: 8, Uncoupled: uncoupled})
		if err != nil {
			t.Fatal(err)
		}
		homes := map[string]string{}
		var byRanges int64
		for i, process := range plan.Processes {
			for _, share := range process.Shares {
				homes[share.Name] = fmt.Sprint(i)
				if share.Spread() {
					homes[share.Name] = ""
				}
				if share.Spread() && share.Range == 1 {
					byRanges += share.Transactions
				}
			}
		}
		// The model gives each change of a spread table a process of its own.
		var want int64
		var used map[string]bool
		for _, e := range g.Entries {
			if e.CSN != "" {
				used = map[string]bool{}
			}
			if e.Table == nil || !e.Type.IsChange() {
				continue
			}
			if home := homes[e.Table.Name]; home != "" {
				used[home] = true
			} else {
				used[e.String()] = true
			}
			if e.TransInd == trail.Last && len(used) > 1 {
				want++
			}
		}
		again, err := weigh(t.Context(), Question{Selections: sources}, plan.homes())
		if err != nil {
			t.Fatal(err)
		}
		if got := again.Splits; got != want || byRanges == 0 || (got == byRanges) == uncoupled {
			t.Errorf("uncoupled %v: %d splits, %v; the model has %d, and ranges account for %d", uncoupled, got, err, want, byRanges)
		}
	}
}

func TestSampleIsTheSameAtAnyChunkSizeAndLeavesOutAbandonedChanges(t *testing.T) {
	for seed, form := range trailtest.Forms() {
		g := trailtest.Temp(t, trailtest.Options{Form: form, Seed: uint64(seed), Size: 400_000, FileSize: 30_000, Abends: true})
		want, open, abandoned := map[string]int64{}, map[string]int64{}, 0
		for _, e := range g.Entries {
			if e.Type == trail.RestartAbend {
				abandoned += len(open)
				clear(open)
			} else if e.Type.IsChange() && e.Table != nil {
				open[e.Table.Name] += int64(e.DataLength)
			}
			if e.Type.IsChange() && e.TransInd >= trail.Last {
				for name, bytes := range open {
					want[name] += bytes
				}
				clear(open)
			}
		}
		_, whole := weighAll(t.Context(), t, g.Prefix)
		for _, table := range whole.Tables {
			if table.Bytes != want[table.Name] || abandoned == 0 {
				t.Errorf("%s: %s has %d bytes, want %d; %d abandoned", form.Release, table.Name, table.Bytes, want[table.Name], abandoned)
			}
		}
		for workers, bytes := range []int{200, 700, 5000} {
			if _, got := weighAll(trail.WithChunks(t.Context(), bytes, workers+1), t, g.Prefix); !reflect.DeepEqual(got, whole) {
				t.Errorf("%s: chunks of %d bytes give another sample", form.Release, bytes)
			}
		}
	}
}

// Workers learn at a time of their own that a table's keys no longer matter.
func TestCoupledTablesGiveOneSampleOnAnyNumberOfCores(t *testing.T) {
	g := trailtest.Temp(t, trailtest.Options{Form: trailtest.Release12, Seed: 2, Size: 400_000, FileSize: 30_000})
	q := Question{Selections: []trail.Selection{trail.All(trailtest.Open(t, g.Prefix))}}
	var samples []*Sample
	for workers, bytes := range []int{1 << 20, 200, 700, 5000} {
		sample, err := weigh(trail.WithChunks(t.Context(), bytes, workers+1), q, q.homeOf)
		samples = append(samples, sample)
		if err != nil || !reflect.DeepEqual(sample, samples[0]) {
			t.Errorf("chunks of %d bytes give another sample, or %v", bytes, err)
		}
	}
}

func TestOnlyAbandonedChangesOfTheStretchAreCounted(t *testing.T) {
	g := trailtest.Temp(t, trailtest.Options{Form: trailtest.Release12, Seed: 1, Size: 400_000, FileSize: 30_000, Abends: true})
	selections, whole := weighAll(t.Context(), t, g.Prefix)
	for _, e := range g.Entries {
		if e.Type == trail.RestartAbend {
			selections[0].From = trail.Between(e.Position)
		}
	}
	last, err := weigh(t.Context(), Question{Selections: selections}, Question{}.homeOf)
	if err != nil || whole.Coverage.Abandoned == 0 || last.Coverage.Abandoned != 0 || len(last.Tables) != len(whole.Tables) {
		t.Errorf("from the last restart on: %+v, %v; of all: %+v", last, err, whole.Coverage)
	}
}

func newTable(name string, keys ...int) *trailtest.Table {
	table := &trailtest.Table{Name: name, Columns: []format.Column{trailtest.Integer("ID", 0), trailtest.Varchar("V", 10)}}
	for _, key := range keys {
		table.Columns[key].Key = true
	}
	return table
}

var keyed = newTable("S.A", 0)

func change(table *trailtest.Table, kind trail.IOType, key int) trailtest.Record {
	return trailtest.Record{Type: kind, Table: table, TransInd: trail.Only, After: trailtest.Values(strconv.Itoa(key), "x")}
}

func inserts(table *trailtest.Table, n int) (records []trailtest.Record) {
	for i := range n {
		records = append(records, change(table, trail.Insert, i))
	}
	return records
}

func ddl(tags string) trailtest.Record {
	return trailtest.Record{Type: trail.DDL, TransInd: trail.Only, Data: []byte(tags)}
}

// One change among thousands is enough, which a sample would miss.
func TestWhatKeepsATableFromRanges(t *testing.T) {
	type records = []trailtest.Record
	one, two := trailtest.Values("1", "x"), trailtest.Values("2", "x")
	only := func(kind trail.IOType, before, after trailtest.Row) records {
		return records{{Type: kind, Table: keyed, TransInd: trail.Only, Before: before, After: after}}
	}
	halves := func(after trailtest.Row) records {
		return records{{Type: trail.Update, Table: keyed, Before: one}, {Type: trail.Update, Table: keyed, TransInd: trail.Last, After: after}}
	}
	var hot records
	for range 3001 {
		hot = append(hot, change(keyed, trail.FieldComp, 7))
	}
	for i, c := range []struct {
		want string
		odd  records
	}{
		{"", halves(one)},
		{"", halves(one)[:1]},
		{"", only(trail.UnifiedUpdate, one, trailtest.Row{{}, trailtest.Null})},
		{"", records{ddl(",B3='T',,B4='A',,B5='TABLE',,C1='truncate table t.a',")}},
		{"", hot[:2000]},
		{"mostly on one key", hot},
		{"key being updated", halves(two)},
		{"key being updated", only(trail.UnifiedUpdate, one, two)},
		{"key being updated", only(trail.PKUpdate, one, two)},
		{"NULL in its key", only(trail.Insert, nil, trailtest.Row{trailtest.Null})},
		{"NULL in its key", only(trail.Delete, trailtest.Row{trailtest.Null}, nil)},
		{"cannot be read", only(trail.FieldComp, nil, trailtest.Row{{}, trailtest.V("y")})},
		{"has no key", inserts(newTable("S.B"), 20)},
		{"not the same in all", inserts(newTable("S.A", 0, 1), 1)},
		{"truncated", only(trail.Truncate, nil, nil)},
		{"DDL", records{ddl(",B3='S',,B4='A',,B5='TABLE',,C1='truncate table a',")}},
		{"DDL", records{ddl(",B3='S',,B4='IX',,B5='INDEX',,C12='S',,C13='A',,C1='drop index ix',")}},
		{"DDL", records{ddl(",B3='S',,B4='OLD',,B5='TABLE',,C1='rename old to a',")}},
		{"DDL", records{ddl("alter table a add x int")}},
	} {
		_, sample := weighAll(t.Context(), t, trailtest.File(t, trailtest.Release12, append(inserts(keyed, 3000), c.odd...)...))
		changed := slices.DeleteFunc(sample.Tables, func(t *Table) bool { return t.onlyDDL })
		if got := changed[len(changed)-1].NoRanges; !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("case %d: got %q, want %q", i, got, c.want)
		}
	}
	if _, sample := weighAll(t.Context(), t, trailtest.File(t, trailtest.Release11, inserts(keyed, 20)...)); !strings.Contains(sample.Tables[0].NoRanges, "not known") {
		t.Errorf("with no definition: %q", sample.Tables[0].NoRanges)
	}
}

func parameters(t *testing.T, request Request, records ...[]trailtest.Record) string {
	t.Helper()
	_, sample := weighAll(t.Context(), t, trailtest.File(t, trailtest.Release12, slices.Concat(records...)...))
	plan, err := makePlan(sample.Load, request)
	if err != nil {
		t.Fatal(err)
	}
	text, _, err := plan.Parameters()
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestEachDDLStatementRunsOnce(t *testing.T) {
	got := parameters(t, Request{Count: 3, Target: Replicat}, inserts(keyed, 200), inserts(newTable("S.B", 0), 99), []trailtest.Record{
		{Type: trail.Truncate, Table: newTable("S.B", 0), TransInd: trail.Only}, ddl(",B3='T',,B4='NEW',,B5='TABLE',,C1='create table new (x int)',"),
	})
	want := `
-- Process 1 of 3: 2300 bytes, 100 changes
DDL INCLUDE MAPPED INCLUDE OTHER
MAP S.A, TARGET S.A, FILTER (@RANGE (1, 2, ID));
MAP T.NEW, TARGET T.NEW;

-- Process 2 of 3: 2300 bytes, 100 changes
DDL INCLUDE MAPPED &
  EXCLUDE OBJNAME S.A
MAP S.A, TARGET S.A, FILTER (@RANGE (2, 2, ID));

-- Process 3 of 3: 2277 bytes, 100 changes
DDL INCLUDE MAPPED
MAPEXCLUDE S.A
MAP S.*, TARGET S.*;
`
	if !strings.HasSuffix(got, want) {
		t.Errorf("got\n%s", got)
	}
}

func TestTruncatesWithNoDDLAreTurnedOn(t *testing.T) {
	got := parameters(t, Request{Count: 1, Target: Replicat}, inserts(keyed, 2), []trailtest.Record{{Type: trail.Truncate, Table: keyed, TransInd: trail.Only}})
	if !strings.HasSuffix(got, "changes\nGETTRUNCATES\nMAP S.*, TARGET S.*;\n") {
		t.Errorf("got\n%s", got)
	}
}

func TestEachCatalogHasItsOwnReplicats(t *testing.T) {
	records := slices.Concat(inserts(newTable("P.S.A"), 5), inserts(newTable("P.S.B"), 4), inserts(newTable("Q.S.A"), 1))
	selections, _ := weighAll(t.Context(), t, trailtest.File(t, trailtest.Release12, records...))
	for _, test := range []struct {
		request Request
		want    string
	}{
		{Request{Count: 2, Target: Replicat}, "MAP P.S.*, TARGET S.*;\n\n-- Process 2 of 2: 23 bytes, 1 change\nMAP Q.S.*, TARGET S.*;\n"},
		{Request{Count: 1, Target: Replicat}, "one pluggable database"},
		{Request{Count: 3, Target: Coordinated}, "one pluggable database"},
		{Request{Count: 1, Target: Extract}, "TABLE P.S.B;\nTABLE Q.S.A;\n"},
	} {
		result, err := Answer(t.Context(), Question{Selections: selections, Request: test.request})
		got := fmt.Sprint(err)
		if err == nil {
			got, _, _ = result.Plan.Parameters()
		}
		if !strings.Contains(got, test.want) {
			t.Errorf("%+v: got\n%s", test.request, got)
		}
	}
}

func TestSequencesAndHeartbeats(t *testing.T) {
	records := slices.Concat(inserts(keyed, 2), inserts(newTable("GG.GG_HEARTBEAT", 0), 9), inserts(newTable("S.GG_HEARTBEAT_SEED", 0), 9),
		inserts(newTable("APP.GG_HEARTBEAT_HISTORY", 0), 1),
		[]trailtest.Record{{Type: trail.SequenceOp, Table: newTable("S.SEQ"), TransInd: trail.Only, Data: []byte{1}}})
	for target, want := range map[Target]string{
		Extract:     "TABLE S.A;\nTABLE APP.GG_HEARTBEAT_HISTORY;\nSEQUENCE S.SEQ;\n",
		Replicat:    "MAP APP.*, TARGET APP.*;\nMAP S.*, TARGET S.*;\n",
		Coordinated: "MAP APP.*, TARGET APP.*, THREAD (1);\nMAP S.*, TARGET S.*, THREAD (1);\n",
	} {
		got := parameters(t, Request{Count: 1, Target: target}, records)
		if statements := regexp.MustCompile(`(?m)^(--.*)?\n`).ReplaceAllString(got, ""); statements != want {
			t.Errorf("got\n%s", got)
		}
	}
}

func TestCoordinatedReplicatHas500ThreadsAtMost(t *testing.T) {
	records := inserts(keyed, 3000)
	got := parameters(t, Request{Count: 600, Target: Coordinated}, records)
	if !strings.Contains(got, "MAXTHREADS 500\n") || !strings.Contains(got, "THREADRANGE (1-500, ID)") {
		t.Errorf("got\n%s", got)
	}
	_, sample := weighAll(t.Context(), t, trailtest.File(t, trailtest.Release12, records...))
	if _, err := makePlan(sample.Load, Request{Limit: 115, Target: Coordinated}); !strings.Contains(fmt.Sprint(err), "more than 500") {
		t.Errorf("a limit that takes 600 threads: %v", err)
	}
}
