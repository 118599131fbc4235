package cutover_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/ogg/info"
	"logdump/trail/query/cutover"
	"logdump/trail/trailtest"
)

// allClears is what a text lets a person do.
type allClears struct {
	consumed  bool
	purgeable int
	merge     *trail.Position
}

func verdictsOn(t *testing.T, tr *trail.Trail, text string) (v allClears) {
	processes, err := info.Read(strings.NewReader(text))
	if err != nil {
		return v
	}
	readers, others, err := cutover.Site{Processes: processes}.Select(tr)
	if err != nil || len(readers) == 0 {
		return v
	}
	r, err := cutover.Check(t.Context(), tr, readers, others)
	if err != nil {
		return v
	}
	v.consumed, _ = r.Consumed()
	v.purgeable = len(r.Purgeable)
	v.merge = r.Merge()
	return v
}

// Each text has a reader at the end, and one process whose lines alone stand against an all-clear.
func TestAStrayWordOrColumnNeverGivesAnAllClear(t *testing.T) {
	prefix, _, at := site(t)
	tr := trailtest.Open(t, prefix)
	shown := func(heading, mode string, at trail.Position) string {
		return fmt.Sprintf("%s\n%sCheckpoint Lag  00:00:00 (updated 00:00:07 ago)\nLog Read Checkpoint  File ./dirdat/aa%09d\n  2026-03-02 10:04:56.568260  RBA %d\n\n",
			strings.Replace(heading, ":", "  Last Started 2026-03-02 09:00  Status", 1), mode, at.Seqno, at.RBA)
	}
	done := shown("REPLICAT RDONE: STOPPED", "", at[12])
	const table = "Program  Status  Group  Type  Lag at Chkpt  Time Since Chkpt\nADMINSRVR  RUNNING\nREPLICAT  STOPPED  RDONE  NONINTEGRATED  00:00:00  00:00:07\n"
	cases := []struct {
		text string
		want allClears
	}{
		{done + shown("Replicat RSLOW: STOPPED", "", at[4]), allClears{false, 1, nil}},
		{shown("EXTRACT PUMP: RUNNING", "", at[7]) + done, allClears{false, 2, nil}},
		{done + shown("REPLICAT RINT: ABENDED", "INTEGRATED\n", at[12]), allClears{true, 3, nil}},
		{shown("REPLICAT RC: ABENDED", "Description  orders\nCOORDINATED  Coordinator  MAXTHREADS 4\n", at[12]) + done, allClears{false, 0, nil}},
		{table + "REPLICAT  ABENDED  RGONE  PARALLEL INT  00:00:00  01:00:07\n\n" + done, allClears{false, 0, &at[12]}},
		{done + table + "DISTPATH  RUNNING  WEST\n", allClears{false, 0, &at[12]}},
		{table + "EXTRACT  STOPPED  PUMP  00:00:00  00:00:07\n" + done, allClears{false, 0, &at[12]}},
	}
	words := strings.Fields("NEW new 7 42 00:00:01 | * - (x) RUNNING STOPPED stopped unknown INT PARALLEL Oracle Table Status File RBA Extract group v23.4 DEP1 2026-03-02")
	random := rand.New(rand.NewPCG(22, 1))
	var stayed, doubted int
	for _, c := range cases {
		if got := verdictsOn(t, tr, c.text); fmt.Sprint(got.consumed, got.purgeable, got.merge) != fmt.Sprint(c.want.consumed, c.want.purgeable, c.want.merge) {
			t.Fatalf("got %+v, want %+v for\n%s", got, c.want, c.text)
		}
		for range 400 {
			lines := strings.Split(c.text, "\n")
			chosen, column, word := random.IntN(len(lines)), random.IntN(9), words[random.IntN(len(words))]
			wholeColumn := random.IntN(4) == 0
			for i, line := range lines {
				if fields := strings.Fields(line); i == chosen || wholeColumn && len(fields) >= column {
					lines[i] = strings.Join(slices.Insert(fields, min(column, len(fields)), word), " ")
				}
			}
			text := strings.Join(lines, "\n")
			got := verdictsOn(t, tr, text)
			wrongMerge := got.merge != nil && (c.want.merge == nil || *got.merge != *c.want.merge)
			wronglyConsumed := got.consumed && !c.want.consumed
			if wrongMerge || wronglyConsumed || got.purgeable > c.want.purgeable {
				t.Fatalf("got %+v, want at most %+v for\n%s", got, c.want, text)
			}
			if got == (allClears{}) {
				doubted++
			} else {
				stayed++
			}
		}
	}
	if min(stayed, doubted) < 300 {
		t.Errorf("too few cases: %d answers, %d doubts", stayed, doubted)
	}
}
