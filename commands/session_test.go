package commands

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"logdump/trail/trailtest"
)

// inCopyOfSamples makes the working directory a copy of testdata.
func inCopyOfSamples(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(trailtest.Root(), "testdata"))); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
}

// onDemoTrails runs a test in a copy of testdata, in which "real" is first the twin of Oracle's demo trail and then that trail.
func onDemoTrails(t *testing.T, test func(*testing.T, trailtest.Demo)) {
	trailtest.OnDemoTrails(t, func(t *testing.T, demo trailtest.Demo) {
		inCopyOfSamples(t)
		trailtest.WriteFile(t, "real", trailtest.ReadFile(t, demo.Path))
		test(t, demo)
	})
}

type lineInput struct {
	lines       []string
	interactive bool
}

func (in *lineInput) Interactive() bool { return in.interactive }

func (in *lineInput) ReadLine() (string, error) {
	if len(in.lines) == 0 {
		return "", io.EOF
	}
	line := in.lines[0]
	in.lines = in.lines[1:]
	return line, nil
}

func newTestSession(ctx context.Context, out io.Writer) *Session {
	s := NewSession(Console{
		Stdout: out, Stderr: out, BeforeWrite: func() {}, Version: "test",
		Watch: func(func() int64) (context.Context, func()) { return ctx, func() {} },
	})
	s.settings.Zone = time.UTC
	s.state.Apply(s.settings)
	return s
}

// typed runs lines, and returns stdout and stderr as one, without prompts.
func typed(t testing.TB, lines string, interactive bool) (string, Status) {
	var out strings.Builder
	s := newTestSession(t.Context(), &out)
	s.Run(&lineInput{strings.Split(lines, "\n"), interactive}, "")
	status := s.Close()
	return regexp.MustCompile(`Logdump \d+ >`).ReplaceAllString(out.String(), ""), status
}

// expect checks that a script ends with that status, and that its output matches a regular expression.
func expect(t *testing.T, script string, status Status, pattern string) {
	t.Helper()
	if out, got := typed(t, script, false); got != status || !regexp.MustCompile("(?s)"+pattern).MatchString(out) {
		t.Errorf("%q: want status %d and %q, got %d and\n%.1500s", script, status, pattern, got, out)
	}
}
