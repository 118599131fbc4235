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
	return Criterion{Kind: RecType, Text: strings.Join(names, ", "), compile: func(*Matcher) test {
		return func(rec *trail.Record) verdict { return verdicts[rec.Type] }
	}}
}

// Field compares a number in the record's header. The kind is one of RecLen,
// AuditRBA, RBA, TransInd, UndoFlag and SyskeyLen.
func Field(kind Kind, comparison Comparison, n int64) Criterion {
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
	c := compared(kind, comparison, n, func(rec *trail.Record) (int64, bool) {
		return read(rec), rec.Type != trail.FileHeader || kind == RBA || kind == RecLen
	})
	c.Text = fmt.Sprintf("%s %d", comparison, n)
	return c
}

// From holds for records at or after a time, which text describes.
func From(t trail.Timestamp, text string) Criterion { return timed(StartTime, GreaterEqual, t, text) }

// Until holds for records at or before a time, which text describes.
func Until(t trail.Timestamp, text string) Criterion { return timed(EndTime, LessEqual, t, text) }

func timed(kind Kind, comparison Comparison, t trail.Timestamp, text string) Criterion {
	c := compared(kind, comparison, int64(t), func(rec *trail.Record) (int64, bool) { return int64(rec.Time()), true })
	c.Text = text
	return c
}

func compared(kind Kind, comparison Comparison, n int64, read func(*trail.Record) (int64, bool)) Criterion {
	accepted := comparison.accepted()
	return Criterion{
		Kind:  kind,
		bound: comparison.bound(string(kind.Family()), strconv.FormatInt(n, 10), compareLiterals),
		compile: func(*Matcher) test {
			return func(rec *trail.Record) verdict {
				if value, ok := read(rec); ok {
					return accepted.of(cmp.Compare(value, n))
				}
				return no
			}
		},
	}
}
