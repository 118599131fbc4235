package commands

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rivo/uniseg"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/text"
	"logdump/trail/trailtest"
)

func TestPublishedOutput(t *testing.T) {
	for _, name := range []string{"oracle-11.2", "mysql-21", "mysql-21-key-update"} {
		t.Chdir(trailtest.Shared(t, "trails/rebuilt/"+name))
		out, _ := typed(t, string(trailtest.ReadFile(t, "commands")), false)
		out = out[max(strings.Index(out, "___"), 0):]
		if name != "oracle-11.2" {
			out = regexp.MustCompile(` +\n`).ReplaceAllString(out, "\n") // lost in publication
		}
		if out != string(trailtest.ReadFile(t, "records.txt")) {
			t.Errorf("%s: got\n%s", name, out)
		}
	}
}

func TestEverySwitchOn(t *testing.T) { onDemoTrails(t, testEverySwitchOn) }

func testEverySwitchOn(t *testing.T, _ trailtest.Demo) {
	const switches = "open real; ghdr on; fileheader detail; headertoken detail; ggstoken detail; usertoken detail; reclen 999\n"
	for _, detail := range []string{"detail data\n", "detail values\n"} {
		forward, _ := typed(t, switches+detail+"pos eof; pos first; n 99", false)
		reverse, _ := typed(t, switches+detail+"pos eof; pos rev; n 99", false)
		sorted := func(out string) []string {
			return slices.Sorted(strings.Lines(regexp.MustCompile(`Reading.*`).ReplaceAllString(out, "")))
		}
		if strings.Count(forward, "Hdr-Ind") != 19 || !strings.Contains(forward, "*FileHeader*") || strings.Contains(forward, "Cannot") {
			t.Errorf("got\n%s", forward)
		}
		if !slices.Equal(sorted(forward), sorted(reverse)) {
			t.Errorf("in reverse, got\n%s", reverse)
		}
	}
}

func TestValuesFitEightyColumnsAndStayText(t *testing.T) {
	table := &trailtest.Table{Name: "S.\x1b[2JT", Columns: []format.Column{
		trailtest.Key(trailtest.Varchar("열쇠\x07", 9)), trailtest.Varchar("BODY", 999), trailtest.Varchar("GONE", 9), {Name: "ODD", Type: 250},
	}}
	before := trailtest.Values("\x1b]0;x\x07", strings.Repeat("東京", 40), "NULL", "?")
	path := trailtest.File(t, trailtest.Release12,
		trailtest.Record{Type: trail.Update, Table: table, Before: before, UserTokens: []string{"A\n", "\x1b"}},
		trailtest.Record{Type: trail.Update, Table: table, TransInd: trail.Middle, After: trailtest.Row{before[0], trailtest.Null}},
		trailtest.Record{Type: trail.Insert, Table: table, TransInd: trail.Middle, Data: []byte("\x00\x09\x00\x02\x00\x00")},
		trailtest.Record{Type: trail.DDL, TransInd: trail.Last, Data: trailtest.DDL("S", "T", "DROP", "DROP\n\x1b[1m T")})
	out, _ := typed(t, "open "+path+"; detail values; usertoken detail; sft update; n 9", false)
	for line := range strings.Lines(out[strings.Index(out, "\n"):]) {
		if uniseg.StringWidth(line) > 80 && !strings.HasPrefix(line, "Cannot") {
			t.Errorf("too wide: %s", line)
		}
	}
	if want := `(?s)>  BODY +'東京.* NULL\n.*GONE +'NULL' +\(absent\)\n.*data type 250.*has 4 columns.* 0009 0002 .*Statement  DROP\n`; strings.Count(out, "東") != 80 ||
		!regexp.MustCompile(want).MatchString(out) {
		t.Errorf("got\n%s", out)
	}
	all, _ := typed(t, "open "+path+"; detail values; usertoken detail; n 9; pos 0; list; pos 0; count; tx; transactions; pending; balance 1; export sql", false)
	if strings.ContainsFunc(all, func(r rune) bool { return r < ' ' && r != '\n' }) {
		t.Errorf("a control character in %q", all)
	}
}

func TestTotalsAboveFourGigabytes(t *testing.T) {
	table := &trailtest.Table{Name: "S.DELETES", Columns: []format.Column{trailtest.Raw("DATA", 60_000)}}
	rec := trailtest.Record{Type: trail.Delete, Table: table, TransInd: trail.Only, Before: trailtest.Values(strings.Repeat("x", 49_992))}
	prefix := trailtest.Repeat(t, trailtest.File(t, trailtest.Release11, slices.Repeat([]trailtest.Record{rec}, 200)...), 500)
	expect(t, "count detail "+prefix+"*", Success,
		`S.DELETES +Partition 4 \nTotal Data Bytes        5000000000 \n  Avg Bytes/Record           50000 \nDelete +100000 \nBefore Images +100000 \nAfter Images +0 \n$`)
}

// FuzzEveryReport holds for any bytes: nothing panics, no control character gets out, and JSON is JSON.
func FuzzEveryReport(f *testing.F) {
	for seed, form := range trailtest.Forms() {
		g := trailtest.Temp(f, trailtest.Options{Form: form, Seed: uint64(seed) + 11, Size: 3500, ExtraTables: 4 * (seed / 2)})
		f.Add(trailtest.ReadFile(f, g.Paths[0]))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		dir := t.TempDir()
		trailtest.WriteFile(t, dir+"/aa000000", data)
		var out, lines strings.Builder
		s := newTestSession(t.Context(), &out)
		s.RunLines([]string{
			"open " + dir + "/aa; count detail interval 5; verify; transactions; balance 3 uncoupled; balance limit 1kB as replicat",
			"salvage " + dir + "/whole; save " + dir + "/saved; export sql; export undo for mysql; pending; sfnt; tx checkpoint 0",
			"ghdr on; fileheader detail; ggstoken detail; usertoken detail; detail values; pos 0; n 99; sfh; list all; detail data; pos rev; n 99",
			"pos 0; filter column #0 > 5; count",
		})
		s.Close()
		if strings.ContainsFunc(out.String(), func(r rune) bool { return r != '\n' && text.IsControl(r) }) {
			t.Errorf("a control character in %q", out.String())
		}
		s = newTestSession(t.Context(), &lines)
		s.RunLines([]string{"open " + dir + "/aa; export json; transactions as json; verify as json; filter file *orders; export csv to " + dir + "/csv"})
		s.Close()
		for line := range strings.Lines(lines.String()) {
			if line[0] == '{' && !json.Valid([]byte(line)) {
				t.Errorf("no JSON: %s", line)
			}
		}
	})
}
