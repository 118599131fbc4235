package site

import (
	"fmt"
	"slices"
	"strings"

	"logdump/trail/ogg"
	"logdump/trail/ogg/params"
	"logdump/trail/query/balance"
)

// Survey is today's layout under a load.
type Survey struct {
	By balance.Measure
	// Groups has a process for each file. Unmapped has the tables that none of them takes.
	Groups   []*balance.Process
	Unmapped *balance.Process
	// Faults says which rows are applied twice or never, and Doubts where that cannot be told.
	Faults, Doubts []string
}

// Survey weighs today's layout. A table counts in full for each group that maps it, whatever its WHERE or FILTER.
func (s *Site) Survey(load balance.Load, request balance.Request) (*Survey, error) {
	tables, err := s.tables(load)
	if err != nil {
		return nil, err
	}
	v := &Survey{By: request.By, Unmapped: &balance.Process{}}
	for i, f := range s.Files {
		v.Groups = append(v.Groups, &balance.Process{Number: i, Group: f.Group})
	}
	for _, t := range tables {
		if s.checkRows(t, v); !t.Weighed() {
			continue
		}
		for _, h := range t.holders() {
			v.Groups[h.Group].Shares = append(v.Groups[h.Group].Shares, balance.Share{Table: t.Table, Range: h.Range, Ranges: h.Ranges})
		}
		if !t.isMapped() {
			v.Unmapped.Shares = append(v.Unmapped.Shares, balance.Share{Table: t.Table, Range: 1, Ranges: 1})
		}
	}
	for _, process := range append(v.Groups, v.Unmapped) {
		process.Sum(request.By)
	}
	s.checkDDL(load, v)
	s.checkTogether(tables, request.Together, v)
	return v, nil
}

// checkRows looks at the statements that write one table's rows to each of its targets.
func (s *Site) checkRows(t *table, v *Survey) {
	if len(t.mappings) == 1 && t.mappings[0].Range.Of <= 1 {
		return
	}
	for _, same := range t.byTarget(mapping.appliesRows) {
		fault, doubt := s.overlap(t, same)
		if fault == "" {
			fault = s.missingRange(t, same)
		}
		if fault != "" {
			v.Faults = append(v.Faults, fault)
		} else if doubt != "" {
			v.Doubts = append(v.Doubts, doubt)
		}
	}
}

func (s *Site) overlap(t *table, same []mapping) (fault, doubt string) {
	for i, a := range same {
		for _, b := range same[:i] {
			if a.group == b.group || cutAlike(t, a.Range, b.Range) && a.Range.Number != b.Range.Number || !shareAnOperation(a, b) {
				continue
			}
			both := fmt.Sprintf("%s and %s both map %s to %s", s.describe(b), s.describe(a), t.Name, t.targetKey(a))
			switch x, y := conditions(a), conditions(b); {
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

// cutAlike reports whether two ranges cut the rows in the same way. With no columns named, @RANGE takes the key.
func cutAlike(t *table, a, b params.Range) bool {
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

func shareAnOperation(a, b mapping) bool {
	return slices.ContainsFunc([]string{"IGNOREINSERTS", "IGNOREUPDATES", "IGNOREDELETES"}, func(word string) bool {
		ignores := func(s params.Switch) bool { return s.Set == word }
		return !slices.ContainsFunc(a.Switches, ignores) && !slices.ContainsFunc(b.Switches, ignores)
	})
}

func conditions(m mapping) (text string) {
	for _, c := range m.Clauses {
		if c.Keyword == "WHERE" || c.Keyword == "FILTER" {
			text += canonical(c)
		}
	}
	return text
}

func (s *Site) missingRange(t *table, same []mapping) string {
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
func (s *Site) checkTogether(tables []*table, sets [][]*balance.Table, v *Survey) {
	if len(sets) == 0 {
		return
	}
	holders := map[string][]balance.Holder{}
	for _, t := range tables {
		holders[t.Name] = t.holders()
	}
	for _, set := range sets {
		set = slices.DeleteFunc(slices.Clone(set), func(t *balance.Table) bool { return len(holders[t.Name]) == 0 })
		apart := func(t *balance.Table) bool {
			return !slices.Equal(holders[t.Name], holders[set[0].Name]) || holders[t.Name][0].Ranges > 1
		}
		if i := slices.IndexFunc(set, apart); i >= 0 && len(set) > 1 {
			v.Doubts = append(v.Doubts, fmt.Sprintf("%s and %s should stay together, and are not in one group", set[0].Name, set[max(i, 1)].Name))
		}
	}
}

func (s *Site) checkDDL(load balance.Load, v *Survey) {
	for _, f := range s.Files {
		if load.HasDDL && len(s.Files) > 1 && f.DDL.Unmapped && s.Kind == ogg.Replicat {
			v.Doubts = append(v.Doubts, fmt.Sprintf("the trail has DDL, and %s also applies that of the other groups' tables: give it DDL INCLUDE MAPPED", f.Group))
		}
	}
}
