// Package save writes new trails from old ones: a selection of records, or all
// that is whole of a damaged trail.
package save

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"logdump/trail"
)

// Target is the file to write.
type Target struct {
	File io.WriterAt
	// Path is the name that the file will have, which gives its sequence number.
	Path string
}

func (t Target) newWriter() *trail.Writer {
	w := trail.NewWriter(t.File)
	if seqno, ok := trail.SeqnoOf(t.Path); ok {
		w.Seqno = &seqno
	}
	return w
}

// copyExisting writes what the target's name holds now.
func (t Target) copyExisting(ctx context.Context, w *trail.Writer) error {
	if name := trail.CompressorOf(t.Path); name != "" {
		return fmt.Errorf("%s is compressed with %s; unpack it first, or save to another file", t.Path, name)
	}
	existing, err := trail.Open(ctx, t.Path)
	if err != nil {
		return err
	}
	return trail.Walk(trail.WithoutProgress(ctx), trail.Scan{Trail: existing, From: existing.Start()}, func(c *trail.Chunk) error {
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
}
