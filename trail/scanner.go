package trail

import (
	"cmp"
	"context"
	"io"
	"runtime"
	"slices"
	"sync"
)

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
//
// Each worker takes the next range and frames it, waits for its turn at the
// stitcher, and then does the job on the chunk while that is still in its cache.
type Scanner[R any] struct {
	scan    Scan
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	planning sync.Mutex
	planner  planner
	lastTurn chan struct{} // closed when the last range that was planned has been stitched
	stitcher *stitcher

	turns   chan chan *slot[R] // the results of each range, in order
	turn    chan *slot[R]
	slots   []*slot[R]
	current *slot[R]
	err     error

	coverage Coverage // of the chunks before the current one
}

// slot is a chunk with its result.
type slot[R any] struct {
	chunk   Chunk
	result  R
	isValid bool
	err     error
	last    bool
	free    chan *slot[R]
}

// Start begins a scan, which must be closed. See [Run].
func Start[R any](ctx context.Context, scan Scan, newWorker func() Work[R]) *Scanner[R] {
	how, _ := ctx.Value(chunksKey{}).(chunking)
	how = chunking{cmp.Or(how.size, scan.ChunkSize, rangeSize), cmp.Or(how.workers, runtime.GOMAXPROCS(0))}
	s := &Scanner[R]{scan: scan, lastTurn: make(chan struct{}), turns: make(chan chan *slot[R], how.workers*slotsPerWorker)}
	s.ctx, s.cancel = context.WithCancel(ctx)
	if s.err = Guard(func() error { return s.prepare(how) }); s.err != nil {
		return s
	}
	close(s.lastTurn)
	for range how.workers {
		free, work := make(chan *slot[R], slotsPerWorker), selecting(scan, newWorker())
		for range slotsPerWorker {
			s.slots = append(s.slots, &slot[R]{free: free})
			free <- s.slots[len(s.slots)-1]
		}
		s.running.Go(func() { s.work(work, free) })
	}
	return s
}

// selecting returns work that first applies the scan's selection. The job still gets a chunk
// in which a test fails, as it may end before that record.
func selecting[R any](scan Scan, work Work[R]) Work[R] {
	s := scan.selection
	var test Test
	if s.Narrows() {
		test = s.NewTest()
	}
	return func(c *Chunk, result *R) error {
		var failure error
		if test != nil {
			failure = c.apply(test)
		}
		if s.whole != nil {
			s.whole.widen(c)
		}
		if scan.Need == NeedOutcomes {
			c.countAbandoned()
		}
		if err := work(c, result); err != nil {
			return err
		}
		return failure
	}
}

// prepare gives the workers a trail of their own, so that the caller can go on using its one.
func (s *Scanner[R]) prepare(how chunking) error {
	asked, from := s.scan.Trail, s.scan.From.After()
	var err error
	if s.scan.Again == nil { // else its files stay those of the earlier scan
		err = asked.series.Refresh()
	}
	var passed passedFiles
	if err == nil && s.scan.Again == nil {
		passed = s.scan.selection.passedOver(from.Seqno)
	}
	if !passed.isEmpty() {
		s.scan.Need = max(s.scan.Need, NeedChanges) // only whole transactions are passed over
	}
	read := asked
	if err == nil && s.scan.Need != NeedRecords {
		read, err = asked.Whole()
	}
	if err != nil {
		return err
	}
	st := &stitcher{reader: read.Fork().Reader(s.ctx, from), need: s.scan.Need, size: how.size, from: from.Position, lastSeqno: -1}
	s.stitcher, s.planner = st, planner{unpacking: map[string]func(){}, cores: how.workers, size: how.size, at: from.RBA}
	if s.scan.Again != nil {
		s.planner.again, s.planner.marks = &Trail{series: read.series.Clone()}, s.scan.Again
		return nil
	}
	place, err := asked.series.Place(from.Seqno)
	if err != nil {
		return err
	}
	s.planner.files = asked.series.Clone().Files[place:]
	if s.scan.indexUpTo > 0 {
		st.end, st.reader.lastSeqno, s.planner.files = &Position{from.Seqno, s.scan.indexUpTo}, from.Seqno, s.planner.files[:1]
	}
	if s.scan.selection.Reach == Window {
		st.until = s.scan.selection.Until
	}
	st.passed = passed
	s.planner.files = slices.DeleteFunc(slices.Clone(s.planner.files), st.passed.has)
	if s.scan.Need == NeedRecords {
		return nil
	}
	s.coverage.PassedOver = len(st.passed.seqnos)
	s.planner.unpackAhead(s.planner.files)
	err = st.reader.seekWholeTransaction()
	if read != asked {
		st.lastSeqno = asked.series.Newest().Seqno
		st.reader.lastSeqno = st.lastSeqno
	}
	return err
}

