package commands

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/trailtest"
)

// everyJob is a line for each job on the scan. Each runs alone, so that one that fails stops no other.
var everyJob = []string{
	"count detail interval 1", "count as json", "count by ID", "transhist 3; transreclimit 5; count", "verify", "verify as json",
	"transactions", "transactions top 3 as csv", "pending", "tx 2:0 checkpoint 1:0", "list all", "sfcsn 300000", "balance 2 uncoupled as json",
	"export json", "export json 40 records whole", "filter filename S.ITEMS; export csv", "filter rectype insert; filter csn > 1; export sql for postgres",
	"filter rectype insert; filter csn < 200000; export undo", "save out; x cat out", "filter column ID = 1; save out whole; x cat out",
	"salvage out; x cat out", "tables", "describe S.ORDERS", "row S.ITEMS 1", "timeline 1", "compare aa", "locate 3:0 in aa", "cutover R1 1:0, R2 3:0",
}

func TestOutputIsTheSameAtEveryChunkSizeAndCoreCount(t *testing.T) {
	for seed := range uint64(4) {
		prefix, _ := trailtest.Unruly(t, seed+1, seed%2 == 0)
		t.Chdir(filepath.Dir(prefix))
		for i, job := range everyJob {
			filter := []string{"", "", "where ID = 1; ", "filter exclude filename S.ORDERS; "}[(i+int(seed))%4]
			run := func(size, workers int) (string, Status) {
				defer func() { _ = os.Remove("out") }() // only some jobs write it
				var out strings.Builder
				s := newTestSession(trail.WithChunks(t.Context(), size, workers), &out)
				s.RunLines([]string{"open aa; " + filter + job})
				status := s.Close()
				return out.String(), status
			}
			want, wantStatus := run(1<<20, 1)
			if strings.Contains(want, "usage:") {
				t.Fatalf("%s: %s", job, want)
			}
			for _, how := range [][2]int{{2500, 2}, {200, 5}} {
				if got, status := run(how[0], how[1]); got != want || status != wantStatus {
					t.Errorf("seed %d, %q, in chunks of %d bytes: status %d and\n%s\nwant %d and\n%s", seed, filter+job, how[0], status, lastLines(got), wantStatus, lastLines(want))
				}
			}
		}
	}
}

func lastLines(out string) string { return out[max(len(out)-700, 0):] }
