package diagnose_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/ogg/report"
	"logdump/trail/query/diagnose"
	"logdump/trail/row"
	"logdump/trail/trailtest"
)

var (
	orders = &trailtest.Table{Name: "PDB.S.ORDERS", Columns: []format.Column{trailtest.Key(trailtest.Number("ID")), trailtest.Varchar("NOTE", 200), trailtest.Number("N")}}
	other  = &trailtest.Table{Name: "PDB.S.OTHER", Columns: orders.Columns}
)

// sample is a trail whose records have names.
type sample struct {
	t     *testing.T
	dir   string
	b     *trailtest.Builder
	at    map[string]trail.Position
	paths []string
}

func (s *sample) add(name string, kind trail.IOType, ind trail.TransInd, table *trailtest.Table, before, after trailtest.Row) {
	s.at[name] = trail.Position{Seqno: s.b.Seqno, RBA: s.b.Add(trailtest.Record{Type: kind, TransInd: ind, Table: table, Before: before, After: after})}
}

func (s *sample) nextFile() {
	s.paths = append(s.paths, s.b.Save(s.t, s.dir))
	s.b = trailtest.NewBuilder(trailtest.Release12, s.b.Seqno+1)
}

func newSample(t *testing.T) *sample {
	s := &sample{t: t, dir: t.TempDir(), b: trailtest.NewBuilder(trailtest.Release12, 0), at: map[string]trail.Position{}}
	v := func(id string, length int) trailtest.Row { return trailtest.Values(id, strings.Repeat("x", length)) }
	s.add("insert1", trail.Insert, trail.Only, orders, nil, v("1", 1))
	s.add("insert2", trail.Insert, trail.Only, orders, nil, v("2", 1))
	s.add("insert3", trail.Insert, trail.Only, orders, nil, v("3", 1))
	s.nextFile()
	s.add("other1", trail.Delete, trail.Only, other, v("1", 143), nil)
	s.nextFile()
	s.add("delete2", trail.Delete, trail.Only, orders, v("2", 1), nil)
	s.add("move3", trail.UnifiedPKUpdate, trail.Only, orders, v("3", 1), v("4", 30))
	s.add("abandoned", trail.Delete, trail.First, orders, v("1", 143), nil)
	s.add("restart", trail.RestartAbend, trail.Only, nil, nil, nil)
	s.nextFile()
	s.add("group", trail.Insert, trail.Only, other, nil, v("9", 1))
	s.add("update1", trail.FieldComp, trail.First, orders, v("1", 1), nil)
	s.add("after1", trail.FieldComp, trail.Middle, orders, nil, v("1", 139))
	s.add("update2", trail.UnifiedUpdate, trail.Middle, orders, v("2", 1), v("2", 2))
	s.add("delete3", trail.Delete, trail.Middle, orders, v("3", 1), nil)
	s.add("insert4", trail.Insert, trail.Last, orders, nil, trailtest.Values("4", "", "7"))
	s.add("update8", trail.UnifiedUpdate, trail.Only, orders, v("8", 1), v("8", 2))
	for _, table := range []string{"A", "B"} {
		s.at["ddl"+table] = trail.Position{Seqno: 3, RBA: s.b.Add(trailtest.Record{Type: trail.DDL, TransInd: trail.Only, Data: trailtest.DDL("S", table, "ALTER", "alter table")})}
	}
	s.add("truncate", trail.Truncate, trail.Only, orders, nil, nil)
	s.add("update4", trail.UnifiedUpdate, trail.Only, orders, v("4", 1), v("4", 2))
	s.nextFile()
	return s
}

func (s *sample) name(at trail.Position) string {
	for name, p := range s.at {
		if p == at {
			return name
		}
	}
	return at.String()
}

func (s *sample) run(a report.Abend) (*diagnose.Diagnosis, error) {
	a.GroupSize = 1000
	tr := trailtest.Open(s.t, s.dir+"/aa")
	return diagnose.Run(trail.WithChunks(s.t.Context(), 300, 2), tr, tr.Start(), &a, row.Settings{})
}

