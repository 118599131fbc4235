package filter

import (
	"logdump/trail"
	"logdump/trail/row"
)

// The doubts that several tests have.
const (
	largeValue trail.Doubt = "the record is a piece of a large value"
	leftOut    trail.Doubt = "the change leaves the column out"
	otherType  trail.Doubt = "the value typed is not of the column's type"
	noStart    trail.Doubt = "the start of the transaction is missing"
)

// doubt is why a test could not be made.
type doubt struct {
	why     trail.Doubt
	failure error // in place of a reason, where the search must end
}

// outweighs picks the one of two doubts that is to be reported.
func (d doubt) outweighs(other doubt) bool {
	return other.failure == nil && (d.failure != nil || d.why == largeValue)
}

// matcher runs a program on one goroutine. It holds only caches and scratch
// space: all that it finds out about a record is in its answer.
type matcher struct {
	program          *Program
	include, exclude test
	decoder          *row.Decoder
	picker           picker
	change           row.Change
	scratch          []byte
	doubt            doubt // behind the last cannotTell

	// The first record of the last update that has two, and whether that was taken.
	firstHalf      trail.Position
	firstHalfTaken bool
}

func (p *Program) newMatcher() *matcher {
	return &matcher{program: p, decoder: row.NewDecoder(p.options.Decoding), firstHalf: trail.Position{RBA: trail.NoRBA}}
}

// NewTest implements trail.Filter.
func (p *Program) NewTest() trail.Test {
	m := p.newMatcher()
	if p.include != nil {
		m.include = p.include.bind(m)
	}
	if p.exclude != nil {
		m.exclude = p.exclude.bind(m)
	}
	if p.options.EachRecord {
		return m.judge
	}
	return m.judgeChange
}

// judgeChange gives the second record of an update the verdict of its first.
func (m *matcher) judgeChange(rec *trail.Record) (bool, trail.Doubt, error) {
	change := rec.Change()
	if change.Second == nil {
		return m.judge(rec)
	}
	if change.Second == rec && m.firstHalf == change.Position {
		return m.firstHalfTaken, "", nil
	}
	taken, why, err := m.judge(change.Record)
	m.firstHalf, m.firstHalfTaken = change.Position, taken
	return taken, why, err
}

// judge neither includes nor excludes a record on a test that cannot be made.
func (m *matcher) judge(rec *trail.Record) (bool, trail.Doubt, error) {
	included, excluded := yes, no
	m.picker.loaded = false
	if m.include != nil {
		included = m.include(rec)
	}
	if included == no {
		return false, "", nil
	}
	d := m.doubt
	if m.exclude != nil {
		excluded = m.exclude(rec)
	}
	switch {
	case excluded == yes:
		return false, "", nil
	case included == yes && excluded == no:
		return true, "", nil
	case included == yes, excluded == cannotTell && m.doubt.outweighs(d):
		d = m.doubt
	}
	return included == yes && d.failure == nil, d.why, d.failure
}

// Reader gives the values of a change, trimmed and valid until the next call.
// They are nil if the change lacks one of them, and then there may be a doubt.
type Reader func(trail.Change) ([]row.Value, trail.Doubt, error)

// NewReader returns what reads Options.Reads on one goroutine.
func (p *Program) NewReader() Reader {
	m := p.newMatcher()
	var readers []reader
	for _, o := range p.options.Reads {
		readers = append(readers, o.bind(m))
	}
	values, value := make([]row.Value, len(readers)), new(Value)
	return func(change trail.Change) ([]row.Value, trail.Doubt, error) {
		m.picker.loaded = false
		complete := true
		for i, read := range readers {
			switch read(change.Record, value) {
			case no:
				return nil, "", nil
			case cannotTell:
				complete = false
			case yes:
				values[i] = value.Trimmed(value.padded())
			}
		}
		if !complete {
			return nil, m.doubt.why, m.doubt.failure
		}
		return values, "", nil
	}
}

func (m *matcher) doubts(why trail.Doubt) verdict {
	m.doubt = doubt{why: why}
	return cannotTell
}

func (m *matcher) fails(err error) verdict {
	m.doubt = doubt{failure: err}
	return cannotTell
}
