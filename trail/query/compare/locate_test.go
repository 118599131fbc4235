package compare_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/query/compare"
	"logdump/trail/trailtest"
)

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
