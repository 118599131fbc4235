package filter

import (
	"cmp"

	"logdump/trail"
	"logdump/trail/row"
)

// matcher runs a program on one goroutine. It holds only caches and scratch
// space: all that it finds out about a record is in its answer.
type matcher struct {
	program          *Program
	include, exclude test
	decoder          *row.Decoder
	picker           picker
	change           row.Change
	scratch          []byte
	current          judging

	// The first record of the last update that has two, and whether that was taken.
	firstHalf      trail.Position
	firstHalfTaken bool
}

// judging is what the tests have found out about the record in hand.
type judging struct {
	// The first reason for a cannotTell, and the first error that must end the search.
	// Both are ignored if other tests settle the verdict all the same.
	doubt   trail.Doubt
	failure error
	places  *places // of the columns, once a test has asked for one
	decoded bool    // picker.change holds this record's columns
}

// doubts notes why a test cannot tell, and returns that verdict. So does fails, for an error.
func (m *matcher) doubts(why trail.Doubt) verdict {
	m.current.doubt = cmp.Or(m.current.doubt, why)
	return cannotTell
}

func (m *matcher) fails(err error) verdict {
	m.current.failure = cmp.Or(m.current.failure, err)
	return cannotTell
}

func (p *Program) newMatcher() *matcher {
	return &matcher{program: p, decoder: row.NewDecoder(p.options.Decoding), firstHalf: trail.Position{RBA: trail.NoRBA}}
}

// NewTest implements trail.Filter.
func (p *Program) NewTest() trail.Test {
	m := p.newMatcher()
	m.include = cmp.Or(p.include, new(All())).bind(m)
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
	if m.program.onlyChanges && !rec.IsChange() {
		return false, "", nil
	}
	m.current = judging{}
	included, excluded := m.include(rec), no
	if included != no && m.exclude != nil {
		excluded = m.exclude(rec)
	}
	passes := min(included, excluded.not())
	saidNo := included == no || m.exclude != nil && excluded == no
	testedColumn := m.current.places != nil
	if saidNo && testedColumn && rec.DefinitionInDoubt() {
		passes = m.doubts(trail.Doubt(row.ErrDoubtful.Error())) // a column may have been sought in the wrong place
	}
	switch {
	case passes != cannotTell:
		return passes == yes, "", nil
	case m.current.failure != nil:
		return false, "", m.current.failure
	}
	return included == yes, m.current.doubt, nil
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
	values := make([]row.Value, len(readers))
	return func(change trail.Change) ([]row.Value, trail.Doubt, error) {
		m.current = judging{}
		for i, read := range readers {
			switch v, result := read(change.Record); result {
			case no:
				return nil, "", nil
			case yes:
				values[i] = v.Trimmed(v.padded())
			}
		}
		if m.current.doubt != "" || m.current.failure != nil {
			return nil, m.current.doubt, m.current.failure
		}
		return values, "", nil
	}
}
