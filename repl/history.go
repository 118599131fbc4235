package repl

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"logdump/internal/osfile"
	"logdump/trail/text"
)

const historyLines = 1000

// historyFile keeps typed lines between runs. It is used in place of readline's own file, which
// all could read, as filters hold customer data. With no path it does nothing.
type historyFile struct{ path string }

// load returns the file's lines. Once there are twice historyLines, it cuts the file back to the newest.
func (h historyFile) load() (kept []string, err error) {
	file, err := os.Open(h.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	lines := text.NewLines(file)
	for {
		line, err := lines.Next()
		if err == io.EOF {
			break
		}
		if err != nil {
			return nil, err
		}
		kept = append(kept, line)
	}
	if len(kept) <= 2*historyLines {
		return kept, nil
	}
	kept = kept[len(kept)-historyLines:]
	return kept, h.rewrite(kept)
}

// add appends at once, so that sessions side by side keep each other's lines.
func (h historyFile) add(lines ...string) error {
	if h.path == "" || len(lines) == 0 {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(h.path), 0o700); err != nil {
		return err
	}
	file, err := osfile.Append(h.path)
	if err != nil {
		return err
	}
	err = osfile.MakePrivate(file) // it may have been made by hand
	if err == nil {
		_, err = file.WriteString(strings.Join(lines, "\n") + "\n")
	}
	return errors.Join(err, file.Close())
}

// rewrite replaces the file's lines. It truncates only a regular file, as people switch the history off with a link to /dev/null.
func (h historyFile) rewrite(lines []string) error {
	if info, err := os.Stat(h.path); err == nil && info.Mode().IsRegular() {
		if err := os.Truncate(h.path, 0); err != nil {
			return err
		}
	}
	return h.add(lines...)
}
