package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"logdump/trail/trailtest"
)

// TestMain puts this test binary on the PATH as "logdump".
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"logdump": main}) }

// testEnv is for every run of the program. Under the race detector each would otherwise sleep a second before it exits.
var testEnv = []string{"TZ=UTC", "GORACE=atexit_sleep_ms=0"}

func testdata(name string) string { return filepath.Join(trailtest.Root(), "testdata", name) }

func copySamples(dir string) error { return os.CopyFS(dir, os.DirFS(testdata("."))) }

func runScripts(t *testing.T, dir string, env ...string) {
	testscript.Run(t, testscript.Params{
		Dir: testdata(dir), RequireExplicitExec: true,
		Setup: func(e *testscript.Env) error {
			e.Vars = append(append(e.Vars, testEnv...), env...)
			e.Setenv("CR", "\r") // for the line ends of CSV
			return copySamples(e.WorkDir)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits STATUS PROGRAM ARGUMENT...
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				if got := exitStatus(ts.Exec(args[1], args[2:]...)); strconv.Itoa(got) != args[0] {
					ts.Fatalf("exit status %d, want %s", got, args[0])
				}
			},
		},
	})
}

func exitStatus(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}

func TestScripts(t *testing.T) { runScripts(t, "scripts") }

func TestScriptsOnTheDemoTrail(t *testing.T) {
	trailtest.OnDemoTrails(t, func(t *testing.T, demo trailtest.Demo) {
		runScripts(t, "scripts/demo", "DEMO="+demo.Path, "FIRST_CUSTOMERS="+demo.Reword("WILL.*JANE"))
	})
}
