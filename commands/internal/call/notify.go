package call

import "logdump/trail"

// Scanned counts the records of a search or a count, and prints the lines that NOTIFY asks for.
type Scanned struct {
	call    *Call
	records int64
}

// NewScanned starts at no records.
func (c *Call) NewScanned() Scanned { return Scanned{call: c} }

func (s *Scanned) every() int64 {
	if s.call.Quiet {
		return 0
	}
	return s.call.Notify.Every
}

// Add counts records that follow each other.
func (s *Scanned) Add(records []trail.Record) {
	if every := s.every(); every > 0 {
		for i := every - s.records%every - 1; i >= 0 && i < int64(len(records)); i += every {
			s.call.Out.Scanned(s.records+i+1, &records[i], s.call.Notify.Scrolling)
		}
	}
	s.records += int64(len(records))
}

// End finishes the line that SCANSCROLLING rewrites.
func (s *Scanned) End() {
	if every := s.every(); s.call.Notify.Scrolling && every > 0 && s.records >= every {
		s.call.Reply("")
	}
}
