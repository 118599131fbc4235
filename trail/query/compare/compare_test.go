package compare_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/query/compare"
	"logdump/trail/trailtest"
	"logdump/trail/txn"
)

var (
	columns = []format.Column{trailtest.Key(trailtest.Integer("ID", 0)), trailtest.Varchar("BODY", 40)}
	tables  = []*trailtest.Table{{Name: "S.A", Columns: columns}, {Name: "S.B", Columns: columns}, {Name: "LOCAL.C", Columns: columns}}
)

type change struct {
	table         *trailtest.Table
	before, after trailtest.Row
}

type transaction struct {
	csn, id string
	changes []change
}

func (tx transaction) name() string { return tx.csn + "/" + tx.id }

func invent(random *rand.Rand, n int) (all []transaction) {
	csn := 100
	for i := range n {
		csn += random.IntN(3) // so that some are shared
		tx := transaction{csn: strconv.Itoa(csn), id: strconv.Itoa(i)}
		if i > 0 && random.IntN(25) == 0 {
			tx.csn = strconv.Itoa(csn - 1 - random.IntN(9))
		}
		for range 1 + random.IntN(5) {
			id := strconv.Itoa(random.IntN(99))
			c := change{tables[random.IntN(3)], trailtest.Values(id, "old"), trailtest.Values(id, "new")}
			if n := random.IntN(3); n == 0 {
				c.before = nil
			} else if n == 1 {
				c.after = nil
			}
			tx.changes = append(tx.changes, c)
		}
		all = append(all, tx)
	}
	return all
}

// written is a trail, with the start and the end of each of its transactions.
type written struct {
	*trail.Trail
	starts, ends []trail.Position
}

// write is a writer with its own file cuts, byte order, form of update and restarts.
func write(t *testing.T, random *rand.Rand, all []transaction) (w written) {
	form, halves, dir := trailtest.Forms()[1+random.IntN(2)], random.IntN(2) == 0, t.TempDir()
	b := trailtest.NewBuilder(form, 1+random.IntN(5))
	add := func(records []trailtest.Record) (start trail.Position) {
		for i, rec := range records {
			if random.IntN(40) == 0 {
				b.Save(t, dir)
				b = trailtest.NewBuilder(form, b.Seqno+1)
			}
			if at := (trail.Position{Seqno: b.Seqno, RBA: b.Add(rec)}); i == 0 {
				start = at
			}
		}
		return start
	}
	for _, tx := range all {
		var records []trailtest.Record
		for _, c := range tx.changes {
			rec := trailtest.Record{Type: trail.UnifiedUpdate, Table: c.table, TransInd: trail.Middle, Before: c.before, After: c.after}
			switch {
			case c.before == nil:
				rec.Type = trail.Insert
			case c.after == nil:
				rec.Type = trail.Delete
			case halves:
				records = append(records, trailtest.Record{Type: trail.FieldComp, Table: c.table, TransInd: trail.Middle, Before: c.before})
				rec.Type, rec.Before = trail.FieldComp, nil
			}
			records = append(records, rec)
		}
		records[len(records)-1].TransInd = trail.Last
		records[0].CSN, records[0].ID, records[0].TransInd = tx.csn, tx.id, map[bool]trail.TransInd{true: trail.Only, false: trail.First}[len(records) == 1]
		if len(records) > 1 && random.IntN(12) == 0 {
			add(append(slices.Clone(records[:len(records)-1]), trailtest.Record{Type: trail.RestartAbend}))
		}
		w.starts = append(w.starts, add(records))
		w.ends = append(w.ends, trail.Position{Seqno: b.Seqno, RBA: int64(len(b.Bytes))})
	}
	b.Save(t, dir)
	w.Trail = trailtest.Open(t, filepath.Join(dir, "aa"))
	return w
}

func withoutLocal(all []transaction) (passed []transaction) {
	for _, tx := range all {
		if tx.changes = slices.DeleteFunc(slices.Clone(tx.changes), func(c change) bool { return c.table == tables[2] }); len(tx.changes) > 0 {
			passed = append(passed, tx)
		}
	}
	return passed
}

