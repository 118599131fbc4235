package filter

import "logdump/trail"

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

// ParseKind reads a criterion's keyword, or one of its aliases, in upper case.
func ParseKind(word string) (Kind, bool) {
	switch kind := Kind(word); kind {
	case "FILE", "ANSINAME", "TABLE":
		return FileName, true
	case "IOTYPE", "TYPE":
		return RecType, true
	case "LOGCSN", "SCN":
		return CSN, true
	case "XID":
		return TransID, true
	case FileName, RecType, String, Hex, Int16, Int32, Int64, StartTime, EndTime, RecLen, AuditRBA, RBA,
		TransInd, UndoFlag, SyskeyLen, CSN, TransID, GGSToken, UserToken, Column:
		return kind, true
	}
	return "", false
}

// Criterion is what one FILTER command asks of a record.
type Criterion struct {
	Kind Kind
	// Text describes what it looks for.
	Text string
	// Bytes is what HEX looks for.
	Bytes []byte

	condition   Condition
	ofRecord    bool   // the condition looks at one record, not at the whole change
	name        string // of the column or token, in upper case
	comparison  Comparison
	alternative alternative
	line        int // on which it was typed

	bound  string      // the value, where the comparison orders
	time   Time        // of STARTTIME and ENDTIME
	column *columnTest // of COLUMN
}

// alternative says in which lists the criteria on one subject are alternatives, even though all others must hold.
// Each level takes in those before it.
type alternative uint8

const (
	never     alternative = iota
	byDefault             // unless MATCH ALL was typed: a change can hold several such values
	inInclude             // also under MATCH ALL: a record has only one such value
	always                // also under EXCLUDE MATCH ALL
)

// ifEqual returns a for =, and never for any other comparison.
func (a alternative) ifEqual(c Comparison) alternative {
	if c == Equal {
		return a
	}
	return never
}

// subject is what a criterion is about.
type subject struct {
	kind Kind
	name string
}

func (c Criterion) subject() subject {
	if c.Kind == EndTime {
		return subject{kind: StartTime} // both are about the record's time
	}
	return subject{c.Kind, c.name}
}

// narrows reports whether two criteria that share a line are both meant to hold.
// As an alternative, a <> would let nearly everything pass. Two COLUMNs have their own rule, in inOneImage.
func (c Criterion) narrows(other Criterion) bool {
	differ := c.subject() != other.subject() || c.comparison == NotEqual || other.comparison == NotEqual
	return differ && (c.Kind != Column || other.Kind != Column)
}

// ofChange widens the condition from one record to its whole change. Of an update
// that is two records, either may pass; but <> holds only if neither is equal.
func (c Criterion) ofChange() Condition {
	isToken := c.name != "" // which only one of the two records has
	needsBoth := c.comparison == NotEqual && !isToken
	whole := c.condition
	whole.need = trail.NeedChanges
	whole.bind = func(m *matcher) test {
		t := c.condition.bind(m)
		return func(rec *trail.Record) verdict {
			switch change := rec.Change(); {
			case change.Second == nil:
				return t(rec)
			case needsBoth:
				return min(t(change.Record), t(change.Second))
			default:
				return max(t(change.Record), t(change.Second))
			}
		}
	}
	return whole
}

func (c Criterion) String() string { return string(c.Kind) + " " + c.Text }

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

// Opposite returns the comparison that holds where this one does not.
func (c Comparison) Opposite() Comparison {
	return map[Comparison]Comparison{
		Equal: NotEqual, NotEqual: Equal, Less: GreaterEqual, GreaterEqual: Less, Greater: LessEqual, LessEqual: Greater,
	}[c]
}

// Mirrored returns the same comparison for operands that have changed sides.
func (c Comparison) Mirrored() Comparison {
	return map[Comparison]Comparison{
		Equal: Equal, NotEqual: NotEqual, Less: Greater, Greater: Less, LessEqual: GreaterEqual, GreaterEqual: LessEqual,
	}[c]
}

// Orders reports whether the comparison needs more than equality.
func (c Comparison) Orders() bool { return c.isLower() || c.isUpper() }

func (c Comparison) isLower() bool { return c == Greater || c == GreaterEqual }

func (c Comparison) isUpper() bool { return c == Less || c == LessEqual }

// mayHoldBetween reports whether it holds for some value of a range, given the order of each end against what was typed.
func (c Comparison) mayHoldBetween(low, high int) bool {
	switch {
	case c.isLower():
		return high >= 0
	case c.isUpper():
		return low <= 0
	}
	return low <= 0 && high >= 0
}

// accepted returns the verdicts for an order below, at and above zero.
func (c Comparison) accepted() orderVerdicts {
	return orderVerdicts{
		verdictOf(c.isUpper() || c == NotEqual),
		verdictOf(c == Equal || c == LessEqual || c == GreaterEqual),
		verdictOf(c.isLower() || c == NotEqual),
	}
}

// orderVerdicts has a verdict for each result of a comparison: -1, 0 and 1.
type orderVerdicts [3]verdict

func (v *orderVerdicts) of(order int) verdict { return v[order+1] }
