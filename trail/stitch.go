package trail

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"logdump/trail/internal/source"
)

// stitcher makes chunks of framed ranges, one worker at a time and in order.
//
// It is an ordinary Reader that may leap. A worker has framed its range from a guess, which can be
// wrong: bytes in a column may look like records. So the stitcher takes a range's records only from
// one that starts just where its own walk stands. From there the lengths lead where the walk would
// have gone, and it leaps to their end, reading only the definitions among them. All else, such as
// a wrong guess, damage and the ends of files, it reads step by step. A scan therefore
// finds what a Reader finds, and a bad range costs time but changes no result.
type stitcher struct {
	reader *Reader
	need   Need
	size   int64
	from   Position
	// lastSeqno is the last file asked for, or noLastFile for the whole series.
	lastSeqno int
	// end, if set, is the byte at which the scan stops, and unfinished the record that was being written there, if any.
	end        *Position
	unfinished *Damage
	finished   bool
	// until, if set, ends the scan at the first transaction that starts there or later.
	until *Position
	// passed is the files whose transactions are not read.
	passed passedFiles
	// mayTake is that of the selection.
	mayTake func(Bounds) bool

	// pending is the records read but not yet in a chunk, and held their files.
	pending []Record
	held    []*source.Source
	// head is the transaction that is open before pending, as far as earlier chunks hold it.
	head *Transaction
	// outcome is the last transaction that lookAhead has followed to its end.
	outcome *Transaction
}

func (s *stitcher) position() Position { return s.reader.cursor.After().Position }

func (s *stitcher) reached(p Position) bool { return s.reader.trail.Compare(s.position(), p) >= 0 }

// next fills c, which may stay empty, and reports whether the range is used up.
func (s *stitcher) next(c *Chunk, b *byteRange) (usedUp bool, err error) {
	if b.mark != nil {
		return true, s.again(c, b)
	}
	var damage *Damage
	for read := int64(0); read < s.size && damage == nil; {
		if s.finished || s.isPast(b) {
			break
		}
		if s.end != nil && s.reached(*s.end) {
			s.finished = true
			c.Unfinished = s.unfinished
			break
		}
		if leapt := s.leap(c, b); leapt {
			break
		}
		rec, err := s.reader.Next()
		damage = AsDamage(err)
		switch {
		case err == nil && s.passed.holds(rec):
			return false, s.passOver(c, rec)
		case err == nil:
			s.addPending(rec)
			read += rec.weight()
		case err == io.EOF:
			if err := s.atEnd(c); err != nil {
				return true, err
			}
		case damage == nil || damage.Kind == InsideRecord: // a failure, or a scan that was set to start inside a record
			return true, err
		}
	}
	if err := s.endChunk(c, damage); err != nil {
		return true, err
	}
	return s.finished || b.source == nil || s.isPast(b), s.reader.progress.check()
}

func (s *stitcher) isPast(b *byteRange) bool {
	return b.source != nil && s.reached(Position{b.seqno, b.to})
}

// endChunk gives c what has been read, and the damage that follows it, if any.
func (s *stitcher) endChunk(c *Chunk, damage *Damage) error {
	s.collect(c)
	c.edges.stops = s.finished || damage != nil
	if damage != nil {
		c.edges.ending = Hidden
		if s.mayLose(damage) {
			c.Damage = damage
		}
	}
	if s.need != NeedRecords {
		if err := s.cut(c); err != nil {
			return err
		}
	}
	s.stopAtUntil(c)
	return nil
}

// mayLose reports whether damage may hide something of the scan. That on the way back to a transaction's start does not.
func (s *stitcher) mayLose(d *Damage) bool {
	end := Position{d.Seqno, d.RBA + d.Length}
	if s.reader.trail.Compare(end, s.from) < 0 {
		return false
	}
	return d.within == nil || s.mayTake(*d.within)
}

// weight is what a record counts for in the size of a chunk. A header stands for a file that is held open.
func (r *Record) weight() int64 {
	const fileWeight = 32 << 10
	if r.Type == FileHeader {
		return fileWeight
	}
	return int64(r.frame.Length)
}

func (s *stitcher) addPending(rec *Record) {
	s.pending = append(s.pending, *rec)
	s.hold(rec.file)
}

