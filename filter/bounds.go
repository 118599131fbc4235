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

// joinRanges makes one criterion of each bound and the next on its subject, where they enclose
// a range. The error is about the first two that are refused; it has joined the rest all the same.
func joinRanges(criteria []Criterion) (joined []Criterion, err error) {
	last := map[subject]int{} // the place in joined of the last bound
	for _, c := range criteria {
		if i, found := last[c.subject()]; found {
			if lower, upper, ok := ends(joined[i], c); ok {
				refusal := checkRange(lower, upper)
				err = cmp.Or(err, refusal)
				if order, known := compareBounds(lower, upper); known && order <= 0 {
					joined[i].condition = All(lower.condition, upper.condition)
					joined[i].comparison = ""
					continue
				}
			}
		}
		if c.comparison.Orders() {
			last[c.subject()] = len(joined)
		}
		joined = append(joined, c)
	}
	return joined, err
}

// strayBound returns a bound on a time or a CSN that stands beside others, but forms a range with none.
// As an alternative it leaves one end open, where it was probably meant to correct a range.
func strayBound(criteria []Criterion) (stray Criterion, found bool) {
	bounds, _ := partition(criteria, Criterion.boundsStretch)
	for _, group := range bySubject(bounds) {
		joined, err := joinRanges(group)
		i := slices.IndexFunc(joined, Criterion.boundsStretch)
		if i >= 0 && len(group) > 1 && err == nil { // Compile reports the error
			return joined[i], true
		}
	}
	return stray, false
}

// eachRange checks each lower bound with each upper bound on its subject. It is for bounds that must all hold.
func eachRange(criteria []Criterion, check func(lower, upper Criterion) error) error {
	bounds, _ := partition(criteria, func(c Criterion) bool { return c.comparison.Orders() })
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

// ends sorts two criteria into a lower and an upper bound, if they are those on one subject.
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

func (c Criterion) boundsStretch() bool { return c.comparison.Orders() && (c.isTime() || c.isCSN()) }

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

// checkRange refuses times and CSNs that enclose nothing.
func checkRange(lower, upper Criterion) error {
	if !lower.boundsStretch() {
		return nil
	}
	order, known := compareBounds(lower, upper)
	if !known {
		return nil
	}
	// A date alone is only its first instant, which nobody means by a range from it to itself.
	if upper.isTime() && !upper.time.HasClock && lower.time.At == upper.time.At {
		order = 1
	}
	return refuseEmpty(lower, upper, order)
}

// refuseEmpty fails if nothing lies between bounds whose values are in that order.
func refuseEmpty(lower, upper Criterion, order int) error {
	leavesAnEndOut := lower.comparison == Greater || upper.comparison == Less
	if order < 0 || order == 0 && !leavesAnEndOut {
		return nil
	}
	advice := "for what lies outside them use WHERE with OR"
	if upper.isTime() {
		advice = "the earlier time comes first, a date alone is its first instant, and a range over midnight needs both dates"
	}
	return fmt.Errorf("%s and %s enclose nothing: %s", lower, upper, advice)
}
