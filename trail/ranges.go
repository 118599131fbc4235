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
	touched  byte
}

// A record's place is known only from the one before it, so the processor
// cannot fetch ahead on its own. Touching later bytes makes it do so.
const (
	lookAhead = 4 << 10
	cacheLine = 64
)

func touchAhead(rest []byte) byte {
	if len(rest) <= lookAhead+3*cacheLine {
		return 0
	}
	return rest[lookAhead] ^ rest[lookAhead+cacheLine] ^ rest[lookAhead+2*cacheLine]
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
	data, records, touched := b.source.Data, b.buffer, b.touched
	for at < b.to {
		n := len(records)
		records = slices.Grow(records, 1)[:n+1]
		rec, rest := &records[n], data[at:]
		touched ^= touchAhead(rest)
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
	b.buffer, b.touched = records, touched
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
