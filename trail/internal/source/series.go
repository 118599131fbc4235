package source

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"logdump/internal/osfile"
)

// Series is one file, or consecutive files of a series, oldest first.
type Series struct {
	Files   []Member
	pattern string // that a new file's name must match to join; "" if none can
}

// IsOneFile reports whether it is a single file that no other can join.
func (s *Series) IsOneFile() bool { return s.pattern == "" && len(s.Files) == 1 }

// IsWhole reports whether it has every file that belongs to it.
func (s *Series) IsWhole() bool { return s.pattern == "*" || !s.Files[0].Numbered() }

// Newest returns the last file.
func (s *Series) Newest() Member { return s.Files[len(s.Files)-1] }

// Clone returns a series that grows on its own.
func (s *Series) Clone() Series { return Series{slices.Clip(s.Files), s.pattern} }

// Name returns the absolute path of the file, or of the series with its wildcard.
func (s *Series) Name() string {
	first := s.Files[0]
	switch {
	case s.IsOneFile():
		return first.Path
	case s.pattern == "" || s.pattern == "*":
		return first.Prefix() + "*"
	}
	return filepath.Join(filepath.Dir(first.Path), s.pattern)
}

// Offset returns how many files after the first one seqno comes, also where six digits have wrapped.
func (s *Series) Offset(seqno int) int {
	first := s.Files[0]
	offset := seqno - first.Seqno
	switch {
	case first.digits != shortDigits || seqno >= shortSeqnos: // it cannot have wrapped
	case offset < -shortSeqnos/2:
		offset += shortSeqnos
	case offset > shortSeqnos/2 && s.Newest().digits == shortDigits:
		offset -= shortSeqnos
	}
	return offset
}

func (s *Series) search(seqno int) (int, bool) {
	return slices.BinarySearchFunc(s.Files, s.Offset(seqno), func(m Member, offset int) int { return cmp.Compare(s.Offset(m.Seqno), offset) })
}

// Place returns the index in Files of that sequence number.
func (s *Series) Place(seqno int) (int, error) {
	i, ok := s.search(seqno)
	if !ok && i == len(s.Files) {
		if err := s.Refresh(); err != nil {
			return 0, err
		}
		i, ok = s.search(seqno)
	}
	if !ok {
		return 0, fmt.Errorf("%s has no file with sequence number %d", s.Name(), seqno)
	}
	return i, nil
}

// Refresh adds the files that have been written since the last look.
func (s *Series) Refresh() error {
	if s.pattern == "" {
		return nil
	}
	files, err := s.onDisk()
	s.extend(files)
	return err
}

// CatchUp adds the files of a clone, up to that sequence number.
func (s *Series) CatchUp(clone Series, seqno int) {
	if i, ok := clone.search(seqno); ok {
		s.extend(clone.Files[:i+1])
	}
}

// Has reports whether a file is part of the series, without a look at the disk. A whole series also has the files yet to be written.
func (s *Series) Has(seqno int) bool {
	i, ok := s.search(seqno)
	return ok || i == len(s.Files) && s.IsWhole()
}

func (s *Series) extend(onDisk []Member) {
	newest := s.Offset(s.Newest().Seqno)
	for _, m := range onDisk {
		if s.Offset(m.Seqno) <= newest {
			continue
		}
		if !matches(s.pattern, m.Path) {
			break
		}
		s.Files = append(s.Files, m)
	}
}

// Whole returns the series with all its other files on disk.
func (s *Series) Whole() (Series, error) {
	files, err := s.onDisk()
	if err != nil {
		return Series{}, err
	}
	older := slices.DeleteFunc(slices.Clone(files), func(m Member) bool { return s.Offset(m.Seqno) >= 0 })
	whole := Series{append(older, s.Files...), "*"}
	whole.extend(files)
	return whole, nil
}

// WouldTakeIn reports whether a new file of that name would belong to the series.
func (s *Series) WouldTakeIn(m Member) bool {
	newest, _ := s.Newest().onDisk()
	if !m.Numbered() || !osfile.Same(filepath.Dir(m.Path), filepath.Dir(newest.Path)) {
		return false
	}
	ours, theirs := filepath.Base(newest.Prefix()), filepath.Base(m.Prefix())
	return ours == theirs || strings.EqualFold(ours, theirs) && osfile.IgnoresCase(newest.Path)
}

// onDisk lists all the files of the series, oldest first.
func (s *Series) onDisk() ([]Member, error) {
	newest := s.Newest()
	if !newest.Numbered() {
		return nil, nil
	}
	files, err := withPrefix(newest.Prefix())
	if err != nil {
		return nil, fmt.Errorf("cannot look for the other files of the series: %w", err)
	}
	if ordered, err := inSequence(slices.Clone(files)); err == nil {
		return ordered, nil
	}
	// Names of both lengths share numbers, so they are two series.
	return inSequence(slices.DeleteFunc(files, func(m Member) bool { return m.digits != newest.digits }))
}

// withPrefix returns the files on disk with that prefix, in no particular order.
func withPrefix(prefix string) ([]Member, error) {
	dir, base := filepath.Split(prefix)
	if base == "" {
		return nil, nil
	}
	names, err := namesIn(dir)
	files := make([]Member, 0, len(names))
	for _, name := range names {
		if len(name) < len(base) || !strings.EqualFold(name[:len(base)], base) {
			continue
		}
		m, certain := byName(dir + name)
		if !certain {
			m = withDigits(m.Path, len(PlainName(name))-len(base))
		}
		if !m.Numbered() || len(m.Prefix()) != len(prefix) {
			continue
		}
		if m.Prefix() == prefix || osfile.IgnoresCase(m.Path) {
			files = append(files, m)
		}
	}
	return files, err
}

// inSequence sorts the files of one series from oldest to newest. Of a file in several forms it keeps one.
func inSequence(files []Member) ([]Member, error) {
	slices.SortFunc(files, func(a, b Member) int {
		if a.Seqno != b.Seqno {
			return cmp.Compare(a.Seqno, b.Seqno)
		}
		return cmp.Or(cmp.Compare(a.digits, b.digits), cmp.Compare(rank(a.Path), rank(b.Path)), cmp.Compare(a.Path, b.Path))
	})
	files = slices.CompactFunc(files, func(a, b Member) bool {
		return a.Seqno == b.Seqno && (PlainName(a.Path) == PlainName(b.Path) || osfile.Same(a.Path, b.Path))
	})
	oldest := 0
	for i := 1; i < len(files); i++ {
		a, b := files[i-1], files[i]
		if a.Seqno == b.Seqno {
			return nil, fmt.Errorf("%s and %s have the same sequence number; choose with a wildcard such as %s??????",
				a.Path, filepath.Base(b.Path), a.Prefix())
		}
		if b.digits == shortDigits && b.Seqno-a.Seqno > shortSeqnos/2 {
			oldest = i // six digits wrap from 999999 to 0
		}
	}
	return slices.Concat(files[oldest:], files[:oldest]), nil
}
