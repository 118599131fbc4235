package commands

import (
	"fmt"
	"slices"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
)

// withCSNs builds a file of transactions with one change each, and returns their RBAs too.
func withCSNs(csns ...string) (b *trailtest.Builder, at []int64) {
	table := &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Key(trailtest.Integer("ID", 0))}}
	b = trailtest.NewBuilder(trailtest.Release12, 0)
	for _, csn := range csns {
		at = append(at, b.Add(trailtest.Record{Type: trail.Insert, Table: table, TransInd: trail.Only, CSN: csn, After: trailtest.Values(csn)}))
	}
	return b, at
}

func TestALostDefinitionIsNamedAsTheCause(t *testing.T) {
	b, at := withCSNs("1", "2", "3")
	clear(b.Bytes[:at[0]])
	t.Chdir(t.TempDir())
	open := "open " + b.Save(t, ".") + "; "
	expect(t, open+"verify", Finding, `\(3 records, up to 0:\d+\).*missing for 2 more records`)
	expect(t, open+"salvage f", Success, `CSN 3: .* has no definition before it.*Left out: 3 whole or partial transactions`)
	expect(t, open+"pending 0:0", Failure, `\(no table\).*for 3 changes, the definition`)
	expect(t, open+fmt.Sprintf("transaction 0:%d", at[1]), Success, `\(no table\).*for 1 change, the definition`)
}

func TestSalvageNamesAWayPastAShortFile(t *testing.T) {
	b, at := withCSNs("1", "2", "3")
	b.Roll()
	b.Bytes = slices.Delete(b.Bytes, int(at[1]), int(at[2]))
	t.Chdir(t.TempDir())
	open := "open " + b.Save(t, ".") + "; "
	expect(t, open+"salvage f", Failure, `SALVAGE path ANYWAY`)
	expect(t, open+"salvage f anyway", Success, `Wrote 2 whole.*In doubt: cannot tell whether file 0`)
}

func TestSalvageTellsOfRepeats(t *testing.T) {
	b, _ := withCSNs("1", "2", "1", "3")
	t.Chdir(t.TempDir())
	expect(t, "open "+b.Save(t, ".")+"; salvage f", Success, `Wrote 4 whole.*repeated or out of CSN order: 1 transaction`)
}
