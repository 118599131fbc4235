package transactions_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/query/transactions"
	"logdump/trail/trailtest"
)

var (
	open  = trailtest.Open
	table = &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Key(trailtest.Integer("ID", 0)), trailtest.Raw("BODY", 4000)}}
)

func insert(place trail.TransInd) trailtest.Record {
	return trailtest.Record{Type: trail.Insert, Table: table, TransInd: place, After: trailtest.Values("1", "")}
}

// committed is the model: the changes, less those that a restart abandoned.
func committed(entries []trailtest.Entry) (changes []trailtest.Entry) {
	open := 0
	for _, e := range entries {
		switch {
		case e.Type == trail.RestartAbend:
			changes, open = changes[:len(changes)-open], 0
		case e.Type.IsChange() && e.TransInd >= trail.Last:
			changes, open = append(changes, e), 0
		case e.Type.IsChange():
			changes, open = append(changes, e), open+1
		}
	}
	return changes
}

func TestListingAgreesWithAModelAtAnyChunkSize(t *testing.T) {
	g := trailtest.Temp(t, trailtest.Options{Form: trailtest.Release12, Seed: 5, Size: 60_000, FileSize: 4000})
	var want strings.Builder
	var start trail.Position
	var tables []string
	for _, e := range committed(g.Entries) {
		if e.CSN != "" {
			start, tables = e.Position, nil
		}
		if e.Table != nil && !slices.Contains(tables, e.Table.Name) {
			tables = append(tables, e.Table.Name)
		}
		if e.TransInd >= trail.Last && slices.Contains(tables, "SALES.ORDER_LINES") {
			fmt.Fprintln(&want, start, tables)
		}
	}
	for workers, size := range []int{1 << 20, 1500, 200} {
		tr := open(t, g.Prefix)
		selection := trail.All(tr)
		selection.Filter = trailtest.Taking(func(rec *trail.Record) bool { return rec.Name() == "SALES.ORDER_LINES" })
		var got strings.Builder
		_, err := transactions.Write(trail.WithChunks(t.Context(), size, 1+workers), selection, &got, func(out io.Writer) transactions.Visit {
			return func(s transactions.Summary) error {
				_, err := fmt.Fprintln(out, s.Start, s.Tables)
				return err
			}
		})
		if err != nil || got.String() != want.String() {
			t.Errorf("size %d: got %v and\n%s", size, err, got.String())
		}
	}
}

