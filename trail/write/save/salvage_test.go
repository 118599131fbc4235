package save_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
	"logdump/trail/write/save"
)

func salvage(t *testing.T, source string) (string, error) {
	t.Helper()
	path, _, err := salvageWith(t, save.SalvageOptions{Trail: trailtest.Open(t, source)})
	return path, err
}

// salvageWith also checks that each kept stretch is where the report says.
func salvageWith(t *testing.T, o save.SalvageOptions) (path string, result *save.Salvaged, err error) {
	t.Helper()
	var kept []save.Kept
	path, err = atEveryChunkSize(t, func(ctx context.Context, target save.Target) (report string, err error) {
		kept = nil
		o.Kept = func(k save.Kept) { kept, report = append(kept, k), report+fmt.Sprintln(k) }
		o.Lost = func(l save.Loss) { report += fmt.Sprintln(l.Position, l.Why) }
		result, err = save.Salvage(ctx, target, o)
		return report + fmt.Sprint(result), err
	})
	if err != nil {
		return "", nil, err
	}
	data := trailtest.ReadFile(t, path)
	for _, k := range kept {
		old, _ := o.Trail.Path(k.Old.Seqno)
		if end := k.Length - 4; !bytes.Equal(data[k.NewRBA+end:][:4], trailtest.ReadFile(t, old)[k.Old.RBA+end:][:4]) {
			t.Fatalf("the stretch %+v does not end in the same record", k)
		}
	}
	return path, result, nil
}

// harm changes a file, and says which of its original stretches are hit and where the fault shows.
// Nil data stands for a missing file.
type harm func(data []byte, victim trailtest.Entry, random *rand.Rand) (harmed []byte, hit func(from, to int) bool, at int64)

func harms() map[trail.DamageKind][]harm {
	inPlace := func(change func(data []byte, start, length int, random *rand.Rand)) harm {
		return func(data []byte, victim trailtest.Entry, random *rand.Rand) ([]byte, func(int, int) bool, int64) {
			harmed := slices.Clone(data)
			change(harmed, int(victim.RBA), victim.Length, random)
			return harmed, func(from, to int) bool { return !bytes.Equal(data[from:to], harmed[from:to]) }, victim.RBA
		}
	}
	return map[trail.DamageKind][]harm{
		trail.CutShort: {func(data []byte, victim trailtest.Entry, random *rand.Rand) ([]byte, func(int, int) bool, int64) {
			size := int(victim.RBA) + 1 + random.IntN(victim.Length-1)
			return data[:size], func(_, to int) bool { return to > size }, victim.RBA
		}},
		trail.ZeroFill: {inPlace(func(data []byte, start, length int, random *rand.Rand) {
			from := start + random.IntN(length-4)
			clear(data[from:min(from+1024, len(data))])
		})},
		trail.BadFrame: {
			inPlace(func(data []byte, start, length int, random *rand.Rand) {
				copy(data[start+random.IntN(2)*(length-4):], "\xaa\xaa\xaa\xaa")
			}),
			func(data []byte, victim trailtest.Entry, random *rand.Rand) ([]byte, func(int, int) bool, int64) {
				from := int(victim.RBA) + 10 + random.IntN(victim.Length-30)
				return slices.Delete(slices.Clone(data), from, from+1+random.IntN(15)), func(start, _ int) bool { return start == int(victim.RBA) }, victim.RBA
			},
		},
		trail.MissingFile: {func([]byte, trailtest.Entry, *rand.Rand) ([]byte, func(int, int) bool, int64) {
			return nil, func(int, int) bool { return true }, 0
		}},
		trail.TextTransfer: {func(data []byte, _ trailtest.Entry, _ *rand.Rand) ([]byte, func(int, int) bool, int64) {
			return bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")), func(from, to int) bool { return bytes.Contains(data[from:to], []byte("\n")) }, 0
		}},
	}
}

// survivors is the model: the transactions with no hit from their first change
// to their last, all of whose tables can still be named.
func survivors(entries []trailtest.Entry, seqno int, hit func(from, to int) bool) (list []string) {
	var open []string
	var whole, holed bool
	named := map[string]bool{}
	for i, e := range entries {
		if i == 0 || e.Seqno != entries[i-1].Seqno {
			clear(named)
			holed = e.Seqno == seqno && hit(0, int(e.RBA))
			whole = whole && !holed
		}
		lost := e.Seqno == seqno && hit(int(e.RBA), int(e.RBA)+e.Length)
		whole, holed = whole && !lost, holed || lost
		name := ""
		if e.Table != nil {
			name = e.Table.Name
		}
		if e.Type == trail.Metadata {
			named[name] = !lost && (e.DataLength > 0 || !holed) // a reference's index is unknown after a hole
		}
		if !e.Type.IsChange() {
			continue
		}
		if e.CSN != "" {
			open, whole = nil, !lost
		}
		known, defined := named[name]
		whole = whole && (known || !defined || name == "")
		open = append(open, fmt.Sprintf("%s %d %x", name, e.TransInd, e.Data))
		if whole && e.TransInd >= trail.Last {
			list = append(list, open...)
		}
	}
	return list
}

