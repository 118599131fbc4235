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
		verdicts[t] = yes
		names = append(names, t.String())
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
	holds := amongOrdered(comparison, numbers)
	fileHeaderHasIt := kind == RBA || kind == RecLen
	return Criterion{
		Kind: kind, Text: fmt.Sprintf("%s %s", comparison, strings.Join(texts, ", ")), ofRecord: true,
		comparison: comparison, alternative: inInclude.ifEqual(comparison), bound: texts[0],
		condition: stateless(func(rec *trail.Record) verdict {
			if rec.Type == trail.FileHeader && !fileHeaderHasIt {
				return no
			}
			return holds(read(rec))
		}),
	}
}

// amongOrdered returns a test that compares with one number or, for = and <>, looks among several.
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
