package cutover_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/ogg"
	"logdump/trail/ogg/info"
	"logdump/trail/query/cutover"
	"logdump/trail/trailtest"
)

// modelChange is a change as a Replicat sees it, from the generator's own list.
type modelChange struct {
	trailtest.Entry
	// start and last are the indexes of its transaction's ends.
	start, last int
	void        bool
}

func modelOf(entries []trailtest.Entry) (changes []modelChange) {
	start := -1
	for _, e := range entries {
		if e.Type.IsChange() {
			if e.TransInd == trail.First || e.TransInd == trail.Only {
				start = len(changes)
			}
			changes = append(changes, modelChange{Entry: e, start: start})
		}
		if ends := e.Type.IsChange() && e.TransInd >= trail.Last; start >= 0 && (ends || e.Type == trail.RestartAbend) {
			for i := start; i < len(changes); i++ {
				changes[i].last, changes[i].void = len(changes)-1, !ends
			}
			start = -1
		}
	}
	return changes
}

func before(a, b trail.Position) bool {
	return a.Seqno < b.Seqno || a.Seqno == b.Seqno && a.RBA < b.RBA
}

func applies(r cutover.Reader, c modelChange) bool {
	if c.void || r.Maps == nil || c.Type == trail.DDL {
		return !c.void
	}
	maps, _ := r.Maps(c.Table.Name)
	return maps
}

func randomReaders(random *rand.Rand, entries []trailtest.Entry) (readers []cutover.Reader) {
	around, spread := random.IntN(len(entries)), []int{1, 4, 12, 400}[random.IntN(4)]
	for i := range 1 + random.IntN(4) {
		at := min(around+random.IntN(spread), len(entries)-1)
		for mostly := random.IntN(10) > 0; mostly && at > 0 && entries[at].CSN == ""; {
			at--
		}
		r := cutover.Reader{Name: fmt.Sprint("R", i), Checkpoint: entries[at].Position}
		if random.IntN(4) == 0 && at > 0 { // the end of the record before, which may be that of a file
			r.Checkpoint = trail.Position{Seqno: entries[at-1].Seqno, RBA: entries[at-1].RBA + int64(entries[at-1].Length)}
		}
		if mask := random.Uint32() & random.Uint32(); random.IntN(5) > 0 {
			r.Maps = func(table string) (bool, error) { return mask>>(len(table)%32)&1 == 1, nil }
		}
		readers = append(readers, r)
	}
	return readers
}

func TestAgreesWithAModel(t *testing.T) {
	random := rand.New(rand.NewPCG(14, 1))
	var merges, acrossChanges, purges int
	for seed, form := range trailtest.Forms() {
		g := trailtest.Temp(t, trailtest.Options{Form: form, Seed: uint64(seed), Size: 90_000, FileSize: 5000, Abends: true})
		changes, tr := modelOf(g.Entries), trailtest.Open(t, g.Prefix)
		for range 70 {
			readers := randomReaders(random, g.Entries)
			r, err := cutover.Check(trail.WithChunks(t.Context(), 600+random.IntN(20_000), 1+random.IntN(3)), tr, readers, cutover.Others{})
			if err != nil {
				t.Fatal(err)
			}
			furthest := slices.MaxFunc(readers, func(a, b cutover.Reader) int { return tr.Compare(a.Checkpoint, b.Checkpoint) }).Checkpoint
			safe, between := true, false
			for i, reader := range readers {
				var records, transactions int64
				inside, counted := false, -1
				for _, c := range changes {
					if before(c.Position, reader.Checkpoint) {
						continue
					}
					inside = inside || before(changes[c.start].Position, reader.Checkpoint)
					if seqno := changes[c.start].Seqno; slices.Contains(r.Purgeable, g.Paths[seqno]) {
						t.Fatalf("%s needs file %d", reader.Checkpoint, seqno)
					}
					if !c.void {
						records++
						if counted != c.start {
							transactions, counted = transactions+1, c.start
						}
					}
					between = between || before(c.Position, furthest)
				}
				if s := r.Readers[i].Pending; s.Records != records || s.Transactions.N != transactions || (s.Inside != nil) != inside {
					t.Fatalf("at %s: got %+v, want %d in %d, inside %v", reader.Checkpoint, s, records, transactions, inside)
				}
				if len(r.Purgeable) > reader.Checkpoint.Seqno {
					t.Fatalf("%s is in a purgeable file", reader.Checkpoint)
				}
				safe = safe && !inside && reachesAllOnce(changes, reader, furthest)
			}
			if merge := r.Merge(); (merge != nil) != safe || safe && *merge != furthest {
				t.Fatalf("%+v: merge %v, but safe is %v", readers, merge, safe)
			} else if safe {
				merges++
				if between {
					acrossChanges++
				}
			}
			purges += len(r.Purgeable)
		}
	}
	if merges < 25 || acrossChanges < 5 || purges == 0 {
		t.Errorf("too few cases: %d merges, %d across changes, %d purges", merges, acrossChanges, purges)
	}
}