func TestVerifyLocatesAndSalvageKeepsWhatIsWhole(t *testing.T) {
	for seed := range uint64(9) {
		form := trailtest.Forms()[seed%3]
		g := trailtest.Temp(t, trailtest.Options{Form: form, Seed: seed, Size: 30_000, FileSize: 8000, ExtraTables: 4, Abends: seed%2 == 0})
		if faults := faultsOf(t, g.Prefix); faults != nil {
			t.Fatalf("seed %d: faults in a sound series: %+v", seed, faults[0])
		}
		random := rand.New(rand.NewPCG(seed, 1))
		inMiddle := slices.DeleteFunc(slices.Clone(g.Entries), func(e trailtest.Entry) bool { return e.Seqno == 0 || e.Seqno == len(g.Paths)-1 })
		all := harms()
		for _, kind := range []trail.DamageKind{trail.CutShort, trail.ZeroFill, trail.BadFrame, trail.MissingFile, trail.TextTransfer} {
			for _, harm := range all[kind] {
				victim := inMiddle[random.IntN(len(inMiddle))]
				path := g.Paths[victim.Seqno]
				original := trailtest.ReadFile(t, path)
				harmed, hit, at := harm(original, victim, random)
				trailtest.WriteFile(t, path, harmed)
				if harmed == nil {
					_ = os.Remove(path)
				}
				what := fmt.Sprintf("seed %d, %s at %s", seed, kind, victim.Position)
				if faults := faultsOf(t, g.Prefix); len(faults) == 0 {
					t.Fatalf("%s: no fault", what)
				} else if f := faults[0]; f.Position != (trail.Position{Seqno: victim.Seqno, RBA: at}) || string(f.Kind) != string(kind) {
					t.Fatalf("%s: got %+v", what, f)
				}
				whole, err := salvage(t, g.Prefix)
				if err != nil {
					t.Fatalf("%s: %v", what, err)
				}
				if got, want := changes(t, whole), survivors(g.Entries, victim.Seqno, hit); !slices.Equal(got, want) {
					t.Fatalf("%s: salvaged %d changes, want %d", what, len(got), len(want))
				}
				if faults := faultsOf(t, whole); faults != nil {
					t.Fatalf("%s: a fault in what was salvaged: %+v", what, faults[0])
				}
				trailtest.WriteFile(t, path, original)
			}
		}
	}
}

var table = &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Key(trailtest.Integer("ID", 0)), trailtest.Raw("BODY", 4000)}}

func insert(place trail.TransInd, body string) trailtest.Record {
	return trailtest.Record{Type: trail.Insert, Table: table, TransInd: place, After: trailtest.Values("1", body)}
}

func TestSalvageLeavesOutARecordInsideAColumn(t *testing.T) {
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	first := b.Add(insert(trail.Only, "real"))
	outer := b.Add(insert(trail.Only, string(b.Bytes[first:])))
	b.Add(insert(trail.Only, "last"))
	want := slices.Delete(changes(t, b.Save(t, t.TempDir())), 1, 2)
	clear(b.Bytes[outer : outer+12])
	whole, err := salvage(t, b.Save(t, t.TempDir()))
	if err != nil || !slices.Equal(changes(t, whole), want) {
		t.Errorf("got %q, %v", changes(t, whole), err)
	}
}

func TestSalvageOfOneSoundFileCanTakeItsPlace(t *testing.T) {
	g := trailtest.Temp(t, trailtest.Options{Form: trailtest.Release12, Seed: 3, Size: 40_000, FileSize: 5000})
	for _, path := range g.Paths {
		whole, err := salvage(t, path)
		if err != nil || !slices.Equal(changes(t, whole), changes(t, path)) || len(trailtest.ReadFile(t, whole)) != len(trailtest.ReadFile(t, path)) {
			t.Errorf("%s: the salvage differs: %v", path, err)
		}
	}
}