// plant returns what a faulty pump writes, and the differences. It leaves the first and the last few alone.
func plant(random *rand.Rand, all []transaction, faults int) (sent []transaction, want []string) {
	var late []transaction
	for i, tx := range all {
		switch n := random.IntN(100); {
		case n >= faults || i < 2 || i >= len(all)-2:
		case n%6 == 0:
			want = append(want, "missing "+tx.name())
			continue
		case n%6 == 1:
			late = append(late, tx)
			continue
		case n%6 == 2:
			late, want = append(late, tx), append(want, "repeated "+tx.name())
		case n%6 == 3:
			other := transaction{strconv.Itoa(max(number(tx.csn), number(all[0].csn)+10)), "x" + tx.id, tx.changes}
			sent, want = append(sent, other), append(want, "extra "+other.name())
		case n%6 == 4 && len(tx.changes) > 1:
			tx.changes, want = tx.changes[1:], append(want, "different "+tx.name())
		default:
			tx.changes, want = slices.Clone(tx.changes), append(want, "different "+tx.name())
			if c := &tx.changes[random.IntN(len(tx.changes))]; c.before != nil && (c.after == nil || n%2 == 0) {
				c.before = trailtest.Row{c.before[0], trailtest.Null}
			} else {
				c.after = trailtest.Values(c.after[0].Text, "New")
			}
		}
		if sent = append(sent, tx); random.IntN(15) == 0 || i == len(all)-1 {
			sent, late = append(sent, late...), nil
		}
	}
	return sent, want
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func run(t *testing.T, size int, a, b written, filter trail.Filter) (found []string, result *compare.Result, err error) {
	selection := func(w written) trail.Selection { return trail.Selection{Trail: w.Trail, Filter: filter} }
	result, err = compare.Comparison{
		First: selection(a), Second: selection(b),
		Report: func(d *compare.Difference) error {
			if d.First != nil && !slices.Contains(a.starts, d.First.Start) || d.Second != nil && !slices.Contains(b.starts, d.Second.Start) {
				t.Errorf("no such positions: %+v and %+v", d.First, d.Second)
			}
			if !d.ByAbsentTables {
				found = append(found, fmt.Sprint(d.Kind, " ", d.Transaction().CSN(), "/", d.Transaction().ID()))
			}
			return nil
		},
	}.Run(trail.WithChunks(t.Context(), size, 2))
	return found, result, err
}

func TestEachPlantedDifferenceIsFoundAndNoOther(t *testing.T) {
	notLocal := trailtest.Taking(func(rec *trail.Record) bool { return rec.Name() != tables[2].Name })
	for seed := range uint64(48) {
		random := rand.New(rand.NewPCG(seed, 4))
		all := invent(random, 90)
		passed, filter := all, trail.Filter(nil)
		if seed%3 > 0 {
			passed = withoutLocal(all)
		}
		if seed%3 == 1 {
			filter = notLocal
		}
		purged, behind := random.IntN(2)*random.IntN(9), random.IntN(2)*random.IntN(9)
		sent, want := plant(random, passed[purged:len(passed)-behind], int(seed%4)*8)
		if purged == 0 && seed%2 == 0 { // the first trail is purged further
			sent = append([]transaction{{"7", "old", sent[0].changes}}, sent...)
		}
		a, b := write(t, random, all), write(t, random, sent)
		got, result, err := run(t, 1<<20, a, b, filter)
		if err != nil || !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) || len(result.Undecided) > 0 {
			t.Fatalf("seed %d: %v, %+v\n got %q\nwant %q", seed, err, result, got, want)
		}
		if (len(result.AbsentTables) > 0) != (seed%3 == 2) || seed%3 < 2 && result.Later[0] != int64(behind) {
			t.Errorf("seed %d: %d behind, and got %+v", seed, behind, result)
		}
		if small, _, err := run(t, 400, a, b, filter); err != nil || !slices.Equal(small, got) {
			t.Errorf("seed %d, in small chunks: %v, %q", seed, err, small)
		}
	}
}

func TestTheOrderOfTransactionsIsNoDifference(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	all := invent(random, 400)
	lost, altered := all[100], transaction{all[200].csn, all[200].id, all[0].changes}
	sent := slices.Concat(all[:100], all[101:200], []transaction{altered}, all[201:])
	random.Shuffle(len(sent)-2, func(i, j int) { sent[i+1], sent[j+1] = sent[j+1], sent[i+1] })
	a, b := write(t, random, all), write(t, random, sent)
	for _, size := range []int{300, 1 << 20} {
		got, result, err := run(t, size, a, b, nil)
		slices.Sort(got)
		if err != nil || !slices.Equal(got, []string{"different " + altered.name(), "missing " + lost.name()}) || result.Compared != 399 {
			t.Errorf("got %v, %q, %+v", err, got, result)
		}
	}
}

