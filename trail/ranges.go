package trail

import (
	"os"
	"slices"

	"logdump/trail/format"
	"logdump/trail/internal/frame"
	"logdump/trail/internal/source"
)

// headroom is kept free before a range's records, for those that the last chunk left over.
const headroom = 128

// byteRange is a stretch of one file, which a worker frames from a guessed
// record start. Nothing in it counts until the stitcher's own walk arrives there.
type byteRange struct {
	source   *source.Source // nil once the files that were planned have run out
	seqno    int
	from, to int64
	// mark is the chunk to read again, or nil.
	mark       *Mark
	isLastMark bool

	buffer   []Record // headroom, then the records
	next     int      // the first in buffer that the stitcher has not passed
	metadata []int    // the places in buffer of the metadata records
	ahead    frame.Prefetcher
	// isDense says that the last range had short records. The processor prefetches those by itself.
	isDense bool
}

// frame finds a run of good records that start in the range.
func (b *byteRange) frame() {
	const shortRecord = 256 // four cache lines
	// Growing step by step would cost a short scan more than its records do.
	b.buffer = slices.Grow(b.buffer[:0], headroom+int(b.to-b.from)/shortRecord)
	b.clear()
	for at := b.from; at < b.to; {
		start, order := frame.Guess(b.source.Data, at, b.to)
		b.clear()
		at = b.frameFrom(start, order)
		// A run that breaks off sooner may be a value that looks like records, so the search goes on.
		if at-b.from > frame.MaxRecord {
			break
		}
	}
	b.isDense = int64(len(b.buffer)-headroom)*shortRecord > b.to-b.from
}

func (b *byteRange) clear() {
	b.buffer = slices.Grow(b.buffer[:0], headroom)[:headroom]
	b.next = headroom
	b.metadata = b.metadata[:0]
}

func (b *byteRange) frameFrom(at int64, order format.ByteOrder) (end int64) {
	b.ahead = frame.Prefetcher{}
	for {
		b.buffer = slices.Grow(b.buffer, 1)
		n, end := b.fill(b.buffer[len(b.buffer):cap(b.buffer)], at, order)
		b.buffer = b.buffer[:len(b.buffer)+n]
		if len(b.buffer) < cap(b.buffer) {
			return end
		}
		at = end
	}
}

// fill frames records into the free end of the buffer. It returns how many, and where the last one ends.
func (b *byteRange) fill(records []Record, at int64, order format.ByteOrder) (n int, end int64) {
	data := b.source.Data
	for ; n < len(records) && at < b.to; n++ {
		if !b.isDense {
			b.ahead.KeepAhead(data, at)
		}
		rec, rest := &records[n], data[at:len(data):len(data)]
		rec.Position = Position{b.seqno, at}
		shape := rec.frame.Decode(rest, order)
		if shape == frame.Bad {
			break
		}
		rec.readFields((*recordStart)(rest), shape, order)
		at += int64(rec.frame.Length)
		if rec.Type == Metadata {
			b.metadata = append(b.metadata, len(b.buffer)+n)
		}
	}
	return n, at
}

// hasRecordAt reports whether one of the records starts at p. Positions are asked for in order.
func (b *byteRange) hasRecordAt(p Position) bool {
	if p.Seqno != b.seqno {
		return false
	}
	for b.next < len(b.buffer) && b.buffer[b.next].RBA < p.RBA {
		b.next++
	}
	return b.next < len(b.buffer) && b.buffer[b.next].RBA == p.RBA
}

// fits reports whether the range's records hold for f, which may be another look at the file than the planner's.
func (b *byteRange) fits(f *File) bool {
	last := &b.buffer[len(b.buffer)-1]
	if last.order != f.order || last.End().RBA > f.Size() {
		return false
	}
	return b.source == f.source || os.SameFile(b.source.Info, f.source.Info)
}
