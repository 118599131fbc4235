package filter

import "slices"

// Mode says how many of a list's criteria must hold.
type Mode string

// The modes.
const (
	MatchAny Mode = "ANY"
	MatchAll Mode = "ALL"
)

// List is the criteria that include, or that exclude.
//
// In the original, any one criterion is enough until MATCH ALL is typed. People expect more, so with no MATCH
// the include list has two exceptions. COLUMN, which the original lacks, always narrows the rest. And criteria
// on different subjects that share a line, as tutorials write them, must all hold, and from then on so must
// those of other lines. Even where all must hold, two values of one subject, such as two tables, can only be
// meant as alternatives: see [alternative]. In any mode, a lower and an upper bound count as one: see bounds.go.
type List struct {
	// Match is empty until a MATCH is typed.
	Match Mode

	criteria []Criterion
	joined   bool // criteria that narrow each other have shared a line
}

// Criteria returns the criteria in the order typed. The caller must not change them.
func (l *List) Criteria() []Criterion { return l.criteria }

// Mode sums up how the list's subjects combine.
func (f *Filter) Mode(l *List) Mode {
	if l.Match != "" {
		return l.Match
	}
	columnNarrows := slices.ContainsFunc(l.criteria, isColumn) && len(bySubject(l.criteria)) > 1 && l.mixed() == nil
	if l == &f.Include && (l.joined || columnNarrows) {
		return MatchAll
	}
	return MatchAny
}

// mixed returns two criteria that are alternatives only because they stand on separate lines, or nil.
func (l *List) mixed() []Criterion {
	_, others := partition(l.criteria, isColumn)
	if l.Match == "" && !l.joined && len(others) > 1 {
		if i := slices.IndexFunc(others[1:], others[0].narrows); i >= 0 {
			return []Criterion{others[0], others[1+i]}
		}
	}
	return nil
}

func isColumn(c Criterion) bool { return c.Kind == Column }

// included is the rule for INCLUDE.
func (p *Program) included(l *List) (Condition, error) {
	switch l.Match {
	case MatchAny:
		c, _ := p.anyCriterion(l.criteria) // MATCH ANY is how to ask for what lies outside a range
		return c, nil
	case MatchAll:
		return p.allCriteria(l.criteria, inInclude)
	}
	columns, others := partition(l.criteria, isColumn)
	var terms []Condition
	for _, criteria := range bySubject(columns) {
		terms = append(terms, inOneImage(criteria))
	}
	if others == nil {
		return All(terms...), nil
	}
	rest, err := p.anyCriterion(others)
	if l.joined {
		rest, err = p.allCriteria(others, byDefault)
	}
	return All(slices.Insert(terms, 0, rest)...), err
}

// excluded is the rule for EXCLUDE, which accepts even bounds that enclose nothing.
func (p *Program) excluded(l *List) Condition {
	c, _ := p.anyCriterion(l.criteria)
	if l.Match == MatchAll {
		c, _ = p.allCriteria(l.criteria, always)
	}
	return c
}

// anyCriterion demands one criterion or range. The error is about bounds that enclose nothing.
func (p *Program) anyCriterion(criteria []Criterion) (Condition, error) {
	joined, err := joinRanges(criteria)
	return Any(p.conditions(joined)...), err
}

// allCriteria demands all criteria, but only one of those on a subject that are alternatives at that level.
func (p *Program) allCriteria(criteria []Criterion, level alternative) (Condition, error) {
	joined, _ := joinRanges(criteria) // checkRanges, below, tries every pair of bounds
	var terms []Condition
	for _, group := range bySubject(joined) {
		alternatives, others := partition(group, func(c Criterion) bool { return c.alternative >= level })
		if alternatives != nil {
			terms = append(terms, Any(p.conditions(alternatives)...))
		}
		terms = append(terms, p.conditions(others)...)
	}
	return All(terms...), checkRanges(criteria, compareTimesOrCSNs)
}

func partition[T any](all []T, is func(T) bool) (those, others []T) {
	for _, one := range all {
		if is(one) {
			those = append(those, one)
		} else {
			others = append(others, one)
		}
	}
	return those, others
}

func bySubject(criteria []Criterion) (groups [][]Criterion) {
	places := map[subject]int{}
	for _, c := range criteria {
		if _, known := places[c.subject()]; !known {
			places[c.subject()] = len(groups)
			groups = append(groups, nil)
		}
		place := places[c.subject()]
		groups[place] = append(groups[place], c)
	}
	return groups
}

// conditions returns those of the criteria, each on a whole change unless Options.EachRecord is set.
func (p *Program) conditions(criteria []Criterion) []Condition {
	all := make([]Condition, len(criteria))
	for i, c := range criteria {
		all[i] = c.condition
		if c.ofRecord && !p.options.EachRecord {
			all[i] = c.ofChange()
		}
	}
	return all
}
