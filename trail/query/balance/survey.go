package balance

import (
	"cmp"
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

	// heaviest is the load of the heaviest group.
	heaviest int64
	// duplicate is the first of the doubts that leave no plan.
	duplicate string
}

// survey weighs today's layout. A table counts in full for each group that maps it, whatever its WHERE or FILTER.
func (s *Site) survey(ctx context.Context, load Load, request Request) (*Survey, error) {
	v := &Survey{By: request.By, Unmapped: &Process{}}
	for i, f := range s.Files {
		v.Groups = append(v.Groups, &Process{Number: i, Group: f.Group})
	}
	for _, t := range load.Tables {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := s.checkRows(t, v); err != nil {
			return nil, err
		}
		if !t.Weighed() {
			continue
		}
		hasRanges := slices.ContainsFunc(t.Today, func(h Holder) bool { return h.Ranges > 1 })
		isUnfit := t.NoRanges != "" && t.NoRanges != reasons[hotKey] // that only makes ranges uneven
		if hasRanges && isUnfit {
			v.Doubts = append(v.Doubts, fmt.Sprintf("%s is split by ranges, though %s", t.Name, t.NoRanges))
		}
		for _, h := range t.Today {
			v.Groups[h.Group].Shares = append(v.Groups[h.Group].Shares, Share{t, h.Range, h.Ranges})
		}
		if !t.isMapped() {
			v.Unmapped.Shares = append(v.Unmapped.Shares, Share{t, 1, 1})
		}
	}
	for _, group := range v.Groups {
		group.sum(v.By)
		v.heaviest = max(v.heaviest, group.Weight(v.By))
	}
	v.Unmapped.sum(v.By)
	for _, f := range s.Files {
		sharesDDL := load.HasDDL && len(s.Files) > 1 && s.Kind == ogg.Replicat
		if sharesDDL && f.DDL.Unmapped != nil {
			v.Doubts = append(v.Doubts, fmt.Sprintf("the trail has DDL, and %s also applies that of the other groups' tables: give it DDL INCLUDE MAPPED", f.Group))
		}
	}
	v.checkTogether(request.Together)
	return v, nil
}

// checkRows looks at the statements that write one table's rows to each of its targets.
func (s *Site) checkRows(t *Table, v *Survey) error {
	if len(t.mappings) == 1 && t.mappings[0].Range.Of <= 1 {
		return nil
	}
	for _, same := range t.byTarget(t.mappings, mapping.appliesRows) {
		fault, doubt, err := s.overlap(t, same)
		if err != nil {
			return err
		}
		if fault == "" {
			fault = s.missingRange(t, same)
		}
		if fault != "" {
			v.Faults = append(v.Faults, fault)
		} else if doubt != "" {
			v.Doubts = append(v.Doubts, doubt)
		}
		if duplicate := duplicateIn(t, same); duplicate != "" {
			v.Doubts = append(v.Doubts, duplicate)
			v.duplicate = cmp.Or(v.duplicate, duplicate)
		}
	}
	return nil
}

// overlap looks for two groups that write the same rows to the target.
// An Extract and its pump do so by design, so it fails for two that may be such a pair.
func (s *Site) overlap(t *Table, same []mapping) (fault, doubt string, err error) {
	for i, a := range same {
		for _, b := range same[:i] {
			if a.group == b.group || !mayShareRows(t, a, b) {
				continue
			}
			both := fmt.Sprintf("%s and %s both map %s to %s", s.describe(b), s.describe(a), t.Name, t.targetKey(a))
			x, y := conditions(a), conditions(b)
			switch {
			case s.Kind == ogg.Extract && s.Source() == params.FromEither:
				return "", "", fmt.Errorf("%s: cannot tell whether one is the other's pump; name just the files that share the load", both)
			case x != "" && y != "" && x != y:
				doubt = both + ": cannot tell whether their conditions let the same rows through"
			case a.Range.Of > 1 && b.Range.Of > 1 && !cutAlike(t, a.Range, b.Range):
				return both + ", in ranges that differ in number or columns, so that rows are applied twice or never", "", nil
			case !sameLogin(s.Files[a.group], s.Files[b.group]):
				return both + ", so rows are applied twice, unless their logins, which differ, are to different databases", "", nil
			default:
				return both + ", so rows are applied twice", "", nil
			}
		}
	}
	return "", doubt, nil
}

func sameLogin(a, b *params.File) bool {
	return !slices.ContainsFunc(params.Differences(a, b), func(s params.Setting) bool { return s.Connects })
}

// duplicateIn looks for two statements of one group, as when a table is named and also falls under a wildcard.
// Oracle's reference says of that both that the group abends, and that the second is ignored.
// Two TABLE statements that say the same capture the same either way.
func duplicateIn(t *Table, same []mapping) string {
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
func mayShareRows(t *Table, a, b mapping) bool {
	if a.Range.Number != b.Range.Number && cutAlike(t, a.Range, b.Range) {
		return false
	}
	bothTake := func(ignore string) bool { return !a.IsUnder(ignore) && !b.IsUnder(ignore) }
	return bothTake("IGNOREINSERTS") || bothTake("IGNOREUPDATES") || bothTake("IGNOREDELETES")
}

// cutAlike reports whether two ranges cut the rows in the same way. With no columns named, @RANGE takes the key.
func cutAlike(t *Table, a, b params.Range) bool {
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

func (s *Site) missingRange(t *Table, same []mapping) string {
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
func (v *Survey) checkTogether(together [][]*Table) {
	for _, set := range together {
		set = slices.DeleteFunc(slices.Clone(set), func(t *Table) bool { return !t.isMapped() })
		apart := func(t *Table) bool { return !slices.Equal(t.Today, set[0].Today) || t.Today[0].Ranges > 1 }
		if i := slices.IndexFunc(set, apart); i >= 0 && len(set) > 1 {
			v.Doubts = append(v.Doubts, fmt.Sprintf("%s and %s should stay together, and are not in one group", set[0].Name, set[max(i, 1)].Name))
		}
	}
}
