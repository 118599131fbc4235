// Package txn knows transactions by CSN and id: whether one goes back in
// a trail's order, and which chunks of a trail can hold it. CSNs can go back,
// so nothing here bisects.
package txn

import (
	"context"
	"hash/maphash"

	"logdump/trail"
	"logdump/trail/format"
)

// maxSharing bounds the transactions that are remembered for sharing one CSN.
const maxSharing = 1 << 20

var seed = maphash.MakeSeed()

// Identity names a transaction in any trail: only CSN and id together do. It can be compared with ==.
type Identity struct {
	CSN format.ParsedCSN
	id  uint64 // a hash, or 0 if there is none
}

// IdentityOf returns that of a transaction. Its CSN is not Valid if the trail does not give one.
func IdentityOf(tx *trail.Transaction) Identity {
	csn, id := tx.Identity()
	identity := Identity{CSN: format.ParseCSN(csn)}
	if len(id) > 0 {
		identity.id = maphash.Bytes(seed, id) | 1
	}
	return identity
}

// Key is a short form, for large maps.
func (i *Identity) Key() uint64 { return maphash.Comparable(seed, *i) }

// Order follows a trail's committed transactions. The zero value has seen none.
type Order struct {
	highest format.ParsedCSN
	firstID uint64          // of the transactions with that CSN
	sharing map[uint64]bool // the ids of the others
}

// GoesBack takes in the next transaction, and reports whether its CSN lies
// below the highest so far, or it is one of those with the highest, again.
func (o *Order) GoesBack(tx *Identity) bool {
	switch order, ok := tx.CSN.Compare(o.highest); {
	case !tx.CSN.Valid():
		return false
	case !ok || order > 0:
		o.highest, o.firstID, o.sharing = tx.CSN, tx.id, nil
		return false
	case order < 0 || tx.id != 0 && (tx.id == o.firstID || o.sharing[tx.id]):
		return true
	case o.sharing == nil:
		o.sharing = map[uint64]bool{}
	}
	if len(o.sharing) < maxSharing {
		o.sharing[tx.id] = true
	}
	return false
}

// Span is a range of CSNs. The zero value is empty.
type Span struct{ Low, High format.ParsedCSN }

// Include widens the span to hold a CSN.
func (s *Span) Include(csn format.ParsedCSN) {
	switch order, ok := csn.Compare(s.High); {
	case !csn.Valid():
	case !ok:
		s.Low, s.High = csn, csn
	case order >= 0:
		s.High = csn
	default:
		if order, _ := csn.Compare(s.Low); order < 0 {
			s.Low = csn
		}
	}
}

// MayOverlap is false only where the spans are known to lie apart. An end that is not set is open.
func (s Span) MayOverlap(other Span) bool {
	above, _ := s.Low.Compare(other.High)
	below, _ := s.High.Compare(other.Low)
	return above <= 0 && below >= 0
}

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
