package verify_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/ogg"
	"logdump/trail/query/verify"
	"logdump/trail/row"
	"logdump/trail/trailtest"
)

// faults also checks that they are the same at any chunk size.
func faults(t *testing.T, path string, settings row.Settings) (found []verify.Fault) {
	t.Helper()
	var whole verify.Result
	for workers, size := range []int{1 << 20, 900, 100} {
		var got []verify.Fault
		v, err := verify.Verify(trail.WithChunks(t.Context(), size, 1+workers), trailtest.Open(t, path), settings, func(f *verify.Fault) error {
			got = append(got, *f)
			return nil
		})
		if workers == 0 {
			found, whole = got, v
		}
		if err != nil || !reflect.DeepEqual(got, found) || !reflect.DeepEqual(v, whole) || v.Faults != int64(len(got)) {
			t.Fatalf("size %d: got %v, %+v and %+v; want %+v and %+v", size, err, v, got, whole, found)
		}
	}
	return found
}

var table = &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Key(trailtest.Integer("ID", 0)), trailtest.Raw("BODY", 4000)}}

func insert(place trail.TransInd) trailtest.Record {
	return trailtest.Record{Type: trail.Insert, Table: table, TransInd: place, After: trailtest.Values("1", "")}
}

func TestFaultsInsideGoodFrames(t *testing.T) {
	sound := insert(trail.Only)
	for want, records := range map[string][]trailtest.Record{
		"column_list":             {sound, {Type: trail.Insert, Table: table, TransInd: trail.Only, Data: []byte("\x00\x00\x00\x09\x00\x00")}},
		"column_list ":            {sound, {Type: trail.Insert, Table: table, TransInd: trail.Only, Data: []byte("\x00\x07\x00\x02\x00\x00")}},
		" ":                       {sound, {Type: trail.Insert, Table: table, TransInd: trail.Only, Data: []byte("\x00\x00\x00\x03\x00\x00\x07")}}, // an integer of one byte
		"transaction transaction": {insert(trail.First), sound, insert(trail.Last)},
		// Encrypted data, an abandoned transaction and one that has not ended are not faults.
		"": {{Type: trail.Insert, Table: table, Data: []byte("\x9c\x31\xe7\x55\x08\xd2\x4b\xaa")}, {Type: trail.RestartAbend}, {Type: trail.Truncate}},
	} {
		var got []string
		for _, f := range faults(t, trailtest.File(t, trailtest.Release12, records...), row.Settings{}) {
			got = append(got, string(f.Kind))
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDefgenFileWithAColumnTooFew(t *testing.T) {
	short, err := ogg.ReadDefinitions(strings.NewReader(trailtest.Defgen(&trailtest.Table{Name: table.Name, Columns: table.Columns[:1]})))
	if err != nil {
		t.Fatal(err)
	}
	got := faults(t, trailtest.File(t, trailtest.Release11, insert(trail.Only), insert(trail.Only)), row.Settings{Definitions: short})
	if len(got) != 1 || got[0].Kind != verify.BadDefinition || !strings.Contains(got[0].Message, "S.T") {
		t.Errorf("got %+v", got)
	}
}

func TestDamageIsLocatedBetweenWholeTransactions(t *testing.T) {
	for seed := range uint64(6) {
		g := trailtest.Temp(t, trailtest.Options{Form: trailtest.Release11, Seed: seed, Size: 30_000, FileSize: 9000, Abends: seed%2 == 0})
		victim := g.Entries[len(g.Entries)/2]
		data := trailtest.ReadFile(t, g.Paths[victim.Seqno])
		data[victim.RBA] = 0
		trailtest.WriteFile(t, g.Paths[victim.Seqno], data)
		got, tr := faults(t, g.Prefix, row.Settings{}), trailtest.Open(t, g.Prefix)
		if len(got) != 1 || got[0].Position != victim.Position || tr.Compare(got[0].Before.End, victim.Position) > 0 || tr.Compare(got[0].After.Start, victim.Position) <= 0 {
			t.Errorf("seed %d, at %s: got %+v", seed, victim.Position, got)
		}
	}
}

func TestStretchesThatGoBackAgreeWithAModel(t *testing.T) {
	type name struct{ csn, id int }
	for seed := range uint64(20) {
		random, b := rand.New(rand.NewPCG(seed, 2)), trailtest.NewBuilder(trailtest.Release12, 0)
		var want []string
		var history []name
		highest, inStretch := 0, false
		for range 60 {
			tx := name{highest + random.IntN(3), len(history)} // a shared CSN is normal
			switch n := random.IntN(12); {
			case n == 0 && highest > 0:
				tx.csn = random.IntN(highest)
			case n < 3 && highest > 0:
				tx = history[max(len(history)-1-random.IntN(4), 0)]
			}
			first := insert(trail.First)
			first.CSN, first.ID = strconv.Itoa(tx.csn), strconv.Itoa(tx.id)
			if random.IntN(8) == 0 { // so is a resend after a restart
				b.Add(first)
				b.Add(trailtest.Record{Type: trail.RestartAbend})
			}
			rba := b.Add(first)
			b.Add(insert(trail.Last))
			held := slices.Contains(history, tx)
			goesBack := held || tx.csn < highest
			if goesBack && !inStretch {
				want = append(want, fmt.Sprint(rba, " repeated"))
			}
			if goesBack && !held {
				want[len(want)-1] = strings.Replace(want[len(want)-1], "repeated", "out_of_order", 1)
			}
			highest, inStretch, history = max(highest, tx.csn), goesBack, append(history, tx)
		}
		var got []string
		for _, f := range faults(t, b.Save(t, t.TempDir()), row.Settings{}) {
			got = append(got, fmt.Sprint(f.RBA, " ", f.Kind))
			if f.Before.End.RBA > f.RBA || f.After != nil && f.After.Start.RBA < f.RBA+f.Length {
				t.Errorf("seed %d: the neighbours of %+v are %+v and %+v", seed, f, f.Before, f.After)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("seed %d: got %q, want %q", seed, got, want)
		}
	}
}

func TestDamageGivesTheLossThatTheHeaderShows(t *testing.T) {
	b := trailtest.NewBuilder(trailtest.Release11, 0)
	var at []int
	for range 5 {
		at = append(at, int(b.Add(insert(trail.Only))))
	}
	b.Roll()
	whole := b.Bytes
	for want, harmed := range map[string][]byte{
		fmt.Sprintf("ends 50 bytes into a record; with that record, %d bytes are lost", len(whole)-at[1]): whole[:at[1]+50],
		fmt.Sprintf("; %d more bytes are lost", at[3]-at[1]-20):                                           slices.Concat(whole[:at[1]+20], whole[at[3]:]),
	} {
		b.Bytes = harmed
		if got := faults(t, b.Save(t, t.TempDir()), row.Settings{}); len(got) != 1 || !strings.Contains(got[0].Message, want) {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
}

func TestAfterFollowsTheLastRecordThatLacksTheDefinition(t *testing.T) {
	sound, dir := insert(trail.Only), t.TempDir()
	sound.Table = &trailtest.Table{Name: "S.SOUND", Columns: table.Columns}
	var want []string
	for seqno := range 2 {
		b := trailtest.NewBuilder(trailtest.Release12, seqno)
		b.Add(sound)
		hole := len(b.Bytes)
		first := b.Add(insert(trail.Only))
		for range 20 {
			b.Add(sound)
			b.Add(insert(trail.Only))
		}
		after := trail.Position{Seqno: seqno, RBA: b.Add(sound)}
		clear(b.Bytes[hole:first])
		b.Save(t, dir)
		want = append(want, fmt.Sprintf("table index 2 has no definition before it in the file (21 records, up to %s) %[1]s", after))
	}
	var got []string
	for _, f := range faults(t, dir+"/aa", row.Settings{}) {
		if f.Kind == verify.MissingDefinition {
			got = append(got, fmt.Sprint(f.Message, " ", f.After.Start))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNoRecordGoesUncountedWhenTooManyFaultsWait(t *testing.T) {
	const rounds = 25_000
	sound := insert(trail.Only)
	sound.Table = &trailtest.Table{Name: "S.SOUND", Columns: table.Columns}
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	b.Add(sound)
	hole := len(b.Bytes)
	first := b.Add(insert(trail.Only))
	for range rounds {
		b.Add(trailtest.Record{Type: trail.Insert, Table: sound.Table, TransInd: trail.Only, Data: []byte("\x00\x07\x00\x02\x00\x00")})
		b.Add(sound)
		b.Add(insert(trail.Only))
	}
	clear(b.Bytes[hole:first])
	var runs, records int
	last := int64(-1)
	_, err := verify.Verify(t.Context(), trailtest.Open(t, b.Save(t, t.TempDir())), row.Settings{}, func(f *verify.Fault) error {
		if f.RBA <= last {
			t.Fatalf("%+v comes after RBA %d", f, last)
		}
		if last = f.RBA; f.Kind == verify.MissingDefinition {
			n := 1
			_, count, _ := strings.Cut(f.Message, "(")
			_, _ = fmt.Sscan(count, &n)
			runs, records = runs+1, records+n
		}
		return nil
	})
	if err != nil || runs < 2 || records != rounds+1 {
		t.Errorf("got %d records in %d faults, %v", records, runs, err)
	}
}

func TestATransactionOutsideTheBoundsOfItsFile(t *testing.T) {
	const slack = time.Hour
	for name, c := range map[string]struct {
		csn       string
		shift     time.Duration // of the middle change
		closed    bool
		wantFault bool
	}{
		"inside":              {"5", 0, true, false},
		"the clock has moved": {"5", slack, true, false},
		"too late":            {"5", slack + time.Second, true, true},
		"too early":           {"5", -slack - time.Second, true, true},
		"a higher CSN":        {"7", 0, true, true},
		"still being written": {"7", 2 * slack, false, false},
	} {
		b := trailtest.NewBuilder(trailtest.Release12, 0)
		first, middle := insert(trail.Only), insert(trail.Middle)
		first.CSN, first.ID = "5", "a"
		b.Add(first)
		if c.closed {
			b.Roll()
		}
		header := slices.Clone(b.Bytes)
		first.TransInd, first.CSN, first.ID = trail.First, c.csn, "b"
		middle.Time = trailtest.Epoch.Add(c.shift)
		rba := b.Add(first)
		b.Add(middle)
		b.Add(insert(trail.Last))
		copy(b.Bytes, header)
		if h := format.ParseHeader(b.Bytes); c.closed {
			h.Unset(format.KeyFileSize)
			copy(b.Bytes, h.Bytes())
		}
		got := faults(t, b.Save(t, t.TempDir()), row.Settings{})
		if c.wantFault != (len(got) == 1 && got[0].Kind == verify.OutOfBounds && got[0].RBA == rba) || !c.wantFault && got != nil {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
