package txn

import (
	"context"

	"logdump/trail"
)

// Index is the CSNs of each chunk of a scan.
type Index struct {
	Scan   trail.Scan
	chunks []chunkSpan
}

type chunkSpan struct {
	Span
	mark trail.Mark
}

// Add notes the span of the transactions that commit in the next chunk.
func (x *Index) Add(c *trail.Chunk, span Span) {
	if span != (Span{}) {
		x.chunks = append(x.chunks, chunkSpan{span, c.Mark()})
	}
}

// Visit reads again the chunks that can hold a CSN of the span, and visits the last
// part of each transaction that commits in them, in order, until trail.ErrStop.
func (x *Index) Visit(ctx context.Context, span Span, visit func(last *trail.Part, key uint64) error) error {
	scan := x.Scan
	scan.Again = []trail.Mark{}
	for _, c := range x.chunks {
		if c.MayOverlap(span) {
			scan.Again = append(scan.Again, c.mark)
		}
	}
	return trail.Walk(trail.WithoutProgress(ctx), scan, func(c *trail.Chunk) error {
		for i := range c.Parts {
			if part := &c.Parts[i]; part.Commits() {
				id := IdentityOf(part.Transaction)
				if err := visit(part, id.Key()); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
