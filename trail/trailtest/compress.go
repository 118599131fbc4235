package trailtest

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Compressors are the programs whose files can be read, by the suffix that they add.
var Compressors = map[string]string{".gz": "gzip", ".zst": "zstd", ".bz2": "bzip2"}

// Compress returns what the real program for that suffix makes of data.
func Compress(t testing.TB, suffix string, data []byte) []byte {
	t.Helper()
	program, err := exec.LookPath(Compressors[suffix])
	if err != nil {
		Unavailable(t, err.Error())
	}
	cmd := exec.CommandContext(t.Context(), program, "-1", "-c")
	cmd.Stdin = bytes.NewReader(data)
	packed, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v", filepath.Base(program), err)
	}
	return packed
}

// Archive replaces a file by its compressed form, and returns the new path.
func Archive(t testing.TB, path, suffix string) string {
	t.Helper()
	WriteFile(t, path+suffix, Compress(t, suffix, ReadFile(t, path)))
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	return path + suffix
}
