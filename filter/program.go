package filter

import (
	"cmp"
	"context"
	"slices"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
)

// Options is what a program depends on besides its filter.
type Options struct {
	Decoding row.Settings
	// EachRecord makes the original's criteria judge the two records of an
	// update apart, as its NEXT and COUNT do. COLUMN and WHERE never do.
	EachRecord bool
	// Reads is the operands whose values the job wants.
	Reads []Operand
}

// Program is a compiled filter, and a trail.Filter. It is immutable, and shared by goroutines.
type Program struct {
	options Options
	// Each is nil where it would pass everything.
	include, exclude *Condition
	// whole is all that the program tests or reads. It is looked at, and never run.
	whole Condition
	// required is the tables that must exist.
	required []tableUse
	// tables gives the table that each name with no schema stands for. See Resolve.
	tables map[string]string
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
		if f.Where != nil && f.Where.IsClause {
			p.required = append(p.required, f.Where.Condition.tables...)
		}
	}
	if terms != nil {
		p.include = new(All(terms...))
	}
	whole := slices.Clone(terms)
	if !f.disabled && len(f.Exclude.criteria) > 0 {
		p.exclude = new(f.Exclude.excluded())
		whole = append(whole, Not(*p.exclude))
	}
	for _, o := range options.Reads {
		whole = append(whole, o.condition(nil, nil))
	}
	p.whole = All(whole...)
	return p, nil
}

// Filter returns the program for a selection, or nil if it passes everything.
func (p *Program) Filter() trail.Filter {
	if p.include == nil && p.exclude == nil {
		return nil
	}
	return p
}

// Need implements trail.Filter.
func (p *Program) Need() trail.Need {
	if p.whole.ofPairs && !p.options.EachRecord {
		return max(p.whole.need, trail.NeedChanges)
	}
	return p.whole.need
}

// MayTake implements trail.Filter.
func (p *Program) MayTake(b trail.Bounds) bool {
	return p.include == nil || p.include.given(assumption{bounds: &b}) != no
}

// TableNamed returns the table that a name stands for, where Resolve has found one, and otherwise the name.
func (p *Program) TableNamed(typed string) string { return cmp.Or(p.tables[typed], typed) }

// Times returns the times that the program compares with.
func (p *Program) Times() []trail.Timestamp { return slices.Clip(p.whole.times) }

// NamesStretch reports whether the program asks for certain times or CSNs.
func (p *Program) NamesStretch() bool {
	return p.include != nil && len(p.include.times)+len(p.include.csns) > 0
}

// Tables returns the test of a table's name, if the program says no more than which tables it takes and over
// what stretch of times or CSNs. The test is nil where that is all tables.
func (p *Program) Tables() (takes func(name string) bool, ok bool) {
	if !p.whole.simple || !p.whole.ofTables {
		return nil, p.whole.simple
	}
	return func(name string) bool { return p.whole.given(p.tableIs(name)) != no }, true
}

// ReachesPurged reports whether the program or the selection asks for a CSN or a time
// before the first transaction of a series whose first files are gone.
func (p *Program) ReachesPurged(ctx context.Context, s trail.Selection) bool {
	var asked Condition
	if p.include != nil {
		asked = *p.include
	}
	for _, end := range []trail.Timestamp{s.Earliest, s.Latest} {
		if end != 0 {
			asked.times = append(slices.Clip(asked.times), end)
		}
	}
	t := s.Trail
	if len(asked.csns)+len(asked.times) == 0 || !t.IsSeries() || t.Start().Seqno == 0 {
		return false
	}
	r := t.Reader(ctx, t.Start())
	defer r.Close()
	rec, err := r.StepTo((*trail.Record).Begins, false)
	if err != nil {
		return false // the end, or a failure that is the command's to report
	}
	first := format.ParseCSN(rec.CSN())
	return slices.ContainsFunc(asked.times, func(at trail.Timestamp) bool { return at < rec.Time() }) ||
		slices.ContainsFunc(asked.csns, func(csn format.ParsedCSN) bool {
			order, _ := first.Compare(csn)
			return order > 0
		})
}
