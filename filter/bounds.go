package filter

import (
	"fmt"
	"slices"
	"strings"

	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/text"
)

// limit is the value at one end of a range.
type limit struct {
	typed   string
	compare func(a, b string) (order int, ok bool)
	isCSN   bool

	// Of STARTTIME and ENDTIME.
	instant  trail.Timestamp
	bareDate bool
}

func (c Comparison) limit(typed string, compare func(a, b string) (int, bool)) *limit {
	if !c.Orders() {
		return nil
	}
	return &limit{typed: typed, compare: compare}
}

// compareTyped orders two typed values as the first type that both can be.
func compareTyped(typedA, typedB string) (int, bool) {
	for _, kind := range []row.Kind{row.Number, row.Time} {
		a, isA := row.Parse(kind, text.Ungroup(typedA))
		b, isB := row.Parse(kind, text.Ungroup(typedB))
		if !isA || !isB {
			continue
		}
		// A day is level with each time in it.
		if order, err := row.Compare(a, b, false); err == nil {
			if kind == row.Time && (strings.HasPrefix(string(a.Bytes), string(b.Bytes)) || strings.HasPrefix(string(b.Bytes), string(a.Bytes))) {
				order = 0
			}
			return order, true
		}
	}
	return strings.Compare(typedA, typedB), true
}

// ends sorts two criteria into a lower and an upper bound, if they are those on one subject.
func ends(a, b Criterion) (lower, upper Criterion, ok bool) {
	if a.comparison.isUpper() {
		a, b = b, a
	}
	areBounds := a.limit != nil && b.limit != nil && a.subject() == b.subject()
	return a, b, areBounds && a.comparison.isLower() && b.comparison.isUpper()
}

// nextBound returns the place of the next bound on the subject of a bound, or -1.
func nextBound(c Criterion, later []Criterion) int {
	if c.limit == nil {
		return -1
	}
	return slices.IndexFunc(later, func(other Criterion) bool { return other.limit != nil && other.subject() == c.subject() })
}

// pairBounds makes one criterion of each bound and the next on its subject, where they enclose a range.
func pairBounds(criteria []Criterion) []Criterion {
	criteria = slices.Clone(criteria)
	for i := 0; i < len(criteria); i++ {
		next := i + 1 + nextBound(criteria[i], criteria[i+1:])
		lower, upper, ok := ends(criteria[i], criteria[next])
		if !ok {
			continue
		}
		if order, known := lower.limit.compare(lower.limit.typed, upper.limit.typed); known && order <= 0 {
			criteria[i].condition, criteria[i].limit = All(lower.condition, upper.condition), nil
			criteria = slices.Delete(criteria, next, next+1)
		}
	}
	return criteria
}

// checkRanges checks bounds that are alternatives, and so pair up as typed.
func checkRanges(criteria []Criterion) error {
	for _, bounds := range bySubject(boundsOf(criteria)) {
		for i := 1; i < len(bounds); i++ {
			if lower, upper, ok := ends(bounds[i-1], bounds[i]); ok {
				if err := checkRange(lower, upper); err != nil {
					return err
				}
				i++
			}
		}
	}
	return nil
}

// strayBound returns a bound on a time or a CSN that stands beside others, but forms a range with none.
// As an alternative it leaves one end open, where it was probably meant to correct a range.
func strayBound(criteria []Criterion) (stray Criterion, found bool) {
	for _, bounds := range bySubject(boundsOf(criteria)) {
		isTime := bounds[0].subject().kind == StartTime
		if len(bounds) == 1 || !isTime && !bounds[0].limit.isCSN {
			continue
		}
		for i := 0; i < len(bounds); i += 2 {
			if _, _, ok := ends(bounds[i], bounds[min(i+1, len(bounds)-1)]); !ok {
				return bounds[i], true
			}
		}
	}
	return stray, false
}

// checkAllBounds checks bounds that must all hold.
func checkAllBounds(criteria []Criterion) error { return eachRange(criteria, checkRange) }

func boundsOf(criteria []Criterion) []Criterion {
	return slices.DeleteFunc(slices.Clone(criteria), func(c Criterion) bool { return c.limit == nil })
}

// eachRange checks each lower bound with each upper bound on its subject.
func eachRange(criteria []Criterion, check func(lower, upper Criterion) error) error {
	bounds := boundsOf(criteria)
	for i, a := range bounds {
		for _, b := range bounds[i+1:] {
			if lower, upper, ok := ends(a, b); ok {
				if err := check(lower, upper); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// checkRange refuses times and CSNs that enclose nothing. As alternatives they
// would select all that lies outside them. Columns wait until their type is known.
func checkRange(lower, upper Criterion) error {
	const dates = "a date alone is its first instant, so for a whole day end on the next"
	if lower.Kind != StartTime && !lower.limit.isCSN {
		return nil
	}
	order, known := lower.limit.compare(lower.limit.typed, upper.limit.typed)
	switch {
	case upper.limit.bareDate && lower.limit.instant == upper.limit.instant:
		return fmt.Errorf("%s and %s are the same instant: %s", lower, upper, dates)
	case !known || !isEmpty(lower, upper, order):
		return nil
	case upper.limit.bareDate:
		return emptyRange(lower, upper, dates)
	case lower.Kind == StartTime:
		return emptyRange(lower, upper, "type the earlier time first, and give each its date if midnight lies between")
	}
	return emptyRange(lower, upper, outsideRange)
}

const outsideRange = "type FILTER CLEAR and other bounds, or for what lies outside them use WHERE with OR"

func isEmpty(lower, upper Criterion, order int) bool {
	leavesAnEndOut := lower.comparison == Greater || upper.comparison == Less
	return order > 0 || order == 0 && leavesAnEndOut
}

func emptyRange(lower, upper Criterion, advice string) error {
	return fmt.Errorf("%s and %s enclose nothing: %s", lower, upper, advice)
}
