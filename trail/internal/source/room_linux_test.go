package source_test

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"logdump/trail/internal/source"
	"logdump/trail/trailtest"
)

func TestZerosTakeNoRoomInAFolderThatIsKeptInMemory(t *testing.T) {
	if unix.Access("/dev/shm", unix.W_OK) != nil {
		t.Skip("there is no /dev/shm")
	}
	want := slices.Concat(words(1, 5000), make([]byte, 20<<20), words(2, 5000), make([]byte, 20<<20+1))
	path := write(t, t.TempDir(), trailtest.Compress(t, ".zst", want))
	t.Setenv("TMPDIR", "/dev/shm")
	var p source.Pool
	s, err := p.Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Release()
	if !bytes.Equal(s.Data, want) {
		t.Error("the copy differs")
	}
	var copied unix.Stat_t
	if err := unix.Fstat(int(s.OwnFile().Fd()), &copied); err != nil || copied.Blocks*512 > 8<<20 {
		t.Errorf("the copy takes %d bytes: %v", copied.Blocks*512, err)
	}
}

func TestLackOfAddressSpaceIsNamed(t *testing.T) {
	file, err := os.CreateTemp("/dev/shm", "sparse") // no disk allows a file so large
	if err != nil {
		t.Skip(err)
	}
	defer func() { _ = os.Remove(file.Name()) }()
	if err := errors.Join(file.Truncate(1<<60), file.Close()); err != nil {
		t.Skip(err)
	}
	var p source.Pool
	_, err = p.Open(t.Context(), file.Name())
	if !source.IsRefusal(err) || !strings.Contains(err.Error(), "address space") {
		t.Errorf("got %v", err)
	}
}
