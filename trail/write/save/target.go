package save

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"logdump/trail"
	"logdump/trail/write/mask"
)

// ErrMasked is in the refusal to extend a masked file.
var ErrMasked = errors.New("is masked, and real data must not be added to it; save it all in one command")

// Target is the file to write.
type Target struct {
	File io.WriterAt
	// Path is the name that the file will have, which gives its sequence number.
	Path string
}

func (t Target) newWriter() (*trail.Writer, error) {
	if err := trail.CheckPlainName(t.Path); err != nil {
		return nil, err
	}
	w := trail.NewWriter(t.File)
	if seqno, ok := trail.SeqnoOf(t.Path); ok {
		w.Seqno = &seqno
	}
	return w, nil
}

// checkExtendable fails for a compressed file, and for a masked one unless the source is masked too.
func (t Target) checkExtendable(from *trail.Trail) error {
	if name := trail.CompressorOf(t.Path); name != "" {
		return fmt.Errorf("cannot extend the file: %s is compressed with %s; unpack it first, or save to another file", t.Path, name)
	}
	if mask.IsMasked(trail.ReadHeader(t.Path)) && !mask.IsMasked(trail.ReadHeader(from.Paths()[0])) {
		return fmt.Errorf("%s %w", t.Path, ErrMasked)
	}
	return nil
}

// copyExisting writes what the target's name holds now. It returns the last transaction of that, or nil.
func (t Target) copyExisting(ctx context.Context, w *trail.Writer) (last *trail.Transaction, err error) {
	existing, err := trail.Open(ctx, t.Path)
	if err != nil {
		return nil, err
	}
	scan := trail.Scan{Trail: existing, From: existing.Start(), Need: trail.NeedChanges}
	err = trail.Walk(trail.WithoutProgress(ctx), scan, func(c *trail.Chunk) error {
		if n := len(c.Parts); n > 0 {
			last = c.Parts[n-1].Clone()
		}
		for i := range c.Records {
			if err := w.Copy(&c.Records[i], trail.Edit{}); err != nil {
				return err
			}
		}
		if d := cmp.Or(c.Damage, c.Unfinished); d != nil {
			return d
		}
		return nil
	})
	return last, err
}
