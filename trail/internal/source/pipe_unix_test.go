//go:build linux || darwin

package source_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"logdump/trail/internal/source"
)

func TestFIFOLosesNothingToAnInterruptAndIsReadAnew(t *testing.T) {
	var p source.Pool
	path := filepath.Join(t.TempDir(), "fifo")
	if err := unix.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	for _, want := range []string{"first", "second"} {
		for range 2 {
			if err := p.ReadPipe(interrupted, path); !errors.Is(err, context.Canceled) {
				t.Fatal(err)
			}
		}
		if err := os.WriteFile(path, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, _ := read(t, &p, path); string(got) != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
