package trail

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	prefixLength = 2
	shortDigits  = 6
	longDigits   = 9
	shortSeqnos  = 1_000_000
	longSeqnos   = 1_000_000_000
)

// member is a file of a trail, known by its name.
type member struct {
	path   string
	seqno  int
	digits int // 0 for a name outside any series
}

func memberOf(path string) member {
	base := filepath.Base(path)
	digits := len(base) - prefixLength
	if digits != shortDigits && digits != longDigits || strings.Trim(base[prefixLength:], "0123456789") != "" {
		return member{path: path}
	}
	seqno, _ := strconv.Atoi(base[prefixLength:])
	return member{path, seqno, digits}
}

// SeqnoOf returns the sequence number in a trail file's name, if it has one.
func SeqnoOf(path string) (int, bool) {
	m := memberOf(path)
	return m.seqno, m.digits > 0
}

// NextPath returns the name of the file that follows path in its series.
func NextPath(path string) (string, bool) {
	m := memberOf(path)
	if m.digits == 0 {
		return "", false
	}
	next := m.successor()
	// An upgrade to 12.2 can lengthen the names in the middle of a series.
	if long := fmt.Sprintf("%s%09d", m.prefix(), m.seqno+1); !exists(next.path) && exists(long) {
		return long, true
	}
	return next.path, true
}

// prefix returns the path without its sequence number.
func (m member) prefix() string { return m.path[:len(m.path)-m.digits] }

func (m member) successor() member {
	m.seqno = (m.seqno + 1) % m.seqnos()
	m.path = fmt.Sprintf("%s%0*d", m.prefix(), m.digits, m.seqno)
	return m
}

func (m member) seqnos() int {
	if m.digits == shortDigits {
		return shortSeqnos
	}
	return longSeqnos
}

// missingBefore returns how many sequence numbers lie between m and a later file.
func (m member) missingBefore(later member) int {
	if later.seqno > m.seqno {
		return later.seqno - m.seqno - 1
	}
	return later.seqno + m.seqnos() - m.seqno - 1
}

// gap describes the files missing between m and a later file, or returns nil.
func (m member) gap(later member) *Damage {
	missing := m.missingBefore(later)
	if missing == 0 {
		return nil
	}
	first := m.successor()
	cause := "the file is missing"
	if missing > 1 {
		cause = fmt.Sprintf("this file and the next %d are missing", missing-1)
	}
	if exists(first.path + ".gz") {
		cause += "; unpack " + filepath.Base(first.path) + ".gz"
	}
	return &Damage{Kind: MissingFile, Path: first.path, Position: Position{Seqno: first.seqno}, Cause: cause, Previous: NoRBA, Next: NoRBA}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
