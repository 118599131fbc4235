package verify

import (
	"context"
	"fmt"
	"hash/maphash"

	"logdump/trail"
	"logdump/trail/text"
)

// These bound memory: the transactions that wait for a look back, and those that are remembered for sharing one CSN.
const (
	maxSuspects = 200_000
	maxSharing  = 1 << 20
)

var seed = maphash.MakeSeed()

// identity is what names a transaction: only CSN and id together do.
type identity struct {
	csn   trail.ParsedCSN
	id    uint64 // a hash
	hasID bool
}

func identityOf(tx *trail.Transaction) identity {
	csn, id := tx.Identity()
	return identity{trail.ParseCSN(csn), maphash.Bytes(seed, id), len(id) > 0}
}

// order finds the stretches in which the CSN lies below the highest so far, or
// a transaction comes again. To tell whether the trail already holds their
// transactions, it reads again the chunks that have such CSNs.
type order struct {
	ctx  context.Context
	scan trail.Scan

	highest trail.ParsedCSN
	firstID uint64          // of the transactions with that CSN
	sharing map[uint64]bool // the ids of the others

	current   *stretch
	ended     []*Fault // of the stretches that no whole transaction has followed yet
	suspects  []suspect
	suspected span // their CSNs
	chunk     span // of the chunk being merged
	chunks    []chunkSpan
}

// stretch is a run of transactions that go back.
type stretch struct {
	*Fault
	firstCSN           trail.CSN
	end                trail.Position
	transactions, held int64
}

type suspect struct {
	key     uint64
	start   trail.Position
	stretch *stretch
}

func (i *identity) key() uint64 { return maphash.Comparable(seed, *i) }

// span is a range of CSNs. The zero value is empty.
type span struct{ low, high trail.ParsedCSN }

type chunkSpan struct {
	span
	mark trail.Mark
}

func (s *span) include(csn trail.ParsedCSN) {
	if order, ok := csn.Compare(s.high); order > 0 || !ok {
		s.high = csn
	}
	if order, ok := csn.Compare(s.low); order < 0 || !ok {
		s.low = csn
	}
}

func (s span) mayOverlap(other span) bool {
	above, _ := s.low.Compare(other.high)
	below, _ := s.high.Compare(other.low)
	return above <= 0 && below >= 0
}

// check takes in a committed transaction. It returns the fault of a stretch that starts with it, or nil.
func (o *order) check(tx *trail.Transaction, id *identity) (started *Fault) {
	if !id.csn.Valid() || !o.goesBack(id) {
		if !o.chunk.high.Valid() {
			o.chunk.low = id.csn
		}
		if id.csn.Valid() {
			o.chunk.high = id.csn // the highest so far
		}
		if o.current != nil {
			o.ended, o.current = append(o.ended, o.current.Fault), nil
		}
		return nil
	}
	if o.current == nil {
		o.current = &stretch{Fault: new(Fault), firstCSN: tx.CSN()}
		started = o.current.Fault
	}
	o.current.transactions++
	o.current.end = tx.End
	o.suspects = append(o.suspects, suspect{id.key(), tx.Start, o.current})
	o.suspected.include(id.csn)
	o.chunk.include(id.csn)
	return started
}

func (o *order) goesBack(id *identity) bool {
	switch order, ok := id.csn.Compare(o.highest); {
	case !ok || order > 0:
		o.highest, o.firstID, o.sharing = id.csn, id.id, nil
		return false
	case order < 0 || id.hasID && (id.id == o.firstID || o.sharing[id.id]):
		return true
	case o.sharing == nil:
		o.sharing = map[uint64]bool{}
	}
	if len(o.sharing) < maxSharing {
		o.sharing[id.id] = true
	}
	return false
}

func (o *order) endChunk(c *trail.Chunk) {
	if o.chunk != (span{}) {
		o.chunks, o.chunk = append(o.chunks, chunkSpan{o.chunk, c.Mark()}), span{}
	}
}

// lookBack finds out which of the suspects the trail already held.
func (o *order) lookBack() error {
	if len(o.suspects) == 0 {
		return nil
	}
	earliest, err := o.earliest()
	if err != nil {
		return err
	}
	for i, s := range o.suspects {
		if first := earliest[s.key]; first != s.start && first.RBA != trail.NoRBA {
			s.stretch.held++
		}
		if i+1 == len(o.suspects) || o.suspects[i+1].stretch != s.stretch {
			s.stretch.describe()
		}
	}
	o.suspects, o.suspected = o.suspects[:0], span{}
	return nil
}

// earliest returns where the trail first has each of the suspects.
func (o *order) earliest() (map[uint64]trail.Position, error) {
	earliest := map[uint64]trail.Position{}
	for _, s := range o.suspects {
		earliest[s.key] = trail.Position{RBA: trail.NoRBA}
	}
	scan, missing := o.scan, len(earliest)
	scan.Again = []trail.Mark{}
	for _, c := range o.chunks {
		if c.mayOverlap(o.suspected) {
			scan.Again = append(scan.Again, c.mark)
		}
	}
	return earliest, trail.Walk(trail.WithoutProgress(o.ctx), scan, func(c *trail.Chunk) error {
		for _, part := range c.Parts {
			if !part.Closes || part.State() != trail.StateCommitted {
				continue
			}
			id := identityOf(part.Transaction)
			if key := id.key(); earliest[key].RBA == trail.NoRBA {
				earliest[key] = part.Start
				missing--
			}
		}
		if missing == 0 {
			return trail.ErrStop
		}
		return nil
	})
}

func (s *stretch) describe() {
	which := fmt.Sprintf("%s from CSN %s on, up to %s", text.Count(s.transactions, "transaction"), s.firstCSN, s.end)
	s.Length = lengthOf(s.Position, s.end)
	switch s.held {
	case s.transactions:
		s.Kind, s.Message = Repeated, "the trail already holds these: "+which
	case 0:
		s.Kind, s.Message = OutOfOrder, "the CSN goes back: "+which
	default:
		s.Kind, s.Message = OutOfOrder, fmt.Sprintf("the CSN goes back: %s; the trail already holds %d of them", which, s.held)
	}
}
