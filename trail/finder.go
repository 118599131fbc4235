package trail

import "bytes"

const (
	// finderStride is how far ahead a Finder looks: no further than the walk has had fetched.
	finderStride = prefetchDistance - 512
	// finderSample is how much of the first file decides which byte of the needle is the rarest.
	finderSample = 256 << 10
)

// Finder tells whether records contain some bytes. A search of each short
// record would be mostly overhead, so it searches the file ahead and
// remembers the stretch in which there is nothing. It belongs to one goroutine.
type Finder struct {
	needle []byte
	rare   int // the place in needle of the byte to look for

	file *File
	// No match starts from clearFrom up to clearTo.
	clearFrom, clearTo int64
}

// NewFinder returns a finder for a needle that is not empty.
func NewFinder(needle []byte) *Finder { return &Finder{needle: needle} }

// In reports whether the record's data contains the needle.
func (f *Finder) In(rec *Record) bool {
	if rec.file == f.file && f.clearFrom <= rec.RBA && rec.End().RBA <= f.clearTo {
		return false
	}
	return f.search(rec)
}

func (f *Finder) search(rec *Record) bool {
	if f.file == nil {
		f.rare = rarest(f.needle, rec.file.Bytes(rec.RBA, finderSample))
	}
	if rec.file != f.file {
		f.file, f.clearFrom, f.clearTo = rec.file, 0, 0
	}
	// Not in reverse, where it would search the same stretch for every record.
	if end := rec.End().RBA; end > f.clearTo {
		f.clearFrom, f.clearTo = rec.RBA, rec.RBA+int64(f.clearLength(f.file.Bytes(rec.RBA, finderStride)))
		if end <= f.clearTo {
			return false
		}
	}
	return bytes.Contains(rec.Data(), f.needle)
}

// clearLength returns a length of b in which no match starts.
func (f *Finder) clearLength(b []byte) int {
	last := len(b) - len(f.needle)
	for at := 0; at <= last; at++ {
		skip := bytes.IndexByte(b[at+f.rare:last+f.rare+1], f.needle[f.rare])
		if skip < 0 {
			break
		}
		at += skip
		if b[at] == f.needle[0] && bytes.HasPrefix(b[at:], f.needle) {
			return at
		}
	}
	return max(last+1, 0)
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
