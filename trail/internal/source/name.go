package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"logdump/internal/osfile"
	"logdump/trail/format"
)

const (
	oraclePrefix = 2 // the length of the prefixes that GoldenGate itself allows
	shortDigits  = 6
	longDigits   = 9
	shortSeqnos  = 1_000_000 // how many numbers six digits have
	longSeqnos   = 1_000_000_000
)

// Member is a file of a trail, known by its name, which may end as aa000000012.gz does.
type Member struct {
	Path   string
	Seqno  int
	digits int // 0 for a name outside any series
}

// MemberAt returns the file at path as a member of its series. Where the name alone
// does not say where the prefix ends, as in ext1000012 or copy20260302, the header does.
func MemberAt(path string) Member {
	if m, certain := byName(path); certain {
		return m
	}
	if seqno, ok := headerSeqno(path); ok {
		for _, digits := range [...]int{longDigits, shortDigits} {
			if m := withDigits(path, digits); m.Numbered() && m.Seqno == seqno {
				return m
			}
		}
	}
	return Member{Path: path}
}

func headerSeqno(path string) (int, bool) {
	h, _ := ReadHeader(path)
	seqno, ok := h.Field(format.KeySeqno).Number()
	return max(int(seqno), 0), ok
}

// byName reports whether the name alone tells if it has a sequence number, and which.
func byName(path string) (m Member, certain bool) {
	base := filepath.Base(PlainName(path))
	m = withDigits(path, len(base)-oraclePrefix)
	if m.Numbered() {
		return m, true
	}
	digits := len(base) - len(strings.TrimRight(base, "0123456789"))
	m = withDigits(path, digits)
	// Nine digits that do not start with zeros may be six, after a prefix such as ext001.
	return m, digits < shortDigits || m.Numbered() && m.Seqno < shortSeqnos
}

// withDigits takes that many characters at the end of the name for the sequence number, if they can be one.
func withDigits(path string, digits int) Member {
	plain := PlainName(path)
	if digits != shortDigits && digits != longDigits || len(filepath.Base(plain)) <= digits {
		return Member{Path: path}
	}
	seqno, err := strconv.ParseUint(plain[len(plain)-digits:], 10, 32)
	if err != nil {
		return Member{Path: path}
	}
	return Member{path, int(seqno), digits}
}

// Numbered reports whether the name has a sequence number.
func (m Member) Numbered() bool { return m.digits > 0 }

// Prefix returns the path without its sequence number.
func (m Member) Prefix() string {
	if !m.Numbered() {
		return m.Path
	}
	plain := PlainName(m.Path)
	return plain[:len(plain)-m.digits]
}

// Next returns the file that follows m in its series, which may not exist.
func (m Member) Next() Member {
	next, exists := m.successor().onDisk()
	if exists {
		return next
	}
	// An upgrade to 12.2 can lengthen the names in the middle of a series.
	long := Member{fmt.Sprintf("%s%09d", m.Prefix(), m.Seqno+1), m.Seqno + 1, longDigits}
	if long, exists := long.onDisk(); exists {
		return long
	}
	return next
}

// onDisk returns the file in the form in which it exists, plain or compressed.
func (m Member) onDisk() (_ Member, exists bool) {
	m.Path, _, _ = Locate(m.Path) // one that cannot be read still exists
	_, err := os.Lstat(m.Path)
	return m, err == nil
}

func (m Member) successor() Member {
	m.Seqno = (m.Seqno + 1) % m.seqnos()
	m.Path = fmt.Sprintf("%s%0*d", m.Prefix(), m.digits, m.Seqno)
	return m
}

func (m Member) seqnos() int {
	if m.digits == shortDigits {
		return shortSeqnos
	}
	return longSeqnos
}

