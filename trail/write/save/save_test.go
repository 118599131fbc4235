package save_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
	"logdump/trail/write/save"
)

var notes = &trailtest.Table{Name: "S.NOTES", Columns: []format.Column{trailtest.Key(trailtest.Char("ID", 1)), trailtest.Char("V", 1)}}

// build writes a trail from words such as "a0": a change whose last value is a,
// with TransInd 0. "a<1" and "a>1" are the halves of an update, and "!" a restart.
// A transaction's CSN is 1, 2, ... and its id x1, x2, ...
func build(t *testing.T, form trailtest.Form, words string) (path string, rbas []int64) {
	t.Helper()
	b, csn := trailtest.NewBuilder(form, 0), 0
	for word := range strings.FieldsSeq(words) {
		rec := trailtest.Record{Type: trail.RestartAbend}
		if word != "!" {
			rec = trailtest.Record{Type: trail.Insert, Table: notes, After: trailtest.Values("1", word[:1]), TransInd: trail.TransInd(word[len(word)-1] - '0')}
		}
		if len(word) == 3 {
			if rec.Type = trail.FieldComp; word[1] == '<' {
				rec.Before, rec.After = rec.After, nil
			}
		}
		if word != "!" && (rec.TransInd == trail.First || rec.TransInd == trail.Only) {
			csn++
			rec.CSN, rec.ID = fmt.Sprint(csn), fmt.Sprint("x", csn)
		}
		rbas = append(rbas, b.Add(rec))
	}
	return b.Save(t, t.TempDir()), rbas
}

func letterOf(rec *trail.Record) string { return string(rec.Data()[max(rec.Len()-1, 0):]) }

func identity(rec *trail.Record) string {
	id, _ := rec.Tokens().Find(format.TokenTransactionID)
	return string(rec.CSN()) + string(id.Value)
}

// taking selects the changes that have one of those letters in either half, and with "!" the restarts.
func taking(letters string) trail.Selection {
	return trail.Selection{Filter: trailtest.Taking(func(rec *trail.Record) bool {
		if !rec.IsChange() {
			return rec.Type == trail.RestartAbend && strings.Contains(letters, "!")
		}
		return strings.ContainsAny(letters, letterOf(rec.Change().Record)+letterOf(rec.Change().Last()))
	})}
}

// testedBy is a filter whose test may also have a doubt, or fail.
type testedBy struct {
	trail.Filter
	test trail.Test
}

func (f testedBy) NewTest() trail.Test { return f.test }

func TestWhatIsSavedOfATransaction(t *testing.T) {
	type options = save.Options
	only := new(trail.Only)
	records := func(n int64) save.Limit { return save.Limit{N: n} }
	for _, c := range []struct {
		name, source string
		options
		from               int // the word to start at
		want               string
		until              int // and the one to end before
		partial, abandoned int64
		kept               int64 // abandoned transactions
	}{
		{name: "the last is left out", source: "a0 b2 a0 b2", options: options{Selection: taking("a")}, want: "a3:1x1 a3:2x2", partial: 2},
		{name: "the first is left out", source: "a0 b2 a0 b2", options: options{Selection: taking("b")}, want: "b3:1x1 b3:2x2", partial: 2},
		{name: "both ends", source: "a0 b1 a1 b1 b1 a2", options: options{Selection: taking("b")}, want: "b0:1x1 b1 b2", partial: 1},
		{name: "no end is made up", source: "a0 b1 a1 b3 a0 b1 a1", options: options{Selection: taking("b")}, want: "b0:1x1 b3:2x2 b0:3x3", partial: 2},
		{name: "no start is made up", source: "a1 b1 a2", options: options{Selection: taking("b")}, want: "b2", partial: 1},
		{name: "cut by the cursor", source: "a0 b1 b1 a2", from: 1, options: options{Selection: taking("b")}, want: "b1 b2", partial: 1},
		{name: "cut by n", source: "a0 b1 a1 b1 a2", options: options{Selection: taking("b"), Limit: records(1)}, want: "b0:1x1", partial: 1},
		{name: "cut by the end of the stretch", source: "a3 a0 b1 a2", until: 3, want: "a3:1x1 a0:2x2 b1", partial: 1},
		{name: "whole, past that end", source: "a3 a0 b1 a2 a3", until: 3, options: options{Whole: true}, want: "a3:1x1 a0:2x2 b1 a2"},
		{name: "n cuts nothing", source: "a0 b1 a1 a2 b3", options: options{Selection: taking("b"), Limit: records(1)}, want: "b3:1x1", partial: 1},
		{name: "halves", source: "p<0 s>1 n<1 p>1 n<1 s>2", options: options{Selection: taking("p")}, want: "p0:1x1 s1 n1 p2", partial: 1},
		{name: "halves are one change", source: "p<0 s>1 n<1 p>1 a2", options: options{Limit: save.Limit{N: 2, Unit: save.Changes}}, want: "p0:1x1 s1 n1 p1", partial: 1},
		{name: "from a second half", source: "p<0 s>1 a2", from: 1, options: options{Selection: taking("p")}, want: "s2", partial: 1},
		{name: "abandoned, with its restart", source: "a0 ! a0 b2", want: "a0:1x1 a0:2x2 b2", kept: 1},
		{name: "abandoned, with its restart chosen", source: "a0 b1 ! a0 b2", options: options{Selection: taking("a!")}, want: "a0:1x1 a3:2x2", partial: 1, kept: 1},
		{name: "abandoned, without", source: "a0 b1 ! a0 b2", options: options{Selection: taking("ab")}, want: "a0:2x2 b2", abandoned: 2},
		{name: "abandoned, TRANSIND ONLY", source: "a0 ! a0 b2", options: options{TransInd: only}, want: "a3:2x2 b3", abandoned: 1},
		{name: "abandoned, both", source: "a0 ! a0 b2", options: options{Selection: taking("a!"), TransInd: only}, want: "a3:2x2", partial: 1, abandoned: 1},
		{name: "whole", source: "a0 a2 a0 b1 a2 a3", options: options{Selection: taking("b"), Whole: true}, want: "a0:2x2 b1 a2"},
		{name: "whole, past cursor and n", source: "a0 b1 a2 b3", from: 1, options: options{Selection: taking("b"), Whole: true, Limit: records(1)}, want: "a0:1x1 b1 a2"},
		{name: "whole, abandoned", source: "a0 b1 ! a0 b2", options: options{Selection: taking("b"), Whole: true}, want: "a0:2x2 b2", abandoned: 2},
	} {
		for _, form := range trailtest.Forms() {
			source, rbas := build(t, form, c.source)
			if c.from > 0 {
				c.From = trail.At(trail.Position{RBA: rbas[c.from]})
			}
			if c.until > 0 {
				c.Until = &trail.Position{RBA: rbas[c.until]}
			}
			path, outcome := mustSave(t, source, c.options)
			got := strings.Join(eachChange(t, path, func(rec *trail.Record) string {
				return strings.TrimSuffix(fmt.Sprintf("%s%d:%s", letterOf(rec), rec.TransInd(), identity(rec)), ":")
			}), " ")
			if got != c.want || outcome.Partial != c.partial || outcome.Coverage.Abandoned != c.abandoned || outcome.Abandoned != c.kept {
				t.Errorf("%s, %s: got %s with %+v, want %s", c.name, form.Release, got, outcome, c.want)
			}
		}
	}
}

