package classic

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"logdump/commands/internal/call"
	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/trailtest"
)

// transcript runs a line, and returns all that it wrote, with the cursor after each command.
func transcript(ctx context.Context, line string, medium render.Medium) string {
	var out strings.Builder
	kept := call.DefaultSettings()
	state := call.NewState(call.Console{Stdout: &out, Stderr: &out, BeforeWrite: func() {}, OutMedium: medium}, kept)
	defer state.CloseTrail()
	commands := map[string]call.Command{}
	for _, g := range append(BrowseGroups(), SettingGroups()...) {
		for _, command := range g.Commands {
			for name := range strings.FieldsSeq(command.Names) {
				commands[name] = command
			}
		}
	}
	for statement := range syntax.Split(line) {
		command, c := commands[strings.ToUpper(statement.Name)], &call.Call{State: state, Settings: kept, Ctx: ctx}
		err := c.Run(func() error { return command.Run(c, statement) })
		if command.ChangesSettings {
			kept = c.Settings
			state.Apply(kept)
		}
		state.Flush()
		fmt.Fprintln(&out, statement.Name, err, state.PromptWords())
	}
	return out.String()
}

func TestAScanShowsWhatTheCursorShows(t *testing.T) {
	defer func(stretch int64) { bytesBeforeScan = stretch }(bytesBeforeScan)
	steps := []string{
		"list all from first", "list 150", "n 3", "n 70", "skip 200", "skip 30 filter", "sfh", "sfet", "sfnt", "sft delete, *.sessions", "sft 100", "sfmd", "sfr 99999",
		"sfcsn 7410000", "begin 2026-03-02 09:01", "sfts 2026-03-02 09:02", "pos first", "pos first", "notify 37", "scanscrolling on", "filter clear",
		"filter column status = PAID", "filter string zzzq", "filter type delete", "filter csn > 7420000", "filter filename no.such", "where changed(status)",
	}
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 1))
		forms := trailtest.Forms()
		g := trailtest.Temp(t, trailtest.Options{Form: forms[int(seed)%len(forms)], Seed: seed, Size: 90_000, FileSize: 25_000, ExtraTables: 5, Abends: true})
		if path := g.Paths[1+random.IntN(len(g.Paths)-1)]; seed%2 == 0 {
			data := trailtest.ReadFile(t, path)
			clear(data[len(data)/2:][:min(300, len(data)/4)])
			trailtest.WriteFile(t, path, data[:len(data)-5])
		}
		line, medium := "open "+g.Paths[0][:len(g.Paths[0])-3]+"*", render.Medium{}
		if seed%3 == 0 {
			line, medium = "open "+g.Paths[1], render.Medium{Color: true, Width: func() int { return 80 }}
		}
		for range 30 {
			line += "; " + steps[random.IntN(len(steps))]
		}
		bytesBeforeScan = math.MaxInt64
		want := transcript(t.Context(), line, medium)
		bytesBeforeScan = 1 + random.Int64N(500)
		got := transcript(trail.WithChunks(t.Context(), 200+random.IntN(6000), 1+random.IntN(4)), line, medium)
		if got != want {
			at := 0
			for at < min(len(got), len(want)) && got[at] == want[at] {
				at++
			}
			t.Fatalf("seed %d, %s: after\n%s\ngot\n%.400s\nwant\n%.400s", seed, line, want[max(at-400, 0):at], got[at:], want[at:])
		}
	}
}
