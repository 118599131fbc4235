package verify

import (
	"context"
	"fmt"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/text"
	"logdump/trail/txn"
)

// maxSuspects bounds the transactions that wait for a look back.
const maxSuspects = 200_000

// order finds the stretches in which the CSN lies below the highest so far, or
// a transaction comes again. To tell whether the trail already holds their
// transactions, it reads again the chunks that have such CSNs.
type order struct {
	ctx   context.Context
	seen  txn.Order
	index txn.Index

	current   *stretch
	ended     []*Fault // of the stretches that no whole transaction has followed yet
	suspects  []suspect
	suspected txn.Span
}

// stretch is a run of transactions that go back.
type stretch struct {
	*Fault
	firstCSN           format.CSN
	end                trail.Position
	transactions, held int64
}

type suspect struct {
	key     uint64
	start   trail.Position
	stretch *stretch
}

// check takes in a committed transaction. It returns the fault of a stretch that starts with it, or nil.
func (o *order) check(tx *trail.Transaction, id *txn.Identity) (started *Fault) {
	if !o.seen.GoesBack(id) {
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
	o.suspects = append(o.suspects, suspect{id.Key(), tx.Start, o.current})
	o.suspected.Include(id.CSN)
	return started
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
	o.suspects, o.suspected = o.suspects[:0], txn.Span{}
	return nil
}

// earliest returns where the trail first has each of the suspects.
func (o *order) earliest() (map[uint64]trail.Position, error) {
	earliest := map[uint64]trail.Position{}
	for _, s := range o.suspects {
		earliest[s.key] = trail.Position{RBA: trail.NoRBA}
	}
	missing := len(earliest)
	return earliest, o.index.Visit(o.ctx, o.suspected, func(tx *trail.Part, key uint64) error {
		if earliest[key].RBA != trail.NoRBA {
			return nil
		}
		earliest[key] = tx.Start
		if missing--; missing == 0 {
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
