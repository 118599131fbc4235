package trail

import (
	"cmp"
	"context"
	"io"
	"runtime"
	"slices"
	"sync"

	"logdump/trail/internal/source"
)

// A record's place is known only from the one before it, and its table only from all that came before
// in its file. So a part of a scan must be done in order. That part, the stitching, is kept small,
// and the workers take turns at it. Each worker does this, again and again:
//
//	plan     under a lock   take the next range of bytes, and with it a turn (planner.go)
//	frame    at any time    guess where a record starts in it, and follow the lengths from there (ranges.go)
//	stitch   in its turn    check the guess, read the definitions, and cut a chunk (stitch.go, cut.go)
//	process  at any time    name the records, find their transactions, select, and do the job's work (chunk.go)
//
// No goroutine hands records to another, so a range stays in one core's cache from framing to the job.
// Turns are given out in the order of the ranges, and each waits for the one before to close a channel.
// Whoever has the turn puts its chunk in a queue, from which the caller takes each once it is processed.
//
// A worker has a few slots for its chunks and results, and gets each back once it is merged. That
// bounds the memory, and holds the workers back where the merge is slow. It cannot deadlock: the slots
// that a worker waits for belong to earlier turns or to its own, and the merge comes to those first.

const (
	// rangeSize keeps a range and its records in a core's own cache, from framing to the job.
	rangeSize = 512 << 10
	// slotsPerWorker lets a worker go on while its last results wait for their turn.
	slotsPerWorker = 3
)

type chunksKey struct{}

type chunking struct {
	size    int64
	workers int
}

// WithChunks returns a context under which scans cut chunks of about that many
// bytes, and use that many workers. It is for tests.
func WithChunks(ctx context.Context, bytes, workers int) context.Context {
	return context.WithValue(ctx, chunksKey{}, chunking{int64(bytes), workers})
}

// Scanner is a running scan whose results are pulled. It belongs to the trail's goroutine.
type Scanner[R any] struct {
	scan    Scan
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	planning     sync.Mutex
	planner      planner
	lastStitched chan struct{} // of the last turn that was given out
	stitcher     *stitcher     // belongs to the worker whose turn it is

	queue   chan *slot[R] // in the trail's order, with room for all slots
	workers []*worker[R]
	current *slot[R]
	err     error

	coverage Coverage // of the chunks before the current one
	order    orderCheck
	breaks   breakCheck
}

// slot is a chunk with its result.
type slot[R any] struct {
	chunk    Chunk
	result   R
	canMerge bool
	err      error
	isLast   bool
	done     chan struct{} // gets a value once it is processed
	free     chan *slot[R] // takes it back to its worker
}

// worker is what one goroutine of a scan keeps from chunk to chunk.
type worker[R any] struct {
	work   Work[R]
	test   Test // nil where all is selected
	slots  []*slot[R]
	free   chan *slot[R]
	framed byteRange
	names  nameCache
	pairs  pairer
}

// Start begins a scan, which must be closed. See [Read].
func Start[R any](ctx context.Context, scan Scan, newWorker func() Work[R]) *Scanner[R] {
	how, _ := ctx.Value(chunksKey{}).(chunking)
	how.size = cmp.Or(how.size, scan.ChunkSize, rangeSize)
	how.workers = cmp.Or(how.workers, runtime.GOMAXPROCS(0))

	s := &Scanner[R]{scan: scan, lastStitched: make(chan struct{}), queue: make(chan *slot[R], how.workers*slotsPerWorker)}
	close(s.lastStitched) // the first turn waits for none
	s.ctx, s.cancel = context.WithCancel(ctx)
	s.planner = planner{unpacking: map[string]*source.Source{}, cores: how.workers, size: how.size}
	s.err = Guard(s.prepare)
	if s.err != nil {
		return s
	}
	for range how.workers {
		w := s.newWorker(newWorker())
		s.running.Go(func() {
			for s.takeTurn(w) {
			}
		})
	}
	return s
}

func (s *Scanner[R]) newWorker(work Work[R]) *worker[R] {
	tables := s.scan.Trail.tables
	w := &worker[R]{work: work, free: make(chan *slot[R], slotsPerWorker), names: nameCache{registry: tables}, pairs: pairer{registry: tables}}
	if s.scan.selection.Narrows() {
		w.test = s.scan.selection.NewTest()
	}
	s.workers = append(s.workers, w)
	return w
}

