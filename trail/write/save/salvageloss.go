package save

import (
	"errors"
	"fmt"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/txn"
)

// Kept is a stretch that a salvage copied unbroken.
type Kept struct {
	Old            trail.Position
	NewRBA, Length int64
}

// Loss is something that a salvage left out.
type Loss struct {
	// Transaction is nil for bytes that belong to none.
	Transaction *trail.Transaction
	Fate        txn.Fate
	Changes     int64
	trail.Position
	Why error
}

func (s *salvage) fault(at trail.Position, why string) {
	s.Faults++
	s.lose(Loss{Position: at, Why: errors.New(why)})
}

func (s *salvage) lose(l Loss) {
	if l.Transaction != nil {
		rec, complete := errors.AsType[*faultyRecord](l.Why)
		switch {
		case l.Fate.IsAbandoned():
			s.Abandoned[l.Fate]++
		case !complete:
			s.Partial++
		case rec.flaw == row.MissingDefinition:
			s.Undefined++
		default:
			s.Faulty++
		}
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

// ErrUnlocated is in the refusal of a short file, which [SalvageOptions.Anyway] overrules.
var ErrUnlocated = errors.New("the loss cannot be located, so no transaction of that file is known to be whole, and nothing was written")

// ShortFile is a file that has lost whole records. Any that are gone from its middle leave no trace.
type ShortFile struct {
	Seqno int
	// LastCSN is the header's, if that shows the file's end to be gone. Else it is "".
	LastCSN format.CSN
}

// checkShort fails for a loss that cannot be located. A file whose end is known to be gone
// is as safe as one that is cut inside a record: either may have lost more, and nothing says so.
func (s *salvage) checkShort(d *trail.Damage) error {
	anyKept := s.keptTo.Seqno == d.Seqno && s.keptTo.RBA > 0
	if d.Kind != trail.WrongSize || !anyKept {
		return nil
	}
	file := ShortFile{d.Seqno, s.lostLastCSN(trail.ReadHeader(d.Path))}
	if file.LastCSN == "" && !s.Anyway {
		return fmt.Errorf("%w; %w", d, ErrUnlocated)
	}
	s.Short = append(s.Short, file)
	return nil
}

// lostLastCSN returns the header's LastCSN if the file, which has been read, stops before it. The time must
// agree: the CSN is also missing where a hole has joined the end of the last transaction to an earlier one.
func (s *salvage) lostLastCSN(h *format.Header) format.CSN {
	csn, _ := h.Field(format.KeyLastCSN).Text()
	time, hasTime := h.Field(format.KeyLastIOTime).Number()
	order, ok := s.highestCSN.Compare(format.ParseCSN(csn))
	stopsEarlier := hasTime && s.lastTime < trail.Timestamp(time)
	if ok && order < 0 && stopsEarlier {
		return format.CSN(csn)
	}
	return ""
}
