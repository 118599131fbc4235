package commands

import (
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"logdump/commands/internal/call"
	"logdump/trail/trailtest"
)

var update = flag.Bool("update", false, "rewrite the reference")

func TestReferenceIsCurrent(t *testing.T) {
	path := filepath.Join(trailtest.Root(), "docs", "commands.md")
	if *update {
		trailtest.WriteFile(t, path, []byte(reference()))
	}
	if string(trailtest.ReadFile(t, path)) != reference() {
		t.Error("docs/commands.md is stale; run make docs")
	}
}

// tabled is the groups whose commands are small enough for a row each.
var tabled = []string{"Search", "Settings", "Decoding", "Session", "System", "Calculators"}

var markdown = strings.NewReplacer("*", `\*`, "<", `\<`, "\n", "\n\n")

// reference returns the reference of all commands, in Markdown.
func reference() string {
	var b strings.Builder
	b.WriteString("# Commands\n\n<!-- Made from the command table by \"make docs\". -->\n\n" +
		"[The language](language.md) says what holds for all of them. `HELP` and a name gives an example of each.\n")
	table := newCommandTable(nil)
	for _, g := range table.groups {
		fmt.Fprintf(&b, "\n## %s\n", g.Title)
		if slices.Contains(tabled, g.Title) {
			writeRows(&b, g.Commands)
		} else {
			writeSections(&b, g.Commands)
		}
	}
	writeLegacy(&b, table.legacy)
	return b.String()
}

func writeSections(b *strings.Builder, commands []call.Command) {
	for _, c := range commands {
		fmt.Fprintf(b, "\n### %s\n\n    %s\n\n%s\n", c.Name(), strings.Join(c.Usage, "\n    "), paragraphs(&c))
	}
}

func writeRows(b *strings.Builder, commands []call.Command) {
	cell := strings.NewReplacer(" | ", `\|`, "|", `\|`, "\n\n", " ")
	b.WriteString("\n| Command | What it does |\n|---|---|\n")
	for _, c := range commands {
		fmt.Fprintf(b, "| `%s` | %s |\n", cell.Replace(strings.Join(c.Usage, "`, `")), cell.Replace(paragraphs(&c)))
	}
}

// writeLegacy gives one row to the commands that have one summary.
func writeLegacy(b *strings.Builder, commands []call.Command) {
	var summaries []string
	names := map[string][]string{}
	for _, c := range commands {
		if names[c.Summary] == nil {
			summaries = append(summaries, c.Summary)
		}
		names[c.Summary] = append(names[c.Summary], c.Name())
	}
	b.WriteString("\n## Known by name only\n\n| Command | State |\n|---|---|\n")
	for _, summary := range summaries {
		fmt.Fprintf(b, "| %s | %s |\n", strings.Join(names[summary], ", "), summary)
	}
}

// paragraphs returns what a command does, and its other names.
func paragraphs(c *call.Command) string {
	text := markdown.Replace(description(c))
	if len(c.Aliases()) > 0 {
		text += " Also " + strings.Join(c.Aliases(), ", ") + "."
	}
	return text
}
