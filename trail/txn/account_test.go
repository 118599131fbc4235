package txn_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
	"logdump/trail/txn"
)

var table = &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Key(trailtest.Integer("ID", 0))}}

type name struct{ csn, id int }

// sent is one transaction as the model's writer put it in the trail.
type sent struct {
	name
	abandoned bool
	start     trail.Position
}

func invent(random *rand.Rand) (all []sent) {
	csn := 100
	for id := range 70 {
		csn += random.IntN(3)
		tx := name{csn, id}
		switch n := random.IntN(20); {
		case n == 0:
			tx.csn -= 1 + random.IntN(30)
		case n == 1 && id > 0: // a stretch is sent again
			from := random.IntN(len(all))
			all = append(all, all[from:min(from+1+random.IntN(4), len(all))]...)
		case n == 2:
			all = append(all, sent{name: tx, abandoned: true})
			continue
		case n == 3 && id > 0:
			tx = all[random.IntN(len(all))].name
		case n < 7:
			all = append(all, sent{name: tx, abandoned: true})
		}
		all = append(all, sent{name: tx})
	}
	return append(all, sent{name: name{csn + 1, 0}, abandoned: true})
}

// write gives bounds only to the headers whose CSNs are in order, as a real writer's are.
func write(t *testing.T, random *rand.Rand, all []sent) *trail.Trail {
	dir := t.TempDir()
	b := trailtest.NewBuilder(trailtest.Release12, 3)
	var csns []int
	add := func(rec trailtest.Record) trail.Position {
		if random.IntN(15) == 0 {
			if slices.IsSorted(csns) {
				b.Roll()
			} else {
				b.RollWithoutBounds()
			}
			b.Save(t, dir)
			b, csns = trailtest.NewBuilder(b.Form, b.Seqno+1), nil
		}
		return trail.Position{Seqno: b.Seqno, RBA: b.Add(rec)}
	}
	for i := range all {
		tx := &all[i]
		rec := trailtest.Record{Type: trail.Insert, Table: table, TransInd: trail.Middle, After: trailtest.Values("1")}
		first := rec
		first.TransInd, first.CSN, first.ID = trail.First, strconv.Itoa(tx.csn), strconv.Itoa(tx.id)
		tx.start = add(first)
		csns = append(csns, tx.csn)
		for range random.IntN(4) {
			add(rec)
		}
		rec.TransInd = trail.Last
		if tx.abandoned {
			rec = trailtest.Record{Type: trail.RestartAbend}
		}
		add(rec)
	}
	b.Save(t, dir)
	return trailtest.Open(t, filepath.Join(dir, "aa"))
}

// fateOf goes by the definitions, with all of the trail in memory.
func fateOf(all []sent, i int) (txn.Fate, trail.Position) {
	tx := all[i]
	first := slices.IndexFunc(all, func(s sent) bool { return s.name == tx.name && !s.abandoned })
	isHigher := func(s sent) bool { return s.csn > tx.csn && !s.abandoned }
	if tx.abandoned {
		if first >= 0 {
			return txn.SentAgain, all[first].start
		}
		if next := slices.IndexFunc(all[i:], isHigher); next >= 0 {
			return txn.Lost, all[i+next].start
		}
		return txn.Awaited, trail.Position{}
	}
	if first < i {
		return txn.SecondCopy, all[first].start
	}
	higher := slices.DeleteFunc(slices.Clone(all[:i]), func(s sent) bool { return !isHigher(s) })
	if len(higher) > 0 {
		return txn.Late, slices.MaxFunc(higher, func(a, b sent) int { return a.csn - b.csn }).start
	}
	return txn.Whole, trail.Position{}
}

func TestFatesAgreeWithAModelFromAnyStart(t *testing.T) {
	seen := map[txn.Fate]bool{}
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 1))
		all := invent(random)
		tr := write(t, random, all)
		var want []string
		for i := range all {
			fate, other := fateOf(all, i)
			want = append(want, fmt.Sprint(all[i].start, fate, other))
			seen[fate] = true
		}
		for _, from := range []int{0, random.IntN(len(all)), random.IntN(len(all))} {
			ctx := trail.WithChunks(t.Context(), []int{100, 900, 1 << 20}[random.IntN(3)], 2)
			scan := trail.Scan{Trail: tr, From: trail.Between(all[from].start), Need: []trail.Need{trail.NeedChanges, trail.NeedOutcomes}[seed%2]}
			var got []string
			_, err := txn.Walk(ctx, scan, func(c *trail.Chunk, entries txn.Entries) error {
				for i, e := range entries {
					if part := &c.Parts[i]; part.Closes {
						got = append(got, fmt.Sprint(part.Start, e.Fate, e.Other))
					}
				}
				return nil
			})
			if err != nil || !slices.Equal(got, want[from:]) {
				t.Fatalf("seed %d, from %d: %v\n got %q\nwant %q", seed, from, err, got, want[from:])
			}
			e, err := txn.EntryAt(ctx, tr, all[from].start)
			if got := fmt.Sprint(all[from].start, e.Fate, e.Other); err != nil || got != want[from] {
				t.Errorf("seed %d: got %v, %s; want %s", seed, err, got, want[from])
			}
		}
	}
	if len(seen) != 6 {
		t.Errorf("the model has only %v", seen)
	}
}

func TestALateStretchThatIsTooLongToRemember(t *testing.T) {
	const length = 60_000
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	add := func(csn int) {
		b.Add(trailtest.Record{Type: trail.Insert, Table: table, TransInd: trail.Only, CSN: strconv.Itoa(csn), ID: "1", After: trailtest.Values("1")})
	}
	add(length)
	for i := range length + 100 {
		add(length - 1 - max(length-1-i, i-length)) // up from 0, and the last 100 again from the top
	}
	got := map[txn.Fate]int{}
	_, err := txn.Walk(t.Context(), trail.All(trailtest.Open(t, b.Save(t, t.TempDir()))).Scan(trail.NeedChanges), func(_ *trail.Chunk, entries txn.Entries) error {
		for _, e := range entries {
			got[e.Fate]++
		}
		return nil
	})
	want := map[txn.Fate]int{txn.Whole: 1, txn.Late: length, txn.SecondCopy: 100}
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v", err, got)
	}
}

func TestDamageMayHideTheResend(t *testing.T) {
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	rec := trailtest.Record{Type: trail.Insert, Table: table, CSN: "5", ID: "1", After: trailtest.Values("1")}
	abandoned := b.Add(rec)
	b.Add(trailtest.Record{Type: trail.RestartAbend})
	rec.TransInd = trail.Only
	resend := b.Add(rec)
	rec.CSN = "6"
	b.Add(rec)
	b.Bytes[resend] = 0
	e, err := txn.EntryAt(t.Context(), trailtest.Open(t, b.Save(t, t.TempDir())), trail.Position{RBA: abandoned})
	if err != nil || e.Fate != txn.Untraced {
		t.Errorf("got %v, %v", err, e.Fate)
	}
}
