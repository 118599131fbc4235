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
		"not sent on yet":  {write(t, random, resent), write(t, random, resent[:20]), nil},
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

// rightPlace tries every place in the other trail. It returns the last one that divides the
// transactions of both trails as the reader's place does, or -1.
func rightPlace(source []transaction, at int, other []transaction) int {
	has := func(list []transaction, tx transaction) bool {
		return slices.ContainsFunc(list, func(s transaction) bool { return s.name() == tx.name() })
	}
	for place := len(other); place >= 0; place-- {
		repeats := slices.ContainsFunc(other[place:], func(tx transaction) bool { return has(source[:at], tx) })
		skips := slices.ContainsFunc(other[:place], func(tx transaction) bool { return has(source, tx) && !has(source[:at], tx) })
		if !repeats && !skips {
			return place
		}
	}
	return -1
}

func TestLocateAgreesWithAModel(t *testing.T) {
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 5))
		all := invent(random, 40)
		sent := withoutLocal(all)
		for range 3 {
			i := 1 + random.IntN(len(sent)-4)
			sent[i], sent[i+1] = sent[i+1], sent[i]
		}
		i := random.IntN(len(sent) - 6)
		sent = slices.Concat(sent[:i+3], sent[i:])
		if seed%2 == 1 {
			all, sent = sent, all
		}
		a, b := write(t, random, all), write(t, random, sent)
		for i := 1; i < len(all)-3; i++ {
			at := []trail.Position{a.starts[i], a.ends[i-1]}[random.IntN(2)]
			l, err := compare.Locate(trail.WithChunks(t.Context(), 700, 2), a.Trail, at, b.Trail)
			place := rightPlace(all, i, sent)
			if place < 0 && err == nil || place > 0 && (err != nil || l.Position != b.starts[place]) {
				t.Errorf("seed %d, transaction %d: got %v, %+v; want place %d", seed, i, err, l, place)
			}
		}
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

func TestLocateWhereTheOrderDiffersOrAStretchComesTwice(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	source := write(t, random, story("10 11 12.1 12.2 12.3 13 14 15 16 17"))
	const (
		otherOrder = "10 11 12.3 12.2 12.1 13 14 15 16 17"
		oneLate    = "10 11 12.1 12.2 12.3 14 15 16 13 17"
		sentAgain  = "10 11 12.1 12.2 12.3 13 14 15 13 14 15 16 17"
	)
	for _, c := range []struct {
		other          string
		from, want     int // places in each trail
		refusal        string
		twice, mayHave int64
	}{
		{other: otherOrder, from: 2, want: 2},
		{other: otherOrder, from: 3, refusal: "the order differs"},
		{other: oneLate, from: 5, want: 5},
		{other: oneLate, from: 7, refusal: "the order differs"},
		{other: sentAgain, from: 8, want: 11},
		{other: sentAgain, from: 2, want: 2, twice: 3},
		{other: sentAgain, from: 6, refusal: "more than once"},
		{other: "10 11 12.1 9 12.2", from: 1, want: 1, mayHave: 1},
	} {
		other := write(t, random, story(c.other))
		l, err := compare.Locate(t.Context(), source.Trail, source.starts[c.from], other.Trail)
		if c.refusal != "" {
			if err == nil || !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("%+v: got %v, %+v", c, err, l)
			}
			continue
		}
		if err != nil {
			t.Fatalf("%+v: %v", c, err)
		}
		got := fmt.Sprint(l.Position, l.Exact, l.Skipped.Transactions, l.Repeated.Transactions, l.MayRepeat.Transactions)
		if want := fmt.Sprint(other.starts[c.want], true, 0, c.twice, c.mayHave); got != want {
			t.Errorf("%+v: got %s, want %s", c, got, want)
		}
	}
}

func TestASecondCopyIsFoundWhereTheFirstTrailHasItLate(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	got, _, err := run(t, 500, write(t, random, story("10 12 11 13")), write(t, random, story("10 11 12 11 13")), nil)
	if err != nil || !slices.Equal(got, []string{"repeated 11/11"}) {
		t.Errorf("got %v, %q", err, got)
	}
}

