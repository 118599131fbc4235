package analyze_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/analyze"
	"logdump/trail/balance"
	"logdump/trail/trailtest"
)

func weigh(t *testing.T, path string) ([]analyze.Source, *analyze.Sample) {
	t.Helper()
	tr := open(t, path)
	sources := []analyze.Source{{Trail: tr, From: tr.Start()}}
	sample, err := (&analyze.Scale{Largest: analyze.Largest{N: 1}}).Weigh(t.Context(), sources)
	if err != nil {
		t.Fatal(err)
	}
	return sources, sample
}

func TestPlansSplitOnlyTheTransactionsThatTheySay(t *testing.T) {
	g := trailtest.Temp(t, trailtest.Options{Form: trailtest.Release12, Seed: 8, Size: 600_000, FileSize: 20_000})
	sources, sample := weigh(t, g.Prefix)
	for _, uncoupled := range []bool{false, true} {
		plan, err := balance.Make(sample.Load, balance.Request{Processes: 8, Uncoupled: uncoupled})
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
		got, err := analyze.CountSplits(t.Context(), sources, plan)
		if err != nil || got != want || byRanges == 0 || (got == byRanges) == uncoupled {
			t.Errorf("uncoupled %v: %d splits, %v; the model has %d, and ranges account for %d", uncoupled, got, err, want, byRanges)
		}
	}
}

func TestWhatKeepsATableFromRanges(t *testing.T) {
	for want, change := range map[string]func(i int) trailtest.Record{
		"": func(i int) trailtest.Record { return update(trail.FieldComp, i*min(i%3, 1)) },
		// The one key shows only late, so a sample of the first changes would miss it.
		"its changes fall mostly on one key": func(i int) trailtest.Record { return update(trail.FieldComp, min(i, 1500)) },
		"the trail shows its key being updated ": func(i int) trailtest.Record {
			rec := update(trail.UnifiedUpdate, i)
			rec.Before = trailtest.Values(strconv.Itoa(i + i/4999))
			return rec
		},
		"the trail shows its key being updated": func(i int) trailtest.Record { return update(trail.IOType(15+100*(i/4999)), i) },
	} {
		var records []trailtest.Record
		for i := range 5000 {
			records = append(records, change(i))
		}
		if _, sample := weigh(t, trailtest.File(t, trailtest.Release12, records...)); sample.Tables[0].NoRanges != strings.TrimSpace(want) {
			t.Errorf("got %q, want %q", sample.Tables[0].NoRanges, want)
		}
	}
}

func update(kind trail.IOType, key int) trailtest.Record {
	return trailtest.Record{Type: kind, Table: table, TransInd: trail.Only, After: trailtest.Values(strconv.Itoa(key), "x")}
}
