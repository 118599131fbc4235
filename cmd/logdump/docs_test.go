package main

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"logdump/trail/trailtest"
)

var update = flag.Bool("update", false, "rewrite the output shown in the docs")

// TestDocsShowRealOutput runs each console block of the docs in a copy of
// testdata, which it shows as /ogg. The blocks of a page share that copy.
func TestDocsShowRealOutput(t *testing.T) {
	pages, _ := filepath.Glob(filepath.Join(trailtest.Root(), "docs", "*.md"))
	for _, page := range append(pages, filepath.Join(trailtest.Root(), "README.md")) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			dir, err := filepath.EvalSymlinks(t.TempDir())
			if err != nil || copySamples(dir) != nil {
				t.Fatal("cannot copy the samples")
			}
			written := string(trailtest.ReadFile(t, page))
			if _, err := exec.LookPath("jq"); err != nil && strings.Contains(written, "| jq") {
				trailtest.Unavailable(t, "jq is not installed")
			}
			actual := regexp.MustCompile("(?s)```console\n.*?```").ReplaceAllStringFunc(written, func(block string) string {
				rerun := "```console\n"
				for _, line := range regexp.MustCompile(`(?m)^\$ (?:.*\\\n)*.*\n`).FindAllString(block, -1) {
					cmd := exec.Command("sh", "-c", line[len("$ "):])
					cmd.Dir, cmd.Env = dir, append(os.Environ(), testEnv...)
					out, _ := cmd.CombinedOutput() // a failure shows in the output
					rerun += line + regexp.MustCompile(`[ \r]+\n`).ReplaceAllString(strings.ReplaceAll(string(out), dir, "/ogg"), "\n")
				}
				return rerun + "```"
			})
			if *update {
				trailtest.WriteFile(t, page, []byte(actual))
			} else if actual != written {
				t.Errorf("the page is stale; run make docs and read the difference. It would be:\n%s", actual)
			}
		})
	}
}
