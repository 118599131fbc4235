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
	// Groups has a process for each file, and then one with no name if there are tables that none of them takes.
	Groups []*Process
	// Faults says which rows are applied twice or never, and Doubts where that cannot be told.
	Faults, Doubts []string
	// IsUnsure says that some of the Doubts are about whether each row is applied once. The others only advise.
	IsUnsure bool

	// heaviest is the weight of the heaviest group.
	heaviest int64
	// duplicates is those of the doubts that leave no plan.
	duplicates []string
}

// survey looks the tables up, and weighs today's layout. A table counts in full for each group that maps it, whatever its WHERE or FILTER.
func (s *Site) survey(ctx context.Context, load Load, together [][]*Table) (*Survey, error) {
	v := &Survey{}
	for _, f := range s.Files {
		v.Groups = append(v.Groups, &Process{Group: f.Group})
	}
	matches := 0
	for _, t := range load.Tables {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := s.lookUp(t); err != nil {
			return nil, err
		}
		matches += len(t.mappings)
		if matches > maxMatches {
			return nil, t.mappings[0].Errorf("the statements pass the limit of %d matches with tables", maxMatches)
		}
		if err := s.checkRows(t, v); err != nil {
			return nil, err
		}
		if doubt := t.rangeDoubt(); doubt != "" {
			v.Doubts = append(v.Doubts, doubt)
		}
	}
	v.IsUnsure = len(v.Doubts) > 0
	v.weigh(only(load.Tables, (*Table).Weighed))
	for _, f := range s.Files {
		sharesDDL := load.HasDDL && len(s.Files) > 1 && s.Kind == ogg.Replicat
		if sharesDDL && f.DDL.Unmapped != nil {
			v.doubt("the trail has DDL, and %s also applies that of the other groups' tables: give it DDL INCLUDE MAPPED", f.Group)
		}
	}
	for _, set := range together {
		set = only(set, (*Table).isMapped)
		apart := func(t *Table) bool { return !slices.Equal(t.today, set[0].today) || t.isSpreadToday() }
		if i := slices.IndexFunc(set, apart); i >= 0 && len(set) > 1 {
			v.doubt("%s and %s should stay together, and are not in one group", set[0].Name, set[max(i, 1)].Name)
		}
	}
	return v, nil
}

func (v *Survey) doubt(format string, args ...any) {
	v.Doubts = append(v.Doubts, fmt.Sprintf(format, args...))
}

func (v *Survey) weigh(tables []*Table) {
	for _, t := range tables {
		isUnfit := t.NoRanges != "" && t.NoRanges != reasons[hotKey] // that only makes ranges uneven
		if t.isSpreadToday() && isUnfit {
			v.doubt("%s is split by ranges, though %s", t.Name, t.NoRanges)
		}
		for _, h := range t.today {
			v.Groups[h.group].Shares = append(v.Groups[h.group].Shares, Share{t, h.Portion})
		}
	}
	for _, group := range v.Groups {
		group.sum()
		v.heaviest = max(v.heaviest, group.Weight)
	}
	if unmapped := only(tables, func(t *Table) bool { return !t.isMapped() }); len(unmapped) > 0 {
		nobody := &Process{Shares: sharesOf(unmapped, allRows)}
		nobody.sum()
		v.Groups = append(v.Groups, nobody)
	}
}

// checkRows looks at the statements that write one table's rows to each of its targets.
func (s *Site) checkRows(t *Table, v *Survey) error {
	if len(t.mappings) == 1 && t.mappings[0].Range.Of <= 1 {
		return nil
	}
	for _, sameTarget := range t.byTarget(only(t.mappings, mapping.appliesRows)) {
		fault, doubt, err := s.overlap(t, sameTarget)
		if err != nil {
			return err
		}
		if fault == "" {
			fault = s.missingRange(t, sameTarget)
		}
		if fault != "" {
			v.Faults = append(v.Faults, fault)
		} else if doubt != "" {
			v.Doubts = append(v.Doubts, doubt)
		}
		if duplicate := duplicateIn(t, sameTarget); duplicate != "" {
			v.Doubts = append(v.Doubts, duplicate)
			v.duplicates = append(v.duplicates, duplicate)
		}
	}
	return nil
}

// overlap looks, among the statements for one target, for two groups that write the same rows.
// An Extract and its pump do so by design, so it fails for two that may be such a pair.
func (s *Site) overlap(t *Table, sameTarget []mapping) (fault, doubt string, err error) {
	for i, a := range sameTarget {
		for _, b := range sameTarget[:i] {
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
			case a.Range.Of > 1 && b.Range.Of > 1 && !t.cutsAlike(a, b):
				return both + ", in ranges that differ in number or columns, so that rows are applied twice or never", "", nil
			default:
				return both + ", so rows are applied twice, unless the two work on different databases", "", nil
			}
		}
	}
	return "", doubt, nil
}

// duplicateIn looks for two statements of one group, as when a table is named and also falls under a wildcard.
// Oracle's reference says of that both that the group abends, and that the second is ignored.
// Two TABLE statements that say the same capture the same either way.
func duplicateIn(t *Table, sameTarget []mapping) string {
	for i, a := range sameTarget {
		for _, b := range sameTarget[:i] {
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
	if a.Range.Number != b.Range.Number && t.cutsAlike(a, b) {
		return false
	}
	bothTake := func(ignore string) bool { return !a.IsUnder(ignore) && !b.IsUnder(ignore) }
	return bothTake("IGNOREINSERTS") || bothTake("IGNOREUPDATES") || bothTake("IGNOREDELETES")
}

func (t *Table) cutsAlike(a, b mapping) bool {
	return a.Range.Of == b.Range.Of && (slices.Equal(a.Range.Columns, b.Range.Columns) || t.cutOf(a) == t.cutOf(b))
}

// cutOf is the same for two ranges that cut the rows in the same way. With no columns named, @RANGE takes the key.
func (t *Table) cutOf(m mapping) string {
	columns := m.Range.Columns
	if len(columns) == 0 {
		columns = t.keys
	}
	return fmt.Sprint(m.Range.Of, strings.ToUpper(strings.ReplaceAll(strings.Join(columns, ","), `"`, "")))
}

func conditions(m mapping) (text string) {
	for _, c := range m.Clauses {
		if c.Keyword == "WHERE" || c.Keyword == "FILTER" {
			text += c.Canonical()
		}
	}
	return text
}

func (s *Site) missingRange(t *Table, sameTarget []mapping) string {
	for _, set := range groupBy(only(sameTarget, func(m mapping) bool { return m.Range.Of > 1 }), t.cutOf) {
		found := make([]bool, set[0].Range.Of)
		for _, m := range set {
			found[m.Range.Number-1] = true
		}
		if missing := slices.Index(found, false); missing >= 0 {
			return fmt.Sprintf("%s maps one of %d ranges of %s to %s, and none of these groups maps range %d, so rows are never applied",
				s.describe(set[0]), len(found), t.Name, t.targetKey(set[0]), missing+1)
		}
	}
	return ""
}