// takeSlot makes a new one only if none is free, as fresh memory is most of what a short scan costs.
func (w *worker[R]) takeSlot(ctx context.Context) (*slot[R], bool) {
	if len(w.free) == 0 && len(w.slots) < slotsPerWorker {
		w.slots = append(w.slots, &slot[R]{done: make(chan struct{}, 1), free: w.free})
		return w.slots[len(w.slots)-1], true
	}
	return receive(ctx, w.free)
}

// prepare sets up the stitcher and the planner.
func (s *Scanner[R]) prepare() error {
	if s.scan.Again != nil { // its files stay those of the earlier scan
		if len(s.scan.Again) == 0 {
			return io.EOF
		}
		read, err := s.startStitcher()
		if err == nil {
			s.planner.again, s.planner.marks = &Trail{series: read.series.Clone()}, s.scan.Again
		}
		return err
	}

	asked, selection := s.scan.Trail, s.scan.selection
	from := s.scan.From.After()
	if err := asked.series.Refresh(); err != nil {
		return err
	}
	selection.Trail, selection.From = asked, from // a caller may have set them in the scan
	passed := selection.passedOver()
	if !passed.isEmpty() {
		s.scan.Need = max(s.scan.Need, NeedChanges) // only whole transactions are passed over
	}
	s.coverage.PassedOver = len(passed.seqnos)
	read, err := s.startStitcher()
	if err != nil {
		return err
	}
	place, err := asked.series.Place(from.Seqno)
	if err != nil {
		return err
	}

	st := s.stitcher
	st.passed = passed
	if selection.Reach == Window {
		st.until = selection.Until
	}
	s.planner.at = from.RBA
	s.planner.files = slices.DeleteFunc(slices.Clone(asked.series.Files[place:]), passed.has)
	if s.scan.indexUpTo > 0 {
		st.end = &Position{from.Seqno, s.scan.indexUpTo}
		st.reader.lastSeqno = from.Seqno
		s.planner.files = s.planner.files[:1]
	}
	if s.scan.Need == NeedRecords {
		return nil
	}
	s.planner.unpackAhead(s.planner.files)
	err = st.reader.seekWholeTransaction()
	if read != asked { // the stitcher has the whole series, but is to stop with the files asked for
		st.lastSeqno = asked.series.Newest().Seqno
		st.reader.lastSeqno = st.lastSeqno
	}
	return err
}

// startStitcher returns the trail that the stitcher reads: the whole series, if transactions are needed.
// The stitcher gets a fork of it, so that the caller can go on using its own.
func (s *Scanner[R]) startStitcher() (read *Trail, err error) {
	read = s.scan.Trail
	if s.scan.Need != NeedRecords {
		if read, err = read.Whole(); err != nil {
			return nil, err
		}
	}
	from := s.scan.From.After()
	s.stitcher = &stitcher{
		reader:    read.Fork().Reader(s.ctx, from),
		need:      s.scan.Need,
		size:      s.planner.size,
		from:      from.Position,
		lastSeqno: noLastFile,
		mayTake:   s.scan.selection.mayTake,
	}
	return read, nil
}

// takeTurn takes one range from the planner to its results, and reports whether the scan goes on.
// A range mostly gives one chunk, but each damaged stretch in it ends one.
func (s *Scanner[R]) takeTurn(w *worker[R]) bool {
	previous, stitched := s.plan(&w.framed)
	defer w.framed.source.Release()
	fault := Guard(func() error {
		w.framed.frame()
		return nil
	})
	if fault != nil {
		w.framed.clear() // the stitcher meets the same fault, in its place
	}
	for usedUp := false; !usedUp; {
		sl, ok := w.takeSlot(s.ctx)
		if !ok {
			return false
		}
		if _, ok := receive(s.ctx, previous); !ok {
			return false
		}
		sl.err = Guard(func() (err error) {
			usedUp, err = s.stitcher.next(&sl.chunk, &w.framed)
			return err
		})
		isLast := sl.err != nil || s.stitcher.finished
		sl.canMerge, sl.isLast = sl.err == nil && !sl.chunk.isEmpty(), isLast
		s.queue <- sl
		if usedUp && !isLast { // after the last chunk nobody gets a turn
			close(stitched)
		}
		if sl.canMerge {
			s.process(w, sl)
		}
		sl.done <- struct{}{}
		if isLast {
			return false
		}
	}
	return true
}

