package save

import (
	"fmt"

	"logdump/trail"
	"logdump/trail/format"
)

// ShortFile is a file that has lost whole records. Any that are gone from its middle leave no trace.
type ShortFile struct {
	Seqno int
	// LastCSN is the header's, if that shows the file's end to be gone. Else it is "".
	LastCSN format.CSN
}

// checkShort fails for a loss that cannot be located. A file whose end is known to be gone
// is as safe as one that is cut inside a record: either may have lost more, and nothing says so.
func (s *salvage) checkShort(d *trail.Damage) error {
	if anyKept := s.keptTo.Seqno == d.Seqno && s.keptTo.RBA > 0; d.Kind != trail.WrongSize || !anyKept {
		return nil
	}
	file := ShortFile{d.Seqno, s.lostLastCSN(trail.ReadHeader(d.Path))}
	if file.LastCSN == "" && !s.Anyway {
		return fmt.Errorf("%w; the loss cannot be located, so no transaction of that file is known to be whole, and nothing was written; "+
			"SALVAGE path ANYWAY keeps those that look whole, though one may lack changes or be the halves of two", d)
	}
	s.Short = append(s.Short, file)
	return nil
}

// lostLastCSN returns the header's LastCSN if the file, which has been read, stops before it. The time must
// agree: the CSN is also missing where a hole has joined the end of the last transaction to an earlier one.
func (s *salvage) lostLastCSN(h *format.Header) format.CSN {
	csn, _ := h.Field(format.KeyLastCSN).Text()
	time, hasTime := h.Field(format.KeyLastIOTime).Number()
	if order, ok := s.csns.High.Compare(format.ParseCSN(csn)); ok && order < 0 && hasTime && s.lastTime < trail.Timestamp(time) {
		return format.CSN(csn)
	}
	return ""
}
