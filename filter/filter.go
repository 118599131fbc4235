// Package filter tests records against criteria. Each answers yes, no, or
// cannot tell, and what could not be told is counted rather than guessed.
package filter

import (
	"slices"

	"logdump/trail"
)

// Kind is the keyword of a criterion.
type Kind string

// The kinds of criterion.
const (
	FileName  Kind = "FILENAME"
	RecType   Kind = "RECTYPE"
	String    Kind = "STRING"
	Hex       Kind = "HEX"
	Int16     Kind = "INT16"
	Int32     Kind = "INT32"
	Int64     Kind = "INT64"
	StartTime Kind = "STARTTIME"
	EndTime   Kind = "ENDTIME"
	RecLen    Kind = "RECLEN"
	AuditRBA  Kind = "AUDITRBA"
	RBA       Kind = "RBA"
	TransInd  Kind = "TRANSIND"
	UndoFlag  Kind = "UNDOFLAG"
	SyskeyLen Kind = "SYSKEYLEN"
	CSN       Kind = "CSN"
	TransID   Kind = "TRANSID"
	GGSToken  Kind = "GGSTOKEN"
	UserToken Kind = "USERTOKEN"
	Column    Kind = "COLUMN"
)

// Family is the kind, with the two ends of a time range as one.
func (k Kind) Family() Kind {
	if k == EndTime {
		return StartTime
	}
	return k
}

// Criterion is one condition on a record.
type Criterion struct {
	Kind Kind
	// Text describes what it looks for.
	Text string
	// Bytes is what a search of the data looks for.
	Bytes []byte
	// Column is what a COLUMN criterion tests.
	Column *ColumnName

	bound *bound
	// compile makes a test with its own caches, for one goroutine.
	compile func(*Matcher) test
}

// bound is one end of a range.
type bound struct {
	subject, value string
	lower          bool
	compare        func(a, b string) (order int, ok bool)
}

func compareCSNs(a, b string) (int, bool) { return trail.CSN(a).Compare(trail.CSN(b)) }

// encloses reports whether two bounds are the ends of one range.
func (b *bound) encloses(other *bound) bool {
	if b == nil || other == nil || b.subject != other.subject || b.lower == other.lower {
		return false
	}
	order, ok := b.compare(b.value, other.value)
	return ok && (order == 0 || order < 0 == b.lower)
}

// Mode says how many of a list's criteria must hold.
type Mode string

// The modes.
const (
	Any Mode = "ANY"
	All Mode = "ALL"
)

// List is the criteria that include, or that exclude.
type List struct {
	Criteria []Criterion

	all, modeGiven bool
}

// Mode returns the list's mode.
func (l *List) Mode() Mode {
	if l.all {
		return All
	}
	return Any
}

// SetMode sets the mode that the user asked for.
func (l *List) SetMode(mode Mode) { l.all, l.modeGiven = mode == All, true }

// PreferAll sets the mode to All, unless the user asked for one.
func (l *List) PreferAll() { l.all = l.all || !l.modeGiven }

// MixesKindsByDefault reports whether criteria of several kinds are
// alternatives only because no mode was given, which often surprises.
func (l *List) MixesKindsByDefault() bool {
	return !l.all && !l.modeGiven && slices.ContainsFunc(l.Criteria, func(c Criterion) bool {
		return c.Kind.Family() != l.Criteria[0].Kind.Family()
	})
}

// Filter passes a record when the include list is empty or holds, and the
// exclude list does not hold. The zero value passes everything.
type Filter struct {
	Include, Exclude List
	Disabled         bool
}

// Active reports whether the filter can suppress anything.
func (f *Filter) Active() bool {
	return !f.Disabled && len(f.Include.Criteria)+len(f.Exclude.Criteria) > 0
}

// NeedsName reports whether no record can pass unless its table is named in the include list.
func (f *Filter) NeedsName() bool {
	names := 0
	for _, c := range f.Include.Criteria {
		if c.Kind == FileName {
			names++
		}
	}
	return !f.Disabled && names > 0 && (f.Include.all || names == len(f.Include.Criteria))
}

// Clear removes the criteria of one kind.
func (f *Filter) Clear(kind Kind) {
	for _, list := range []*List{&f.Include, &f.Exclude} {
		list.Criteria = slices.DeleteFunc(list.Criteria, func(c Criterion) bool { return c.Kind == kind })
	}
}

// Columns returns the columns that an active filter tests.
func (f *Filter) Columns() []ColumnName {
	var names []ColumnName
	for _, c := range slices.Concat(f.Include.Criteria, f.Exclude.Criteria) {
		if c.Column != nil && !f.Disabled {
			names = append(names, *c.Column)
		}
	}
	return names
}

// Comparison is how a value must relate to another.
type Comparison string

// The comparisons.
const (
	Equal        Comparison = "="
	NotEqual     Comparison = "<>"
	Less         Comparison = "<"
	LessEqual    Comparison = "<="
	Greater      Comparison = ">"
	GreaterEqual Comparison = ">="
)

// accepted returns the verdicts for an order below, at and above zero.
func (c Comparison) accepted() orderVerdicts {
	return orderVerdicts{
		verdictOf(c == Less || c == LessEqual || c == NotEqual),
		verdictOf(c == Equal || c == LessEqual || c == GreaterEqual),
		verdictOf(c == Greater || c == GreaterEqual || c == NotEqual),
	}
}

type orderVerdicts [3]verdict

func (v *orderVerdicts) of(order int) verdict { return v[order+1] }

func (c Comparison) bound(subject, value string, compare func(a, b string) (int, bool)) *bound {
	if c == Equal || c == NotEqual {
		return nil
	}
	return &bound{subject: subject, lower: c == Greater || c == GreaterEqual, value: value, compare: compare}
}

// ParseKind reads a criterion's keyword, or one of its aliases, in upper case.
func ParseKind(word string) (Kind, bool) {
	switch kind := Kind(word); kind {
	case "FILE", "ANSINAME":
		return FileName, true
	case "IOTYPE", "TYPE":
		return RecType, true
	case "LOGCSN":
		return CSN, true
	case FileName, RecType, String, Hex, Int16, Int32, Int64, StartTime, EndTime, RecLen, AuditRBA, RBA,
		TransInd, UndoFlag, SyskeyLen, CSN, TransID, GGSToken, UserToken, Column:
		return kind, true
	}
	return "", false
}
