package save

import (
	"errors"
	"fmt"

	"logdump/trail"
	"logdump/trail/txn"
)

var errNoNeighbour = errors.New("the rest of the transaction is in a file that is not here; salvage again with that beside this one, to keep it")

// lacksNeighbour reports whether a transaction is incomplete only because it runs over an end of the files at hand.
func (s *salvage) lacksNeighbour(tx *trail.Transaction) bool {
	if tx.HasStart {
		nextIsMissing := s.writer.Closed && !s.Trail.HasLaterFile()
		return tx.Ending == trail.Unfinished && nextIsMissing
	}
	isFirst := s.Faults+s.LeftOut+s.Transactions+s.Shared == 0
	return isFirst && tx.Ending == trail.Commit && s.startsLate
}

func (s *salvage) fault(at trail.Position, why string) {
	s.Faults++
	s.lastFault = at
	s.lose(Loss{Position: at, Why: errors.New(why)})
}

func (s *salvage) lose(l Loss) {
	if l.Transaction != nil && l.fate != txn.SentAgain {
		s.LeftOut++
	}
	s.endStretch()
	s.Lost(l)
}

func (s *salvage) endStretch() {
	if s.stretch.Length > 0 {
		s.Kept(s.stretch)
	}
	s.stretch = Kept{}
}

// checkShort fails for a file of the wrong size of which transactions were kept, as the lost records may be from any
// of them. It accepts a file that is known to lack its end. That may have lost more, but so may one that is cut inside a record.
func (s *salvage) checkShort(d *trail.Damage) error {
	anyKept := s.keptTo.Seqno == d.Seqno && s.keptTo.RBA > 0
	if d.Kind != trail.WrongSize || !anyKept {
		return nil
	}
	if !s.Anyway && !trail.EndsLater(d.Path, s.highestCSN, s.lastTime) {
		return fmt.Errorf("%w; %w", d, ErrUnlocated)
	}
	s.Short = append(s.Short, d.Seqno)
	return nil
}
