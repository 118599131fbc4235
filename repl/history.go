package repl

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"logdump/trail/text"
)

const historyLines = 1000

// historyFile keeps typed lines between runs. Filters hold customer data, and
// readline would make its own file readable by all. With no path it does nothing.
type historyFile struct{ path string }

func (h historyFile) load() (kept []string, err error) {
	file, err := os.Open(h.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	lines := text.NewLines(file)
	for line, err := lines.Next(); err != io.EOF; line, err = lines.Next() {
		if err != nil {
			return nil, cmp.Or(err, file.Close())
		}
		kept = append(kept, line)
	}
	if err := file.Close(); err != nil || len(kept) <= 2*historyLines {
		return kept, err
	}
	kept = kept[len(kept)-historyLines:]
	return kept, h.rewrite(kept)
}

// add appends at once, so that sessions side by side keep each other's lines.
func (h historyFile) add(line string) error { return h.write(os.O_APPEND, []string{line}) }

func (h historyFile) rewrite(lines []string) error { return h.write(os.O_TRUNC, lines) }

func (h historyFile) write(flag int, lines []string) error {
	if h.path == "" {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(h.path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_CREATE|flag, 0o600)
	if err != nil {
		return err
	}
	// It may have been made by hand. A link to /dev/null, which switches history off, is left alone.
	if info, statErr := file.Stat(); statErr == nil && info.Mode().IsRegular() && info.Mode()&0o077 != 0 {
		err = file.Chmod(0o600)
	}
	if err == nil && len(lines) > 0 {
		_, err = file.WriteString(strings.Join(lines, "\n") + "\n")
	}
	return cmp.Or(err, file.Close())
}
