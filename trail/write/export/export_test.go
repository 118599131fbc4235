package export_test

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/trailtest"
	"logdump/trail/write/export"
	"logdump/trail/write/sql"
)

// job is an export with its options.
type job struct {
	export.Job
	Limit int64
	Whole bool
}

// exporter writes one form. For all but SQL, the result has only its Outcome.
type exporter func(context.Context, io.Writer, job) (*export.Script, error)

var asJSON, asCSV, asAudit = form(export.JSON), form(export.CSV), form(export.Audit)

func selection(t *testing.T, path string) job {
	return job{Job: export.Job{Selection: trail.All(trailtest.Open(t, path))}}
}

func form(write func(context.Context, io.Writer, export.Job) (export.Outcome, error)) exporter {
	return func(ctx context.Context, out io.Writer, j job) (*export.Script, error) {
		if err := j.Job.Limit(ctx, j.Limit, j.Whole); err != nil {
			return nil, err
		}
		outcome, err := write(ctx, out, j.Job)
		return &export.Script{Outcome: outcome}, err
	}
}

func script(options sql.Options) exporter { return scriptWith(export.ScriptOptions{Options: options}) }

func scriptWith(options export.ScriptOptions) exporter {
	return func(ctx context.Context, out io.Writer, j job) (*export.Script, error) {
		if err := j.Job.Limit(ctx, j.Limit, j.Whole); err != nil {
			return nil, err
		}
		s, err := export.NewScript(ctx, j.Job, options)
		if err != nil {
			return nil, err
		}
		return s, s.Write(ctx, out, nil)
	}
}

func run(t *testing.T, write exporter, s job) (string, *export.Script) {
	t.Helper()
	var out strings.Builder
	outcome, err := write(t.Context(), &out, s)
	if err != nil {
		t.Fatal(err)
	}
	return out.String(), outcome
}

func objects(t *testing.T, lines string) (list []map[string]any) {
	t.Helper()
	for line := range strings.Lines(lines) {
		decoder := json.NewDecoder(strings.NewReader(line))
		decoder.UseNumber() // so that 17520.00 differs from 17520
		var object map[string]any
		if err := decoder.Decode(&object); err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		list = append(list, object)
	}
	return list
}