func pending(t *testing.T, path string, from trail.Position) *transactions.Pending {
	t.Helper()
	whole, err := open(t, path).Whole()
	if err != nil {
		t.Fatal(err)
	}
	p, err := transactions.FindPending(trail.WithChunks(t.Context(), 300+int(from.RBA), 3), whole, trail.At(from))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestPendingAgreesWithAModel(t *testing.T) {
	g := trailtest.Temp(t, trailtest.Options{Form: trailtest.Release19, Seed: 6, Size: 80_000, FileSize: 4000, Abends: true})
	random := rand.New(rand.NewPCG(1, 1))
	for range 60 {
		i := random.IntN(len(g.Entries))
		rest := committed(g.Entries[i:])
		next := g.Entries[i+slices.IndexFunc(g.Entries[i:], func(e trailtest.Entry) bool { return e.Type.IsChange() })]
		var bytes, count int64
		for n, e := range rest {
			bytes += int64(e.DataLength)
			if n == 0 || e.CSN != "" {
				count++
			}
		}
		from := g.Entries[i]
		p := pending(t, g.Paths[from.Seqno], from.Position)
		got := fmt.Sprint(p.Records, p.Bytes, p.Transactions.N, p.Inside != nil, p.More)
		if got != fmt.Sprint(len(rest), bytes, count, next.CSN == "", nil) {
			t.Fatalf("from %s: got %+v, want %d records, %d bytes, %d transactions", from.Position, p, len(rest), bytes, count)
		}
	}
}

func TestPendingIsNeverSureOfNothingWhereItCannotBe(t *testing.T) {
	for name, change := range map[string]func(b *trailtest.Builder, dir string){
		"sure":                func(*trailtest.Builder, string) {},
		"an unfinished tail":  func(b *trailtest.Builder, _ string) { b.Bytes = append(b.Bytes, 'G', 1) },
		"zero fill":           func(b *trailtest.Builder, _ string) { b.Bytes = append(b.Bytes, make([]byte, 512)...) },
		"the writer moved on": func(b *trailtest.Builder, _ string) { b.Roll() },
		"a resend to come": func(b *trailtest.Builder, _ string) {
			b.Add(insert(trail.First))
			b.Add(trailtest.Record{Type: trail.RestartAbend})
		},
		"a missing file":     func(b *trailtest.Builder, dir string) { trailtest.NewBuilder(b.Form, 2).Save(t, dir) },
		"an empty next file": func(_ *trailtest.Builder, dir string) { trailtest.WriteFile(t, dir+"/aa000001", nil) },
		"a packed next file": func(_ *trailtest.Builder, dir string) { trailtest.WriteFile(t, dir+"/aa000001.gz", nil) },
	} {
		b, dir := trailtest.NewBuilder(trailtest.Release11, 0), t.TempDir()
		b.Add(insert(trail.Only))
		end := trail.Position{RBA: int64(len(b.Bytes))}
		change(b, dir)
		p := pending(t, b.Save(t, dir), end)
		if sure := p.More == nil && p.Damaged == 0; p.Records != 0 || sure != (name == "sure") {
			t.Errorf("%s: got %+v", name, p)
		}
	}
}

func TestSkipIsOfferedOnlyWhereItLosesNothingElse(t *testing.T) {
	dir := t.TempDir()
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	innocent := trail.Position{RBA: b.Add(insert(trail.Only))}
	endOfFile := trail.Position{RBA: int64(len(b.Bytes))}
	b.Save(t, dir)
	trailtest.NewBuilder(trailtest.Release12, 1).Save(t, dir)
	b = trailtest.NewBuilder(trailtest.Release12, 2)
	at := func(place trail.TransInd) trail.Position {
		return trail.Position{Seqno: 2, RBA: b.Add(insert(place))}
	}
	start, middle, unended := at(trail.First), at(trail.Last), at(trail.First)
	b.Save(t, dir)

	safe := func(failed, checkpoint trail.Position) bool {
		tr := open(t, dir+"/aa")
		tx, err := transactions.Inspect(t.Context(), tr, trail.At(failed))
		if err != nil {
			t.Fatal(err)
		}
		skip, err := transactions.PlanSkip(t.Context(), tr, tx.Transaction, checkpoint)
		if err != nil {
			t.Fatal(err)
		}
		return skip.Safe()
	}
	got := []bool{safe(middle, start), safe(middle, endOfFile), safe(middle, innocent), safe(middle, middle), safe(unended, unended)}
	if err := os.Remove(dir + "/aa000000001"); err != nil {
		t.Fatal(err)
	}
	got = append(got, safe(middle, endOfFile))
	if !slices.Equal(got, []bool{true, true, false, false, false, false}) {
		t.Errorf("got %v", got)
	}
}

func TestLargestKeepsTheLargestInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	largest, all := transactions.Largest{N: 7}, []*trail.Transaction{}
	for i := range int64(500) {
		all = append(all, &trail.Transaction{Start: trail.Position{RBA: i}, Bytes: random.Int64N(100)})
		largest.Offer(transactions.Summary{Transaction: all[i]})
	}
	slices.SortStableFunc(all, func(a, b *trail.Transaction) int { return int(b.Bytes - a.Bytes) })
	if !slices.EqualFunc(largest.Sorted(), all[:7], func(got transactions.Summary, want *trail.Transaction) bool { return got.Start == want.Start }) {
		t.Errorf("got %v", largest.Sorted())
	}
}

func TestInspectCountsDDLBeforeTheCursor(t *testing.T) {
	table := &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Integer("ID", 0)}}
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	b.Add(trailtest.Record{Type: trail.DDL, TransInd: trail.First, Data: trailtest.DDL("S", "T", "CREATE", "create table t")})
	insert := b.Add(trailtest.Record{Type: trail.Insert, Table: table, TransInd: trail.Last, After: trailtest.Values("1")})
	tx, err := transactions.Inspect(t.Context(), trailtest.Open(t, b.Save(t, t.TempDir())), trail.At(trail.Position{RBA: insert}))
	if err != nil {
		t.Fatal(err)
	}
	if len(tx.Operations) != 1 || tx.Operations[0].Changes != 2 || tx.Operations[0].Of(trail.DDL).Changes != 1 {
		t.Errorf("got %+v", tx.Operations)
	}
}
