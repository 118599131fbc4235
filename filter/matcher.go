package filter

import (
	"logdump/trail"
	"logdump/trail/row"
)

// Doubt is a reason why records could not be tested.
type Doubt = trail.Doubt

// The doubts that several tests have.
const (
	largeValue Doubt = "the record is a piece of a large value"
	leftOut    Doubt = "the change leaves the column out"
	otherType  Doubt = "the value typed is not of the column's type"
	noStart    Doubt = "the start of the transaction is missing"
)

// doubt is why a test could not be made.
type doubt struct {
	why     Doubt
	failure error // in place of a reason, where the search must end
}

func (d doubt) outweighs(other doubt) bool {
	return other.failure == nil && (d.failure != nil || d.why == largeValue)
}

// Matcher runs a program. It belongs to one goroutine.
type Matcher struct {
	Tally

	program          *Program
	include, exclude test
	readers          []reader // of Options.Reads
	value            Value
	values           []row.Value
	decoder          *row.Decoder
	picker           picker
	change           row.Change
	scratch          []byte
	doubt            doubt // behind the last cannotTell
	readsOldKey      bool  // in place of the latest
	firstHalf        struct {
		trail.Position
		taken bool
	}
}

// Matcher returns a new matcher.
func (p *Program) Matcher() *Matcher {
	m := &Matcher{Tally: Tally{Untested: map[Doubt]int64{}}, program: p, decoder: row.NewDecoder(p.options.Decoding)}
	if p.include != nil {
		m.include = p.include.bind(m)
	}
	if p.exclude != nil {
		m.exclude = p.exclude.bind(m)
	}
	for _, o := range p.options.Reads {
		m.readers, m.values = append(m.readers, o.bind(m)), append(m.values, row.Value{})
	}
	return m
}

// Selector returns the matcher as a function, or nil if it passes everything.
func (m *Matcher) Selector() trail.Selector {
	if m.include == nil && m.exclude == nil {
		return nil
	}
	return m.passes
}

// passes neither includes nor excludes a record on a test that cannot be made.
func (m *Matcher) passes(rec *trail.Record) (bool, error) {
	included, excluded := yes, no
	m.picker.loaded = false
	if m.include != nil {
		if included = m.include(rec); included == no {
			if rec.Type.IsKeyUpdate() && !m.missedOldKey {
				m.missedOldKey = m.passesByOldKey(rec)
			}
			return false, nil
		}
	}
	d := m.doubt
	if m.exclude != nil {
		if excluded = m.exclude(rec); excluded == yes {
			return false, nil
		}
	}
	if included == yes && excluded == no {
		if m.program.options.NotesAbandoned && rec.Transaction() != nil && rec.Transaction().Ending == trail.Abandon {
			m.passedAbandoned = true
		}
		return true, nil
	}
	if included == yes || excluded == cannotTell && m.doubt.outweighs(d) {
		d = m.doubt
	}
	if err := m.note(rec, d); err != nil {
		return false, err
	}
	return included == yes || d.why == largeValue && m.program.options.KeepPieces, nil
}

// NewTest implements trail.Filter.
func (p *Program) NewTest() trail.Test { return p.Matcher().test }

// test is judge, but gives the second record of an update the verdict of its first.
func (m *Matcher) test(rec *trail.Record) (bool, Doubt, error) {
	change := rec.Change()
	if change.Second == nil || m.program.options.EachRecord {
		return m.judge(rec)
	}
	if change.Second == rec && m.firstHalf.Position == change.Position {
		return m.firstHalf.taken, "", nil
	}
	taken, why, err := m.judge(change.Record)
	m.firstHalf.Position, m.firstHalf.taken = change.Position, taken
	return taken, why, err
}

// judge neither includes nor excludes a record on a test that cannot be made.
func (m *Matcher) judge(rec *trail.Record) (bool, Doubt, error) {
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

// passesByOldKey finds the update that takes a row away from the key asked for, which WHERE does not pass.
func (m *Matcher) passesByOldKey(rec *trail.Record) bool {
	m.readsOldKey = true
	defer func() { m.readsOldKey = false }()
	return m.include(rec) == yes && (m.exclude == nil || m.exclude(rec) == no)
}

// Read returns the values of Options.Reads in a change, trimmed and valid until the
// next call. They are nil if the change does not pass, or lacks one of them.
func (m *Matcher) Read(change trail.Change) ([]row.Value, error) {
	if passes, err := m.passes(change.Record); !passes {
		return nil, err
	}
	result := yes
	for i, read := range m.readers {
		v := read(change.Record, &m.value)
		if result = min(result, v); v == no {
			return nil, nil
		} else if v == yes {
			m.values[i] = m.value.Trimmed(m.value.padded())
		}
	}
	if result == cannotTell {
		return nil, m.note(change.Record, m.doubt)
	}
	return m.values, nil
}

// note counts a record as untested, unless that is a failure. The first half of an
// update counts for both, as a job may ask about each or about the first alone.
func (m *Matcher) note(rec *trail.Record, d doubt) error {
	switch change := rec.Change(); {
	case d.failure != nil:
	case change.Second == nil || m.program.options.EachRecord:
		m.Untested[d.why]++
	case change.Record == rec:
		m.Untested[d.why] += 2
	}
	return d.failure
}

func (m *Matcher) doubts(why Doubt) verdict {
	m.doubt = doubt{why: why}
	return cannotTell
}

func (m *Matcher) fails(err error) verdict {
	m.doubt = doubt{failure: err}
	return cannotTell
}