func TestSalvageCountsAsWholeOnlyWhatTheNewFileHoldsWhole(t *testing.T) {
	dir := t.TempDir()
	for seqno, places := range [][]trail.TransInd{{trail.First}, {trail.Last, trail.Only, trail.First, trail.Middle}, {trail.Last}} {
		b := trailtest.NewBuilder(trailtest.Release11, seqno)
		for _, place := range places {
			b.Add(insert(place, ""))
		}
		b.Save(t, dir)
	}
	for source, want := range map[string][3]int64{"aa000001": {1, 1, 2}, "aa": {3, 6, 0}} {
		_, s, err := salvageWith(t, save.SalvageOptions{Trail: trailtest.Open(t, dir+"/"+source)})
		if err != nil || [...]int64{s.Transactions, s.Changes, s.Shared} != want {
			t.Errorf("%s: got %+v, %v", source, s, err)
		}
	}
}

func TestACompressedNameIsRefused(t *testing.T) {
	opened, target := trailtest.Open(t, trailtest.File(t, trailtest.Release11, insert(trail.Only, ""))), save.Target{Path: "zz000000.gz"}
	_, saveErr := save.Save(t.Context(), target, save.Options{Selection: trail.Selection{Trail: opened, From: opened.Start()}})
	_, salvageErr := save.Salvage(t.Context(), target, save.SalvageOptions{Trail: opened})
	for _, err := range []error{saveErr, salvageErr} {
		if err == nil || !strings.Contains(err.Error(), "write zz000000, and compress that") {
			t.Errorf("got %v", err)
		}
	}
}

func TestWholeRecordsCutOutAreSeenByFileSizeAlone(t *testing.T) {
	b := trailtest.NewBuilder(trailtest.Release11, 0)
	b.Add(insert(trail.First, ""))
	from, to := b.Add(insert(trail.Middle, "")), b.Add(insert(trail.Last, ""))
	other := int(b.Add(insert(trail.Only, "a loss that can be located must not cover for it")))
	b.Add(insert(trail.Only, ""))
	b.Roll()
	b.Bytes = slices.Delete(slices.Delete(b.Bytes, other+70, other+73), int(from), int(to))
	path := b.Save(t, t.TempDir())
	if faults := faultsOf(t, path); len(faults) != 2 || faults[1].Length != to-from {
		t.Errorf("got %+v", faults)
	}
	if _, err := salvage(t, path); err == nil || !strings.Contains(err.Error(), "cannot be located") {
		t.Errorf("got %v", err)
	}
}

func TestSalvageOfOneFileNeverJoinsItsNeighbours(t *testing.T) {
	dir := t.TempDir()
	for seqno, places := range [][]trail.TransInd{{trail.First}, {trail.Middle, trail.Last, trail.First, trail.Middle}, {trail.Last}} {
		b := trailtest.NewBuilder(trailtest.Release11, seqno)
		var at []int64
		for _, place := range places {
			at = append(at, b.Add(insert(place, "")))
		}
		if seqno == 1 {
			clear(b.Bytes[at[1]:at[3]])
		}
		b.Save(t, dir)
	}
	if _, err := salvage(t, dir+"/aa000001"); err == nil || !strings.Contains(err.Error(), "would join") {
		t.Errorf("got %v", err)
	}
}

func TestADefinitionInDoubtStaysSoInTheNewFile(t *testing.T) {
	altered := &trailtest.Table{Name: table.Name, Columns: []format.Column{table.Columns[0], trailtest.Raw("OTHER", 4000)}}
	for name, c := range map[string]struct {
		next      *trailtest.Table // as the next file defines it
		unaltered bool
		want      []bool
	}{
		"no next file":          {want: []bool{false, true, true}},
		"the user knows better": {unaltered: true, want: []bool{false, false, false}},
		"the same again":        {next: table, want: []bool{false, false, false}},
		"altered":               {next: altered, want: []bool{false, true, true}},
	} {
		for _, form := range []trailtest.Form{trailtest.Release12, trailtest.Release19} {
			dir, b := t.TempDir(), trailtest.NewBuilder(form, 0)
			b.Add(insert(trail.Only, "before"))
			hole := len(b.Bytes)
			b.Redefine(table, altered)
			after := b.Add(insert(trail.Only, "after"))
			b.Add(insert(trail.Only, "last"))
			clear(b.Bytes[hole:after])
			source := trailtest.Open(t, b.Save(t, dir))
			if c.next != nil {
				next := trailtest.NewBuilder(form, 1)
				next.Define(c.next, trailtest.Epoch)
				next.Save(t, dir)
			}
			check := func(what, path string, want []bool) {
				got := eachChange(t, path, (*trail.Record).DefinitionInDoubt)
				if !slices.Equal(got, want) || faultsOf(t, path) != nil {
					t.Errorf("%s, %s: in doubt %v, want %v; faults %v", name, what, got, want, faultsOf(t, path))
				}
			}
			path, result, err := salvageWith(t, save.SalvageOptions{Trail: source, Unaltered: c.unaltered})
			if err != nil || (result.Doubtful == 2) != c.want[1] {
				t.Fatalf("%s: %+v, %v", name, result, err)
			}
			check("salvaged", path, c.want)
			again, _ := mustSave(t, path, save.Options{})
			check("saved again", again, c.want)
			if !c.unaltered {
				piece, _ := mustSave(t, source.Name(), save.Options{Selection: trail.Selection{From: trail.At(trail.Position{RBA: after})}})
				check("saved from after the damage", piece, c.want[1:])
			}
		}
	}
}

