package where_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"logdump/filter"
	"logdump/filter/where"
	"logdump/trail"
	"logdump/trail/format"
	tt "logdump/trail/trailtest"
)

var files = map[string]string{
	"ids": "\ufeff 1 \r\n\r\n\"3.0\"\r\n", "header": "ID\n1\n", "latin1": "M\xfcller\n", "csns": "30\n10\n0.20\n",
}

func readTime(typed string) (filter.Time, error) {
	t, err := time.Parse("2006-01-02 15:04", typed)
	if err != nil {
		t, err = time.Parse("2006-01-02 15:04", "2026-03-02 "+typed)
	}
	return filter.Time{At: trail.TimestampOf(t)}, err
}

var environment = where.Environment{
	Zone: time.UTC,
	Time: func(typed string, _ bool) (filter.Time, error) { return readTime(typed) },
	Stretch: func(low, high string) (filter.Time, filter.Time, error) {
		from, errFrom := readTime(low)
		until, errUntil := readTime(high)
		return from, until, errors.Join(errFrom, errUntil)
	},
	Values: func(path string) (filter.Values, error) {
		return where.ReadValues(strings.NewReader(files[path]), path)
	},
}

// selected returns the RBAs of the changes for which a condition holds, and what could not be tested.
func selected(t testing.TB, opened *trail.Trail, text string) (rbas []int64, untested map[trail.Doubt]int64, err error) {
	condition, err := where.Compile(text, environment)
	if err != nil {
		return nil, nil, err
	}
	p, err := filter.Compile(filter.Options{}, filter.Filter{Where: condition})
	if err = errors.Join(err, p.Check(t.Context(), trail.All(opened))); err != nil {
		return nil, nil, err
	}
	s := trail.Selection{Trail: opened, From: opened.Start(), Filter: p}
	idle := func() trail.Work[struct{}] { return func(*trail.Chunk, *struct{}) error { return nil } }
	coverage, err := trail.Read(t.Context(), s.Scan(trail.NeedChanges), idle, func(c *trail.Chunk, _ *struct{}) error {
		for change := range c.Changes() {
			if change.Selected() {
				rbas = append(rbas, change.RBA)
			}
		}
		return nil
	})
	return rbas, coverage.Untested, err
}

// shop returns a trail of five changes, a minute apart, and their RBAs.
func shop(t testing.TB) (*trail.Trail, []int64) {
	stamp := tt.Date("AT")
	stamp.InternalLength = 36
	orders := &tt.Table{Name: "S.ORDERS", Columns: []format.Column{tt.Key(tt.Integer("ID", 0)), tt.Varchar("STATUS", 9), tt.NVarchar("Länge", 20), stamp}}
	other := &tt.Table{Name: "S.OTHER", Columns: []format.Column{tt.Key(tt.Integer("ID", 0)), tt.Varchar("IN", 9), tt.Varchar("LENGTH", 9)}}
	b := tt.NewBuilder(tt.Release12, 0)
	var rbas []int64
	for i, rec := range []tt.Record{
		{Type: trail.Insert, Table: orders, After: tt.Values("1", "NEW", "abc", "2026-03-02 09:00:00.000000000 +09:00")},
		{Type: trail.FieldComp, Table: orders, After: tt.Values("1", "PAID")},
		{Type: trail.UnifiedUpdate, Table: orders, Before: tt.Values("2", "NEW"), After: tt.Row{tt.V("2"), {}, tt.Null}},
		{Type: trail.Delete, Table: orders, Before: tt.Values("3")},
		{Type: trail.Insert, Table: other, After: tt.Values("4", "x", "y")},
	} {
		rec.TransInd, rec.CSN, rec.ID, rec.Time = trail.Only, fmt.Sprint(10*i), fmt.Sprint("1.2.", i), tt.Epoch.Add(time.Duration(i)*time.Minute)
		rbas = append(rbas, b.Add(rec))
	}
	return tt.Open(t, b.Save(t, t.TempDir())), rbas
}

// Each has the changes that it selects, and after a ? the number that it cannot test.
var conditions = map[string]string{
	"status = 'NEW'":                       "02?1",
	"not status = 'NEW'":                   "1?1",
	"status is null":                       "?1",
	"status = 'N*'":                        "?1",
	"status = 'NEW' or id = 3":             "023",
	"status = 'NEW' and id = 1":            "0",
	"before.status = 'NEW'":                "2?2",
	"after.status is not null":             "01?1",
	"changed(status)":                      "?1",
	"not changed(status)":                  "023?1",
	"not changed(id)":                      "01234",
	"length(\"Länge\") = 6":                "0?2",
	`"IN" = 'x' and length = 'y'`:          "4",
	"#0 in (1,2)":                          "012",
	"id in file 'ids'":                     "013",
	"id not in file \"ids\"":               "24",
	"@table = 's.ord*'":                    "0123",
	"@table not in ('S.ORDERS', 'X.Y')":    "4",
	"@table like '%THER'":                  "4",
	"@op = 'update' or @OP = 'RAW'":        "12",
	"@time between '09:01' and '09:02'":    "12",
	"@time > '2026-03-02 09:03'":           "4",
	"@time in ('09:04', '09:00')":          "04",
	"@time <= at":                          "?4",
	"@csn in file 'csns'":                  "123",
	"@csn not in (0, 40)":                  "123",
	"@xid = 1.2.3 or @xid in ('1.2.0')":    "03",
	"at = '2026-03-02 09:00'":              "0?3",
	"at = '2026-03-02T00:00:00Z'":          "0?3",
	"at in ('2026-03-01 19:00 -05:00')":    "0?3",
	"at = date '2026-03-02'":               "?4", // one lies later that day
	"at <= '2026-03-02'":                   "?4",
	"at in ('2026-03-01', '2026-03-02')":   "?4",
	"at in ('2026-03-01')":                 "?3",
	"at not in ('2026-03-02')":             "0?3",
	"at < '2026-03-02'":                    "?3",
	"at = '2026-03-02 09:00 Asia/Seoul'":   "?4",
	"1=1 and\u00a0status = ‘PAID’":         "1?1",
	"2 between id and 3 and not not id<>2": "01",
}

