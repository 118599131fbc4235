package main

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"logdump/trail/trailtest"
)

var (
	benchBytes  = flag.Int64("bytes", 1e9, "the size of the trails that BenchmarkJobs reads")
	benchFile   = flag.Int64("file-bytes", 2e9, "the size of their files at most")
	benchTables = flag.Int("tables", 0, "the tables that it adds to the usual eight")
)

// A job is a shell command. Its folder has the trails one/aa and old/aa, of 12.2 and 11.2, and many/aa, in eight files or more.
var jobs = []struct {
	name, command, yardstick string
	target                   float64
}{
	{"count-files", "./logdump -c 'count detail many/aa*'", "wc -l many/*", 1.25},
	{"count-file", "./logdump -c 'count detail one/aa*'", "wc -l one/*", 2},
	{"count-11.2", "./logdump -c 'count detail old/aa*'", "wc -l old/*", 2},
	// grep writes to a file, as it stops at the first match when it writes to /dev/null.
	{"search-word", `./logdump one/aa -c 'filter string "no such customer"; n'`, "grep -a -c -F 'no such customer' one/* > found", 1.5},
	{"search-rare-bytes", "./logdump one/aa -c 'filter string zzzq; n'", "grep -a -c -F zzzq one/* > found", 1.5},
	{"save", "./logdump one/aa -c 'save copy/saved'", "sh -c 'cp one/* copy && sync'", 2},
	{"piped-next", "./logdump one/aa < nexts", "./logdump one/aa -c 'next 200000'", 2},
	{"jump", "./logdump one/aa000000000 -c 'pos last; n'", "./logdump one/aa000000000 -c count", 1},
	{"jump-1000-times", "./logdump one/aa000000000 < jumps", "./logdump one/aa000000000 -c count", 1},
	{"start-up", "./logdump -c exit", "./empty", 3},
	{"list", "./logdump one/aa -c 'list all'", "wc -l one/*", 20},
	{"export-json", "./logdump one/aa -c 'export json'", "wc -l one/*", 35},
	{"transactions", "./logdump one/aa -c 'transactions top 10'", "wc -l one/*", 3},
	{"verify", "./logdump one/aa -c verify", "wc -l one/*", 5},
	{"balance", "./logdump one/aa -c 'balance 4'", "wc -l one/*", 4},
}

// BenchmarkJobs runs each job as a whole process, in turn with its yardstick,
// on a warm cache. "ratio" is that of their median times.
func BenchmarkJobs(b *testing.B) {
	dir := prepareJobs(b)
	for _, job := range jobs {
		b.Run(job.name, func(b *testing.B) {
			generateFor(b, dir, job.command)
			timeJob(b, dir, job.yardstick)
			memory := ownMemory(b, dir, job.command)
			var times, yardsticks []time.Duration
			for b.Loop() {
				times, yardsticks = append(times, timeJob(b, dir, job.command)), append(yardsticks, timeJob(b, dir, job.yardstick))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(times)*1000, "job-ms")
			b.ReportMetric(median(times)/median(yardsticks), "ratio")
			b.ReportMetric(job.target, "target")
			b.ReportMetric(memory, "own-MB")
		})
	}
}

// generateFor makes the trail that a job reads, unless an earlier job has.
func generateFor(b *testing.B, dir, command string) {
	for name, o := range map[string]trailtest.Options{
		"one/aa":  {Form: trailtest.Release12, FileSize: *benchFile},
		"old/aa":  {Form: trailtest.Release11, FileSize: *benchFile},
		"many/aa": {Form: trailtest.Release12, FileSize: min(*benchFile, *benchBytes/8)},
	} {
		if _, err := os.Stat(filepath.Join(dir, filepath.Dir(name))); err == nil || !strings.Contains(command, name) {
			continue
		}
		o.Size, o.ExtraTables, o.Pace = *benchBytes, *benchTables, 50*time.Millisecond
		if _, err := trailtest.Generate(filepath.Join(dir, name), o); err != nil {
			b.Fatal(err)
		}
		timeJob(b, dir, "sync")
	}
}

func prepareJobs(b *testing.B) string {
	dir := b.TempDir()
	trailtest.WriteFile(b, filepath.Join(dir, "nexts"), bytes.Repeat([]byte("next\n"), 200_000))
	trailtest.WriteFile(b, filepath.Join(dir, "jumps"), bytes.Repeat([]byte("pos 0\npos last\nn\n"), 1000))
	trailtest.WriteFile(b, filepath.Join(dir, "empty.go"), []byte("package main\nfunc main() {}\n"))
	build := exec.Command("sh", "-ec", `go build -ldflags '-s -w' -o "$0/logdump" .; cd "$0"; go build -ldflags '-s -w' empty.go`, dir)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	return dir
}

func jobCommand(b *testing.B, dir, command string) *exec.Cmd {
	if err := os.RemoveAll(filepath.Join(dir, "copy")); err != nil || os.Mkdir(filepath.Join(dir, "copy"), 0o755) != nil {
		b.Fatal("cannot clear the copies away")
	}
	cmd := exec.Command("sh", "-c", "exec "+command)
	if words := strings.Fields(command); !strings.ContainsAny(command, "'<>*") {
		cmd = exec.Command(words[0], words[1:]...) // a shell would take as long as a start-up
	}
	cmd.Dir = dir
	return cmd
}

func timeJob(b *testing.B, dir, command string) time.Duration {
	cmd, start := jobCommand(b, dir, command), time.Now()
	if err := cmd.Run(); err != nil && !strings.HasPrefix(command, "grep") {
		b.Fatalf("%s: %v", command, err)
	}
	return time.Since(start)
}

// ownMemory samples the memory that is not mapped from files. It is 0 where there is no /proc.
func ownMemory(b *testing.B, dir, command string) (peak float64) {
	cmd, field := jobCommand(b, dir, command), regexp.MustCompile(`RssAnon:\s*(\d+)`)
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	for ; ; time.Sleep(5 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		match := field.FindSubmatch(status)
		if match == nil {
			_ = cmd.Wait() // the timed runs check the outcome
			return peak
		}
		kilobytes, _ := strconv.ParseFloat(string(match[1]), 64)
		peak = max(peak, kilobytes/1000)
	}
}

func median(times []time.Duration) float64 {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds()
}