// numbered returns a change of the nth transaction, whose CSN is n.
func numbered(n int, place trail.TransInd) trailtest.Record {
	rec := insert(place, "")
	if rec.Time = trailtest.Epoch.Add(time.Duration(n) * time.Second); place == trail.First || place == trail.Only {
		rec.CSN = fmt.Sprint(n)
	}
	return rec
}

func TestAShortFileIsSalvagedIfItsEndIsKnownToBeGone(t *testing.T) {
	for name, c := range map[string]struct {
		from, to int // the records cut out, of three transactions with two each
		refused  bool
		kept     int64
	}{
		"the last transaction":           {from: 4, to: 6, kept: 2},
		"from inside a transaction":      {from: 3, to: 6, kept: 1},
		"all that could be kept":         {from: 1, to: 6},
		"the middle":                     {from: 2, to: 4, kept: 2, refused: true},
		"a hole that takes the last CSN": {from: 3, to: 5, kept: 2, refused: true},
	} {
		b := trailtest.NewBuilder(trailtest.Release12, 0)
		var at []int64
		for n := 1; n <= 3; n++ {
			at = append(at, b.Add(numbered(n, trail.First)), b.Add(numbered(n, trail.Last)))
		}
		at = append(at, int64(len(b.Bytes)))
		b.Roll()
		b.Bytes = slices.Delete(b.Bytes, int(at[c.from]), int(at[c.to]))
		path := b.Save(t, t.TempDir())
		if _, err := salvage(t, path); (err != nil) != c.refused || c.refused && !errors.Is(err, save.ErrUnlocated) {
			t.Errorf("%s: got %v", name, err)
		}
		var want []int
		if c.kept > 0 {
			want = []int{0}
		}
		_, s, err := salvageWith(t, save.SalvageOptions{Trail: trailtest.Open(t, path), Anyway: c.refused})
		if err != nil || s.Transactions != c.kept || s.Faults != 1 || !slices.Equal(s.Short, want) {
			t.Errorf("%s: got %+v, %v", name, s, err)
		}
	}
}

func TestSalvageLeavesOutWhatIsPartialUndefinedOrFaulty(t *testing.T) {
	other, b := &trailtest.Table{Name: "S.U", Columns: table.Columns}, trailtest.NewBuilder(trailtest.Release12, 0)
	b.Add(insert(trail.First, ""))
	hole := len(b.Bytes)
	undefined := trailtest.Record{Type: trail.Insert, Table: other, TransInd: trail.Only, After: trailtest.Values("1", "")}
	clearTo := b.Add(undefined)
	b.Add(undefined)
	b.Add(trailtest.Record{Type: trail.Insert, Table: table, TransInd: trail.Only, Data: []byte("\x00\x07\x00\x02\x00\x00")})
	clear(b.Bytes[hole:clearTo])
	_, s, err := salvageWith(t, save.SalvageOptions{Trail: trailtest.Open(t, b.Save(t, t.TempDir()))})
	if err != nil || [...]int64{s.Transactions, s.LeftOut, s.Faults} != [...]int64{0, 4, 1} {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestSalvageKeepsAndCountsWhatGoesBack(t *testing.T) {
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	b.Add(numbered(9, trail.First)) // it is left out, so nothing goes back from it
	for _, n := range []int{1, 2, 3, 1, 2, 4} {
		b.Add(numbered(n, trail.Only))
	}
	_, s, err := salvageWith(t, save.SalvageOptions{Trail: trailtest.Open(t, b.Save(t, t.TempDir()))})
	if err != nil || s.Transactions != 6 || s.Backward != 2 {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestSalvageCountsAsLeftOutTheAbandonedThatDidNotComeAgain(t *testing.T) {
	restart := trailtest.Record{Type: trail.RestartAbend}
	path := trailtest.File(t, trailtest.Release12,
		numbered(1, trail.First), restart, numbered(1, trail.Only),
		numbered(2, trail.First), restart, numbered(3, trail.Only),
		numbered(4, trail.First), restart)
	_, s, err := salvageWith(t, save.SalvageOptions{Trail: trailtest.Open(t, path)})
	if err != nil || s.LeftOut != 2 || s.Transactions != 2 {
		t.Errorf("got %+v, %v", s, err)
	}
}
