package analyze_test

import (
	"maps"
	"reflect"
	"runtime"
	"testing"
	"time"

	"logdump/trail"
	"logdump/trail/analyze"
	"logdump/trail/trailtest"
)

var open = trailtest.Open

func count(t testing.TB, path string, interval time.Duration) *analyze.Counts {
	t.Helper()
	tr := open(t, path)
	counter := analyze.Counter{
		NewSelector: func() trail.Selector { return nil }, FileDone: func(analyze.FileCount) error { return nil },
		Interval: interval, Origin: trail.TimestampOf(trailtest.Epoch),
	}
	if err := counter.Count(t.Context(), tr, tr.Start()); err != nil {
		t.Fatal(err)
	}
	return counter.Counts()
}

func TestCountAgreesWithAModelAtAnyCoreCount(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, form := range trailtest.Forms() {
		// Files this small make transactions span two and three of them.
		g := trailtest.Temp(t, trailtest.Options{Form: form, Seed: 9, Size: 400_000, FileSize: 1500, ExtraTables: 5})
		bytes, slices, touched := map[string]int64{}, map[time.Duration]int64{}, map[string]bool{}
		var transactions, touches int64
		for _, e := range g.Entries {
			if !e.Type.IsChange() {
				continue
			}
			slices[e.Time.Sub(trailtest.Epoch).Truncate(time.Minute)]++
			if e.CSN != "" {
				transactions++
				clear(touched)
			}
			if e.Table != nil {
				bytes[e.Table.Name] += int64(e.DataLength)
				if !touched[e.Table.Name] {
					touched[e.Table.Name], touches = true, touches+1
				}
			}
		}
		runtime.GOMAXPROCS(1)
		got := count(t, g.Prefix, time.Minute)
		gotBytes, gotSlices := map[string]int64{}, map[time.Duration]int64{}
		for _, table := range got.Tables() {
			gotBytes[table.Name] = table.Bytes
		}
		for _, slice := range got.Slices {
			gotSlices[slice.From.Time().Sub(trailtest.Epoch)] = slice.Changes.Records
		}
		if got.Total.Records != int64(len(g.Entries)+len(g.Paths)) || got.Transactions != transactions || got.TablesTouched != touches ||
			!maps.Equal(gotBytes, bytes) || !maps.Equal(gotSlices, slices) {
			t.Errorf("%s: got %+v, want %d transactions, %d touches, %v, %v", form.Release, got, transactions, touches, bytes, slices)
		}
		runtime.GOMAXPROCS(5)
		if !reflect.DeepEqual(count(t, g.Prefix, time.Minute), got) {
			t.Errorf("%s: five cores give another result than one", form.Release)
		}
	}
}

func BenchmarkCountDetail(b *testing.B) {
	const size = 100 << 20
	g := trailtest.Temp(b, trailtest.Options{Form: trailtest.Release12, Size: size, Written: func(trailtest.Entry) {}})
	b.SetBytes(size)
	b.ReportAllocs()
	for b.Loop() {
		count(b, g.Prefix, 0)
	}
}
