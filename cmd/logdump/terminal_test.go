//go:build linux || darwin

package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"logdump/trail"
	"logdump/trail/trailtest"
)

// patience bounds a wait for something that should happen. No test measures speed.
const patience = time.Minute

// conversation is a running logdump whose output is read as it comes.
type conversation struct {
	*testing.T
	cmd    *exec.Cmd
	input  *os.File
	output chan string
	unread string
	all    string
}

func converse(t *testing.T, cmd *exec.Cmd, input, output *os.File) *conversation {
	c := &conversation{T: t, cmd: cmd, input: input, output: make(chan string, 1000)}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), output.Close() })
	go func() {
		defer close(c.output)
		for buffer := make([]byte, 1<<16); ; {
			n, err := output.Read(buffer)
			c.output <- string(buffer[:n])
			if err != nil {
				return
			}
		}
	}()
	return c
}

func command(home string, args ...string) *exec.Cmd {
	cmd := exec.Command("logdump", args...)
	cmd.Dir, cmd.Env = home, append([]string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "TERM=xterm", "PAGER="}, testEnv...)
	return cmd
}

func newHome(t *testing.T) (home, config string) {
	home = t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	config, err := os.UserConfigDir()
	if err == nil {
		err = copySamples(home)
	}
	if err != nil {
		t.Fatal(err)
	}
	return home, filepath.Join(config, "logdump")
}

func onTerminal(t *testing.T, home string, env ...string) *conversation {
	cmd := command(home)
	cmd.Env = append(cmd.Env, env...)
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
	if err != nil {
		t.Fatal(err)
	}
	c := converse(t, cmd, terminal, terminal)
	c.await(`Logdump 1 >`)
	return c
}

// await reads until the output since the last match matches.
func (c *conversation) await(pattern string) {
	c.Helper()
	expression, deadline := regexp.MustCompile("(?s)"+pattern), time.After(patience)
	for {
		if match := expression.FindStringIndex(c.unread); match != nil {
			c.unread = c.unread[match[1]:]
			return
		}
		select {
		case more, open := <-c.output:
			c.unread, c.all = c.unread+more, c.all+more
			if open {
				continue
			}
		case <-deadline:
		}
		c.Fatalf("no %q in %q", pattern, c.unread)
	}
}

func (c *conversation) send(keys, pattern string) {
	c.Helper()
	if _, err := c.input.WriteString(keys); err != nil {
		c.Fatal(err)
	}
	c.await(pattern)
}

func (c *conversation) ends(status int) {
	c.Helper()
	defer time.AfterFunc(patience, func() { _ = c.cmd.Process.Kill() }).Stop()
	if got := exitStatus(c.cmd.Wait()); got != status {
		c.Errorf("exit status %d, want %d", got, status)
	}
}

func (c *conversation) quit() {
	c.Helper()
	c.send("\x04", "")
	c.ends(0)
}

func TestTabCompletesInAnyCase(t *testing.T) {
	home, _ := newHome(t)
	c := onTerminal(t, home, "NO_COLOR=1")
	c.send("OPE\t", `OPEN `)
	c.send("DIRD\t", `dirdat/`)
	c.send("LE\t", `le000000000`)
	c.send("\r", `Current LogTrail is \S+/dirdat/le000000000 .*Logdump 2 >`)
	c.send("filter filen\t", `filename `)
	c.send("app.ev\t", `APP.EVENTS `)
	c.send("; filter rectype del\t", `Delete `)
	c.send("; filter\r", `Rectypes   : Delete.*Filename-0 : APP.EVENTS.*Logdump 3 >`)
	c.send("scanfort\t", `ime.*ype`)
	c.send("y\t", `>scanfortype `)
	c.send("5\r", `Insert .*Logdump 4 >`)
	c.quit()
}

func TestHistoryIsPrivateAndLasts(t *testing.T) {
	home, config := newHome(t)
	c := onTerminal(t, home)
	c.send("ctime 86400\r", `Jan  2.*Logdump 2 >`)
	c.send("ctime 1\r", `Jan  1.*Logdump 3 >`)
	c.send("fc 1\r", `Logdump 4 >ctime 86400`)
	c.send("0\r", `Jan 11.*Logdump 5 >`)
	c.quit()

	piped := command(home)
	piped.Stdin = strings.NewReader("ctime 5\n")
	if err := piped.Run(); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(config, "history")
	if info, err := os.Stat(path); err != nil || info.Mode() != 0o600 || strings.Contains(string(trailtest.ReadFile(t, path)), "ctime 5") {
		t.Fatalf("the history file: %v, %v", info, err)
	}

	c = onTerminal(t, home)
	c.send("\x1b[A\r", `Jan 11.*Logdump 2 >`)
	c.send("\x12e 1\r", `timestamp  = 1 .*Logdump 3 >`)
	c.quit()
}

