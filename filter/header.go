package filter

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"logdump/trail"
)

// Types holds for records of any of those types.
func Types(types ...trail.IOType) Criterion {
	var verdicts [trail.FileHeader + 1]verdict
	var names []string
	for _, t := range slices.Compact(slices.Sorted(slices.Values(types))) {
		verdicts[t], names = yes, append(names, t.String())
	}
	return Criterion{
		Kind: RecType, Text: strings.Join(names, ", "), alternative: always,
		// The halves of an update are both updates, so other types need no pairing.
		ofRecord:  slices.ContainsFunc(types, trail.IOType.IsUpdate),
		condition: stateless(func(rec *trail.Record) verdict { return verdicts[rec.Type] }),
	}
}

// Field compares a number in the record's header. The kind is one of RecLen,
// AuditRBA, RBA, TransInd, UndoFlag and SyskeyLen. With several numbers, the
// comparison is Equal, to any, or NotEqual, to all.
func Field(kind Kind, comparison Comparison, numbers ...int64) Criterion {
	read := func(rec *trail.Record) int64 { return rec.RBA }
	switch kind {
	case RecLen:
		read = func(rec *trail.Record) int64 { return int64(rec.Len()) }
	case AuditRBA:
		read = func(rec *trail.Record) int64 { return int64(rec.Header().AuditRBA) }
	case TransInd:
		read = func(rec *trail.Record) int64 { return int64(rec.TransInd()) }
	case UndoFlag:
		read = func(rec *trail.Record) int64 { return int64(rec.Header().UndoFlag) }
	case SyskeyLen:
		read = func(rec *trail.Record) int64 { return int64(rec.Header().SyskeyLen) }
	}
	var texts []string
	for _, n := range numbers {
		texts = append(texts, strconv.FormatInt(n, 10))
	}
	holds, inFileHeader := amongOrdered(comparison, numbers), kind == RBA || kind == RecLen
	return Criterion{
		Kind: kind, Text: fmt.Sprintf("%s %s", comparison, strings.Join(texts, ", ")), ofRecord: true,
		comparison: comparison, alternative: inInclude.ifEqual(comparison), limit: comparison.limit(texts[0], compareTyped),
		condition: stateless(func(rec *trail.Record) verdict {
			if rec.Type == trail.FileHeader && !inFileHeader {
				return no
			}
			return holds(read(rec))
		}),
	}
}

// amongOrdered compares with one number, or looks among several.
func amongOrdered[N cmp.Ordered](comparison Comparison, numbers []N) func(N) verdict {
	accepted, sorted := comparison.accepted(), slices.Sorted(slices.Values(numbers))
	if len(sorted) == 1 {
		return func(n N) verdict { return accepted.of(cmp.Compare(n, sorted[0])) }
	}
	return func(n N) verdict {
		_, found := slices.BinarySearch(sorted, n)
		return verdictOf(found == (comparison == Equal))
	}
}

// Time is a time that was typed.
type Time struct {
	At trail.Timestamp
	// HasClock and HasFraction say how much of it was.
	HasClock, HasFraction bool
	// Format shows a time as the user reads it.
	Format func(trail.Timestamp) string
}

// From holds for records at or after a time.
func From(t Time) Criterion { return timed(StartTime, GreaterEqual, t, t.At) }

// Until holds for records at or before a time, and to the end of a second with no fraction.
func Until(t Time) Criterion {
	if t.HasFraction {
		return timed(EndTime, LessEqual, t, t.At)
	}
	return timed(EndTime, LessEqual, t, t.At+999_999)
}

func timed(kind Kind, comparison Comparison, t Time, at trail.Timestamp) Criterion {
	return Criterion{
		Kind: kind, Text: t.Format(at), ofRecord: true, comparison: comparison, condition: timeIs(comparison, []trail.Timestamp{at}),
		limit: &limit{typed: strconv.FormatInt(int64(at), 10), compare: compareTyped, instant: t.At, bareDate: !t.HasClock},
	}
}

func timeIs(comparison Comparison, times []trail.Timestamp) Condition {
	holds := amongOrdered(comparison, times)
	c := stateless(func(rec *trail.Record) verdict { return holds(rec.Time()) })
	if comparison != NotEqual {
		c.asked.times = times
	}
	return c
}

// TimeIs compares a change's time with one, or with several as Field does.
func TimeIs(comparison Comparison, times ...trail.Timestamp) Condition {
	c := timeIs(comparison, times).wrapped(func(_ *Matcher, t test) test {
		return func(rec *trail.Record) verdict { return t(rec.Change().Record) }
	})
	c.need = trail.NeedChanges
	return c
}
