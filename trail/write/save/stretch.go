package save

import (
	"errors"

	"logdump/trail"
	"logdump/trail/query/verify"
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
	trail.Position
	Why error
}

func (s *salvage) copy(rec *trail.Record) error {
	if rec.Type == trail.FileHeader && s.writer.Size() > 0 {
		return nil
	}
	// A faulty change has already cost its transaction. A header's faults do not reach the new one.
	if !rec.IsChange() && rec.Type != trail.FileHeader {
		if _, err := s.checker.Check(rec); err != nil {
			s.fault(rec.Position, err.Error())
			return nil
		}
	}
	if err := s.writer.Copy(rec, trail.Edit{Certain: s.Unaltered || s.later.confirm(rec)}); err != nil {
		return err
	}
	k, length := &s.stretch, int64(len(rec.Bytes()))
	at := s.writer.Size() - length
	if k.Old.Seqno != rec.Seqno || k.Old.RBA+k.Length != rec.RBA || k.NewRBA+k.Length != at {
		s.endStretch()
	}
	if k.Length == 0 {
		k.Old, k.NewRBA = rec.Position, at
	}
	k.Length += length
	return nil
}

func (s *salvage) fault(at trail.Position, why string) {
	s.Faults++
	s.lose(Loss{Position: at, Why: errors.New(why)})
}

func (s *salvage) lose(l Loss) {
	if l.Transaction != nil {
		s.earlier = nil
		switch rec, complete := errors.AsType[*faultyRecord](l.Why); {
		case l.Transaction.Ending == trail.Abandon:
			s.Abandoned++
		case !complete:
			s.Partial++
		case rec.kind == verify.MissingDefinition:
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
