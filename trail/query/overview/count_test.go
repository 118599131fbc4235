package overview_test

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"testing"
	"time"
	_ "time/tzdata"

	"logdump/trail"
	"logdump/trail/query/overview"
	"logdump/trail/trailtest"
)

// files notes the number of records of each file.
type files map[string]int64

func counted(ctx context.Context, t *testing.T, path string, takes func(trail.IOType) bool) (*overview.Counts, files) {
	t.Helper()
	tr, byFile := trailtest.Open(t, path), files{}
	counter := overview.Counter{Changes: true, Slicing: &overview.Slicing{Origin: trailtest.Epoch, Length: time.Minute}}
	counter.Visit = func(_ *trail.Chunk, parts []overview.FilePart) error {
		for _, part := range parts {
			byFile[part.Records[0].File().Path] += part.Selected
		}
		return nil
	}
	if _, err := counter.Count(ctx, trail.All(tr)); err != nil {
		t.Fatal(err)
	}
	return counter.Counts(takes), byFile
}

func TestCountAgreesWithAModelAtAnyChunkSize(t *testing.T) {
	for _, form := range trailtest.Forms() {
		// Files this small make transactions span two and three of them.
		g := trailtest.Temp(t, trailtest.Options{Form: form, Seed: 9, Size: 150_000, FileSize: 1500, ExtraTables: 5})
		bytes, slices, touched := map[string]int64{}, map[time.Duration]int64{}, map[string]bool{}
		var transactions, touches int64
		byFile := files{}
		for _, e := range g.Entries {
			byFile[g.Paths[e.Seqno]] = max(byFile[g.Paths[e.Seqno]], 1) + 1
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
		got, gotFiles := counted(t.Context(), t, g.Prefix, trail.IOType.IsChange)
		all, _ := counted(t.Context(), t, g.Prefix, func(trail.IOType) bool { return true })
		gotBytes, gotSlices := map[string]int64{}, map[time.Duration]int64{}
		for _, table := range got.Blocks {
			if table.IsTable {
				gotBytes[table.Name] = table.Bytes
			}
		}
		for _, slice := range got.Intervals {
			gotSlices[slice.From.Time().Sub(trailtest.Epoch)] = slice.Records
		}
		if all.Records != int64(len(g.Entries)+len(g.Paths)) || got.Transactions != transactions || got.Starts != transactions || !maps.Equal(gotFiles, byFile) || got.TablesTouched != touches ||
			!maps.Equal(gotBytes, bytes) || !maps.Equal(gotSlices, slices) {
			t.Errorf("%s: got %+v, want %d transactions, %d touches, %v, %v", form.Release, got, transactions, touches, bytes, slices)
		}
		if small, _ := counted(trail.WithChunks(t.Context(), 300, 5), t, g.Prefix, trail.IOType.IsChange); !reflect.DeepEqual(small, got) {
			t.Errorf("%s: small chunks give another result", form.Release)
		}
	}
}

func TestSlicesFollowTheClocks(t *testing.T) {
	zone, _ := time.LoadLocation("America/New_York")
	for _, c := range []struct {
		minutes  time.Duration
		at, want string // in UTC, and by the clock
	}{
		{1440, "2024-11-03 04:30", "11-03 00:00 EDT to 11-04 00:00 EST"},
		{1440, "2024-11-04 04:30", "11-03 00:00 EDT to 11-04 00:00 EST"},
		{1440, "2024-11-04 05:00", "11-04 00:00 EST to 11-05 00:00 EST"},
		{1440, "2024-03-10 06:00", "03-10 00:00 EST to 03-11 00:00 EDT"},
		{1440, "2024-03-11 03:59", "03-10 00:00 EST to 03-11 00:00 EDT"},
		{60, "2024-11-03 05:30", "11-03 01:00 EDT to 11-03 01:00 EST"},
		{60, "2024-11-03 06:30", "11-03 01:00 EST to 11-03 02:00 EST"},
		{120, "2024-11-03 06:30", "11-03 00:00 EDT to 11-03 02:00 EST"},
		{120, "2024-03-10 06:30", "03-10 00:00 EST to 03-10 03:00 EDT"},
		{120, "2024-03-10 07:30", "03-10 03:00 EDT to 03-10 04:00 EDT"},
	} {
		at, _ := time.Parse("2006-01-02 15:04", c.at)
		slicing := overview.Slicing{Origin: time.Date(2024, 11, 2, 0, 0, 0, 0, zone), Length: c.minutes * time.Minute}
		from, to := slicing.Around(trail.TimestampOf(at))
		const layout = "01-02 15:04 MST"
		if got := fmt.Sprint(from.Time().In(zone).Format(layout), " to ", to.Time().In(zone).Format(layout)); got != c.want {
			t.Errorf("%d minutes around %s: got %s", c.minutes, c.at, got)
		}
	}
}
