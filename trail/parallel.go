package trail

import (
	"context"
	"runtime"
	"slices"
	"sync"
)

// EachFile calls work with a reader for each file of t, from the cursor on,
// on as many goroutines as there are cores. It calls merge with the results
// in file order, on the calling goroutine.
//
// newWork is called once for each goroutine. The readers of one goroutine
// share their tables, and those of different goroutines do not.
func EachFile[T any](ctx context.Context, t *Trail, from Cursor, newWork func() func(*Reader) (T, error), merge func(T) error) error {
	if err := t.refresh(); err != nil {
		return err
	}
	first, err := t.find(from.Seqno)
	if err != nil {
		return err
	}
	type outcome struct {
		result T
		err    error
	}
	files := slices.Clip(t.files)
	lanes := make([]chan outcome, min(runtime.GOMAXPROCS(0), len(files)-first))

	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for lane := range lanes {
		results, work := make(chan outcome, 1), newWork()
		lanes[lane] = results
		own := &Trail{files: files, pattern: t.pattern, memory: t.memory}
		if lane > 0 {
			own.memory = newMemory()
		}
		running.Go(func() {
			defer close(results)
			for place := first + lane; place < len(files) && ctx.Err() == nil; place += len(lanes) {
				r := own.Reader(ctx, boundary(Position{Seqno: files[place].seqno}))
				r.oneFile = true
				if place == first {
					r.Seek(from)
				}
				var o outcome
				o.err = Guard(func() (err error) {
					defer r.Close()
					o.result, err = work(r)
					return err
				})
				select {
				case results <- o:
				case <-ctx.Done():
				}
			}
		})
	}
	for i := range len(files) - first {
		o := <-lanes[i%len(lanes)]
		if o.err == nil {
			o.err = ctx.Err()
		}
		if o.err == nil {
			o.err = merge(o.result)
		}
		if o.err != nil {
			return o.err
		}
	}
	return nil
}