func TestJSONOfTheRealTrail(t *testing.T) {
	out, _ := run(t, asJSON, selection(t, trailtest.RealTrail(t)))
	got, want := objects(t, out), objects(t, string(trailtest.ReadFile(t, trailtest.Shared(t, "trails/oracle-12.2/rows.jsonl"))))
	if got[1]["pos"] != "00000000000000002126" || got[1]["csn"] != "7824137832" || got[1]["xid"] != "2.3.228025" {
		t.Errorf("the second change is %v", got[1])
	}
	for _, object := range got {
		for _, added := range []string{"pos", "seqno", "csn", "xid"} {
			delete(object, added)
		}
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestJSONOfEachKindOfChangeInTheDemoTrail(t *testing.T) {
	trailtest.OnDemoTrails(t, func(t *testing.T, demo trailtest.Demo) {
		out, _ := run(t, asJSON, selection(t, demo.Path))
		got := objects(t, out)
		if len(got) != 16 || got[1]["pos"] != "00000000000000002126" || got[1]["csn"] != "7824137832" || got[1]["xid"] != "2.3.228025" {
			t.Fatalf("got %s", out)
		}
		for i, want := range map[int]string{
			2:  `I 2015-11-05 18:45:36.000000 <nil> map\[CUST_CODE:WILL ORDER_DATE:1994-09-30 15:33:00 ORDER_ID:\d{3} .*PRICE:\d{5}\.00 `,
			13: `U .* map\[CITY:\w+ CUST_CODE:ANN NAME:ANN'S \w+ STATE:WA\] map\[CITY:NEW YORK CUST_CODE:ANN STATE:NY\]$`,
			15: `D .* map\[CUST_CODE:JANE .*\] <nil>$`,
		} {
			change := fmt.Sprintf("%v %v %v %v", got[i]["op_type"], got[i]["op_ts"], got[i]["before"], got[i]["after"])
			if !regexp.MustCompile(demo.Reword(want)).MatchString(change) {
				t.Errorf("change %d is %s", i, change)
			}
		}
	})
}

var notes = &trailtest.Table{Name: "S.NOTES", Columns: []format.Column{trailtest.Key(trailtest.Integer("ID", 0)), trailtest.Varchar("BODY", 4000)}}

func insert(place trail.TransInd, body string) trailtest.Record {
	return trailtest.Record{Type: trail.Insert, Table: notes, TransInd: place, After: trailtest.Values("-1", body)}
}

func TestJSONDropsNothingButWhatWasAbandoned(t *testing.T) {
	tokens := insert(trail.Only, "\xff")
	tokens.UserTokens = []string{"HOST", "web1"}
	out, outcome := run(t, asJSON, selection(t, trailtest.File(t, trailtest.Release12,
		insert(trail.First, "abandoned"), trailtest.Record{Type: trail.RestartAbend}, tokens,
		trailtest.Record{Type: trail.LargeObject, Table: notes, Data: []byte{1, 2}},
		trailtest.Record{Type: trail.Truncate, Table: notes},
		trailtest.Record{Type: trail.DDL, Data: trailtest.DDL("S", "NOTES", "DROP", "DROP TABLE S.NOTES")},
	)))
	lines := slices.Collect(strings.Lines(out))
	for i, want := range []string{
		`"tokens":{"HOST":"web1"},"after":{"ID":-1,"BODY":{"hex":"ff"}}}`, `"io_type":116,"data":"0102"`, `"op_type":"T"`,
		`"ddl":"DROP TABLE S.NOTES"`,
	} {
		if len(lines) != 4 || !strings.Contains(lines[i], want) || outcome.Coverage.Abandoned != 1 || outcome.Coverage.Undecoded[export.Raw] != 1 {
			t.Fatalf("no %s in line %d of\n%s%+v", want, i, out, outcome)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	values := []string{"=1+1", "'; DROP TABLE t; --", "&name", "\x1b[2J\u009b", "a\r\n/\nhost ls\n.\n", " @x", strings.Repeat("é'", 1300)}
	var records []trailtest.Record
	for _, value := range values {
		records = append(records, insert(trail.Only, value))
	}
	s := selection(t, trailtest.File(t, trailtest.Release12, records...))

	out, _ := run(t, asJSON, s)
	for i, object := range objects(t, out) {
		if got := object["after"].(map[string]any)["BODY"]; got != values[i] || strings.ContainsAny(out, "\x1b\u009b\r") {
			t.Errorf("JSON has %q", got)
		}
	}

	out, _ = run(t, asCSV, s)
	rows, err := csv.NewReader(strings.NewReader(out)).ReadAll()
	if err != nil || !strings.Contains(out, "data\r\n") || !strings.Contains(out, "a\r\n/\nhost") {
		t.Fatalf("%v in %.300q", err, out)
	}
	for i, want := range []string{"'=1+1", "'" + values[1], "&name", `\x1b[2J\u009b`, "a\n/\nhost ls\n.\n", "' @x"} {
		if got := rows[i+1][6:8]; got[0] != "-1" || got[1] != want {
			t.Errorf("CSV has %q, want %q", got, want)
		}
	}

	// For SQL*Plus: no substitution, no line that could be its own command, and none too long for it.
	out, _ = run(t, script(sql.Options{Dialect: sql.Oracle}), s)
	for line := range strings.Lines(out[strings.Index(out, "SET DEFINE OFF\n"):]) {
		starts := []string{"SET ", "\n", "-- 0:", "INSERT INTO ", "COMMIT;", "  || "}
		if !slices.ContainsFunc(starts, func(s string) bool { return strings.HasPrefix(line, s) }) || len(line) > 2499 ||
			strings.ContainsFunc(line[:len(line)-1], func(r rune) bool { return r < ' ' || r > '~' }) {
			t.Errorf("the Oracle script has the line %q", line)
		}
	}
	if !strings.Contains(out, `VALUES (-1, '''; DROP TABLE t; --');`) || !strings.Contains(out, `UNISTR('\001B[2J\009B')`) {
		t.Errorf("the Oracle script is %.900s", out)
	}
}

func TestSQLRefusesBeforeItPrints(t *testing.T) {
	sound, v := insert(trail.Only, "a"), trailtest.Values
	only := func(rec trailtest.Record) trailtest.Record {
		rec.TransInd = trail.Only
		if rec.Type != trail.DDL {
			rec.Table = notes
		}
		return rec
	}
	for _, c := range []struct {
		want    string
		undo    bool
		limit   int64
		records []trailtest.Record
	}{
		{want: "piece of a large value", records: []trailtest.Record{only(trailtest.Record{Type: trail.LargeObject, Data: []byte{1}})}},
		{want: "start of its transaction is missing", records: []trailtest.Record{insert(trail.Last, "")}},
		{want: "the stretch cuts", limit: 2, records: []trailtest.Record{insert(trail.First, ""), insert(trail.Last, "")}},
		{want: "not valid UTF-8", records: []trailtest.Record{insert(trail.Only, "\xff")}},
		{want: "key column ID", records: []trailtest.Record{only(trailtest.Record{Type: trail.FieldComp, After: trailtest.Row{{}, trailtest.V("x")}})}},
		{want: "cannot be undone", undo: true, records: []trailtest.Record{only(trailtest.Record{Type: trail.Truncate})}},
		{want: "cannot be undone", undo: true, records: []trailtest.Record{only(trailtest.Record{Type: trail.DDL, Data: trailtest.DDL("S", "T", "DROP", "x")})}},
		{want: "upsert cannot be undone", undo: true, records: []trailtest.Record{only(trailtest.Record{Type: trail.Upsert, After: v("1", "x")})}},
		{want: "not valid UTF-8", undo: true, records: []trailtest.Record{insert(trail.Only, "\xff")}},
		{want: "old value of BODY", undo: true, records: []trailtest.Record{only(trailtest.Record{Type: trail.Delete, Before: v("1")})}},
		{want: "old value of BODY", undo: true, records: []trailtest.Record{only(trailtest.Record{Type: trail.FieldComp, After: v("1", "x")})}},
	} {
		s := selection(t, trailtest.File(t, trailtest.Release12, append([]trailtest.Record{sound}, c.records...)...))
		s.Limit = c.limit
		var out strings.Builder
		_, err := script(sql.Options{Dialect: sql.Postgres, Undo: c.undo})(t.Context(), &out, s)
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "RBA") || out.Len() > 0 {
			t.Errorf("want %q, got %v after %q", c.want, err, out.String())
		}
	}
}

func TestAPieceThatTheFilterCannotTestRefusesAScript(t *testing.T) {
	s := selection(t, trailtest.File(t, trailtest.Release12,
		insert(trail.First, "a"), trailtest.Record{Type: trail.LargeObject, TransInd: trail.Last, Table: notes, Data: []byte{1}}))
	s.Filter = byValue{trailtest.Taking(nil)}
	refusal(t, replay, s, "of a large value")
}

// byValue is a filter that takes every row, and cannot test a piece.
type byValue struct{ trail.Filter }

func (byValue) NewTest() trail.Test {
	return func(rec *trail.Record) (bool, trail.Doubt, error) {
		if rec.IsPiece() {
			return false, "a piece", nil
		}
		return true, "", nil
	}
}

func TestSQLLeavesOutWhatHasNoEnd(t *testing.T) {
	s := selection(t, trailtest.File(t, trailtest.Release12,
		insert(trail.First, "cut off"), change(trail.Insert, nil, trailtest.Values("2", "whole")), insert(trail.First, "open"), insert(trail.Middle, "open")))
	for _, undo := range []bool{false, true} {
		out, outcome := run(t, script(sql.Options{Dialect: sql.MySQL, Undo: undo}), s)
		if strings.Count(out, "START TRANSACTION") != 1 || outcome.Unended != 3 || !strings.HasSuffix(out, "COMMIT;\n") {
			t.Errorf("%+v in\n%s", outcome, out)
		}
	}
}

func TestSQLDoesNotTrustADefinitionAcrossDamage(t *testing.T) {
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	b.Add(insert(trail.Only, ""))
	hole := len(b.Bytes)
	b.Redefine(notes, notes)
	after := b.Add(insert(trail.Only, ""))
	clear(b.Bytes[hole:after])
	s := selection(t, b.Save(t, t.TempDir()))
	s.From = trail.At(trail.Position{RBA: after})
	if _, err := script(sql.Options{Dialect: sql.Oracle})(t.Context(), io.Discard, s); err == nil || !strings.Contains(err.Error(), "newer definition") {
		t.Errorf("got %v", err)
	}
	if _, outcome := run(t, asJSON, s); outcome.Coverage.Undecoded[export.Doubtful] != 1 {
		t.Errorf("got %+v", outcome)
	}
}

func TestHalvesThatCannotBeDecodedAsOneAreBothWritten(t *testing.T) {
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	b.Add(trailtest.Record{Type: trail.Update, Table: notes, Before: trailtest.Values("1", "old")})
	b.Add(trailtest.Record{Type: trail.Update, Table: notes, Data: []byte{0, 9, 0, 2, 0, 0}, TransInd: trail.Last})
	s := selection(t, b.Save(t, t.TempDir()))
	if out, outcome := run(t, asJSON, s); !strings.Contains(out, `"BODY":"old"`) || !strings.Contains(out, `"data":"000900020000"`) || outcome.Coverage.Undecoded[export.Raw] != 1 {
		t.Errorf("got %s%+v", out, outcome)
	}
	refusal(t, replay, s, "does not fit")
}

// Without a database record the zone is that of the file's header, and the table is the same in both files.
func TestAScriptTakesTheZoneOfEachFileHeader(t *testing.T) {
	table := &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Date("AT")}}
	for second, want := range map[string]string{"0900": "SET TIME ZONE INTERVAL '+09:00'", "0100": "has times of +01:00 and +09:00"} {
		dir := t.TempDir()
		for seqno, zone := range []string{"0900", second} {
			b := trailtest.NewBuilder(trailtest.Release11, seqno)
			b.Add(trailtest.Record{Type: trail.Insert, TransInd: trail.Only, Table: table, After: trailtest.Values("2026-03-02 09:00:00")})
			// DbTimeZone takes the place of the database's name.
			b.Bytes = []byte(strings.Replace(string(b.Bytes), "\x31\x00\x00\x06\x00\x04SHOP", "\x3d\x00\x00\x06\x00\x04"+zone, 1))
			b.Save(t, dir)
		}
		s := selection(t, dir)
		s.Settings.Definitions.Add(row.Describe(table.Name, nil, table.Columns))
		var out strings.Builder
		_, err := replay(trail.WithChunks(t.Context(), 1<<20, 1), &out, s)
		if got := fmt.Sprint(out.String(), err); !strings.Contains(got, want) {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}
