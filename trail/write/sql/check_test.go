package sql_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	tt "logdump/trail/trailtest"
	"logdump/trail/write/sql"
)

// oddColumn is a column with a usual value, and with others that some database refuses or spells in another way.
type oddColumn struct {
	format.Column
	usual string
	odd   []string
}

func oddColumns() []oddColumn {
	long := strings.Repeat("x", 1999)
	texts := []string{"", "it's", "a\x00b", "é", "\xff", "a\nb", "a  ", long[:32], long[:33], long, long + "é", long + long + long}
	clob, stamp := tt.Varchar("", 9000), tt.Date("")
	clob.NativeType, stamp.InternalLength = 112, 50
	const noon = "2024-03-01 12:00:00"
	return []oddColumn{
		{tt.Integer("", 0), "7", []string{"-1", "123456789012"}},
		{tt.Number(""), "1.50", []string{".5", "1E3", "x"}},
		{tt.Varchar("", 9000), "a", texts},
		{tt.Char("", 3), "a", []string{"", "é"}},
		{tt.Date(""), noon, []string{"2024-03-01", "12:00:00", "never"}},
		{stamp, noon + ".25", []string{noon, noon + " +09:00", noon + " Mars/Olympus", noon + ":123", "12:00:00+99:00"}},
		{tt.NVarchar("", 9000), "a", texts},
		{tt.Raw("", 9000), "\x00\x01", []string{"", long + "x", long + "xx"}},
		{format.Column{Type: 143}, "0.5", []string{"NaN", "-Inf"}},
		{clob, "a", texts},
		{format.Column{Type: 999}, "a", []string{""}},
	}
}

// oddTrail has changes of every form, to tables with and without keys, whose images may lack columns.
func oddTrail(t *testing.T, seed uint64) string {
	random, all := rand.New(rand.NewPCG(seed, 25)), oddColumns()
	b := tt.NewBuilder([]tt.Form{tt.Release12, tt.Release19}[seed%2], 0)
	for n := range 40 {
		table := &tt.Table{Name: fmt.Sprintf("S.T%d", n)}
		var columns []oddColumn
		kinds, keys := 3+random.IntN(len(all)-2), random.IntN(4)
		for i := range []int{1, 2, 3, 5, 8, 70}[random.IntN(6)] {
			c := all[random.IntN(kinds)]
			c.Name, c.Key = fmt.Sprint("C", strings.Repeat("_", random.IntN(3)*14), i), random.IntN(i+3) < keys
			columns, table.Columns = append(columns, c), append(table.Columns, c.Column)
		}
		image := func() (values tt.Row) {
			isPartial := random.IntN(3) == 0
			for _, c := range columns {
				switch dice := random.IntN(3 * len(columns)); {
				case isPartial && random.IntN(8) < 4 && (!c.Key || random.IntN(4) == 0):
					values = append(values, tt.Value{})
				case dice == 0:
					values = append(values, tt.Null)
				case dice == 1:
					values = append(values, tt.V(c.odd[random.IntN(len(c.odd))]))
				default:
					values = append(values, tt.V(c.usual))
				}
			}
			return values
		}
		for range 40 {
			rec := tt.Record{Table: table, TransInd: trail.Only, Before: image(), After: image()}
			rec.Type = []trail.IOType{trail.Insert, trail.Upsert, trail.Delete, trail.FieldComp, trail.UnifiedUpdate, trail.UnifiedPKUpdate}[random.IntN(6)]
			if rec.Type == trail.FieldComp && random.IntN(2) == 0 {
				b.Add(tt.Record{Type: rec.Type, Table: table, TransInd: trail.First, Before: rec.Before})
				rec.TransInd = trail.Last
			}
			switch rec.Type {
			case trail.Delete:
				rec.After = nil
			case trail.Insert, trail.Upsert, trail.FieldComp:
				rec.Before = nil
			}
			b.Add(rec)
		}
	}
	return b.Save(t, t.TempDir())
}

// A writer takes no short cut with the first change of a table, so a new one is the model.
func TestShortCutsChangeNoStatementFaultOrFinding(t *testing.T) {
	for seed := range uint64(18) {
		o := sql.Options{Dialect: []*sql.Dialect{sql.Oracle, sql.Postgres, sql.MySQL}[seed/2%3], Undo: seed >= 6, Overwrite: seed >= 12}
		decoder := row.NewDecoder(row.Settings{})
		checker, writer, want := sql.NewWriter(o, decoder, nil), sql.NewWriter(o, decoder, nil), sql.NewFindings()
		passed, refused := 0, 0
		compare := func(change trail.Change) {
			model := sql.NewWriter(o, decoder, nil)
			wantText, wantErr := model.Append(nil, change)
			want.Add(model.Findings)
			checker.EndPauses(change)
			err := checker.Check(change)
			if fmt.Sprint(err) != fmt.Sprint(wantErr) || checker.Uncompared != want.Uncompared || !maps.Equal(checker.Twins, want.Twins) {
				t.Fatalf("seed %d, at %s: got %v and %+v, want %v and %+v", seed, change.Position, err, checker.Findings, wantErr, want)
			}
			if err != nil {
				refused++
				return
			}
			passed++
			if got, err := writer.Append(make([]byte, 0, 4096), change); err != nil || string(got) != string(wantText) {
				t.Fatalf("seed %d, at %s: got %v and\n%s\nwant\n%s", seed, change.Position, err, got, wantText)
			}
		}
		err := trail.Walk(t.Context(), trail.All(tt.Open(t, oddTrail(t, seed))).Scan(trail.NeedOutcomes), func(c *trail.Chunk) error {
			for change := range c.Changes() {
				compare(change)
			}
			return nil
		})
		if err != nil || passed < 300 || refused < 100 {
			t.Errorf("seed %d: %d passed and %d were refused: %v", seed, passed, refused, err)
		}
	}
}