// MissingBefore returns the first of the files that are missing between m and a later one, and their number.
func (m Member) MissingBefore(later Member) (first Member, missing int) {
	missing = later.Seqno - m.Seqno - 1
	if later.Seqno <= m.Seqno {
		missing += m.seqnos()
	}
	if missing > 0 {
		first = m.successor()
	}
	return first, missing
}

// Strays looks for files that the series leaves out because of their names: a later one, such as
// aa000013.part, and another form of m that may hold more than m does, such as aa000012.gz or aa000000012.
func (m Member) Strays() (hasLater, hasLonger bool) {
	if !m.Numbered() {
		return false, false
	}
	dir, own := filepath.Split(PlainName(m.Path))
	names, _ := namesIn(dir)                       // the series was just found there
	sizeWithOtherDigits := func(seqno int) int64 { // which a wildcard may leave out
		return Shared.Size(fmt.Sprintf("%s%0*d", m.Prefix(), shortDigits+longDigits-m.digits, seqno))
	}
	hasLater = sizeWithOtherDigits(m.Seqno+1) > 0
	hasLonger = sizeWithOtherDigits(m.Seqno) > Shared.Size(m.Path)
	for _, name := range names {
		if len(name) <= len(own) || name[len(own)] != '.' || dir+name == m.Path {
			continue
		}
		other := withDigits(name[:len(own)], m.digits)
		if !other.Numbered() || !strings.HasPrefix(own, other.Prefix()) {
			continue
		}
		hasLater = hasLater || other.Seqno > m.Seqno
		if other.Seqno == m.Seqno {
			peek(dir+name, func(file *os.File, onDisk int64) {
				size, isStated := likelySize(file, onDisk)
				hasLonger = hasLonger || !isStated || size > Shared.Size(m.Path)
			})
		}
	}
	return hasLater, hasLonger
}

// namesIn lists a folder in no order, which is quicker than os.ReadDir.
func namesIn(folder string) ([]string, error) {
	dir, err := os.Open(folder)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }() // it was only read
	return dir.Readdirnames(0)
}

// InSeries reports whether path is named like a file of a series that exists.
func InSeries(path string) bool {
	absolute, _ := filepath.Abs(path) // with no working directory there is no series either
	m := MemberAt(absolute)
	if !m.Numbered() {
		return false
	}
	files, _ := withPrefix(m.Prefix())
	return isTrailSeries(files)
}

// suffixes are what compressors add to a name. Where a file is there in
// several forms the first counts, so the plain and the readable ones lead.
var suffixes = []string{"", ".gz", ".zst", ".bz2", ".gzip", ".zstd", ".GZ", ".xz", ".Z", ".z", ".lzma", ".lz", ".lzo", ".lz4", ".br", ".zip", ".7z"}

// Suffix returns what a compressor has added to the name, as ".gz", or "".
func Suffix(path string) string { return path[len(path)-len(suffixes[rank(path)]):] }

// PlainName returns path without its Suffix.
func PlainName(path string) string { return path[:len(path)-len(Suffix(path))] }

// rank orders the forms of one file. The lowest is the one to read.
func rank(path string) int {
	extension := filepath.Ext(path)
	if extension == "" {
		return 0
	}
	return max(slices.IndexFunc(suffixes, func(suffix string) bool { return strings.EqualFold(suffix, extension) }), 0)
}

// Locate returns path or, if there is no such file, the form in which it is
// on disk, since a file can be archived or restored at any time.
func Locate(path string) (string, fs.FileInfo, error) {
	info, err := statRegular(path)
	if errors.Is(err, fs.ErrNotExist) {
		for _, suffix := range suffixes {
			other := PlainName(path) + suffix
			if info, err := statRegular(other); err == nil {
				return other, info, nil
			}
		}
	}
	return path, info, err
}

// statRegular comes before opening, which would block on a named pipe.
func statRegular(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, osfile.Cause(err)
	case info.IsDir():
		return nil, errors.New("not a trail but a directory")
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file; copy it into one first")
	}
	return info, nil
}
