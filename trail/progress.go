package trail

import "context"

// progressStride is how many bytes a walk covers between looks at its context.
const progressStride = 256 << 10

type progressKey struct{}

// WithProgress returns a context under which walks call report, now and then,
// with the number of bytes covered since the last call. A scan calls
// it from several goroutines.
func WithProgress(ctx context.Context, report func(bytes int64)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

// WithoutProgress is for walks whose bytes are not a measure of the job, such as a second reading.
func WithoutProgress(ctx context.Context) context.Context { return WithProgress(ctx, nil) }

// progress lets a walk be cancelled and report its bytes, at the cost of one addition for each record.
type progress struct {
	ctx     context.Context
	covered int64
	silent  bool // for bytes that another reader counts
}

func (p *progress) advance(bytes int64) error {
	p.covered += bytes
	if p.covered < progressStride {
		return nil
	}
	return p.check()
}

func (p *progress) check() error {
	if report, _ := p.ctx.Value(progressKey{}).(func(int64)); report != nil && !p.silent {
		report(p.covered)
	}
	p.covered = 0
	return p.ctx.Err()
}
