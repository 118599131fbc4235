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
	// OnlyShown says that nothing acts on the answer, so it may be refused halfway. See [Program.Resolve].
	OnlyShown bool
	// Reads is the operands whose values the job wants.
	Reads []Operand
}

// Program is a compiled filter, and a trail.Filter. It is immutable, and shared by goroutines.
type Program struct {
	options Options
	// Each is nil where it would pass everything.
	include, exclude *Condition
	onlyChanges      bool // as under any WHERE
	// whole is all that the program tests or reads. It gives the names, the needs and predictions, and never judges a record.
	whole Condition
	// required is the tables that must exist.
	required []tableUse
	// tables gives the table that each name with no schema stands for.
	tables map[string]string
}

// Compile returns the program that passes what all the filters pass. Only f
// can exclude. It refuses bounds that enclose nothing.
func Compile(options Options, f Filter, narrower ...Filter) (*Program, error) {
	p := &Program{options: options}
	var terms []Condition
	for _, f := range append(slices.Clone(narrower), f) {
		if !f.disabled && len(f.Include.criteria) > 0 {
			included, err := p.included(&f.Include)
			if err != nil {
				return nil, err
			}
			terms = append(terms, included)
		}
		if f.Where != nil {
			p.onlyChanges = true
			terms = append(terms, f.Where.Condition)
		}
		if f.Where != nil && f.Where.IsClause {
			p.required = append(p.required, f.Where.Condition.tables...)
		}
	}
	if terms != nil {
		p.include = new(All(terms...))
	}
	if !f.disabled && len(f.Exclude.criteria) > 0 {
		p.exclude = new(p.excluded(&f.Exclude))
		terms = append(terms, Not(*p.exclude))
	}
	for _, o := range options.Reads {
		terms = append(terms, o.Is(IsNull(true))) // any test will do: it only brings the operand's names to Check
	}
	p.whole = All(terms...)
	return p, nil
}

// Program returns a program of this condition alone, which must have no names to check.
func (c Condition) Program() *Program { return &Program{include: &c, whole: c} }

// Filter returns the program for a selection, or nil if it passes everything.
func (p *Program) Filter() trail.Filter {
	if p.include == nil && p.exclude == nil {
		return nil
	}
	return p
}

// Need implements trail.Filter.
func (p *Program) Need() trail.Need { return p.whole.need }

// MayTake implements trail.Filter.
func (p *Program) MayTake(b trail.Bounds) bool {
	return p.include == nil || p.include.predict(assumption{bounds: &b}) != no
}

// TableNamed returns the table that a name stands for, where Resolve has found one, and otherwise the name.
func (p *Program) TableNamed(typed string) string { return cmp.Or(p.tables[typed], typed) }

// Times returns the times that the program compares with.
func (p *Program) Times() []trail.Timestamp { return slices.Clip(p.whole.times) }

// NamesStretch reports whether the program asks for certain times or CSNs.
func (p *Program) NamesStretch() bool {
	return p.include != nil && len(p.include.times)+len(p.include.csns) > 0
}

// Tables returns a test of whether the program takes a table, or nil if it takes all. Ok is false
// if the program tests more than which tables it takes, and over what stretch of times or CSNs.
func (p *Program) Tables() (takes func(name string) bool, ok bool) {
	ok = p.whole.about&aboutMore == 0
	if !ok || p.whole.about&aboutTables == 0 {
		return nil, ok
	}
	return func(name string) bool { return p.whole.predict(p.tableIs(name)) != no }, true
}

// ReachesPurged is ReachesBefore, but only for a series: there, what lies before the first file has been purged.
func (p *Program) ReachesPurged(ctx context.Context, s trail.Selection) bool {
	return s.Trail.IsSeries() && p.ReachesBefore(ctx, s)
}

// ReachesBefore reports whether the program or the selection asks for a CSN
// or a time that lies before a trail which does not start with file 0.
func (p *Program) ReachesBefore(ctx context.Context, s trail.Selection) bool {
	asked := cmp.Or(p.include, &Condition{})
	times := append([]trail.Timestamp{s.Earliest, s.Latest}, asked.times...)
	times = slices.DeleteFunc(times, func(t trail.Timestamp) bool { return t == 0 })
	if len(asked.csns)+len(times) == 0 || s.Trail.Start().Seqno == 0 {
		return false
	}
	r := s.Trail.Reader(ctx, s.Trail.Start())
	defer r.Close()
	rec, err := r.StepTo((*trail.Record).IsChange, false)
	if err != nil {
		return false // the end, or a failure that is the command's to report
	}
	earliest := rec.Time()
	if !rec.Begins() {
		earliest++ // its transaction began in a missing file, at the very same time, so that time is not all here
		rec, err = r.StepTo((*trail.Record).Begins, false)
	}
	if len(times) > 0 && slices.Min(times) < earliest {
		return true
	}
	return err == nil && slices.ContainsFunc(asked.csns, func(csn format.ParsedCSN) bool {
		order, _ := format.ParseCSN(rec.CSN()).Compare(csn)
		return order > 0
	})
}
