package commands

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
)

// sampleStart is a transaction of the sample: where it starts, its time and its CSN.
type sampleStart struct {
	trail.Position
	time, csn string
}

func sampleStarts(t *testing.T) (all []sampleStart) {
	series := trailtest.Open(t, "dirdat/aa")
	r := series.Reader(t.Context(), series.Start())
	defer r.Close()
	for {
		rec, err := r.StepTo((*trail.Record).Begins, false)
		if err != nil {
			return all
		}
		all = append(all, sampleStart{rec.Position, rec.Time().Time().Format("15:04"), string(rec.CSN())})
	}
}

// asEarlyCopy returns the first bytes of a file, with the header that it had while it was being written.
func asEarlyCopy(data []byte, size int) []byte {
	header := format.ParseHeader(data)
	header = header.WithBytes(header.Bytes())
	for _, key := range []format.HeaderKey{format.KeyFileSize, format.KeyLastCSN, format.KeyLastIOTime} {
		header.Unset(key)
	}
	return append(header.Bytes(), data[header.Size():size]...)
}

// outages harm a closed file at a byte, and leave the positions of what remains.
var outages = []func(data []byte, at int) []byte{
	func(data []byte, at int) []byte { return data[:at] },
	func(data []byte, at int) []byte { return data[:at+20] },
	func([]byte, int) []byte { return nil },
	asEarlyCopy,
	func(data []byte, at int) []byte { return asEarlyCopy(data, at+20) },
	func(data []byte, at int) []byte { return append(data[:at:at], make([]byte, len(data)-at)...) },
}

func randomQuestion(random *rand.Rand, starts []sampleStart) string {
	first := random.IntN(len(starts))
	a, b := starts[first], starts[first+random.IntN(len(starts)-first)]
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	scope := pick(
		fmt.Sprintf("from %s", a.Position), fmt.Sprintf("until %s", b.Position), fmt.Sprintf("from %s until %s", a.Position, b.Position),
		"from "+a.time+" until "+b.time, "from "+a.time, "csn "+a.csn, "from csn "+a.csn+" until csn "+b.csn, fmt.Sprintf("transaction %s", a.Position),
	) + pick("", "", " table ORDERS")
	return pick(
		"export json "+scope, "export json 4 records "+scope, "export json last 4 "+scope, "export json whole "+scope, "export sql "+scope,
		"export undo "+scope, "tables as json "+scope, "transactions as json "+scope, "compare remote/rt as json "+scope,
		fmt.Sprintf("pending %s as json", a.Position), fmt.Sprintf("transaction %s checkpoint %s as json", b.Position, a.Position),
	)
}

// Whatever has happened to a file, a question fails, or else gives the answer of the sound trail.
func TestAnOutageChangesNoAnswerInSilence(t *testing.T) {
	inCopyOfSamples(t)
	starts := sampleStarts(t)
	// In these an answer says itself what it cannot tell.
	caveats := regexp.MustCompile(`(?m)^--.*\n|"tx_state":"open",`)
	ask := func(question string) (answer string, status Status) {
		_, status = typed(t, "open dirdat/aa; "+question+" to answer !", false)
		written, _ := os.ReadFile("answer") // there is none before the first success
		return caveats.ReplaceAllString(string(written), ""), status
	}
	random := rand.New(rand.NewPCG(1, 2))
	answered := 0
	for round := range 400 {
		at := starts[random.IntN(len(starts))]
		if at.Seqno == 2 { // the newest file may end anywhere
			continue
		}
		path := fmt.Sprintf("dirdat/aa%09d", at.Seqno)
		sound, question := trailtest.ReadFile(t, path), randomQuestion(random, starts)
		trailtest.WriteFile(t, path, outages[round%len(outages)](trailtest.ReadFile(t, path), int(at.RBA)))
		got, gotStatus := ask(question)
		trailtest.WriteFile(t, path, sound)
		if gotStatus == Failure {
			continue
		}
		answered++
		// An UNDO whose conflict is hidden says in its head that the search was incomplete.
		if want, status := ask(question); status != Failure && (got != want || gotStatus != status) {
			t.Errorf("outage %d at %s, %s: status %d, not %d, and\n%.600s\nnot\n%.600s", round%len(outages), at.Position, question, gotStatus, status, got, want)
		}
	}
	if answered < 30 {
		t.Errorf("only %d questions were answered", answered)
	}
}