// reachesAllOnce applies the trail through a reader up to its checkpoint, and through its successor from merge on.
// Each commits only whole transactions.
func reachesAllOnce(changes []modelChange, old cutover.Reader, merge trail.Position) bool {
	for _, c := range changes {
		times := 0
		if before(changes[c.last].Position, old.Checkpoint) {
			times++
		}
		if !before(changes[c.start].Position, merge) {
			times++
		}
		if applies(old, c) && times != 1 {
			return false
		}
	}
	return true
}

// site is four files of three one-change transactions each.
func site(t *testing.T) (prefix string, paths []string, at []trail.Position) {
	table := &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Key(trailtest.Number("ID"))}}
	dir := t.TempDir()
	for seqno := range 4 {
		b := trailtest.NewBuilder(trailtest.Release12, seqno)
		for range 3 {
			rba := b.Add(trailtest.Record{Type: trail.Insert, TransInd: trail.Only, Table: table, After: trailtest.Values("1")})
			at = append(at, trail.Position{Seqno: seqno, RBA: rba})
		}
		if seqno == 3 {
			at = append(at, trail.Position{Seqno: seqno, RBA: int64(len(b.Bytes))})
		}
		paths = append(paths, b.Save(t, dir))
	}
	return dir + "/aa", paths, at
}

func TestCheckpointsThatCannotBe(t *testing.T) {
	prefix, paths, at := site(t)
	if err := os.Remove(paths[0]); err != nil {
		t.Fatal(err)
	}
	for bad, want := range map[trail.Position]string{
		at[1]: "purged", {Seqno: 9}: "not here", {Seqno: 1, RBA: at[3].RBA + 1}: "not the start of a record",
		{Seqno: 2, RBA: at[7].RBA + 1}: "not the start of a record", {Seqno: 2, RBA: 99999}: "99999", {Seqno: 3, RBA: 99999}: "99999",
	} {
		_, err := cutover.Check(t.Context(), trailtest.Open(t, prefix), []cutover.Reader{{Name: "GOOD", Checkpoint: at[5]}, {Name: "BAD", Checkpoint: bad}}, cutover.Others{})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "BAD") {
			t.Errorf("%s: %v", bad, err)
		}
	}
}

func TestDamageLeavesDoubtOnlyWhereItLies(t *testing.T) {
	prefix, paths, at := site(t)
	if err := os.Remove(paths[2]); err != nil {
		t.Fatal(err)
	}
	nothing := func(string) (bool, error) { return false, nil }
	for _, c := range []struct {
		a, b          int
		merge, hidden bool
	}{{0, 4, true, true}, {4, 9, false, true}, {9, 12, true, false}} {
		r, err := cutover.Check(t.Context(), trailtest.Open(t, prefix), []cutover.Reader{{Name: "A", Checkpoint: at[c.a], Maps: nothing}, {Name: "B", Checkpoint: at[c.b]}}, cutover.Others{})
		if err != nil || (r.Merge() != nil) != c.merge || (r.Readers[0].Hidden != nil) != c.hidden {
			t.Errorf("%+v: %+v, %v", c, r, err)
		}
	}
}