func (s *Scanner[R]) work(work Work[R], free chan *slot[R]) {
	var b byteRange
	names, pairs := nameCache{registry: s.scan.Trail.tables}, pairer{registry: s.scan.Trail.tables}
	for goOn := true; goOn; {
		results := make(chan *slot[R], slotsPerWorker)
		previous, turn, planned := s.plan(&b, results)
		if planned && Guard(func() error { b.frame(); return nil }) != nil {
			b.clear() // the stitcher meets the same fault, in its place
		}
		for done := false; goOn && !done; {
			var sl *slot[R]
			if sl, goOn = receive(s.ctx, free); goOn {
				_, goOn = receive(s.ctx, previous)
			}
			if !goOn {
				break
			}
			done = s.stitch(sl, &b, planned)
			if goOn = !sl.last; done && goOn {
				close(turn) // after the last chunk nobody gets a turn
			}
			if sl.isValid {
				var failure error
				fault := Guard(func() error {
					sl.chunk.complete(s.scan.Need, &names, &pairs)
					failure = work(&sl.chunk, &sl.result)
					return nil
				})
				sl.isValid, sl.err = fault == nil, cmp.Or(fault, failure)
			}
			results <- sl
		}
		b.source.Release()
		close(results)
	}
}

// plan takes the next range, and with it a place in the order of stitching and of results.
func (s *Scanner[R]) plan(b *byteRange, results chan *slot[R]) (previous, turn chan struct{}, planned bool) {
	s.planning.Lock()
	defer s.planning.Unlock()
	planned = s.planner.plan(s.ctx, b)
	previous, s.lastTurn = s.lastTurn, make(chan struct{})
	select {
	case s.turns <- results:
	case <-s.ctx.Done():
	}
	return previous, s.lastTurn, planned
}

func (s *Scanner[R]) stitch(sl *slot[R], b *byteRange, planned bool) (done bool) {
	sl.err, done = nil, true
	if planned {
		sl.err = Guard(func() (err error) {
			done, err = s.stitcher.next(&sl.chunk, b)
			return err
		})
	}
	sl.isValid, sl.last = sl.err == nil && !sl.chunk.isEmpty(), !planned || sl.err != nil || s.stitcher.finished
	return done
}

func receive[T any](ctx context.Context, from chan T) (value T, goOn bool) {
	select {
	case value = <-from:
	case <-ctx.Done():
	}
	return value, ctx.Err() == nil
}

// Next returns the next chunk with its result, both valid until the next call, or io.EOF.
// Use them inside [Guard] where a file might be truncated.
func (s *Scanner[R]) Next() (*Chunk, *R, error) {
	for goOn := true; s.err == nil; {
		switch sl := s.current; {
		case sl != nil:
			if s.err = sl.err; s.err == nil && sl.last {
				s.err = io.EOF
			}
			s.coverage.addChunk(&sl.chunk)
			sl.chunk.release()
			s.current = nil
			sl.free <- sl
		case s.turn == nil:
			s.turn, goOn = receive(s.ctx, s.turns)
		default:
			if s.current, goOn = receive(s.ctx, s.turn); s.current == nil {
				s.turn = nil
			} else if goOn && s.current.isValid {
				return &s.current.chunk, &s.current.result, nil
			}
		}
		if !goOn {
			s.err = s.ctx.Err()
		}
	}
	return nil, nil, s.err
}

// Coverage returns what the chunks so far have covered, the current one included.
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
	for _, sl := range s.slots {
		sl.chunk.release()
	}
	s.planner.close()
	if st := s.stitcher; st != nil {
		st.close()
		s.scan.Trail.indexes.adopt(st.reader.trail.indexes)
		if st.lastSeqno < 0 && s.scan.Again == nil {
			s.scan.Trail.series.CatchUp(st.reader.trail.series, st.position().Seqno) // the writer may have rolled over
		}
	}
	s.stitcher, s.err = nil, cmp.Or(s.err, context.Canceled)
}
