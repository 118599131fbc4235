//go:build linux || darwin

package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
)

func TestAStoppedWriteLeavesTheTargetUntouched(t *testing.T) {
	series := endless(t)
	for _, line := range []string{"save target !", "export json to target !"} {
		for _, signal := range []os.Signal{os.Interrupt, syscall.SIGQUIT, os.Kill} {
			dir := t.TempDir()
			trailtest.WriteFile(t, filepath.Join(dir, "target"), []byte("old"))
			cmd := command(dir, series, "-c", "filter type delete; "+line)
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			temporary := func() []string {
				found, _ := filepath.Glob(filepath.Join(dir, ".*.tmp"))
				return found
			}
			for deadline := time.Now().Add(patience); temporary() == nil && time.Now().Before(deadline); {
				time.Sleep(5 * time.Millisecond)
			}
			if err := cmd.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			status := exitStatus(cmd.Wait())
			if string(trailtest.ReadFile(t, filepath.Join(dir, "target"))) != "old" || signal != os.Kill && (status != 130 || temporary() != nil) {
				t.Errorf("%s, %s: status %d, leaving %q", line, signal, status, temporary())
			}
		}
	}
}

func TestFollowThroughHalfWrittenRecordsAndRollovers(t *testing.T) {
	table := &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Key(trailtest.Varchar("K", 9))}}
	for line, whileOpen := range map[string]string{"follow": `'two'`, "follow as json": `"one"`} {
		dir := t.TempDir()
		b := trailtest.NewBuilder(trailtest.Release19, 0)
		add := func(place trail.TransInd, key string) {
			b.Add(trailtest.Record{Type: trail.Insert, Table: table, TransInd: place, After: trailtest.Values(key)})
		}
		// publish writes the file as another process would: in place, and never shorter.
		publish := func(holdBack int) {
			file, err := os.OpenFile(b.Path(dir+"/aa"), os.O_WRONLY|os.O_CREATE, 0o644)
			if err == nil {
				_, err = file.Write(b.Bytes[:len(b.Bytes)-holdBack])
			}
			if err != nil || file.Close() != nil {
				t.Fatal(err)
			}
		}
		add(trail.Only, "one")
		add(trail.First, "two")
		add(trail.Middle, "three")
		publish(9)

		cmd := command(dir, "aa000000000", "-c", line)
		output, end, err := os.Pipe()
		cmd.Stdout, cmd.Stderr = end, end
		if err != nil || cmd.Start() != nil || end.Close() != nil {
			t.Fatal(err)
		}
		c := converse(t, cmd, nil, output)
		c.await(whileOpen)
		if strings.Contains(c.all, "three") || strings.Contains(c.all, `"two"`) {
			t.Errorf("too early: %s", c.all)
		}
		b.Roll()
		publish(0)
		b = trailtest.NewBuilder(trailtest.Release19, 1)
		publish(100)
		add(trail.Last, "four")
		publish(0)
		c.await(`three.*four`)
		if err := cmd.Process.Signal(os.Interrupt); err != nil {
			t.Fatal(err)
		}
		c.ends(0)
		if strings.Count(c.all, "two") != 1 || strings.Contains(c.all, "Bad") {
			t.Errorf("got %s", c.all)
		}
	}
}