// summary names the transaction, then each candidate with the last change to its row.
func (s *sample) summary(d *diagnose.Diagnosis) string {
	var words []string
	if d.Count > 0 {
		words = append(words, s.name(d.Candidates[0].Transaction.Start)+":")
	}
	for _, c := range d.Candidates {
		word := s.name(c.Position)
		if h := c.History; h != nil && h.Last != nil {
			word += "<" + s.name(h.Last.Position)
		}
		if c.BlamesTrail() {
			word += "!"
		}
		if c.History != nil && c.History.Doubt != nil {
			word += "?"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestCandidates(t *testing.T) {
	s := newSample(t)
	const table = "s.orders"
	for want, a := range map[string]report.Abend{
		"update1: update1<insert1 update2<delete2! delete3<move3!": {Clues: report.Clues{Cause: report.MissingRow, Table: table}, Precision: report.AtTransaction, At: s.at["update1"]},
		"update1: delete3<move3!":                                  {Clues: report.Clues{Cause: report.MissingRow, Table: table, Statement: "DELETE"}, Precision: report.AtTransaction, At: s.at["update1"]},
		"update1: update1<insert1":                                 {Clues: report.Clues{Cause: report.MissingRow, Table: table}, Precision: report.AtRecord, At: s.at["after1"]},
		"update1: insert4<move3!":                                  {Clues: report.Clues{Cause: report.DuplicateRow, Table: table}, Precision: report.AtTransaction, At: s.at["update1"]},
		"move3: move3":                                             {Clues: report.Clues{Cause: report.DuplicateRow, Table: table}, Precision: report.AtTransaction, At: s.at["move3"]},
		"update4: update4<truncate!":                               {Clues: report.Clues{Cause: report.MissingRow, Table: table}, Precision: report.AtTransaction, At: s.at["update4"]},
		"update1: update1<insert1 update2<delete2! delete3<move3! update8 update4<truncate!": {Clues: report.Clues{Cause: report.MissingRow, Table: table}, Precision: report.AtGroup, At: s.at["group"]},
		"update1: update1<insert1 update2<delete2! update8":                                  {Clues: report.Clues{Cause: report.MissingRow, Table: table, Statement: "UPDATE"}, Precision: report.AtGroup, At: s.at["group"], LastRead: new(s.at["update8"])},
		"update1: update1 update2 delete3 insert4":                                           {Clues: report.Clues{Cause: report.Other, Table: table}, Precision: report.AtTransaction, At: s.at["update1"]},
		"":                  {Clues: report.Clues{Cause: report.MissingRow, Table: table}, Precision: report.Earlier, At: s.at["update1"]},
		"update1: update1":  {Clues: report.Clues{Cause: report.ColumnLength, Table: table, Column: "note", Found: 143, Limit: 25}},
		"move3: move3 ":     {Clues: report.Clues{Cause: report.ColumnLength, Table: table, Column: "NOTE", Found: 77, Limit: 25}},
		"update1: update1 ": {Clues: report.Clues{Cause: report.ColumnLength, Table: table, Column: "NOTE", Found: 77, Limit: 25}, Precision: report.Earlier, At: s.at["update8"], LastRead: new(s.at["update8"])},
		" ":                 {Clues: report.Clues{Cause: report.ColumnLength, Table: table, Column: "NOTE", Found: 143, Limit: 139}},
		"update1: insert4":  {Clues: report.Clues{Cause: report.ColumnIndex, Table: table, Found: 2, Limit: 2}},
		"ddlB: ddlB":        {Clues: report.Clues{Cause: report.DDL}, Names: []string{"DW", "B"}},
	} {
		d, err := s.run(a)
		if got := s.summary(d); err != nil || got != strings.TrimSpace(want) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

// A text need not name the table, and another table may have a row with the same key.
func TestHistoryIsOfTheCandidatesOwnTable(t *testing.T) {
	s := &sample{t: t, dir: t.TempDir(), b: trailtest.NewBuilder(trailtest.Release12, 0), at: map[string]trail.Position{}}
	twin, one := &trailtest.Table{Name: "PDB2.S.ORDERS", Columns: orders.Columns}, trailtest.Values("1", "x")
	s.add("insert", trail.Insert, trail.Only, orders, nil, one)
	s.add("otherDelete", trail.Delete, trail.Only, other, one, nil)
	s.add("twinDelete", trail.Delete, trail.Only, twin, one, nil)
	s.add("twinTruncate", trail.Truncate, trail.Only, twin, nil, nil)
	s.add("delete", trail.Delete, trail.Only, orders, one, nil)
	s.nextFile()
	for _, table := range []string{"", "S.ORDERS"} {
		d, err := s.run(report.Abend{Clues: report.Clues{Cause: report.MissingRow, Table: table}, Precision: report.AtRecord, At: s.at["delete"]})
		if got := s.summary(d); err != nil || got != "delete: delete<insert" {
			t.Errorf("%q: %s, %v", table, got, err)
		}
	}
}

func TestHistorySeesDDL(t *testing.T) {
	for statement, want := range map[string]string{
		"truncate table s.orders":                "delete: delete<ddl!",
		"alter table s.orders drop partition p1": "delete: delete<insert?",
		"alter table s.orders add c number":      "delete: delete<insert",
	} {
		s := &sample{t: t, dir: t.TempDir(), b: trailtest.NewBuilder(trailtest.Release12, 0), at: map[string]trail.Position{}}
		one := trailtest.Values("1", "x")
		s.add("insert", trail.Insert, trail.Only, orders, nil, one)
		ddl := trailtest.DDL("S", "ORDERS", strings.ToUpper(strings.Fields(statement)[0]), statement)
		s.at["ddl"] = trail.Position{RBA: s.b.Add(trailtest.Record{Type: trail.DDL, TransInd: trail.Only, Data: ddl})}
		s.add("delete", trail.Delete, trail.Only, orders, one, nil)
		s.nextFile()
		d, err := s.run(report.Abend{Clues: report.Clues{Cause: report.MissingRow}, Precision: report.AtRecord, At: s.at["delete"]})
		if got := s.summary(d); err != nil || got != want {
			t.Errorf("%s: %s, %v", statement, got, err)
		}
	}
}

func TestAnotherTrail(t *testing.T) {
	s := newSample(t)
	for _, at := range []trail.Position{s.at["group"], {Seqno: 3, RBA: s.at["update1"].RBA + 1}} {
		if _, err := s.run(report.Abend{Clues: report.Clues{Cause: report.MissingRow, Table: "S.ORDERS"}, Precision: report.AtTransaction, At: at}); !errors.Is(err, diagnose.ErrOtherTrail) {
			t.Errorf("%s: %v", at, err)
		}
	}
}

func TestAMissingFileLeavesDoubt(t *testing.T) {
	s := newSample(t)
	if err := os.Remove(s.paths[1]); err != nil {
		t.Fatal(err)
	}
	d, err := s.run(report.Abend{Clues: report.Clues{Cause: report.MissingRow, Table: "S.ORDERS"}, Precision: report.AtTransaction, At: s.at["update1"]})
	if got := s.summary(d); err != nil || got != "update1: update1<insert1? update2<delete2! delete3<move3!" {
		t.Error(got, err)
	}
	if d, err := s.run(report.Abend{Clues: report.Clues{Cause: report.ColumnIndex, Table: "S.ORDERS", Limit: 2}}); err != nil || d.Doubt() == nil || d.Count != 1 {
		t.Errorf("%+v, %v", d, err)
	}
}

func TestBadRecord(t *testing.T) {
	s := newSample(t)
	data := trailtest.ReadFile(t, s.paths[0])
	copy(data[s.at["insert2"].RBA:], make([]byte, 8))
	trailtest.WriteFile(t, s.paths[0], data)
	damage := fmt.Sprint(s.at["insert1"].RBA, s.at["insert3"].RBA)
	for at, want := range map[trail.Position][]string{
		s.at["insert2"]: {"", damage}, s.at["insert1"]: {"", damage}, {RBA: s.at["insert2"].RBA + 9}: {"", damage},
		{Seqno: 3, RBA: s.at["update2"].RBA + 1}:                       {"update1: update2", fmt.Sprint(s.at["update2"].RBA, s.at["delete3"].RBA)},
		{Seqno: 1, RBA: int64(len(trailtest.ReadFile(t, s.paths[1])))}: {"", "sound"},
		s.at["update2"]: {"update1: update2", "sound"},
	} {
		d, err := s.run(report.Abend{Clues: report.Clues{Cause: report.BadRecord}, Precision: report.AtRecord, At: at})
		if err != nil {
			t.Fatal(err)
		}
		got := []string{s.summary(d), "sound"}
		if damage := d.BadRecord.Damage; damage != nil {
			got[1] = fmt.Sprint(damage.Previous, damage.Next)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", at, got, want)
		}
	}
	if d, err := s.run(report.Abend{Clues: report.Clues{Cause: report.BadRecord}}); err != nil || d.BadRecord.Damage.Position != s.at["insert2"] {
		t.Errorf("%+v, %v", d.BadRecord, err)
	}
}
