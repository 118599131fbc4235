package commands

import (
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"logdump/trail/trailtest"
)

// aboutTheDisk are the commands that show files as they lie on disk.
var aboutTheDisk = []string{"FILES", "X", "SHOW", "ENV"}

// exampleScripts runs each command's example from the start, from the middle, and in reverse.
func exampleScripts() (scripts []string) {
	examples := []string{"n 999", "list all", "export json", "export sql", "export undo", "count detail", "verify", "nt; nt; n", "save all"}
	for _, g := range newCommandTable(nil).groups {
		for _, c := range g.Commands {
			if !slices.Contains(aboutTheDisk, c.Name()) {
				examples = append(examples, strings.TrimSuffix(c.Example, "; FOLLOW"))
			}
		}
	}
	for _, example := range examples {
		for _, start := range []string{"", "pos 1:0; skip 9", "pos eof; pos reverse"} {
			scripts = append(scripts, "open dirdat/aa; "+start+"\n"+example+"\nn 2")
		}
	}
	return scripts
}

// results returns the output and status of each script, and each file that they leave.
// It takes out the compressors' suffixes, and rounded sizes, which may be those on disk.
func results(t *testing.T, scripts []string, prepare func()) map[string]string {
	inCopyOfSamples(t)
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	prepare()
	got := map[string]string{}
	names, sizes := strings.NewReplacer(dir, "", ".gz", "", ".zst", "", ".bz2", ""), regexp.MustCompile(` [\d.]+ kB\b`)
	plain := func(text string) string {
		if text = strings.Join(strings.Fields(names.Replace(text)), " "); strings.Contains(text, " kB") {
			return sizes.ReplaceAllString(text, " ")
		}
		return text
	}
	for _, script := range scripts {
		t.Chdir(dir)
		out, status := typed(t, script, false)
		got[script] = string(rune('0'+status)) + plain(out)
	}
	if err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(path, "dirdat/") {
			got[path] = plain(string(trailtest.ReadFile(t, filepath.Join(dir, path))))
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return got
}

func TestCompressedMembersChangeNoResult(t *testing.T) {
	scripts, suffixes := exampleScripts(), slices.Sorted(maps.Keys(trailtest.Compressors))
	want := results(t, scripts, func() {})
	// What shows the clock, or is keyed afresh, differs between any two runs.
	again := results(t, scripts, func() {})
	maps.DeleteFunc(want, func(what, result string) bool { return result != again[what] })
	if len(want) < len(scripts)*3/4 {
		t.Fatalf("only %d of %d results can be compared", len(want), len(scripts))
	}
	for seed := range uint64(2) {
		got := results(t, scripts, func() {
			random := rand.New(rand.NewPCG(seed, 0))
			paths, _ := filepath.Glob("dirdat/*")
			for i, path := range paths {
				if (uint64(i)+seed)%3 > 0 {
					trailtest.Archive(t, path, suffixes[random.IntN(len(suffixes))])
				}
			}
		})
		for what, want := range want {
			if got := got[what]; got != want {
				at := 0
				for at < min(len(got), len(want)) && got[at] == want[at] {
					at++
				}
				at = max(at-60, 0)
				t.Errorf("seed %d, %q:\n got %.200q\nwant %.200q", seed, what, got[at:], want[at:])
			}
		}
	}
}

func TestArchivedFilesAreNotHarmed(t *testing.T) {
	inCopyOfSamples(t)
	trailtest.Archive(t, "dirdat/aa000000001", ".gz")
	for script, refusal := range map[string]string{
		"open dirdat/le; save dirdat/aa000000001.gz append":    "compressed with gzip",
		"open dirdat/aa; save dirdat/aa000000001.gz !":         "is being read",
		"open dirdat/le; save dirdat/aa000000001 !":            `aa000000001.gz is the same file of the series`,
		"open dirdat/le; export json to dirdat/aa000000009.gz": "is a trail",
		"open dirdat/le; export json to out.json.gz":           "write out.json, and compress that",
		"open dirdat/le; count as csv to out.zst":              "would not be compressed",
	} {
		expect(t, script, Failure, refusal)
	}
	expect(t, "open dirdat/aa000000000; pos eof; pending", Finding, "")
	trailtest.WriteFile(t, "dirdat/aa000000003.xz", []byte("\xfd7zXZ\x00"))
	expect(t, "open dirdat/aa; pos eof; pending", Failure, "cannot tell where the trail ends: .*xz; unpack it first")
	expect(t, "files dirdat/aa", Success, `aa000000001.gz +\d+ [^\n]* format `)
}
