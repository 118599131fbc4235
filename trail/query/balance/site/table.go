package site

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"logdump/trail/ogg/params"
	"logdump/trail/query/balance"
	"logdump/trail/tablename"
)

// mapping is a statement in one of the site's files.
type mapping struct {
	*params.Statement
	group int
}

// table is one that the trail has, or that a file names. A wildcard counts as
// the name of a table too, which stands for those that nobody has seen or named.
type table struct {
	*balance.Table
	// name is as a file spells it, for a table that the trail does not have.
	name     tablename.Name
	mappings []mapping
}

// appliesRows is false for a statement that takes only failed rows, or only triggers an action.
func (m mapping) appliesRows() bool { return !m.OnlyEvents && !m.Has("EXCEPTIONSONLY") }

func (t *table) isMapped() bool { return slices.ContainsFunc(t.mappings, mapping.appliesRows) }

// holders lists each group that has the whole table, and each range that a group has.
func (t *table) holders() (holders []balance.Holder) {
	for _, m := range t.mappings {
		h := balance.Holder{Group: m.group, Range: max(m.Range.Number, 1), Ranges: max(m.Range.Of, 1)}
		if m.appliesRows() && !slices.Contains(holders, h) {
			holders = append(holders, h)
		}
	}
	if len(holders) < 2 {
		return holders
	}
	return slices.DeleteFunc(slices.Clone(holders), func(h balance.Holder) bool {
		return h.Ranges > 1 && slices.Contains(holders, balance.Holder{Group: h.Group, Range: 1, Ranges: 1})
	})
}

// target returns the table that a statement writes the table's rows to.
func (t *table) target(m mapping) tablename.Name {
	if m.Target != nil {
		return m.Target.For(t.Parts)
	}
	name := make(tablename.Name, len(t.Parts))
	for i, part := range t.Parts {
		name[i] = tablename.Part{Text: part, Quoted: true}
	}
	return name
}

// targetKey is the same for two statements that write to one table. A Replicat logs in to one catalog.
func (t *table) targetKey(m mapping) string {
	target := t.target(m)
	parts := target[max(len(target)-2, 0):].Folded()
	for i := 1; i <= min(len(parts), len(t.Parts)); i++ {
		parts[len(parts)-i] = strings.Replace(parts[len(parts)-i], "*", strings.ToUpper(t.Parts[len(t.Parts)-i]), 1)
	}
	return strings.Join(parts, ".")
}

func inFileOrder(a, b mapping) int { return cmp.Or(a.group-b.group, a.Number-b.Number) }

func (t *table) isPlanned() bool { return t.isMapped() && !t.name.IsPattern() }

// byTarget sorts the wanted statements by the table that they write to.
func (t *table) byTarget(wanted func(mapping) bool) (sets [][]mapping) {
	places := map[string]int{}
	for _, m := range t.mappings {
		if !wanted(m) {
			continue
		}
		key := t.targetKey(m)
		if _, ok := places[key]; !ok {
			places[key], sets = len(sets), append(sets, nil)
		}
		sets[places[key]] = append(sets[places[key]], m)
	}
	return sets
}

// statements returns what a group needs in order to take all of the table: one statement for each set of ranges.
func (t *table) statements() []mapping {
	if len(t.mappings) < 2 {
		return t.mappings
	}
	var kept []mapping
	firsts := map[string]mapping{}
	for _, m := range t.mappings {
		key := t.signature(m)
		if first, ok := firsts[key]; !ok || first.group == m.group && first.Range.Number == m.Range.Number {
			kept, firsts[key] = append(kept, m), m
		}
	}
	return kept
}

// signature is the same for statements that do the same to the table's rows, in whichever range or thread.
func (t *table) signature(m mapping) string {
	var clauses []string
	for _, c := range withoutThreads(m.Clauses) {
		clauses = append(clauses, canonical(c))
	}
	return fmt.Sprint(m.Keyword, t.targetKey(m), clauses, m.Switches)
}

func withoutThreads(clauses []params.Clause) []params.Clause {
	return slices.DeleteFunc(slices.Clone(clauses), func(c params.Clause) bool { return c.Keyword == "THREAD" || c.Keyword == "THREADRANGE" })
}

// whyNoRanges says why the table's statements rule out ranges, if they do.
func (t *table) whyNoRanges() string {
	for _, m := range t.mappings {
		keys := m.KeyColumns()
		switch {
		case m.Has("SQLEXEC", "EVENTACTIONS", "COORDINATED"):
			return fmt.Sprintf("its statement at %s may depend on the order of all its changes", m.Place)
		case m.appliesRows() && m.Has("KEYCOLS") && slices.ContainsFunc(t.Keys, func(key string) bool { return !slices.Contains(keys, key) }):
			return fmt.Sprintf("KEYCOLS at %s leaves out a part of the source's key, so two ranges could change one row of the target", m.Place)
		}
	}
	return ""
}

// canonical is the same for clauses that differ only in their blanks, and in case outside strings.
func canonical(c params.Clause) string {
	var b strings.Builder
	var quote rune
	for _, r := range c.Keyword + c.Value {
		switch {
		case r == quote:
			quote = 0
		case quote != 0:
		case r == '\'', r == '"':
			quote = r
		case r == ' ', r == '\n':
			continue
		default:
			r = unicode.ToUpper(r)
		}
		b.WriteRune(r)
	}
	return b.String()
}
