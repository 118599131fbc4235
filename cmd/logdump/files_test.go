//go:build linux || darwin

package main

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"logdump/trail/trailtest"
)

func TestAClosedStdoutIsNoSuccess(t *testing.T) {
	home, _ := newHome(t)
	for _, line := range []string{"verify", "list all; pending", "export json", "follow"} {
		output, end, err := os.Pipe()
		if err != nil || output.Close() != nil {
			t.Fatal(err)
		}
		var stderr bytes.Buffer
		cmd := command(home, "dirdat/aa", "-c", line)
		cmd.Stdout, cmd.Stderr = end, &stderr
		if status := exitStatus(cmd.Run()); status != 141 || stderr.Len() > 0 || end.Close() != nil {
			t.Errorf("%s: status %d, and %q", line, status, stderr.String())
		}
	}
}

func TestNewFilesArePrivateAndReplacedOnesKeepTheirMode(t *testing.T) {
	home, _ := newHome(t)
	for line, name := range map[string]string{
		"save f !": "f", "save f append": "f", "salvage f !": "f", "export json to f !": "f", "count to f !": "f", "log f": "f",
		"filter filename SALES.ORDERS; export csv to d/ !": "d/SALES.ORDERS.csv",
	} {
		path := filepath.Join(home, name)
		for _, want := range []fs.FileMode{0o600, 0o664} {
			out, err := command(home, "dirdat/aa", "-c", line).CombinedOutput()
			if info, _ := os.Stat(path); err != nil || info.Mode() != want || os.Chmod(path, 0o664) != nil {
				t.Fatalf("%s: %v, want mode %v of %+v\n%s", line, err, want, info, out)
			}
		}
		if err := os.Remove(path); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAppendsAtOnceAreKeptOrFail(t *testing.T) {
	dir, changes := t.TempDir(), regexp.MustCompile(`\nInsert +(\d+)`)
	source := trailtest.Temp(t, trailtest.Options{Form: trailtest.Release12, Size: 1 << 20}).Paths[0]
	inserts := func(path string) int {
		out, _ := command(dir, path, "-c", "count").Output()
		n, _ := strconv.Atoi(string(changes.FindSubmatch(out)[1]))
		return n
	}
	succeeded := 0
	for range 3 {
		var running []*exec.Cmd
		for range 4 {
			running = append(running, command(dir, source, "-c", "save out append"))
			if err := running[len(running)-1].Start(); err != nil {
				t.Fatal(err)
			}
		}
		for _, cmd := range running {
			if cmd.Wait() == nil {
				succeeded++
			}
		}
	}
	if left, _ := os.ReadDir(dir); succeeded < 3 || inserts("./out") != succeeded*inserts(source) || len(left) != 1 {
		t.Errorf("%d succeeded, with %d inserts each, and the file has %d; the folder has %v", succeeded, inserts(source), inserts("./out"), left)
	}
}

func TestANamedPipeHoldsNothingUp(t *testing.T) {
	home, _ := newHome(t)
	if err := syscall.Mkfifo(filepath.Join(home, "fifo"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{"log fifo", "count to fifo !", "export json to fifo !", "save fifo append", "salvage fifo !"} {
		if out, err := command(home, "dirdat/aa", "-c", line).CombinedOutput(); exitStatus(err) != 1 || !strings.Contains(string(out), "not a regular file") {
			t.Errorf("%s: %v, %s", line, err, out)
		}
	}
}

func TestZoneFromTheEnvironment(t *testing.T) {
	home, _ := newHome(t)
	const rule, unreadable = "CET-1CEST,M3.5.0,M10.5.0/3", "^Error: TZ=Mars/Base is neither[^\n]*\n$"
	for _, c := range []struct{ tz, line, want string }{
		{"KST-9", "ctime 0; begin 2026-03-02 19:05; export json 1 record", `Jan  1 09:00:00 1970.*"op_ts":"2026-03-02 10:0`},
		{rule, "ctime 1768478400; ctime 1784116800", `Jan 15 13:00:00.*Jan 15 12:00:00.*Jul 15 14:00:00.*Jul 15 12:00:00`},
		{rule, "begin 2026-10-25 02:30", `occurs twice`},
		{"<-03>3", "ctime 86400", `Jan  1 21:00:00`},
		{":Asia/Seoul", "ctime 0; timeoffset", `09:00:00.*LOCAL`},
		{"Mars/Base", "begin 2026-03-02 10:00", unreadable},
		{"Mars/Base", "list", unreadable},
		{"Mars/Base", "sft 5", unreadable},
		{"Mars/Base", "transactions", "TZ=Mars/Base is neither"},
		{"Mars/Base", "count interval 1440 as json", unreadable},
		{"Mars/Base", "count; export json 1 record; timeoffset gmt; list 1", `^LogTrail .*"op_ts".* Header [^\n]*\n$`},
	} {
		cmd := command(home, "dirdat/aa", "-c", c.line)
		cmd.Env = append(cmd.Env, "TZ="+c.tz)
		if out, _ := cmd.CombinedOutput(); !regexp.MustCompile("(?s)" + c.want).Match(out) {
			t.Errorf("TZ=%s %s: got\n%.600s", c.tz, c.line, out)
		}
	}
}

func TestOneSignalEndsTheWaitForAPipe(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "fifo")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{"sourcedefs fifo", "obey fifo"} {
		c := &conversation{T: t, cmd: command(dir, "-c", line)}
		if err := c.cmd.Start(); err != nil {
			t.Fatal(err)
		}
		silent, err := os.OpenFile(path, os.O_WRONLY, 0) // returns once the program has opened the other end
		if err != nil || c.cmd.Process.Signal(os.Interrupt) != nil {
			t.Fatal(err)
		}
		c.ends(130)
		_ = silent.Close()
	}
}