func TestDefinitionsCountAsRecordsButNotAsChanges(t *testing.T) {
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	from := b.Add(insert(trail.First, ""))
	b.Add(trailtest.Record{Type: trail.Insert, Table: notes, TransInd: trail.Last, After: trailtest.Values("1", "a")})
	for unit, want := range map[save.Unit][2]int64{save.Records: {2, 1}, save.Changes: {3, 2}} {
		_, got := mustSave(t, b.Save(t, t.TempDir()), save.Options{Selection: trail.Selection{From: trail.At(trail.Position{RBA: from})}, Limit: save.Limit{N: 2, Unit: unit}})
		if [2]int64{got.Records, got.Changes} != want {
			t.Errorf("got %+v, want %v", got, want)
		}
	}
}

func TestPiecesOfTwoTransactionsAreNotJoined(t *testing.T) {
	source, _ := build(t, trailtest.Release12, "a0 b3 a2")
	if _, _, err := saveOf(t, source, save.Options{Selection: taking("a")}); err == nil || !strings.Contains(err.Error(), "would join") {
		t.Errorf("got %v", err)
	}
}

func TestPiecesOfALargeValueGoWithTheirRow(t *testing.T) {
	piece := func(place trail.TransInd, data string) trailtest.Record {
		return trailtest.Record{Type: trail.LargeObject, Table: table, TransInd: place, Data: []byte(data)}
	}
	source := trailtest.File(t, trailtest.Release12, insert(trail.First, "a"), piece(trail.Middle, "x"), insert(trail.Middle, "b"), piece(trail.Last, "y"))
	for letter, want := range map[string]string{"a": "ax", "b": "by", "x": "x"} {
		filter := testedBy{taking(letter).Filter, func(rec *trail.Record) (bool, trail.Doubt, error) {
			if rec.IsPiece() && letterOf(rec) != letter {
				return false, "a piece", nil
			}
			return rec.IsChange() && letterOf(rec) == letter, "", nil
		}}
		path, _ := mustSave(t, source, save.Options{Selection: trail.Selection{Filter: filter}})
		if got := strings.Join(eachChange(t, path, letterOf), ""); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAFilterThatFailsEndsASaveOnlyBeforeItsLimit(t *testing.T) {
	failure := errors.New("cannot test it")
	filter := testedBy{taking("").Filter, func(rec *trail.Record) (bool, trail.Doubt, error) {
		if rec.IsChange() && letterOf(rec) == "x" {
			return false, "", failure
		}
		return rec.IsChange(), "", nil
	}}
	for words, want := range map[string]error{"a3 x3": nil, "a0 x2 a3": failure} {
		source, _ := build(t, trailtest.Release12, words)
		if _, _, err := saveOf(t, source, save.Options{Selection: trail.Selection{Filter: filter}, Limit: save.Limit{N: 1}}); err != want {
			t.Errorf("%s: got %v, want %v", words, err, want)
		}
	}
}

func TestDamageFailsASaveOnlyBeforeItsLimit(t *testing.T) {
	source, rbas := build(t, trailtest.Release11, "a0 b1 b1 b2")
	data := trailtest.ReadFile(t, source)
	clear(data[rbas[2]:rbas[3]])
	trailtest.WriteFile(t, source, data)
	if _, _, err := saveOf(t, source, save.Options{Selection: taking("a"), Limit: save.Limit{N: 1}}); err != nil {
		t.Error(err)
	}
	for _, o := range []save.Options{{}, {Whole: true, Limit: save.Limit{N: 2}}} {
		if _, _, err := saveOf(t, source, o); trail.AsDamage(err) == nil {
			t.Errorf("got %v", err)
		}
	}
}

func TestARecordWithNoRoomForTheCSNIsRefused(t *testing.T) {
	b := trailtest.NewBuilder(trailtest.Release11, 0)
	first := insert(trail.First, "a")
	first.CSN = "1"
	b.Add(first)
	short := b.Add(insert(trail.Middle, "b"))
	b.Add(insert(trail.Last, strings.Repeat("c", 65535-(len(b.Bytes)-int(short)))))
	if _, _, err := saveOf(t, b.Save(t, t.TempDir()), save.Options{Selection: taking("c")}); err == nil || !strings.Contains(err.Error(), "no room") {
		t.Errorf("got %v", err)
	}
}

func TestTheEndOfATransactionIsMarkedAfterItHasReachedTheDisk(t *testing.T) {
	b := trailtest.NewBuilder(trailtest.Release11, 0)
	b.Add(insert(trail.First, "a"))
	for range 40 { // more than the writer holds back
		b.Add(trailtest.Record{Type: trail.Comment, Data: make([]byte, 60_000)})
	}
	b.Add(insert(trail.Last, "b"))
	path, _ := mustSave(t, b.Save(t, t.TempDir()), save.Options{Selection: trail.Selection{Filter: trailtest.Taking(func(rec *trail.Record) bool {
		return !rec.Ends()
	})}})
	if got := eachChange(t, path, (*trail.Record).TransInd); !slices.Equal(got, []trail.TransInd{trail.Only}) {
		t.Errorf("got %v", got)
	}
}

func TestAFilteredSaveAgreesWithAModel(t *testing.T) {
	for seed := range uint64(8) {
		g := trailtest.Temp(t, trailtest.Options{Form: trailtest.Forms()[seed%3], Seed: seed, Size: 40_000, FileSize: 9000, ExtraTables: 4, Abends: true})
		random, whole := rand.New(rand.NewPCG(seed, 1)), seed%4 == 3
		chosen, matches := map[trail.Position]bool{}, false
		var want []string
		var open []trailtest.Entry
		var head, previous trailtest.Entry
		for _, e := range g.Entries {
			if e.CSN != "" {
				open, head, matches = nil, e, false
			}
			if !e.Type.IsChange() {
				continue
			}
			chosen[e.Position] = random.IntN(3) == 0
			if previous.Type == trail.FieldComp && previous.After == nil && e.CSN == "" { // a second half
				chosen[e.Position] = chosen[previous.Position]
			}
			previous = e
			if matches = matches || chosen[e.Position]; chosen[e.Position] || whole {
				open = append(open, e)
			}
			for i := 0; matches && e.TransInd >= trail.Last && i < len(open); i++ {
				identity := map[bool]string{true: head.CSN + head.ID}[i == 0]
				want = append(want, fmt.Sprintf("%x %v %v %s", open[i].Data, i == 0, i == len(open)-1, identity))
			}
		}
		path, _ := mustSave(t, g.Prefix, save.Options{Whole: whole, Selection: trail.Selection{Filter: trailtest.Taking(func(rec *trail.Record) bool {
			return chosen[rec.Position]
		})}})
		got := eachChange(t, path, func(rec *trail.Record) string {
			return fmt.Sprintf("%x %v %v %s", rec.Data(), rec.Begins(), rec.Ends(), identity(rec))
		})
		if faults := faultsOf(t, path); !slices.Equal(got, want) || faults != nil {
			t.Errorf("seed %d: %d changes, want %d; faults %v", seed, len(got), len(want), faults)
		}
	}
}

func TestFilesOfTwoCharacterSetsAreNotJoinedUnderOneHeader(t *testing.T) {
	for second, refused := range map[string]bool{"UTF-8": false, "windows-1252": true} {
		dir := t.TempDir()
		for seqno, name := range []string{"UTF-8", second} {
			form := trailtest.Release11
			form.Charset, _ = trailtest.FindCharset(name)
			b := trailtest.NewBuilder(form, seqno)
			b.Add(insert(trail.Only, ""))
			b.Save(t, dir)
		}
		_, _, err := salvageWith(t, save.SalvageOptions{Trail: trailtest.Open(t, dir)})
		if (err != nil) != refused || refused && !strings.Contains(err.Error(), "another character set") {
			t.Errorf("%s: got %v", second, err)
		}
	}
}
