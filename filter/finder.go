package filter

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"logdump/trail"
	"logdump/trail/charset"
)

// needle is a run of pieces, each of which has one or more spellings.
type needle [][][]byte

// newNeedle returns text as a character set stores it, or nil if it cannot.
func newNeedle(text string, set *charset.Charset, ignoreCase bool) needle {
	if set == charset.UTF8 && !utf8.ValidString(text) {
		return needle{{[]byte(text)}} // from a terminal that is not in UTF-8
	}
	pieces := []string{text}
	if ignoreCase {
		pieces = strings.Split(text, "")
	}
	n := make(needle, len(pieces))
	for i, piece := range pieces {
		cases := []string{piece}
		if ignoreCase {
			cases = slices.Compact(slices.Sorted(slices.Values([]string{piece, strings.ToUpper(piece), strings.ToLower(piece)})))
		}
		for _, spelling := range cases {
			if spelt, ok := set.Encode(spelling); ok {
				n[i] = append(n[i], spelt)
			}
		}
		if n[i] == nil {
			return nil
		}
	}
	return n
}

func (n needle) startsAt(b []byte) bool {
	for _, spellings := range n {
		i := slices.IndexFunc(spellings, func(spelt []byte) bool { return bytes.HasPrefix(b, spelt) })
		if i < 0 {
			return false
		}
		b = b[len(spellings[i]):]
	}
	return true
}

const (
	// finderStride is how far ahead a finder looks.
	finderStride = 32 << 10
	// finderSample is how much of the first file decides which byte of the needle is the rarest.
	finderSample = 64 << 10
)

// finder tells whether records contain a needle. A search of each short record
// would be mostly overhead, so it searches the file ahead and remembers the
// stretch in which there is nothing. It belongs to one goroutine.
type finder struct {
	needle needle
	within *Offsets
	exact  []byte    // the needle, if it has only one spelling
	rare   int       // the place in exact of the byte to look for
	starts [256]bool // otherwise the bytes that it can start with

	file *trail.File
	// No match lies wholly between clearFrom and clearTo.
	clearFrom, clearTo int64
}

func newFinder(n needle, within *Offsets) *finder {
	f := &finder{needle: n, within: within}
	if len(n) == 1 && len(n[0]) == 1 {
		f.exact = n[0][0]
	}
	for _, spelt := range n[0] {
		f.starts[spelt[0]] = true
	}
	return f
}

func (f *finder) sameAs(other *finder) bool { return reflect.DeepEqual(f.needle, other.needle) }

// in reports whether the record's data contains the needle.
func (f *finder) in(rec *trail.Record) bool {
	if rec.End().RBA <= f.clearTo && f.clearFrom <= rec.RBA && rec.File() == f.file {
		return false
	}
	return f.search(rec)
}

func (f *finder) search(rec *trail.Record) bool {
	if f.exact == nil || f.within != nil {
		return f.contains(f.within.of(rec.Data()))
	}
	if f.file == nil {
		f.rare = rarest(f.exact, rec.File().Bytes(rec.RBA, finderSample))
	}
	// Not in reverse, where it would search the same stretch for every record.
	if end := rec.End().RBA; end > f.clearTo || rec.File() != f.file {
		f.file = rec.File()
		f.clearFrom, f.clearTo = rec.RBA, rec.RBA+int64(f.clearLength(f.file.Bytes(rec.RBA, finderStride)))
		if end <= f.clearTo {
			return false
		}
	}
	return bytes.Contains(rec.Data(), f.exact)
}

func (f *finder) contains(data []byte) bool {
	if f.exact != nil {
		return bytes.Contains(data, f.exact)
	}
	for i, b := range data {
		if f.starts[b] && f.needle.startsAt(data[i:]) {
			return true
		}
	}
	return false
}

// clearLength returns a length of b that holds no match.
func (f *finder) clearLength(b []byte) int {
	last := len(b) - len(f.exact)
	for at := 0; at <= last; at++ {
		skip := bytes.IndexByte(b[at+f.rare:last+f.rare+1], f.exact[f.rare])
		if skip < 0 {
			break
		}
		if at += skip; b[at] == f.exact[0] && bytes.HasPrefix(b[at:], f.exact) {
			return at
		}
	}
	return len(b)
}

func rarest(needle, sample []byte) (place int) {
	var counts [256]int
	for _, b := range sample {
		counts[b]++
	}
	for i, b := range needle {
		if counts[b] < counts[needle[place]] {
			place = i
		}
	}
	return place
}
