package commands

import (
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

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

// reference returns the reference of all commands, in Markdown.
func reference() string {
	var b strings.Builder
	b.WriteString("# Commands\n\n<!-- Made from the command table by \"make docs\". -->\n\n" +
		"[The language](language.md) says what holds for all of them: numbers, times, paths, the cursor and scripts.\n")
	table := newCommandTable(nil)
	escape := strings.NewReplacer("*", `\*`, "<", `\<`, "\n", "\n\n")
	for _, g := range table.groups {
		fmt.Fprintf(&b, "\n## %s\n", g.Title)
		for _, c := range g.Commands {
			fmt.Fprintf(&b, "\n### %s\n\n```\n%s\n```\n\n%s\n\n", c.Name(), strings.Join(c.Usage, "\n"), escape.Replace(description(&c)))
			if len(c.Aliases()) > 0 {
				fmt.Fprintf(&b, "Also: %s. ", strings.Join(c.Aliases(), ", "))
			}
			fmt.Fprintf(&b, "Example: `%s`\n", c.Example)
		}
	}
	b.WriteString("\n## Known by name only\n\n| Command | State |\n|---|---|\n")
	for _, c := range table.legacy {
		fmt.Fprintf(&b, "| %s | %s |\n", c.Name(), c.Summary)
	}
	return b.String()
}
