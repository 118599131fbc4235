package trail

import "context"

// watchStride is how many bytes a walk covers between looks at its context.
const watchStride = 256 << 10

type progressKey struct{}

// WithProgress returns a context under which walks call report, now and then,
// with the number of bytes covered since the last call. Parallel walks call
// it from several goroutines.
func WithProgress(ctx context.Context, report func(bytes int64)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

// WithoutProgress is for walks whose bytes are no measure of the job, such as a second reading.
func WithoutProgress(ctx context.Context) context.Context { return WithProgress(ctx, nil) }

// watcher gives a walk cancellation and progress for one addition a record.
type watcher struct {
	ctx     context.Context
	covered int64
}

func (w *watcher) advance(bytes int64) error {
	w.covered += bytes
	if w.covered < watchStride {
		return nil
	}
	return w.check()
}

func (w *watcher) check() error {
	if report, _ := w.ctx.Value(progressKey{}).(func(int64)); report != nil {
		report(w.covered)
	}
	w.covered = 0
	return w.ctx.Err()
}
