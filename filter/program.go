package filter

import (
	"slices"

	"logdump/trail"
	"logdump/trail/row"
)

// Options is what a program depends on besides its filter.
type Options struct {
	Decoding row.Settings
	// EachRecord makes the original's criteria judge the two records of an
	// update apart, as its NEXT and COUNT do. COLUMN and WHERE never do.
	EachRecord bool
	// KeepPieces passes the pieces of large values that cannot be tested, for a job that must not overlook one.
	KeepPieces bool
	// NotesAbandoned is for a job that takes what a restart abandoned, and does not mark it.
	NotesAbandoned bool
	// Reads is the operands whose values the job wants.
	Reads []Operand
}

// Program is a compiled filter. It is immutable, and shared by goroutines.
type Program struct {
	options Options
	// Each is nil where it would pass everything.
	include, exclude *Condition
}

// Compile returns the program that passes what all the filters pass. Only the
// first can exclude. It refuses bounds that enclose nothing.
func Compile(options Options, f Filter, narrower ...Filter) (*Program, error) {
	p := &Program{options: options}
	var terms []Condition
	for _, f := range append(slices.Clone(narrower), f) {
		if !f.disabled && len(f.Include.criteria) > 0 {
			included, err := f.Include.included()
			if err != nil {
				return nil, err
			}
			terms = append(terms, included)
		}
		if f.Where != nil {
			terms = append(terms, f.Where.Condition.onChanges())
		}
	}
	if terms != nil {
		p.include = new(All(terms...))
	}
	if !f.disabled && len(f.Exclude.criteria) > 0 {
		p.exclude = new(f.Exclude.excluded())
	}
	return p, nil
}

// whole returns all that the program tests.
func (p *Program) whole() Condition {
	var both []Condition
	for _, c := range []*Condition{p.include, p.exclude} {
		if c != nil {
			both = append(both, *c)
		}
	}
	for _, o := range p.options.Reads {
		both = append(both, o.condition(nil, nil))
	}
	return All(both...)
}

// Need says what a walk must work out for the program's matchers.
func (p *Program) Need() trail.Need {
	c := p.whole()
	if c.ofPairs && !p.options.EachRecord {
		return max(c.need, trail.NeedChanges)
	}
	return c.need
}

// MayTake implements trail.Filter.
func (p *Program) MayTake(b trail.Bounds) bool {
	return p.include == nil || p.include.mayHold(b)
}

// Filter returns the program for a selection, or nil if it passes everything.
func (p *Program) Filter() trail.Filter {
	if p.include == nil && p.exclude == nil {
		return nil
	}
	return p
}
