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

	selection Selection
	indexUpTo int64 // if set, the scan ends at this RBA of its first file
}

// Work is what a job does with a chunk, on any core. The result is used again
// for later chunks, so Work starts by clearing it. If Work fails, the result
// is still merged, and then the scan ends with that error.
type Work[R any] func(c *Chunk, result *R) error

// ErrStop is what a merge returns to end a scan early, with no error.
var ErrStop = errors.New("the scan has found what it came for")

// Read does a job, and returns what it covered. It calls newWorker once for each core, and
// merge with each chunk and its result, in order. Both run on the caller's goroutine.
func Read[R any](ctx context.Context, scan Scan, newWorker func() Work[R], merge func(*Chunk, *R) error) (Coverage, error) {
	s := Start(ctx, scan, newWorker)
	defer s.Close()
	err := Guard(func() error {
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
			}
			if err != nil {
				return err
			}
		}
	})
	return s.Coverage(), err
}

// NoWork is the worker of a job that is all merge.
func NoWork() Work[struct{}] { return func(*Chunk, *struct{}) error { return nil } }

// Walk is Read for a job that is all merge. Finding and naming the records still uses all cores.
func Walk(ctx context.Context, scan Scan, visit func(*Chunk) error) error {
	_, err := Read(ctx, scan, NoWork, func(c *Chunk, _ *struct{}) error { return visit(c) })
	return err
}
