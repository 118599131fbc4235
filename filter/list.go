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
type List struct {
	// Match is empty until a MATCH is typed.
	Match Mode

	criteria []Criterion
	joined   bool // criteria that narrow each other have shared a line
	line     int  // the last on which a criterion was typed
	first    int  // the place in criteria of the first on that line
}

// Criteria returns the criteria in the order typed. The caller must not change them.
func (l *List) Criteria() []Criterion { return l.criteria }

// Mode sums up how the list's subjects combine.
func (f *Filter) Mode(l *List) Mode {
	_, _, mixed := l.mix()
	narrowed := slices.ContainsFunc(l.criteria, isColumn) &&
		slices.ContainsFunc(l.criteria, func(c Criterion) bool { return c.subject() != l.criteria[0].subject() })
	switch {
	case l.Match != "":
		return l.Match
	case l != &f.Include:
	case l.joined, narrowed && !mixed:
		return MatchAll
	}
	return MatchAny
}

// NarrowsAlternatives reports whether the include list's COLUMN criteria must hold although its mode is MatchAny.
func (f *Filter) NarrowsAlternatives() bool {
	_, _, mixed := f.Include.mix()
	return mixed && slices.ContainsFunc(f.Include.criteria, isColumn)
}

func isColumn(c Criterion) bool { return c.Kind == Column }

// mix returns two criteria that are alternatives only because they stand on separate lines.
func (l *List) mix() (a, b Criterion, mixed bool) {
	others := slices.DeleteFunc(slices.Clone(l.criteria), isColumn)
	if l.Match == "" && !l.joined && len(others) > 1 {
		if i := slices.IndexFunc(others[1:], others[0].narrows); i >= 0 {
			return others[0], others[1+i], true
		}
	}
	return a, b, false
}

// included is the rule for INCLUDE.
func (l *List) included() (Condition, error) {
	switch l.Match {
	case MatchAny:
		return anyCriterion(l.criteria), nil
	case MatchAll:
		return allCriteria(l.criteria, inInclude), checkAllBounds(l.criteria)
	}
	others := slices.DeleteFunc(slices.Clone(l.criteria), isColumn)
	columns := slices.DeleteFunc(slices.Clone(l.criteria), func(c Criterion) bool { return !isColumn(c) })
	var terms []Condition
	var err error
	switch {
	case len(others) == 0:
	case l.joined:
		terms, err = append(terms, allCriteria(others, byDefault)), checkAllBounds(others)
	default:
		terms, err = append(terms, anyCriterion(others)), checkRanges(others)
	}
	for _, criteria := range bySubject(columns) {
		terms = append(terms, inOneImage(criteria))
	}
	return All(terms...), err
}

func (l *List) excluded() Condition {
	if l.Match == MatchAll {
		return allCriteria(l.criteria, always)
	}
	return anyCriterion(l.criteria)
}

func anyCriterion(criteria []Criterion) Condition {
	return Any(conditions(namesFirst(pairBounds(criteria)))...)
}

// allCriteria demands all criteria, but only one of those on a subject that are alternatives from that level on.
func allCriteria(criteria []Criterion, level alternative) Condition {
	var terms []Condition
	for _, group := range bySubject(namesFirst(pairBounds(criteria))) {
		alternatives, others := splitAlternatives(group, level)
		if alternatives != nil {
			terms = append(terms, Any(conditions(alternatives)...))
		}
		terms = append(terms, conditions(others)...)
	}
	return All(terms...)
}

func splitAlternatives(criteria []Criterion, level alternative) (alternatives, others []Criterion) {
	for _, c := range criteria {
		if c.alternative >= level {
			alternatives = append(alternatives, c)
		} else {
			others = append(others, c)
		}
	}
	return alternatives, others
}

// namesFirst puts table names and types in front, as they are cheap and often settle the matter.
func namesFirst(criteria []Criterion) []Criterion {
	names, others := splitAlternatives(criteria, always)
	return append(names, others...)
}

func bySubject(criteria []Criterion) (groups [][]Criterion) {
	places := map[subject]int{}
	for _, c := range criteria {
		place, known := places[c.subject()]
		if !known {
			place, groups = len(groups), append(groups, nil)
			places[c.subject()] = place
		}
		groups[place] = append(groups[place], c)
	}
	return groups
}

func conditions(criteria []Criterion) []Condition {
	all := make([]Condition, len(criteria))
	for i, c := range criteria {
		all[i] = c.ofChange()
	}
	return all
}