func TestStatesOfProcesses(t *testing.T) {
	prefix, _, at := site(t)
	for _, c := range []struct {
		process  info.Process
		writer   trail.Position
		merge    bool
		consumed bool
		purge    int
	}{
		{info.Process{Status: info.Abended}, at[12], true, true, 3},
		{info.Process{Status: info.Stopped}, trail.Position{Seqno: 4, RBA: 2000}, true, false, 3},
		{info.Process{Status: info.Running}, at[12], false, true, 3},
		{info.Process{Status: info.Unknown}, at[12], false, true, 3},
		{info.Process{Status: info.Stopped, Mode: info.Coordinated}, at[12], true, true, 3},
		{info.Process{Status: info.Abended, Mode: info.Coordinated}, at[12], false, false, 0},
		{info.Process{Status: info.Abended, Mode: info.Parallel}, at[12], false, true, 3},
		{info.Process{Status: info.Abended, Mode: info.Integrated}, at[12], false, true, 3},
		{info.Process{Status: info.Killed, Mode: info.UnknownMode}, at[12], false, true, 3},
		{info.Process{Status: info.Stopped, Mode: info.UnknownMode}, at[12], true, true, 3},
		{info.Process{Status: info.Stopped, Kind: info.DistPath}, at[12], false, true, 3},
	} {
		r, err := cutover.Check(t.Context(), trailtest.Open(t, prefix), []cutover.Reader{{Name: "A", Checkpoint: at[12], Process: &c.process}}, cutover.Others{Writers: []cutover.Writer{{Position: c.writer}}})
		if err != nil {
			t.Fatal(err)
		}
		if consumed, doubt := r.Consumed(); (r.Merge() != nil) != c.merge || consumed != c.consumed || consumed == (doubt != nil) || len(r.Purgeable) != c.purge {
			t.Errorf("%+v: %+v, %v", c, r, doubt)
		}
	}
}

func TestSelect(t *testing.T) {
	prefix, _, _ := site(t)
	for trails, want := range map[string]string{
		"/ogg/dirdat/aa ./dirdat/aa ./dirdat/bb":      "R0 R1",
		"C:/GGS/DIRDAT/AA /ogg/dirdat/AA ./DIRDAT/AA": "R0 R2",
		"/ogg/dirdat/aa " + prefix:                    "R1",
		"/east/dirdat/aa /west/dirdat/aa":             "cannot tell which",
	} {
		var processes []*info.Process
		for i, name := range strings.Fields(trails) {
			processes = append(processes, &info.Process{Name: fmt.Sprint("R", i), Trail: name, Checkpoint: &trail.Position{}})
		}
		readers, _, err := cutover.Site{Processes: processes}.Select(trailtest.Open(t, prefix))
		var names []string
		for _, r := range readers {
			names = append(names, r.Name)
		}
		if got := strings.Join(names, " "); got != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: %s, %v", trails, got, err)
		}
	}
	if _, _, err := (cutover.Site{Processes: []*info.Process{{Name: "CUT"}}}).Select(trailtest.Open(t, prefix)); err == nil {
		t.Error("a process whose trail is not known was passed over")
	}
}

func TestExtracts(t *testing.T) {
	at := func(sequence, rba int64) info.LogPosition {
		return info.LogPosition{Sequence: sequence, RBA: rba, HasSequence: true}
	}
	extract := func(status info.Status, threads ...info.Thread) *info.Process {
		return &info.Process{Name: "E", Kind: ogg.Extract, NoTrail: true, Status: status, Threads: threads}
	}
	one, two := info.Thread{Number: 1, Recovery: at(5, 10), Current: at(6, 20)}, info.Thread{Number: 2, Recovery: at(7, 30), Current: at(8, 40)}
	scn := info.Thread{Recovery: info.LogPosition{SCN: "5"}, Current: info.LogPosition{SCN: "6"}}
	behind := info.Thread{Number: 1, Recovery: at(5, 9), Current: at(6, 20)}
	for i, c := range []struct {
		processes []*info.Process
		want      string
	}{
		{[]*info.Process{extract(info.Stopped, one), extract(info.Stopped, one)}, "<nil>"},
		{[]*info.Process{extract(info.Stopped, one, two), extract(info.Stopped, two, one)}, "<nil>"},
		{[]*info.Process{extract(info.Stopped, one), extract(info.Stopped, behind)}, "not those of the first"},
		{[]*info.Process{extract(info.Running, one)}, "not shown to be stopped"},
		{[]*info.Process{extract(info.Stopped, one), extract(info.Stopped)}, "lacks checkpoints"},
		{[]*info.Process{extract(info.Stopped, one, one)}, "lacks checkpoints"},
		{[]*info.Process{extract(info.Stopped, scn)}, "by SCN"},
	} {
		if got := fmt.Sprint(cutover.ExtractObstacle(cutover.PrimaryExtracts(c.processes))); !strings.Contains(got, c.want) {
			t.Errorf("case %d: got %v, want %v", i, got, c.want)
		}
	}
}