func TestRepeatsAreFoundInEitherTrail(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	all := invent(random, 30)
	once, resent := write(t, random, all), slices.Concat(all[:20], all[18:])
	want := []string{"repeated " + all[18].name(), "repeated " + all[19].name()}
	for name, c := range map[string]struct {
		a, b written
		want []string
	}{
		"in the second":    {once, write(t, random, resent), want},
		"in the first":     {write(t, random, resent), once, want},
		"at the first end": {write(t, random, resent[:22]), once, want},
		"in both":          {write(t, random, resent), write(t, random, resent), nil},
		"not sent on yet":  {write(t, random, resent), write(t, random, resent[:20]), want},
	} {
		if got, _, err := run(t, 500, c.a, c.b, nil); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, %q", name, err, got)
		}
	}
}

func TestWhatCannotBeTold(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	all := invent(random, 60)
	strangers := slices.Clone(all)
	for i := range strangers {
		strangers[i].id += "x"
	}
	for name, pair := range map[string][2][]transaction{"apart": {all[:20], all[40:]}, "reversed": {all[40:], all[:20]}, "strangers": {all, strangers}, "empty": {all, nil}} {
		if got, _, err := run(t, 500, write(t, random, pair[0]), write(t, random, pair[1]), nil); !errors.Is(err, compare.ErrNothingInCommon) || got != nil {
			t.Errorf("%s: got %v, %q", name, err, got)
		}
	}
	a, b := write(t, random, all), write(t, random, all)
	path, _ := a.Path(a.starts[30].Seqno)
	data := trailtest.ReadFile(t, path)
	data[a.starts[30].RBA] = 0
	trailtest.WriteFile(t, path, data)
	if got, result, err := run(t, 500, a, b, nil); err != nil || got != nil || result.Coverage.Damaged != 1 || len(result.Undecided) != 1 {
		t.Errorf("with damage: got %v, %q, %+v", err, got, result)
	}
}

// story makes a transaction of each word, which is its CSN and, after a dot, its id.
func story(words string) (all []transaction) {
	for word := range strings.FieldsSeq(words) {
		csn, _, _ := strings.Cut(word, ".")
		all = append(all, transaction{csn, word, []change{{table: tables[0], after: trailtest.Values("1", "")}}})
	}
	return all
}

func TestASecondCopyIsFoundWhereTheFirstTrailHasItLate(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	got, _, err := run(t, 500, write(t, random, story("10 12 11 13")), write(t, random, story("10 11 12 11 13")), nil)
	if err != nil || !slices.Equal(got, []string{"repeated 11/11"}) {
		t.Errorf("got %v, %q", err, got)
	}
}

func TestTooManyTransactionsOutOfOrderCannotBeTold(t *testing.T) {
	const limit = 200_000
	// Each is below the one before it, so that no stretch of the late ones is in order.
	falling := func(from, to int) (w written) {
		b := trailtest.NewBuilder(trailtest.Release12, 1)
		rec := trailtest.Record{Type: trail.Insert, Table: tables[0], TransInd: trail.Only, ID: "1", After: trailtest.Values("1", "")}
		for csn := from; csn >= to; csn-- {
			rec.CSN = strconv.Itoa(csn)
			w.starts = append(w.starts, trail.Position{Seqno: 1, RBA: b.Add(rec)})
		}
		w.Trail = trailtest.Open(t, b.Save(t, t.TempDir()))
		return w
	}
	const highest = 2 * limit
	long, short := falling(highest, highest-limit-10), falling(highest+1, highest-1)

	// Whether the long trail has the short one's first transaction cannot be told.
	found, result, err := run(t, 1<<20, short, long, nil)
	if err != nil || found != nil || result.Undecided[txn.ErrTooManyLate.Error()] != 1 {
		t.Errorf("compare: got %v, %d differences, %v", err, len(found), result.Undecided)
	}
	l, err := compare.Locate(t.Context(), long.Trail, long.starts[1], short.Trail)
	if !errors.Is(err, txn.ErrTooManyLate) {
		t.Errorf("locate: got %v, %+v", err, l)
	}
}
