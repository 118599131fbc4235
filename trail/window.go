package trail

import (
	"math"
	"slices"
	"time"

	"logdump/trail/format"
	"logdump/trail/internal/source"
)

// This file lets a scan cost what its selection holds, and not what the trail does.
//
// A writer that closes a file puts its first and last CSN and time into its header,
// and one that restarts begins a new file. So the header bounds the transactions that
// start in the file, and VERIFY checks that it does. Where the selection takes nothing
// within those bounds, the scan passes over these transactions. It never passes over a
// part of one: what goes on from a file that is read is read to its end, and what goes
// on into such a file is read from its start. A job thus sees a trail with fewer
// transactions, none of which it would have selected.

// Reach says how much of a trail a scan reads besides what is selected.
type Reach uint8

// The reaches.
const (
	// Everything reads from the selection's start to the trail's end.
	Everything Reach = iota
	// Onward passes over the first files, as long as they hold nothing that is selected.
	Onward
	// Window passes over every such file, and ends with the stretch.
	Window
)

// ClockSlack is how far a change's time may lie outside those in its file's header, as clocks step.
const ClockSlack = Timestamp(time.Hour / time.Microsecond)

// Bounds holds the CSNs and the times of the transactions that start in a file, both ends included.
type Bounds struct {
	FirstCSN, LastCSN format.ParsedCSN
	// Earliest and Latest have the ClockSlack in them.
	Earliest, Latest Timestamp
}

func (b Bounds) isInOrder() bool {
	order, ok := b.FirstCSN.Compare(b.LastCSN)
	return ok && order <= 0 && b.Earliest <= b.Latest
}

// onward returns the bounds of all that follows a file, from its last CSN and time on. They have no last CSN, so that end is open.
func (b Bounds) onward() Bounds {
	return Bounds{FirstCSN: b.LastCSN, Earliest: b.Latest - ClockSlack, Latest: math.MaxInt64}
}

// BoundsOnDisk returns what a file's header gives, if all four are set and in order.
// The header of a file which has grown since it was closed is not trusted.
func BoundsOnDisk(path string) (b Bounds, ok bool) {
	const largeHeader = 8 << 10 // a file with a larger one is read
	h := format.ParseHeader(source.Shared.ReadStart(path, largeHeader))
	if size, closed := h.FileSize(); closed && source.Suffix(path) == "" && size != source.Shared.Size(path) {
		return Bounds{}, false
	}
	firstCSN, _ := h.Field(format.KeyFirstCSN).Text()
	lastCSN, _ := h.Field(format.KeyLastCSN).Text()
	first, _ := h.Field(format.KeyFirstIOTime).Number()
	last, _ := h.Field(format.KeyLastIOTime).Number()
	b = Bounds{format.ParseCSN(firstCSN), format.ParseCSN(lastCSN), Timestamp(first) - ClockSlack, Timestamp(last) + ClockSlack}
	return b, first > 0 && first <= last && b.isInOrder()
}

func (s Selection) mayTake(b Bounds) bool {
	if b.Latest < s.Earliest || s.Latest != 0 && b.Earliest > s.Latest {
		return false
	}
	return s.Filter == nil || s.Filter.MayTake(b)
}

// asksForBounds spares a look at the headers where no bounds could matter.
func (s Selection) asksForBounds() bool {
	if s.Earliest != 0 || s.Latest != 0 {
		return true
	}
	return s.Filter != nil && !s.Filter.MayTake(Bounds{})
}

// passedFiles is the files of a scan whose transactions are passed over.
type passedFiles struct {
	seqnos map[int]bool
	files  []source.Member // all that the scan was asked for
	// resumed is the start of the transaction that goes on into a file that is read.
	resumed Position
}

func (p *passedFiles) isEmpty() bool            { return len(p.seqnos) == 0 }
func (p *passedFiles) has(m source.Member) bool { return p.seqnos[m.Seqno] }

