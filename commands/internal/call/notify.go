package call

import (
	"logdump/commands/render"
	"logdump/trail"
)

// Scanned counts the records of a search or a count, and prints the lines that NOTIFY asks for.
type Scanned struct {
	Records int64

	call     *Call // nil where NOTIFY does not apply
	out      *render.Printer
	scrolled bool // the last line printed has no newline, as the next is to overwrite it
}

// NewScanned starts at no records.
func (c *Call) NewScanned() Scanned {
	if c.Notify.Every == 0 {
		return Scanned{}
	}
	if c.Quiet { // stdout is only results
		return Scanned{call: c, out: c.Errs}
	}
	return Scanned{call: c, out: c.Out}
}

// AddOne counts a record.
func (s *Scanned) AddOne(rec *trail.Record) {
	s.Records++
	if s.call != nil && s.Records%s.call.Notify.Every == 0 {
		s.scrolled = s.call.Notify.Scrolling
		s.out.Scanned(s.Records, rec, s.scrolled)
	}
}

// Add counts records that follow each other.
func (s *Scanned) Add(records []trail.Record) {
	if s.call == nil {
		s.Records += int64(len(records))
		return
	}
	for i := range records {
		s.AddOne(&records[i])
	}
}

// End finishes the line that SCANSCROLLING rewrites, before other output.
func (s *Scanned) End() {
	if s.scrolled {
		s.scrolled = false
		s.out.Linef("")
	}
}