// plan gives b the next range, and with it a turn: it starts when previous is closed, and ends by closing stitched.
func (s *Scanner[R]) plan(b *byteRange) (previous, stitched chan struct{}) {
	s.planning.Lock()
	defer s.planning.Unlock()
	s.planner.plan(s.ctx, b)
	previous, s.lastStitched = s.lastStitched, make(chan struct{})
	return previous, s.lastStitched
}

// process applies the selection to a chunk, and does the job's work. If the selection's test fails on
// a record, the job still gets the chunk, as the job may stop before that record.
func (s *Scanner[R]) process(w *worker[R], sl *slot[R]) {
	c := &sl.chunk
	fault := Guard(func() error {
		c.complete(s.scan.Need, &w.names, &w.pairs)
		if w.test != nil {
			c.apply(w.test)
		}
		if whole := s.scan.selection.whole; whole != nil {
			whole.widen(c)
		}
		if s.scan.Need == NeedOutcomes {
			c.countAbandoned()
		}
		c.findSuspects()
		sl.err = w.work(c, &sl.result)
		return nil
	})
	sl.canMerge = fault == nil
	sl.err = cmp.Or(fault, sl.err, c.failure)
}

// receive fails once the scan is cancelled, even if a value is there too.
func receive[T any](ctx context.Context, from chan T) (value T, ok bool) {
	select {
	case value = <-from:
	case <-ctx.Done():
	}
	return value, ctx.Err() == nil
}

// Next returns the next chunk with its result, both valid until the next call, or io.EOF.
// Use them inside [Guard] where a file might be truncated.
func (s *Scanner[R]) Next() (*Chunk, *R, error) {
	for s.err == nil {
		if s.current != nil {
			s.err = s.giveBack()
			continue
		}
		s.current, s.err = s.nextSlot()
		if s.err == nil && s.current.canMerge {
			s.checkSuspects(&s.current.chunk)
			return &s.current.chunk, &s.current.result, nil
		}
	}
	return nil, nil, s.err
}

// checkSuspects keeps the first of each sign that records came twice or are lost.
func (s *Scanner[R]) checkSuspects(c *Chunk) {
	if s.coverage.GoesBack == nil {
		s.coverage.GoesBack = s.order.goesBack(c.suspects)
	}
	if s.coverage.Spliced == nil {
		s.coverage.Spliced = s.scan.selection.firstSpliced(c.spliced)
	}
	if s.coverage.Broken == nil && s.scan.Again == nil {
		s.coverage.Broken = s.breaks.firstBroken(c, s.scan.selection)
	}
}

// giveBack returns the current slot to its worker, and the error with which the scan ends after it, if any.
func (s *Scanner[R]) giveBack() error {
	sl := s.current
	s.current = nil
	err := sl.err
	if err == nil && sl.isLast {
		err = io.EOF
	}
	s.coverage.addChunk(&sl.chunk)
	sl.chunk.release()
	sl.free <- sl
	return err
}

func (s *Scanner[R]) nextSlot() (*slot[R], error) {
	if sl, ok := receive(s.ctx, s.queue); ok {
		if _, ok := receive(s.ctx, sl.done); ok {
			return sl, nil
		}
	}
	return nil, s.ctx.Err()
}

// Coverage returns the coverage of the chunks so far, the current one included.
func (s *Scanner[R]) Coverage() Coverage {
	var all Coverage
	all.Add(s.coverage)
	if s.current != nil {
		all.addChunk(&s.current.chunk)
	}
	return all
}

// Close stops the workers. The trail keeps what they have learnt of its files.
func (s *Scanner[R]) Close() {
	s.cancel()
	s.running.Wait()
	for _, w := range s.workers {
		for _, sl := range w.slots {
			sl.chunk.release()
		}
	}
	s.planner.close()
	if st := s.stitcher; st != nil {
		st.close()
		s.scan.Trail.indexes.adopt(st.reader.trail.indexes)
		if st.lastSeqno == noLastFile && s.scan.Again == nil {
			s.scan.Trail.series.CatchUp(st.reader.trail.series, st.position().Seqno) // the writer may have rolled over
		}
	}
	s.stitcher = nil
	s.err = cmp.Or(s.err, context.Canceled)
}