// holds reports whether rec begins a transaction that is to be passed over.
func (p *passedFiles) holds(rec *Record) bool {
	return rec.Begins() && p.seqnos[rec.Seqno] && rec.Position != p.resumed
}

// passedOver looks at the headers of the files from that one on.
func (s Selection) passedOver(from int) passedFiles {
	if s.Reach == Everything || !s.asksForBounds() {
		return passedFiles{}
	}
	place, err := s.Trail.series.Place(from)
	if err != nil {
		return passedFiles{} // the scan says why
	}
	p := passedFiles{seqnos: map[int]bool{}, files: s.Trail.series.Clone().Files[place:]}
	if s.Reach == Window && s.Until != nil {
		p.files = slices.DeleteFunc(slices.Clone(p.files), func(m source.Member) bool {
			return s.Trail.Compare(Position{Seqno: m.Seqno}, *s.Until) > 0
		})
	}
	bounds := make([]Bounds, len(p.files))
	outside := make([]bool, len(p.files))
	for i, m := range p.files {
		var known bool
		bounds[i], known = BoundsOnDisk(m.Path)
		outside[i] = known && !s.mayTake(bounds[i])
	}
	// Missing files are taken to lie between their neighbours. If they could hold
	// a part of the answer, both neighbours are read, so that the walk meets the gap.
	hidesAnswer := func(i int) bool {
		if i == 0 || i == len(p.files) || gap(p.files[i-1], p.files[i]) == nil {
			return false
		}
		between := Bounds{bounds[i-1].FirstCSN, bounds[i].LastCSN, bounds[i-1].Earliest, bounds[i].Latest}
		return !between.isInOrder() || s.mayTake(between)
	}
	for i, m := range p.files {
		switch {
		case outside[i] && !hidesAnswer(i) && !hidesAnswer(i+1):
			p.seqnos[m.Seqno] = true
		case s.Reach == Onward:
			return p
		}
	}
	return p
}

// FirstToRead returns the start of the first file that may hold something of the selection, or else of the last file.
func (s Selection) FirstToRead() Cursor {
	s.Reach = Onward
	passed := s.passedOver(s.From.Seqno)
	if passed.isEmpty() {
		return s.From
	}
	return Between(Position{Seqno: passed.files[min(len(passed.seqnos), len(passed.files)-1)].Seqno})
}

// passOver ends the chunk before the first transaction of a file that is passed
// over, and moves to the first one that has a change in a file that is read.
func (s *stitcher) passOver(c *Chunk, first *Record) error {
	at := first.Position
	s.collect(c)
	c.edges.stops, c.edges.ending = true, CutOff
	if err := s.cut(c); err != nil {
		return err
	}
	for _, m := range s.passed.files {
		if next := (Position{Seqno: m.Seqno}); !s.passed.has(m) && s.reader.trail.Compare(next, at) > 0 {
			return s.resumeAt(next)
		}
	}
	s.finished = true
	return nil
}

func (s *stitcher) resumeAt(file Position) error {
	s.reader.Seek(Between(file))
	err := s.reader.seekWholeTransaction()
	s.passed.resumed = s.position()
	return err
}

// stopAtUntil ends the scan once its chunks have passed the end of the stretch, and no transaction from before that is open.
func (s *stitcher) stopAtUntil(c *Chunk) {
	if s.until == nil {
		return
	}
	isPast := func(p Position) bool { return s.reader.trail.Compare(p, *s.until) >= 0 }
	if c.Damage != nil && isPast(c.Damage.Position) {
		c.Damage = nil
	}
	if c.Unfinished != nil && isPast(c.Unfinished.Position) && c.Unfinished.Position != *s.until {
		c.Unfinished = nil
	}
	next := s.position()
	switch {
	case s.head != nil:
		next = s.head.Start
	case len(s.pending) > 0:
		next = s.pending[0].Position
	}
	if isPast(next) {
		s.finished = true
	}
}
