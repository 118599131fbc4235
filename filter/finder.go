package filter

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"logdump/trail"
	"logdump/trail/charset"
)

// needle is what is sought: a run of pieces, each of which has one or more spellings. The whole
// text is one piece, unless case is ignored: then each character is one, spelt in either case.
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
pieces:
	for _, spellings := range n {
		for _, spelt := range spellings {
			if len(b) > 0 && b[0] == spelt[0] && bytes.HasPrefix(b, spelt) {
				b = b[len(spelt):]
				continue pieces
			}
		}
		return false
	}
	return true
}

// rarest returns the offset in the needle whose bytes occur least in a sample, and those bytes: one for each spelling.
func (n needle) rarest(sample []byte) (place int, candidates []byte) {
	var counts [256]int
	for _, b := range sample {
		counts[b]++
	}
	least, start := len(sample)+1, 0
	for _, spellings := range n {
		shortest := len(slices.MinFunc(spellings, func(a, b []byte) int { return len(a) - len(b) }))
		for i := range shortest {
			var here []byte
			count := 0
			for _, spelt := range spellings {
				if !slices.Contains(here, spelt[i]) {
					here = append(here, spelt[i])
					count += counts[spelt[i]]
				}
			}
			if count < least {
				least = count
				place, candidates = start+i, here
			}
		}
		if slices.ContainsFunc(spellings, func(spelt []byte) bool { return len(spelt) > shortest }) {
			break // what follows has no fixed place
		}
		start += shortest
	}
	return place, candidates
}

const (
	// finderStride is how far ahead a finder looks.
	finderStride = 8 << 10
	// finderSample is how much of the first file decides which byte of the needle is the rarest.
	finderSample = 64 << 10
)

// finder tells whether records contain a needle. A search of each short record
// would be mostly overhead, so it searches the file ahead and remembers the
// stretch in which there is nothing. It belongs to one goroutine.
type finder struct {
	needle needle
	within *Offsets
	// A match has one of the candidates at the offset place, so those are sought first.
	place      int
	candidates []byte

	file *trail.File
	// No match lies wholly between clearFrom and clearTo.
	clearFrom, clearTo int64
}

// in reports whether the record's data contains the needle.
func (f *finder) in(rec *trail.Record) bool {
	if rec.End().RBA <= f.clearTo && f.clearFrom <= rec.RBA && rec.File() == f.file {
		return false
	}
	return f.search(rec)
}

func (f *finder) search(rec *trail.Record) bool {
	if f.file == nil {
		f.place, f.candidates = f.needle.rarest(rec.File().Bytes(rec.RBA, finderSample))
	}
	// Look ahead only from beyond clearTo. In reverse, that would search the same stretch for every record.
	if end := rec.End().RBA; end > f.clearTo || rec.File() != f.file {
		f.file = rec.File()
		f.clearFrom, f.clearTo = rec.RBA, rec.RBA+int64(f.index(f.file.Bytes(rec.RBA, finderStride)))
		if end <= f.clearTo {
			return false
		}
	}
	data := f.within.of(rec.Data())
	return f.index(data) < len(data)
}

// index returns where the first match in b starts, or the length of b.
func (f *finder) index(b []byte) int {
	first := len(b)
	for _, candidate := range f.candidates {
		for at, end := f.place, min(first+f.place, len(b)); at < end; at++ {
			skip := bytes.IndexByte(b[at:end], candidate)
			if skip < 0 {
				break
			}
			at += skip
			if f.needle.startsAt(b[at-f.place:]) {
				first = at - f.place
				break
			}
		}
	}
	return first
}
