package reports

import (
	"strings"
	"testing"

	"logdump/commands/internal/call"
	"logdump/trail/query/overview"
	"logdump/trail/write/tabular"
)

func TestBalancingSheet(t *testing.T) {
	var out strings.Builder
	counts := &overview.Counts{}
	for name, bytes := range map[string]int64{"S.A": 1439493623, "PDB.S.B": 1504432167, "=S.C": 117001} {
		counts.Blocks = append(counts.Blocks, overview.Block{Name: name, IsTable: true, Tally: &overview.Tally{Volume: overview.Volume{Bytes: bytes}}})
	}
	want := "Ownername,Tablename,Bytes,Insert,Delete,Update,PKUpdate,After,Before,%ofTotal,RunTotal\r\n" +
		"PDB.S,B,1504432167,0,0,0,0,0,0,51.10,51.10\r\nS,A,1439493623,0,0,0,0,0,0,48.90,100.00\r\n'=S,C,117001,0,0,0,0,0,0,0.00,100.00\r\n"
	if err := writeBalancingSheet(call.Report{Writer: &out, Format: tabular.CSV}, counts.Blocks); err != nil || out.String() != want {
		t.Errorf("got %v and\n%s", err, out.String())
	}
}
