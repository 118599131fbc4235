package trail_test

import (
	"context"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"logdump/filter"
	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
)

// written is a change as the test wrote it.
type written struct {
	first, last, start trail.Position // its records, and its transaction
	time               trail.Timestamp
	csn, table         int
	abandoned          bool
}

// writeWeeks writes small files an hour apart or more, with transactions that cross them, updates of two records and restarts.
func writeWeeks(t *testing.T, random *rand.Rand) (prefix string, changes []written) {
	columns := []format.Column{trailtest.Key(trailtest.Integer("ID", 0))}
	tables := []*trailtest.Table{{Name: "S.A", Columns: columns}, {Name: "S.B", Columns: columns}}
	dir, b := t.TempDir(), trailtest.NewBuilder(trailtest.Release12, 0)
	roll := func() {
		b.Roll()
		b.Save(t, dir)
		b = trailtest.NewBuilder(b.Form, b.Seqno+1)
	}
	add := func(rec trailtest.Record) trail.Position {
		if random.IntN(12) == 0 {
			roll()
		}
		rba := b.Add(rec)
		return trail.Position{Seqno: b.Seqno, RBA: rba}
	}
	for csn := 1; csn <= 80; csn++ {
		at := trailtest.Epoch.Add(time.Duration(csn) * 40 * time.Minute)
		size, abandoned := 1+random.IntN([]int{2, 4, 30}[random.IntN(3)]), random.IntN(15) == 0
		var start trail.Position
		for i := range size {
			c := written{time: trail.TimestampOf(at), csn: csn, table: random.IntN(2), abandoned: abandoned}
			rec := trailtest.Record{Type: trail.FieldComp, Table: tables[c.table], Time: at, TransInd: trail.Middle, Before: trailtest.Values("1")}
			if i == 0 {
				rec.TransInd, rec.CSN = trail.First, strconv.Itoa(csn)
			}
			isPair := random.IntN(3) == 0
			if isPair {
				c.first = add(rec)
				rec.TransInd, rec.CSN = trail.Middle, ""
			}
			rec.Before, rec.After = nil, rec.Before
			if i == size-1 && !abandoned {
				rec.TransInd = map[trail.TransInd]trail.TransInd{trail.First: trail.Only, trail.Middle: trail.Last}[rec.TransInd]
			}
			c.last = add(rec)
			if !isPair {
				c.first = c.last
			}
			if i == 0 {
				start = c.first
			}
			c.start = start
			changes = append(changes, c)
		}
		if abandoned {
			roll()
			b.Add(trailtest.Record{Type: trail.RestartAbend})
		}
	}
	b.Save(t, dir)
	return filepath.Join(dir, "aa"), changes
}

// randomSelection returns a selection, and the model's test of a change.
func randomSelection(t *testing.T, random *rand.Rand, tr *trail.Trail, all []written) (trail.Selection, func(written) bool) {
	s := trail.All(tr)
	pick := func() written { return all[random.IntN(len(all))] }
	var conditions []filter.Condition
	var tests []func(written) bool
	if random.IntN(4) == 0 {
		from := pick().first
		s.From = trail.At(from)
		tests = append(tests, func(c written) bool { return tr.Compare(c.last, from) >= 0 })
	}
	if random.IntN(4) == 0 {
		s.Until = new(pick().last)
		tests = append(tests, func(c written) bool { return tr.Compare(c.last, *s.Until) < 0 })
	}
	if random.IntN(2) == 0 {
		s.Earliest = pick().time
		s.Latest = s.Earliest + trail.Timestamp(random.IntN(8))*trail.ClockSlack
		tests = append(tests, func(c written) bool { return s.Earliest <= c.time && c.time <= s.Latest })
	}
	if random.IntN(3) == 0 {
		a, b := pick().csn, pick().csn
		conditions = append(conditions, filter.CSNIs(filter.Equal, format.CSN(strconv.Itoa(a)), format.CSN(strconv.Itoa(b))))
		tests = append(tests, func(c written) bool { return c.csn == a || c.csn == b })
	}
	if random.IntN(3) == 0 {
		conditions = append(conditions, filter.TableIs("S.A"))
		tests = append(tests, func(c written) bool { return c.table == 0 })
	}
	if conditions != nil {
		program, err := filter.Compile(filter.Options{}, filter.Filter{Where: &filter.Where{Condition: filter.All(conditions...)}})
		if err != nil {
			t.Fatal(err)
		}
		s.Filter = program
	}
	return s, func(c written) bool {
		return !slices.ContainsFunc(tests, func(holds func(written) bool) bool { return !holds(c) })
	}
}

