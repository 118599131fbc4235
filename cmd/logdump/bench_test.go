package main

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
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
	benchBytes = flag.Int64("bytes", 1e9, "the size of the trails that BenchmarkJobs reads")
	benchFile  = flag.Int64("file-bytes", 2e9, "the size of their files at most")
	benchSeed  = flag.Uint64("seed", 1, "the seed of their contents")
)

// BenchmarkJobs runs each job as a whole process, in turn with its yardstick,
// on a warm cache. "ratio" is that of their median times.
func BenchmarkJobs(b *testing.B) {
	site := benchSite{dir: prepareJobs(b), words: map[string]*strings.Replacer{}}
	for _, job := range jobs {
		b.Run(job.name, func(b *testing.B) {
			for _, trail := range slices.Sorted(maps.Keys(job.targets)) {
				b.Run(trail, func(b *testing.B) {
					runJob(b, site.dir, site.fill(b, trail, job.command), site.fill(b, trail, loading[job.name]), site.fill(b, trail, job.yardstick), job.targets[trail])
				})
			}
		})
	}
}

func runJob(b *testing.B, dir, command, loading, yardstick string, target float64) {
	timeJob(b, dir, yardstick)
	memory := ownMemory(b, dir, command)
	var times, yardsticks []time.Duration
	for b.Loop() {
		times, yardsticks = append(times, timeJob(b, dir, command)), append(yardsticks, timeJob(b, dir, yardstick))
		if loading != "" {
			times[len(times)-1] -= timeJob(b, dir, loading)
		}
	}
	ratio := median(times) / median(yardsticks)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times)*1000, "job-ms")
	b.ReportMetric(ratio, "ratio")
	b.ReportMetric(memory, "own-MB")
	if target != noTarget {
		b.ReportMetric(target, "target")
	}
	if target != noTarget && ratio > target || memory > memoryTarget {
		b.ReportMetric(1, "target-MISSED")
	}
}

// benchSite is a folder with the program, and the inputs that jobs have asked for so far.
type benchSite struct {
	dir   string
	words map[string]*strings.Replacer
}

// fill makes what a command reads, and returns it with the trail's words filled in.
func (s benchSite) fill(b *testing.B, trail, command string) string {
	command = s.generate(b, trail).Replace(command)
	for name := range benchTrails {
		if strings.Contains(command, name+"/") {
			s.generate(b, name)
		}
	}
	for name, recipe := range benchInputs {
		if _, err := os.Stat(filepath.Join(s.dir, name)); err != nil && strings.Contains(command, name) {
			timeJob(b, s.dir, "sh -ec "+quoted(s.fill(b, trail, strings.ReplaceAll(recipe, "$@", "made"))+"; mv made "+name+"; sync"))
		}
	}
	return command
}

func (s benchSite) generate(b *testing.B, name string) *strings.Replacer {
	if s.words[name] != nil {
		return s.words[name]
	}
	o, last := benchTrails[name], trailtest.Entry{}
	o.Seed, o.Size, o.FileSize, o.Pace = *benchSeed, *benchBytes, *benchFile, 50*time.Millisecond
	if name == "eight-files" {
		o.FileSize = min(o.FileSize, o.Size/8)
	}
	if name == "two-weeks" {
		const files, transactionBytes = 160, 2080
		o.FileSize = o.Size / files
		o.Pace = 14 * 24 * time.Hour / time.Duration(o.Size/transactionBytes)
	}
	var middle trailtest.Entry
	written := int64(0)
	o.Written = func(e trailtest.Entry) {
		written += int64(e.Length)
		if e.CSN != "" {
			last = e
		}
		if written < o.Size/2 {
			middle = last
		}
	}
	if _, err := trailtest.Generate(filepath.Join(s.dir, name, "aa"), o); err != nil {
		b.Fatal(err)
	}
	timeJob(b, s.dir, "sync")
	s.words[name] = strings.NewReplacer(append([]string{
		"{trail}", name, "{middle-csn}", middle.CSN, "{last-csn}", last.CSN, "{last-time}", last.Time.Format(time.DateTime), "{last-position}", last.String(),
		"{bytes}", fmt.Sprint(o.Size), "{testdata}", quoted(filepath.Join(trailtest.Root(), "testdata")),
	}, shapeWords[o.Shape]...)...)
	return s.words[name]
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
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "TZ=UTC")
	return cmd
}

func timeJob(b *testing.B, dir, command string) time.Duration {
	cmd, start := jobCommand(b, dir, command), time.Now()
	const found = 3 // the status of a report that has something to say
	if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() != found {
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
