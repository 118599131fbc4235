package balance

import (
	"fmt"
	"slices"
	"strings"

	"logdump/trail/ogg/params"
	"logdump/trail/tablename"
)

// mapping is a statement in one of the site's files.
type mapping struct {
	*params.Statement
	group int
}

// appliesRows is false for a statement that takes only failed rows, or only triggers an action.
func (m mapping) appliesRows() bool { return !m.OnlyEvents && !m.Has("EXCEPTIONSONLY") }

func (m mapping) portion() Portion { return Portion{max(m.Range.Number, 1), max(m.Range.Of, 1)} }

func withoutThreads(clauses []params.Clause) []params.Clause {
	return only(clauses, func(c params.Clause) bool { return c.Keyword != "THREAD" && c.Keyword != "THREADRANGE" })
}

func (t *Table) isWildcard() bool { return t.written.IsPattern() }

func (t *Table) upperName() string { return strings.ToUpper(strings.Join(t.parts, "\x00")) }

// isKindOf reports whether a statement is for such objects: TABLE for tables, SEQUENCE for sequences, MAP for both.
func (t *Table) isKindOf(s *params.Statement) bool {
	return s.Keyword == "MAP" || t.isWildcard() || t.isSequence == (s.Keyword == "SEQUENCE")
}

func (t *Table) isMapped() bool { return len(t.today) > 0 }

func (t *Table) isPlanned() bool { return t.isMapped() && !t.isWildcard() }

// holder is a group that has a portion of a table's rows.
type holder struct {
	group int
	Portion
}

// holdersOf lists each group that has the whole table, and each range of the groups that do not.
func holdersOf(mappings []mapping) (holders []holder) {
	for _, m := range mappings {
		if h := (holder{m.group, m.portion()}); m.appliesRows() && !slices.Contains(holders, h) {
			holders = append(holders, h)
		}
	}
	return only(holders, func(h holder) bool { return !h.Spread() || !slices.Contains(holders, holder{h.group, allRows}) })
}

func (t *Table) isSpreadToday() bool { return slices.ContainsFunc(t.today, holder.Spread) }

// rangesToday returns the fewest ranges that any group cuts it into: 1 if one takes it whole, or none takes it.
func (t *Table) rangesToday() int {
	if !t.isMapped() {
		return 1
	}
	return slices.MinFunc(t.today, func(a, b holder) int { return a.Ranges - b.Ranges }).Ranges
}

// target returns a statement's TARGET for this table. A * is left in where the target database decides the letter case.
func (t *Table) target(m mapping) tablename.Name {
	if !m.Target.IsPattern() {
		return m.Target
	}
	source := slices.Clone(t.parts)
	for i, part := range source {
		if !tablename.IsPlain(part) {
			source[i] = "*"
		}
	}
	return m.Target.For(source)
}

// targetKey is the same for two statements that write to one table. A Replicat logs in to one catalog.
func (t *Table) targetKey(m mapping) string {
	parts := t.parts
	if m.Target != nil {
		parts = m.Target.For(t.parts).Folded()
	}
	return strings.Join(withoutCatalog(parts), ".")
}

// byTarget groups some of its statements by what they write to. The keyword keeps a sequence apart from a table of its name.
func (t *Table) byTarget(mappings []mapping) [][]mapping {
	return groupBy(mappings, func(m mapping) string { return m.Keyword + t.targetKey(m) })
}

// statements returns what a group needs in order to take all of the table: one statement for each set of ranges.
func (t *Table) statements() []mapping {
	if len(t.mappings) < 2 {
		return t.mappings
	}
	var kept []mapping
	firsts := map[string]mapping{}
	for _, m := range t.mappings {
		key := t.signature(m)
		first, met := firsts[key]
		isRepeat := met && (first.group != m.group || first.Range.Number != m.Range.Number)
		if !isRepeat {
			kept = append(kept, m)
			firsts[key] = m
		}
	}
	return kept
}

// signature is the same for statements that do the same to the table's rows, in whichever range or thread.
func (t *Table) signature(m mapping) string {
	var clauses []string
	for _, c := range withoutThreads(m.Clauses) {
		clauses = append(clauses, c.Canonical())
	}
	return fmt.Sprint(m.Keyword, t.targetKey(m), clauses, m.Switches)
}

// rangeDoubt says why today's ranges may not give each row to one group for good, or is "".
func (t *Table) rangeDoubt() string {
	ranges := only(t.mappings, func(m mapping) bool { return m.appliesRows() && m.Range.Of > 1 })
	for _, set := range t.byTarget(ranges) {
		first := t.signature(set[0])
		for _, m := range set {
			if t.signature(m) != first {
				return fmt.Sprintf("the ranges of %s at %s and %s differ in their clauses or switches, so cannot tell that each row is applied once", t.Name, set[0].Place, m.Place)
			}
			for _, column := range m.Range.Columns {
				isColumn := func(key string) bool { return strings.EqualFold(key, strings.Trim(column, `"`)) }
				if t.keys != nil && !slices.ContainsFunc(t.keys, isColumn) {
					return fmt.Sprintf("the ranges of %s go by %s, which is not in its key: a change that alters it, lacks it or has NULL there goes to another group, or abends", t.Name, column)
				}
			}
		}
	}
	return ""
}

// whyNoRanges says why the table's statements rule out ranges, if they do.
func (t *Table) whyNoRanges() string {
	for _, m := range t.mappings {
		if m.Has("SQLEXEC", "EVENTACTIONS", "COORDINATED") {
			return fmt.Sprintf("its statement at %s may depend on the order of all its changes", m.Place)
		}
		if !m.appliesRows() || !m.Has("KEYCOLS") {
			continue
		}
		keys := m.KeyColumns()
		if slices.ContainsFunc(t.keys, func(key string) bool { return !slices.Contains(keys, key) }) {
			return fmt.Sprintf("KEYCOLS at %s leaves out a part of the source's key, so two ranges could change one row of the target", m.Place)
		}
	}
	return ""
}
