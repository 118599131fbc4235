package txn

import (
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
func IdentityOf(tx *trail.Transaction) (i Identity) {
	i.set(tx)
	return i
}

func (i *Identity) set(tx *trail.Transaction) {
	csn, id := tx.Identity()
	i.CSN = format.ParseCSN(csn)
	i.id = 0
	if len(id) > 0 {
		i.id = maphash.Bytes(seed, id) | 1 // never 0
	}
}

// Key is a hash of the identity, for large maps.
func (i *Identity) Key() uint64 { return maphash.Comparable(seed, *i) }

// ChangesIn counts the changes of a part, those that lie Outside too. An update of two records is one.
func ChangesIn(part *trail.Part) (n int64) {
	for i := range part.Records {
		if part.Records[i].StartsChange() {
			n++
		}
	}
	return n
}

// csnOrder follows a trail's committed transactions. The zero value has seen none.
type csnOrder struct {
	highest format.ParsedCSN
	firstID uint64          // of the transactions with that CSN
	sharing map[uint64]bool // the ids of the others
	// isBehind says that a lower CSN has come since the highest.
	isBehind bool
}

// goesBack takes in the next transaction, and reports whether its CSN lies below the highest so far,
// or equals the highest and its id has been seen. A CSN that cannot be compared starts a new order.
func (o *csnOrder) goesBack(tx *Identity) bool {
	order, ok := tx.CSN.Compare(o.highest)
	switch {
	case !ok || order > 0:
		o.highest, o.firstID = tx.CSN, tx.id
		o.sharing, o.isBehind = nil, false
		return false
	case order < 0:
		o.isBehind = true
		return true
	case tx.id == 0:
		return o.isBehind // nothing else tells it from the others
	case tx.id == o.firstID || o.sharing[tx.id]:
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

// Include widens the span to hold a CSN. One that cannot be compared, being another database's, starts the span anew.
func (s *Span) Include(csn format.ParsedCSN) {
	toHigh, ok := csn.Compare(s.High)
	switch {
	case !csn.Valid():
	case !ok:
		s.Low, s.High = csn, csn
	case toHigh >= 0:
		s.High = csn
	default:
		if toLow, _ := csn.Compare(s.Low); toLow < 0 {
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
