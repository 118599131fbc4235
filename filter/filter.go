// Package filter chooses records. A [Filter] holds what FILTER and WHERE have
// said. It compiles to an immutable [Program], which a scan applies. A test
// answers yes, no or cannot tell, and what could not be told is counted rather
// than guessed.
//
// Criteria and WHERE both compile to a [Condition]. How criteria combine is in
// list.go and bounds.go. A test of a column is an [Operand], which reads the value
// (pick.go), and a [Predicate], which judges it. Before a scan starts, check.go
// makes sure that the trail has the names in a program.
package filter

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"logdump/trail/text"
)

// Filter passes a record when the include list is empty or holds, the exclude
// list does not hold, and the WHERE condition, if any, does. The zero value
// passes everything. A copy is not affected by later changes.
type Filter struct {
	Include, Exclude List
	// Where is nil without a WHERE. FILTER OFF leaves it in force.
	Where *Where

	disabled      bool
	addedWhileOff bool
}

// Where is a WHERE condition, and its text.
type Where struct {
	Text      string
	Condition Condition
	// IsClause says that it stands on a question's own line. Its tables must then exist.
	IsClause bool
}

// OnlyChanges returns a condition that every change passes, and no other record.
func OnlyChanges() *Where { return &Where{Condition: All()} }

// And returns the condition narrowed by another. Either may be nil.
func (w *Where) And(other *Where) *Where {
	if w == nil || other == nil {
		return cmp.Or(w, other)
	}
	return &Where{Text: w.asTerm() + " AND " + other.asTerm(), Condition: All(w.Condition, other.Condition)}
}

var hasOr = text.LazyRegexp(`(?i)\bOR\b`)

func (w *Where) asTerm() string {
	if hasOr().MatchString(w.Text) {
		return "(" + w.Text + ")"
	}
	return w.Text
}

// Describe says on one line what is in force, or returns "".
func (f *Filter) Describe() string {
	var parts []string
	for i, list := range []*List{&f.Include, &f.Exclude} {
		if f.disabled || len(list.criteria) == 0 {
			continue
		}
		var criteria []string
		for _, c := range list.criteria {
			criteria = append(criteria, c.String())
		}
		part := [...]string{"FILTER ", "FILTER EXCLUDE "}[i] + strings.Join(criteria, ", ")
		if joined, _ := joinRanges(list.criteria); len(joined) > 1 { // a range is one criterion
			part += fmt.Sprintf(" (MATCH %s)", f.Mode(list))
		}
		parts = append(parts, part)
	}
	if f.Where != nil && f.Where.Text != "" {
		parts = append(parts, "WHERE "+f.Where.Text)
	}
	return strings.Join(parts, ", ")
}

// Add appends what one command says to one of the filter's lists. Line is the number of the line that it was typed on.
func (f *Filter) Add(list *List, line int, criteria ...Criterion) {
	first := slices.IndexFunc(list.criteria, func(c Criterion) bool { return c.line == line })
	if list == &f.Include && first >= 0 && list.criteria[first].narrows(criteria[0]) {
		list.joined = true
	}
	for _, c := range criteria {
		c.line = line
		list.criteria = append(list.criteria, c)
	}
	f.addedWhileOff = f.disabled
}

// Clear removes the criteria of one kind.
func (f *Filter) Clear(kind Kind) {
	for _, list := range []*List{&f.Include, &f.Exclude} {
		_, list.criteria = partition(list.criteria, func(c Criterion) bool { return c.Kind == kind })
	}
}

// Switch is FILTER ON or OFF.
func (f *Filter) Switch(on bool) { f.disabled, f.addedWhileOff = !on, false }

// Disabled reports whether the criteria are switched off.
func (f *Filter) Disabled() bool { return f.disabled }

// Active reports whether the filter can suppress anything.
func (f *Filter) Active() bool {
	return f.Where != nil || !f.disabled && len(f.Include.criteria)+len(f.Exclude.criteria) > 0
}

// HasTimes reports whether the filter holds times that were read in some zone.
func (f *Filter) HasTimes() bool {
	if f.Where != nil && f.Where.Condition.times != nil {
		return true
	}
	return slices.ContainsFunc(slices.Concat(f.Include.criteria, f.Exclude.criteria), Criterion.isTime)
}

// Unambiguous fails where the filter probably passes more than its user thinks.
// The commands of Oracle's logdump go on all the same, as they do in the original.
func (f *Filter) Unambiguous() error {
	if f.addedWhileOff {
		return errors.New("a criterion was added while the filter was off; type FILTER ON to apply it, or FILTER OFF to go on without")
	}
	if mixed := f.Include.mixed(); mixed != nil && !f.disabled {
		return fmt.Errorf("%s and %s were typed on separate lines, where either is enough; "+
			"type FILTER MATCH ALL to demand both, or FILTER MATCH ANY to accept either", mixed[0], mixed[1])
	}
	areAlternatives := !f.disabled && f.Include.Match == "" && !f.Include.joined
	if stray, found := strayBound(f.Include.criteria); found && areAlternatives {
		return fmt.Errorf("%s does not replace or narrow the other bounds: it is an alternative to them, with no other end; "+
			"type FILTER CLEAR and the range again, or FILTER MATCH ALL to demand them all, or FILTER MATCH ANY to accept any", stray)
	}
	return nil
}
