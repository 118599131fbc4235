package filter_test

import (
	"fmt"
	"strings"
	"testing"

	"logdump/filter"
	"logdump/trail"
	"logdump/trail/format"
	tt "logdump/trail/trailtest"
)

// An answer that is acted on is refused before its scan. One that is only shown is spared that pass, and fails at the second table.
func TestANameOfTwoTablesFailsHoweverFarApartTheyLie(t *testing.T) {
	b := tt.NewBuilder(tt.Release12, 0)
	for _, name := range []string{"S.B", "T.B"} {
		table := &tt.Table{Name: name, Columns: []format.Column{tt.Integer("ID", 0)}}
		for range 100 {
			b.Add(tt.Record{Type: trail.Insert, TransInd: trail.Only, Table: table, After: tt.Values("1")})
		}
	}
	all, ctx := trail.All(tt.Open(t, b.Save(t, t.TempDir()))), trail.WithChunks(t.Context(), 500, 2)
	for _, onlyShown := range []bool{false, true} {
		p, err := filter.Compile(filter.Options{OnlyShown: onlyShown}, filter.Filter{Where: &filter.Where{Condition: filter.TableIs("B")}})
		if err == nil {
			p, err = p.Resolve(ctx, all)
		}
		if (err == nil) != onlyShown {
			t.Fatalf("only shown is %t, and before the scan got %v", onlyShown, err)
		}
		if onlyShown {
			s := all
			s.Filter = p
			err = trail.Walk(ctx, s.Scan(trail.NeedRecords), func(*trail.Chunk) error { return nil })
		}
		if !strings.Contains(fmt.Sprint(err), "B could be S.B or T.B") {
			t.Errorf("only shown is %t, and got %v", onlyShown, err)
		}
	}
}
