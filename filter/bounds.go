package filter

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/text"
)

// A bound is a criterion with <, <=, > or >=. As alternatives, a lower and an upper bound would pass
// nearly everything, so two that follow each other on one subject are joined into a range. Where
// they enclose nothing, times and CSNs are refused at once, and a column once its type is known.

// joinRanges makes one criterion of each bound and the next on its subject, where they enclose a range.
// The error is about the first two bounds that enclose nothing. Joined is complete even then.
func joinRanges(criteria []Criterion) (joined []Criterion, err error) {
	last := map[subject]int{} // the place in joined of the last bound
	for _, c := range criteria {
		if i, found := last[c.subject()]; found {
			refusal := checkRanges([]Criterion{joined[i], c}, compareTimesOrCSNs)
			err = cmp.Or(err, refusal)
			if enclose(joined[i], c) {
				joined[i].condition = All(joined[i].condition, c.condition)
				joined[i].comparison = "" // a range is no longer a bound
				continue
			}
		}
		if c.comparison.Orders() {
			last[c.subject()] = len(joined)
		}
		joined = append(joined, c)
	}
	return joined, err
}

func enclose(a, b Criterion) bool {
	lower, upper, ok := ends(a, b)
	if !ok {
		return false
	}
	order, known := compareBounds(lower, upper)
	return known && order <= 0
}

// strayBound returns a bound on a time or a CSN that stands beside others, but forms a range with none.
// As an alternative it leaves one end open, where it was probably meant to correct a range.
func strayBound(criteria []Criterion) (stray Criterion, found bool) {
	bounds, _ := partition(criteria, Criterion.isTimeOrCSNBound)
	for _, group := range bySubject(bounds) {
		joined, err := joinRanges(group)
		i := slices.IndexFunc(joined, Criterion.isTimeOrCSNBound)
		if i >= 0 && len(group) > 1 && err == nil { // Compile reports the error
			return joined[i], true
		}
	}
	return stray, false
}

// checkRanges fails if nothing lies between a lower and an upper bound on one subject, as far as compare can order them.
func checkRanges(criteria []Criterion, compare func(lower, upper Criterion) (order int, known bool)) error {
	bounds, _ := partition(criteria, func(c Criterion) bool { return c.comparison.Orders() })
	for i, a := range bounds {
		for _, b := range bounds[i+1:] {
			lower, upper, ok := ends(a, b)
			if !ok {
				continue
			}
			order, known := compare(lower, upper)
			leavesAnEndOut := lower.comparison == Greater || upper.comparison == Less
			isEmpty := order > 0 || order == 0 && leavesAnEndOut
			if known && isEmpty {
				return fmt.Errorf("%s and %s enclose nothing: the lower comes first, a date alone is its first instant, and a range over midnight needs both dates", lower, upper)
			}
		}
	}
	return nil
}

// ends sorts two criteria into a lower and an upper bound. Ok says that they are one of each, on one subject.
func ends(a, b Criterion) (lower, upper Criterion, ok bool) {
	if a.comparison.isUpper() {
		a, b = b, a
	}
	return a, b, a.subject() == b.subject() && a.comparison.isLower() && b.comparison.isUpper()
}

func (c Criterion) isTime() bool { return c.Kind == StartTime || c.Kind == EndTime }

func (c Criterion) isCSN() bool {
	return c.Kind == CSN || c.Kind == GGSToken && c.name[0] == format.TokenCSN
}

func (c Criterion) isTimeOrCSNBound() bool { return c.comparison.Orders() && (c.isTime() || c.isCSN()) }

// compareTimesOrCSNs is compareBounds for times and CSNs only.
func compareTimesOrCSNs(lower, upper Criterion) (order int, known bool) {
	// A date alone is only its first instant, which nobody means by a range from it to itself.
	if upper.isTime() && !upper.time.HasClock && lower.time.At == upper.time.At {
		return 1, true
	}
	order, known = compareBounds(lower, upper)
	return order, known && lower.isTimeOrCSNBound()
}

// compareBounds orders two bounds on one subject: as CSNs, or else as the first type that both can be.
func compareBounds(lower, upper Criterion) (order int, known bool) {
	low, high := text.Ungroup(lower.bound), text.Ungroup(upper.bound)
	if lower.isCSN() {
		if order, ok := format.CSN(low).Compare(format.CSN(high)); ok {
			return order, true
		}
		order, ok := format.CSN(high).Compare(format.CSN(low)) // only the second may be in a short form
		return -order, ok
	}
	for _, kind := range []row.Kind{row.Number, row.Time} {
		a, isA := row.Parse(kind, low)
		b, isB := row.Parse(kind, high)
		if !isA || !isB {
			continue
		}
		if order, err := row.Compare(a, b, false); err == nil {
			// A day is level with each time in it.
			if kind == row.Time && (bytes.HasPrefix(a.Bytes, b.Bytes) || bytes.HasPrefix(b.Bytes, a.Bytes)) {
				order = 0
			}
			return order, true
		}
	}
	return strings.Compare(lower.bound, upper.bound), true
}
