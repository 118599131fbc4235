package trail

import (
	"context"
	"errors"
	"io"
)

// Scan is one pass over a trail on all cores, with results in order. They are
// the same at any chunk size and on any number of cores.
//
// From [NeedChanges] on it sees the first and the last transaction whole, even
// where they reach before the cursor or into neighbouring files.
type Scan struct {
	Trail *Trail
	// From is where it starts: after the record that the cursor stands on, if
	// any. Inside a record it fails with a *Damage.
	From Cursor
	Need Need
	// Again, if not nil, is the only chunks to visit, in this order. They come
	// from an earlier scan of the same trail with the same Need.
	Again []Mark
	// ChunkSize, if set, is for a job whose results are several times the size of their chunks.
	ChunkSize int64

	indexUpTo int64 // if set, the scan ends at this RBA of its first file
}

// Work is what a job does with a chunk, on any core. The result is used again
// for later chunks, so Work starts by clearing it. After an error, what it
// holds is merged first.
type Work[R any] func(c *Chunk, result *R) error

// ErrStop is what a merge returns to end a scan early, with no error.
var ErrStop = errors.New("the scan has found what it came for")

// Run does a job. It calls newWorker once for each core, and merge with each
// chunk and its result, in order. Both run on the caller's goroutine.
func Run[R any](ctx context.Context, scan Scan, newWorker func() Work[R], merge func(*Chunk, *R) error) error {
	s := Start(ctx, scan, newWorker)
	defer s.Close()
	return Guard(func() error {
		for {
			c, result, err := s.Next()
			if err == io.EOF {
				return nil
			}
			if err == nil {
				err = merge(c, result)
			}
			if errors.Is(err, ErrStop) {
				return nil
			} else if err != nil {
				return err
			}
		}
	})
}

// Walk is Run for a job that is all merge. Finding and naming the records still uses all cores.
func Walk(ctx context.Context, scan Scan, visit func(*Chunk) error) error {
	idle := func() Work[struct{}] { return func(*Chunk, *struct{}) error { return nil } }
	return Run(ctx, scan, idle, func(c *Chunk, _ *struct{}) error { return visit(c) })
}

// Selector decides whether a job takes a record. A nil Selector takes all.
type Selector func(*Record) (bool, error)

// Takes applies the selector.
func (s Selector) Takes(rec *Record) (bool, error) {
	if s == nil {
		return true, nil
	}
	return s(rec)
}

// TakesChange is Takes for a job that looks at changes alone.
func (s Selector) TakesChange(rec *Record) (bool, error) {
	if is := rec.IsChange(); !is || s == nil {
		return is, nil
	}
	return s(rec)
}

// Selection is what a job is to look at: a trail from some point on, through a filter.
type Selection struct {
	Trail *Trail
	From  Cursor
	// Need is what the selectors need.
	Need Need
	// NewSelector, if set, is called once for each worker.
	NewSelector func() Selector
}

// Scan returns the scan for a job that has that need itself.
func (s Selection) Scan(need Need) Scan {
	return Scan{Trail: s.Trail, From: s.From, Need: max(need, s.Need)}
}

// Selector returns the filter for one more worker.
func (s Selection) Selector() Selector {
	if s.NewSelector == nil {
		return nil
	}
	return s.NewSelector()
}
