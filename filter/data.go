package filter

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/encoding/charmap"

	"logdump/trail"
	"logdump/trail/text"
)

// Offsets limits a search to those bytes of the data, both included.
type Offsets struct{ First, Last int }

type holds func(*trail.Record) bool

func (o *Offsets) limit(found func(data []byte) bool) holds {
	return func(rec *trail.Record) bool {
		data := rec.Data()
		if o != nil {
			data = data[min(o.First, len(data)):min(o.Last+1, len(data))]
		}
		return found(data)
	}
}

func (o *Offsets) String() string {
	if o == nil {
		return ""
	}
	return fmt.Sprintf(", Col %d:%d", o.First, o.Last)
}

// Bytes holds when the data contains those bytes.
func Bytes(needle []byte, within *Offsets) Criterion {
	c := search(Hex, func() holds { return within.limit(func(data []byte) bool { return bytes.Contains(data, needle) }) })
	if within == nil {
		c.compile = func(m *Matcher) test {
			finder := trail.NewFinder(needle)
			return func(rec *trail.Record) verdict { return m.searched(rec, finder.In(rec)) }
		}
	}
	c.Text, c.Bytes = fmt.Sprintf("(%2d)%s", len(needle), within), needle
	return c
}

// Integer holds when the data contains n as a big-endian integer. The kind is
// Int16, Int32 or Int64.
func Integer(kind Kind, n int64) (Criterion, error) {
	size := map[Kind]int{Int16: 2, Int32: 4, Int64: 8}[kind]
	if bits := 8 * size; size < 8 && (n < -1<<(bits-1) || n >= 1<<bits) {
		return Criterion{}, fmt.Errorf("%d does not fit in %d bits", n, bits)
	}
	c := Bytes(binary.BigEndian.AppendUint64(nil, uint64(n))[8-size:], nil)
	c.Kind, c.Text, c.Bytes = kind, fmt.Sprint(n), nil
	return c, nil
}

// TextSearch describes a search of the data for text.
type TextSearch struct {
	Text       string
	IgnoreCase bool
	EBCDIC     bool
	Within     *Offsets
}

// Criterion returns the search as a criterion.
func (s TextSearch) Criterion() (Criterion, error) {
	needle, toRune := []byte(s.Text), func(b byte) rune { return rune(b) }
	if s.EBCDIC {
		var err error
		if needle, err = charmap.CodePage037.NewEncoder().Bytes(needle); err != nil {
			return Criterion{}, fmt.Errorf("%q cannot be written in EBCDIC", s.Text)
		}
		toRune = charmap.CodePage037.DecodeByte
	}
	c := Bytes(needle, s.Within)
	switch {
	case !s.IgnoreCase:
	case s.EBCDIC || text.IsPlain(s.Text):
		c = search(String, func() holds { return s.Within.limit(foldedSearch(needle, toRune)) })
	default:
		folded := regexp.MustCompile("(?i)" + regexp.QuoteMeta(strings.ToValidUTF8(s.Text, "\ufffd")))
		c = search(String, func() holds { return s.Within.limit(folded.Match) })
	}
	c.Kind, c.Text, c.Bytes = String, fmt.Sprintf("%q%s", s.Text, s.Within), nil
	if s.IgnoreCase {
		c.Text += ", in any case"
	}
	return c, nil
}

// foldedSearch ignores the case of ASCII letters, many times faster than a regular expression.
func foldedSearch(needle []byte, toRune func(byte) rune) func([]byte) bool {
	var lower [256]byte
	for b := range lower {
		r := toRune(byte(b))
		if r <= unicode.MaxASCII {
			r = unicode.ToLower(r)
		}
		lower[b] = byte(r)
	}
	fold := func(dst, src []byte) []byte {
		dst = append(dst[:0], src...)
		for i, b := range dst {
			dst[i] = lower[b]
		}
		return dst
	}
	needle = fold(nil, needle)
	var buffer []byte
	return func(data []byte) bool {
		buffer = fold(buffer, data)
		return bytes.Contains(buffer, needle)
	}
}

func search(kind Kind, newFinder func() holds) Criterion {
	return Criterion{Kind: kind, compile: func(m *Matcher) test {
		found := newFinder()
		return func(rec *trail.Record) verdict { return m.searched(rec, found(rec)) }
	}}
}

// searched judges a search of the data. In cipher text, neither outcome means anything.
func (m *Matcher) searched(rec *trail.Record, found bool) verdict {
	if rec.File().SeemsEncrypted() && rec.Type.IsChange() {
		return m.doubts("the data seems to be encrypted")
	}
	return verdictOf(found)
}