func selected(ctx context.Context, t *testing.T, s trail.Selection) (found []trail.Position, coverage trail.Coverage) {
	t.Helper()
	idle := func() trail.Work[struct{}] { return func(*trail.Chunk, *struct{}) error { return nil } }
	coverage, err := trail.Read(ctx, s.Scan(trail.NeedOutcomes), idle, func(c *trail.Chunk, _ *struct{}) error {
		for i := range c.Records {
			if rec := &c.Records[i]; rec.CountsAsChange() {
				found = append(found, rec.Change().Position)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return found, coverage
}

func TestSelectionAgreesWithAModel(t *testing.T) {
	trail.RememberFew(t)
	passedOver := 0
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 20))
		prefix, all := writeWeeks(t, random)
		for round := range 25 {
			ctx := trail.WithChunks(t.Context(), []int{200, 3000, 1 << 20}[round%3], 1+round%2)
			s, takes := randomSelection(t, random, trailtest.Open(t, prefix), all)
			s.Reach = trail.Reach(random.IntN(3))
			want := slices.DeleteFunc(slices.Clone(all), func(c written) bool { return !takes(c) })
			stands := slices.DeleteFunc(slices.Clone(want), func(c written) bool { return c.abandoned })
			check := func(what string, s trail.Selection, err error, want []written) trail.Coverage {
				t.Helper()
				got, coverage := selected(ctx, t, s)
				if err != nil || !slices.EqualFunc(got, want, func(p trail.Position, c written) bool { return p == c.first }) {
					t.Fatalf("seed %d, round %d, %s: got %v (%v), want %v", seed, round, what, got, err, want)
				}
				return coverage
			}
			coverage := check("all", s, nil, stands)
			if coverage.Abandoned != int64(len(want)-len(stands)) || coverage.Damaged > 0 {
				t.Fatalf("seed %d, round %d: %+v, want %d abandoned", seed, round, coverage, len(want)-len(stands))
			}
			passedOver += coverage.PassedOver

			n := 1 + random.IntN(60)
			first, err := s.First(ctx, int64(n), trail.ByChange)
			check("first", first, err, stands[:min(n, len(stands))])
			last, err := s.Last(ctx, int64(n), trail.ByChange)
			check("last", last, err, stands[max(len(stands)-n, 0):])

			starts := slices.CompactFunc(slices.Clone(want), func(a, b written) bool { return a.start == b.start })
			among := func(changes, transactions []written) []written {
				return slices.DeleteFunc(slices.Clone(changes), func(c written) bool {
					return c.abandoned || !slices.ContainsFunc(transactions, func(tx written) bool { return tx.start == c.start })
				})
			}
			last, err = s.Last(ctx, int64(n/4+1), trail.ByTransaction)
			check("last transactions", last, err, among(want, starts[max(len(starts)-n/4-1, 0):]))
			whole, err := s.WholeTransactions(ctx)
			check("whole", whole, err, among(all, starts))
		}
	}
	if passedOver == 0 {
		t.Error("no file was passed over")
	}
}

func TestGapIsDamageOnlyWhereItCouldHideTheAnswer(t *testing.T) {
	dir, table := t.TempDir(), &trailtest.Table{Name: "S.A", Columns: []format.Column{trailtest.Integer("ID", 0)}}
	day := func(n int) time.Time { return trailtest.Epoch.AddDate(0, 0, n) }
	for _, seqno := range []int{0, 1, 2, 4, 5} {
		b := trailtest.NewBuilder(trailtest.Release12, seqno)
		b.Add(trailtest.Record{Type: trail.Insert, TransInd: trail.Only, Table: table, After: trailtest.Values("1"), Time: day(seqno), CSN: strconv.Itoa(seqno + 1)})
		b.Roll()
		b.Save(t, dir)
	}
	for asked, want := range []struct{ changes, damaged, passedOver int }{{1, 0, 4}, {1, 1, 3}, {0, 1, 3}} {
		s := trail.All(trailtest.Open(t, filepath.Join(dir, "aa")))
		s.Earliest, s.Reach = trail.TimestampOf(day(asked+1)), trail.Window
		s.Latest = s.Earliest
		found, coverage := selected(t.Context(), t, s)
		if len(found) != want.changes || coverage.Damaged != want.damaged || coverage.PassedOver != want.passedOver {
			t.Errorf("day %d: %v and %+v, want %+v", asked+1, found, coverage, want)
		}
	}
}

// A loop over files must meet each change once.
func TestAnUpdateThatIsSplitBelongsToTheLaterFile(t *testing.T) {
	dir, table := t.TempDir(), &trailtest.Table{Name: "S.A", Columns: []format.Column{trailtest.Integer("ID", 0)}}
	var paths []string
	for seqno, half := range []trailtest.Record{
		{Type: trail.FieldComp, TransInd: trail.First, Table: table, Before: trailtest.Values("1")},
		{Type: trail.FieldComp, TransInd: trail.Last, Table: table, After: trailtest.Values("1")},
	} {
		b := trailtest.NewBuilder(trailtest.Release12, seqno)
		b.Add(half)
		paths = append(paths, b.Save(t, dir))
	}
	for path, want := range map[string]int{paths[0]: 0, paths[1]: 1, filepath.Join(dir, "aa"): 1} {
		s, yielded := trail.All(trailtest.Open(t, path)), 0
		err := trail.Walk(t.Context(), s.Scan(trail.NeedOutcomes), func(c *trail.Chunk) error {
			for change := range c.Changes() {
				if change.Selected() && change.Second != nil {
					yielded++
				}
			}
			return nil
		})
		if counted, _ := selected(t.Context(), t, s); err != nil || yielded != want || len(counted) != want {
			t.Errorf("%s: %d yielded and %d counted (%v), want %d", path, yielded, len(counted), err, want)
		}
	}
}
