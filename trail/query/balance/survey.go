package balance

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"logdump/trail/ogg"
	"logdump/trail/ogg/params"
)

// Survey is today's layout under a load.
type Survey struct {
	By Measure
	// Groups has a process for each file. Unmapped has the tables that none of them takes.
	Groups   []*Process
	Unmapped *Process
	// Faults says which rows are applied twice or never, and Doubts where that cannot be told.
	Faults, Doubts []string

	// duplicates is the doubts that leave no plan.
	duplicates []string
}

// Heaviest returns the load of the heaviest group.
func (v *Survey) Heaviest() (heaviest int64) {
	for _, group := range v.Groups {
		heaviest = max(heaviest, group.Weight(v.By))
	}
	return heaviest
}

func (s *Site) survey(ctx context.Context, load Load, request Request) (*Survey, error) {
	tables, err := s.tables(load)
	if err != nil {
		return nil, err
	}
	v, err := s.surveyTables(ctx, tables, request.By)
	if err != nil {
		return nil, err
	}
	v.Doubts = append(v.Doubts, v.duplicates...)
	if load.HasDDL && len(s.Files) > 1 && s.Kind == ogg.Replicat {
		for _, f := range s.Files {
			if f.DDL.Unmapped != nil {
				v.Doubts = append(v.Doubts, fmt.Sprintf("the trail has DDL, and %s also applies that of the other groups' tables: give it DDL INCLUDE MAPPED", f.Group))
			}
		}
	}
	v.checkTogether(tables, request.Together)
	return v, nil
}

// surveyTables weighs today's layout. A table counts in full for each group that maps it, whatever its WHERE or FILTER.
func (s *Site) surveyTables(ctx context.Context, tables []*siteTable, by Measure) (*Survey, error) {
	v := &Survey{By: by, Unmapped: &Process{}}
	for i, f := range s.Files {
		v.Groups = append(v.Groups, &Process{Number: i, Group: f.Group})
	}
	for _, t := range tables {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		s.checkRows(t, v)
		if !t.Weighed() {
			continue
		}
		for _, h := range t.holders() {
			v.Groups[h.Group].Shares = append(v.Groups[h.Group].Shares, Share{t.Table, h.Range, h.Ranges})
		}
		if !t.isMapped() {
			v.Unmapped.Shares = append(v.Unmapped.Shares, Share{t.Table, 1, 1})
		}
	}
	for _, group := range v.Groups {
		group.sum(by)
	}
	v.Unmapped.sum(by)
	return v, nil
}

// checkRows looks at the statements that write one table's rows to each of its targets.
func (s *Site) checkRows(t *siteTable, v *Survey) {
	if len(t.mappings) == 1 && t.mappings[0].Range.Of <= 1 {
		return
	}
	for _, same := range t.byTarget(t.mappings, mapping.appliesRows) {
		fault, doubt := s.overlap(t, same)
		if fault == "" {
			fault = s.missingRange(t, same)
		}
		if fault != "" {
			v.Faults = append(v.Faults, fault)
		} else if doubt != "" {
			v.Doubts = append(v.Doubts, doubt)
		}
		if duplicate := duplicateIn(t, same); duplicate != "" {
			v.duplicates = append(v.duplicates, duplicate)
		}
	}
}

// overlap looks for two groups that write the same rows to the target.
func (s *Site) overlap(t *siteTable, same []mapping) (fault, doubt string) {
	for i, a := range same {
		for _, b := range same[:i] {
			if a.group == b.group || !mayShareRows(t, a, b) {
				continue
			}
			both := fmt.Sprintf("%s and %s both map %s to %s", s.describe(b), s.describe(a), t.Name, t.targetKey(a))
			x, y := conditions(a), conditions(b)
			switch {
			case x != "" && y != "" && x != y:
				doubt = both + ": cannot tell whether their conditions let the same rows through"
			case a.Range.Of > 1 && b.Range.Of > 1 && !cutAlike(t, a.Range, b.Range):
				return both + ", in ranges that differ in number or columns, so that rows are applied twice or never", ""
			case !sameLogin(s.Files[a.group], s.Files[b.group]):
				return both + ", so rows are applied twice, unless their logins, which differ, are to different databases", ""
			default:
				return both + ", so rows are applied twice", ""
			}
		}
	}
	return "", doubt
}