func TestLocateAtTheEnds(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	all := invent(random, 12)
	for i := range all {
		all[i].csn = strconv.Itoa(100 + i/2)
	}
	whole, part := write(t, random, all), write(t, random, all[3:6])
	halfResent := write(t, random, slices.Concat(all[:8], all[3:5]))
	for name, c := range map[string]struct {
		source, other written
		at            trail.Position
		want          string
	}{
		"the end":                 {part, whole, part.ends[2], whole.ends[5].String()},
		"the start":               {part, whole, part.starts[0], whole.starts[3].String()},
		"before the other":        {whole, part, whole.starts[1], "it starts later"},
		"after the other":         {whole, part, whole.starts[8], "it ends earlier"},
		"inside a resend":         {halfResent, whole, halfResent.starts[9], whole.ends[7].String()},
		"after half a resend":     {halfResent, whole, halfResent.ends[9], whole.ends[7].String()},
		"the other lacks the end": {halfResent, part, halfResent.ends[9], "it ends earlier"},
	} {
		l, err := compare.Locate(t.Context(), c.source.Trail, c.at, c.other.Trail)
		got := fmt.Sprint(err)
		if err == nil {
			got = l.String()
		}
		if !strings.HasSuffix(got, c.want) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

// Large chunks are skimmed, and those of one transaction cannot be.
func TestLocateGivesTheSameAnswerAtAnyChunkSize(t *testing.T) {
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 8))
		all := invent(random, 300)
		for i := range all {
			all[i].csn = strconv.Itoa(100 + i*2/3)
		}
		again := 20 + random.IntN(250)
		late := 20 + random.IntN(250)
		sent := slices.Concat(all[:again+1+int(seed%3)], all[again:])
		sent[late], sent[late+20] = sent[late+20], sent[late]
		if seed >= 3 {
			all, sent = sent, all
		}
		a, b := write(t, random, all), write(t, random, sent)
		for _, i := range []int{5, again - 1, again + 1, again + 5, late + 1, late + 25, 295} {
			answer := func(size int) string {
				l, err := compare.Locate(trail.WithChunks(t.Context(), size, 2), a.Trail, a.starts[i], b.Trail)
				if err != nil {
					return err.Error()
				}
				return fmt.Sprint(l.Position, l.Exact, l.Skipped, l.Repeated, l.MayRepeat, l.Lost)
			}
			if got, want := answer(2500), answer(50); got != want {
				t.Errorf("seed %d, transaction %d:\n got %s\nwant %s", seed, i, got, want)
			}
		}
	}
}

func TestLocateRefusesAnUnrelatedTrail(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 9))
	source, other := write(t, random, story("10.1 12.1 14.1")), write(t, random, story("9.2 11.2 15.2 16.2"))
	if l, err := compare.Locate(t.Context(), source.Trail, source.starts[1], other.Trail); !errors.Is(err, compare.ErrNothingInCommon) {
		t.Errorf("got %v, %+v", err, l)
	}
}

func TestLocateCountsWhatItPassesOver(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	all := invent(random, 12)
	for i := range all {
		all[i].csn = strconv.Itoa(100 + i)
	}
	source, lossy := write(t, random, all), write(t, random, slices.Concat(all[:4], all[7:]))
	for i, at := range lossy.starts {
		l, err := compare.Locate(t.Context(), lossy.Trail, at, source.Trail)
		if err != nil || i != 4 && l.Skipped.Transactions != 0 || i == 4 && (l.Skipped.Transactions != 3 || l.Skipped.From != source.ends[3] || l.Position != source.starts[7]) {
			t.Errorf("transaction %d: got %v, %+v", i, err, l)
		}
	}
}

func TestLocateRefusesAPositionInsideATransaction(t *testing.T) {
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	b.Add(trailtest.Record{Type: trail.Insert, Table: tables[0], CSN: "5", After: trailtest.Values("1", "")})
	inside := b.Add(trailtest.Record{Type: trail.Insert, Table: tables[0], TransInd: trail.Last, After: trailtest.Values("2", "")})
	tr := trailtest.Open(t, b.Save(t, t.TempDir()))
	for rba, want := range map[int64]string{inside: "inside the transaction", inside + 1: "inside a record"} {
		if _, err := compare.Locate(t.Context(), tr, trail.Position{RBA: rba}, tr); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("at %d: got %v", rba, err)
		}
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
