package compare

import (
	"context"
	"fmt"
	"io"

	"logdump/trail"
	"logdump/trail/txn"
)

// entry is what the join needs of a committed transaction.
type entry struct {
	id    txn.Identity
	start trail.Position
	time  trail.Timestamp
	digest
	goesBack bool
}

// stream pulls one trail's committed transactions from a scan.
type stream struct {
	scanner *trail.Scanner[[]entry]
	damaged func(*trail.Damage)
	order   txn.Order

	// head is the current transaction, or nil at the end.
	head    *entry
	chunk   *trail.Chunk
	entries []entry // one for each part of the chunk
	next    int
	open    digest // of the earlier parts of a large transaction
}

func newStream(ctx context.Context, s trail.Selection, newHasher func() *hasher, damaged func(*trail.Damage)) *stream {
	newWorker := func() trail.Work[[]entry] {
		h, selector := newHasher(), s.Selector()
		return func(c *trail.Chunk, entries *[]entry) (err error) {
			*entries = (*entries)[:0]
			for i := 0; i < len(c.Parts) && err == nil; i++ {
				part := &c.Parts[i]
				e := entry{id: txn.IdentityOf(part.Transaction), start: part.Start, time: part.Time}
				if e.digest, err = h.digest(part, selector); err == nil {
					*entries = append(*entries, e)
				}
			}
			return err
		}
	}
	return &stream{scanner: trail.Start(ctx, s.Scan(trail.NeedChanges), newWorker), damaged: damaged}
}

func (s *stream) advance() error {
	for {
		for s.next < len(s.entries) {
			e, part := &s.entries[s.next], &s.chunk.Parts[s.next]
			s.next++
			if !part.Opens {
				e.digest = s.open.followedBy(e.digest)
			}
			if s.open = e.digest; !part.Commits() {
				continue
			}
			if !e.id.CSN.Valid() {
				return noCSNError(fmt.Sprintf("%s of %s", e.start, part.Records[0].File().Path))
			}
			s.head, e.goesBack = e, s.order.GoesBack(&e.id)
			return nil
		}
		if s.chunk != nil && s.chunk.Damage != nil {
			s.damaged(s.chunk.Damage)
		}
		chunk, entries, err := s.scanner.Next()
		if s.head, s.chunk, s.entries = nil, chunk, nil; err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		s.entries, s.next = *entries, 0
	}
}