func sameLogin(a, b *params.File) bool {
	return !slices.ContainsFunc(params.Differences(a, b), func(s params.Setting) bool { return s.Connects })
}

// duplicateIn looks for two statements of one group, as when a table is named and also falls under a wildcard.
// Oracle's reference says of that both that the group abends, and that the second is ignored.
// Two TABLE statements that say the same capture the same either way.
func duplicateIn(t *siteTable, same []mapping) string {
	for i, a := range same {
		for _, b := range same[:i] {
			if a.group != b.group || a.IsUnder("ALLOWDUPTARGETMAP") || !mayShareRows(t, a, b) {
				continue
			}
			if a.Keyword == "MAP" || t.signature(a) != t.signature(b) {
				return fmt.Sprintf("%s and %s both map %s to %s: cannot tell whether the group abends, or ignores the second", b.Place, a.Place, t.Name, t.targetKey(a))
			}
		}
	}
	return ""
}

// mayShareRows is false for two ranges of one set, and for statements that take different operations.
func mayShareRows(t *siteTable, a, b mapping) bool {
	if a.Range.Number != b.Range.Number && cutAlike(t, a.Range, b.Range) {
		return false
	}
	bothTake := func(ignore string) bool { return !a.IsUnder(ignore) && !b.IsUnder(ignore) }
	return bothTake("IGNOREINSERTS") || bothTake("IGNOREUPDATES") || bothTake("IGNOREDELETES")
}

// cutAlike reports whether two ranges cut the rows in the same way. With no columns named, @RANGE takes the key.
func cutAlike(t *siteTable, a, b params.Range) bool {
	columns := func(r params.Range) []string {
		if len(r.Columns) == 0 {
			return t.Keys
		}
		return r.Columns
	}
	return a.Of > 1 && a.Of == b.Of && slices.EqualFunc(columns(a), columns(b), func(x, y string) bool {
		return strings.EqualFold(strings.Trim(x, `"`), strings.Trim(y, `"`))
	})
}

func conditions(m mapping) (text string) {
	for _, c := range m.Clauses {
		if c.Keyword == "WHERE" || c.Keyword == "FILTER" {
			text += c.Canonical()
		}
	}
	return text
}

func (s *Site) missingRange(t *siteTable, same []mapping) string {
	var checked []params.Range
	for _, m := range same {
		inSet := func(r params.Range) bool { return cutAlike(t, m.Range, r) }
		if m.Range.Of <= 1 || slices.ContainsFunc(checked, inSet) {
			continue
		}
		checked = append(checked, m.Range)
		found := make([]bool, m.Range.Of)
		for _, other := range same {
			if inSet(other.Range) {
				found[other.Range.Number-1] = true
			}
		}
		if missing := slices.Index(found, false); missing >= 0 {
			return fmt.Sprintf("%s maps range %d of %d of %s to %s, and none of these groups maps range %d, so rows are never applied",
				s.describe(m), m.Range.Number, m.Range.Of, t.Name, t.targetKey(m), missing+1)
		}
	}
	return ""
}

// checkTogether finds the sets whose tables are not all in the same groups.
func (v *Survey) checkTogether(tables []*siteTable, together [][]*Table) {
	if len(together) == 0 {
		return
	}
	holders := map[string][]Holder{}
	for _, t := range tables {
		holders[t.Name] = t.holders()
	}
	for _, set := range together {
		set = slices.DeleteFunc(slices.Clone(set), func(t *Table) bool { return len(holders[t.Name]) == 0 })
		apart := func(t *Table) bool {
			return !slices.Equal(holders[t.Name], holders[set[0].Name]) || holders[t.Name][0].Ranges > 1
		}
		if i := slices.IndexFunc(set, apart); i >= 0 && len(set) > 1 {
			v.Doubts = append(v.Doubts, fmt.Sprintf("%s and %s should stay together, and are not in one group", set[0].Name, set[max(i, 1)].Name))
		}
	}
}
