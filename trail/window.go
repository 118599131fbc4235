package trail

import (
	"io"
	"math"
	"os"
	"runtime"
	"sort"
	"sync"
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
// on from one that is passed over is passed over to its end. A job thus sees a trail with fewer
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

// outline is what a file's header says of it.
type outline struct {
	Bounds
	hasBounds, isClosed bool
	created, firstTime  Timestamp
	seqno               int64
	hasSeqno            bool
	// The file's size and time on disk, which show whether a kept outline still holds.
	size     int64
	modified time.Time
}

// closedOutlines keeps outlines by path, as a question asks several times for each.
var closedOutlines sync.Map

func outlineOf(path string) *outline {
	if kept, ok := closedOutlines.Load(path); ok {
		o := kept.(*outline)
		if info, err := os.Stat(path); err == nil && info.Size() == o.size && info.ModTime().Equal(o.modified) {
			return o
		}
	}
	h, info := source.ReadHeader(path)
	firstCSN, _ := h.Field(format.KeyFirstCSN).Text()
	lastCSN, _ := h.Field(format.KeyLastCSN).Text()
	first, _ := h.Field(format.KeyFirstIOTime).Number()
	last, _ := h.Field(format.KeyLastIOTime).Number()
	created, _ := h.Field(format.KeyCreationTime).Number()
	stated, isClosed := h.FileSize()
	o := &outline{isClosed: isClosed, created: Timestamp(created), firstTime: Timestamp(first)}
	o.seqno, o.hasSeqno = h.Field(format.KeySeqno).Number()
	o.Bounds = Bounds{format.ParseCSN(firstCSN), format.ParseCSN(lastCSN), Timestamp(first) - ClockSlack, Timestamp(last) + ClockSlack}
	o.hasBounds = first > 0 && first <= last && o.isInOrder()
	if !isClosed {
		return o
	}
	if info != nil {
		o.size, o.modified = info.Size(), info.ModTime()
		defer closedOutlines.Store(path, o)
	}
	// A plain file of another size than its header states is not trusted. Only the pool knows the size of a pipe.
	if stated != o.size && source.Suffix(path) == "" && stated != source.Shared.Size(path) {
		o.hasBounds = false
	}
	return o
}

// outlinesOf reads the headers on all cores, as each mostly waits for the system.
func outlinesOf(files []source.Member) []*outline {
	const leastShare = 16
	outlines := make([]*outline, len(files))
	share := max(len(files)/runtime.GOMAXPROCS(0)+1, leastShare)
	var reading sync.WaitGroup
	for start := 0; start < len(files); start += share {
		reading.Go(func() {
			for i := start; i < min(start+share, len(files)); i++ {
				outlines[i] = outlineOf(files[i].Path)
			}
		})
	}
	reading.Wait()
	return outlines
}

// BoundsOnDisk returns what a file's header gives, if all four are set and in order.
// The header of a file which has another size than when it was closed is not trusted.
func BoundsOnDisk(path string) (b Bounds, ok bool) {
	o := outlineOf(path)
	return o.Bounds, o.hasBounds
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
}

func (p *passedFiles) isEmpty() bool            { return len(p.seqnos) == 0 }
func (p *passedFiles) has(m source.Member) bool { return p.seqnos[m.Seqno] }

// holds reports whether rec begins a transaction that is to be passed over.
func (p *passedFiles) holds(rec *Record) bool { return rec.Begins() && p.seqnos[rec.Seqno] }

// filesOnward returns the trail's files from the selection's start on.
func (s Selection) filesOnward() []source.Member {
	place, err := s.Trail.series.Place(s.From.Seqno)
	if err != nil {
		return nil // the scan says why
	}
	return s.Trail.series.Clone().Files[place:]
}

// filesOfStretch is filesOnward up to the selection's end.
func (s Selection) filesOfStretch() []source.Member {
	files := s.filesOnward()
	if s.Until == nil {
		return files
	}
	return files[:sort.Search(len(files), func(i int) bool { return s.Trail.Compare(Position{Seqno: files[i].Seqno}, *s.Until) > 0 })]
}

// passedOver looks at the headers of the selection's files.
func (s Selection) passedOver() passedFiles {
	if s.Reach == Everything || !s.asksForBounds() {
		return passedFiles{}
	}
	p := passedFiles{seqnos: map[int]bool{}, files: s.filesOnward()}
	if s.Reach == Window {
		p.files = s.filesOfStretch()
	}
	outlines := outlinesOf(p.files)
	// Missing files are taken to lie between their neighbours. If they could hold
	// a part of the answer, both neighbours are read, so that the walk meets the gap.
	gapMattersBefore := func(i int) bool {
		if i == 0 || i == len(p.files) {
			return false
		}
		earlier, later := outlines[i-1], outlines[i]
		if gap(p.files[i-1], p.files[i]) == nil {
			return !earlier.isFollowedBy(later) || earlier.precedesAnother(later) // then the headers do not tell what is missing
		}
		between := Bounds{earlier.FirstCSN, later.LastCSN, earlier.Earliest, later.Latest}
		isKnown := earlier.hasBounds && later.hasBounds && between.isInOrder()
		return !isKnown || s.mayTake(between)
	}
	for i, m := range p.files {
		isOutside := outlines[i].hasBounds && !s.mayTake(outlines[i].Bounds)
		switch {
		case isOutside && !gapMattersBefore(i) && !gapMattersBefore(i+1):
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
	passed := s.passedOver()
	if passed.isEmpty() {
		return s.From
	}
	first := min(len(passed.seqnos), len(passed.files)-1) // Onward passes over files only at the start
	return Between(Position{Seqno: passed.files[first].Seqno})
}

// passOver ends the chunk before the first transaction of a file that is passed
// over, and moves to the next file that is read.
func (s *stitcher) passOver(c *Chunk, first *Record) error {
	at := first.Position
	s.collect(c)
	c.edges.stops, c.edges.ending = true, CutOff
	if err := s.cut(c); err != nil {
		return err
	}
	for _, m := range s.passed.files {
		if next := (Position{Seqno: m.Seqno}); !s.passed.has(m) && s.reader.trail.Compare(next, at) > 0 {
			s.reader.Seek(Between(next))
			return s.reader.skipRestOfTransaction()
		}
	}
	s.finished = true
	return nil
}

// skipRestOfTransaction moves past the changes that go on from before the cursor. It stops in front of any damage.
func (r *Reader) skipRestOfTransaction() error {
	end := r.cursor
	defer func() { r.Seek(end) }()
	for {
		rec, err := r.Next()
		if err == io.EOF || AsDamage(err) != nil {
			return nil
		}
		if err != nil || rec.Begins() || rec.Type == RestartAbend {
			return err
		}
		if rec.IsChange() {
			end = r.cursor.After()
		}
		if rec.Ends() {
			return nil
		}
	}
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
