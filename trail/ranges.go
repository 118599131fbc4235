package trail

import (
	"context"
	"os"
	"slices"

	"logdump/trail/internal/frame"
	"logdump/trail/internal/series"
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
	mark     *Mark // the chunk to read again, or nil

	buffer   []Record // headroom, then the records
	next     int      // the first in buffer that the stitcher has not passed
	metadata []int    // the places of such records in buffer
	ahead    prefetcher
}

// prefetcher reads a byte of each cache line ahead of a walk. A record's place is known
// only from the one before it, so the processor would otherwise wait for memory at each.
type prefetcher struct {
	reached int64
	sum     byte // keeps the compiler from dropping the loads
}

const prefetchDistance, prefetchBlock = 8 << 10, 512

func (p *prefetcher) keepAhead(data []byte, at int64) {
	if p.reached < at+prefetchDistance {
		p.fetch(data, at)
	}
}

func (p *prefetcher) fetch(data []byte, at int64) {
	next, sum := max(p.reached, at), p.sum
	for ; next < at+prefetchDistance && next+prefetchBlock <= int64(len(data)); next += prefetchBlock {
		b := (*[prefetchBlock]byte)(data[next:])
		sum ^= b[0] ^ b[64] ^ b[128] ^ b[192] ^ b[256] ^ b[320] ^ b[384] ^ b[448]
	}
	p.reached, p.sum = next, sum
}

// frame finds a run of good records that start in the range.
func (b *byteRange) frame() {
	b.clear()
	for at := b.from; at < b.to; {
		start, order := frame.Guess(b.source.Data, at, b.to)
		b.clear()
		// A run that breaks off this early may be a value that looks like records.
		if at = b.frameFrom(start, order); at-b.from > frame.MaxRecord {
			return
		}
	}
}

func (b *byteRange) clear() {
	b.buffer, b.next, b.metadata = slices.Grow(b.buffer[:0], headroom)[:headroom], headroom, b.metadata[:0]
}

func (b *byteRange) frameFrom(at int64, order ByteOrder) (end int64) {
	data, records := b.source.Data, b.buffer
	b.ahead.reached = at
	for at < b.to {
		n := len(records)
		if n == cap(records) {
			records = slices.Grow(records, n)
		}
		records = records[:n+1]
		rec, rest := &records[n], data[at:]
		b.ahead.keepAhead(data, at)
		if !rec.decode(rest, order) {
			records = records[:n]
			break
		}
		if rec.Type == Metadata {
			b.metadata = append(b.metadata, n)
		}
		rec.Position = Position{b.seqno, at}
		at += int64(rec.frame.Length)
	}
	b.buffer = records
	return at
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

// fits reports whether the records are those of f, which is a later look at a file that grows.
func (b *byteRange) fits(f *File) bool {
	last := &b.buffer[len(b.buffer)-1]
	return last.order == f.order && last.End().RBA <= f.Size() && (b.source == f.source || os.SameFile(b.source.Info, f.source.Info))
}

// planner cuts files into ranges, in order.
type planner struct {
	sources *source.Pool
	size    int64
	files   []series.Member // from the current one on
	at      int64           // in the current one
	current *source.Source

	again *Trail // if set, marks are planned in place of files
	marks []Mark
}

// plan gives b the next stretch, whose source must be released. It reports false when no mark is left.
func (p *planner) plan(ctx context.Context, b *byteRange) bool {
	b.source, b.from, b.to = nil, 0, 0
	if p.again != nil {
		return p.planMark(ctx, b)
	}
	for ; len(p.files) > 0; p.files, p.at = p.files[1:], 0 {
		if p.current == nil {
			p.current, _ = p.sources.Open(ctx, p.files[0].Path) // the stitcher reports one that cannot be read
		}
		if p.current != nil && p.at < int64(len(p.current.Data)) {
			b.source, b.seqno = p.current.Hold(), p.files[0].Seqno
			b.from, b.to = p.at, min(p.at+p.size, int64(len(p.current.Data)))
			p.at = b.to
			break
		}
		p.close()
	}
	return true
}

func (p *planner) planMark(ctx context.Context, b *byteRange) bool {
	if len(p.marks) == 0 {
		return false
	}
	b.mark, p.marks = &p.marks[0], p.marks[1:]
	start, end := b.mark.start, b.mark.end
	path, err := p.again.Path(end.Seqno)
	if err == nil && start != end {
		b.source, _ = p.sources.Open(ctx, path)
	}
	if b.source == nil {
		return true // the stitcher says why
	}
	p.close()
	p.current = b.source.Hold() // the next mark is likely to be in the same file
	b.seqno, b.to = end.Seqno, min(end.RBA, int64(len(b.source.Data)))
	if start.Seqno == end.Seqno {
		b.from = start.RBA
	}
	return true
}

func (p *planner) close() {
	p.current.Release()
	p.current = nil
}