func TestStartupFileRunsOnATerminalOnly(t *testing.T) {
	home, config := newHome(t)
	if err := os.MkdirAll(config, 0o700); err != nil {
		t.Fatal(err)
	}
	trailtest.WriteFile(t, filepath.Join(config, "startup"), []byte("ghdr on\r\n"))
	c := onTerminal(t, home)
	c.send("ghdr\r", `Ghdr is ON.*Logdump 2 >`)
	c.quit()
	if out, err := command(home, "-c", "ghdr").Output(); err != nil || !strings.Contains(string(out), "OFF") {
		t.Errorf("in a script: %s, %v", out, err)
	}
}

func TestColour(t *testing.T) {
	colored := regexp.MustCompile("\x1b\\[[0-9;]+m")
	for env, want := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false} {
		home, _ := newHome(t)
		c := onTerminal(t, home, env)
		c.send("log s.log; open dirdat/aa; sft 5; oops\r", `unknown command.*Logdump 2 >`)
		c.quit()
		log := string(trailtest.ReadFile(t, filepath.Join(home, "s.log")))
		if colored.MatchString(c.all) != want || strings.Contains(log, "\x1b") || !strings.Contains(log, " Insert ") {
			t.Errorf("%s: the screen has %q, and the log %q", env, c.all, log)
		}
	}
}

// endless returns a series of 200 GB, which takes the room of one file.
func endless(t *testing.T) string {
	path := trailtest.Temp(t, trailtest.Options{Form: trailtest.Release12, Size: 256 << 10}).Paths[0]
	records := trailtest.ReadFile(t, path)[trail.ReadHeader(path).Size():]
	file, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
	for i := 1; i < 400 && err == nil; i++ {
		_, err = file.Write(records)
	}
	if err = cmp.Or(err, file.Close()); err != nil {
		t.Fatal(err)
	}
	return trailtest.Repeat(t, path, 2000)
}

func TestCtrlCStopsACommandAndKeepsTheSession(t *testing.T) {
	home, _ := newHome(t)
	c := onTerminal(t, home)
	c.send("open "+endless(t)+"; count; ctime 1\r", `\d+% \[.*B/s.*\[\d+s:`)
	c.send("\x03", `interrupted.*Logdump 2 >`)
	c.send("half a line\x03", `\^C.*Logdump 2 >`)
	c.send("n\r", `FileHeader.*Logdump 3 >`)
	c.quit()
	if strings.Contains(c.all, "timestamp") {
		t.Error("the rest of the line ran")
	}
}

func TestAPastedTabIsABlankAndThePromptShowsTheState(t *testing.T) {
	home, _ := newHome(t)
	c := onTerminal(t, home, "NO_COLOR=1", "TZ=Asia/Seoul")
	c.send("open dirdat/aa\t;\tpos\t1:5432\t\r", `Reading 3 files.*\[from 1:5432\] Logdump 2 >`)
	c.send("filter type 5; list 1; pos rev\r", `Time \(KST \+09:00\).*\[1:\d+ reverse filter\] Logdump 3 >`)
	c.quit()
}

func TestLinesTypedAheadOfAFailureAreNotRun(t *testing.T) {
	home, _ := newHome(t)
	c := onTerminal(t, home, "NO_COLOR=1")
	c.send("open dirdat/aa\rfilter filname SALES.ORDERS\r\nsave a\rsave b", `filname.*did not run 2 lines typed ahead, from "save a" on.*Logdump 3 >`)
	c.send("\rbegin 2030-01-01\r"+strings.Repeat("save c\r", 500), `Found no change.*did not run 500 lines.*Logdump 4 >`)
	c.send("x sh -c 'echo started; read line; false'\r", `\nstarted`)
	c.send("for the program\rsave d\r", `from "save d" on.*Logdump 5 >`)
	c.send("oops\rsave e\rexit\r", `did not run 1 line`)
	c.ends(0)
	if saved, _ := filepath.Glob(filepath.Join(home, "[a-e]")); saved != nil {
		t.Errorf("it wrote %s", saved)
	}
}

func TestPager(t *testing.T) {
	home, _ := newHome(t)
	trailtest.WriteFile(t, filepath.Join(home, "list.obey"), []byte("list all from first\n"))
	c := onTerminal(t, home, "NO_COLOR=1", "PAGER=sed 's/^/paged /'")
	c.send("open dirdat/aa; list 20\r", `\n0:\d+ .*Logdump 2 >`)
	c.send("obey list.obey\r", `\n2:\d+ .*Logdump 3 >`)
	c.send("pager off; list all; pager on\r", `\n2:\d+ .*Logdump 4 >`)
	if strings.Contains(c.all, "paged") {
		t.Errorf("got %s", c.all)
	}
	c.send("list 9999\r", `paged Position.*\npaged 2:\d+ .*\nEnd of the trail.*Logdump 5 >`)
	c.quit()

	c = onTerminal(t, home, "PAGER=head -2")
	c.send("open "+endless(t)+"; list all\r", `LIST stopped, as the pager was closed.*Logdump 2 >`)
	c.send("n\r", `FileHeader.*Logdump 3 >`)
	c.quit()

	c = onTerminal(t, home, "PAGER=no-such-pager")
	c.send("open dirdat/aa; list all\r", `\n0:0 .*\n2:\d+ .*Logdump 2 >`)
	c.quit()
}