func TestOperands(t *testing.T) {
	opened, rbas := shop(t)
	for text, want := range conditions {
		passed, untested, err := selected(t, opened, text)
		var got string
		for _, rba := range passed {
			got += fmt.Sprint(slices.Index(rbas, rba))
		}
		var n int64
		for count := range maps.Values(untested) {
			n += count
		}
		if n > 0 {
			got += fmt.Sprint("?", n)
		}
		if got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestMistakesArePointedAt(t *testing.T) {
	opened, _ := shop(t)
	for marked, want := range map[string]string{
		"id = ^":                               "something is missing at the end",
		"(id = 1 or id = 2^":                   "missing at the end",
		"id = 1^)":                             `unexpected ")"`,
		"id = 1 and ^and id = 2":               `unexpected "and"`,
		"id = 1^,004":                          "numbers without commas",
		"id = ^'one":                           "not closed",
		"id = ^NULL":                           "use IS NULL",
		"id in ^1":                             `unexpected "1"`,
		"id = 1 ^&& id = 2":                    `unexpected "&"`,
		"upper^(status) = 'X'":                 `unexpected "("`,
		"@table = S^.ORDERS":                   "tables in single quotes",
		"@op = ^I":                             "single quotes",
		"@op = ^'X'":                           "not an operation",
		"^@op < 'I'":                           "has no order",
		"^@rba = 1":                            "there are @TABLE",
		"@csn = ^'x y'":                        "not a CSN",
		"at > ^2026-03-02":                     "needs single quotes",
		"length(id) = ^'x'":                    "is not a number",
		"status like 'a' escape ^'xy'":         "one character",
		"status like ^'a!' escape '!'":         "ends in its escape",
		"id > 0 and ^stauts = 'X'":             `no table has a column "stauts"; did you mean STATUS?`,
		`^"status" = 'X'`:                      "did you mean STATUS?",
		"status = ^PAID":                       "text needs single quotes: 'PAID'",
		"^id = 'one'":                          `column id: "one" is not a number`,
		"^at = '2026-13-01'":                   "is not a time such as",
		"^id in file 'header'":                 `"ID" is not a number`,
		"id in file ^'latin1'":                 "line 1: this is not UTF-8",
		strings.Repeat("(", 100) + "^(id = 1)": "100 deep",
		strings.Repeat("id=1 or ", 1000) + "^id=1":        "1000 comparisons",
		"id in (" + strings.Repeat("1,", 24998) + "1^,1)": "put a long list in a file",
	} {
		_, _, err := selected(t, opened, strings.Replace(marked, "^", "", 1))
		at := -1
		if mistake, ok := errors.AsType[*filter.Mistake](err); ok {
			at = mistake.Offset
		}
		if !strings.Contains(fmt.Sprint(err), want) || at != strings.Index(marked, "^") {
			t.Errorf("%.80s: got %v at %d, want %q", marked, err, at, want)
		}
	}
}

func TestFileHoldsAMillionValues(t *testing.T) {
	million := strings.Repeat("7\n", where.MaxValues)
	if values, err := where.ReadValues(strings.NewReader(million), "f"); err != nil || values.Len() != where.MaxValues {
		t.Errorf("got %v", err)
	}
	if _, err := where.ReadValues(strings.NewReader(million+"8"), "f"); !strings.Contains(fmt.Sprint(err), "a million values at most") {
		t.Errorf("got %v", err)
	}
}

func FuzzCondition(f *testing.F) {
	for text := range conditions {
		f.Add(text)
	}
	opened, _ := shop(f)
	f.Fuzz(func(t *testing.T, text string) {
		if start := where.Expect(text).Start; start > len(text) {
			t.Errorf("a word starts at %d", start)
		}
		_, _ = where.Operands(text, environment) // it must not panic
		passed, _, err := selected(t, opened, text)
		if mistake, ok := errors.AsType[*filter.Mistake](err); ok && mistake.Offset > len(text) {
			t.Errorf("%v at %d", err, mistake.Offset)
		}
		if others, _, errOthers := selected(t, opened, "NOT ("+text+")"); err == nil && errOthers == nil {
			if slices.ContainsFunc(passed, func(rba int64) bool { return slices.Contains(others, rba) }) {
				t.Errorf("it selects %v, and its opposite %v", passed, others)
			}
		}
	})
}