func (s *stitcher) hold(f *File) {
	if n := len(s.held); n == 0 || s.held[n-1] != f.source {
		s.held = append(s.held, f.source.Hold())
	}
}

// leap gives c the pending records and those of the range, if the walk stands at the start of one of the range's.
func (s *stitcher) leap(c *Chunk, b *byteRange) bool {
	r := s.reader
	if !r.ready || !b.hasRecordAt(s.position()) || !b.fits(r.file) {
		return false
	}
	run := b.buffer[b.next:]
	if s.end != nil && s.end.Seqno == b.seqno {
		n, _ := slices.BinarySearchFunc(run, s.end.RBA, func(rec Record, rba int64) int { return cmp.Compare(rec.RBA, rba) })
		run = run[:n]
	}
	r.leap(b.buffer[:b.next+len(run)], b.next, b.metadata)
	s.hold(r.file)
	c.file, c.catalog = r.file, r.index.catalog.snapshot()
	if start := b.next - len(s.pending); start >= 0 { // they fit the headroom, so the range's records are not copied
		c.all = b.buffer[start : b.next+len(run)]
		copy(c.all, s.pending)
		c.buffer, b.buffer = b.buffer, c.buffer
	} else {
		c.buffer = append(append(c.buffer[:0], s.pending...), run...)
		c.all = c.buffer
	}
	c.unnamed = c.all[len(s.pending):]
	s.pending = s.pending[:0]
	b.clear()
	return true
}

// leap moves the reader past records[from:], which start at its cursor, as if it had read each.
// Metadata has the indexes of the metadata records among them.
func (r *Reader) leap(records []Record, from int, metadata []int) {
	const landmarkEvery = 32 // records
	x := r.index
	start, end := records[from].RBA, records[len(records)-1].End().RBA
	for _, i := range metadata {
		if from <= i && i < len(records) && records[i].RBA >= x.scanned {
			records[i].file = r.file
			x.catalog.define(&records[i], r.trail.tables)
		}
	}
	for i := from; i < len(records); i += landmarkEvery {
		if records[i].RBA > x.scanned {
			x.pass(records[i].RBA)
		}
	}
	if end > x.scanned {
		x.pass(end)
	}
	r.moveTo(end)
	r.progress.covered += end - start
}

// collect gives c the pending records, unless a leap has, and their files.
func (s *stitcher) collect(c *Chunk) {
	if c.all == nil {
		c.buffer, s.pending = s.pending, c.buffer[:0]
		c.all = c.buffer
	}
	c.held, s.held = s.held, c.held
}

// atEnd finishes the scan, unless a transaction goes on in a file beyond those asked for.
func (s *stitcher) atEnd(c *Chunk) error {
	s.finished, c.Unfinished = true, s.reader.Unfinished()
	start := s.openFrom(s.pending)
	if s.lastSeqno == noLastFile || s.end != nil || start < 0 {
		return nil
	}
	if err := s.lookAhead(s.follow(s.pending, start)); err != nil {
		return err
	}
	if c.Unfinished == nil { // read on into later files, as far as that transaction goes
		s.finished = false
		s.end = &s.outcome.End
		s.reader.lastSeqno = noLastFile
	}
	return nil
}

// again reads the chunk of a mark.
func (s *stitcher) again(c *Chunk, b *byteRange) error {
	m := b.mark
	s.finished = b.isLastMark
	s.reader.Seek(Between(m.start))
	for m.start != m.end && !s.reached(m.end) {
		if leapt := s.leap(c, b); leapt {
			break
		}
		rec, err := s.reader.Next()
		if err == io.EOF || AsDamage(err) != nil {
			break
		}
		if err != nil {
			return err
		}
		s.addPending(rec)
	}
	s.collect(c)
	if s.position() != m.end {
		return fmt.Errorf("the trail changed after %s while it was being read: %w", m.start, ErrChanged)
	}
	c.edges = m.edges
	c.Damage, c.Unfinished = m.damage, m.unfinished
	return s.reader.progress.check()
}

func (s *stitcher) close() {
	s.held = releaseAll(s.held)
	s.reader.Close()
}
